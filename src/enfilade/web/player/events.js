// The browser's keyboard, mouse and touch events, translated into the named inputs of
// `interface/actions.py`. What each input does is up to the controller.

import { byId } from "./dom.js";
import { widening } from "./framing.js";
import { Gestures } from "./portable.js";
import { clamp } from "./vectors.js";

/** @import { Embedding } from "./embedding.js" */
/** @import { Controller } from "./portable.js" */

const SCROLLING_KEY = /^(Arrow|Page|Home|End| )/;

/** What is printed on a key, and the code for its place. @param {KeyboardEvent} event */
const keyNames = ({ key, code }) => new Set([key.length === 1 ? key.toLowerCase() : key, code]);

/** Keys that work a focused control, or scroll a panel, are left to the browser. @param {KeyboardEvent} event */
function isForBrowser({ key, target, ctrlKey, metaKey, altKey }) {
  if (ctrlKey || metaKey || altKey) return true;
  if (!(target instanceof Element)) return false;
  if (key === "Enter") return target.matches("button, select, a, summary");
  if (key === " " && target.matches("button, input")) return target.matches("button");
  return SCROLLING_KEY.test(key) && !!target.closest("input, select, main, #help, #inspector");
}

/** @param {Controller} controller @param {Embedding} embedding */
export function listenToKeys(controller, embedding) {
  // Before the canvas has it, so that the Enter that enters does nothing more.
  const early = { capture: true };
  addEventListener(
    "keydown",
    (event) => {
      controller.set({ "@shift": Number(event.shiftKey) });
      if (!embedding.hasInput || isForBrowser(event)) return;
      for (const name of keyNames(event)) if (controller.keyDown(name)) event.preventDefault();
      if (SCROLLING_KEY.test(event.key)) event.preventDefault();
      if (event.key === "Escape") embedding.leave();
    },
    early,
  );
  addEventListener("keyup", (event) => {
    controller.set({ "@shift": Number(event.shiftKey) });
    for (const name of keyNames(event)) controller.keyUp(name);
  });
  addEventListener("blur", () => controller.loseFocus());
}

/** @param {Controller} controller @param {Embedding} embedding */
export function listenToPointers(controller, embedding) {
  const [view, gestures] = [byId("view"), new Gestures(controller)];
  const measure = () => {
    const height = innerHeight / widening([innerWidth, innerHeight]);
    controller.set({ "@height": height });
  };
  measure();
  addEventListener("resize", measure);
  /** @type {(type: string, handle: (event: PointerEvent & WheelEvent) => void) => void} */
  const on = (type, handle) =>
    view.addEventListener(type, (/** @type {Descriptor} */ event) => {
      const isLetGo = type === "pointerup" || type === "pointercancel";
      if (!embedding.hasInput && !isLetGo) return;
      controller.set({ "@shift": Number(event.shiftKey) });
      gestures.locate(event.clientX, event.clientY, innerWidth, innerHeight);
      measure();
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
    const scroll = event.deltaY || (event.shiftKey ? event.deltaX : 0); // Shift turns it sideways
    controller.fire("wheel", clamp(-scroll / (event.deltaMode ? 3 : 100), -3, 3));
    event.preventDefault();
  });
}
