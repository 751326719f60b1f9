// Someone who walks or flies through a portal graph: the twin of `walking/visitor.py`, which explains it.

import { Body, canEmerge, EYE_HEIGHT, HIGHEST_STEP, RADIUS } from "./body.js";
import { ON_PLANE } from "./portal_links.js";
import { axesOf, carried, shifted, stepFor, upright } from "./poses.js";
import {
  add,
  along,
  boxAround,
  column,
  dot,
  length,
  minus,
  movedBy,
  times,
  turnedBy,
  unit,
} from "./vectors.js";

/** @import { PortalLink } from "./portal_links.js" */
/** @import { PortalGraph } from "./portal_graph.js" */

const [GRAVITY, FASTEST_FALL, LEAP] = [9.81, 25, Math.sqrt(2 * 9.81)];
const [TICK, MOST_TICKS, MOST_STRIDES] = [0.05, 20, 100];
const [RIGHTING, SETTLING, AROUND, REVEAL] = [5, 12, 3, 0.28];

export class Visitor {
  roll = 0;
  velocity = [0, 0, 0];
  /** @type {Values} */
  values = {};
  /** @type {{space: number, eye: Vector, scale: number, triangles: Triangle[]} | null} */
  nearby = null;
  /** @type {PortalLink[]} */
  lastLinks = [];
  /** @type {number[]} */
  bottoms = [];

  /** @param {PortalGraph} graph @param {Pose} pose @param {boolean} isFlying @param {boolean} isSolid */
  constructor(graph, pose, isFlying, isSolid) {
    this.graph = graph;
    this.isFlying = isFlying;
    this.isSolid = isSolid;
    this.pose = upright(pose);
    this.scale = Math.min((0.6 * (graph.spaces[pose.space].size?.[1] ?? Infinity)) / EYE_HEIGHT, 1);
    this.scale *= pose.scale;
  }

  get view() {
    if (!this.roll) return this.pose;
    const [right, up] = axesOf(this.pose);
    return { ...this.pose, up: along(times(up, Math.cos(this.roll)), right, Math.sin(this.roll)) };
  }

  /** @param {Vector} pace to the right, up and ahead @param {number} seconds @param {Values} values */
  advance([right, up, ahead], seconds, values) {
    this.wait(values);
    const ticks = Math.min(Math.floor(seconds / TICK) + 1, MOST_TICKS);
    for (let tick = 0, each = seconds / ticks; tick < ticks; tick++) {
      this.roll *= Math.abs(this.roll) > 1e-3 ? Math.exp(-RIGHTING * each) : 0;
      const step = stepFor(
        this.pose,
        times([right, this.isFlying ? up : 0, ahead], this.scale * each),
      );
      if (this.isFlying) this.velocity = [0, 0, 0];
      this.move(this.isFlying ? step : add(step, this.fall(each)));
    }
  }

  /** Let the scene move on to these values. @param {Values} values */
  wait(values) {
    this.values = values;
    this.meetMovingLinks();
  }

  /** Go straight to a pose: through walls, but into any portal. @param {Pose} pose @param {Values} values */
  glide(pose, values) {
    this.values = values;
    let step = minus(pose.position, this.pose.position);
    this.pose = shifted(pose, times(step, -1));
    for (let strides = 0; strides < MOST_STRIDES; strides++) {
      const [eye, links] = [this.pose.position, this.links()];
      const shares = links.map((link) => link.met(eye, step));
      const share = Math.min(...shares);
      const link = links[shares.indexOf(share)];
      if (share >= 1 || !this.cross(link, along(eye, step, share))) break;
      step = turnedBy(link.onward, times(step, 1 - share));
    }
    this.pose = shifted(this.pose, step);
  }

  /** @param {number} seconds */
  fall(seconds) {
    const [{ position: eye, up }, { scale }] = [this.pose, this];
    const ground = this.body().ground(eye);
    const unseen = dot(eye, up) - this.bottom();
    const above = ground === null ? Infinity : Math.min(ground, unseen) - EYE_HEIGHT * scale;
    const before = dot(this.velocity, up);
    const level = along(this.velocity, up, -before);
    const isStanding = Math.abs(before) < 1e-12 * scale;
    if ((isStanding || before < 0) && above < (isStanding ? HIGHEST_STEP * scale : 1e-6)) {
      const left = Math.exp(-SETTLING * seconds);
      this.velocity = times(level, length(level) * left > 0.01 * scale ? left : 0);
      const rise = Math.abs(above) > 1e-4 * scale ? -above * (1 - left) : 0;
      return along(times(this.velocity, seconds), up, rise);
    }
    const after = Math.max(before - GRAVITY * scale * seconds, -FASTEST_FALL * scale);
    this.velocity = along(level, up, after);
    const drop = Math.max(((before + after) / 2) * seconds, Math.min(-above, 0));
    return along(times(level, seconds), up, drop);
  }

  /** The height of the lowest still thing, along the visitor's `up`. */
  bottom() {
    const { space, position, up } = this.pose;
    if (up[1] === 1) return this.graph.spaces[space].bottom;
    const all = () =>
      this.graph.obstacles.get(space)?.within(Array(3).fill(-Infinity), Array(3).fill(Infinity)) ??
      [];
    const ground = dot(position, up) - EYE_HEIGHT * this.scale;
    this.bottoms[space] ??= all()
      .flat()
      .reduce((least, corner) => Math.min(least, dot(corner, up)), ground);
    return this.bottoms[space];
  }

  /** @param {Vector} whole */
  move(whole) {
    let step = whole;
    for (let strides = 0; strides < MOST_STRIDES; strides++) {
      const [eye, links] = [this.pose.position, this.links()];
      let [wish, stride] = [step, step];
      if (this.isSolid || !this.isFlying) {
        const body = this.body();
        const longest = Math.min(body.longestStride(eye), this.scale);
        wish = times(step, Math.min(1, longest / Math.max(length(step), 1e-300)));
        stride = body.stride(eye, wish);
      }
      const shares = links.map((link) => link.met(eye, stride));
      const share = Math.min(...shares);
      if (share < 1) {
        const link = links[shares.indexOf(share)];
        if (this.cross(link, along(eye, stride, share))) {
          step = turnedBy(link.onward, along(step, wish, -share));
          continue;
        }
        this.velocity = along(
          this.velocity,
          link.normal,
          -Math.min(dot(this.velocity, link.normal), 0),
        );
        if (dot(step, link.normal) > -1e-12 * length(step)) return;
        step = along(step, link.normal, -dot(step, link.normal) * (1 + 1e-9));
        continue;
      }
      this.pose = shifted(this.pose, stride);
      const blocked = minus(wish, stride);
      if (length(blocked) > 1e-3 * length(wish)) {
        this.velocity = along(
          this.velocity,
          unit(blocked),
          -Math.max(dot(this.velocity, unit(blocked)), 0),
        );
      }
      step = minus(step, wish);
      if (!length(step) || length(stride) < 1e-3 * length(wish)) return;
    }
  }

  /** A space that is not ready lets nobody in. @param {PortalLink} link @param {Vector} point */
  letsThrough(link, point) {
    const [scale, obstacles] = [this.scale * link.growth, this.graph.obstacles.get(link.to)];
    if (scale < 1e-3 || scale > 1e3 || !obstacles) return false;
    if (this.isFlying && !this.isSolid) return true;
    const there = movedBy(link.onward, along(point, link.normal, -link.inward(point)[2]));
    const { size } = this.graph.spaces[link.to];
    if (size) {
      const offset = minus(there, [0, size[1] / 2, 0]);
      if ([REVEAL, 0, REVEAL].some((more, i) => Math.abs(offset[i]) > size[i] / 2 + more + 1e-6))
        return false;
    }
    const reach = Array(3).fill(2 * Math.max(...link.half) * link.growth + scale);
    return canEmerge(
      link.exit,
      there,
      obstacles.within(minus(there, reach), add(there, reach)),
      scale,
    );
  }

  /** @param {PortalLink} link @param {Vector} point */
  cross(link, point) {
    if (!this.letsThrough(link, point)) return false;
    const view = carried(
      shifted(this.view, minus(point, this.pose.position)),
      link.onward,
      link.to,
    );
    const normal = column(link.exit, 2);
    const lack =
      ON_PLANE * link.half[1] * link.growth -
      dot(minus(view.position, column(link.exit, 3)), normal);
    this.pose = { ...shifted(view, times(normal, lack)), up: this.pose.up };
    this.scale *= link.growth;
    const [right, up] = axesOf(this.pose);
    const roll = Math.atan2(dot(view.up, right), dot(view.up, up));
    this.roll = Math.abs(roll) > 1e-9 ? roll : 0;
    this.velocity = turnedBy(link.onward, this.velocity);
    if (dot(normal, this.pose.up) > 0.7 && !this.isFlying) {
      this.velocity = along(
        this.velocity,
        normal,
        Math.max(LEAP * this.scale - dot(this.velocity, normal), 0),
      );
    }
    this.lastLinks = [];
    return true;
  }

  meetMovingLinks() {
    const [eye, last] = [this.pose.position, this.lastLinks];
    this.lastLinks = this.graph.links(this.pose.space, this.values);
    for (const link of this.lastLinks) {
      const old = last.find((each) => each.number === link.number) ?? link;
      if (old === link || link.faces(eye)) continue;
      const start = movedBy(link.place, old.inward(eye));
      const [step, share] = [minus(eye, start), link.met(start, minus(eye, start))];
      if (
        length(step) < Math.min(...link.half) &&
        dot(old.normal, link.normal) > 0.9 &&
        share < 1
      ) {
        if (this.cross(link, along(start, step, share)))
          this.move(turnedBy(link.onward, times(step, 1 - share)));
        return;
      }
    }
  }

  links() {
    return this.graph
      .links(this.pose.space, this.values)
      .filter((link) => link.faces(this.pose.position));
  }

  body() {
    const [{ space, position: eye }, { scale }] = [this.pose, this];
    const obstacles = this.graph.obstacles.get(space);
    if (
      this.nearby?.space !== space ||
      this.nearby.scale !== scale ||
      length(minus(eye, this.nearby.eye)) > scale
    ) {
      const reach = Array(3).fill((AROUND + RADIUS) * scale);
      const [low, high] = boxAround([eye, along(eye, this.pose.up, -FASTEST_FALL * TICK * scale)]);
      const triangles = obstacles?.within(minus(low, reach), add(high, reach)) ?? [];
      this.nearby = { space, eye, scale, triangles };
    }
    const links = this.links().filter(
      (link) =>
        link.inward(eye)[2] > AROUND * scale || !link.covers(eye) || this.letsThrough(link, eye),
    );
    const moving = obstacles?.movingNear(eye, AROUND * scale, this.values) ?? [];
    return new Body(this.nearby.triangles, moving, links, scale, this.pose.up, !this.isFlying);
  }
}
