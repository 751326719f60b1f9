// A 3D scene on the page. It moves a navigator by the interface's commands, has the player draw
// that view, and prepares the rooms in the background, one by one and the nearest first.

import { aim } from "./aiming.js";
import { Controller } from "./controller.js";
import { byId, say } from "./dom.js";
import { Guide } from "./guide.js";
import { Player } from "./player.js";
import { PortalGraph } from "./portal_graph.js";
import { axesOf, circled, distanceOf, panned, tanHalfFov, turned, zoomed } from "./poses.js";
import { tableUses } from "./tape.js";

/** @import { Runner } from "./runner.js" */

const MOST_READY = 24; // rooms; farther ones are forgotten

/** @implements {Viewer} */
export class Viewer3d {
  mostPixels = 3840 * 2160;
  space = -1;
  /** @type {Promise<void> | null} */
  preparing = null;

  /** @param {Contents} contents @param {Runner} runner @param {(error: unknown) => void} fail */
  constructor(contents, runner, fail) {
    const { layout, programs, interface: data } = contents;
    this.fail = fail;
    this.isMuseum = data.marker !== null;
    this.graph = new PortalGraph(layout, runner.archive);
    this.player = new Player(contents, this.graph, runner);
    const { pace } = programs[layout.start];
    this.navigator = new Guide(this.graph, data.values, data.startsOrbiting, pace);
    const keymaps = () =>
      data.keymaps[this.navigator.pose.space][Number(this.navigator.isOrbiting)];
    this.controller = new Controller(data, keymaps, this.commands());
  }

  /** @returns {Commands} */
  commands() {
    const { navigator, graph } = this;
    return {
      turn: (right, up) => navigator.steer(turned, right, up),
      orbit: (right, up) => navigator.steer(circled, right, up),
      pan: (right, up) => navigator.steer(panned, right, up),
      zoom: (factor) => navigator.steer(zoomed, factor, distanceOf(navigator.camera)),
      move: (x, y, z, seconds) => navigator.move([x, y, z], seconds, this.controller.values),
      take_off: () => navigator.isFlying || navigator.toggleFlying(),
      toggle_flying: () => navigator.toggleFlying(),
      toggle_orbiting: () => navigator.toggleOrbiting(),
      go_to: (space) => navigator.jump(space, this.controller.values),
      aim: () => {
        const hit = aim(graph, navigator.pose, this.controller.values);
        Object.assign(this.controller.state, hit);
        return hit !== null;
      },
      // A frame may forbid this, and then dragging still looks round.
      capture_mouse: () => Promise.resolve(byId("view").requestPointerLock()).catch(() => {}),
      release_mouse: () => document.exitPointerLock?.(),
    };
  }

  get isReady() {
    return this.player.replays.has(this.navigator.pose.space);
  }

  get isAnimated() {
    const { programs } = this.player.contents;
    return [...this.player.visibleSpaces].some(
      (n) => programs[n].is_animated || tableUses(this.graph.spaces[n].openings, "time"),
    );
  }

  /** By its name, in any case, or its number. @param {string} room */
  goToRoom(room) {
    /** @type {(name: string) => string} */
    const plain = (name) =>
      name
        .normalize()
        .toLowerCase()
        .replace(/[\s_-]+/g, " ");
    const named = this.graph.spaces.findIndex(({ name }) => plain(name) === plain(room));
    const space = named < 0 ? Number(room) - 1 : named;
    if (this.graph.spaces[space] && space !== this.space)
      this.navigator.jump(space, this.controller.values);
  }

  update() {
    const { navigator, player, controller } = this;
    navigator.followCamera(controller.values);
    const { pose, camera } = navigator;
    controller.set({ space: pose.space, eye: pose.position, right: axesOf(pose)[0] });
    controller.set({ target: camera.target, distance: distanceOf(camera) });
    if (pose.space !== this.space) this.enter(pose.space);
    this.prepareNext();
    const hasRoomArrived = [...player.awaited].some((space) => player.replays.has(space));
    return [pose, hasRoomArrived && performance.now()];
  }

  /** @param {Size} size @param {boolean} isNew @param {boolean} isInteractive */
  draw([width, height], isNew, isInteractive) {
    if (isNew) {
      // On an upright phone, the field of view is kept across the screen.
      const [{ pose }, { values }] = [this.navigator, this.controller];
      const wider = Math.max(height / width, 1);
      const fov = Math.min(
        (360 / Math.PI) * Math.atan(tanHalfFov(pose) * wider),
        Math.max(pose.fov, 100),
      );
      const view = { ...pose, fov, height: pose.height && pose.height * wider };
      const isReady = (/** @type {number} */ space) => this.player.replays.has(space);
      const cleared = this.graph.cleared(view, values, width / height, isReady);
      this.player.draw(values, cleared, isInteractive);
    }
    return !this.player.awaited.size;
  }

  prepareNext() {
    if (this.preparing) return;
    const { replays, awaited, visibleSpaces } = this.player;
    const nearest = this.graph.nearest(this.space, MOST_READY);
    const wanted = [this.space, ...awaited, ...visibleSpaces, ...nearest];
    for (const space of replays.keys()) if (!wanted.includes(space)) this.player.forget(space);
    const next = wanted.find((space) => !replays.has(space));
    if (next === undefined) return;
    this.preparing = this.player.prepare(next).then(() => {
      this.preparing = null;
    }, this.fail);
  }

  /** In a museum, the page's address follows the visitor. @param {number} space */
  enter(space) {
    const { name } = this.graph.spaces[space];
    if (this.isMuseum && this.space >= 0 && location.protocol !== "about:") {
      const link = new URLSearchParams(location.hash.slice(1));
      link.set("room", name);
      history.replaceState(null, "", `#${link}`);
    }
    this.space = space;
    document.body.dataset.space = String(space);
    say("room", this.isMuseum ? name : "");
  }
}
