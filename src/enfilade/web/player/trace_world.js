// One space at one moment, for a tracer: the page's `trace/world.py`. From a table of expressions come
// the instances, the TLAS over them, the lamps, and the emitters that Whitted's tracer samples.

import { linkKey, linkRows } from "./portable.js";
import { np } from "./python.js";
import { packInputs } from "./runner.js";
import { runTable, runTape } from "./tape.js";
import { buildBvh, joinedWords, NOTHING, nodeOver, yieldToPage } from "./trace_bvh.js";
import {
  chunks,
  cross,
  dot,
  length,
  minus,
  movedBy,
  range,
  times,
  transposed,
  unit,
} from "./vectors.js";

/** @import { TracedGeometry } from "./trace_geometry.js" */
/** @import { PortalLink } from "./portable.js" */
/** @typedef {{item: Descriptor, matrix: Matrix, inverse: Matrix, volume: number, cells: Vector[], tint: Vector, radiance: Vector, leaf: number}} Instance */

const [CELL_ROWS, INSTANCE_WORDS, MAX_LISTED, DEEPEST_MEDIA] = [7, 52, 16, 6];

/** Of an affine matrix, with the size of its determinant. One that has none is 0. @param {Matrix} matrix */
function inverted(matrix) {
  const [x, y, z, shift] = transposed(matrix.slice(0, 3));
  const determinant = dot(x, cross(y, z));
  if (!(Math.abs(determinant) > 1e-45)) return { inverse: np.eye(4), volume: 0 };
  const rows = [cross(y, z), cross(z, x), cross(x, y)].map((row) => times(row, 1 / determinant));
  const inverse = [...rows.map((row) => [...row, -dot(row, shift)]), [0, 0, 0, 1]];
  return { inverse, volume: Math.abs(determinant) };
}

/** The centre of a box under a matrix, and half the sides of the box round that. @param {Matrix} matrix @param {Vector} box */
export function placedBox(matrix, box) {
  const [low, high] = chunks(box, 3);
  const halves = times(minus(high, low), 0.5);
  const center = movedBy(matrix, minus(high, halves));
  return [center, matrix.slice(0, 3).map((row) => dot(halves, row.map(Math.abs)))];
}

export class TracedWorld {
  /** @type {Instance[]} */
  instances = [];
  /** The lamps' rows, the media's, and those of balls that shade a lightmap. @type {Vector[][]} */
  parts = [];
  /** @type {Values} */
  values = {};
  topRoot = NOTHING;

  /** @param {Descriptor} described by `traced_world.py` @param {TracedGeometry} geometry */
  constructor(described, geometry) {
    this.described = described;
    this.geometry = geometry;
  }

  /** Its geometry must be up to date. @param {Values} values */
  async update(values) {
    const { items, table, parts } = this.described;
    const rows = runTable(table, values);
    const [cells, ...others] = parts.map((/** @type {number} */ count) => rows.splice(0, count));
    const originals = chunks(cells.splice(CELL_ROWS * items.length), 4).map(transposed);
    [this.values, this.parts, this.instances] = [values, others, []];
    for (const item of items) {
      const own = cells.splice(0, CELL_ROWS);
      const radiance = item.isEmissive ? rows.splice(0, 1)[0].slice(0, 3) : [];
      const inner = item.copies && originals.shift();
      const copies =
        item.copies &&
        new Float32Array(await this.geometry.runner.read(item.copies, 64 * item.count));
      for (let number = 0; number < item.count; number++) {
        let [matrix, tint] = [transposed(own.slice(0, 4)), [1, 1, 1, 1]];
        if (copies) {
          await yieldToPage();
          const copy = chunks([...copies.subarray(16 * number, 16 * number + 16)], 4);
          [tint] = copy.splice(3, 1, [0, 0, 0, 1]);
          matrix = np.matmul(np.matmul(matrix, copy), inner);
        }
        this.instances.push({
          item,
          matrix,
          ...inverted(matrix),
          cells: own,
          tint,
          radiance,
          leaf: 0,
        });
      }
    }
  }

  /** In mesh space, once it is uploaded. @param {Instance} instance @returns {Vector} */
  boxOf({ item }) {
    return this.geometry.built[item.geometry]?.box ?? item.box.flat();
  }

  /** For each face of an emitter, vectors whose lengths add up to its area. @param {Descriptor} item @returns {Vector[][]} */
  faceAreas(item) {
    const geometry = this.geometry.described.geometries[item.geometry];
    if (!geometry) return [item.areas];
    return range(geometry.count).map((index) => {
      const [a, b, c] = this.geometry.corners(geometry, index);
      if (!geometry.table) return [times(cross(minus(b, a), minus(c, a)), 0.5)];
      return np.eye(3).map((axis) => times(axis, tubeArea(length(minus(c, a)), b[0], b[1]) / 3));
    });
  }

  /** Each emissive item, with its instances and the area that each of their faces has there. */
  async emitters() {
    const found = [];
    for (const [item, instances] of Map.groupBy(this.instances, (each) => each.item)) {
      if (!item.isEmissive) continue;
      const [faces, areas] = [this.faceAreas(item), /** @type {Vector[]} */ ([])];
      for (const { inverse, volume } of instances) {
        await yieldToPage();
        const columns = transposed(inverse.slice(0, 3)).slice(0, 3);
        /** @type {(vector: Vector) => number} */
        const stretched = (vector) => volume * length(columns.map((column) => dot(vector, column)));
        areas.push(faces.map((vectors) => np.sum(vectors.map(stretched)) + 1e-30));
      }
      const inMesh = faces.map((vectors) => np.sum(vectors.map(length)));
      found.push({
        item,
        instances,
        faces,
        areas,
        inMesh,
        first: this.instances.indexOf(instances[0]),
      });
    }
    return found;
  }

  /** As `Emitters.table`: half of the rays go by power, and half equally to each item. */
  async emitterTable() {
    const emitters = await this.emitters();
    const totals = emitters.map(({ areas }) => np.sum(areas));
    const powers = emitters.map(
      ({ instances }, n) => totals[n] * np.sum(np.maximum(instances[0].radiance, 0)) + 1e-60,
    );
    let cdf = 0;
    return joinedWords(
      emitters.flatMap(({ item, areas, inMesh, first }, n) => {
        const pdf = (powers[n] / np.sum(powers) + 1 / powers.length) / 2 / totals[n];
        const { first: face = 0, step = 1 } =
          this.geometry.described.geometries[item.geometry] ?? {};
        return areas.flatMap((own, copy) =>
          own.flatMap((area, index) => {
            cdf += area * pdf;
            return [
              Float32Array.of(cdf, inMesh[index] + 1e-30),
              Uint32Array.of(first + copy, face + index * step),
            ];
          }),
        );
      }),
    );
  }

  /** @param {PortalLink[]} links that are open @param {Descriptor[]} spaces @param {number} space */
  async upload(links, spaces, space) {
    const { geometry, described } = this;
    const [{ runner }, { bindings, inputs }, [lamps, media, balls]] = [
      geometry,
      described,
      this.parts,
    ];
    await geometry.upload();
    runner.writeRows(bindings.tlas_nodes, joinedWords(await this.topLevel()));
    runner.writeRows(
      bindings.instances,
      joinedWords([await this.records(), Float32Array.from(media.flat())]),
    );
    if (!described.sources) runner.writeRows(bindings.emitters, await this.emitterTable());
    runner.write(inputs.buffer, packInputs(inputs, this.values));
    runner.write(bindings.lamps, Float32Array.from(lamps.flat()));
    runner.write(bindings.occluders, Float32Array.from(balls.flat()));

    const { frame, linkNumbers } = spaces[space];
    const portals = new Float32Array(36 * linkNumbers.length);
    for (const link of links) {
      const [first, back] = [
        linkNumbers.indexOf(link.number),
        spaces[link.to].linkNumbers.indexOf(link.number ^ 1),
      ];
      portals.set(linkRows(link, frame).flat(), 36 * first);
      new Uint32Array(portals.buffer).set([linkKey(link.number), link.to, back], 36 * first + 16);
    }
    runner.writeRows(bindings.links, portals);
  }

  /** As `INSTANCE` in `trace/instances.py`. */
  async records() {
    const flags = new Uint32Array(
      (await this.geometry.runner.archive.array(this.described.flags)).buffer,
    );
    const floats = new Float32Array(INSTANCE_WORDS * this.instances.length);
    const words = new Uint32Array(floats.buffer);
    for (const [
      number,
      { item, matrix, inverse, volume, cells, tint, leaf },
    ] of this.instances.entries()) {
      await yieldToPage();
      const [[root, ...material], [scale, offset, parameters]] = [item.words, cells.slice(4)];
      const rows = [
        scale,
        [...offset.slice(0, 3), leaf],
        parameters,
        ...transposed(inverse),
        ...transposed(matrix),
        tint,
      ];
      words.set(
        [volume && flags[number], this.geometry.built[item.geometry]?.root ?? root, ...material],
        INSTANCE_WORDS * number,
      );
      floats.set(rows.flat(), INSTANCE_WORDS * number + 4);
    }
    return words;
  }

  /** The TLAS's nodes. A few instances are only listed, four to a node. */
  async topLevel() {
    const [boxes, { firstBounded }] = [new Float32Array(6 * this.instances.length), this.described];
    for (const [number, instance] of this.instances.entries()) {
      await yieldToPage();
      const [center, halves] = placedBox(instance.matrix, this.boxOf(instance));
      const reach = halves.map(
        (half, axis) => half + 3e-7 * (half + Math.abs(center[axis])) + 1e-20,
      );
      boxes.set([...minus(center, reach), ...np.add(center, reach)], 6 * number);
    }
    const bounded = range(this.instances.length).slice(firstBounded);
    const isShown = (/** @type {number} */ n) =>
      this.instances[n]?.volume > 0 && boxes[6 * n] <= boxes[6 * n + 3];
    if (bounded.length <= MAX_LISTED) {
      const listed = range(MAX_LISTED).map((n) => Uint32Array.of(firstBounded + n).filter(isShown));
      return chunks(listed, 4).map((children) => nodeOver(children, boxes));
    }
    /** @type {Uint32Array[]} */
    const nodes = [];
    this.topRoot = await buildBvh(
      Uint32Array.from(bounded.filter(isShown)),
      boxes,
      nodes,
      1,
      ([n]) => n,
    );
    return nodes;
  }

  /** As `Media.around`: the solids that a point is in, two to a word. @param {Vector} point */
  mediaAround(point) {
    /** @type {(instance: Instance) => boolean} */
    const contains = (instance) => {
      const [{ item, inverse }, box] = [instance, this.boxOf(instance)];
      const local = movedBy(inverse, point);
      if (!item.isEndless && local.some((x, axis) => x <= box[axis] || x >= box[axis + 3]))
        return false;
      if (item.inside) return runTape(item.inside, { ...this.values, "@mesh": local })[0][0] > 0;
      const geometry = this.geometry.described.geometries[item.geometry];
      if (!geometry || geometry.table) return false;
      // The winding number, as in `scene/mesh.py`.
      const angles = range(geometry.count).map((index) => {
        const [a, b, c] = this.geometry.corners(geometry, index).map((p) => unit(minus(p, local)));
        return Math.atan2(dot(a, cross(b, c)), 1 + dot(a, b) + dot(b, c) + dot(c, a));
      });
      return np.sum(angles) > Math.PI;
    };
    /** @type {number[]} */
    const media = this.described.media;
    const inside = media
      .flatMap((n, k) => (contains(this.instances[n]) ? [k + 1] : []))
      .slice(-DEEPEST_MEDIA);
    return range(3).map((n) => (inside[n] ?? 0) + 65536 * (inside[n + 3] ?? 0));
  }
}

/** As `tube_areas` in `scene/tubes.py`. The radii of flat ends are negative. @type {(long: number, a: number, b: number) => number} */
function tubeArea(long, a, b) {
  if (a + b < 0) return Math.PI * (a * a + b * b - (a + b) * Math.hypot(long, a - b));
  const sine = np.clip((a - b) / Math.max(long, 1e-18), -1, 1);
  return (
    Math.PI * (2 * a * a * (1 + sine) + 2 * b * b * (1 - sine) + (a + b) * long * (1 - sine * sine))
  );
}
