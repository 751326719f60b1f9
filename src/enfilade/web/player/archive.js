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
  /** Those of the index and of the parts that are open, by their numbers. @type {Descriptor[]} */
  entries = [];
  /** @type {{blob: [number, number], value?: Promise<Descriptor>}[]} */
  parts = [];
  /** @type {string[]} */
  texts = [];

  /** @param {string} blobs */
  constructor(blobs) {
    this.bytes = fromBase64(blobs);
  }

  /** The root of the index. @type {(index: string) => Promise<Contents>} */
  async contents(index) {
    const [{ root, parts, texts }, numbers, entries] = await inflated(fromBase64(index)).json();
    this.parts = parts.map((/** @type {[number, number]} */ blob) => ({ blob }));
    this.texts = await inflated(this.bytes.subarray(...texts)).json();
    return this.link(root, numbers, entries);
  }

  /** What `archive.part` was given in Python. @param {Part} reference @returns {Promise<Descriptor>} */
  open(reference) {
    const part = this.parts[reference.part];
    part.value ??= inflated(this.bytes.subarray(...part.blob))
      .json()
      .then(([value, numbers, entries]) => this.link(value, numbers, entries));
    return part.value;
  }

  /**
   * Replaces each reference with its entry. One that another part has brought already is kept.
   * @param {Descriptor} root @param {number[]} numbers @param {Descriptor[]} entries
   */
  link(root, numbers, entries) {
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
        entry.code = entry.code.map((/** @type {number} */ text) => this.texts[text]);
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
