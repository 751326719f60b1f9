// An interpreter of tapes, which are expressions as lists of steps, and of tables of them. In go the
// inputs' values by name; out come vectors. `maths/tape.py` and `maths/table.py` have the twins.

import { OPERATIONS } from "./operations.js";
import { chunks, range, transposed } from "./vectors.js";

/**
 * @param {Tape} tape
 * @param {Values} inputs
 * @param {Vector} own the constants of a family's member
 * @param {Vector[]} table the rows that earlier waves have filled in
 * @returns {Vector[]}
 */
export function runTape(tape, inputs, own = [], table = []) {
  /** @type {Descriptor[]} */
  const found = [];
  /** @type {(op: string, args: Descriptor[], size: number, data: Descriptor) => unknown} */
  const compute = (op, args, size, data) => {
    switch (op) {
      case "constant":
        return data;
      case "input":
        return [inputs[data]].flat();
      case "member":
        return own.slice(4 * data, 4 * data + size);
      case "listed":
        return range(size).map((i) => own[4 * (data + args[0][0]) + i]);
      case "lookup":
        return range(size).map((i) => data[size * args[0][0] + i]);
      case "swizzle":
        return [...data].map((letter) => args[0]["xyzw".indexOf(letter)]);
      case "stored":
        return table.slice(args[0][0], args[0][0] + 4).flat();
      case "loop":
        return runLoop(data, args);
      case "result":
        return args[0][data];
      default:
        return OPERATIONS[op](...args);
    }
  };
  for (const [op, args, size, data] of tape.steps) {
    const operands = args.map((step) => found[step]);
    found.push(compute(op, operands, size, data));
  }
  return tape.outputs.map((step) => found[step]);
}

/** @type {(body: {tape: Tape, count: number}, args: Vector[]) => Vector[]} */
function runLoop({ tape, count }, args) {
  const values = [...args];
  for (let iteration = 0; iteration < count; iteration++) {
    const [[isDone], ...state] = runTape(tape, Object.fromEntries(values.entries()));
    if (isDone) break;
    values.splice(0, state.length, ...state);
  }
  return values;
}

/** @type {(table: Table, inputs: Values) => Vector[]} */
export function runTable(table, inputs) {
  const rows = [...table.fixed];
  const lastWave = table.waves.flat().reduce((a, b) => Math.max(a, b), -1);
  for (const wave of range(lastWave + 1)) {
    for (const [index, family] of table.families.entries()) {
      for (const [member, first] of table.rows[index].entries()) {
        if (table.waves[index][member] !== wave) continue;
        const [value] = runTape(family.tape, inputs, family.rows[member], rows);
        rows.splice(first, value.length / 4, ...chunks(value, 4));
      }
    }
  }
  return rows.slice(0, table.size);
}

/** For a table that holds only matrices. @type {(table: Table, inputs: Values) => Matrix[]} */
export const matricesOf = (table, inputs) => chunks(runTable(table, inputs), 4).map(transposed);
