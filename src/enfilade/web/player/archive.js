// Reads what `archive.py` wrote: the index, as descriptors that refer to one another, and its parts
// and the compressed arrays and images, each when it is asked for and has arrived.

import { fromBase85, inflated, lettersFor, unfiltered } from "./compression.js";

export class Archive {
  /** Those of the index and of the parts that are open, by their numbers. @type {Descriptor[]} */
  entries = [];
  /** @type {PartRecord[]} */
  parts = [];
  /** Each blob's first letter, the letter after its last, and its bytes. @type {number[][]} */
  spans = [];
  /** The declarations of which shaders are made. @type {string[]} */
  texts = [];
  /** The blobs that hold those, once they are being read. @type {Promise<void>[]} */
  volumes = [];

  /** @param {Letters} blobs */
  constructor(blobs) {
    this.blobs = blobs;
  }

  /** The root of the index. @type {(index: string) => Promise<Contents>} */
  async contents(index) {
    const bytes = fromBase85(index);
    const [size] = new Uint32Array(bytes.buffer);
    const [{ sizes, parts, texts }, document] = await inflated(bytes.subarray(4, 4 + size)).json();
    let start = 0;
    for (const [blob, size] of sizes) {
      this.spans[blob] = [start, start + lettersFor(size), size];
      start += lettersFor(size);
    }
    this.parts = parts;
    await this.readTexts(texts);
    return this.link(document);
  }

  /** What `archive.part` was given in Python. @param {Part} reference @returns {Promise<Descriptor>} */
  open(reference) {
    const part = this.parts[reference.part];
    part.value ??= Promise.all([this.json(part.blob), this.readTexts(part.texts)]).then(
      ([document]) => this.link(document),
    );
    return part.value;
  }

  /** How much of the page has arrived, of what must for a part and its arrays. @param {Part} reference */
  arrivalOf(reference) {
    const [, end] = this.spans[this.parts[reference.part].last];
    return Math.min(this.blobs.length / end, 1);
  }

  /** @param {Packed} packed */
  async array({ blob, filter }) {
    const planes = await inflated(await this.bytes(blob)).arrayBuffer();
    return unfiltered(new Uint8Array(planes), filter);
  }

  /** @param {Packed} packed */
  async image({ blob, image }) {
    const file = new Blob([await this.bytes(blob)], { type: image });
    return createImageBitmap(file, { colorSpaceConversion: "none" });
  }

  /** @param {number} blob */
  async bytes(blob) {
    const [start, end, size] = this.spans[blob];
    return fromBase85(await this.blobs.slice(start, end)).subarray(0, size);
  }

  /** @param {number} blob */
  async json(blob) {
    return inflated(await this.bytes(blob)).json();
  }

  /** @param {number} blob */
  readTexts(blob) {
    this.volumes[blob] ??= this.json(blob).then((texts) => {
      for (const [text, number] of texts) this.texts[number] = text;
    });
    return this.volumes[blob];
  }

  /**
   * Replaces each reference with its entry. One that another part has brought already is kept.
   * @param {[root: Descriptor, numbers: number[], entries: Descriptor[]]} document
   */
  link([root, numbers, entries]) {
    /** @type {(value: Descriptor) => Descriptor} */
    const linked = (value) => {
      if (value === null || typeof value !== "object") return value;
      if ("@" in value) return this.entries[value["@"]];
      for (const key of Object.keys(value)) value[key] = linked(value[key]);
      return value;
    };
    for (const [n, entry] of entries.entries()) {
      this.entries[numbers[n]] ??= linked(entry);
      if (entry.kind === "Shader")
        entry.code = entry.code.map((/** @type {number} */ text) => this.texts[text]).join("");
    }
    return linked(root);
  }
}
