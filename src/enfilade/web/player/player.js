// Replays the programs of a portal graph's spaces: the twin of `live/player.py`.

import { Replay } from "./replay.js";
import { reference, Stencils } from "./stencils.js";
import { clamp } from "./vectors.js";
import { plan } from "./view_tree.js";

/** @import { Runner } from "./runner.js" */
/** @import { Outline, Sight } from "./view_tree.js" */
/** @import { PortalGraph } from "./portal_graph.js" */

const MIRROR_MARGIN = 0.1;

export class Player {
  /** Of the spaces that are ready. @type {Map<number, Replay>} */
  replays = new Map();
  /** The spaces that the last frame showed. @type {Set<number>} */
  visibleSpaces = new Set();
  /** And those that it would have, had they been ready. @type {Set<number>} */
  awaited = new Set();
  /** @type {Values} */
  values = {};
  /** @type {Map<number, Vector>} */
  visitors = new Map();

  /** @param {Contents} contents @param {PortalGraph} graph @param {Runner} runner */
  constructor(contents, graph, runner) {
    this.contents = contents;
    this.graph = graph;
    this.runner = runner;
    this.stencils = new Stencils(contents.stencils);
  }

  /** @param {number} space */
  async prepare(space) {
    const { programs, stencils } = this.contents;
    await Promise.all([this.runner.prepare([programs[space], stencils]), this.graph.open(space)]);
    this.replays.set(space, new Replay(programs[space], this.runner));
  }

  /** @param {number} space */
  forget(space) {
    const { programs, ...shared } = this.contents;
    this.replays.delete(space);
    this.graph.obstacles.delete(space);
    const kept = [...this.replays.keys()].map((n) => programs[n]);
    this.runner.forget(programs[space], [shared.canvas, shared.stencils, shared.showing, kept]);
  }

  /** @param {Values} values @param {Pose} pose @param {boolean} isInteractive */
  draw(values, pose, isInteractive) {
    this.visibleSpaces.clear();
    this.awaited.clear();
    const root = plan(
      this.graph,
      values,
      pose,
      this.runner.size,
      this.contents.programs[pose.space],
      (space) => {
        if (!this.replays.has(space)) this.awaited.add(space);
        return this.replays.get(space)?.program;
      },
    );
    this.values = { ...values, "@interactive": Number(isInteractive), "@crop": [1, 1, 0, 0] };
    this.visitors = this.graph.visitors(pose, values);
    this.stencils.upload(this.runner, root);
    this.drawSight(root, null);
  }

  /** @param {Sight} sight @param {Outline | null} entry */
  drawSight(sight, entry) {
    const [{ program, outlines, crossings }, { stencils, runner }] = [sight, this];
    const [replay, { canvas }] = [this.replay(sight.pose.space), this.contents];
    replay.look(sight);
    const chosen = replay.choose(sight, this.values["@interactive"] ? runner.size[1] : 0);
    const scissor = entry && this.scissor(sight, MIRROR_MARGIN);
    let commands = replay.preparations(chosen, scissor);
    const outlined = replay.bundles(chosen, "outlined");
    if (outlined.length)
      commands.push({
        kind: "RenderPass",
        draws: outlined,
        depth: canvas.outline_depths,
        clear: [],
      });

    /** @type {Descriptor[]} */
    let draws = entry ? stencils.open(entry, crossings) : [];
    draws.push(
      ...outlines.map((each) => stencils.draw("seal", each)),
      ...replay.bundles(chosen, "solids"),
      ...program.sky,
    );
    let clear = entry ? null : program.clear;
    if (outlines.some((outline) => outline.through)) {
      runner.run([...commands, this.pass(sight, draws, clear, null)]);
      for (const outline of outlines) if (outline.through) this.drawSight(outline.through, outline);
      [commands, draws, clear] = [[], [reference(crossings)], null];
      if (program.blending || program.effect) {
        replay.look(sight);
        commands = replay.preparations(chosen, scissor);
      }
    }
    draws.push(...replay.blended(program.blended));
    if (program.effect) {
      commands.push(this.pass(sight, draws, clear, canvas.scrap));
      [draws, clear] = [stencils.exceptIn(sight, program.effect), null];
    }
    if (entry) draws.push(stencils.draw("close", entry));
    runner.run([...commands, this.pass(sight, draws, clear, entry ? null : canvas.picture)]);
  }

  /** @param {number} space */
  replay(space) {
    const replay = /** @type {Replay} */ (this.replays.get(space));
    if (!this.visibleSpaces.has(space)) {
      this.visibleSpaces.add(space);
      replay.beginFrame({ ...this.values, visitor: this.visitors.get(space) ?? [0, 0, 0] });
    }
    return replay;
  }

  /** @param {Sight} sight @param {Descriptor[]} draws @param {Vector | null} clear @param {Descriptor} resolve */
  pass(sight, draws, clear, resolve) {
    const { multisampled, depth } = this.contents.canvas.main;
    const scissor = sight.crossings ? this.scissor(sight, 0) : null;
    return { kind: "RenderPass", draws, color: multisampled, resolve, depth, clear, scissor };
  }

  /** @param {Sight} sight @param {number} margin */
  scissor({ window: [low, high] }, margin) {
    /** @type {(place: number, axis: number) => number} */
    const pixels = (place, axis) => (0.5 + 0.5 * clamp(place, -1, 1)) * this.runner.size[axis];
    const [left, top] = [low[0] - margin, -high[1] - margin].map(pixels).map(Math.floor);
    const [right, bottom] = [high[0] + margin, -low[1] + margin].map(pixels).map(Math.ceil);
    return [left, top, right - left, bottom - top];
  }
}
