// Someone who walks or flies through a suite: the twin of `walking/visitor.py`, which explains it.

import { Body, canEmerge, EYE_HEIGHT, HIGHEST_STEP, RADIUS } from "./body.js";
import { ON_PLANE } from "./gates.js";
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

/** @import { Gate } from "./gates.js" */
/** @import { Suite } from "./suite.js" */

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
  /** @type {Gate[]} */
  lastGates = [];
  /** @type {number[]} */
  bottoms = [];

  /** @param {Suite} suite @param {Pose} pose @param {boolean} isFlying @param {boolean} isSolid */
  constructor(suite, pose, isFlying, isSolid) {
    this.suite = suite;
    this.isFlying = isFlying;
    this.isSolid = isSolid;
    this.pose = upright(pose);
    this.scale = Math.min((0.6 * (suite.spaces[pose.space].size?.[1] ?? Infinity)) / EYE_HEIGHT, 1);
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
    this.meetMovingGates();
  }

  /** Go straight to a pose: through walls, but into any portal. @param {Pose} pose @param {Values} values */
  glide(pose, values) {
    this.values = values;
    let step = minus(pose.position, this.pose.position);
    this.pose = shifted(pose, times(step, -1));
    for (let strides = 0; strides < MOST_STRIDES; strides++) {
      const [eye, gates] = [this.pose.position, this.gates()];
      const shares = gates.map((gate) => gate.met(eye, step));
      const share = Math.min(...shares);
      const gate = gates[shares.indexOf(share)];
      if (share >= 1 || !this.cross(gate, along(eye, step, share))) break;
      step = turnedBy(gate.onward, times(step, 1 - share));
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
    if (up[1] === 1) return this.suite.spaces[space].bottom;
    const all = () =>
      this.suite.obstacles.get(space)?.within(Array(3).fill(-Infinity), Array(3).fill(Infinity)) ??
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
      const [eye, gates] = [this.pose.position, this.gates()];
      let [wish, stride] = [step, step];
      if (this.isSolid || !this.isFlying) {
        const body = this.body();
        const longest = Math.min(body.longestStride(eye), this.scale);
        wish = times(step, Math.min(1, longest / Math.max(length(step), 1e-300)));
        stride = body.stride(eye, wish);
      }
      const shares = gates.map((gate) => gate.met(eye, stride));
      const share = Math.min(...shares);
      if (share < 1) {
        const gate = gates[shares.indexOf(share)];
        if (this.cross(gate, along(eye, stride, share))) {
          step = turnedBy(gate.onward, along(step, wish, -share));
          continue;
        }
        this.velocity = along(
          this.velocity,
          gate.normal,
          -Math.min(dot(this.velocity, gate.normal), 0),
        );
        if (dot(step, gate.normal) > -1e-12 * length(step)) return;
        step = along(step, gate.normal, -dot(step, gate.normal) * (1 + 1e-9));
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

  /** A space that is not ready lets nobody in. @param {Gate} gate @param {Vector} point */
  letsThrough(gate, point) {
    const [scale, obstacles] = [this.scale * gate.growth, this.suite.obstacles.get(gate.to)];
    if (scale < 1e-3 || scale > 1e3 || !obstacles) return false;
    if (this.isFlying && !this.isSolid) return true;
    const there = movedBy(gate.onward, along(point, gate.normal, -gate.inward(point)[2]));
    const { size } = this.suite.spaces[gate.to];
    if (size) {
      const offset = minus(there, [0, size[1] / 2, 0]);
      if ([REVEAL, 0, REVEAL].some((more, i) => Math.abs(offset[i]) > size[i] / 2 + more + 1e-6))
        return false;
    }
    const reach = Array(3).fill(2 * Math.max(...gate.half) * gate.growth + scale);
    return canEmerge(
      gate.exit,
      there,
      obstacles.within(minus(there, reach), add(there, reach)),
      scale,
    );
  }

  /** @param {Gate} gate @param {Vector} point */
  cross(gate, point) {
    if (!this.letsThrough(gate, point)) return false;
    const view = carried(
      shifted(this.view, minus(point, this.pose.position)),
      gate.onward,
      gate.to,
    );
    const normal = column(gate.exit, 2);
    const lack =
      ON_PLANE * gate.half[1] * gate.growth -
      dot(minus(view.position, column(gate.exit, 3)), normal);
    this.pose = { ...shifted(view, times(normal, lack)), up: this.pose.up };
    this.scale *= gate.growth;
    const [right, up] = axesOf(this.pose);
    const roll = Math.atan2(dot(view.up, right), dot(view.up, up));
    this.roll = Math.abs(roll) > 1e-9 ? roll : 0;
    this.velocity = turnedBy(gate.onward, this.velocity);
    if (dot(normal, this.pose.up) > 0.7 && !this.isFlying) {
      this.velocity = along(
        this.velocity,
        normal,
        Math.max(LEAP * this.scale - dot(this.velocity, normal), 0),
      );
    }
    this.lastGates = [];
    return true;
  }

  meetMovingGates() {
    const [eye, last] = [this.pose.position, this.lastGates];
    this.lastGates = this.suite.gates(this.pose.space, this.values);
    for (const gate of this.lastGates) {
      const old = last.find((each) => each.number === gate.number) ?? gate;
      if (old === gate || gate.faces(eye)) continue;
      const start = movedBy(gate.place, old.inward(eye));
      const [step, share] = [minus(eye, start), gate.met(start, minus(eye, start))];
      if (
        length(step) < Math.min(...gate.half) &&
        dot(old.normal, gate.normal) > 0.9 &&
        share < 1
      ) {
        if (this.cross(gate, along(start, step, share)))
          this.move(turnedBy(gate.onward, times(step, 1 - share)));
        return;
      }
    }
  }

  gates() {
    return this.suite
      .gates(this.pose.space, this.values)
      .filter((gate) => gate.faces(this.pose.position));
  }

  body() {
    const [{ space, position: eye }, { scale }] = [this.pose, this];
    const obstacles = this.suite.obstacles.get(space);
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
    const gates = this.gates().filter(
      (gate) =>
        gate.inward(eye)[2] > AROUND * scale || !gate.covers(eye) || this.letsThrough(gate, eye),
    );
    const moving = obstacles?.movingNear(eye, AROUND * scale, this.values) ?? [];
    return new Body(this.nearby.triangles, moving, gates, scale, this.pose.up, !this.isFlying);
  }
}
