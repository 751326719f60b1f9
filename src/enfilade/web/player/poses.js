// SHIM: import from portable.js instead.
import { circled, panned, turned, zoomed } from "./portable.js";

export { circled, panned, turned, zoomed };
/** @type {(pose: Descriptor) => number} */
export const distanceOf = (pose) => pose.distance;
/** @type {(pose: Descriptor) => number} */
export const tanHalfFov = (pose) => pose.tanHalfFov;
/** @type {(pose: Descriptor) => Vector[]} */
export const axesOf = (pose) => pose.axes();
/** @type {(pose: Descriptor, matrix: Matrix, space: number) => Pose} */
export const carried = (pose, matrix, space) => pose.carried(matrix, space);
