// The primitive operations of `maths/operations.py`. A matrix is 16 numbers, column by column.

import { clamp, cross, dot, minus, range, rotation, times } from "./vectors.js";

/** @typedef {(...values: Vector[]) => Vector} Operation */

/** Component by component; a lone number stands for all. @type {(f: (...x: number[]) => number) => Operation} */
const each =
  (f) =>
  (...values) =>
    values
      .reduce((a, b) => (b.length > a.length ? b : a))
      .map((_, i) => f(...values.map((v) => v[i] ?? v[0])));

// No operation gives NaN or infinity: see `maths/edge_cases.py`.
const INFINITY = 1e30;
const LARGEST_EXPONENT = 87;
const BELOW_ONE = 1 - Number.EPSILON / 2;

/** A multiple to within float32's rounding leaves nothing. @type {(a: number, b: number) => number} */
function flooredMod(a, b) {
  const [size, side] = [Math.abs(b), b < 0 ? -1 : 1];
  const past = side * a - size * Math.round((side * a) / Math.max(size, 1 / INFINITY));
  if (Math.abs(past) <= Math.min(2.4e-7 * Math.abs(a), size / 1024, 0.5)) return 0;
  return side * clamp(past < 0 ? past + size : past, 0, BELOW_ONE * size);
}

/** Only an odd whole power keeps a minus sign. @type {(x: number, y: number) => number} */
function signedPower(x, y) {
  if (x === 0 && y < 0) return INFINITY;
  const size = Math.min(Math.abs(x) ** y, Math.exp(LARGEST_EXPONENT));
  return x < 0 && Math.abs(y) % 2 === 1 ? -size : size;
}

/** @type {Operation} */
const joined = (...values) => values.flat();
/** @type {Operation} */
const applied = (m, [x, y, z, w]) =>
  range(4).map((i) => m[i] * x + m[4 + i] * y + m[8 + i] * z + m[12 + i] * w);

/** @param {Vector} cell */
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

const SAME = /** @type {const} */ ([
  "abs",
  "sign",
  "floor",
  "ceil",
  "sin",
  "cos",
  "tan",
  "atan",
  "tanh",
  "min",
  "max",
]);

/** @type {Record<string, Operation>} */
export const OPERATIONS = {
  ...Object.fromEntries(SAME.map((name) => [name, each(Math[name])])),
  round: each((x) => (Math.abs(x % 1) === 0.5 ? 2 * Math.round(x / 2) : Math.round(x))),
  add: each((a, b) => a + b),
  subtract: each((a, b) => a - b),
  multiply: each((a, b) => a * b),
  divide: each((a, b) => a / (b || 1 / INFINITY)),
  negate: each((a) => -a),
  mod: each(flooredMod),
  fract: each((x) => Math.min(x - Math.floor(x), BELOW_ONE)),
  pow: each(signedPower),
  sqrt: each((x) => Math.sqrt(Math.max(x, 0))),
  exp: each((x) => Math.exp(Math.min(x, LARGEST_EXPONENT))),
  log: each((x) => (x > 0 ? Math.log(x) : -INFINITY)),
  log2: each((x) => (x > 0 ? Math.log2(x) : -INFINITY)),
  asin: each((x) => Math.asin(clamp(x, -1, 1))),
  acos: each((x) => Math.acos(clamp(x, -1, 1))),
  atan2: each((y, x) => Math.atan2(y + 0, x + 0)), // adding 0 turns −0 into 0
  sinh: each((x) => Math.sinh(clamp(x, -LARGEST_EXPONENT, LARGEST_EXPONENT))),
  less: each((a, b) => Number(a < b)),
  at_most: each((a, b) => Number(a <= b)),
  equal: each((a, b) => Number(a === b)),
  where: each((condition, a, b) => (condition ? a : b)),
  dot: (a, b) => [dot(a, b)],
  random: (point) => [(hashCell(point.map(Math.floor)) >>> 8) / 2 ** 24],
  noise: gradientNoise,
  cross,
  vec2: joined,
  vec3: joined,
  vec4: joined,
  matrix: joined,
  placement: (position, degrees, scale) => [
    ...rotation(degrees).flatMap((axis, i) => [...times(axis, scale[i]), 0]),
    ...position,
    1,
  ],
  compose: (a, b) => [0, 4, 8, 12].flatMap((first) => applied(a, b.slice(first, first + 4))),
  apply: applied,
};
