// Planning a frame as a tree of views through portals: the twin of `live/view_tree.py`.

import { inRenderSpace, Lens } from "./lens.js";
import { clearness } from "./portal_links.js";
import { carried } from "./poses.js";
import { along, boxAround, clamp, column, dot, length, minus, times } from "./vectors.js";

/** @import { PortalLink } from "./portal_links.js" */
/** @import { PortalGraph } from "./portal_graph.js" */
/** @typedef {{link: PortalLink, corners: Vector[], area: number, fade: number, from: Sight, through?: Sight}} Outline */
/** @typedef {{pose: Pose, program: Program, lens: Lens, window: Vector[], crossings: number, level: number, outlines: Outline[]}} Sight */

const [MOST_SIGHTS, MOST_OUTLINES, PULL, NEAR] = [48, 4096, 1e-3, 0.02];

/** Its four sides, each facing inwards. @param {Sight} sight */
export function planesOf({ lens, window }) {
  const [[x, y, , w], [[left, bottom], [right, top]]] = [lens.matrix, window];
  return [
    along(x, w, -left),
    minus(times(w, right), x),
    along(y, w, -bottom),
    minus(times(w, top), y),
  ];
}

/**
 * @param {PortalGraph} graph @param {Values} values @param {Pose} pose @param {Size} size
 * @param {Program} first that of the pose's space
 * @param {(space: number) => Program | undefined} programOf
 */
export function plan(graph, values, pose, size, first, programOf) {
  const [aspect, { depth }] = [size[0] / size[1], graph.layout];
  /** @type {Outline[]} */
  const waiting = [];
  let [outlines, sights] = [0, 1];

  /** @type {(sight: Sight) => Sight} */
  function lookedRound(sight) {
    for (const link of graph.links(sight.pose.space, values)) {
      const corners = onScreen(link, sight);
      if (!corners.length || outlines++ >= MOST_OUTLINES) continue;
      const [low, high] = boxAround(corners);
      const outline = {
        link,
        corners,
        area: (high[0] - low[0]) * (high[1] - low[1]),
        fade: 1,
        from: sight,
      };
      sight.outlines.push(outline);
      waiting.push(outline);
    }
    return sight;
  }

  const nearLimit = Math.min(
    ...graph.links(pose.space, values).map(({ center, half }) => nearBeside(pose, center, half)),
  );
  const lens = new Lens(pose, first, aspect, null, nearLimit);
  const root = lookedRound({
    pose,
    program: first,
    lens,
    window: [
      [-1, -1],
      [1, 1],
    ],
    crossings: 0,
    level: 0,
    outlines: [],
  });
  while (waiting.length && sights < MOST_SIGHTS) {
    const [outline] = waiting.sort((a, b) => b.area - a.area).splice(0, 1);
    const { link, from } = outline;
    const level = from.crossings ? from.level + 1 : link.firstLevel(from.pose);
    const program = clearness(level, depth) ? programOf(link.to) : undefined;
    if (!program) continue;
    const window = boxAround(outline.corners).map((corner, end) =>
      size.map((pixels, axis) => clamp(corner[axis] + (end ? 2 : -2) / pixels, -1, 1)),
    );
    const there = carried(from.pose, link.onward, link.to);
    const limit = nearBeside(there, column(link.exit, 3), times(link.half, link.growth));
    const view = {
      pose: there,
      program,
      lens: new Lens(there, program, aspect, link, limit),
      window,
    };
    outline.fade = 1 - clearness(level, depth) / clearness(from.level, depth);
    outline.through = lookedRound({ ...view, crossings: from.crossings + 1, level, outlines: [] });
    sights++;
  }
  return root;
}

/** The farthest that the near plane may be, beside an opening. @type {(pose: Pose, center: Vector, half: Vector) => number} */
const nearBeside = (pose, center, half) =>
  NEAR * Math.max(length(minus(center, pose.position)), Math.min(...half));

/** The corners of a link's triangles. @type {(link: PortalLink, sight: Sight) => Vector[]} */
function onScreen(link, sight) {
  const { pose, lens, program } = sight;
  const [above, isParallel] = [link.inward(pose.position)[2], pose.height !== null];
  if (
    isParallel
      ? dot(minus(pose.target, pose.position), link.normal) >= 0
      : !link.faces(pose.position)
  )
    return [];
  const back = isParallel ? 0 : Math.max(1e-7 * link.half[1] - above, 0);
  let polygon = link
    .corners()
    .map((corner) => [...inRenderSpace(program, along(corner, link.normal, -back)), 1]);
  for (const plane of [...planesOf(sight), ...lens.limits]) polygon = clipped(polygon, plane);

  const { rounding } = program;
  const height = isParallel ? Infinity : Math.abs(above) / program.frame.unit;
  const points = polygon.map((point) => {
    const nearer = lens.pulled(point, PULL + rounding / (height + 1.1 * rounding + 1e-30));
    const [x, y, z, w] = lens.matrix.map((row) => dot(row, nearer));
    return [x / w, y / w, (z - rounding * length(lens.matrix[2].slice(0, 3))) / w];
  });
  return [1, -1]
    .map((side) => clipped(points, [0, 0, side]))
    .flatMap((part) => part.slice(2).flatMap((corner, n) => [part[0], part[n + 1], corner]))
    .map(([x, y, z]) => [clamp(x, -1, 1), clamp(y, -1, 1), clamp(z, 0, 1)]);
}

/** @type {(polygon: Vector[], plane: Vector) => Vector[]} */
function clipped(polygon, plane) {
  return polygon.flatMap((corner, n) => {
    const last = polygon[(n || polygon.length) - 1];
    const [before, now] = [dot(last, plane), dot(corner, plane)];
    const crossing =
      before > 0 === now > 0 ? [] : [along(last, minus(corner, last), before / (before - now))];
    return now > 0 ? [...crossing, corner] : crossing;
  });
}
