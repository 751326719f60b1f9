// In place of the player's main.js: the head-up display and its input, with no scene behind them.

import { Archive } from "./archive.js";
import { byId, say } from "./dom.js";
import { framed } from "./framing.js";
import { Hud } from "./hud.js";
import { ArrivingText, stopLoading } from "./loading.js";
import { Controller } from "./portable.js";
import { runTape } from "./tape.js";

const { values, keymaps, marker } = await new Archive(new ArrivingText("blobs")).contents(
  byId("index").textContent,
);
const keymapFor = (space, isOrbiting, isPaused) => keymaps[space][+isOrbiting][+isPaused];
const controller = new Controller(values, keymapFor, runTape);
controller.commands.release_mouse = () => {};
const hud = new Hud(controller, marker);

/** Returns the field of view that a camera has on this screen. */
window.arrive = (space, name, fov) => {
  controller.set({ "@space": space });
  document.body.dataset.space = space;
  say("room", name);
  say("rate", "60 fps");
  hud.update();
  const tanHalfFov = Math.tan((fov * Math.PI) / 360);
  return framed({ fov, tanHalfFov }, [innerWidth, innerHeight]).fov;
};
stopLoading();
document.body.classList.add("playing");
document.body.dataset.state = "ready";
