// Where the page looks from: the scene's own camera, until the visitor takes over.

import { distanceOf } from "./poses.js";
import { times } from "./vectors.js";
import { Visitor } from "./visitor.js";

/** @import { Steering } from "./poses.js" */
/** @import { Suite } from "./suite.js" */

const WALKING_PACE = 2.4; // metres a second

export class Guide {
  /** @type {Visitor | null} */
  visitor = null;
  haste = 1;

  /** @param {Suite} suite @param {Values} values @param {boolean} isOrbiting @param {number} flyingPace */
  constructor(suite, values, isOrbiting, flyingPace) {
    this.suite = suite;
    this.isMuseum = suite.layout.cells !== null;
    this.isOrbiting = isOrbiting && !this.isMuseum;
    this.flyingPace = flyingPace;
    this.camera = suite.camera(values, suite.layout.start);
    this.isEnclosed = this.isMuseum || this.isIndoors(this.camera);
    this.isFlying = !this.isEnclosed;
  }

  /** @returns {Pose} */
  get pose() {
    const [view, { camera }] = [this.visitor?.view, this];
    if (!view || this.isMuseum) return view ?? camera;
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
    this.camera = this.suite.camera(values, this.pose.space);
  }

  /** @param {number} space @param {Values} values */
  jump(space, values) {
    this.camera = this.suite.camera(values, space);
    this.visitor = null;
  }

  /** @param {Steering} change @param {number} first @param {number} second */
  steer(change, first, second) {
    if (first || second) this.taken().pose = change(this.taken().pose, first, second);
  }

  /** @param {Vector} wish to the right, up and ahead, in paces @param {number} seconds @param {Values} values */
  move(wish, seconds, values) {
    if (!wish.some(Boolean) && !this.visitor) return;
    const pace = this.isEnclosed || !this.isFlying ? WALKING_PACE : this.flyingPace;
    this.taken().advance(times(wish, pace * this.haste), seconds, values);
  }

  toggleFlying() {
    if (this.isOrbiting) this.toggleOrbiting();
    this.isFlying = !this.isFlying || !this.suite.spaces[this.pose.space].moving;
    this.taken().isFlying = this.isFlying;
  }

  toggleOrbiting() {
    this.isOrbiting = !this.isOrbiting && !this.isMuseum;
    if (!this.isOrbiting && !this.isMuseum && this.isEnclosed && !this.isIndoors(this.pose))
      this.visitor = null;
  }

  taken() {
    this.visitor ??= new Visitor(this.suite, this.camera, this.isFlying, this.isEnclosed);
    return this.visitor;
  }

  /** @param {Pose} pose */
  isIndoors({ position, space }) {
    const { size } = this.suite.spaces[space];
    return (
      size?.every((side, axis) => Math.abs(position[axis] / side - (axis === 1 ? 0.5 : 0)) < 0.5) ??
      false
    );
  }
}
