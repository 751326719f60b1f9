// The page's entry point. It asks for a WebGPU device, unpacks the scene and starts the frame loop.
// If the player cannot run, it says why and leaves the stills showing.

import { Archive } from "./archive.js";
import { byId, say } from "./dom.js";
import { ArrivingText, stopLoading } from "./loading.js";
import { Controller } from "./portable.js";
import { Runner } from "./runner.js";
import { Session } from "./session.js";
import { runTape } from "./tape.js";
import { withTracers } from "./traced_viewer.js";
import { Viewer2d } from "./viewer_2d.js";
import { Viewer3d } from "./viewer_3d.js";

const NEED = "Walking this scene needs WebGPU";

/** @param {string} reason */
function fallBack(reason) {
  document.body.classList.remove("playing");
  stopLoading();
  document.exitPointerLock?.();
  say("why", `${reason} Here are stills of it.`);
}

/** @param {unknown} error */
function fail(error) {
  console.error(error);
  const reason = String(error).split("\n")[0].slice(0, 200);
  fallBack(`This scene could not be drawn on this device (${reason}).`);
}

async function play() {
  if (!isSecureContext)
    return fallBack(`${NEED}, which browsers allow only over https or from a file.`);
  if (!navigator.gpu) return fallBack(`${NEED}, which this browser does not have.`);
  const adapter = await navigator.gpu.requestAdapter({ powerPreference: "high-performance" });
  if (!adapter) return fallBack(`${NEED}, which this browser has turned off for this device.`);
  const device = await adapter.requestDevice();
  device.lost.then(({ message }) =>
    fallBack(`The graphics device was lost (${message}). Reload to try again.`),
  );
  device.addEventListener("uncapturederror", ({ error }) => fail(error.message));

  const canvas = /** @type {HTMLCanvasElement} */ (byId("view"));
  const context = /** @type {GPUCanvasContext} */ (canvas.getContext("webgpu"));
  const format = navigator.gpu.getPreferredCanvasFormat(); // another can crash Firefox
  context.configure({ device, format });
  say("why", "");
  document.body.classList.add("playing");
  const archive = new Archive(new ArrivingText("blobs"));
  const contents = await archive.contents(byId("index").textContent ?? "");
  const runner = new Runner(device, archive);
  for (const draw of contents.showing.commands.at(-1).draws)
    draw.pipeline = { ...draw.pipeline, targets: [{ format }] };
  await runner.prepare(contents.showing);
  const { values, keymaps } = contents;
  /** @type {(space: number, isOrbiting: boolean, isPaused: boolean) => Keymap} */
  const keymapFor = (space, isOrbiting, isPaused) => keymaps[space][+isOrbiting][+isPaused];
  const controller = new Controller(values, keymapFor, runTape);
  const viewer = contents.flat
    ? new Viewer2d(contents.flat, controller, runner, fail)
    : withTracers(new Viewer3d(contents, controller, runner, fail), contents);
  await new Session(viewer, runner, context, contents).run();
}

play().catch(fail);
