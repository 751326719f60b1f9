// The player draws a frame: it plans the view tree, and runs a program for each view in it. The
// planner and the executor are translated from Python; this is the page's `live/player.py`.

import { hostFor } from "./host.js";
import { Executor, Frame, ViewPlanner } from "./portable.js";
import { np } from "./python.js";

/** @import { Runner } from "./runner.js" */
/** @import { PortalGraph } from "./portal_graph.js" */

const MAX_VIEWS = 48;

export class Player {
  /** Of the spaces that are ready. @type {Map<number, Executor>} */
  executors = new Map();
  /** And of those that are, or are on their way. @type {Map<number, Promise<void>>} */
  preparations = new Map();
  /** The spaces that the last frame showed. @type {Set<number>} */
  visibleSpaces = new Set();
  /** And those that it would have, had they been ready. @type {Set<number>} */
  awaited = new Set();

  /** @param {Contents} contents @param {PortalGraph} graph @param {Runner} runner */
  constructor(contents, graph, runner) {
    this.contents = contents;
    this.graph = graph;
    this.runner = runner;
  }

  /** Resolves when the space is ready, however often it is asked for. @param {number} space */
  prepare(space) {
    const preparation = this.preparations.get(space) ?? this.load(space);
    this.preparations.set(space, preparation);
    return preparation;
  }

  /** @param {number} space */
  async load(space) {
    const program = this.contents.programs[space];
    await Promise.all([this.runner.prepare(program), this.graph.open(space)]);
    this.executors.set(space, new Executor(program, hostFor(this.runner)));
  }

  /** @param {number} space */
  forget(space) {
    const { programs, showing } = this.contents;
    this.executors.delete(space);
    this.preparations.delete(space);
    this.graph.close(space);
    const kept = [...this.preparations.keys()].map((n) => programs[n]);
    this.runner.forget(programs[space], [showing, kept]);
  }

  /** The pose's own space must be ready. @param {Values} values @param {Pose} pose @param {boolean} isInteractive */
  draw(values, pose, isInteractive) {
    const [{ graph }, { size }] = [this, this.runner];
    this.visibleSpaces.clear();
    this.awaited.clear();
    const executorOf = (/** @type {number} */ space) => this.executors.get(space);
    const spaceOf = (/** @type {number} */ space) => {
      (executorOf(space) ? this.visibleSpaces : this.awaited).add(space);
      return executorOf(space)?.program.space;
    };
    const linksOf = (/** @type {number} */ space) => graph.links(space, values);
    const [aspect, crop] = [size[0] / size[1], np.eye(4)];
    const planner = new ViewPlanner(spaceOf, linksOf, graph.depth, MAX_VIEWS, size, aspect, crop);
    const frame = new Frame(planner, executorOf, values, pose, isInteractive, false);

    const visitors = graph.visitors(pose, values);
    for (const space of [...this.visibleSpaces].sort((a, b) => a - b))
      frame.begin(space, visitors[space]);
    frame.draw();
  }
}
