// The sliders and menus of the head-up display. They show the controller's readings, and each fires
// the input "slider N" with its value.

import { byId, element, say } from "./dom.js";

/** @import { Controller } from "./portable.js" */

/** Those that stay as they were are kept, and so keep the focus. @param {Controller} controller */
export function buildSliders(controller) {
  const [panel, readings] = [byId("sliders"), controller.sliders];
  for (const [index, { name, labels }] of readings.entries()) {
    const [old, key] = [panel.querySelectorAll("label")[index], JSON.stringify([name, labels])];
    if (old?.dataset.key === key) continue;
    const made = slider(controller, name, labels, index);
    made.dataset.key = key;
    if (old) old.replaceWith(made);
    else panel.append(made);
  }
  for (const spare of [...panel.children].slice(readings.length)) spare.remove();
}

/** One that has labels is a menu. @type {(controller: Controller, name: string, labels: string[], index: number) => HTMLElement} */
function slider(controller, name, labels, index) {
  const options = labels.map((label, value) => element("option", { value, dir: "auto" }, label));
  const input = labels.length
    ? element("select", { name, ariaLabel: name }, ...options)
    : element("input", { type: "range", step: "any", ariaLabel: name });
  input.oninput = input.onchange = () => controller.fire(`slider ${index}`, +input.value);
  input.onfocus = () => controller.set({ "@chosen_slider": index });
  const value = element("b", { id: `value-${index}`, ariaHidden: "true" });
  return element("label", {}, element("span", { dir: "auto" }, name), value, input);
}

/** @param {Controller} controller */
export function showSliders(controller) {
  const readings = controller.sliders;
  for (const [index, label] of byId("sliders").querySelectorAll("label").entries()) {
    const [{ value, min, max, isChosen }, input] = [readings[index], label.control];
    label.classList.toggle("chosen", Boolean(isChosen));
    if (input instanceof HTMLSelectElement && input.selectedIndex !== value)
      input.selectedIndex = value;
    if (!(input instanceof HTMLInputElement)) continue;
    if (input.valueAsNumber !== value || input.min !== `${min}` || input.max !== `${max}`)
      Object.assign(input, { min, max, value });
    const rounded = `${Math.abs(value) < 100 ? +value.toPrecision(3) : Math.round(value)}`;
    if (input.ariaValueText !== rounded) input.ariaValueText = rounded;
    say(`value-${index}`, rounded);
  }
}
