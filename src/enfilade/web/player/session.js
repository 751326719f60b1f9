// The page's frames, one after another: the clock, the link's settings, and how many pixels to draw.

import { byId, say } from "./dom.js";
import { togglePanel } from "./hud.js";
import { Pacing } from "./pacing.js";

/** @import { Runner } from "./runner.js" */

const [LONGEST_STEP, SETTLING_TIME] = [0.25, 0.25]; // seconds

export class Session {
  time = 0;
  isPaused = false;
  pacing = new Pacing();
  last = { subject: "", picture: "", steered: -Infinity, frame: 0, report: 0 };
  frames = 0;
  isFinished = false;

  /** @param {Show} show @param {Runner} runner @param {GPUCanvasContext} context @param {Descriptor} showing */
  constructor(show, runner, context, showing) {
    this.show = show;
    this.runner = runner;
    this.context = context;
    this.showing = showing;
    this.followLink();
    addEventListener("hashchange", () => this.followLink());
    addEventListener("keydown", (event) => this.press(event));
    for (const panel of ["help", "text", "plan"])
      byId(`show-${panel}`).onclick = () => togglePanel(panel);
    byId("view").addEventListener("contextmenu", (event) => event.preventDefault());
  }

  /** `#room=Name&time=2&hud=0`. */
  followLink() {
    const link = new URLSearchParams(location.hash.slice(1));
    const held = Number.parseFloat(link.get("time") ?? "");
    this.isPaused = Number.isFinite(held);
    if (this.isPaused) this.time = held;
    document.body.classList.toggle("bare", link.get("hud") === "0");
    if (link.has("room")) this.show.visit(link.get("room") ?? "");
    if (document.body.dataset.state === "ready") document.body.dataset.state = "drawing";
  }

  /** @param {KeyboardEvent} event */
  press(event) {
    if (event.ctrlKey || event.metaKey || event.altKey) return;
    if (
      event.key === " " &&
      !(event.target instanceof HTMLButtonElement) &&
      document.body.dataset.panel !== "text"
    ) {
      event.preventDefault();
      this.isPaused = !this.isPaused;
    }
    if (event.code === "Comma" || event.code === "Period") {
      this.isPaused = true;
      this.time = Math.max(
        this.time + (event.code === "Comma" ? -1 : 1) / (event.shiftKey ? 1 : 30),
        0,
      );
    }
    if (event.key === "h") togglePanel("help");
    if (event.key === "Escape") document.body.dataset.panel = "";
  }

  async run() {
    for (;;) {
      await new Promise(requestAnimationFrame);
      this.advance(performance.now() / 1000);
    }
  }

  /** @param {number} now */
  advance(now) {
    const { show, last, pacing } = this;
    const seconds = last.frame && now - last.frame;
    last.frame = now;
    if (!this.isPaused && show.isReady) this.time += seconds;
    const subject = JSON.stringify(show.update(Math.min(seconds, LONGEST_STEP), this.time));
    if (subject !== last.subject && last.subject) last.steered = now;
    last.subject = subject;
    if (!show.isReady || !innerWidth || !innerHeight) {
      document.body.dataset.state = "loading";
      return;
    }

    const isMoving = now - last.steered < SETTLING_TIME || (show.isAnimated && !this.isPaused);
    const isInteractive = isMoving && pacing.scale < 1;
    const size = this.sizeFor(isMoving ? pacing.scale : 1);
    const picture = JSON.stringify([
      subject,
      size,
      isInteractive,
      (show.isAnimated || this.isPaused) && this.time,
    ]);
    const isDue = picture !== last.picture || !this.isFinished;
    if (pacing.hasRoom(now) && isDue) {
      this.draw(size, picture !== last.picture, isInteractive);
      last.picture = picture;
      this.frames++;
      const finish = pacing.begin(now, isMoving);
      this.runner.device.queue.onSubmittedWorkDone().then(() => finish(performance.now() / 1000));
    }
    const isShown = picture === last.picture && this.isFinished && pacing.isIdle;
    document.body.dataset.state = isShown && !isInteractive ? "ready" : "drawing";
    if (now - last.report > 1) {
      say("rate", this.frames ? `${Math.ceil(this.frames / (now - last.report))} fps` : "");
      [last.report, this.frames] = [now, 0];
    }
  }

  /** @param {number} scale @returns {Size} */
  sizeFor(scale) {
    const fitting = Math.sqrt(this.show.mostPixels / (innerWidth * innerHeight));
    const density =
      scale * Math.min(devicePixelRatio, 2, fitting, 8192 / Math.max(innerWidth, innerHeight));
    return [
      Math.max(Math.floor(innerWidth * density), 1),
      Math.max(Math.floor(innerHeight * density), 1),
    ];
  }

  /** @param {Size} size @param {boolean} isNew @param {boolean} isInteractive */
  draw(size, isNew, isInteractive) {
    const { runner, context, showing } = this;
    const { canvas } = context;
    if (canvas.width !== size[0] || canvas.height !== size[1]) [canvas.width, canvas.height] = size;
    runner.resize(size);
    this.isFinished = this.show.draw(this.time, size, isNew, isInteractive);
    runner.made.set(showing.color, context.getCurrentTexture().createView());
    runner.run([showing]);
  }
}
