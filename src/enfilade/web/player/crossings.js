// Carrying a moving point through the portals that it enters: the twin of `spaces/crossings.py`,
// which explains it.

import { runTape } from "./tape.js";
import { along, column, length, minus, movedBy, range } from "./vectors.js";

/** @import { PortalLink } from "./portal_links.js" */
/** @import { PortalGraph } from "./portal_graph.js" */
/** @typedef {{matrix: Matrix, space: number, isLost: boolean}} Transport */
/** @typedef {{parameter: number, point: Vector}} Sample */
/** @typedef {{share: number, link: PortalLink, spot: Vector, stride: number, onward: Matrix, isMoving: boolean}} Entry */

const [MOST_CROSSINGS, PARTS, ROUNDS] = [4096, 32, 4];

/** A point, and the openings round it, as functions of one parameter. */
export class Motion {
  /** @param {PortalGraph} graph @param {Course} course @param {(parameter: number) => Values} inputs */
  constructor(graph, course, inputs) {
    this.graph = graph;
    this.course = course;
    this.inputs = inputs;
  }

  /** @type {(parameter: number) => Sample} */
  sample(parameter) {
    return { parameter, point: runTape(this.course.path, this.inputs(parameter))[0] };
  }

  /** The transport at each sample of an unbroken path. @param {Transport} first @param {Sample[]} samples */
  travel(first, samples) {
    let [transport, crossings] = [first, 0];
    const transports = [first];
    for (const [n, end] of samples.slice(1).entries()) {
      /** The crossings in this step. @type {Map<string, Lap>} */
      const earlier = new Map();
      let start = samples[n];
      while (!transport.isLost) {
        let [ends, entry] = [[start, end], this.entry(transport, start, end)];
        if (entry?.isMoving) [ends, entry] = this.timed(transport, ends);
        if (!entry) break;
        const { link, spot } = entry;
        let lap = {
          matrix: product(entry.onward, transport.matrix),
          start: between(ends[0], ends[1], entry.share),
          spot,
        };
        const turn = lap.matrix.flatMap((row) => row.slice(0, 3).map((x) => Math.round(x * 1e9)));
        const key = [transport.space, link.number, ...turn].join();
        const old = earlier.get(key);
        const later = old && !entry.isMoving && skipped(old, lap, end);
        if (later) {
          lap = later;
          earlier.clear();
        }
        earlier.set(key, lap);
        start = lap.start;
        const scale = length(column(lap.matrix, 0));
        const isLost = ++crossings > MOST_CROSSINGS || !(scale > 1e-6 && scale < 1e6);
        transport = { matrix: lap.matrix, space: link.to, isLost };
      }
      transports.push(transport);
    }
    return { transports, crossings };
  }

  /** Where a step first goes into the front of an opening. @type {(transport: Transport, start: Sample, end: Sample) => Entry | null} */
  entry({ matrix, space }, start, end) {
    const [from, to] = [start, end].map(({ point }) => movedBy(matrix, point));
    const [before, after] = [start, end].map((each) =>
      this.graph.links(space, this.inputs(each.parameter)),
    );
    /** @type {Entry | null} */
    let first = null;
    for (const link of before) {
      const later = before === after ? link : after.find(({ number }) => number === link.number);
      if (!later || !link.faces(from) || later.faces(to)) continue;
      const [here, there] = [link.inward(from), later.inward(to)];
      const share = Math.max(here[2], 0) / (Math.max(here[2], 0) - there[2]);
      const [place, half] = [mixed(here, there, share), mixed(link.half, later.half, share)];
      const spot = half.map((each, axis) => place[axis] / each);
      if (!spot.every((x) => Math.abs(x) <= 1) || (first && first.share <= share)) continue;
      const onward = link.onward.map((row, n) => mixed(row, later.onward[n], share));
      const [was, is] = [link, later].map((each) =>
        [each.place, each.exit, each.half, each.growth].join(),
      );
      first = {
        share,
        link,
        spot,
        stride: length(minus(there, here)),
        onward,
        isMoving: was !== is,
      };
    }
    return first;
  }

  /** A step narrowed to the instant of its entry. @type {(transport: Transport, step: Sample[]) => [Sample[], Entry | null]} */
  timed(transport, step) {
    /** @type {Entry | null} */
    let entry = null;
    let ends = step;
    for (const _ of range(ROUNDS)) {
      const [first, last] = ends;
      entry = null;
      ends = [first, first];
      for (let part = 1; part <= PARTS && !entry; part++) {
        const next =
          part < PARTS ? this.sample(between(first, last, part / PARTS).parameter) : last;
        ends = [ends[1], next];
        entry = this.entry(transport, ends[0], ends[1]);
      }
      if (!entry) break;
    }
    const longest = 2 * this.course.tolerance * length(column(transport.matrix, 0));
    return [ends, entry && entry.stride <= longest ? entry : null];
  }
}

/** @typedef {{matrix: Matrix, start: Sample, spot: Vector}} Lap */

/** A straight line through an endless corridor repeats itself, so laps can be skipped.
 * @type {(old: Lap, now: Lap, end: Sample) => Lap | null} */
function skipped(old, { matrix, start, spot }, end) {
  const [lap, drift] = [minus(start.point, old.start.point), minus(spot, old.spot)];
  const left = Math.max(length(minus(end.point, start.point)), 1e-300);
  const toEdges = drift.map((x, i) => (1 - spot[i] * Math.sign(x)) / Math.max(Math.abs(x), 1e-300));
  const laps = Math.floor(Math.min(left / Math.max(length(lap), 1e-9 * left), ...toEdges) - 1);
  if (!(laps > 0)) return null;
  return {
    matrix: matrix.map((row, n) => row.with(3, row[3] + laps * (row[3] - old.matrix[n][3]))),
    start: {
      parameter: between(start, end, (laps * length(lap)) / left).parameter,
      point: along(start.point, lap, laps),
    },
    spot,
  };
}

/** @type {(a: Vector, b: Vector, share: number) => Vector} */
const mixed = (a, b, share) => along(a, minus(b, a), share);

/** @type {(a: Sample, b: Sample, share: number) => Sample} */
export const between = (a, b, share) => ({
  parameter: a.parameter + share * (b.parameter - a.parameter),
  point: mixed(a.point, b.point, share),
});

/** Of two affine matrices, each given by its first three rows. @type {(a: Matrix, b: Matrix) => Matrix} */
const product = (a, b) =>
  a.map(([x, y, z, offset]) => along(along(along([0, 0, 0, offset], b[0], x), b[1], y), b[2], z));
