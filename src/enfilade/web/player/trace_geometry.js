// A space's meshes, balls and tubes for the tracers, as `trace/acceleration.py` has them. They are read
// back from the rasteriser's own buffers, after its deformers have run.

import { packInputs } from "./runner.js";
import { boxAround, buildBvh, joinedWords, yieldToPage } from "./trace_bvh.js";
import { range } from "./vectors.js";

/** @import { Runner } from "./runner.js" */

export class TracedGeometry {
  rows = new Float32Array();
  faces = new Uint32Array();
  /** Those of what never changes come first, and are kept. @type {Record<string, Uint32Array[]>} */
  trees = { nodes: [], leaves: [] };
  /** Of each geometry. @type {{root: number, box: Vector}[]} */
  built = [];
  isUploaded = false;

  /** @param {Descriptor} described by `SharedGeometry` in `traced_world.py` @param {Runner} runner */
  constructor(described, runner) {
    this.described = described;
    this.runner = runner;
  }

  /** @param {Values} values */
  async update(values) {
    const { runner, described } = this;
    const { inputs, updates, pooling, geometries, vertices, faces } = described;
    await runner.prepare(described);
    if (updates.length) runner.write(inputs.buffer, packInputs(inputs, values));
    for (const command of updates) {
      if (command.kind === "Playback") runner.play(command, Number(values.time));
      else runner.run([command]);
    }
    runner.run(pooling);
    if (this.rows.length && !geometries.some((/** @type {Descriptor} */ g) => g.changes)) return;

    const [moreRows, moreFaces] = await Promise.all(
      described.others.map(runner.archive.array, runner.archive),
    );
    const tables = geometries.filter((/** @type {Descriptor} */ each) => each.table);
    const [ownRows, ownFaces, ...tableRows] = await Promise.all([
      ...[vertices, faces].map(({ buffer, size }) => runner.read(buffer, size)),
      ...tables.map((/** @type {Descriptor} */ g) => runner.read(g.table, 16 * g.count * g.step)),
    ]);
    /** @type {(...parts: ArrayBuffer[]) => Uint32Array<ArrayBuffer>} */
    const joined = (...parts) => joinedWords(parts.map((part) => new Uint32Array(part)));
    this.rows = new Float32Array(joined(ownRows, moreRows.buffer, ...tableRows).buffer);
    this.faces = joined(ownFaces, moreFaces.buffer);
    this.isUploaded = false;
  }

  /** Of a mesh's face, one row of each corner. @param {number} face */
  cornerRows(face, row = 0) {
    const { rowsPerVertex } = this.described;
    const first = (/** @type {number} */ k) => 4 * (rowsPerVertex * this.faces[3 * face + k] + row);
    return [0, 1, 2].map(first).map((at) => [this.rows[at], this.rows[at + 1], this.rows[at + 2]]);
  }

  /** For a ball or a tube: one end, its radii, and its other end. @param {Descriptor} geometry @param {number} index */
  corners({ first, step, table }, index) {
    const face = first + index * step;
    if (!table) return this.cornerRows(face);
    const [start, end] = [face, face + (step >> 1) - 1].map((row) => this.rows.subarray(4 * row));
    return [
      [start[0], start[1], start[2]],
      [start[3], end[3], 0],
      [end[0], end[1], end[2]],
    ];
  }

  /** Build the BLASes, and give the device all the tables. */
  async upload() {
    if (this.isUploaded) return;
    const { geometries, views } = this.described;
    for (const index of range(geometries.length))
      if (!geometries[index].changes)
        this.built[index] ??= await this.build(geometries[index], this.trees);
    const trees = { nodes: [...this.trees.nodes], leaves: [...this.trees.leaves] };
    for (const index of range(geometries.length))
      if (geometries[index].changes) this.built[index] = await this.build(geometries[index], trees);

    const faces = new Uint32Array((4 * this.faces.length) / 3);
    for (let corner = 0; corner < this.faces.length; corner++)
      faces[corner + Math.floor(corner / 3)] = this.faces[corner];
    this.runner.writeRows(views.vertices, this.rows);
    this.runner.writeRows(views.faces, faces);
    this.runner.writeRows(views.blas_nodes, joinedWords(trees.nodes));
    this.runner.writeRows(views.blas_leaves, joinedWords(trees.leaves));
    this.isUploaded = true;
  }

  /** @param {Descriptor} geometry @param {Record<string, Uint32Array[]>} trees */
  async build(geometry, { nodes, leaves }) {
    const [boxes, shown] = [new Float32Array(6 * geometry.count), /** @type {number[]} */ ([])];
    for (let index = 0; index < geometry.count; index++) {
      if (index % 1024 === 0) await yieldToPage();
      const [a, b, c] = this.corners(geometry, index);
      const radius = geometry.table ? Math.max(Math.abs(b[0]), Math.abs(b[1])) : 0;
      const middle = geometry.table ? a : b;
      let size = 0;
      for (let axis = 0; axis < 3; axis++) {
        const low = Math.min(a[axis], middle[axis], c[axis]) - radius;
        const high = Math.max(a[axis], middle[axis], c[axis]) + radius;
        const margin = 3e-7 * Math.max(-low, high) + 1e-20;
        [boxes[6 * index + axis], boxes[6 * index + axis + 3]] = [low - margin, high + margin];
        size += high - low;
      }
      if (size > 0) shown.push(index);
    }

    /** Four faces side by side. @param {Uint32Array} members */
    const addLeaf = (members) => {
      const leaf = new Float32Array(40);
      const words = new Uint32Array(leaf.buffer);
      for (let k = 0; k < 4; k++) {
        const index = members[Math.min(k, members.length - 1)];
        const corners = this.corners(geometry, index);
        for (let n = 0; n < 9; n++) leaf[4 * n + k] = corners[Math.floor(n / 3)][n % 3];
        words[36 + k] = geometry.first + index * geometry.step;
      }
      return leaves.push(words) - 1;
    };
    const members = Uint32Array.from(shown);
    return {
      box: boxAround(members, boxes),
      root: await buildBvh(members, boxes, nodes, 4, addLeaf),
    };
  }

  /** Free the device's copy. */
  forget() {
    this.runner.dropWithUsers(Object.values(this.described.views).map((view) => view.texture));
  }
}
