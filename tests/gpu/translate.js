// Reads a JSON list of WGSL shaders, and writes each as MSL and HLSL, or else what was wrong.

import { readFileSync } from "node:fs";
import { parseWgsl, validate, writeHlsl, writeMsl } from "naga-wasm";

function translated(source) {
  try {
    const module = parseWgsl(source);
    const info = validate(module);
    const msl = writeMsl(module, info, { langVersion: [2, 3] });
    const hlsl = writeHlsl(module, info, { shaderModel: "5_1" }); // what FXC takes
    info.free();
    module.free();
    return { msl, hlsl };
  } catch (error) {
    return { error: error.formatted ?? String(error) };
  }
}

process.stdout.write(JSON.stringify(JSON.parse(readFileSync(0, "utf8")).map(translated)));
