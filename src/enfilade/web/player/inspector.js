// The page's pixel inspector, as `window/inspector.py` is the window's. A click asks for a pixel's rays.
// They stay where they were traced while the visitor walks round them, and are traced again when a
// slider or the time moves. It has one piece of work on the device at a time, and no frame waits for it.

import { byId } from "./dom.js";
import { InspectorPanel } from "./inspector_panel.js";
import { drawRays } from "./inspector_rays.js";
import { InspectingTracer } from "./inspector_tracing.js";
import { imagesOf, linesOf, SightLines, segmentsOf, strokesOf, ViewPlanner } from "./portable.js";
import { np } from "./python.js";
import { Exposure } from "./tracer.js";
import { clamp } from "./vectors.js";

/** @import { TracedViewer } from "./traced_viewer.js" */
/** @typedef {{pose: Pose, pixel: Vector, size: Size, isPath: boolean}} Question */

const MAX_SEGMENTS = 1000; // that are drawn: the strongest
const SIGHT_LIFE = 1000; // milliseconds for which lines of sight use the scene as it was set up

export class Inspector {
  /** What `inspection.py` describes, once it is unpacked. @type {Descriptor} */
  described = null;
  /** While it is open. @type {{stop: AbortController, panel: InspectorPanel} | null} */
  open = null;
  /** @type {Question | null} */
  question = null;
  /** @type {{question: Question, moment: string, spaces: number[], segments: Descriptor[], lines: Descriptor[], hidden: object, looked?: string, drawn?: string} | null} */
  answer = null;
  /** Work that is waiting for its turn, or under way. @type {((running?: Exposure) => Promise<void>) | null} */
  work = null;
  /** @type {{key: string, job: unknown, tracer: InspectingTracer} | null} */
  sight = null;

  /** @param {TracedViewer} traced */
  constructor(traced) {
    const { controller } = traced;
    this.traced = traced;
    this.viewer = traced.viewer;
    Object.assign(controller.commands, { explain: this.ask.bind(this) });
    // Without a pointer, the pixel is the one in the middle.
    addEventListener("keydown", ({ key, target, repeat }) => {
      const isForView = target === byId("view") || target === document.body;
      if (key !== "Enter" || repeat || !isForView || !this.open) return;
      controller.set({ "@pointer": [0, 0] });
      controller.fire("click");
    });
  }

  /** A click, in points from the middle. Returns whether the clock should be stopped. @param {number} x @param {number} y @param {number} isPath */
  ask(x, y, isPath) {
    const [{ traced, viewer }, points] = [this, [innerWidth, innerHeight]];
    if (!viewer.isReady) return false;
    const whole = np.floor(np.multiply(points, Math.min(devicePixelRatio, 2)));
    const size = traced.job ? viewer.player.runner.size : whole;
    const pixel = [x, y].map((along, axis) =>
      clamp(Math.floor((along / points[axis] + 0.5) * size[axis] + 1e-3), 0, size[axis] - 1),
    );
    const isShifted = Boolean(traced.controller.state["@shift"]);
    const wantsPaths = isShifted || (this.open?.panel.wantsPaths ?? Boolean(isPath));
    this.question = { pose: viewer.posed(size), pixel, size, isPath: wantsPaths };
    return viewer.isAnimated;
  }

  /** Once a frame. */
  update() {
    const { state, values } = this.traced.controller;
    if (Boolean(state["@inspecting"]) !== Boolean(this.open)) this.toggle();
    const { open, question, answer } = this;
    if (!open) return;
    // The time makes no difference unless something moves where the rays are.
    const moment = this.momentIn(answer?.spaces ?? []);
    const isLookDue = this.viewer.isReady && this.project();
    const isStale = question && (answer?.question !== question || answer.moment !== moment);
    if (question && answer?.question !== question && !open.panel.isWaiting) open.panel.wait();
    open.panel.update(Boolean(state["@lists_rays"]), Boolean(this.work || isStale || isLookDue));
    if (this.work) return;
    if (isStale) this.inTurn((running) => this.explain(question, values, running));
    else if (isLookDue) this.inTurn((running) => this.look(running));
  }

  toggle() {
    const { open } = this;
    open?.stop.abort();
    open?.panel.close();
    [this.open, this.question, this.answer, this.sight] = [null, null, null, null];
    if (open) return;
    const panel = new InspectorPanel((isPath) => {
      this.question &&= { ...this.question, isPath };
    });
    this.open = { stop: new AbortController(), panel };
    // Shaders are compiled while the visitor chooses a pixel.
    if (!this.work) this.inTurn((running) => this.sightTracer(this.viewer.view.pose, running));
  }

  /** @param {number[]} spaces */
  momentIn(spaces, values = this.traced.controller.values) {
    const [{ programs }, { graph }] = [this.viewer.player.contents, this.viewer];
    const moves = spaces.some((n) => programs[n].isAnimated || graph.spaces[n].isAnimated);
    return JSON.stringify({ ...values, time: moves && values.time });
  }

  /**
   * Do some work when the tracers are free, or between two tiles of their picture.
   * @param {(running?: Exposure) => Promise<unknown>} work
   */
  inTurn(work) {
    const { traced, open } = this;
    const attempt = async (/** @type {Exposure=} */ running) => {
      try {
        const { archive } = this.viewer.player.runner;
        this.described ??= await archive.open((await archive.open(traced.part)).inspector);
        open?.stop.signal.throwIfAborted();
        await work(running);
      } catch (error) {
        if (open?.stop.signal.aborted) return;
        console.error(error);
        [this.question, this.answer] = [null, null];
        open?.panel.fail(/** @type {Error} */ (error));
      } finally {
        this.work = null;
      }
    };
    /** @type {Promise<void> | undefined} */
    let begun;
    const once = (/** @type {Exposure=} */ running) => (begun ??= attempt(running));
    this.work = once;
    traced.turn = traced.turn.then(() => once(undefined));
  }

  /** A picture that is `running` has the scene on the device already, and must find it there again. @param {Pose} pose @param {Size} size @param {Values} values @param {Exposure=} running */
  async expose(pose, size, values, running) {
    const { traced, viewer } = this;
    const { signal } = /** @type {NonNullable<Inspector["open"]>} */ (this.open).stop;
    const tracers = await viewer.player.runner.archive.open(traced.part);
    const asked = { values, pose, size, signal, report: () => {} };
    const exposure = new Exposure(viewer, tracers, running ? new Map() : traced.kept, asked);
    this.sight = null;
    if (running) [exposure.geometry, exposure.valuesIn] = [running.geometry, running.valuesIn];
    return exposure;
  }

  /** @param {Question} question @param {Values} values @param {Exposure=} running */
  async explain(question, values, running) {
    const [{ pose, pixel, size, isPath }, { described }] = [question, this];
    const exposure = await this.expose(pose, size, values, running);
    const tracer = new InspectingTracer(exposure, described, isPath ? "path" : "whitted");
    const tree = await tracer.explain(pixel);
    exposure.asked.signal.throwIfAborted();
    if (question !== this.question) return;
    /** @type {Descriptor[]} */
    const segments = segmentsOf(tree.rays);
    if (segments.length > MAX_SEGMENTS)
      segments.sort((a, b) => b.strength - a.strength).length = MAX_SEGMENTS;
    const lines = linesOf(tree.rays, described.maxLines, described.faint);
    const spaces = [...tracer.wavefront.known.keys()];
    // Until they are looked at, the rays of a pixel that is traced again are hidden where they were.
    const hidden = this.answer?.question === question ? this.answer.hidden : {};
    const moment = this.momentIn(spaces, values);
    this.answer = { question, moment, spaces, segments, lines, hidden };
    this.open?.panel.list(described, tree, lines);
    if (this.viewer.isReady) await this.look(running);
  }

  /** The segments as each view shows them now, and all that this depends on. */
  views() {
    const [{ graph, player }, { values }] = [this.viewer, this.traced.controller];
    const size = /** @type {Size} */ ([innerWidth || 1, innerHeight || 1]);
    const pose = this.viewer.posed(size);
    const planner = new ViewPlanner(
      (/** @type {number} */ space) => player.executors.get(space)?.program.space,
      (/** @type {number} */ space) => graph.links(space, values),
      ...[graph.depth, this.described.maxViews, size, size[0] / size[1], np.eye(4)],
    );
    const visible = [...player.visibleSpaces];
    return {
      pose,
      state: JSON.stringify([pose, size, visible, this.momentIn(visible)]),
      images: () => imagesOf(this.answer?.segments, planner.plan(pose), size),
    };
  }

  /** Draw the rays, hidden where they last were. Returns whether that is out of date. */
  project() {
    const { answer, open } = this;
    if (!answer || !open) return false;
    const [{ state, images }, { panel }] = [this.views(), open];
    const drawn = JSON.stringify([state, answer.looked, panel.picked, panel.box]);
    if (drawn !== answer.drawn)
      drawRays(this.described, answer, strokesOf(images(), answer.hidden), panel);
    answer.drawn = drawn;
    return state !== answer.looked;
  }

  /** @param {Exposure=} running */
  async look(running) {
    const { answer } = this;
    if (!answer || !this.viewer.isReady) return;
    const { pose, state, images } = this.views();
    const lines = new SightLines(images(), pose);
    answer.hidden = await (await this.sightTracer(pose, running)).look(lines);
    answer.looked = state;
  }

  /** Setting a scene up takes longer than a frame, so it is not done for each step. @param {Pose} pose @param {Exposure=} running */
  async sightTracer(pose, running) {
    const { job, controller } = this.traced;
    const moment = this.momentIn([...this.viewer.player.visibleSpaces]);
    const key = [pose.space, moment, Math.floor(performance.now() / SIGHT_LIFE)].join();
    if (this.sight?.key === key && this.sight.job === job) return this.sight.tracer;
    const exposure = await this.expose(pose, [1, 1], controller.values, running);
    const tracer = new InspectingTracer(exposure, this.described, "sight");
    await tracer.wavefront(pose.space);
    this.sight = { key, job, tracer };
    return tracer;
  }
}
