// Undoes what `compression.py` does: base 85, deflate, and the filter that came before those.

const DIGITS = new Uint8Array(127);
for (let letter = 33, digit = 0; letter < 127; letter++)
  if (!"\"$&'/<>\\`".includes(String.fromCharCode(letter))) DIGITS[letter] = digit++;

/** How many letters so many bytes take. @param {number} bytes */
export const lettersFor = (bytes) => 5 * Math.ceil(bytes / 4);

/** @param {string} text */
export function fromBase85(text) {
  const words = new Uint32Array(text.length / 5);
  for (let n = 0, next = 0; n < words.length; n++) {
    let word = 0;
    for (let i = 0; i < 5; i++) word = 85 * word + DIGITS[text.charCodeAt(next++)];
    words[n] = word;
  }
  return new Uint8Array(words.buffer);
}

/** @type {(bytes: Uint8Array<ArrayBuffer>) => Response} */
export const inflated = (bytes) =>
  new Response(new Blob([bytes]).stream().pipeThrough(new DecompressionStream("deflate")));

/** The steps of a `Filter`, backwards. @param {Uint8Array<ArrayBuffer>} planes @param {Filter} filter */
export function unfiltered(planes, [word, shift, lags, stride]) {
  const bytes = stride > 1 ? new Uint8Array(planes.length) : planes;
  for (let first = 0, next = 0; first < stride && stride > 1; first++)
    for (let i = first; i < bytes.length; i += stride) bytes[i] = planes[next++];

  const words = new (word > 2 ? Uint32Array : word > 1 ? Uint16Array : Uint8Array)(bytes.buffer);
  if (lags.length) for (let i = 0; i < words.length; i++) words[i] -= 0x80808080;
  for (const lag of lags) for (let i = lag; i < words.length; i++) words[i] += words[i - lag];
  if (shift) for (let i = 0; i < words.length; i++) words[i] <<= shift;
  return bytes;
}
