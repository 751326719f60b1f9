// The head-up display, as HTML elements over the canvas: help, sliders, buttons and the minimap.
// It shows what the controller's keymap and state say. A button fires the input that is its name.

import { byId, element, say } from "./dom.js";

/** @import { Controller } from "./portable.js" */

export class Hud {
  /** @type {Keymap | null} */
  keymap = null;

  /** @param {Controller} controller @param {Tape | null} marker on the minimap */
  constructor(controller, marker) {
    this.controller = controller;
    this.marker = marker;
    byId("hud").addEventListener("click", ({ target }) => {
      const button = /** @type {Element} */ (target).closest("button");
      if (button) controller.fire(button.name, Number(button.value));
    });
  }

  update() {
    const [{ controller, marker }, { dataset }] = [this, document.body];
    if (controller.keymap !== this.keymap) this.build(controller.keymap);
    this.showSliders();
    if (marker) this.showMarker(marker);
    const { panel } = controller;
    if (panel === dataset.panel) return;
    dataset.panel = panel;
    if (panel === "text") byId(`space-${dataset.space}`)?.scrollIntoView({ block: "nearest" });
  }

  /** @param {Keymap} keymap */
  build(keymap) {
    this.keymap = keymap;
    /** @type {(row: HelpRow) => Node[]} */
    const cells = ([label, text]) => [element("dt", {}, label), element("dd", {}, text)];
    byId("help").replaceChildren(...keymap.help.flatMap(cells));
    // A scene's own keys are buttons too, which a finger can press.
    const buttons = keymap.hints.map(([label, text, [name]]) =>
      element("button", { name }, element("b", {}, label), ` ${text}`),
    );
    byId("keys").replaceChildren(...buttons);
    byId("crosshair").hidden = !keymap.crosshair;
    byId("sliders").replaceChildren(...this.controller.sliders.map(this.slider, this));
  }

  /** One that has labels is a menu. @param {{name: string, labels: string[]}} reading @param {number} index */
  slider({ name, labels }, index) {
    const options = labels.map((label, value) => element("option", { value, dir: "auto" }, label));
    const input = labels.length
      ? element("select", { name }, ...options)
      : element("input", { type: "range", step: "any" });
    input.oninput = input.onchange = () => this.controller.fire(`slider ${index}`, +input.value);
    input.onfocus = () => this.controller.set({ "@chosen_slider": index });
    const caption = element("span", { dir: "auto" }, name);
    if (labels.length) return element("label", {}, caption, input);
    input.onpointerup = () => byId("view").focus(); // so that the arrow keys walk again
    return element("label", {}, caption, input, element("output", { id: `value-${index}` }));
  }

  showSliders() {
    const readings = this.controller.sliders;
    for (const [index, label] of byId("sliders").querySelectorAll("label").entries()) {
      const [{ value, min, max, isChosen }, input] = [readings[index], label.control];
      label.classList.toggle("chosen", Boolean(isChosen));
      if (input instanceof HTMLSelectElement && input.selectedIndex !== value)
        input.selectedIndex = value;
      if (!(input instanceof HTMLInputElement)) continue;
      if (input.valueAsNumber !== value || input.min !== `${min}` || input.max !== `${max}`)
        Object.assign(input, { min, max, value });
      say(`value-${index}`, `${Math.abs(value) < 100 ? +value.toPrecision(3) : Math.round(value)}`);
    }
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
