// Where the page looks from: the scene's own camera, until the visitor takes over.

import { distanceOf } from "./poses.js";
import { times } from "./vectors.js";
import { Visitor } from "./visitor.js";

/** @import { Steering } from "./poses.js" */
/** @import { PortalGraph } from "./portal_graph.js" */

const WALKING_PACE = 2.4; // metres a second

export class Guide {
  /** @type {Visitor | null} */
  visitor = null;
  haste = 1;

  /** @param {PortalGraph} graph @param {Values} values @param {boolean} isOrbiting @param {number} flyingPace */
  constructor(graph, values, isOrbiting, flyingPace) {
    this.graph = graph;
    this.isMuseum = graph.layout.cells !== null;
    this.isOrbiting = isOrbiting && !this.isMuseum;
    this.flyingPace = flyingPace;
    this.values = values;
    /** The space whose camera is followed. */
    this.home = graph.layout.start;
    /** The scene's own view, or in a museum the room's. */
    this.camera = graph.camera(values, this.home);
    this.followed = graph.carriedCamera(values, this.home);
    this.isEnclosed = this.isMuseum || this.isIndoors(this.camera);
    this.isFlying = !this.isEnclosed;
  }

  /** @returns {Pose} */
  get pose() {
    const [view, { camera }] = [this.visitor?.view, this];
    if (!view || this.isMuseum) return view ?? this.followed;
    return {
      ...view,
      fov: camera.fov,
      height: camera.height && (camera.height * distanceOf(view)) / distanceOf(camera),
    };
  }

  get mode() {
    return this.isOrbiting ? "orbiting" : this.isFlying ? "flying" : "walking";
  }

  /** @param {Values} values */
  followCamera(values) {
    this.values = values;
    if (!this.visitor) this.followed = this.graph.carriedCamera(values, this.home);
    else if (this.isOrbiting) this.visitor.wait(values);
    this.camera = this.graph.camera(values, this.isMuseum ? this.pose.space : this.home);
  }

  /** @param {number} space @param {Values} values */
  jump(space, values) {
    this.home = space;
    this.visitor = null;
    this.followCamera(values);
  }

  /** @param {Steering} change @param {number} first @param {number} second */
  steer(change, first, second) {
    if (first || second) this.taken().glide(change(this.taken().pose, first, second), this.values);
  }

  /** @param {Vector} wish to the right, up and ahead, in paces @param {number} seconds @param {Values} values */
  move(wish, seconds, values) {
    if (!wish.some(Boolean) && !this.visitor) return;
    const pace = this.isEnclosed || !this.isFlying ? WALKING_PACE : this.flyingPace;
    this.taken().advance(times(wish, pace * this.haste), seconds, values);
  }

  toggleFlying() {
    if (this.isOrbiting) this.toggleOrbiting();
    this.isFlying = !this.isFlying || !this.graph.spaces[this.pose.space].moving;
    this.taken().isFlying = this.isFlying;
  }

  toggleOrbiting() {
    this.isOrbiting = !this.isOrbiting && !this.isMuseum;
    if (!this.isOrbiting && !this.isMuseum && this.isEnclosed && !this.isIndoors(this.pose))
      this.visitor = null;
  }

  taken() {
    // A portal may have tipped the camera over, and a room stands on its floor in any case.
    const up = this.isEnclosed ? [0, 1, 0] : this.graph.spaces[this.home].up;
    this.visitor ??= new Visitor(
      this.graph,
      { ...this.followed, up },
      this.isFlying,
      this.isEnclosed,
    );
    return this.visitor;
  }

  /** @param {Pose} pose */
  isIndoors({ position, space }) {
    const { size } = this.graph.spaces[space];
    return (
      size?.every((side, axis) => Math.abs(position[axis] / side - (axis === 1 ? 0.5 : 0)) < 0.5) ??
      false
    );
  }
}
