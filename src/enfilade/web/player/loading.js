// What a visitor sees before a room is drawn: its still, and how far it has got. `loading.py` puts
// those at the top of the page, and the player starts while the rest is still arriving.

import { byId, say } from "./dom.js";

const POLLING_TIME = 30; // milliseconds

/** The text of an element, which grows as the browser reads the page. @implements {Letters} */
export class ArrivingText {
  /** @param {string} id */
  constructor(id) {
    this.id = id;
  }

  get node() {
    return /** @type {Text | undefined} */ (byId(this.id)?.firstChild);
  }

  get length() {
    return this.node?.length ?? 0;
  }

  /** @param {number} start @param {number} end */
  async slice(start, end) {
    while (this.length < end) {
      if (document.readyState !== "loading") throw new Error("Only part of the page arrived");
      await new Promise((resolve) => setTimeout(resolve, POLLING_TIME));
    }
    return this.node?.substringData(start, end - start) ?? "";
  }
}

/** The address of a room's still, if the page has one. @param {number} space */
export const stillOf = (space) =>
  /** @type {HTMLImageElement | null} */ (document.querySelector(`#space-${space} img`))?.src;

/** @param {number} space */
export function showStill(space) {
  const [poster, still] = [byId("poster"), stillOf(space)];
  if (poster && still) poster.style.setProperty("--still", `url("${still}")`);
}

/** Say what the visitor is waiting for, and how much of it is done; or nothing. @param {string} text */
export function showProgress(text, fraction = 0) {
  const panel = byId("progress");
  if (!panel?.classList.toggle("waiting", Boolean(text))) return;
  say("awaited", text);
  panel.querySelector("progress")?.setAttribute("value", fraction.toFixed(2));
}

/** For when the player cannot run, and the stills themselves are shown. */
export function stopLoading() {
  for (const id of ["poster", "progress"]) byId(id)?.remove();
}
