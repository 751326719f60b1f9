// A 3D scene on the page. It joins the interface to a camera controller, has the player draw
// that view, and keeps the queue of rooms moving.

import { byId, say } from "./dom.js";
import { framed } from "./framing.js";
import { folded } from "./links.js";
import { Player } from "./player.js";
import { CameraController, connect, observe } from "./portable.js";
import { PortalGraph } from "./portal_graph.js";
import { RoomQueue } from "./room_queue.js";

/** @import { Controller } from "./portable.js" */
/** @import { Runner } from "./runner.js" */

/** @implements {Viewer} */
export class Viewer3d {
  maxPixels = 3840 * 2160;
  space = -1;

  /** @param {Contents} contents @param {Controller} controller @param {Runner} runner @param {(error: unknown) => void} fail */
  constructor(contents, controller, runner, fail) {
    const { layout, programs, values, startsOrbiting } = contents;
    this.fail = fail;
    this.graph = new PortalGraph(layout, runner.archive);
    this.player = new Player(contents, this.graph, runner);
    this.queue = new RoomQueue(this.player, fail);
    this.view = new CameraController(this.graph, values, startsOrbiting);
    this.view.flyingPace = programs[layout.start].pace;
    this.controller = controller;
    connect(controller, this.view);
    Object.assign(controller.commands, {
      // A frame may forbid this, and then dragging still looks round.
      capture_mouse: () => Promise.resolve(byId("view").requestPointerLock()).catch(() => {}),
      release_mouse: () => document.exitPointerLock?.(),
    });
  }

  get isReady() {
    return this.player.executors.has(this.view.pose.space);
  }

  get isAnimated() {
    const [{ programs }, { spaces }] = [this.player.contents, this.graph];
    const moves = (/** @type {number} */ n) => programs[n].isAnimated || spaces[n].isAnimated;
    return [...this.player.visibleSpaces].some(moves);
  }

  /**
   * By its name, in any case, or its number; "" is the start. Returns whether there is such a room.
   * @param {string} room
   */
  goToRoom(room) {
    const named = this.graph.spaces.findIndex(({ name }) => folded(name) === folded(room));
    const space = !room ? this.graph.start : named < 0 ? Number(room) - 1 : named;
    if (!this.graph.spaces[space]) return false;
    if (!room || space !== this.space) this.view.jump(space, this.controller.values);
    return true;
  }

  update() {
    const { view, player, controller } = this;
    view.followCamera(controller.values);
    observe(controller, view);
    const { pose } = view;
    if (pose.space !== this.space) this.enter(pose.space);
    const isAnimating = this.isAnimated && !controller.isPaused;
    const isTracing = Boolean(controller.state["@tracing"]);
    this.queue.advance(pose, controller.values, { isAnimating, isTracing });
    return [pose, player.arrivals];
  }

  /** The pose from which a picture of this size is drawn. @param {Size} size @returns {Pose} */
  posed(size) {
    const isReady = (/** @type {number} */ space) => this.player.executors.has(space);
    const pose = framed(this.view.pose, size);
    return this.graph.cleared(pose, this.controller.values, size[0] / size[1], isReady);
  }

  /** @param {Size} size @param {boolean} isNew @param {boolean} isInteractive */
  draw(size, isNew, isInteractive) {
    if (isNew) this.player.draw(this.controller.values, this.posed(size), isInteractive);
    // A museum does not wait for the rooms beyond its doors, which stills stand in for.
    const isWhole = !this.player.awaited.size;
    document.body.dataset.doorways = isWhole ? "live" : "stills";
    return isWhole || this.graph.museum;
  }

  /** In a museum, the page's address follows the visitor. @param {number} space */
  enter(space) {
    const { name } = this.graph.spaces[space];
    if (this.graph.museum && this.space >= 0 && location.protocol !== "about:") {
      const link = new URLSearchParams(location.hash.slice(1));
      link.set("room", name);
      history.replaceState(null, "", `#${link}`);
    }
    this.space = space;
    document.body.dataset.space = String(space);
    say("room", this.graph.museum ? name : "");
  }
}
