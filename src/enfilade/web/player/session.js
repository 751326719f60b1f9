// The page's frame loop, whatever the scene: advance the controller, update the head-up display, and
// draw if the picture has changed or is unfinished.

import { say } from "./dom.js";
import { Embedding } from "./embedding.js";
import { listenToKeys, listenToPointers } from "./events.js";
import { Hud } from "./hud.js";
import { followLinks } from "./links.js";
import { Pacing } from "./pacing.js";
import { packInputs } from "./runner.js";

/** @import { Runner } from "./runner.js" */

const SETTLING_TIME = 0.25; // seconds after the last move, before the picture counts as at rest

export class Session {
  pacing = new Pacing();
  last = { subject: "", picture: "", shown: "", steered: -Infinity, frame: 0, report: 0 };
  frames = 0;
  isFinished = false;

  /** @param {Viewer} viewer @param {Runner} runner @param {GPUCanvasContext} context @param {Contents} contents */
  constructor(viewer, runner, context, contents) {
    this.viewer = viewer;
    this.runner = runner;
    this.context = context;
    this.showing = contents.showing;
    this.hud = new Hud(viewer.controller, contents.marker);
    this.embedding = new Embedding(viewer.controller);
    listenToPointers(viewer.controller, this.embedding);
    listenToKeys(viewer.controller, this.embedding);
    followLinks(viewer);
  }

  async run() {
    for (;;) {
      await new Promise(requestAnimationFrame);
      if (this.embedding.isOnScreen) this.advance(performance.now() / 1000);
      else this.last.frame = 0; // so that the clock waits too
    }
  }

  /** @param {number} now */
  advance(now) {
    const { viewer, last, pacing } = this;
    const seconds = last.frame && now - last.frame;
    last.frame = now;
    if (viewer.isReady) viewer.controller.advance(seconds);
    // The subject is all that the visitor has set. While the clock is stopped, that includes the time.
    const { time, ...settings } = viewer.controller.values;
    const isPaused = viewer.controller.isPaused;
    const subject = JSON.stringify([viewer.update?.(), settings, isPaused && time]);
    this.hud.update();
    if (subject !== last.subject && last.subject) last.steered = now;
    last.subject = subject;
    if (!viewer.isReady || !innerWidth || !innerHeight) {
      document.body.dataset.state = "loading";
      return;
    }

    const isAnimated = viewer.isAnimated || this.showing.isAnimated;
    const isRunning = isAnimated && !isPaused && !viewer.controller.state["@tracing"];
    // A slow device gives up pixels only while the view is steered. For a visitor who stands and
    // reads, it gives up frames instead.
    const isSteered = now - last.steered < SETTLING_TIME;
    const isInteractive = (isSteered || isRunning) && pacing.scale < 1;
    const size = this.sizeFor(isSteered ? pacing.scale : 1);
    const view = JSON.stringify([subject, size]);
    const picture = JSON.stringify([view, isInteractive, isAnimated && time]);
    const isDue = picture !== last.picture || !(this.isFinished || viewer.isWaiting);
    if (pacing.hasRoom(now) && isDue) {
      this.draw(size, picture !== last.picture, isInteractive);
      last.picture = picture;
      this.frames++;
      const finish = pacing.begin(now, isSteered);
      this.runner.device.queue.onSubmittedWorkDone().then(() => {
        finish(performance.now() / 1000);
        last.shown = view;
      });
    }
    // While the clock runs there is always a next frame, so it is enough that one has been shown.
    const isFinal = picture === last.picture && this.isFinished && pacing.isIdle && !isInteractive;
    const isShown = isRunning ? last.shown === view || (isSteered && last.shown) : isFinal;
    document.body.dataset.state = isShown ? "ready" : "drawing";
    if (now - last.report > 1) {
      say("rate", this.frames ? `${Math.ceil(this.frames / (now - last.report))} fps` : "");
      [last.report, this.frames] = [now, 0];
    }
  }

  /** @param {number} scale @returns {Size} */
  sizeFor(scale) {
    const fitting = Math.sqrt(this.viewer.maxPixels / (innerWidth * innerHeight));
    const limit = Math.min(2, fitting, 8192 / Math.max(innerWidth, innerHeight));
    const density = scale * Math.min(devicePixelRatio, limit);
    const pixels = (/** @type {number} */ points) => Math.max(Math.floor(points * density), 1);
    return [pixels(innerWidth), pixels(innerHeight)];
  }

  /** @param {Size} size @param {boolean} isNew @param {boolean} isInteractive */
  draw(size, isNew, isInteractive) {
    const { runner, context, showing } = this;
    const { canvas } = context;
    if (canvas.width !== size[0] || canvas.height !== size[1]) [canvas.width, canvas.height] = size;
    runner.resize(size);
    this.isFinished = this.viewer.draw(size, isNew, isInteractive);
    // The chain of image passes ends on the canvas.
    const { values, state } = this.viewer.controller;
    const inputs = { ...values, visitor: state["@eye"] };
    runner.write(showing.inputs.buffer, packInputs(showing.inputs, inputs));
    runner.made.set(showing.commands.at(-1).color, context.getCurrentTexture().createView());
    runner.run(showing.commands);
  }
}
