// Caustics in the page: photons are aimed as in `trace/caustics.py`, and those that land are packed as
// in `trace/photon_map.py`. Those two files explain the method.

import { np } from "./python.js";
import { boxAround, halves, joinedWords, yieldToPage } from "./trace_bvh.js";
import {
  add,
  along,
  chunks,
  clamp,
  cross,
  dot,
  length,
  minus,
  range,
  times,
  unit,
} from "./vectors.js";

/** @typedef {{center: Vector, radius: number}} Ball */

const [SUN, MAX_TARGETS, LEVELS] = [1, 16, 8];
const STEPS = range(4).map((n) => 1.1673039782614187 ** -(n + 1));

/** @param {Ball[]} balls @returns {Ball} */
export function enclosingBall(balls) {
  const [low, high] = [-1, 1].map((side) =>
    balls.map(({ center, radius }) => np.add(center, side * radius)),
  );
  const center = times(add(np.min(low, { axis: 0 }), np.max(high, { axis: 0 })), 0.5);
  return {
    center,
    radius: np.max(balls.map((ball) => length(minus(ball.center, center)) + ball.radius)),
  };
}

/** @param {Ball[]} balls */
function targetsFor(balls) {
  const groups = [balls];
  while (groups.length < Math.min(balls.length, MAX_TARGETS)) {
    const [group] = groups.sort((a, b) => b.length - a.length).splice(0, 1);
    const centers = group.map(({ center }) => center);
    const axis = np.argmax(minus(np.max(centers, { axis: 0 }), np.min(centers, { axis: 0 })));
    group.sort((a, b) => a.center[axis] - b.center[axis]);
    groups.push(group.splice(0, group.length >> 1), group);
  }
  return groups.map(enclosingBall);
}

/** A lamp's light towards a target: a cone of directions, or for a sun a cylinder. @param {Vector[]} lamp @param {Ball} target */
function beamTo([place, heading, color, [outer]], target) {
  const [position, direction, strength] = [
    place.slice(0, 3),
    heading.slice(0, 3),
    np.sum(np.maximum(color.slice(0, 3), 0)),
  ];
  if (heading[3] === SUN) {
    const measure = Math.PI * target.radius ** 2;
    return { ...target, axis: direction, cosine: 1, measure, power: measure * strength, count: 0 };
  }
  const distance = length(minus(target.center, position));
  const axis = distance > 1e-20 ? unit(minus(target.center, position)) : [0, 1, 0];
  const sine = (target.radius + place[3]) / distance;
  const cosine = sine < 1 ? Math.sqrt(1 - sine * sine) : -1;
  const [aside, wide, cone] = [dot(axis, direction), cosine, outer].map((x) =>
    Math.acos(clamp(x, -1, 1)),
  );
  const measure = 2 * Math.PI * (1 - cosine);
  const power = measure * strength * +(aside - wide <= cone) * (color[3] ? 1 : distance ** 2);
  return { ...target, axis, cosine, measure, power, count: 0 };
}

/** Two rows for each photon. @param {Vector[][]} lamps @param {Ball[]} casters @param {Ball} scene @param {number} count */
export async function emitPhotons(lamps, casters, scene, count) {
  const targets = targetsFor(casters);
  const beamsOf = lamps.map((lamp) => targets.map((target) => beamTo(lamp, target)));
  const total = np.sum(beamsOf.flat().map(({ power }) => Math.sqrt(power)));
  for (const beam of beamsOf.flat())
    beam.count = Math.floor((count * Math.sqrt(beam.power)) / (total || 1));
  const photons = new Float32Array(8 * count);
  let sent = 0;
  for (const [number, beams] of beamsOf.entries()) {
    const [place, heading] = lamps[number];
    for (const beam of beams) {
      const across = unit(cross(beam.axis, [0.36, 0.48, 0.8]));
      /** @type {(turn: number, radius: number) => Vector} */
      const aside = (turn, radius) =>
        along(
          times(across, radius * Math.cos(2 * Math.PI * turn)),
          cross(beam.axis, across),
          radius * Math.sin(2 * Math.PI * turn),
        );
      for (const end = sent + beam.count; sent < end; sent++) {
        if (sent % 256 === 0) await yieldToPage();
        const u = STEPS.map((step) => (0.5 + sent * step) % 1);
        const [onLamp, cosine] = [
          aside(u[3], place[3] * Math.sqrt(u[2])),
          1 - u[0] * (1 - beam.cosine),
        ];
        let origin = add(onLamp, place);
        let direction = along(aside(u[1], Math.sqrt(1 - cosine * cosine)), beam.axis, cosine);
        let isIn = (/** @type {typeof beam} */ other) => dot(direction, other.axis) >= other.cosine;
        if (heading[3] === SUN) {
          const through = add(beam.center, aside(u[1], beam.radius * Math.sqrt(u[0])));
          direction = unit(add(beam.axis, onLamp));
          origin = along(through, direction, -2 * scene.radius);
          isIn = (other) => length(cross(minus(through, other.center), direction)) <= other.radius;
        }
        // Beams can overlap, so its density is summed over all that could have sent it.
        const density = beams.reduce(
          (sum, b) => sum + (b.count && (b === beam || isIn(b)) ? b.count / b.measure : 0),
          0,
        );
        photons.set([...origin, number, ...direction, 1 / density], 8 * sent);
      }
    }
  }
  return photons.subarray(0, 8 * sent);
}

/** Each photon's disk holds about so many others, judged by the box round its part of a k-d tree. @param {Float32Array[]} photons @param {number} neighbours */
async function radiiOf(photons, neighbours) {
  const [boxes, radii] = [new Float32Array(6 * photons.length), new Float32Array(photons.length)];
  for (const [n, photon] of photons.entries())
    for (const at of [0, 3]) boxes.set(photon.subarray(0, 3), 6 * n + at);
  /** @type {Uint32Array[]} */
  const parts = [Uint32Array.from(photons.keys())];
  for (let part = parts.pop(); part; part = parts.pop()) {
    await yieldToPage();
    const [low, high] = chunks(boxAround(part, boxes), 3);
    const [c, b, a] = minus(high, low).sort((x, y) => x - y);
    const radius = Math.sqrt(
      (a * Math.max(Math.hypot(b, c), a / 8) * neighbours) / (Math.PI * part.length),
    );
    if (part.length >= 8) for (const n of part) radii[n] = radius;
    if (part.length > neighbours) parts.push(...halves(part, boxes));
  }
  return { radii, box: boxAround(Uint32Array.from(photons.keys()), boxes) };
}

/** @param {Float32Array[]} photons four rows each @param {number} count that were sent */
export async function photonMap(photons, count) {
  if (photons.length < 16) return new Uint32Array(12);
  const { radii, box } = await radiiOf(photons, 32 * Math.max(Math.round(count ** 0.4 / 32), 1));
  const finest =
    2 *
    Math.max(radii.toSorted()[Math.floor(radii.length / 100)], 1e-6 * np.max(np.abs(box)), 1e-30);
  const [buckets, entries] = [new Uint32Array(4 * count + 1), /** @type {number[]} */ ([])];
  let [widest, levels] = [0, 0];
  for (const [n, photon] of photons.entries()) {
    if (n % 256 === 0) await yieldToPage();
    const radius = clamp(radii[n], finest / 4, finest * 2 ** (LEVELS - 2));
    const level = clamp(Math.ceil(Math.log2((2 * radius) / finest)), 0, LEVELS - 1);
    [photon[3], photon[7], widest, levels] = [
      radius,
      level,
      Math.max(widest, radius),
      Math.max(levels, level + 1),
    ];
    const [xs, ys, zs] = [73856093, 19349663, 83492791].map((prime, axis) => {
      const cells = [-radius, radius].map((side) =>
        Math.floor((photon[axis] + side) / (finest * 2 ** level)),
      );
      return [...new Set(cells)].map((cell) => Math.imul(cell, prime));
    });
    for (const mixed of xs.flatMap((x) => ys.flatMap((y) => zs.map((z) => x ^ y ^ z)))) {
      const bucket = ((mixed ^ Math.imul(level, 2654435761)) >>> 0) % (4 * count);
      entries.push(bucket, n);
      buckets[bucket]++;
    }
  }

  // A counting sort: the table says where each bucket's list starts, and the lists follow it.
  const [firstWord, lists] = [4 * (3 + 4 * photons.length), new Uint32Array(entries.length / 2)];
  for (let bucket = 1; bucket < buckets.length; bucket++) buckets[bucket] += buckets[bucket - 1];
  for (let at = 0; at < entries.length; at += 2) lists[--buckets[entries[at]]] = entries[at + 1];
  const [low, high] = chunks(box, 3);
  return joinedWords([
    Float32Array.of(...np.subtract(low, widest), finest, ...np.add(high, widest), 0),
    Uint32Array.of(firstWord, 4 * count, levels, 0),
    ...photons,
    buckets.map((start) => start + firstWord + buckets.length),
    lists,
  ]);
}
