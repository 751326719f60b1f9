// Fits a camera's view to the shape of the screen.

import { np, py } from "./python.js";

/** On an upright phone, the field of view is kept across the screen. @type {(pose: Pose, size: Size) => Pose} */
export function framed(pose, [width, height]) {
  const wider = Math.max(height / width, 1);
  const wideFov = 2 * np.degrees(Math.atan(pose.tanHalfFov * wider));
  const fov = Math.min(wideFov, Math.max(pose.fov, 100));
  return py.replace(pose, { fov, height: pose.height && pose.height * wider });
}
