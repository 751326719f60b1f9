// A 3D viewer whose picture a ray tracer takes over, for as long as the visitor keeps still. The
// rasteriser's frame stays underneath, and shows wherever no pixel has been traced yet.

import { say } from "./dom.js";
import { Inspector } from "./inspector.js";
import { TracedPicture } from "./traced_picture.js";
import { Exposure } from "./tracer.js";
import { clamp } from "./vectors.js";

/** @import { Viewer3d } from "./viewer_3d.js" */
/** @import { TracedGeometry } from "./trace_geometry.js" */

const MAX_PIXELS = 1600 * 900;
const OFF_SCREEN = 1000; // milliseconds without a frame, after which tracing waits for one
// Samples for Whitted's tracer and for the path tracer: if a key asked, and if a link did.
const [REFINED_SAMPLES, LINKED_SAMPLES] = [
  [64, 4096],
  [16, 64],
];

/** @implements {Viewer} */
export class TracedViewer {
  /** @type {Map<number, TracedGeometry>} */
  kept = new Map();
  /** The trace that is under way, or done. @type {{view: string, kind: string, stop: AbortController, isDone: boolean, picture?: TracedPicture} | null} */
  job = null;
  /** They share the device's queues, so each job waits for the last to end. @type {Promise<unknown>} */
  turn = Promise.resolve();
  /** @type {{samples: number, isDenoised: boolean} | null} */
  linked = null;
  /** The samples that the visitor was last told of. */
  told = 0;
  /** When the page last had a frame, and what waits for its next. */
  frame = { time: 0, ...Promise.withResolvers() };

  /** @param {Viewer3d} viewer @param {Contents} contents */
  constructor(viewer, contents) {
    this.viewer = viewer;
    this.controller = viewer.controller;
    this.part = contents.tracers;
    this.inspector = new Inspector(this);
    this.followLink();
    addEventListener("hashchange", () => this.followLink());
  }

  /** `#renderer=path&samples=16`. As in `ef.render`, a count of samples turns the denoiser off. */
  followLink() {
    const link = new URLSearchParams(location.hash.slice(1));
    const kind = ["whitted", "path"].indexOf(link.get("renderer")?.toLowerCase() ?? "");
    const given = clamp(Number.parseInt(link.get("samples") ?? "", 10), 1, 65536);
    this.stop();
    this.controller.set({ "@tracing": +(kind >= 0), "@path_tracing": +(kind === 1) });
    if (kind >= 0) this.linked = { samples: given || LINKED_SAMPLES[kind], isDenoised: !given };
  }

  get isTracing() {
    return Boolean(this.controller.state["@tracing"]);
  }

  get isReady() {
    return this.viewer.isReady;
  }

  get isAnimated() {
    return this.viewer.isAnimated && !this.isTracing;
  }

  get isWaiting() {
    const { job } = this;
    return Boolean(job && !job.isDone && !job.picture?.hasNews);
  }

  get maxPixels() {
    return this.isTracing ? MAX_PIXELS : this.viewer.maxPixels;
  }

  /** @param {string} name */
  goToRoom(name) {
    return this.viewer.goToRoom(name);
  }

  update() {
    const subject = this.viewer.update();
    const view = JSON.stringify([this.viewer.view.pose, this.controller.values]);
    this.view = view;
    if (this.job && this.job.view !== view) this.controller.set({ "@tracing": 0 });
    if (!this.isTracing && (this.job || this.linked)) this.stop();
    const samples = this.job?.picture?.samples ?? 0;
    if (samples && samples !== this.told) say("traced", progressOf(samples));
    this.told = samples;
    this.inspector.update();
    this.frame.resolve(null);
    this.frame = { time: performance.now(), ...Promise.withResolvers() };
    return this.isTracing ? [view, this.controller.state["@path_tracing"]] : subject;
  }

  stop() {
    this.job?.stop.abort();
    [this.job, this.linked] = [null, null];
    say("traced", "");
  }

  /** @param {Size} size @param {boolean} isNew @param {boolean} isInteractive */
  draw(size, isNew, isInteractive) {
    const { viewer } = this;
    const isFinished = viewer.draw(size, isNew, isInteractive);
    if (!this.isTracing) return isFinished;
    const isPath = Boolean(this.controller.state["@path_tracing"]);
    const kind = [size, isPath].join();
    if (this.job?.kind !== kind) {
      this.job?.stop.abort();
      this.job = isInteractive ? null : this.start(size, isPath, kind);
    }
    if (this.job?.picture) {
      viewer.player.runner.run([this.job.picture.images.drawing]);
      this.job.picture.hasNews = false;
    }
    return this.job?.isDone ?? false;
  }

  /** @param {Size} size @param {boolean} isPath @param {string} kind */
  start(size, isPath, kind) {
    /** @type {NonNullable<TracedViewer["job"]>} */
    const job = { view: this.view ?? "", kind, stop: new AbortController(), isDone: false };
    const { samples, isDenoised } = this.linked ?? {
      samples: REFINED_SAMPLES[+isPath],
      isDenoised: true,
    };
    const options = { isPath, samples, isDenoised: isPath && isDenoised, isStill: !!this.linked };
    say("traced", "Preparing to trace");
    this.expose(size, job.stop.signal, async (exposure) => {
      await exposure.runner.prepare(exposure.tracers.images.drawing);
      job.stop.signal.throwIfAborted();
      job.picture = new TracedPicture(exposure);
      await job.picture.refine(options);
      job.isDone = true;
    });
    return job;
  }

  /** Do some work on the view as it is now. If it fails, the page goes on walking. @param {Size} size @param {AbortSignal} signal @param {(exposure: Exposure) => Promise<void>} work */
  expose(size, signal, work) {
    const { viewer } = this;
    const report = (/** @type {number} */ space) => {
      const { name } = viewer.graph.spaces[space];
      if (!signal.aborted) say("traced", `Preparing to trace ${viewer.graph.museum ? name : ""}`);
    };
    const asked = {
      values: this.controller.values,
      pose: viewer.posed(size),
      size,
      signal,
      report,
      betweenTiles: async (/** @type {Exposure} */ running) => {
        if (performance.now() - this.frame.time > OFF_SCREEN) await this.frame.promise;
        await this.inspector.work?.(running);
      },
    };
    this.turn = this.turn
      .then(async () => {
        const tracers = await viewer.player.runner.archive.open(this.part);
        signal.throwIfAborted();
        await work(new Exposure(viewer, tracers, this.kept, asked));
      })
      .catch((error) => {
        if (signal.aborted) return;
        console.error(error);
        this.controller.set({ "@tracing": 0 });
        this.stop();
        say(
          "traced",
          `It cannot be traced here: ${String(error.message).split("\n")[0].slice(0, 120)}`,
        );
      });
  }
}

/** @type {(viewer: Viewer3d, contents: Contents) => Viewer} */
export const withTracers = (viewer, contents) => new TracedViewer(viewer, contents);

/** @param {number} samples */
function progressOf(samples) {
  if (samples < 1) return `Traced ${Math.floor(100 * samples)}%`;
  return samples < 2 ? "Traced with 1 sample" : `Traced with ${Math.floor(samples)} samples`;
}
