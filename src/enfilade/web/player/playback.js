// Plays the recording of a `Series` that `recordings.py` made, into a buffer or a texture.

const ROUNDING = 1e-6; // of a frame, as in `scene/series.py`

export class Playback {
  shown = -1;

  /** @param {Descriptor} recording @param {Uint8Array[]} arrays its first frame, and its words */
  constructor(recording, arrays) {
    const [first, words] = arrays.map((bytes) => new Uint32Array(bytes.buffer));
    const { kind, size, format } = recording.target;
    const count =
      kind === "Slice" ? size / 4 : size[0] * size[1] * (format === "rgba32uint" ? 4 : 1);
    this.recording = recording;
    this.words = words;
    this.frame = new Uint32Array(count);
    this.frame.set(first);
  }

  /** The words of the frame at a time; or null, if that is the one it gave last. @param {number} time */
  changedTo(time) {
    const { fps, ends, columns, width } = this.recording;
    const number = Math.max(Math.floor(time * fps + ROUNDING), 0) % ends.length;
    if (number === this.shown) return null;
    this.shown = number;
    let row = 0;
    for (let next = ends[number - 1] ?? 0; next < ends[number]; row += width) {
      for (const column of columns) this.frame[row + column] = this.words[next++];
    }
    return columns.length ? this.frame.fill(0, row) : this.frame;
  }
}
