// Poses, and how they change: the twins of `Pose` and of `walking/steering.py`. Angles are degrees.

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
  radians,
  times,
  turnedBy,
  unit,
} from "./vectors.js";

const LARGEST_ROLL = 20;

/** @type {(pose: Pose) => number} */
export const distanceOf = (pose) => length(minus(pose.target, pose.position));
/** @type {(pose: Pose) => number} */
export const tanHalfFov = (pose) => Math.tan(radians(pose.fov) / 2);

/** From the outputs of a camera's tape. @type {(outputs: Vector[], space: number) => Pose} */
export function poseFrom([position, target, up, [fov], [height], , , [isOrthographic]], space) {
  const pose = { position, target, up, fov, height: null, space, scale: 1, setback: 0 };
  return isOrthographic
    ? { ...pose, height: height || 2 * distanceOf(pose) * tanHalfFov(pose) }
    : pose;
}

/** To the right, upwards and forwards. @param {Pose} pose */
export function axesOf(pose) {
  const forward = unit(minus(pose.target, pose.position));
  let right = cross(forward, unit(pose.up));
  if (length(right) < 1e-9) {
    right = Math.abs(forward[0]) < 0.9 ? [1, 0, 0] : [0, 0, 1];
    right = along(right, forward, -dot(right, forward));
  }
  return [unit(right), cross(unit(right), forward), forward];
}

/** @type {(pose: Pose, matrix: Matrix, space: number) => Pose} */
export const carried = (pose, matrix, space) => ({
  position: movedBy(matrix, pose.position),
  target: movedBy(matrix, pose.target),
  up: unit(turnedBy(matrix, axesOf(pose)[1])),
  fov: pose.fov,
  height: pose.height && pose.height * length(column(matrix, 0)),
  space,
  scale: pose.scale * length(column(matrix, 0)),
  setback: pose.setback * length(column(matrix, 0)),
});

/** @type {(pose: Pose, step: Vector) => Pose} */
export const shifted = (pose, step) => ({
  ...pose,
  position: add(pose.position, step),
  target: add(pose.target, step),
});

/** @param {Pose} pose */
export function upright(pose) {
  const up = unit(pose.up);
  const axis = up.findIndex((x) => Math.abs(x) > Math.cos(radians(LARGEST_ROLL)));
  return { ...pose, up: axis < 0 ? up : up.map((x, i) => (i === axis ? Math.sign(x) : 0)) };
}

/** @param {Pose} pose */
function levelAxes(pose) {
  const [right] = axesOf(pose);
  return [right, unit(cross(pose.up, right))];
}

/** @type {(pose: Pose, right: number, up: number) => Vector} */
function lineOfSight(pose, right, up) {
  const [side, ahead] = levelAxes(pose);
  const now = Math.asin(clamp(dot(axesOf(pose)[2], pose.up), -1, 1));
  const pitch = clamp(now + radians(up), -radians(89), radians(89));
  const level = along(times(ahead, Math.cos(radians(right))), side, Math.sin(radians(right)));
  return times(along(times(level, Math.cos(pitch)), pose.up, Math.sin(pitch)), distanceOf(pose));
}

/** @typedef {(pose: Pose, first: number, second: number) => Pose} Steering */

/** @type {Steering} */
export const turned = (pose, right, up) => ({
  ...pose,
  target: add(pose.position, lineOfSight(pose, right, up)),
});
/** @type {Steering} */
export const circled = (pose, right, up) => ({
  ...pose,
  position: minus(pose.target, lineOfSight(pose, -right, -up)),
});

/** By shares of the view's height. @type {Steering} */
export function panned(pose, right, up) {
  const [side, above] = axesOf(pose);
  const height = pose.height ?? 2 * distanceOf(pose) * tanHalfFov(pose);
  return shifted(pose, along(times(side, right * height), above, up * height));
}

/** @type {Steering} */
export function zoomed(pose, wanted, home) {
  const usual = home * pose.scale;
  const factor = clamp(wanted * distanceOf(pose), usual / 1000, usual * 50) / distanceOf(pose);
  return { ...pose, position: along(pose.target, minus(pose.position, pose.target), factor) };
}

/** A step to the right, up and ahead, in the scene. @type {(pose: Pose, step: Vector) => Vector} */
export function stepFor(pose, [right, up, ahead]) {
  const [side, forward] = levelAxes(pose);
  return along(along(times(side, right), pose.up, up), forward, ahead);
}
