// Reads what `archive.py` wrote: the index, as descriptors that refer to one another, and the
// compressed arrays and images, each when it is asked for.

/** @type {(bytes: Uint8Array<ArrayBuffer>) => Response} */
const inflated = (bytes) =>
  new Response(new Blob([bytes]).stream().pipeThrough(new DecompressionStream("deflate")));

/** @param {string} text */
function fromBase64(text) {
  const letters = atob(text);
  const bytes = new Uint8Array(letters.length);
  for (let i = 0; i < bytes.length; i++) bytes[i] = letters.charCodeAt(i);
  return bytes;
}

export class Archive {
  /** @param {string} blobs */
  constructor(blobs) {
    this.bytes = fromBase64(blobs);
  }

  /** The index, with each reference replaced by its entry. @type {(index: string) => Promise<Contents>} */
  static async contents(index) {
    const { root, entries, texts } = await inflated(fromBase64(index)).json();
    /** @type {(value: Descriptor) => Descriptor} */
    const linked = (value) => {
      if (value === null || typeof value !== "object") return value;
      if ("@" in value) return entries[value["@"]];
      for (const key of Object.keys(value)) value[key] = linked(value[key]);
      return value;
    };
    for (const entry of entries) {
      linked(entry);
      if (entry.kind === "Shader")
        entry.code = entry.code.map((/** @type {number} */ n) => texts[n]);
    }
    return linked(root);
  }

  /** @param {Packed} packed */
  async array({ blob, stride }) {
    const planes = new Uint8Array(await inflated(this.bytes.subarray(...blob)).arrayBuffer());
    if (!stride) return planes;
    const bytes = new Uint8Array(planes.length);
    for (let plane = 0, next = 0, sum = 0; plane < stride; plane++) {
      for (let i = plane; i < bytes.length; i += stride) {
        sum = (sum + planes[next++]) & 255;
        bytes[i] = sum;
      }
    }
    return bytes;
  }

  /** @param {Packed} packed */
  image({ blob, image }) {
    const file = new Blob([this.bytes.subarray(...blob)], { type: image });
    return createImageBitmap(file, { colorSpaceConversion: "none" });
  }
}
