// The visitor's body among the things near it: the twin of `walking/body.py`, which explains it.

import { cast, closestPoint, roughGap } from "./obstacles.js";
import { add, along, column, dot, length, minus, range, times, unit } from "./vectors.js";

/** @import { PortalLink } from "./portal_links.js" */

export const [EYE_HEIGHT, RADIUS, HIGHEST_STEP] = [1.65, 0.3, 0.35];
const [RIM, FLUSH, SQUEEZE] = [0.06, 0.03, 0.95];
const DROPS = range(4).map((n) => (n * (EYE_HEIGHT - HIGHEST_STEP - RADIUS)) / 3);

/** From the nearest triangle to a ball's centre, and how far the nearest still one is.
 * @typedef {{gap: Vector, distance: number, fixed: number}} Clearance */

export class Body {
  /** @param {Triangle[]} fixed @param {Triangle[]} moving @param {PortalLink[]} links @param {number} scale @param {Vector} up @param {boolean} hasLegs */
  constructor(fixed, moving, links, scale, up, hasLegs) {
    this.down = times(up, -1);
    this.fixed = fixed;
    this.triangles = fixed.concat(moving);
    this.links = links;
    this.scale = scale;
    this.radius = RADIUS * scale;
    this.drops = times(hasLegs ? DROPS : [0], scale);
  }

  /** How far below the eye the ground is; null over a portal. @param {Vector} eye */
  ground(eye) {
    const drop = cast(eye, this.down, this.triangles).distance;
    const step = times(this.down, Math.min(drop + FLUSH * this.scale, 1e9));
    const isOverPortal = this.links.some((link) => {
      const share = link.met(eye, step);
      return share < 1 && link.covers(along(eye, step, share), RIM * this.scale);
    });
    return isOverPortal ? null : drop;
  }

  /** @param {Vector} eye */
  longestStride(eye) {
    const least = Math.min(...this.clearances(eye, this.drops).map((ball) => ball.distance));
    return Math.max(least - this.radius, this.radius / 2);
  }

  /** As much of a short step as the surroundings allow. @param {Vector} eye @param {Vector} wish */
  stride(eye, wish) {
    const lowest = (this.ground(eye) || Infinity) - (HIGHEST_STEP + SQUEEZE * RADIUS) * this.scale;
    const above = this.drops.filter((drop) => drop === 0 || drop < lowest);
    const before = this.clearances(eye, above);
    /** @type {(_: unknown, ball: number) => boolean} */
    const isFree = (_, ball) => ball === 0 || before[ball].fixed > 0.9 * this.radius;
    const drops = above.filter(isFree);
    const needed = before.filter(isFree).map((ball) => Math.min(ball.fixed, SQUEEZE * this.radius));

    const parts = range(3)
      .filter((axis) => wish[axis])
      .map((axis) => wish.map((x, i) => (i === axis ? x : 0)));
    for (const attempt of [wish, ...parts]) {
      let place = add(eye, attempt);
      let balls = this.clearances(place, drops);
      for (
        let turn = 0, push = this.push(balls);
        turn < 4 && push;
        turn++, push = this.push(balls)
      ) {
        place = add(place, push);
        balls = this.clearances(place, drops);
      }
      const step = minus(place, eye);
      if (balls.every((ball, n) => ball.fixed >= needed[n] * (1 - 1e-9)) && this.isClear(eye, step))
        return step;
    }
    return [0, 0, 0];
  }

  /** @type {(eye: Vector, drops: number[]) => Clearance[]} */
  clearances(eye, drops) {
    const { scale } = this;
    const open = this.links.filter(
      (link) => link.inward(eye)[2] < 2 * EYE_HEIGHT * scale && link.covers(eye, RIM * scale),
    );
    return drops.map((drop) => {
      // Nothing that is farther than a stride matters.
      const [center, reach] = [along(eye, this.down, drop), scale + this.radius];
      const best = { gap: this.down, distance: reach, fixed: reach };
      this.triangles.forEach((triangle, index) => {
        if (roughGap(center, triangle) > best.fixed) return;
        const nearest = closestPoint(center, triangle);
        if (open.some((link) => link.inward(nearest)[2] < FLUSH * scale)) return;
        const gap = minus(center, nearest);
        if (length(gap) < best.distance) Object.assign(best, { gap, distance: length(gap) });
        if (index < this.fixed.length) best.fixed = best.distance;
      });
      return best;
    });
  }

  /** The move that frees the ball that is deepest in. @param {Clearance[]} balls */
  push(balls) {
    const deepest = balls.reduce((a, b) => (b.distance < a.distance ? b : a));
    const depth = this.radius - deepest.distance;
    if (depth < 1e-6 * this.radius) return null;
    const away = unit(deepest.gap);
    const level = along(away, this.down, -dot(away, this.down));
    const isSideways = deepest !== balls[0] && length(level) > 0.3;
    return times(
      isSideways ? times(level, 1 / dot(level, level)) : away,
      Math.min(depth, this.radius / 2),
    );
  }

  /** @param {Vector} eye @param {Vector} step */
  isClear(eye, step) {
    const share = cast(eye, step, this.fixed).distance;
    const entered = Math.min(...this.links.map((link) => link.met(eye, step)));
    return share > 1 || entered < share + (FLUSH * this.scale) / length(step);
  }
}

/** @type {(exit: Matrix, point: Vector, triangles: Triangle[], scale: number) => boolean} */
export function canEmerge(exit, point, triangles, scale) {
  const [normal, way, lift] = [column(exit, 2), minus(point, column(exit, 3)), FLUSH * scale];
  const start = along(column(exit, 3), normal, lift);
  return (
    cast(start, way, triangles).distance > 1 &&
    cast(add(start, way), times(normal, -1), triangles).distance > 0.99 * lift
  );
}
