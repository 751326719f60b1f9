// A camera's view of one space, in its render space: the twin of `Lens` in `live/views.py`.

import { axesOf, distanceOf, tanHalfFov } from "./poses.js";
import { along, column, dot, length, minus, times, transposed } from "./vectors.js";

/** @import { PortalLink } from "./portal_links.js" */

/** @type {(program: Program, point: Vector) => Vector} */
export const inRenderSpace = ({ frame }, point) =>
  times(minus(point, frame.origin), 1 / frame.unit);

export class Lens {
  /** @param {Pose} pose @param {Program} program @param {number} aspect @param {PortalLink | null} link that it looks through @param {number} nearLimit in metres */
  constructor(pose, program, aspect, link, nearLimit) {
    const [{ unit: metres }, eye] = [program.frame, inRenderSpace(program, pose.position)];
    const near = Math.min(
      program.near * pose.scale,
      Math.min(distanceOf(pose) / 20, nearLimit) / metres,
    );
    const setback = pose.setback / metres;
    const far = program.far * Math.max(pose.scale, 1) + setback + length(eye);
    const [right, up, forward] = axesOf(pose).map((axis) => [...axis, -dot(axis, eye)]);
    const isParallel = pose.height !== null;
    if (isParallel) forward[3] += setback;
    const half = pose.height === null ? tanHalfFov(pose) : pose.height / 2 / metres;
    this.eye = isParallel ? [...times(forward.slice(0, 3), -1), 0] : [...eye, 1];
    this.depthScale = isParallel ? 1 / far : 0.99 / Math.sqrt(1 + half ** 2 * (1 + aspect ** 2));
    this.limits = isParallel ? [forward] : [];
    this.exit = [0, 0, 0, 0];
    let clipPlane = isParallel
      ? times(forward, this.depthScale)
      : times(minus(forward, [0, 0, 0, near]), 1 - 2e-6);
    if (link) {
      const [center, normal] = [inRenderSpace(program, column(link.exit, 3)), column(link.exit, 2)];
      const plane = [...normal, -dot(normal, center)];
      const thickness =
        (1e-4 * link.half[1] * link.growth) / metres + 2e-6 * Math.max(...center.map(Math.abs));
      this.exit = times(plane, 1 / (thickness + program.rounding));
      this.limits.push(minus(this.exit, [0, 0, 0, 1]));
      if (isParallel || dot(plane, this.eye) < -near / 2) clipPlane = times(plane, this.depthScale);
    }
    this.matrix = [
      times(right, 1 / (half * aspect)),
      times(up, 1 / half),
      clipPlane,
      isParallel ? [0, 0, 0, 1] : forward,
    ];
  }

  /** @returns {Values} */
  inputs() {
    return {
      "@clip_from_render": transposed(this.matrix).flat(),
      "@clip_plane": this.matrix[2],
      "@eye": this.eye,
      "@depth_scale": this.depthScale,
      "@exit": this.exit,
    };
  }

  /** @param {Vector} point @param {number} share */
  pulled(point, share) {
    if (this.eye[3]) return along(point, minus(this.eye, point), share);
    return along(
      point,
      this.eye,
      (-share * dot(point, this.matrix[2])) / dot(this.eye, this.matrix[2]),
    );
  }
}
