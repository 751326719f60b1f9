// Fills the doorway to a room that is not ready yet with a still. If the still of the room that one
// is in shows that doorway, its part is cut out, which from there is the very view through the door.
// Otherwise, and from close by, one sees the still of the room beyond, like a backdrop on a stage.

import { stillOf } from "./loading.js";
import { Executor } from "./portable.js";
import { along, column, cross, dot, length, minus, range, times, transposed } from "./vectors.js";

/** @import { PortalLink } from "./portable.js" */
/** @import { Player } from "./player.js" */

const STILL_SIZE = [640, 360, 1];
const STILL_ASPECT = STILL_SIZE[0] / STILL_SIZE[1];
const NARROWEST_CUT = 0.05; // of a still's width; less would be only a blur
const MOST_MAGNIFIED = 3; // times, as one comes up to a cut
const BACKDROP = { distance: 4, halfHeight: 2.6 }; // metres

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
      const cut = this.cutFromStill(view.pose, link);
      const draw = this.draws.get(cut ? view.pose.space : link.to);
      if (!draw) continue;
      const planeFromScreen = unprojection(cut ? planeOf(link) : backdropOf(link), view);
      draws.push({ ...draw, first: vertices.length, count: triangles.length });
      for (const [x, y, depth] of triangles) {
        const place = mappedBy(cut ?? WHOLE_STILL, mappedBy(planeFromScreen, [x, y, 1]));
        vertices.push([x, y, depth, ...place]);
      }
    }
    if (draws.length) runner.write(draws[0].vertices[0], new Float32Array(vertices.flat()));
    return draws;
  }

  /** From a doorway's plane to its own room's still, if that shows it well. @param {Pose} pose @param {PortalLink} link */
  cutFromStill({ space, position }, link) {
    const { graph } = this.player;
    const camera = graph.ownCamera({ ...graph.layout.values, time: 0 }, space);
    if (camera.height || !link.faces(camera.position)) return null;
    const [across, upwards, center] = planeOf(link);
    const offset = minus(center, camera.position);
    if (length(offset) > MOST_MAGNIFIED * length(minus(center, position))) return null;
    const [axes, zoom] = [camera.axes(), 0.5 / camera.tanHalfFov];
    const columns = [across, upwards, offset].map((vector) => {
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

// A *plane* here is a rectangle: half of its width and of its height, as vectors, and its centre. Its
// own coordinates run from −1 to 1. The matrices between those, stills and the screen are homographies.

const WHOLE_STILL = [
  [0.5, 0, 0.5],
  [0, -0.5, 0.5],
  [0, 0, 1],
];

/** @type {(matrix: Matrix, vector: Vector) => Vector} */
const mappedBy = (matrix, vector) => matrix.map((row) => dot(vector, row));

/** @type {(link: PortalLink, half?: Vector, center?: Vector) => Vector[]} */
const planeOf = (link, half = link.half, center = link.center) => [
  ...half.map((size, n) => times(column(link.place, n), size)),
  center,
];

/** @param {PortalLink} link */
function backdropOf(link) {
  const { distance, halfHeight } = BACKDROP;
  const center = along(link.center, link.normal, -distance);
  return planeOf(link, [STILL_ASPECT * halfHeight, halfHeight], center);
}

/** From the screen to a plane. @param {Vector[]} plane @param {Descriptor} view */
function unprojection([across, upwards, center], { space, projection }) {
  const [a, b, c] = [across, upwards, minus(center, space.origin)].map((vector, n) => {
    const point = [...times(vector, 1 / space.unit), n < 2 ? 0 : 1];
    const [x, y, _, w] = mappedBy(projection.clipFromRender, point);
    return [x, y, w];
  });
  // The adjugate, which is as good as the inverse since a homography's scale does not matter.
  return [cross(b, c), cross(c, a), cross(a, b)];
}
