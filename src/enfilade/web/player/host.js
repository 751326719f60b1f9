// All that the translated executor asks of the page: `live/host.py`, method for method.

import { packInputs } from "./runner.js";
import { runTable, runTape } from "./tape.js";

/** @param {import("./runner.js").Runner} runner */
export const hostFor = (runner) => ({
  runTape,
  runTable,
  /** @type {(inputs: Inputs, values: Values) => void} */
  writeInputs: (inputs, values) => runner.write(inputs.buffer, packInputs(inputs, values)),
  /** @type {(buffer: Descriptor, rows: Vector[]) => void} */
  writeFloats: (buffer, rows) => runner.write(buffer, new Float32Array(rows.flat())),
  /** @type {(buffer: Descriptor, rows: Vector[]) => void} */
  writeIntegers: (buffer, rows) => runner.write(buffer, new Uint32Array(rows.flat())),
  /** @type {(playback: Descriptor, values: Values) => void} */
  play: (playback, values) => runner.play(playback, Number(values.time)),
  /** @type {(commands: Descriptor[]) => void} */
  submit: (commands) => runner.run(commands),
});
