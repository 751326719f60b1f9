// Unpacks an archive from standard input, and prints what it found; see test_archive.py.

import { json } from "node:stream/consumers";
import { Archive } from "./archive.js";

const [index, blobs] = await json(process.stdin);
let reach = 0; // how far into the blobs it has had to read
const slice = (start, end) => {
  reach = Math.max(reach, end);
  return blobs.slice(start, end);
};
const archive = new Archive({ slice });
const { arrays = [], parts = [], common } = await archive.contents(index);

const found = { arrays: [], parts: [] };
for (const packed of arrays)
  found.arrays.push(Buffer.from(await archive.array(packed)).toString("hex"));
let first;
for (const part of parts) {
  const opened = await archive.open(part);
  first ??= opened;
  await archive.array(opened.own.data);
  const isShared = opened.common === common && opened.shared === first.shared;
  found.parts.push({ isShared, code: opened.shader.code, reach: reach / blobs.length });
}
console.log(JSON.stringify(found));
