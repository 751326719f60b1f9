// The path tracer's table of light sources: the page's `trace/sources.py`, which describes its rows.

import { np } from "./python.js";
import { joinedWords } from "./trace_bvh.js";
import { add, chunks, dot, length, minus, movedBy, range, times, transposed } from "./vectors.js";

/** @import { TracedWorld } from "./trace_world.js" */
/** @import { RouteFinder } from "./portable.js" */
/** @typedef {{center: Vector, radius: number, power: number}} Light */

export const ROWS_PER_LAMP = 6;
const DARK_LAMP = [0, 0, 0, 1].map((cone) => [0, cone, 0, 0]);

/** @type {(rows: Descriptor[]) => Float32Array} */
const floatRows = (rows) => Float32Array.from(rows.flat(2));
/** @type {(parts: (Float32Array | Uint32Array)[], first: number) => number[]} */
function firstRows(parts, first) {
  const rows = [first];
  for (const [n, part] of parts.entries()) rows.push(rows[n] + part.length / 4);
  return rows;
}

/** As `light_tree` in `trace/light_trees.py`: its rows and levels, and the light in each leaf or −1. @param {Light[]} lights */
function lightTree(lights) {
  const levels = Math.ceil(Math.log2(Math.max(lights.length, 1)));
  const rows = range(1 << levels).map(() =>
    np.zeros([3, 4]).map((/** @type {Vector} */ row) => [...row]),
  );
  const whole = Math.max(np.sum(lights.map(({ power }) => power)), 1e-300);
  /** @type {(members: number[], node: number, room: number) => number[]} */
  const leavesUnder = (members, node, room) => {
    const own = members.map((n) => lights[n]);
    const power = np.sum(own.map((each) => each.power));
    const weights = own.map((each) => each.power / Math.max(power, 1e-300));
    const middle = own.reduce(
      (sum, { center }, n) => add(sum, times(center, weights[n])),
      [0, 0, 0],
    );
    const reaches = own.map(({ center, radius }) => (length(minus(center, middle)) + radius) ** 2);
    if (node > 1) {
      rows[node >> 1][node & 1] = [...middle, dot(weights, reaches) + 1e-12];
      rows[node >> 1][2][node & 1] = power / whole;
    }
    if (room === 1) return [members[0] ?? -1];
    const sides = range(3)
      .map((axis) => own.map(({ center }) => center[axis]))
      .map((each) => np.max(each) - np.min(each));
    const axis = Math.max(np.argmax(sides), 0);
    const sorted = members.toSorted((a, b) => lights[a].center[axis] - lights[b].center[axis]);
    const parts = [sorted.slice(0, room / 2), sorted.slice(room / 2)];
    return parts.flatMap((part, side) => leavesUnder(part, 2 * node + side, room / 2));
  };
  const leaves = leavesUnder(range(lights.length), 1, 1 << levels);
  return { rows: floatRows(rows), levels, leaves };
}

/** @param {TracedWorld} world */
function lampRows(world) {
  const { inTree } = world.described.sources;
  const lamps = chunks(world.parts[0], ROWS_PER_LAMP).map((rows) => rows.slice(0, 4));
  const [listed, many] = [false, true].map((is) => lamps.filter((_, n) => inTree[n] === is));
  const tree = lightTree(
    many.map(([place, , color, [outer, inner]]) => ({
      center: place.slice(0, 3),
      radius: place[3],
      power: np.sum(color.slice(0, 3)) * Math.sqrt(1 - Math.max((outer + inner) / 2, -1)),
    })),
  );
  const rows = [...listed, DARK_LAMP, ...tree.leaves.map((n) => many[n] ?? DARK_LAMP)];
  return { listed: listed.length, rows: floatRows(rows), tree };
}

/** Its corners, wound to face the front, with its CDF, its pmf and its number. @param {TracedWorld} world @param {Descriptor} emitter */
function faceRows({ geometry }, { item, faces, inMesh }) {
  const [own, area] = [geometry.described.geometries[item.geometry], np.sum(inMesh)];
  let cdf = 0;
  return range(own?.count ?? 0).flatMap((index) => {
    const [corners, face] = [geometry.corners(own, index), own.first + index * own.step];
    if (!own.table && dot(faces[index][0], geometry.cornerRows(face, 1).reduce(add)) < 0)
      corners.reverse();
    const pmf = inMesh[index] / Math.max(area, 1e-300);
    cdf += pmf;
    return [cdf - pmf, pmf + 1e-30, face].map((extra, k) => [...corners[k], extra]);
  });
}

/** The rows of one space. Its instances are told their leaves. @param {TracedWorld} world */
export async function sourceBlock(world) {
  const { emitters: traits, sky } = world.described.sources;
  const [lamps, faces, lights] = [
    lampRows(world),
    /** @type {Vector[]} */ ([]),
    /** @type {Descriptor[]} */ ([]),
  ];
  for (const [index, emitter] of (await world.emitters()).entries()) {
    if (emitter.item.isEndless) continue;
    const [[isPlain, kind], rows] = [traits[index], faceRows(world, emitter)];
    const [firstFace, area] = [faces.length, rows.length && np.sum(emitter.inMesh)];
    for (const row of rows) faces.push(row);
    for (const [copy, instance] of emitter.instances.entries()) {
      const [{ matrix, inverse, cells, volume }, given] = [
        instance,
        np.maximum(instance.radiance, 0),
      ];
      const shines = volume > 0 && (area > 0 || !rows.length);
      const radiance = times(isPlain ? given : Array(3).fill(np.max(given) || 1), +shines);
      const [low, high] = chunks(world.boxOf(instance), 3);
      const sides = transposed(matrix.slice(0, 3))
        .slice(0, 3)
        .map((axis, n) => length(axis) * (high[n] - low[n]));
      lights.push({
        instance,
        center: movedBy(matrix, times(add(low, high), 0.5)),
        radius: Math.max(...sides) / 2,
        power: np.sum(emitter.areas[copy]) * np.sum(radiance),
        floats: [
          ...inverse.slice(0, 3),
          ...matrix.slice(0, 3),
          [...radiance, area],
          [...cells[6].slice(0, 3), kind],
        ],
        words: [emitter.first + copy, firstFace, rows.length / 3, +isPlain],
      });
    }
  }
  const tree = lightTree(lights);
  const skyRows = new Float32Array((await world.geometry.runner.archive.array(sky)).buffer);
  const records = new Uint32Array(36 * tree.leaves.length);
  const parts = [lamps.rows, lamps.tree.rows, tree.rows, records, floatRows(faces), skyRows];
  const starts = firstRows(parts, 2);
  for (const [leaf, light] of tree.leaves.map((n) => lights[n]).entries()) {
    if (!light) continue;
    light.instance.leaf = leaf + 1;
    light.words[1] += starts[4];
    records.set(joinedWords([floatRows(light.floats), Uint32Array.from(light.words)]), 36 * leaf);
  }
  const header = [lamps.listed, starts[0], lamps.tree.levels, starts[1]];
  header.push(tree.levels, starts[2], starts[3], skyRows.length && starts[5]);
  return joinedWords([Uint32Array.from(header), ...parts]);
}

/** @param {Descriptor} sources @param {RouteFinder} finder @param {Map<number, Uint32Array>} blocks by space */
export function sourceTable({ routes, ends, hasMore }, finder, blocks) {
  const listed = routes.map((/** @type {number[]} */ numbers) => finder.placed(numbers));
  /** @type {Descriptor[]} */
  const far = hasMore ? finder.farLamps(listed) : [];
  const starts = firstRows([...blocks.values()], 4 * listed.length + 1);
  const firstFar = Math.ceil(starts[blocks.size] / 4);
  const firstLamp = 4 * (firstFar + far.length);
  /** @type {Matrix[]} */
  const portals = [];
  /** @type {(route: Descriptor, sources: number) => (Float32Array | Uint32Array)[]} */
  const packed = (route, sources) => {
    const firstPortal = firstLamp + 4 * far.length + 3 * portals.length;
    portals.push(...route.portals);
    return [
      floatRows(route.thereFromHere.slice(0, 3)),
      Uint32Array.of(sources, firstPortal, route.portals.length, route.keys),
    ];
  };
  const startOf = (/** @type {number} */ space) => starts[[...blocks.keys()].indexOf(space)];
  return joinedWords([
    ...range(listed.length).flatMap((n) => packed(listed[n], startOf(ends[n]))),
    Uint32Array.of(firstFar, far.length, 0, 0),
    ...blocks.values(),
    new Uint32Array(4 * (4 * firstFar - starts[blocks.size])),
    ...far.flatMap(([route], n) => packed(route, firstLamp + 4 * n)),
    floatRows(far.map(([, lamp]) => lamp)),
    floatRows(portals),
  ]);
}
