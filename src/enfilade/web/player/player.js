// The player draws a frame: it plans the view tree, and runs a program for each view in it. The
// planner and the executor are translated from Python; this is the page's `live/player.py`.

import { DoorwayExecutor, Doorways } from "./doorways.js";
import { hostFor } from "./host.js";
import { Executor, Frame, ViewPlanner } from "./portable.js";
import { Preparation } from "./preparation.js";
import { np } from "./python.js";
import { Warmer } from "./warming.js";

/** @import { Runner } from "./runner.js" */
/** @import { PortalGraph } from "./portal_graph.js" */

const MAX_VIEWS = 48;

export class Player {
  /** Of the spaces that are ready. @type {Map<number, Executor>} */
  executors = new Map();
  /** And of those that are, or are on their way. @type {Map<number, Preparation>} */
  preparations = new Map();
  /** The spaces that the last frame showed. @type {Set<number>} */
  visibleSpaces = new Set();
  /** And those that it would have, had they been ready. @type {Set<number>} */
  awaited = new Set();
  /** How often a space has become ready while it was awaited. */
  arrivals = 0;

  /** @param {Contents} contents @param {PortalGraph} graph @param {Runner} runner */
  constructor(contents, graph, runner) {
    this.contents = contents;
    this.graph = graph;
    this.runner = runner;
    this.warmer = new Warmer(runner);
    this.doorways = new Doorways(this);
  }

  /** That of a space, which is begun if it has not been. @param {number} space */
  preparation(space) {
    const { runner, graph, doorways } = this;
    /** @param {Descriptor} opened */
    const admit = ({ program, obstacles }) => {
      graph.open(space, obstacles);
      this.executors.set(space, new DoorwayExecutor(program, hostFor(runner), doorways));
      if (this.awaited.has(space)) this.arrivals++;
    };
    const found =
      this.preparations.get(space) ?? new Preparation(this.warmer, this.open(space), admit);
    this.preparations.set(space, found);
    return found;
  }

  /** @param {number} space */
  async open(space) {
    const opening = this.runner.archive.open(this.contents.programs[space]);
    const [program, obstacles] = await Promise.all([opening, this.graph.unpack(space)]);
    const stills = this.doorways.drawsFor(space);
    return { program, obstacles, drawn: [program, stills], stills };
  }

  /** Resolves when the space is ready, however often it is asked for. @param {number} space */
  prepare(space) {
    return this.preparation(space).hurry();
  }

  /**
   * The same for a pose's space, with the pipelines of its first frame warm. A rehearsal of that
   * frame, whose commands go nowhere, tells which those are.
   * @param {Values} values @param {Pose} pose
   */
  prepareToDraw(values, pose) {
    return this.preparation(pose.space).hurry(({ program, stills }) => {
      const commands = [this.contents.showing, stills];
      const run = (/** @type {Descriptor[]} */ some) => commands.push(some);
      /** @type {Descriptor} */
      const idle = { size: [innerWidth || 1, innerHeight || 1], write() {}, play() {}, run };
      const rehearsal = new Player(this.contents, this.graph, idle);
      rehearsal.executors.set(pose.space, new Executor(program, hostFor(idle)));
      rehearsal.draw(values, pose, false);
      return commands;
    });
  }

  /** @param {number} space */
  forget(space) {
    const drawn = this.preparations.get(space)?.room.drawn;
    this.executors.delete(space);
    this.preparations.delete(space);
    this.graph.close(space);
    const kept = [...this.preparations.values()].map(({ room }) => room?.drawn);
    this.runner.forget(drawn, [this.contents.showing, kept]);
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
