// The browser's keyboard, mouse and touch events, translated into the named inputs of
// `interface/actions.py`. What each input does is up to the controller.

import { byId } from "./dom.js";
import { Gestures } from "./portable.js";
import { clamp } from "./vectors.js";

/** @import { Controller } from "./portable.js" */

/** What is printed on a key, and the code for its place. @param {KeyboardEvent} event */
const keyNames = ({ key, code }) => new Set([key.length === 1 ? key.toLowerCase() : key, code]);

/** Keys that work a focused control, or scroll the text, are left to the browser. @param {KeyboardEvent} event */
function isForBrowser({ key, target, ctrlKey, metaKey, altKey }) {
  if (ctrlKey || metaKey || altKey) return true;
  if (target instanceof HTMLButtonElement && (key === " " || key === "Enter")) return true;
  if (target instanceof HTMLSelectElement && /^( |Enter|Arrow|Page|Home|End)/.test(key))
    return true;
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

/** @param {Controller} controller */
export function listenToPointers(controller) {
  const [view, gestures] = [byId("view"), new Gestures(controller)];
  /** @type {(type: string, handle: (event: PointerEvent & WheelEvent) => void) => void} */
  const on = (type, handle) =>
    view.addEventListener(type, (/** @type {Descriptor} */ event) => {
      gestures.locate(event.clientX, event.clientY, innerWidth, innerHeight);
      handle(event);
      const [x, y] = gestures.joystick?.start ?? [];
      byId("joystick").style = gestures.joystick ? `display: block; left: ${x}px; top: ${y}px` : "";
    });
  on("pointerdown", ({ pointerId, pointerType, button }) => {
    if (document.pointerLockElement) return;
    view.setPointerCapture(pointerId);
    gestures.press(pointerId, pointerType, button === 0);
  });
  on("pointermove", ({ pointerId, movementX, movementY }) => {
    if (document.pointerLockElement) gestures.drag("captured mouse", [movementX, movementY]);
    else gestures.move(pointerId);
  });
  on("pointerup", ({ pointerId }) => gestures.release(pointerId));
  on("pointercancel", ({ pointerId }) => gestures.release(pointerId));
  on("contextmenu", (event) => event.preventDefault());
  on("wheel", (event) => {
    controller.set({ "@shift": Number(event.shiftKey) });
    const scroll = event.deltaY || (event.shiftKey ? event.deltaX : 0); // Shift turns it sideways
    const notches = clamp(-scroll / (event.deltaMode ? 3 : 100), -3, 3);
    // In a frame, the page round it scrolls until the picture is clicked.
    if (document.hasFocus() && controller.fire("wheel", notches)) event.preventDefault();
  });
}
