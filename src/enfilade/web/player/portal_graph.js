// The portal graph of a page. `Traversal`, which is translated from `spaces/traversal.py`, moves eyes
// among the links. This answers its questions from the page's data, as `spaces/portal_graph.py` does
// from the scene.

import { Obstacles } from "./obstacles.js";
import { LINK_ROWS, linksFrom, Pose, Traversal } from "./portable.js";
import { runTable, runTape } from "./tape.js";
import { chunks, range } from "./vectors.js";

/** @import { Archive } from "./archive.js" */
/** @import { PortalLink } from "./portable.js" */

/** An input that has rows has one for each moment. @type {(batch: Record<string, Descriptor>, count: number) => Values[]} */
function momentsOf(batch, count) {
  const changing = Object.keys(batch).filter((name) => Array.isArray(batch[name][0]));
  return range(count).map((n) => ({
    ...batch,
    ...Object.fromEntries(changing.map((name) => [name, batch[name][n]])),
  }));
}

export class PortalGraph extends Traversal {
  /** @type {number[]} */
  closed = [];
  /** Of the spaces that can be entered yet. @type {Map<number, Obstacles>} */
  opened = new Map();
  /** @type {Map<number, {key: string, links: PortalLink[]}>} */
  known = new Map();

  /** @param {Layout} layout @param {Archive} archive */
  constructor(layout, archive) {
    super();
    this.spaces = layout.spaces;
    this.start = layout.start;
    this.depth = layout.depth;
    this.museum = layout.isMuseum;
    this.layout = layout;
    this.archive = archive;
  }

  /** @param {number} space */
  async unpack(space) {
    const { archive, spaces, layout } = this;
    const { buffer } = await archive.array(await archive.open(spaces[space].triangles));
    return new Obstacles(spaces[space], new Float32Array(buffer), layout.proxies);
  }

  /** @param {number} space @param {Obstacles} obstacles which `unpack` gave */
  open(space, obstacles) {
    this.opened.set(space, obstacles);
  }

  /** @param {number} space */
  close(space) {
    this.opened.delete(space);
  }

  /** @param {number} space @param {Values} values */
  links(space, values) {
    const { openings } = this.spaces[space];
    const rows = runTable(openings, values);
    const key = openings.families.length ? rows.join() : "";
    let known = this.known.get(space);
    if (known?.key !== key) known = { key, links: linksFrom(chunks(rows, LINK_ROWS)) };
    this.known.set(space, known);
    return known.links;
  }

  /** @param {number} space @param {Values} batch @param {number} count */
  linkRows(space, batch, count) {
    const { openings } = this.spaces[space];
    if (!openings.families.length) return Array(count).fill(chunks(openings.fixed, LINK_ROWS));
    return momentsOf(batch, count).map((values) => chunks(runTable(openings, values), LINK_ROWS));
  }

  /** @param {Values} values @param {number} space */
  ownCamera(values, space) {
    const [position, target, up, lens, isOrthographic] = runTape(this.spaces[space].camera, values);
    const pose = Pose.of(position, target, up, lens, isOrthographic);
    return Object.assign(pose, { space });
  }

  /** @param {number} space @param {Values} batch @param {number} count */
  cameraPositions(space, batch, count) {
    const { path } = /** @type {Course} */ (this.course(space));
    return momentsOf(batch, count).map((values) => runTape(path, values)[0]);
  }

  /** Until a space is open, nothing is in the way there. @param {number} space */
  obstacles(space) {
    const none = () => new Obstacles(this.spaces[space], new Float32Array(), [[], []]);
    return this.opened.get(space) ?? none();
  }

  course = (/** @type {number} */ space) => this.spaces[space].course;
  up = (/** @type {number} */ space) => this.spaces[space].up;
  roomSize = (/** @type {number} */ space) => this.spaces[space].size;
  occluders = (/** @type {number} */ space) => this.spaces[space].occluders;
  neighbours = (/** @type {number} */ space) => this.spaces[space].neighbours;
  canEnter = (/** @type {number} */ space) => this.opened.has(space);

  /** @param {number} space */
  canLand(space) {
    return this.spaces[space].moving !== null;
  }
}
