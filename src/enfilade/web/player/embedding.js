// The page as a guest in someone's article. In a frame it takes no finger, wheel or key, so that the
// reader can scroll past it, until they choose to enter. It also knows when it is out of sight.

import { byId } from "./dom.js";

/** @import { Controller } from "./portable.js" */

const IS_FRAMED = window.parent !== window;

export class Embedding {
  isOnScreen = true;

  /** @param {Controller} controller */
  constructor(controller) {
    this.controller = controller;
    const view = byId("view");
    new IntersectionObserver((changes) => {
      this.isOnScreen = changes.at(-1)?.isIntersecting ?? true;
      if (!this.isOnScreen) this.leave();
    }).observe(view);
    if (!IS_FRAMED) return;

    document.body.classList.add("framed", "outside");
    // A finger that scrolls makes no click.
    view.onclick = byId("enter").onclick = () => this.enter();
    view.addEventListener("keydown", ({ key }) => key === "Enter" && this.enter());
    byId("leave-button").onclick = () => this.leave();
    addEventListener("blur", () => this.leave());
    // While the mouse is captured, the browser keeps Esc to itself, and only frees the mouse.
    document.addEventListener("pointerlockchange", () => {
      const { panel, state } = controller;
      const wasAsked = panel || state["@inspecting"] || state["@orbiting"];
      if (!document.pointerLockElement && !wasAsked) this.leave();
    });
  }

  /** Whether input is the player's, and not the text's or the article's. */
  get hasInput() {
    return document.body.matches(".playing:not(.outside)");
  }

  enter() {
    document.body.classList.remove("outside");
    byId("view").focus({ preventScroll: true });
  }

  leave() {
    if (!IS_FRAMED || !this.hasInput) return;
    document.body.classList.add("outside");
    document.exitPointerLock?.();
    this.controller.loseFocus();
    this.controller.set({ "@panel": 0 });
    if (document.hasFocus()) byId("view").focus({ preventScroll: true });
  }
}
