// A visit to a 3D scene. Rooms are got ready one by one, the nearest first.

import { aim } from "./aiming.js";
import { Chart } from "./chart.js";
import { Controls } from "./controls.js";
import { say } from "./dom.js";
import { Guide } from "./guide.js";
import { showHelp, showKeys, showSliders, togglePanel } from "./hud.js";
import { Player } from "./player.js";
import { PortalGraph } from "./portal_graph.js";
import { tanHalfFov } from "./poses.js";
import { runTape, tableUses } from "./tape.js";

/** @import { Runner } from "./runner.js" */

const MOST_READY = 24;
const WALKING = [
  ["Touch", "on the left to walk, elsewhere to look"],
  ["Click or drag", "look round; Esc frees the mouse"],
  ["W A S D, arrows", "walk and turn; Shift sprints"],
  ["F", "fly or land; E and Q rise and sink"],
];
const ORBITING = [
  ["Drag, arrows", "go round"],
  ["Wheel, pinch", "go nearer and farther"],
  ["Right drag", "slide the view"],
];

/** @implements {Show} */
export class Visit {
  mostPixels = 3840 * 2160;
  time = 0;
  space = -1;
  /** @type {Promise<void> | null} */
  preparing = null;

  /** @param {Contents} contents @param {Runner} runner @param {(error: unknown) => void} fail */
  constructor(contents, runner, fail) {
    const { layout, programs } = contents;
    this.fail = fail;
    this.values = layout.values;
    this.graph = new PortalGraph(layout, runner.archive);
    this.player = new Player(contents, this.graph, runner);
    this.guide = new Guide(
      this.graph,
      this.moment,
      contents.isOrbiting,
      programs[layout.start].pace,
    );
    this.controls = new Controls(this.guide);
    this.chart =
      layout.cells && new Chart(layout.cells, layout.spaces, (space) => this.jump(space));
    addEventListener("keydown", (event) => this.press(event));
  }

  get moment() {
    return { ...this.values, time: this.time };
  }

  get isReady() {
    return this.player.replays.has(this.guide.pose.space);
  }

  get isAnimated() {
    const { programs } = this.player.contents;
    return [...this.player.visibleSpaces].some(
      (n) => programs[n].is_animated || tableUses(this.graph.spaces[n].openings, "time"),
    );
  }

  /** By its name, in any case, or its number. @param {string} room */
  visit(room) {
    /** @type {(name: string) => string} */
    const plain = (name) =>
      name
        .normalize()
        .toLowerCase()
        .replace(/[\s_-]+/g, " ");
    const named = this.graph.spaces.findIndex(({ name }) => plain(name) === plain(room));
    const space = named < 0 ? Number(room) - 1 : named;
    if (this.graph.spaces[space] && space !== this.space) this.jump(space);
  }

  /** @param {number} space */
  jump(space) {
    this.guide.jump(space, this.moment);
    if (document.body.dataset.panel === "plan") togglePanel("plan");
  }

  /** @param {number} seconds @param {number} time */
  update(seconds, time) {
    this.time = time;
    const [{ guide, player }, { moment }] = [this, this];
    if (this.isReady) this.controls.move(seconds, moment);
    guide.followCamera(moment);
    const { pose } = guide;
    if (pose.space !== this.space) this.enter(pose.space);
    this.chart?.show(pose, guide.camera);
    this.prepareNext();
    return [
      pose,
      this.values,
      [...player.awaited].some((space) => player.replays.has(space)) && performance.now(),
    ];
  }

  /** @param {number} _time @param {Size} size @param {boolean} isNew @param {boolean} isInteractive */
  draw(_time, [width, height], isNew, isInteractive) {
    if (isNew) {
      // On an upright phone, the field of view is kept across the screen.
      const [{ pose }, wider] = [this.guide, Math.max(height / width, 1)];
      const fov = Math.min(
        (360 / Math.PI) * Math.atan(tanHalfFov(pose) * wider),
        Math.max(pose.fov, 100),
      );
      const view = { ...pose, fov, height: pose.height && pose.height * wider };
      const isReady = (/** @type {number} */ space) => this.player.replays.has(space);
      const cleared = this.graph.cleared(view, this.moment, width / height, isReady);
      this.player.draw(this.moment, cleared, isInteractive);
    }
    return !this.player.awaited.size;
  }

  prepareNext() {
    if (this.preparing) return;
    const { replays, awaited, visibleSpaces } = this.player;
    const wanted = [
      this.space,
      ...awaited,
      ...visibleSpaces,
      ...this.graph.nearest(this.space, MOST_READY),
    ];
    for (const space of replays.keys()) if (!wanted.includes(space)) this.player.forget(space);
    const next = wanted.find((space) => !replays.has(space));
    if (next === undefined) return;
    this.preparing = this.player.prepare(next).then(() => {
      this.preparing = null;
    }, this.fail);
  }

  /** @param {number} space */
  enter(space) {
    const { name, sliders, keys } = this.graph.spaces[space];
    if (this.chart && this.space >= 0 && location.protocol !== "about:") {
      const link = new URLSearchParams(location.hash.slice(1));
      link.set("room", name);
      history.replaceState(null, "", `#${link}`);
    }
    this.space = space;
    document.body.dataset.space = String(space);
    say("room", this.chart ? name : "");
    showSliders(sliders, this.values);
    showKeys(keys, (key) => this.obey(key));
    this.writeHelp();
  }

  writeHelp() {
    const more = this.chart
      ? ["M, PgUp, PgDn", "show the plan, or go to another room"]
      : ["O", "start or stop orbiting"];
    showHelp([
      ...(this.guide.isOrbiting ? ORBITING : WALKING),
      more,
      ["R", "return to the camera"],
    ]);
  }

  /** @param {Key} key */
  obey({ tape, names, isAimed }) {
    const { pose } = this.guide;
    const aimed = isAimed ? aim(this.graph, pose, this.moment) : {};
    const changes = aimed
      ? runTape(tape, { ...this.moment, ...aimed, visitor: pose.position }).flat()
      : [];
    if (changes.every(Number.isFinite))
      for (const [n, value] of changes.entries()) this.values[names[n]] = value;
  }

  /** @param {KeyboardEvent} event */
  press(event) {
    const { guide, graph } = this;
    const isElsewhere =
      event.target instanceof HTMLInputElement || document.body.dataset.panel === "text";
    if (event.ctrlKey || event.metaKey || event.altKey || isElsewhere) return;
    const name = event.key.toLowerCase().replace("arrow", "");
    const own = graph.spaces[guide.pose.space].keys.find(({ key }) => key === name);
    const isArrow = event.key.startsWith("Arrow");
    if (own && (isArrow || !event.repeat)) this.obey(own);
    if ((own && isArrow) || this.controls.press(event.code)) event.preventDefault();

    const rooms = this.chart?.rooms.length ?? 0;
    const digit = "1234567890".indexOf(event.code.replace(/^Digit/, ""));
    /** @type {Record<string, (() => void) | undefined>} */
    const actions = {
      f: () => guide.toggleFlying(),
      o: () => guide.toggleOrbiting(),
      r: () => this.jump(rooms ? guide.pose.space : graph.layout.start),
      ...(rooms && {
        m: () => togglePanel("plan"),
        pagedown: () => this.jump((guide.pose.space + 1) % rooms),
        pageup: () => this.jump((guide.pose.space + rooms - 1) % rooms),
      }),
    };
    const action = digit >= 0 && digit < rooms ? () => this.jump(digit) : actions[name];
    if (action && !event.repeat) {
      event.preventDefault();
      action();
      this.writeHelp();
    }
  }
}
