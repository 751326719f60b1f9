// Triangles to bump into, stand on and aim at: the twin of `extract/obstacles.py`.

import { matricesOf } from "./tape.js";
import {
  add,
  along,
  clamp,
  column,
  cross,
  dot,
  length,
  minus,
  movedBy,
  range,
  times,
  unit,
} from "./vectors.js";

/** @type {(triangle: Triangle) => Vector} */
const areaOf = ([a, b, c]) => cross(minus(b, a), minus(c, a));

export class Obstacles {
  /** @type {{values: Values | null, poses: Matrix[]}} */
  known = { values: null, poses: [] };

  /** @param {Space} space @param {Float32Array} corners @param {Vector[][]} standIns a ball's corners, and a box's */
  constructor(space, corners, standIns) {
    this.space = space;
    this.corners = corners;
    this.standIns = standIns;
  }

  /** The still triangles that reach into a box. @type {(low: Vector, high: Vector) => Triangle[]} */
  within(low, high) {
    const [{ corners }, { origin }] = [this, this.space];
    const [from, to] = [minus(low, origin), minus(high, origin)];
    const found = [];
    for (let first = 0; first < corners.length; first += 9) {
      let isIn = true;
      for (let axis = 0, i = first; axis < 3 && isIn; axis++, i++) {
        const [a, b, c] = [corners[i], corners[i + 3], corners[i + 6]];
        isIn = Math.min(a, b, c) <= to[axis] && Math.max(a, b, c) >= from[axis];
      }
      if (isIn)
        found.push(
          [0, 3, 6].map((n) => add([...corners.subarray(first + n, first + n + 3)], origin)),
        );
    }
    return found;
  }

  /** @type {(point: Vector, radius: number, values: Values) => Triangle[]} */
  movingNear(point, radius, values) {
    const { moving, isBall, isInTheWay } = this.space;
    if (moving && this.known.values !== values) {
      this.known = { values, poses: matricesOf(moving, { ...values, visitor: point }) };
    }
    return this.known.poses.flatMap((pose, index) => {
      const reach = range(3).reduce((sum, row) => sum + length(pose[row].slice(0, 3)), 0);
      if (!(isInTheWay[index] && length(minus(column(pose, 3), point)) - reach < radius)) return [];
      const points = this.standIns[isBall[index] ? 0 : 1].map((corner) => movedBy(pose, corner));
      const triangles = range(points.length / 3).map((n) => points.slice(3 * n, 3 * n + 3));
      return triangles.filter((triangle) => length(areaOf(triangle)) > 0);
    });
  }
}

/** How far a point is at the least from a triangle: from the box round it. @type {(point: Vector, triangle: Triangle) => number} */
export function roughGap(point, [a, b, c]) {
  let gap = 0;
  for (let i = 0; i < 3; i++) {
    gap = Math.max(
      gap,
      Math.min(a[i], b[i], c[i]) - point[i],
      point[i] - Math.max(a[i], b[i], c[i]),
    );
  }
  return gap;
}

/** @type {(point: Vector, triangle: Triangle) => Vector} */
export function closestPoint(point, triangle) {
  const normal = unit(areaOf(triangle));
  const sides = triangle.map((corner, n) => [
    corner,
    minus(triangle[(n + 1) % 3], corner),
    minus(point, corner),
  ]);
  if (length(normal) && sides.every(([, edge, offset]) => dot(offset, cross(normal, edge)) >= 0)) {
    return along(point, normal, -dot(sides[0][2], normal));
  }
  return sides
    .map(([corner, edge, offset]) =>
      along(corner, edge, clamp(dot(offset, edge) / dot(edge, edge) || 0, 0, 1)),
    )
    .reduce((best, other) =>
      length(minus(point, other)) < length(minus(point, best)) ? other : best,
    );
}

/** How many `direction`s away the first triangle is, and its normal on this side.
 * @param {Vector} origin @param {Vector} direction @param {Triangle[]} triangles */
export function cast(origin, direction, triangles) {
  let nearest = { distance: Infinity, normal: times(unit(direction), -1) };
  for (const [a, b, c] of triangles) {
    const [first, second, offset] = [minus(b, a), minus(c, a), minus(origin, a)];
    const [normal, lever] = [cross(first, second), cross(offset, direction)];
    const scale = -1 / dot(normal, direction);
    const [u, v] = [scale * dot(second, lever), -scale * dot(first, lever)];
    const distance = scale * dot(offset, normal);
    if (Math.min(u, v, distance) > -1e-9 && u + v < 1 + 1e-9 && distance < nearest.distance) {
      nearest = { distance, normal: times(unit(normal), Math.sign(scale)) };
    }
  }
  return nearest;
}
