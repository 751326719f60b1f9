// A 2D scene on the page, drawn by progressive refinement: each frame replays the passes that add
// samples to an accumulation buffer, and any change starts the sum again.

import { widening } from "./framing.js";
import { packInputs } from "./runner.js";

/** @import { Controller } from "./portable.js" */
/** @import { Runner } from "./runner.js" */

const [PASSES, MAX_PASSES_A_FRAME] = [64, 16];

/** @implements {Viewer} */
export class Viewer2d {
  isReady = false;
  passes = 0;
  passesAFrame = 1;
  lastDrawn = 0;

  /** @param {Contents2d} flat @param {Controller} controller @param {Runner} runner @param {(error: unknown) => void} fail */
  constructor(flat, controller, runner, fail) {
    this.flat = flat;
    this.runner = runner;
    this.isAnimated = flat.isAnimated;
    this.maxPixels = flat.maxPixels;
    this.controller = controller;
    runner.prepare(flat).then(() => {
      this.isReady = true;
    }, fail);
  }

  /** The middle of the view, and its zoom. */
  update() {
    const { state } = this.controller;
    return [state["@center.x"], state["@center.y"], state["@zoom"]];
  }

  /** @param {Size} size @param {boolean} isNew */
  draw([width, height], isNew) {
    const { flat, runner } = this;
    if (isNew) {
      // `Job` in `flat/wgsl/job.wgsl`: five floats, a word of padding, and the size as integers.
      const [x, y, zoom] = this.update();
      const unzoomed = (flat.height * widening([width, height])) / height;
      const pixel = unzoomed / zoom;
      const corner = [x - (pixel * width) / 2, y + (pixel * height) / 2];
      const halfSize = [(unzoomed * width) / 2, flat.height / 2];
      const floats = Float32Array.of(...corner, ...halfSize, pixel, 0, 0, 0);
      const job = new Uint32Array(floats.buffer);
      job.set([width, height], 6);
      runner.write(flat.job, job);
      runner.write(flat.inputs.buffer, packInputs(flat.inputs, this.controller.values));
      runner.run(flat.start);
      this.passes = 0;
    }
    // Take one more pass while frames are quick, and half as many when one is not.
    const isQuick = performance.now() - this.lastDrawn < 40;
    const wanted = isQuick ? this.passesAFrame + 1 : Math.ceil(this.passesAFrame / 2);
    this.passesAFrame = Math.min(wanted, MAX_PASSES_A_FRAME);
    this.lastDrawn = performance.now();
    for (let n = 0; n < this.passesAFrame && this.passes < PASSES; n++, this.passes++)
      runner.run(flat.add);
    return this.passes >= PASSES;
  }
}
