// Gets one room ready: it unpacks the arrays, compiles the pipelines, and then warms them. That is
// done either a step at a time between frames, or all at once if the visitor is waiting for it.

import { allUnder } from "./objects.js";

/** @import { Warmer } from "./warming.js" */

// Costs are rough, and are counted in letters of WGSL to compile.
const BYTES_PER_LETTER = 100; // that take as long to unpack
const LOAD_PER_CORE = 10_000; // no more is begun in the background while so much is under way

/** Of a pipeline, a texture, a buffer or a recording. @type {(descriptor: Descriptor) => number} */
function costOf({ shader, size = 0 }) {
  const bytes = Array.isArray(size) ? 4 * size[0] * size[1] * size[2] : size;
  return shader ? shader.code.length : Math.ceil(bytes / BYTES_PER_LETTER);
}

/** One for each pipeline. @type {(root: unknown) => Descriptor[]} */
function drawsUnder(root) {
  const draws = [...allUnder(root)].filter((each) => each.kind === "Draw" && each.count);
  return [...new Map(draws.map((draw) => [draw.pipeline, draw])).values()];
}

export class Preparation {
  /** Once it is open. Its descriptors are under `drawn`. @type {Descriptor} */
  room = null;
  /** What has yet to be begun. @type {Descriptor[]} */
  toLoad = [];
  /** @type {Descriptor[]} */
  toWarm = [];
  /** @type {Set<Promise<void>>} */
  underWay = new Set();
  cost = { begun: 0, done: 0, total: 0 };
  /** @type {Promise<void> | null} */
  hurried = null;
  isReady = false;

  /** @param {Warmer} warmer @param {Promise<unknown>} opening gives the room @param {(room: Descriptor) => void} onReady */
  constructor(warmer, opening, onReady) {
    this.warmer = warmer;
    this.onReady = onReady;
    this.opened = this.track(0, async () => {
      this.room = await opening;
      this.toLoad = warmer.runner.toLoad(this.room.drawn);
      this.toWarm = warmer.cold(drawsUnder(this.room.drawn));
      this.expect(this.toWarm);
    });
  }

  get progress() {
    return this.cost.done / (this.cost.total || 1);
  }

  /** A room that was hurried is ready before it is finished. */
  get isFinished() {
    return this.isReady && !this.toWarm.length && !this.underWay.size;
  }

  /** Begin the next step, if it is time. @param {boolean} mayWarm which can hold up the next frame */
  async step(mayWarm) {
    if (!this.room) return this.opened;
    const { cost, toLoad } = this;
    const most = LOAD_PER_CORE * navigator.hardwareConcurrency;
    const begun = [];
    while (toLoad.length && cost.begun - cost.done < most) begun.push(this.load(toLoad.shift()));
    if (this.underWay.size) return Promise.all(begun);
    this.toWarm = this.warmer.cold(this.toWarm);
    if (!this.toWarm.length) this.becomeReady();
    else if (mayWarm) await this.warm(this.toWarm.shift());
  }

  /** Resolves when the room is ready. @param {(room: Descriptor) => unknown} choose what to warm before that */
  hurry(choose = () => []) {
    this.hurried ??= this.opened.then(async () => {
      const draws = this.isReady ? [] : this.warmer.cold(drawsUnder(choose(this.room)));
      this.expect(draws);
      // The device warms one pipeline while it compiles the others.
      const warmed = draws.map((draw) => this.warm(draw));
      const loaded = this.toLoad.splice(0).map((each) => this.load(each));
      await Promise.all([...warmed, ...loaded, ...this.underWay]);
      this.becomeReady();
    });
    return this.hurried;
  }

  becomeReady() {
    if (!this.isReady) this.onReady(this.room);
    this.isReady = true;
  }

  /** @param {Descriptor[]} draws */
  expect(draws) {
    const due = [...this.toLoad, ...draws.map((draw) => draw.pipeline)];
    this.cost.total = due.reduce((sum, each) => sum + costOf(each), this.cost.begun);
  }

  /** @param {Descriptor} descriptor */
  load(descriptor) {
    return this.track(costOf(descriptor), () => this.warmer.runner.prepare(descriptor));
  }

  /** @param {Descriptor} draw */
  warm(draw) {
    return this.track(costOf(draw.pipeline), () => this.warmer.warm(draw));
  }

  /** @param {number} cost @param {() => Promise<void>} work */
  track(cost, work) {
    const done = work().then(() => {
      this.underWay.delete(done);
      this.cost.done += cost;
    });
    this.underWay.add(done);
    this.cost.begun += cost;
    return done;
  }
}
