// Frame pacing and dynamic resolution. The times at which frames begin and end go in; out come
// whether the GPU can take another frame, and the scale at which it has time to draw.
//
// Frames follow the browser's animation frames, and nothing waits for the GPU. The report that a
// frame is done may come late: Firefox polls only ten times a second, and reports several together.

import { clamp } from "./vectors.js";

const FRAME_TIME = 1 / 30; // seconds that a frame should take at most
const LONGEST_LAG = 0.25; // seconds that the GPU may be behind
const MEASURING_TIME = 0.2; // seconds of frames from which their cost is estimated

export class Pacing {
  /** The fraction of the width and height that is drawn while things move. */
  scale = 1;
  /** When each frame that is not known to be done was begun. @type {number[]} */
  inFlight = [];
  maxInFlight = 2;
  /** How many were reported done since the last animation frame. */
  justDone = 0;
  /** From its beginning to the report of its end, for the latest frame. */
  latency = 0;
  /** The moving frames since the scale was last adjusted. @type {{start: number, frames: number} | null} */
  batch = null;

  get isIdle() {
    return !this.inFlight.length;
  }

  /** To be asked once in each animation frame. @param {number} now */
  hasRoom(now) {
    // Those that are reported together were not queueing, so that many more can be under way.
    if (this.justDone) this.maxInFlight = this.latency > LONGEST_LAG ? 1 : 2 * this.justDone;
    this.justDone = 0;
    const lag = this.isIdle ? 0 : now - this.inFlight[0];
    return this.inFlight.length < this.maxInFlight && lag < LONGEST_LAG;
  }

  /** Returns what to call when the frame is done. @param {number} now @param {boolean} isMoving */
  begin(now, isMoving) {
    if (isMoving) this.adjustScale(now);
    else this.batch = null;
    this.inFlight.push(now);
    return (/** @type {number} */ end) => {
      this.inFlight.shift();
      this.justDone++;
      this.latency = end - now;
    };
  }

  /** @param {number} now */
  adjustScale(now) {
    const batch = this.batch ?? { start: now, frames: 0 };
    this.batch = batch;
    if (now - batch.start >= MEASURING_TIME) {
      // A frame costs no more than the time between frames, and no more than its latency. A slow
      // display lengthens the one, and a late report the other.
      const load = Math.min((now - batch.start) / batch.frames, this.latency) / FRAME_TIME;
      // It takes some slack to step up, or the size would flicker. A heavy load takes larger steps.
      const step = load > 1.3 ? clamp(load ** -0.5, 0.6, 0.85) : load < 0.6 ? 1 / 0.85 : 1;
      this.scale = clamp(this.scale * step, 0.3, 1);
      [batch.start, batch.frames] = [now, 0];
    }
    batch.frames++;
  }
}
