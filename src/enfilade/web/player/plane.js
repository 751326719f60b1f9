// A 2D scene: it is refined while nothing moves, and its things can be dragged and turned.

import { byId } from "./dom.js";
import { showHelp, showSliders } from "./hud.js";
import { packInputs } from "./runner.js";
import { runTape } from "./tape.js";
import { minus } from "./vectors.js";

/** @import { Runner } from "./runner.js" */

// Passes in a finished picture, and in one frame; pixels within which the mouse is on a thing.
const [SAMPLES, MOST_AT_ONCE, REACH] = [64, 16, 12];

/** @implements {Show} */
export class LightTable {
  isReady = false;
  time = 0;
  samples = 0;
  atOnce = 1;
  lastDrawn = 0;
  /** @type {{thing: Plane["things"][0], last: Vector} | null} */
  held = null;

  /** @param {Plane} plane @param {Runner} runner @param {(error: unknown) => void} fail */
  constructor(plane, runner, fail) {
    this.plane = plane;
    this.runner = runner;
    this.values = plane.values;
    this.isAnimated = plane.isAnimated;
    this.mostPixels = plane.mostPixels;
    runner.prepare(plane).then(() => {
      this.isReady = true;
    }, fail);
    showSliders(plane.sliders, this.values);
    showHelp([
      ["Drag", "move a thing"],
      ["Right drag, wheel", "turn it; so does a second finger"],
      ["R", "put everything back"],
    ]);
    this.listen(byId("view"));
  }

  visit() {}

  /** @param {number} _seconds @param {number} time */
  update(_seconds, time) {
    this.time = time;
    return this.values;
  }

  /** @param {number} time @param {Size} size @param {boolean} isNew */
  draw(time, [width, height], isNew) {
    const { plane, runner } = this;
    if (isNew) {
      // `Job` in `flat/wgsl/job.wgsl`: five floats, a word of padding, and the size as integers.
      const [half, pixel] = [(plane.height * width) / height / 2, plane.height / height];
      const job = new Uint32Array(
        new Float32Array([-half, plane.height / 2, half, plane.height / 2, pixel, 0, 0, 0]).buffer,
      );
      job.set([width, height], 6);
      runner.write(plane.job, job);
      runner.write(plane.inputs.buffer, packInputs(plane.inputs, { ...this.values, time }));
      runner.run(plane.start);
      this.samples = 0;
    }
    const isQuick = performance.now() - this.lastDrawn < 40;
    this.atOnce = isQuick ? Math.min(this.atOnce + 1, MOST_AT_ONCE) : Math.ceil(this.atOnce / 2);
    this.lastDrawn = performance.now();
    for (let n = 0; n < this.atOnce && this.samples < SAMPLES; n++, this.samples++)
      runner.run(plane.add);
    runner.run([plane.finish]);
    return this.samples >= SAMPLES;
  }

  /** @param {HTMLElement} view */
  listen(view) {
    view.addEventListener("pointerdown", (event) => {
      if (event.isPrimary) this.held = this.thingAt(event);
      view.setPointerCapture(event.pointerId);
    });
    view.addEventListener("pointerup", (event) => {
      if (event.isPrimary) this.held = null;
    });
    view.addEventListener("pointermove", (event) => this.drag(event));
    view.addEventListener(
      "wheel",
      (event) => {
        const found = document.hasFocus() && this.thingAt(event);
        if (!found) return;
        event.preventDefault();
        this.values[found.thing.names[2]] -=
          Math.sign(event.deltaY || event.deltaX) * (event.shiftKey ? 0.1 : 2);
      },
      { passive: false },
    );
    addEventListener("keydown", ({ key }) => {
      if (key === "r")
        for (const name of this.plane.things.flatMap((thing) => thing.names)) this.values[name] = 0;
    });
  }

  /** @param {PointerEvent} event */
  drag(event) {
    if (!this.held) return;
    const [{ thing, last }, point] = [this.held, this.pointOf(event)];
    if (!event.isPrimary) {
      this.values[thing.names[2]] -= 0.3 * event.movementY;
      return;
    }
    if (event.buttons > 1) {
      const [, center] = runTape(thing.tape, { ...this.values, time: this.time, "@mouse": point });
      const [now, before] = [point, last]
        .map((each) => minus(each, center))
        .map(([x, y]) => Math.atan2(y, x));
      this.values[thing.names[2]] += ((now - before) * 180) / Math.PI;
    } else {
      for (const axis of [0, 1]) this.values[thing.names[axis]] += point[axis] - last[axis];
    }
    this.held.last = point;
  }

  /** An object comes before a beam. @param {MouseEvent} event */
  thingAt(event) {
    const inputs = { ...this.values, time: this.time, "@mouse": this.pointOf(event) };
    const near = this.plane.things
      .map((thing) => ({ thing, last: inputs["@mouse"], gap: runTape(thing.tape, inputs)[0][0] }))
      .filter(({ gap }) => gap < (REACH * this.plane.height) / innerHeight);
    near.sort(
      (a, b) =>
        Number(a.thing.isBeam) - Number(b.thing.isBeam) || Math.abs(a.gap) - Math.abs(b.gap),
    );
    return near.at(0) ?? null;
  }

  /** @param {MouseEvent} event */
  pointOf({ clientX, clientY }) {
    return [clientX - innerWidth / 2, innerHeight / 2 - clientY].map(
      (pixels) => (pixels * this.plane.height) / innerHeight,
    );
  }
}
