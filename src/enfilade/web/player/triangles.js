// Ray casts and closest points on triangles. These are the inner loops of collision detection, and
// so are written by hand: `extract/obstacles.py` has their twins, as whole-array operations.

import { along, clamp, cross, dot, length, minus, times, unit } from "./vectors.js";

/** The vector to each point from the nearest triangle, and its distance from a fixed one.
 * @type {(points: Vector[], triangles: Triangle[], fixedCount: number, clipPlanes: Vector[]) => [Vector[], number[]]} */
export function separations(points, triangles, fixedCount, clipPlanes) {
  const [fixed, moving] = [triangles.slice(0, fixedCount), triangles.slice(fixedCount)];
  const toFixed = points.map((point) => leastGap(point, fixed, clipPlanes, [1e30, 0, 0]));
  const toAny = points.map((point, n) => leastGap(point, moving, clipPlanes, toFixed[n]));
  return [toAny, toFixed.map(length)];
}

/** Branch and bound: the likeliest triangle goes first, and then rules out most of the others.
 * @type {(point: Vector, triangles: Triangle[], clipPlanes: Vector[], known: Vector) => Vector} */
function leastGap(point, triangles, clipPlanes, known) {
  const bounds = triangles.map((triangle) => distanceToBox(point, triangle));
  const likeliest = bounds.reduce((best, bound, n) => (bound < bounds[best] ? n : best), 0);
  let [least, distance] = [known, length(known)];
  for (let i = 0; i < bounds.length; i++) {
    const n = (likeliest + i) % bounds.length;
    if (bounds[n] > distance) continue;
    const closest = closestPoint(point, triangles[n]);
    const gap = minus(point, closest);
    if (length(gap) < distance && clipPlanes.every((plane) => dot(closest, plane) + plane[3] >= 0))
      [least, distance] = [gap, length(gap)];
  }
  return least;
}

/** A lower bound on the distance to a triangle. @type {(point: Vector, triangle: Triangle) => number} */
function distanceToBox(point, [a, b, c]) {
  let squared = 0;
  for (let i = 0; i < 3; i++) {
    const below = Math.min(a[i], b[i], c[i]) - point[i];
    squared += Math.max(0, below, point[i] - Math.max(a[i], b[i], c[i])) ** 2;
  }
  return Math.sqrt(squared);
}

/** @type {(point: Vector, triangle: Triangle) => Vector} */
function closestPoint(point, triangle) {
  const edges = triangle.map((corner, n) => minus(triangle[(n + 1) % 3], corner));
  const offsets = triangle.map((corner) => minus(point, corner));
  const normal = unit(cross(edges[0], edges[1]));
  if (length(normal) && edges.every((edge, n) => dot(offsets[n], cross(normal, edge)) >= 0))
    return along(point, normal, -dot(offsets[0], normal));
  const fractions = edges.map((edge, n) => dot(offsets[n], edge) / dot(edge, edge) || 0);
  return fractions
    .map((t, n) => along(triangle[n], edges[n], clamp(t, 0, 1)))
    .reduce((a, b) => (length(minus(point, b)) < length(minus(point, a)) ? b : a));
}

/** How many `direction`s away the first triangle is, and its normal on this side.
 * @type {(origin: Vector, direction: Vector, triangles: Triangle[]) => [number, Vector]} */
export function cast(origin, direction, triangles) {
  let [nearest, facing] = [Infinity, times(direction, -1)];
  for (const [a, b, c] of triangles) {
    const [first, second, offset] = [minus(b, a), minus(c, a), minus(origin, a)];
    const [normal, lever] = [cross(first, second), cross(offset, direction)];
    const scale = -1 / dot(normal, direction);
    const [u, v] = [scale * dot(second, lever), -scale * dot(first, lever)];
    const distance = scale * dot(offset, normal);
    if (Math.min(u, v, distance) > -1e-9 && u + v < 1 + 1e-9 && distance < nearest)
      [nearest, facing] = [distance, times(normal, Math.sign(scale))];
  }
  return [nearest, unit(facing)];
}
