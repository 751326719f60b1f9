// How far behind an orthographic camera its view begins: the twin of `extract/setbacks.py`.

import { axesOf } from "./poses.js";
import { cross, dot, length, minus, unit } from "./vectors.js";

const LONGEST_SETBACK = 200;

/** @param {Occluders | null} occluders @param {Pose} pose @param {number} aspect */
export function setbackOf(occluders, pose, aspect) {
  const { height } = pose;
  if (!occluders || height === null) return 0;
  let setback = 0;
  const spans = spansOf(occluders, pose, [(aspect * height) / 2, height / 2]);
  for (const [first, last] of spans.sort((a, b) => a[0] - b[0]))
    if (first < setback && setback < last && last < LONGEST_SETBACK * height)
      setback = last + 0.01 * height;
  const behind = spansOf(occluders, pose, [0, 0]);
  return behind.some(([first, last]) => first < setback && last >= 0) ? 0 : setback;
}

/**
 * The setbacks between which a rectangle of this half size may touch each thing.
 * @param {Occluders} occluders @param {Pose} pose @param {Vector} half
 */
function spansOf({ boxes, planes }, pose, half) {
  const view = axesOf(pose);
  /** @type {(axis: Vector, gap: number, radius: number) => Vector} */
  const span = (axis, gap, radius) => {
    const [right, up, ahead] = view.map((each) => dot(each, axis));
    const reach = radius + dot([right, up].map(Math.abs), half) + 1e-20;
    const rate = Math.abs(ahead) < 1e-12 ? 1e-30 : ahead;
    return [(gap - reach) / rate, (gap + reach) / rate].sort((a, b) => a - b);
  };
  const ofBoxes = boxes.map(([x, y, z, center]) => {
    const offset = minus(pose.position, center);
    const each = [cross(y, z), cross(z, x), cross(x, y), ...view].map(unit).map((axis) => {
      const radius = [x, y, z].reduce((sum, edge) => sum + Math.abs(dot(edge, axis)), 0);
      return span(axis, dot(offset, axis), radius);
    });
    return [Math.max(...each.map(([first]) => first)), Math.min(...each.map(([, last]) => last))];
  });
  const ofPlanes = planes
    .filter((plane) => length(plane) > 0)
    .map((plane) => span(plane, dot(pose.position, plane) + plane[3], 0));
  return [...ofBoxes, ...ofPlanes].filter(([first, last]) => first <= last);
}
