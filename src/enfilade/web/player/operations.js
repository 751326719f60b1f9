// The primitive operations of expressions, by their names in `maths/operations.py`. Those that work
// component by component are translated from there. A matrix is 16 numbers, column by column.

import { BY_COMPONENT } from "./portable.js";
import { chunks, clamp, cross, dot, minus, radians, range, times } from "./vectors.js";

/** @typedef {(...values: Vector[]) => Vector} Operation */

/** @type {Operation} */
const joined = (...values) => values.flat();
/** @type {Operation} */
const applied = (m, [x, y, z, w]) =>
  range(4).map((i) => m[i] * x + m[4 + i] * y + m[8 + i] * z + m[12 + i] * w);

/** The twin of `maths/hashing.py`, as is the noise. @param {Vector} cell */
function hashCell(cell) {
  const [x, y, z] = cell.map((n) => clamp(n, -2e9, 2e9));
  let h = Math.imul(x, 0x9e3779b1) + Math.imul(y, 0x85ebca77) + Math.imul(z, 0xc2b2ae3d) + 1;
  h = Math.imul(h ^ (h >>> 16), 0x7feb352d);
  h = Math.imul(h ^ (h >>> 15), 0x846ca68b);
  return (h ^ (h >>> 16)) >>> 0;
}

/** @type {Operation} */
function gradientNoise(point) {
  const cell = point.map(Math.floor);
  const inside = minus(point, cell);
  const fade = inside.map((t) => t ** 3 * (t * (6 * t - 15) + 10));
  let total = 0;
  for (const bits of range(8)) {
    const corner = [bits & 1, (bits >> 1) & 1, bits >> 2];
    const hash = hashCell(cell.map((x, i) => x + corner[i]));
    const gradient = [0, 10, 20].map((shift) => ((hash >>> shift) & 1023) / 511.5 - 1);
    const weight = fade.reduce((product, t, i) => product * (corner[i] ? t : 1 - t), 1);
    total += weight * dot(gradient, minus(inside, corner));
  }
  return [total];
}

/** Scale, then turn about the fixed x, y and z axes in that order, then move. @type {Operation} */
function placement(position, degrees, scale) {
  const [sx, sy, sz] = degrees.map(radians).map(Math.sin);
  const [cx, cy, cz] = degrees.map(radians).map(Math.cos);
  const columns = [
    [cy * cz, cy * sz, -sy, 0],
    [sx * sy * cz - cx * sz, sx * sy * sz + cx * cz, sx * cy, 0],
    [cx * sy * cz + sx * sz, cx * sy * sz - sx * cz, cx * cy, 0],
  ];
  return [...columns.flatMap((axis, i) => times(axis, scale[i])), ...position, 1];
}

/** @type {Record<string, Operation>} */
export const OPERATIONS = {
  ...BY_COMPONENT,
  dot: (a, b) => [dot(a, b)],
  random: (point) => [(hashCell(point.map(Math.floor)) >>> 8) / 2 ** 24],
  noise: gradientNoise,
  cross,
  vec2: joined,
  vec3: joined,
  vec4: joined,
  matrix: joined,
  placement,
  compose: (a, b) => chunks(b, 4).flatMap((column) => applied(a, column)),
  apply: applied,
};
