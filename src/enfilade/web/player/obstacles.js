// A space's collision geometry, as `extract/obstacles.py` made it: still triangles in one array,
// and a table of the matrices that place a ball or a box for each thing that moves.

import { matricesOf } from "./tape.js";
import { add, chunks, column, cross, length, minus, movedBy, range } from "./vectors.js";

export class Obstacles {
  /** @type {{values: Values | null, poses: Matrix[]}} */
  known = { values: null, poses: [] };

  /** @param {Space} space @param {Float32Array} corners @param {Vector[][]} proxies a ball's corners, and a box's */
  constructor(space, corners, proxies) {
    this.space = space;
    this.bottom = space.bottom;
    this.corners = corners;
    this.proxies = proxies;
  }

  get fixed() {
    return this.within(Array(3).fill(-Infinity), Array(3).fill(Infinity));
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
      if (isIn) found.push(chunks([...corners.subarray(first, first + 9)], 3));
    }
    return found.map((triangle) => triangle.map((corner) => add(corner, origin)));
  }

  /** @type {(point: Vector, radius: number, values: Values) => Triangle[]} */
  movingNear(point, radius, values) {
    const { moving, isBall, isInTheWay } = this.space;
    if (moving && this.known.values !== values)
      this.known = { values, poses: matricesOf(moving, { ...values, visitor: point }) };
    return this.known.poses.flatMap((pose, index) => {
      const extent = range(3).reduce((sum, row) => sum + length(pose[row].slice(0, 3)), 0);
      if (!(isInTheWay[index] && length(minus(column(pose, 3), point)) - extent < radius))
        return [];
      const points = this.proxies[isBall[index] ? 0 : 1].map((corner) => movedBy(pose, corner));
      return chunks(points, 3).filter(([a, b, c]) => length(cross(minus(b, a), minus(c, a))) > 0);
    });
  }
}
