// One program as it is replayed: the twin of `live/replay.py`.

import { packInputs } from "./runner.js";
import { matricesOf, runTable, runTape } from "./tape.js";
import { along, boxAround, dot, length, minus, movedBy, range, times } from "./vectors.js";
import { planesOf } from "./view_tree.js";

/** @import { Runner } from "./runner.js" */
/** @import { Sight } from "./view_tree.js" */
/** Each cluster that is in view, and 1 if it may be coarse. @typedef {Map<number, number>} Chosen */

const FINEST = 4.5;

export class Replay {
  /** @type {Values} */
  values = {};
  /** What the host's table was last worked out for. @type {Values} */
  exact = {};
  /** @type {Vector[][]} */
  boxes = [];
  /** The batch, the first and the count of each run of see-through things. @type {number[][]} */
  runs = [];

  /** @param {Program} program @param {Runner} runner */
  constructor(program, runner) {
    this.program = program;
    this.runner = runner;
    this.stale = new Set(program.steps);
    this.packed = new Float32Array(program.inputs.buffer.size / 4).fill(NaN);
  }

  /** @param {Values} values */
  beginFrame(values) {
    const { anchor, bounds } = this.program;
    this.values = { ...values, "@anchor": runTape(anchor, values)[0] };
    this.boxes = [...bounds.boxes];
    for (const [index, pose] of matricesOf(bounds.poses, values).entries()) {
      const [[low, high], owner] = [bounds.mesh_boxes[index], bounds.owners[index]];
      const half = times(minus(high, low), 0.5);
      const center = movedBy(pose, along(low, half, 1));
      const reach = range(3).map((row) => dot(half, pose[row].map(Math.abs)));
      const [least, most] = this.boxes[owner];
      this.boxes[owner] = [
        boxAround([least, minus(center, reach)])[0],
        boxAround([most, along(center, reach, 1)])[1],
      ];
    }
  }

  /** @param {Sight} sight */
  look({ lens }) {
    const [{ inputs, steps }, values] = [this.program, { ...this.values, ...lens.inputs() }];
    const packed = packInputs(inputs, values);
    const changed = Object.entries(inputs.places)
      .filter(([, [row, size]]) =>
        range(size).some((i) => packed[4 * row + i] !== this.packed[4 * row + i]),
      )
      .map(([name]) => name);
    // The host's table sees changes that are too small for the float32 inputs.
    const host = this.program.host_table;
    const moved = host?.watches.filter((name) => `${values[name]}` !== `${this.exact[name]}`);
    if (host && moved?.length) {
      this.exact = values;
      changed.push(...moved);
      this.runner.write(host.buffer, new Float32Array(runTable(host.table, values).flat()));
    }
    if (!changed.length) return;
    this.packed = packed;
    this.runner.write(inputs.buffer, packed);
    for (const step of steps)
      if (step.watches?.some((name) => changed.includes(name))) this.stale.add(step);
    this.sort(values, lens.eye);
  }

  /** @param {Sight} sight @param {number} height of the picture, or 0 to keep all fine @returns {Chosen} */
  choose(sight, height) {
    const { matrix, eye } = sight.lens;
    const planes = [...planesOf(sight), matrix[2]];
    const chosen = new Map();
    for (const [cluster, [low, high]] of this.boxes.entries()) {
      if (
        planes.some(
          (plane) =>
            dot(
              low.map((x, i) => (plane[i] < 0 ? x : high[i])),
              plane,
            ) +
              plane[3] <
            0,
        )
      )
        continue;
      const span = eye[3]
        ? length(low.map((x, i) => Math.max(x - eye[i], eye[i] - high[i], 0)))
        : 1;
      const pixel = height && (2 * span) / (height * length(matrix[1].slice(0, 3)));
      chosen.set(cluster, Number(this.program.bounds.grains[cluster] < FINEST * pixel));
    }
    return chosen;
  }

  /** @param {Chosen} chosen @param {Vector | null} scissor */
  preparations(chosen, scissor) {
    const due = this.program.steps.filter(
      (step) =>
        (!step.watches || this.stale.has(step)) &&
        (step.serves?.some((n) => chosen.has(n)) ?? true),
    );
    return due.map((step) => {
      const { command, watches, blended } = step;
      this.stale.delete(step);
      if (command.kind !== "RenderPass") return command;
      return {
        ...command,
        draws: [...command.draws, ...this.blended(blended)],
        scissor: watches ? null : scissor,
      };
    });
  }

  /** @param {Chosen} chosen @param {"solids" | "outlined"} kind */
  bundles(chosen, kind) {
    return [...chosen]
      .map(([n, coarse]) => this.program.clusters[n][kind][coarse])
      .filter((each) => each.draws.length);
  }

  /** @param {Descriptor[]} draws */
  blended(draws) {
    return this.runs
      .filter(([batch]) => draws[batch])
      .map(([batch, first, count]) => ({
        ...draws[batch],
        first_instance: first,
        instances: count,
      }));
  }

  /** @param {Values} values @param {Vector} eye */
  sort(values, eye) {
    const { blending } = this.program;
    if (!blending) return;
    const balls = runTable(blending.balls, values);
    const sides = [1, 2].flatMap((side) =>
      balls.map(([x, y, z, radius], thing) => {
        const far = eye[3] ? length(minus([x, y, z], eye)) ** 2 : -dot([x, y, z], eye);
        return { side, thing, far: far + (side === 1 ? 1 : -1) * (eye[3] ? radius ** 2 : radius) };
      }),
    );
    sides.sort((a, b) => b.far - a.far);
    const records = sides.flatMap(({ side, thing }) => blending.records[thing].with(2, side));
    this.runner.write(blending.buffer, new Uint32Array(records));
    this.runs = [];
    for (const [place, { thing }] of sides.entries()) {
      const last = this.runs.at(-1);
      if (last?.[0] === blending.batches[thing]) last[2]++;
      else this.runs.push([blending.batches[thing], place, 1]);
    }
  }
}
