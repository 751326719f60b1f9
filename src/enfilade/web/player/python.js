// @ts-nocheck: these take any value, as Python's do. The tests hold them to Python and NumPy.
// The library of portable Python (see `web/translator.py`): `np` is the part of NumPy that it may
// use, and `py` holds Python's built-in functions and the methods of lists and dicts. A list, a
// tuple and a NumPy array are all JavaScript arrays, nested once for each axis, and a dict is a
// plain object. An empty array has lost its shape, so whatever is computed from one is empty too.

import { cross, dot, length, movedBy, range, transposed, unit } from "./vectors.js";

const { isArray } = Array;
// A dict's keys may be the names of sliders, such as "constructor", so it is known by its prototype.
const isDict = (a) => !!a && [null, Object.prototype].includes(Object.getPrototypeOf(a));
const isTrue = (x) => !!x || Number.isNaN(x);
const isEqual = (a, b) => (typeof a === "boolean" ? +a : a) === (typeof b === "boolean" ? +b : b);
const mod = (a, b) => (a % b) + ((a % b) * b < 0 ? b : 0);
const axesIn = (a) => (isArray(a) ? 1 + axesIn(a[0]) : 0);

/** A function of a number, for arrays. */
const unary = (f) =>
  function each(a) {
    return isArray(a) ? a.map(each) : f(a);
  };

/** A function of two numbers, for arrays, which are broadcast by NumPy's rules. */
const binary = (f) =>
  function each(a, b) {
    if (!isArray(a) && !isArray(b)) return f(a, b);
    if (a.length === 0 || b.length === 0) return [];
    const more = axesIn(a) - axesIn(b);
    if (more > 0) return a.map((x) => each(x, b));
    if (more < 0) return b.map((y) => each(a, y));
    if (a.length === b.length) return a.map((x, i) => each(x, b[i]));
    if (a.length > 1 && b.length > 1) throw new Error("These arrays cannot be broadcast together.");
    return a.length > 1 ? a.map((x) => each(x, b[0])) : b.map((y) => each(a[0], y));
  };

/** A function of a vector, for each vector along an array's last axis. */
const byVector = (f) =>
  function each(a) {
    return isArray(a[0]) || !a.length ? a.map(each) : f(a);
  };

/** Folds one axis of an array, or all of it. */
const reduction = (f, identity) =>
  function fold(a, /** @type {any} */ { axis, initial = identity } = {}) {
    if (axis === undefined) return [a].flat(Infinity).reduce((x, y) => f(x, y), initial);
    const depth = axis < 0 ? axis + axesIn(a) : axis;
    if (depth || !a.length) return a.map((part) => fold(part, { axis: depth - 1, initial }));
    return a.reduce(isArray(a[0]) ? binary(f) : (x, y) => f(x, y), initial);
  };

const bitwise = (f) => binary((a, b) => (typeof a === "boolean" ? !!f(a, b) : f(a, b)));
const [either, paired] = [bitwise((a, b) => a | b), binary((yes, no) => ({ yes, no }))];
const chosen = binary((test, { yes, no }) => (isTrue(test) ? yes : no));
/** The place of an array's least or greatest number, which is the first NaN if it has any. */
const placeOf = (a, extreme) => a.findIndex((x) => x === extreme || Number.isNaN(x));

export const np = {
  add: binary((a, b) => a + b),
  subtract: binary((a, b) => a - b),
  multiply: binary((a, b) => a * b),
  divide: binary((a, b) => a / b),
  floor_divide: binary((a, b) => Math.round((a - mod(a, b)) / b)),
  mod: binary(mod),
  power: binary((a, b) => a ** b),
  negative: unary((a) => -a),
  less: binary((a, b) => a < b),
  less_equal: binary((a, b) => a <= b),
  greater: binary((a, b) => a > b),
  greater_equal: binary((a, b) => a >= b),
  equal: binary(isEqual),
  not_equal: binary((a, b) => !isEqual(a, b)),
  bitwise_and: bitwise((a, b) => a & b),
  bitwise_or: (a, b) => (isDict(a) ? { ...a, ...b } : either(a, b)),
  bitwise_xor: bitwise((a, b) => a ^ b),
  abs: unary(Math.abs),
  sign: unary(Math.sign),
  floor: unary(Math.floor),
  ceil: unary(Math.ceil),
  round: unary((x) => (Math.abs(x % 1) === 0.5 ? 2 * Math.round(x / 2) : Math.round(x))),
  sqrt: unary(Math.sqrt),
  exp: unary(Math.exp),
  log: unary(Math.log),
  log2: unary(Math.log2),
  sin: unary(Math.sin),
  cos: unary(Math.cos),
  tan: unary(Math.tan),
  sinh: unary(Math.sinh),
  tanh: unary(Math.tanh),
  arcsin: unary(Math.asin),
  arccos: unary(Math.acos),
  arctan: unary(Math.atan),
  arctan2: binary(Math.atan2),
  radians: unary((x) => x * (Math.PI / 180)),
  degrees: unary((x) => x * (180 / Math.PI)),
  minimum: binary(Math.min),
  maximum: binary(Math.max),
  fmin: binary((a, b) => (Number.isNaN(a) || b < a ? b : a)),
  clip: (a, low, high) => np.minimum(np.maximum(a, low), high),
  where: (test, a, b) => chosen(test, paired(a, b)),
  min: reduction(Math.min, Infinity),
  max: reduction(Math.max, -Infinity),
  sum: reduction((a, b) => a + b, 0),
  any: reduction((a, b) => a || isTrue(b), false),
  all: reduction((a, b) => a && isTrue(b), true),
  argmin: (a) => placeOf(a, np.min(a)),
  argmax: (a) => placeOf(a, np.max(a)),
  argsort: (a) => py.sorted(range(a.length), { key: (i) => [Number.isNaN(a[i]), a[i]] }),
  flatnonzero: (a) => range(a.length).filter((i) => isTrue(a[i])),
  argwhere: (rows) => rows.flatMap((row, i) => row.flatMap((x, j) => (x ? [[i, j]] : []))),
  array: (a) => a,
  tolist: (a) => a,
  arange: (...bounds) => py.range(...bounds),
  zeros: (shape) => [shape].flat().reduceRight((inner, count) => Array(count).fill(inner), 0),
  ones: (shape) => np.add(np.zeros(shape), 1),
  eye: (count) => range(count).map((i) => range(count).map((j) => Number(i === j))),
  ravel: (a) => a.flat(Infinity),
  concatenate: (parts) => parts.flat(),
  column_stack: (parts) => parts[0].map((_, i) => parts.flatMap((part) => part[i])),
  transpose: transposed,
  cross,
  matmul(a, b) {
    if (isArray(a[0]) || !a.length) return a.map((row) => np.matmul(row, b));
    if (!isArray(b[0])) return dot(a, b);
    return b[0].map((_, j) => a.reduce((sum, x, i) => sum + x * b[i][j], 0));
  },
};

/** Python's order: tuples are compared item by item. */
const compare = (a, b) =>
  isArray(a) ? (a.map((x, i) => compare(x, b[i])).find(Boolean) ?? 0) : (a > b) - (a < b);

/** `min` or `max`, of several values or of one list. */
const extreme =
  (sign) =>
  (...given) => {
    const [items, { key = (x) => x, default: none } = {}] = isArray(given[0]) ? given : [given];
    if (!items.length) return none;
    return items.reduce((best, x) => (sign * compare(key(x), key(best)) > 0 ? x : best));
  };

/** Indexing, from one key on: by number, slice, mask, list of numbers, None or ellipsis. */
function indexed(a, keys, from) {
  if (from === keys.length) return a;
  const [key, next] = [keys[from], (part) => indexed(part, keys, from + 1)];
  if (key === null) return [next(a)];
  if (key === py.ELLIPSIS) {
    const needed = keys.slice(from + 1).filter((later) => later !== null).length;
    return a.length === 0 || axesIn(a) > needed
      ? a.map((part) => indexed(part, keys, from))
      : next(a);
  }
  if (!isArray(a)) return a[key];
  if (isDict(key)) return a.slice(key.start ?? 0, key.stop ?? a.length).map(next);
  if (!isArray(key)) return next(a.at(key));
  return key.flatMap((k, i) => (k === false ? [] : [next(a.at(k === true ? i : k))]));
}

/** A number in one of the formats ",", ".Nf", ".Ne" and ".Ng". */
function format(x, form) {
  if (form === ",") return x.toLocaleString("en-US");
  if (!Number.isFinite(x)) return String(x).toLowerCase().replace("inity", "");
  const [digits, kind] = [Number(form[1]), form[2]];
  if (kind === "f") return x.toFixed(digits);
  const [mantissa, power] = x.toExponential(digits - (kind === "g")).split("e");
  if (kind === "g" && power >= -4 && power < digits) return String(+x.toPrecision(digits));
  return `${kind === "g" ? +mantissa : mantissa}e${power[0]}${power.slice(1).padStart(2, "0")}`;
}

export const py = {
  ELLIPSIS: Symbol("..."),
  at: (a, ...keys) => indexed(a, keys, 0),
  slice: (start, stop) => ({ start, stop }),
  and: (a, b) => (py.bool(a) ? b() : a),
  or: (a, b) => (py.bool(a) ? a : b()),
  is: (a, b) => (a ?? null) === (b ?? null),
  is_in: (item, a) => (isArray(a) ? a.includes(item) : Object.hasOwn(a, item)),
  cached: (owner, name, make) => Object.defineProperty(owner, name, { value: make() })[name],
  bool: (a) => (isArray(a) || isDict(a) ? py.len(a) > 0 : isTrue(a)),
  // A dataclass that came in the page's archive is a plain object, with its class's name as `kind`.
  isinstance: (a, kind) => a instanceof kind || kind.name.split("$").pop() === a?.kind,
  int: Math.trunc,
  float: Number,
  abs: np.abs,
  min: extreme(-1),
  max: extreme(1),
  any: (items) => items.some(py.bool),
  all: (items) => items.every(py.bool),
  len: (a) => (isArray(a) ? a : Object.keys(a)).length,
  range(...bounds) {
    const [start, stop, step = 1] = bounds.length > 1 ? bounds : [0, ...bounds];
    return range(Math.max(Math.ceil((stop - start) / step), 0)).map((n) => start + n * step);
  },
  dict: Object.fromEntries,
  enumerate: (items) => [...items.entries()],
  zip(...given) {
    const lists = given.filter(isArray); // and not `strict`
    return range(Math.min(...lists.map(py.len))).map((i) => lists.map((list) => list[i]));
  },
  sorted: (items, { key = (x) => x } = {}) => items.toSorted((a, b) => compare(key(a), key(b))),
  append: (list, item) => list.push(item),
  extend: (list, items) => list.push(...items),
  pop: (list) => list.pop(),
  reversed: (items) => items.toReversed(),
  count: (items, item) => items.filter((each) => each === item).length,
  join: (between, items) => items.join(between),
  format: (x, form) => format(x, form),
  values: Object.values,
  setdefault: (dict, key, value) => (dict[key] ??= value),
  insort: (items, x) => items.splice(items.findLastIndex((y) => compare(y, x) <= 0) + 1, 0, x),
  items: Object.entries,
  get: (dict, key, none = null) => (Object.hasOwn(dict, key) ? dict[key] : none),
  bisect_right: (items, x, { key }) => items.findLastIndex((item) => key(item) <= x) + 1,
  replace: (old, changes) => Object.assign(Object.create(Object.getPrototypeOf(old)), old, changes),
  length: byVector(length),
  unit: byVector(unit),
  transformed: (matrix, points) => points.map((point) => movedBy(matrix, point)),
};
