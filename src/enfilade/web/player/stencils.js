// The draws that keep a view inside its portal's outline: the twin of `live/stencils.py`.

/** @import { Runner } from "./runner.js" */
/** @import { Outline, Sight } from "./view_tree.js" */

const PAINTS = { seal: 0, mark: 0, unmark: 0, wipe: 1, close: 2 };

/** @type {(value: number) => Descriptor} */
export const reference = (value) => ({ kind: "Reference", value });

/** @type {(sight: Sight) => Outline[]} */
const allOutlines = (sight) =>
  sight.outlines.flatMap((each) => [each, ...(each.through ? allOutlines(each.through) : [])]);

export class Stencils {
  /** @type {Map<Outline, number[]>} */
  places = new Map();

  /** @param {Contents["stencils"]} parts */
  constructor(parts) {
    this.parts = parts;
  }

  /** @param {Runner} runner @param {Sight} root */
  upload(runner, root) {
    /** @type {Vector[][]} */
    const [corners, paints] = [[], []];
    this.places.clear();
    for (const outline of allOutlines(root)) {
      const haze = [...outline.link.haze, 1];
      this.places.set(outline, [corners.length, paints.length]);
      corners.push(...outline.corners);
      paints.push(
        haze,
        outline.through?.program.clear ?? haze,
        haze.map((x) => x * outline.fade),
      );
    }
    runner.write(this.parts.corners, new Float32Array(corners.flat()));
    runner.write(this.parts.paints, new Float32Array(paints.flat()));
  }

  /** @param {keyof PAINTS} job @param {Outline} outline */
  draw(job, outline) {
    const [[first, paints], { pipelines, ...buffers }] = [
      this.places.get(outline) ?? [],
      this.parts,
    ];
    const counts = {
      count: outline.corners.length,
      first,
      instances: 1,
      first_instance: paints + PAINTS[job],
    };
    return {
      kind: "Draw",
      pipeline: pipelines[job],
      groups: [],
      vertices: [buffers.corners, buffers.paints],
      ...counts,
    };
  }

  /** @param {Outline} outline @param {number} crossings */
  open(outline, crossings) {
    return [
      reference(crossings - 1),
      this.draw("mark", outline),
      reference(crossings),
      this.draw("wipe", outline),
    ];
  }

  /** @param {Sight} sight @param {Descriptor} draw */
  exceptIn({ outlines, crossings }, draw) {
    const marks = outlines.map((outline) => this.draw("mark", outline));
    const unmarks = outlines.map((outline) => this.draw("unmark", outline));
    return [
      reference(crossings),
      ...marks,
      draw,
      reference(crossings + 1),
      ...unmarks,
      reference(crossings),
    ];
  }
}
