// SHIM: import CameraController from portable.js instead.
import { CameraController } from "./portable.js";

export class Guide extends CameraController {
  /** @param {Descriptor} graph @param {Values} values @param {boolean} isOrbiting @param {number} flyingPace */
  constructor(graph, values, isOrbiting, flyingPace) {
    super(graph, values, isOrbiting);
    this.flyingPace = flyingPace;
  }
}
