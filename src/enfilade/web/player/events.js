// The browser's keyboard, mouse and touch events, translated into the named inputs of
// `interface/actions.py`. What each input does is up to the controller.

import { byId } from "./dom.js";
import { clamp, length, minus } from "./vectors.js";

/** @import { Controller } from "./portable.js" */

const CLICK_RADIUS = 4; // CSS pixels; a pointer that moves farther while pressed is dragging
const JOYSTICK = "touch on the left";

/** What is printed on a key, and the code for its place. @param {KeyboardEvent} event */
const keyNames = ({ key, code }) => new Set([key.length === 1 ? key.toLowerCase() : key, code]);

/** Keys that work a focused control, or scroll the text, are left to the browser. @param {KeyboardEvent} event */
function isForBrowser({ key, target, ctrlKey, metaKey, altKey }) {
  if (ctrlKey || metaKey || altKey) return true;
  if (target instanceof HTMLButtonElement && (key === " " || key === "Enter")) return true;
  const isReading = document.body.dataset.panel === "text";
  if (isReading && key === " ") return true;
  return (isReading || target instanceof HTMLInputElement) && /^(Arrow|Page|Home|End)/.test(key);
}

/** @param {Controller} controller */
export function listenToKeys(controller) {
  addEventListener("keydown", (event) => {
    controller.set({ "@shift": Number(event.shiftKey) });
    if (isForBrowser(event)) return;
    for (const name of keyNames(event)) if (controller.keyDown(name)) event.preventDefault();
  });
  addEventListener("keyup", (event) => {
    controller.set({ "@shift": Number(event.shiftKey) });
    for (const name of keyNames(event)) controller.keyUp(name);
  });
  addEventListener("blur", () => controller.loseFocus());
}

/** Recognises clicks, drags, pinches and the virtual joystick on the picture. */
export class Gestures {
  /** The pointers that are down, but for the joystick's. @type {Map<number, {start: Vector, last: Vector}>} */
  pointers = new Map();
  /** @type {{id: number, start: Vector} | null} */
  joystick = null;

  /** @param {Controller} controller */
  constructor(controller) {
    this.controller = controller;
    const view = byId("view");
    view.addEventListener("pointerdown", (event) => this.press(event));
    view.addEventListener("pointermove", (event) => this.move(event));
    view.addEventListener("pointerup", (event) => this.release(event));
    view.addEventListener("pointercancel", (event) => this.release(event));
    view.addEventListener("wheel", (event) => this.wheel(event), { passive: false });
    view.addEventListener("contextmenu", (event) => event.preventDefault());
  }

  /** Tell the controller where the pointer is, and return that. @param {MouseEvent} event */
  locate({ clientX, clientY, shiftKey }) {
    const pointer = [clientX - innerWidth / 2, clientY - innerHeight / 2];
    this.controller.set({
      "@pointer": pointer,
      "@height": innerHeight,
      "@shift": Number(shiftKey),
    });
    return pointer;
  }

  /** @param {string} gesture @param {Vector} delta */
  drag(gesture, delta) {
    this.controller.set({ "@delta": delta });
    return this.controller.fire(gesture);
  }

  /** @param {PointerEvent} event */
  press(event) {
    if (document.pointerLockElement) return;
    byId("view").setPointerCapture(event.pointerId);
    const start = this.locate(event);
    const isOnLeft = event.pointerType === "touch" && event.clientX < 0.4 * innerWidth;
    if (isOnLeft && !this.joystick && this.drag(JOYSTICK, [0, 0])) {
      this.joystick = { id: event.pointerId, start };
      byId("joystick").style = `display: block; left: ${event.clientX}px; top: ${event.clientY}px`;
    } else {
      if (!this.pointers.size) this.controller.fire("press");
      this.pointers.set(event.pointerId, { start, last: start });
    }
  }

  /** @param {PointerEvent} event */
  move(event) {
    const { controller, joystick } = this;
    const [at, pointer] = [this.locate(event), this.pointers.get(event.pointerId)];
    if (document.pointerLockElement) {
      this.drag("captured mouse", [event.movementX, event.movementY]);
    } else if (joystick?.id === event.pointerId) {
      this.drag(JOYSTICK, minus(at, joystick.start));
    } else if (pointer) {
      const other = [...this.pointers.values()].find((each) => each !== pointer);
      const gesture = other ? "two fingers" : event.buttons > 1 ? "right drag" : "drag";
      this.drag(gesture, minus(at, pointer.last));
      if (other) {
        const [after, before] = [at, pointer.last].map((p) => length(minus(p, other.last)) + 1);
        controller.fire("pinch", after / before);
      }
      pointer.last = at;
    }
  }

  /** @param {PointerEvent} event */
  release({ pointerId, pointerType }) {
    if (this.joystick?.id === pointerId) {
      this.joystick = null;
      this.controller.set({ "@joystick.x": 0, "@joystick.y": 0 });
      byId("joystick").style = "";
    }
    const pointer = this.pointers.get(pointerId);
    this.pointers.delete(pointerId);
    if (!pointer || this.pointers.size) return;
    this.controller.fire("release");
    if (pointerType === "mouse" && length(minus(pointer.last, pointer.start)) < CLICK_RADIUS)
      this.controller.fire("click");
  }

  /** In a frame, the page round it scrolls until the picture is clicked. @param {WheelEvent} event */
  wheel(event) {
    this.locate(event);
    const scroll = event.deltaY || (event.shiftKey ? event.deltaX : 0); // Shift turns it sideways
    const amount = clamp(-scroll / (event.deltaMode ? 3 : 100), -3, 3);
    if (document.hasFocus() && this.controller.fire("wheel", amount)) event.preventDefault();
  }
}
