// Fills the doorway to a room that is not ready yet with a still. If the still of the room that one
// is in shows that doorway, its part is cut out, which from there is the very view through the door.
// Any other doorway gets the middle of the still of the room beyond.

import { stillOf } from "./loading.js";
import { Executor } from "./portable.js";
import { column, cross, dot, minus, range, times, transposed } from "./vectors.js";

/** @import { PortalLink } from "./portable.js" */
/** @import { Player } from "./player.js" */

const STILL_SIZE = [640, 360, 1];
const STILL_ASPECT = STILL_SIZE[0] / STILL_SIZE[1];
const NARROWEST_CUT = 0.05; // of a still's width; less would be only a blur

export class Doorways {
  /** By their rooms. @type {Map<number, Descriptor>} */
  draws = new Map();

  /** @param {Player} player */
  constructor(player) {
    this.player = player;
  }

  /** The draws that a room's doorways may need. @param {number} space */
  drawsFor(space) {
    const { graph, contents } = this.player;
    const spaces = contents.doorway ? [space, ...graph.neighbours(space)] : [];
    return spaces.flatMap((each) => this.drawOf(each) ?? []);
  }

  /** @param {number} space */
  drawOf(space) {
    const address = !this.draws.has(space) && stillOf(space);
    if (address) {
      const { draw, sampler, halving } = this.player.contents.doorway;
      const [usage, data] = ["TEXTURE_BINDING|COPY_DST", [{ address }]];
      const shape = { format: "rgba8unorm", size: STILL_SIZE, mips: 8, samples: 1 };
      const texture = { kind: "Texture", usage, data, halving, ...shape };
      const resources = [{ kind: "View", texture, layer: null, mip: null }, sampler];
      const group = { kind: "BindGroup", layout: draw.pipeline.shader.layouts[0], resources };
      this.draws.set(space, { ...draw, groups: [group] });
    }
    return this.draws.get(space);
  }

  /** Writes the vertices of a view's waiting doorways, and returns their draws. @param {Descriptor} view */
  drawsIn(view) {
    const { awaited, runner } = this.player;
    const [draws, vertices] = /** @type {[Descriptor[], Vector[]]} */ ([[], []]);
    for (const { link, triangles } of view.portals) {
      if (!awaited.has(link.to)) continue;
      const cut = this.cutFromStill(view.pose.space, link);
      const draw = this.draws.get(cut ? view.pose.space : link.to);
      if (!draw) continue;
      const [stillFromDoor, doorFromScreen] = [
        cut ?? middleOfStill(link),
        unprojection(link, view),
      ];
      draws.push({ ...draw, first: vertices.length, count: triangles.length });
      for (const [x, y, depth] of triangles)
        vertices.push([
          x,
          y,
          depth,
          ...mappedBy(stillFromDoor, mappedBy(doorFromScreen, [x, y, 1])),
        ]);
    }
    if (draws.length) runner.write(draws[0].vertices[0], new Float32Array(vertices.flat()));
    return draws;
  }

  /** From a doorway's plane to its own room's still, if that shows it well. @param {number} space @param {PortalLink} link */
  cutFromStill(space, link) {
    const { graph } = this.player;
    const camera = graph.ownCamera({ ...graph.layout.values, time: 0 }, space);
    if (camera.height || !link.faces(camera.position)) return null;
    const [axes, zoom] = [camera.axes(), 0.5 / camera.tanHalfFov];
    const columns = [...sidesOf(link), minus(link.center, camera.position)].map((vector) => {
      const [right, up, ahead] = mappedBy(axes, vector);
      return [ahead / 2 + (zoom * right) / STILL_ASPECT, ahead / 2 - zoom * up, ahead];
    });
    const matrix = transposed(columns);
    const corners = range(4).map((n) => mappedBy(matrix, [n & 1 ? 1 : -1, n & 2 ? 1 : -1, 1]));
    const isInside = corners.every(([u, v, w]) => u > 0 && u < w && v > 0 && v < w);
    const [left, right] = corners.map(([u, _, w]) => u / w);
    return isInside && right - left > NARROWEST_CUT ? matrix : null;
  }
}

/** An executor that draws those stills over the haze with which a view seals its portals. */
export class DoorwayExecutor extends Executor {
  /** @param {Descriptor} program @param {Descriptor} host @param {Doorways} doorways */
  constructor(program, host, doorways) {
    super(program, host);
    this.doorways = doorways;
  }

  /** @param {Descriptor} view */
  beginView(view) {
    super.beginView(view);
    this.seen = view;
  }

  /** @param {Descriptor} item @returns {Descriptor[]} */
  _filledIn(item) {
    // Of the steps in `stencil_portals.py`, only the seal has this depth test.
    const isSeal =
      item.kind === "PortalDraw" && item.draw.pipeline.depthStencil.depthCompare === "less";
    return [...super._filledIn(item), ...(isSeal ? this.doorways.drawsIn(this.seen) : [])];
  }
}

// The matrices below are homographies. A doorway's own coordinates run from −1 to 1.

/** @type {(matrix: Matrix, vector: Vector) => Vector} */
const mappedBy = (matrix, vector) => matrix.map((row) => dot(vector, row));

/** Half of its width and of its height, as vectors. @param {PortalLink} link */
const sidesOf = (link) => [0, 1].map((n) => times(column(link.place, n), link.half[n]));

/** @type {(link: PortalLink) => Matrix} */
const middleOfStill = ({ half }) => [
  [Math.min(half[0] / half[1] / STILL_ASPECT, 1) / 2, 0, 0.5],
  [0, -0.5, 0.5],
  [0, 0, 1],
];

/** From the screen to a doorway's plane. @param {PortalLink} link @param {Descriptor} view */
function unprojection(link, { space, projection }) {
  const [x, y, center] = [...sidesOf(link), minus(link.center, space.origin)].map((vector, n) => {
    const point = [...times(vector, 1 / space.unit), n < 2 ? 0 : 1];
    return mappedBy(projection.clipFromRender, point).toSpliced(2, 1);
  });
  // The adjugate, which is as good as the inverse since a homography's scale does not matter.
  return [cross(y, center), cross(center, x), cross(x, y)];
}
