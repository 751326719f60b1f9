// Keys, the mouse and fingers in a 3D scene, turned into steps and turns.

import { byId } from "./dom.js";
import { circled, distanceOf, panned, turned, zoomed } from "./poses.js";
import { clamp, length, minus, times } from "./vectors.js";

/** @import { Guide } from "./guide.js" */

// A factor; degrees a second; degrees a pixel, twice; and the pixels of a stick's full push.
const [SPRINT, TURN, LOOK, DRAG, STICK] = [4, 80, 0.12, 0.35, 50];
// Keys that move are known by their place, so that they form the same cross on every keyboard.
const AXES = [
  ["KeyD", "KeyA"],
  ["KeyE", "KeyQ"],
  ["KeyW", "KeyS"],
  ["ArrowRight", "ArrowLeft"],
  ["ArrowUp", "ArrowDown"],
];

export class Controls {
  /** @type {Set<string>} */
  held = new Set();
  /** Since the last frame, so that a tap between two still counts. @type {Set<string>} */
  tapped = new Set();
  /** @type {Map<number, {start: Vector, now: Vector, isStick: boolean}>} */
  pointers = new Map();

  /** @param {Guide} guide */
  constructor(guide) {
    this.guide = guide;
    const view = byId("view");
    addEventListener("keyup", (event) => this.held.delete(event.code));
    addEventListener("blur", () => this.held.clear());
    view.addEventListener("pointerdown", (event) => this.touch(event));
    view.addEventListener("pointermove", (event) => this.drag(event));
    for (const name of /** @type {const} */ (["pointerup", "pointercancel"])) {
      view.addEventListener(name, (event) => this.release(event));
    }
    view.addEventListener("wheel", (event) => this.wheel(event), { passive: false });
  }

  /** Returns whether the key is one that moves. @param {string} code */
  press(code) {
    this.held.add(code);
    this.tapped.add(code);
    return AXES.flat().includes(code);
  }

  /** @param {number} seconds @param {Values} values */
  move(seconds, values) {
    const [{ guide }, down] = [this, new Set([...this.held, ...this.tapped])];
    this.tapped.clear();
    const haste = down.has("ShiftLeft") || down.has("ShiftRight") ? SPRINT : 1;
    const [right, up, ahead, turn, tilt] = AXES.map(
      ([more, less]) => haste * (Number(down.has(more)) - Number(down.has(less))),
    );
    guide.steer(guide.isOrbiting ? circled : turned, TURN * turn * seconds, TURN * tilt * seconds);
    if (guide.isOrbiting) {
      guide.steer(panned, 0.6 * right * seconds, 0.6 * up * seconds);
      this.zoom(ahead * seconds);
      return;
    }
    if (up && !guide.isFlying) guide.toggleFlying();
    const stick = [...this.pointers.values()].find((pointer) => pointer.isStick);
    const [x, y] = stick
      ? minus(stick.now, stick.start).map((offset) => clamp(offset / STICK, -1.3, 1.3))
      : [];
    guide.move(
      stick ? [x, 0, -y] : times([right, up, ahead], right && ahead ? Math.SQRT1_2 : 1),
      seconds,
      values,
    );
  }

  /** @param {number} amount */
  zoom(amount) {
    if (amount) this.guide.steer(zoomed, Math.exp(-amount), distanceOf(this.guide.camera));
  }

  /** A finger on the left of the picture is a stick that walks. @param {PointerEvent} event */
  touch(event) {
    if (document.pointerLockElement) return;
    const start = [event.clientX, event.clientY];
    const isStick =
      event.pointerType === "touch" && !this.guide.isOrbiting && start[0] < 0.4 * innerWidth;
    this.pointers.set(event.pointerId, { start, now: start, isStick });
    byId("view").setPointerCapture(event.pointerId);
    if (isStick)
      Object.assign(byId("stick").style, {
        display: "block",
        left: `${start[0]}px`,
        top: `${start[1]}px`,
      });
  }

  /** A click captures the mouse. Where a frame forbids that, dragging still looks round. @param {PointerEvent} event */
  release(event) {
    const pointer = this.pointers.get(event.pointerId);
    this.pointers.delete(event.pointerId);
    if (pointer?.isStick) byId("stick").style.display = "";
    const isClick =
      pointer && event.pointerType === "mouse" && length(minus(pointer.now, pointer.start)) < 4;
    if (isClick && !this.guide.isOrbiting)
      byId("view")
        .requestPointerLock()
        ?.catch(() => {});
  }

  /** @param {PointerEvent} event */
  drag(event) {
    const [{ guide }, pointer] = [this, this.pointers.get(event.pointerId)];
    if (document.pointerLockElement)
      guide.steer(turned, LOOK * event.movementX, -LOOK * event.movementY);
    if (!pointer || document.pointerLockElement) return;
    const before = pointer.now;
    pointer.now = [event.clientX, event.clientY];
    const [right, down] = minus(pointer.now, before);
    const other = [...this.pointers.values()].find((each) => each !== pointer);
    if (!guide.isOrbiting) {
      if (!pointer.isStick) guide.steer(turned, -2 * LOOK * right, 2 * LOOK * down);
    } else if (other || event.buttons > 1) {
      const share = 1 / innerHeight / this.pointers.size;
      guide.steer(panned, -share * right, share * down);
      if (other)
        this.zoom(
          Math.log(
            (length(minus(pointer.now, other.now)) + 1) / (length(minus(before, other.now)) + 1),
          ),
        );
    } else {
      guide.steer(circled, -DRAG * right, DRAG * down);
    }
  }

  /** In a frame, the page round it scrolls until the picture is clicked. @param {WheelEvent} event */
  wheel(event) {
    if (!document.hasFocus()) return;
    event.preventDefault();
    const notches = clamp(-event.deltaY / (event.deltaMode ? 3 : 100), -3, 3);
    if (this.guide.isOrbiting) this.zoom(0.12 * notches);
    else this.guide.haste *= 1.2 ** notches;
  }
}
