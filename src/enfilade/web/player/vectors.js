// Linear algebra for the player: a vector is an array of numbers, and a matrix an array of its rows.

/** @type {(a: Vector, b: Vector) => Vector} */
export const add = (a, b) => a.map((x, i) => x + b[i]);
/** @type {(a: Vector, b: Vector) => Vector} */
export const minus = (a, b) => a.map((x, i) => x - b[i]);
/** @type {(a: Vector, factor: number) => Vector} */
export const times = (a, factor) => a.map((x) => x * factor);
/** `a + b × factor`. @type {(a: Vector, b: Vector, factor: number) => Vector} */
export const along = (a, b, factor) => a.map((x, i) => x + b[i] * factor);
/** Over the length of the first. @type {(a: Vector, b: Vector) => number} */
export const dot = (a, b) => a.reduce((sum, x, i) => sum + x * b[i], 0);
/** @type {(a: Vector) => number} */
export const length = (a) => Math.sqrt(dot(a, a));
/** @type {(a: Vector) => Vector} */
export const unit = (a) => times(a, 1 / (length(a) || 1));
/** @type {(a: Vector, b: Vector) => Vector} */
export const cross = ([x, y, z], [u, v, w]) => [y * w - z * v, z * u - x * w, x * v - y * u];
/** @type {(x: number, low: number, high: number) => number} */
export const clamp = (x, low, high) => Math.min(Math.max(x, low), high);
/** @type {(degrees: number) => number} */
export const radians = (degrees) => (degrees * Math.PI) / 180;
/** @type {(count: number) => number[]} */
export const range = (count) => [...Array(count).keys()];
/** In groups of so many. @type {<T>(items: T[], size: number) => T[][]} */
export const chunks = (items, size) =>
  range(items.length / size).map((n) => items.slice(n * size, (n + 1) * size));

/** @type {(matrix: Matrix) => Matrix} */
export const transposed = (matrix) => matrix[0].map((_, i) => matrix.map((row) => row[i]));
/** @type {(matrix: Matrix, index: number) => Vector} */
export const column = (matrix, index) => [matrix[0][index], matrix[1][index], matrix[2][index]];
/** By an affine matrix. @type {(matrix: Matrix, point: Vector) => Vector} */
export const movedBy = (matrix, point) =>
  [0, 1, 2].map((i) => dot(point, matrix[i]) + matrix[i][3]);
