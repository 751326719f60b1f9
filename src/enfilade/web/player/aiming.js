// What the crosshair is on: the twin of `walking/aiming.py`.

import { cast } from "./obstacles.js";
import { axesOf } from "./poses.js";
import { along, clamp, rotation, times } from "./vectors.js";

/** @import { PortalGraph } from "./portal_graph.js" */

const FARTHEST = 1e4;

/** @type {(graph: PortalGraph, pose: Pose, values: Values) => Values | null} */
export function aim(graph, pose, values) {
  const triangles =
    graph.obstacles.get(pose.space)?.within(Array(3).fill(-Infinity), Array(3).fill(Infinity)) ??
    [];
  const [right, , forward] = axesOf(pose);
  const { distance, normal } = cast(pose.position, forward, triangles);
  const doors = graph.links(pose.space, values).filter((link) => link.to !== pose.space);
  if (
    distance > FARTHEST ||
    doors.some((link) => link.met(pose.position, times(forward, 1.001 * distance)) < 1)
  )
    return null;
  const isLevel = Math.abs(normal[1]) > 1 - 1e-12;
  const heading = isLevel ? Math.atan2(-right[2], right[0]) : Math.atan2(normal[0], normal[2]);
  const degrees = times([-Math.asin(clamp(normal[1], -1, 1)), heading, 0], 180 / Math.PI);
  const [x, y] = rotation(degrees);
  const position = along(pose.position, forward, distance);
  const clearance = [times(x, -1), times(y, -1), x, y].map((way) =>
    Math.min(cast(along(position, normal, 0.01), way, triangles).distance, FARTHEST),
  );
  return {
    "@crosshair.position": position,
    "@crosshair.rotation": degrees,
    "@crosshair.clearance": clearance,
  };
}
