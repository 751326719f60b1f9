// The archive's parts, and what goes with preparing them. See `types.d.ts` for the rest.

/** Stands for a value that `Archive.open` unpacks. */
interface Part {
  part: number;
}

/** The blobs that hold a part, its shaders' texts, and whichever of its arrays arrives last. */
interface PartRecord {
  blob: number;
  texts: number;
  last: number;
  value?: Promise<Descriptor>;
}

/** See `compression.py`. */
type Filter = [word: number, shift: number, lags: number[], stride: number];

/** A string, or text that is still arriving. */
interface Letters {
  readonly length: number;
  slice(start: number, end: number): string | Promise<string>;
}

interface Program extends Part {}

interface Contents {
  doorway: Descriptor; // see `doorways.py`; null unless it is a museum
}
