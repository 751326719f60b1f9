// Where a space's camera is once portals have carried it: the twin of `spaces/camera_paths.py`,
// which explains it.

import { between, Motion } from "./crossings.js";
import { carried } from "./poses.js";
import { length, minus } from "./vectors.js";

/** @import { Sample, Transport } from "./crossings.js" */
/** @import { PortalGraph } from "./portal_graph.js" */

const [RATE, SPAN, HALVINGS, MOST_EVENTS] = [32, 8, 14, 1024];

/** @type {(a: {point: Vector}, b: {point: Vector}) => number} */
const gap = (a, b) => length(minus(a.point, b.point));

/** A motion from parameter 0 on, as far as it has been needed. */
class Samples {
  /** The samples that are the last of their shots. @type {number[]} */
  cuts = [];
  events = 0;

  /** @param {Motion} motion @param {(parameter: number) => Transport} begin @param {number} horizon */
  constructor(motion, begin, horizon) {
    this.motion = motion;
    this.begin = begin;
    this.horizon = horizon;
    this.all = [motion.sample(0)];
    this.transports = [begin(0)];
  }

  get last() {
    return this.all[this.all.length - 1];
  }

  /** @param {number} parameter */
  reaches(parameter) {
    while (this.last.parameter < parameter) if (!this.extend()) return false;
    return true;
  }

  /** The last sample that is not later, and is in the same shot. @param {Sample} sample */
  before(sample) {
    const { all } = this;
    this.reaches(sample.parameter);
    const index = Math.max(
      all.findLastIndex(({ parameter }) => parameter <= sample.parameter),
      0,
    );
    const isPastCut =
      this.cuts.includes(index) && gap(all[index + 1], sample) < gap(all[index], sample);
    return index + Number(isPastCut);
  }

  /** @param {number} parameter */
  at(parameter) {
    const sample = this.motion.sample(parameter);
    const index = this.before(sample);
    return this.motion.travel(this.transports[index], [this.all[index], sample]).transports[1];
  }

  /** The parameter at which a sample's shot ends, if it is seen to end. @param {number} index */
  endOfShot(index) {
    while ((this.cuts.at(-1) ?? -1) < index) if (!this.extend()) return null;
    return this.all[this.cuts.filter((cut) => cut >= index)[0]].parameter;
  }

  extend() {
    const { motion, last } = this;
    if (last.parameter >= this.horizon || this.events >= MOST_EVENTS) return false;
    let shot = [last];
    for (let step = 1; step <= SPAN * RATE; step++) {
      const next = motion.sample(last.parameter + step / RATE);
      const cut = cutBetween(motion, shot[shot.length - 1], next);
      if (cut) {
        this.follow([...shot, cut[0]]);
        this.cuts.push(this.all.length - 1);
        this.all.push(cut[1]);
        this.transports.push(this.begin(cut[1].parameter));
        this.events++;
        shot = [cut[1]];
      }
      shot.push(next);
    }
    this.follow(shot);
    return true;
  }

  /** @param {Sample[]} shot which begins with the last sample */
  follow(shot) {
    const { transports, crossings } = this.motion.travel(
      this.transports[this.all.length - 1],
      shot,
    );
    this.all.push(...shot.slice(1));
    this.transports.push(...transports.slice(1));
    this.events += crossings;
  }
}

/** The samples on each side of a cut, if a step has one. @type {(motion: Motion, start: Sample, end: Sample) => Sample[] | null} */
function cutBetween(motion, start, end) {
  let [low, high] = [start, end];
  for (let halving = 0; halving < HALVINGS; halving++) {
    const halfway = between(low, high, 0.5);
    const middle = motion.sample(halfway.parameter);
    if (!(gap(middle, halfway) > motion.course.tolerance)) return null;
    [low, high] = gap(middle, low) > gap(high, middle) ? [low, middle] : [middle, high];
  }
  return [low, high];
}

export class CameraPath {
  /** @type {Record<string, number>} */
  settings = {};
  /** For those settings. @type {{start: number, way: number, samples: Samples}[]} */
  known = [];

  /** @param {Course} course @param {number} space @param {PortalGraph} graph */
  constructor(course, space, graph) {
    this.course = course;
    this.graph = graph;
    const matrix = [
      [1, 0, 0, 0],
      [0, 1, 0, 0],
      [0, 0, 1, 0],
    ];
    this.home = { matrix, space, isLost: false };
  }

  /** The pose that the camera's expressions give, moved to where it is. @param {Pose} pose @param {Values} values */
  carry(pose, values) {
    const { names } = this.course;
    if (names.some((name) => name !== "time" && values[name] !== this.settings[name]))
      this.known = [];
    this.settings = /** @type {Record<string, number>} */ ({ ...values });
    const time = names.includes("time") ? this.settings.time : 0;
    const transport = time ? this.at(time, pose.position) : this.begin(0);
    // A page has nobody to complain to, so a camera that is lost shows its own space again.
    if (transport === this.home || transport.isLost) return pose;
    return carried(pose, transport.matrix, transport.space);
  }

  /** @param {(parameter: number) => Values} changes */
  motion(changes) {
    return new Motion(this.graph, this.course, (parameter) => ({
      ...this.settings,
      ...changes(parameter),
    }));
  }

  /** The transport at the start of a shot, when the sliders have gone to their values. @param {number} time */
  begin(time) {
    const [{ settings }, defaults] = [this, Object.entries(this.course.defaults)];
    if (defaults.every(([name, was]) => settings[name] === was)) return this.home;
    const motion = this.motion((parameter) => ({
      ...Object.fromEntries(
        defaults.map(([name, was]) => [
          name,
          settings[name] + ((settings[name] - was) / SPAN) * (parameter - SPAN),
        ]),
      ),
      time,
    }));
    return new Samples(motion, () => this.home, SPAN).at(SPAN);
  }

  /** From a time on, forwards or backwards. @param {number} start @param {number} way */
  samples(start, way) {
    const found = this.known.find((each) => each.start === start && each.way === way);
    if (found) return found.samples;
    const motion = this.motion((seconds) => ({ time: start + way * seconds }));
    const samples = new Samples(
      motion,
      (seconds) => this.begin(start + way * seconds),
      this.course.horizon,
    );
    this.known = [...this.known.filter((each) => each.start === 0), { start, way, samples }];
    return samples;
  }

  /** @type {(time: number, point: Vector) => Transport} */
  at(time, point) {
    const way = time >= 0 ? 1 : -1;
    const [samples, sample] = [this.samples(0, way), { parameter: Math.abs(time), point }];
    if (!samples.reaches(sample.parameter)) {
      const lately = samples.all.slice(Math.floor(samples.all.length / 2));
      const nearest = lately.reduce((a, b) => (gap(b, sample) < gap(a, sample) ? b : a));
      const transport = this.at(way * nearest.parameter, nearest.point);
      return this.motion(() => ({ time })).travel(transport, [nearest, sample]).transports[1];
    }
    if (way < 0) {
      const index = samples.before(sample);
      const ago = samples.cuts[0] < index ? samples.endOfShot(index) : null;
      if (ago !== null) return this.samples(-ago, 1).at(time + ago);
    }
    return samples.at(sample.parameter);
  }
}
