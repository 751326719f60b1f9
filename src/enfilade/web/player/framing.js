// Fits a view to the shape of the screen. A scene is framed for a wide picture, so on a narrow
// screen the view is widened until its subject fits across.

import { byId } from "./dom.js";
import { np, py } from "./python.js";

const WIDE = 16 / 9;
const WIDEST_FOV = 106; // degrees, beyond which the corners are too distorted

/**
 * By how much the view is taller than the scene's own. `web/framing.py` measures the subject of an
 * automatic camera. Any other's view is kept while the screen is wide, and all shown once it is tall.
 * @param {Size} size
 */
export function widening([width, height]) {
  const subject = Number(byId("view").dataset.subjectAspect);
  const aspect = subject || Math.min((height / width) ** 2, WIDE);
  return Math.max((aspect * height) / width, 1);
}

/** @type {(pose: Pose, size: Size) => Pose} */
export function framed(pose, size) {
  const wider = widening(size);
  const wideFov = 2 * np.degrees(Math.atan(pose.tanHalfFov * wider));
  const fov = Math.min(wideFov, Math.max(pose.fov, WIDEST_FOV));
  return py.replace(pose, { fov, height: pose.height && pose.height * wider });
}
