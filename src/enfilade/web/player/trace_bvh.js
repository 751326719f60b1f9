// Builds the trees that `trace/bvh.py` describes, more simply: a range is split at the middle of its
// longest side. A page would wait longer for the surface area heuristic than it would gain.

import { range } from "./vectors.js";

export const [LEAF, NOTHING] = [0x80000000, 0xffffffff];
const MAX_DEPTH = 20;
const LONGEST_TASK = 12; // milliseconds, after which the page gets a turn

let turnEnds = 0;

/** To be awaited often in a long loop, so that the tab never stalls. */
export async function yieldToPage() {
  if (performance.now() < turnEnds) return;
  await new Promise((resolve) => setTimeout(resolve));
  turnEnds = performance.now() + LONGEST_TASK;
}

/** Its low and its high corner, in one vector. @param {Uint32Array} members @param {Float32Array} boxes six numbers each */
export function boxAround(members, boxes, ofCenters = false) {
  const box = [3e38, 3e38, 3e38, -3e38, -3e38, -3e38];
  for (const member of members) {
    for (let axis = 0; axis < 3; axis++) {
      const [low, high] = [boxes[6 * member + axis], boxes[6 * member + axis + 3]];
      box[axis] = Math.min(box[axis], ofCenters ? (low + high) / 2 : low);
      box[axis + 3] = Math.max(box[axis + 3], ofCenters ? (low + high) / 2 : high);
    }
  }
  return box;
}

/** Reorders the members. @param {Uint32Array} members @param {Float32Array} boxes */
export function halves(members, boxes, byCount = false) {
  const box = boxAround(members, boxes, true);
  const sides = range(3).map((axis) => box[axis + 3] - box[axis]);
  const axis = sides.indexOf(Math.max(...sides));
  let middle = 0;
  for (const [index, member] of members.entries()) {
    if (boxes[6 * member + axis] + boxes[6 * member + axis + 3] < box[axis] + box[axis + 3])
      [members[index], members[middle++]] = [members[middle], member];
  }
  if (byCount || middle === 0 || middle === members.length) middle = members.length >> 1;
  return [members.subarray(0, middle), members.subarray(middle)];
}

/** A node's seven rows, with no links yet. A missing child is inside out. @param {Uint32Array[]} children @param {Float32Array} boxes */
export function nodeOver(children, boxes) {
  const node = new Float32Array(28);
  for (let child = 0; child < 4; child++) {
    const box = boxAround(children[child] ?? [], boxes);
    for (let side = 0; side < 6; side++) node[8 * (side % 3) + 4 * +(side > 2) + child] = box[side];
  }
  return new Uint32Array(node.buffer).fill(NOTHING, 24);
}

/**
 * Adds a tree's nodes to a list, and returns the link to its root.
 * @param {Uint32Array} members @param {Float32Array} boxes @param {Uint32Array[]} nodes
 * @param {number} leafSize @param {(members: Uint32Array) => number} addLeaf gives its number
 * @returns {Promise<number>}
 */
export async function buildBvh(members, boxes, nodes, leafSize, addLeaf, depth = 0) {
  if (members.length <= leafSize) return members.length ? LEAF + addLeaf(members) : NOTHING;
  await yieldToPage();
  const isDeep = members.length > 4 ** (MAX_DEPTH - depth - 1);
  /** @type {(part: Uint32Array) => Uint32Array[]} */
  const split = (part) => (part.length > leafSize ? halves(part, boxes, isDeep) : [part]);
  const children = split(members).flatMap(split);
  const link = nodes.push(nodeOver(children, boxes)) - 1;
  for (const [child, part] of children.entries())
    nodes[link][24 + child] = await buildBvh(part, boxes, nodes, leafSize, addLeaf, depth + 1);
  return link;
}

/** Typed arrays of 4-byte numbers, end to end. @param {(Float32Array | Uint32Array)[]} parts */
export function joinedWords(parts) {
  const words = new Uint32Array(parts.reduce((sum, part) => sum + part.length, 0));
  let end = 0;
  for (const { buffer, byteOffset, length } of parts) {
    words.set(new Uint32Array(buffer, byteOffset, length), end);
    end += length;
  }
  return words;
}
