// Runs a tape in the web player's own modules, on inputs from standard input; see back_ends.py.

import { createInterface } from "node:readline";
import { runTape } from "./tape.js";

for await (const line of createInterface({ input: process.stdin })) {
  const { tape, inputs } = JSON.parse(line);
  console.log(JSON.stringify(inputs.map((values) => runTape(tape, values))));
}
