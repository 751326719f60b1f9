// The head-up display, as HTML elements over the canvas: buttons, help, sliders and the minimap.
// It shows what the controller's keymap and state say. A button fires the input that is its name.

import { byId, element, say } from "./dom.js";
import { buildSliders, showSliders } from "./sliders.js";

/** @import { Controller } from "./portable.js" */

const TOUCH = matchMedia("(pointer: coarse)");
const BY_FINGER = /^(drag|touch|pinch|two fingers)/;

const focusView = () => byId("view").focus({ preventScroll: true });

export class Hud {
  /** @type {Keymap | null} */
  keymap = null;
  isByPointer = false; // rather than by the keyboard, whose user moves the focus themselves

  /** @param {Controller} controller @param {Tape | null} marker on the minimap */
  constructor(controller, marker) {
    this.controller = controller;
    this.marker = marker;
    const [hud, view] = [byId("hud"), byId("view")];
    hud.addEventListener("click", ({ target }) => {
      const button = /** @type {Element} */ (target).closest("button");
      if (!button?.name) return;
      controller.fire(button.name, Number(button.value));
      if (this.isByPointer || button.name === "room button") focusView();
      this.update();
    });
    // The keys walk again once a slider has been let go, or a menu chosen from.
    const giveBack = () => this.isByPointer && focusView();
    byId("sliders").onchange = giveBack;
    byId("sliders").onclick = ({ target }) =>
      void (target instanceof HTMLInputElement && giveBack());
    for (const type of ["pointerdown", "keydown"]) {
      addEventListener(type, () => {
        this.isByPointer = type === "pointerdown";
        if (document.body.matches(".playing:not(.outside)")) this.dismissHints();
      });
    }
    // Tab leads from the view to the sliders, even where those are folded away.
    addEventListener("keydown", ({ key, shiftKey, target }) => {
      const isFromView = target === view || target === document.body;
      if (key !== "Tab" || shiftKey || !isFromView || !byId("buttons").checkVisibility()) return;
      focusView();
      if (controller.panel || !byId("adjust-button").checkVisibility()) return;
      controller.fire("adjust button");
      this.update();
    });
  }

  dismissHints() {
    byId("hint").hidden = true;
    say("notice", "");
  }

  update() {
    const [{ controller, marker }, { dataset }] = [this, document.body];
    if (controller.keymap !== this.keymap) this.build(controller.keymap);
    showSliders(controller);
    this.showStates();
    if (marker) this.showMarker(marker);
    const [panel, before] = [controller.panel, dataset.panel];
    if (panel === before) return;
    dataset.panel = panel;
    // The text takes the focus, so that it scrolls. A panel that closes gives the focus back.
    const text = byId("text");
    if (panel === "text") {
      text.tabIndex = 0;
      text.focus({ preventScroll: true });
      text.scrollTop = marker ? (byId(`space-${dataset.space}`)?.offsetTop ?? 0) : 0;
    } else if (before) {
      const focused = document.activeElement;
      if (text.contains(focused) || !focused?.checkVisibility()) focusView();
      text.removeAttribute("tabindex");
    }
  }

  /** @param {Keymap} keymap */
  build(keymap) {
    const [before, hadFocus] = [this.keymap, byId("adjust").contains(document.activeElement)];
    this.keymap = keymap;
    // On a touch screen, the gestures come first.
    const rank = (/** @type {HelpRow} */ row) => -(TOUCH.matches && BY_FINGER.test(row[2][0]));
    /** @type {(row: HelpRow) => Node[]} */
    const cells = ([label, text]) => [element("dt", {}, label), element("dd", {}, text)];
    const rows = keymap.help.toSorted((a, b) => rank(a) - rank(b));
    byId("help-rows").replaceChildren(...rows.flatMap(cells));
    say("hint", keymap.welcome[+TOUCH.matches]);
    // A scene's own keys are buttons too, which a finger can press.
    const buttons = keymap.hints.map(([label, text, [name]]) =>
      element("button", { name, className: "panel" }, element("b", {}, label), ` ${text}`),
    );
    if (`${keymap.hints}` !== `${before?.hints}`) byId("keys").replaceChildren(...buttons);
    byId("crosshair").hidden = !keymap.crosshair;
    buildSliders(this.controller);
    byId("adjust-button").hidden = !byId("adjust").querySelector("label, button");
    if (hadFocus && document.activeElement === document.body) focusView();
  }

  showStates() {
    const { state, panel } = this.controller;
    const [isTracing, isPath] = [state["@tracing"], state["@path_tracing"]];
    const pressed = {
      pause: state["@paused"],
      trace: isTracing && !isPath,
      path: isTracing && isPath,
      inspect: state["@inspecting"],
    };
    /** @type {(name: string, attribute: string, isOn: unknown) => void} */
    const show = (name, attribute, isOn) => {
      const [button, text] = [document.getElementById(`${name}-button`), String(Boolean(isOn))];
      if (button?.getAttribute(attribute) !== text) button?.setAttribute(attribute, text);
    };
    for (const [name, isOn] of Object.entries(pressed)) show(name, "aria-pressed", isOn);
    for (const name of ["plan", "text", "help", "adjust"])
      show(name, "aria-expanded", name === panel);
    const pace = +state["@speed"].toPrecision(2);
    say("pace", pace === 1 ? "" : `Pace ×${pace}`);
  }

  /** @param {Tape} marker */
  showMarker(marker) {
    const [[x, y, heading]] = this.controller.evaluate(marker);
    for (const [name, value] of Object.entries({ x, y, heading }))
      byId("minimap").style.setProperty(`--${name}`, value.toFixed(3));
    for (const room of byId("plan").querySelectorAll("button"))
      room.ariaCurrent = room.value === document.body.dataset.space ? "location" : null;
  }
}
