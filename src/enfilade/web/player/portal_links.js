// One way through a portal, at one moment: the twin of `spaces/portal_links.py`.

import { axesOf } from "./poses.js";
import { along, clamp, column, dot, minus, movedBy, times, transposed } from "./vectors.js";

export const ON_PLANE = 1e-9;
const MOST_LINK_SETBACK = 10;

export class PortalLink {
  /** @param {number} number @param {Vector[]} rows of this opening and of the other @param {number} to */
  constructor(number, rows, to) {
    this.number = number;
    this.to = to;
    this.place = transposed(rows.slice(0, 4));
    this.exit = transposed(rows.slice(6, 10));
    this.half = rows[4].slice(0, 2);
    this.isOpen = Math.min(...this.half, rows[10][0], rows[10][1]) > 1e-12;
    this.growth = rows[10][1] / rows[4][1];
    this.haze = rows[11].slice(0, 3);
    this.center = column(this.place, 3);
    this.normal = column(this.place, 2);
    /** From the space behind this opening to that in front of the other. */
    this.onward = this.exit.slice(0, 3).map(([x, y, z, offset]) => {
      const row = this.place.slice(0, 3).map((own) => this.growth * dot([-x, y, -z], own));
      return [...row, offset - dot(row, this.center)];
    });
  }

  /** @param {Vector} point */
  inward(point) {
    const offset = minus(point, this.center);
    return [0, 1, 2].map((axis) => dot(offset, column(this.place, axis)));
  }

  corners() {
    const [x, y] = this.half;
    return [
      [-x, -y, 0],
      [x, -y, 0],
      [x, y, 0],
      [-x, y, 0],
    ].map((corner) => movedBy(this.place, corner));
  }

  /** @param {Vector} point */
  faces(point) {
    return this.inward(point)[2] >= -ON_PLANE * this.half[1];
  }

  /** @param {Vector} point */
  covers(point, margin = 0) {
    const inside = this.inward(point);
    return this.half.every((half, axis) => Math.abs(inside[axis]) <= half - margin);
  }

  /** The share of a step after which it enters the front. @param {Vector} start @param {Vector} step */
  met(start, step) {
    const descent = dot(times(step, -1), this.normal);
    const share = descent > 0 ? Math.max(this.inward(start)[2], 0) / descent : Infinity;
    return share < 1 && this.faces(start) && this.covers(along(start, step, share))
      ? share
      : Infinity;
  }

  /** Whether an orthographic view is only partly out of this link, and fits through it. @param {Pose} pose @param {number} aspect */
  isBeingLeft(pose, aspect) {
    const [corners, forward] = this.viewRectangle(pose, aspect);
    const isPartlyBehind = corners.some((corner) => corner[2] < 0);
    if (forward[2] <= 0 || !this.faces(pose.position) || !isPartlyBehind) return false;
    return corners.every((corner) => this.isPierced(corner, forward));
  }

  /** How far back an orthographic view that looks in must begin, to be wholly in front. @param {Pose} pose @param {number} aspect */
  setback(pose, aspect) {
    const [[corners, forward], height] = [this.viewRectangle(pose, aspect), pose.height ?? 0];
    if (forward[2] >= 0 || !this.isPierced(this.inward(pose.position), forward)) return 0;
    const setback = (Math.min(...corners.map((corner) => corner[2])) - 0.01 * height) / forward[2];
    return setback > 0 && setback < MOST_LINK_SETBACK * height ? setback : 0;
  }

  /** Whether a line in the opening's space goes through its outline. @param {Vector} point @param {Vector} way */
  isPierced(point, way) {
    const onPlane = along(point, way, -point[2] / way[2]);
    return this.half.every((half, axis) => Math.abs(onPlane[axis]) <= half);
  }

  /** @param {Pose} pose @param {number} aspect @returns {[Vector[], Vector]} */
  viewRectangle(pose, aspect) {
    const [right, up, forward] = axesOf(pose).map((way) =>
      [0, 1, 2].map((axis) => dot(way, column(this.place, axis))),
    );
    const [center, half] = [this.inward(pose.position), (pose.height ?? 0) / 2];
    const corners = [-1, 1].flatMap((x) =>
      [-1, 1].map((y) => along(along(center, right, x * aspect * half), up, y * half)),
    );
    return [corners, forward];
  }

  /** @param {Pose} pose */
  firstLevel(pose) {
    if (pose.height !== null) return 1;
    return clamp(this.inward(pose.position)[2] / (0.5 * Math.min(...this.half)), 0, 1);
  }
}

/** @type {(level: number, depth: number) => number} */
export const clearness = (level, depth) => clamp((depth + 1 - level) / Math.min(depth, 3), 0, 1);
