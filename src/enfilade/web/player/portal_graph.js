// Spaces and the links between them: the twin of `spaces/portal_graph.py`.

import { CameraPath } from "./camera_paths.js";
import { Obstacles } from "./obstacles.js";
import { PortalLink } from "./portal_links.js";
import { carried, poseFrom } from "./poses.js";
import { setbackOf } from "./setbacks.js";
import { runTable, runTape } from "./tape.js";
import { column, length, minus, movedBy } from "./vectors.js";

/** @import { Archive } from "./archive.js" */

export class PortalGraph {
  /** Of the spaces that can be entered yet. @type {Map<number, Obstacles>} */
  obstacles = new Map();
  /** @type {Map<number, {key: string, links: PortalLink[]}>} */
  known = new Map();

  /** @param {Layout} layout @param {Archive} archive */
  constructor(layout, archive) {
    this.layout = layout;
    this.spaces = layout.spaces;
    this.archive = archive;
    this.paths = this.spaces.map(
      ({ course }, space) => course && new CameraPath(course, space, this),
    );
  }

  /** @param {number} space */
  async open(space) {
    const bytes = await this.archive.array(this.spaces[space].triangles);
    this.obstacles.set(
      space,
      new Obstacles(this.spaces[space], new Float32Array(bytes.buffer), this.layout.standIns),
    );
  }

  /** @param {Values} values @param {number} space */
  camera(values, space) {
    return poseFrom(runTape(this.spaces[space].camera, values), space);
  }

  /** A space's camera, which portals may have carried to another. @param {Values} values @param {number} space */
  carriedCamera(values, space) {
    const pose = this.camera(values, space);
    return this.paths[space]?.carry(pose, values) ?? pose;
  }

  /**
   * An orthographic view, set back until it cuts nothing. One that is half-way out of a portal is
   * still drawn from the entry's side.
   * @param {Pose} given @param {Values} values @param {number} aspect @param {(space: number) => boolean} isReady
   */
  cleared(given, values, aspect, isReady) {
    if (given.height === null) return given;
    const exit = this.links(given.space, values).find(
      (link) => link.isBeingLeft(given, aspect) && isReady(link.to),
    );
    const pose = exit ? carried(given, exit.onward, exit.to) : given;
    /** @type {(link: PortalLink) => boolean} */
    const isEntry = (link) =>
      !!exit && length(minus(link.center, column(exit.exit, 3))) < 1e-6 * link.half[1];
    const setbacks = this.links(pose.space, values)
      .filter((link) => link.faces(pose.position) || isEntry(link))
      .map((link) => link.setback(pose, aspect));
    const { occluders } = this.spaces[pose.space];
    return { ...pose, setback: Math.max(setbackOf(occluders, pose, aspect), ...setbacks) };
  }

  /** They are the very same objects for as long as they stay still. @param {number} space @param {Values} values */
  links(space, values) {
    const { openings, neighbours } = this.spaces[space];
    const rows = runTable(openings, values);
    const key = openings.families.length ? rows.join() : "";
    let known = this.known.get(space);
    if (known?.key !== key) {
      const links = neighbours.map(
        (to, n) => new PortalLink(n, rows.slice(12 * n, 12 * n + 12), to),
      );
      known = { key, links: links.filter((link) => link.isOpen) };
      this.known.set(space, known);
    }
    return known.links;
  }

  /** Where the visitor is in each space within sight. @param {Pose} pose @param {Values} values */
  visitors(pose, values) {
    const found = new Map([[pose.space, pose.position]]);
    let edge = [...found];
    for (let crossings = 0; crossings <= this.layout.depth; crossings++) {
      const ways = edge.flatMap(([space, eye]) =>
        this.links(space, values).map((link) => ({ link, eye })),
      );
      /** @type {(way: typeof ways[0]) => number} */
      const gap = ({ link, eye }) => length(minus(link.center, eye));
      ways.sort(
        (a, b) => Number(b.link.faces(b.eye)) - Number(a.link.faces(a.eye)) || gap(a) - gap(b),
      );
      edge = [];
      for (const { link, eye } of ways) {
        if (found.has(link.to)) continue;
        edge.push([link.to, movedBy(link.onward, eye)]);
        found.set(...edge[edge.length - 1]);
      }
    }
    return found;
  }

  /** By the number of doors to them. @param {number} here @param {number} most */
  nearest(here, most) {
    const found = new Set([here]);
    for (const space of found) for (const next of this.spaces[space].neighbours) found.add(next);
    return [...found].slice(0, most);
  }
}
