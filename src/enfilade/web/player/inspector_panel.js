// The inspector's panel: a table of the lines of `offline/inspection/listing.py`, and their sum. Pointing
// at a line picks out its rays, and pressing it shows its numbers.

import { byId, element } from "./dom.js";
import { figure, styleOf, sumLabel, titleOf } from "./portable.js";
import { runTape } from "./tape.js";

const RAY_KEY = { normal: "normal", shadow: "lit", blocked: "blocked" };

export class InspectorPanel {
  /** The line whose rays are picked out, and the one whose numbers show; or −1. */
  picked = -1;
  expanded = -1;
  /** Until its button is pressed, the click chooses the tracer. @type {boolean | null} */
  wantsPaths = null;
  isWaiting = false;
  /** What `inspection.py` describes. @type {Descriptor} */
  described = null;
  box = new DOMRect();

  /** @param {(isPath: boolean) => void} chooseTracer */
  constructor(chooseTracer) {
    const invitation = matchMedia("(pointer: coarse)").matches
      ? "Tap a pixel to see its rays."
      : "Click a pixel to see its rays. Enter takes the middle one.";
    this.status = element("p", { role: "status" }, invitation);
    this.paths = element("button", { title: "Follow the path tracer (Shift+click)" }, "Paths");
    this.paths.ariaPressed = "false";
    this.paths.onclick = ({ detail }) => {
      this.wantsPaths = this.paths.ariaPressed !== "true";
      this.paths.ariaPressed = String(this.wantsPaths);
      chooseTracer(this.wantsPaths);
      if (detail) byId("view").focus();
    };
    this.fold = element("button", { name: "l", title: "Hide or show the list (L)" }, "List");
    this.table = element("div", { className: "lines" });
    const close = { name: "inspect button", ariaLabel: "Stop inspecting", title: "Stop (Esc)" };
    const buttons = [this.paths, this.fold, element("button", close, "×")];
    const bar = element("div", { className: "bar" }, this.status, ...buttons);
    Object.assign(byId("inspector"), {
      role: "region",
      ariaLabel: "Pixel inspector",
      hidden: false,
    });
    document.body.classList.add("inspecting");
    byId("inspector").replaceChildren(bar, this.table);
    // A key on the Inspect button has opened it, and the next Enter is meant for the picture.
    if (document.activeElement?.matches("button")) byId("view").focus();
  }

  close() {
    if (byId("inspector").contains(document.activeElement)) byId("view").focus();
    document.body.classList.remove("inspecting");
    byId("inspector").hidden = true;
    for (const id of ["inspector", "rays"]) byId(id).replaceChildren();
  }

  /** @param {boolean} isListed @param {boolean} isBusy */
  update(isListed, isBusy) {
    this.table.ariaBusy = String(isBusy);
    if (this.fold.ariaExpanded !== String(isListed)) this.fold.ariaExpanded = String(isListed);
    this.table.hidden = !isListed;
    this.box = byId("inspector").getBoundingClientRect();
  }

  /** @param {string} words */
  tell(words) {
    this.status.textContent = words;
    [this.picked, this.expanded] = [-1, -1];
    this.table.replaceChildren();
  }

  wait() {
    this.isWaiting = true;
    this.tell("Tracing that pixel…");
  }

  /** @param {Error} error */
  fail({ message }) {
    this.isWaiting = false;
    this.tell(`That pixel cannot be explained here. ${message.split("\n")[0].slice(0, 120)}`);
    byId("rays").replaceChildren();
  }

  /** @param {Descriptor} described @param {Descriptor} tree @param {Descriptor[]} lines */
  list(described, tree, lines) {
    this.described = described;
    const [{ colors }, { scrollTop }] = [described, this.table];
    const focused = [...this.table.querySelectorAll("button")].findIndex((b) =>
      b.matches(":focus"),
    );
    this.isWaiting = false;
    if (this.status.textContent !== titleOf(tree)) this.status.textContent = titleOf(tree);
    this.paths.ariaPressed = String(tree.renderer === "path");
    const key = Object.entries(RAY_KEY).map(([style, name]) =>
      element("span", { className: "key", style: `color: ${colors[style]}` }, name),
    );
    const heads = ["red", "green", "blue"].map((name) =>
      element("th", { scope: "col", ariaLabel: name }, name[0].toUpperCase()),
    );
    const corner = element("th", { scope: "col", colSpan: 2, ariaLabel: "Ray" }, ...key);
    const label = element("th", { scope: "row" }, sumLabel(tree));
    const table = element(
      "table",
      { ariaLabel: "The light that each ray brings" },
      element("thead", {}, element("tr", {}, corner, ...heads)),
      element("tbody", {}, ...lines.map(this.row, this)),
      element("tfoot", {}, element("tr", {}, label, ...this.cells(tree.traced))),
    );
    this.table.replaceChildren(table);
    this.expand(this.expanded);
    // A pixel that is traced again keeps its place.
    this.table.scrollTop = scrollTop;
    table.querySelectorAll("button")[focused]?.focus({ preventScroll: true });
  }

  /** @param {Descriptor} line @param {number} index */
  row({ text, light, rays, depth, number, detail }, index) {
    const isShadow = rays[0]?.kind === "shadow";
    const isLit = rays.some((/** @type {Descriptor} */ ray) => ray.outcome === "arrived");
    const style = number ? styleOf(rays[0]) : isShadow && (isLit ? "shadow" : "blocked");
    const mark = element("i", { className: number ? "disc" : isShadow ? "dash" : "dot" });
    mark.append(number ? `${number}` : "");
    if (style) mark.style.background = this.described.colors[style];
    const button = element("button", { title: detail }, mark, element("bdi", {}, text));
    button.style.setProperty("--depth", depth);
    if (detail) button.append(element("small", {}, detail));
    const head = element("th", { scope: "row", colSpan: light ? 1 : 5 }, button);
    const row = element("tr", { className: number ? "ray" : "" }, head, ...this.cells(light));
    row.onpointerenter = button.onfocus = () => this.pick(index);
    row.onpointerleave = button.onblur = () => this.pick(this.expanded);
    row.onclick = ({ detail: clicks }) => {
      this.expand(this.expanded === index ? -1 : index);
      if (clicks) byId("view").focus(); // so that the keys walk again
      this.pick(this.expanded);
    };
    return row;
  }

  /** @param {number} index */
  pick(index) {
    this.picked = index;
  }

  /** @param {number} index */
  expand(index) {
    this.expanded = index;
    for (const [n, button] of this.table.querySelectorAll("button").entries())
      button[button.title ? "ariaExpanded" : "ariaPressed"] = String(n === index);
  }

  /** Some light: as the display shows it, and as numbers. @param {Vector | null} light */
  cells(light) {
    if (!light) return [];
    const [levels] = runTape(this.described.display, { light });
    const swatch = element("i", { style: `background: color(srgb ${levels.join(" ")})` });
    const className = light.some((x) => Math.abs(x) >= 5e-4) ? "" : "none";
    const numbers = light.map((x) => element("td", { className, title: `${x}` }, figure(x)));
    return [element("td", { className: "swatch" }, swatch), ...numbers];
  }
}
