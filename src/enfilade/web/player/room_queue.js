// Decides which room is prepared next, and when: the visitor's own at once, and then behind it the
// others, the nearest first and a step in each frame. It forgets those that are far away.
//
// A GPU hardly notices a step. A software driver stops for a second to warm a pipeline, so there
// that waits for the visitor to keep still. A room is hurried if the visitor comes up to its door.

import { showProgress, showStill } from "./loading.js";

/** @import { Player } from "./player.js" */

const MAX_READY = 24; // rooms
const RESTING_TIME = 1.5; // seconds
const LONGEST_FRAME = 0.1; // seconds; after that the page was held up
const AT_THE_DOOR = 0.7; // metres

export class RoomQueue {
  space = -1;
  last = { view: "", frame: 0 };
  rested = 0; // seconds for which the visitor could have moved, and has not
  hasFailed = false;

  /** @param {Player} player @param {(error: unknown) => void} fail */
  constructor(player, fail) {
    this.player = player;
    this.fail = (/** @type {unknown} */ error) => {
      if (!this.hasFailed) fail(error);
      this.hasFailed = true;
    };
  }

  /** Once in each frame. @param {Pose} pose @param {Values} values @param {{isAnimating: boolean, isTracing: boolean}} activity */
  advance(pose, values, { isAnimating, isTracing }) {
    const { player, last } = this;
    if (this.hasFailed) return;
    if (pose.space !== this.space) this.enter(pose, values);
    const isShown = player.executors.has(this.space);
    const [now, view] = [performance.now() / 1000, JSON.stringify([pose, { ...values, time: 0 }])];
    const seconds = Math.min(now - last.frame, LONGEST_FRAME);
    this.rested = view === last.view && isShown ? this.rested + seconds : 0;
    this.last = { view, frame: now };
    if (!isShown) return this.report(this.space);

    // Only a museum has stills to stand in for the rooms that one can see.
    const { graph, awaited, visibleSpaces, preparations } = player;
    if (!graph.museum) for (const space of awaited) player.prepare(space).catch(this.fail);
    const door = this.closedDoorAt(pose, values);
    if (door !== undefined)
      player
        .preparation(door)
        .hurry((room) => room.drawn)
        .catch(this.fail);
    this.report(door);
    if (door !== undefined || isTracing) return;

    const close = [this.space, ...awaited, ...graph.neighbours(this.space)];
    const nearest = graph.nearest(this.space, MAX_READY, [...awaited]);
    const wanted = [...close, ...visibleSpaces, ...nearest];
    for (const [space, { underWay }] of preparations)
      if (!wanted.includes(space) && !underWay.size) player.forget(space);

    const next = wanted.find((space) => !preparations.get(space)?.isFinished);
    if (next === undefined) return;
    const { isSlow } = player.warmer;
    if (isSlow && isAnimating && !close.includes(next)) return; // it would stutter for minutes
    const mayWarm = !isSlow || this.rested > RESTING_TIME;
    player.preparation(next).step(mayWarm).catch(this.fail);
  }

  /** @param {Pose} pose @param {Values} values */
  enter(pose, values) {
    this.space = pose.space;
    if (this.player.executors.has(pose.space)) return;
    showStill(pose.space);
    this.player.prepareToDraw(values, pose).catch(this.fail);
  }

  /** The room that the visitor is waiting to walk into, if any. @param {Pose} pose @param {Values} values */
  closedDoorAt({ space, position, scale }, values) {
    const { graph, awaited, executors } = this.player;
    const reach = AT_THE_DOOR * scale;
    const isNear = (/** @type {Descriptor} */ link) =>
      link.covers(position, -reach) && Math.abs(link.toLocal(position)[2]) < reach;
    const isClosed = (/** @type {number} */ to) => awaited.has(to) && !executors.has(to);
    return graph.links(space, values).find((link) => isClosed(link.to) && isNear(link))?.to;
  }

  /** @param {number | undefined} space */
  report(space) {
    if (space === undefined) return showProgress("");
    const { graph, contents, runner } = this.player;
    const name = graph.museum ? ` ${graph.spaces[space].name}` : "";
    const arrival = runner.archive.arrivalOf(contents.programs[space]);
    if (arrival < 1) showProgress(`Loading${name}…`, arrival);
    else showProgress(`Preparing${name}…`, this.player.preparation(space).progress);
  }
}
