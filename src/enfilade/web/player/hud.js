// What is over the picture: sliders, the list of keys, and the buttons that open panels.

import { byId, element } from "./dom.js";

/** @type {(sliders: Slider[], values: Record<string, number>) => void} */
export function showSliders(sliders, values) {
  const rows = sliders.map(({ name, min, max }) => {
    const shown = element("output", {});
    const input = element("input", { type: "range", min, max, step: "any", value: values[name] });
    const write = () => shown.replaceChildren(String(Number(values[name].toPrecision(3))));
    input.addEventListener("input", () => {
      values[name] = input.valueAsNumber;
      write();
    });
    // After a drag the arrow keys should walk again.
    input.addEventListener("pointerup", () => byId("view").focus());
    write();
    return element("label", {}, element("span", { dir: "auto" }, name), shown, input);
  });
  byId("sliders").replaceChildren(...rows);
}

/** @param {string[][]} lines each some keys, and what they do */
export function showHelp(lines) {
  const all = [...lines, ["Space", "pause"], ["H", "show or hide this help"]];
  byId("help").replaceChildren(
    ...all.flatMap(([keys, effect]) => [element("dt", {}, keys), element("dd", {}, effect)]),
  );
}

/** Buttons for a scene's own keys, which a finger can press too. @type {(keys: Key[], press: (key: Key) => void) => void} */
export function showKeys(keys, press) {
  const buttons = keys
    .filter((key) => key.help)
    .map((key) =>
      element(
        "button",
        { onclick: () => press(key) },
        element("b", {}, key.key.toUpperCase()),
        ` ${key.help}`,
      ),
    );
  byId("keys").replaceChildren(...buttons);
  byId("crosshair").hidden = !keys.some((key) => key.isAimed);
}

/** @param {string} panel "help", "text" or "plan" */
export function togglePanel(panel) {
  const { dataset } = document.body;
  dataset.panel = dataset.panel === panel ? "" : panel;
  document.exitPointerLock?.();
  if (dataset.panel === "text")
    byId(`space-${dataset.space}`)?.scrollIntoView({ block: "nearest" });
}
