// The inspector's rays, as SVG over the picture: the page's half of `window/inspector_view.py`.
// Strokes go in. Hidden ones are dashed, and the rest have dark edges, to show against any picture.

import { byId } from "./dom.js";
import { marksOf } from "./portable.js";
import { along, length, minus, unit } from "./vectors.js";

/** @import { InspectorPanel } from "./inspector_panel.js" */

const [ARROWHEAD, PICKED_WIDTH] = [10, 4.5]; // in points

/** @param {string} tag @param {Record<string, string | number>} attributes */
function svgShape(tag, attributes, words = "") {
  const made = document.createElementNS("http://www.w3.org/2000/svg", tag);
  for (const [name, value] of Object.entries(attributes)) made.setAttribute(name, String(value));
  made.textContent = words;
  return made;
}

/** A shaft, with a head if there is room for one. @param {Vector} start @param {Vector} end @param {boolean} hasHead */
function arrowPath(start, end, hasHead) {
  if (!hasHead || length(minus(end, start)) < 1.5 * ARROWHEAD) return `M${start}L${end}`;
  const [x, y] = unit(minus(end, start));
  const neck = along(end, [x, y], -ARROWHEAD);
  const [left, right] = [0.27, -0.27].map((side) => along(neck, [-y, x], side * ARROWHEAD));
  return `M${start}L${neck}M${along(end, [x, y], -2)}L${left}L${right}Z`;
}

/** @param {Descriptor} described @param {{segments: Descriptor[], lines: Descriptor[]}} answer @param {Descriptor[]} strokes @param {InspectorPanel} panel */
export function drawRays({ colors, faint }, { segments, lines }, strokes, panel) {
  const picked = new Set(lines[panel.picked]?.rays);
  const [dashes, edges, shafts] = /** @type {SVGElement[][]} */ ([[], [], []]);
  const widths = segments.map(({ ray, width }) => (picked.has(ray) ? PICKED_WIDTH : width));
  // The widest are on top.
  for (const stroke of strokes.toSorted((a, b) => widths[a.segment] - widths[b.segment])) {
    const [{ ray, style, strength }, width] = [segments[stroke.segment], widths[stroke.segment]];
    const hasHead = stroke.isSeen && stroke.isLast && (picked.has(ray) || strength >= faint);
    const shape = { d: arrowPath(stroke.start, stroke.end, hasHead), "stroke-width": width };
    const colored = { ...shape, color: colors[style], "data-style": style };
    if (!stroke.isSeen)
      dashes.push(svgShape("path", { ...colored, class: "dashed", "stroke-width": 0.7 * width }));
    else {
      edges.push(svgShape("path", { ...shape, "stroke-width": width + 2 }));
      shafts.push(svgShape("path", colored));
    }
  }

  const { box } = panel;
  /** @type {(x: number, y: number) => boolean} */
  const isClear = (x, y) =>
    Math.min(x, y, innerWidth - x, innerHeight - y) > 8 &&
    Math.min(x - box.left, y - box.top, box.right - x, box.bottom - y) < -8;
  const marks = marksOf(segments, strokes, lines, 1, isClear).flatMap(
    (/** @type {Descriptor} */ { place: [cx, cy], style, number }) =>
      number
        ? [
            svgShape("circle", { cx, cy, r: 8, fill: colors[style] }),
            svgShape("text", { x: cx, y: cy }, number),
          ]
        : [
            svgShape("circle", { cx, cy, r: 4.5, fill: "none", "stroke-width": 4 }),
            svgShape("circle", { cx, cy, r: 4.5, class: "eye" }),
          ],
  );
  byId("rays").replaceChildren(...dashes, ...edges, ...shafts, ...marks);
}
