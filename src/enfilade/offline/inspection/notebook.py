"""A ray tree as HTML, for a notebook: a diagram of its rays, and the table of what they bring."""

from collections.abc import Iterator, Sequence
from html import escape
from typing import TYPE_CHECKING

import numpy as np

from enfilade.arrays import Array, length, unit
from enfilade.offline.inspection.drawing import COLORS, Segment, segments_of, style_of
from enfilade.offline.inspection.listing import Line, lines_of, sum_label, title_of

if TYPE_CHECKING:
    from enfilade.offline.inspection.ray_tree import RayTree

_LINES, _MAX_SEGMENTS = 40, 400
_WIDTH, _HEIGHT, _MARGIN = 640, 340, 18
_CARD = (
    "display:inline-block;max-width:100%;padding:12px 16px;border-radius:8px;background:#12151c;"
    "color:#f0f2f6;font:13px/1.5 system-ui,sans-serif"
)
_DIM, _ACCENT = "#b0b7c4", "#ffc86e"
_CELL = "padding:0 6px;border:0;background:#12151c;white-space:nowrap"


def as_html(tree: "RayTree") -> str:
    lines = lines_of(tree.rays, _LINES)
    heads = "".join(f'<td style="{_CELL};text-align:right;color:{_DIM}">{n}</td>' for n in "RGB")
    rows = [f'<tr><td colspan="2" style="{_CELL}"></td>{heads}</tr>']
    rows += [_row(tree, line, "#f0f2f6" if line.number else _DIM) for line in lines]
    rows.append(_row(tree, Line(sum_label(tree), tree.traced), _ACCENT))
    key = " &ensp; ".join(f'<span style="color:rgb{c}">{name}</span>' for name, c in COLORS.items())
    return (
        f'<div style="{_CARD}"><div style="color:{_ACCENT}">{escape(title_of(tree))}</div>'
        f"{_diagram(tree, lines)}<div>{key}</div>"
        f'<table style="width:100%;margin:8px 0 0;border-collapse:collapse;font:inherit">'
        f"{''.join(rows)}</table></div>"
    )


def _row(tree: "RayTree", line: Line, color: str) -> str:
    """Pointing at it shows the ray's own numbers."""
    words = escape(line.text)
    if line.number:
        words = f'<b style="color:rgb{COLORS[style_of(line.rays[0])]}">{line.number}</b> {words}'
    cells = [(f"text-align:left;padding-left:{14 * line.depth}px", words)]
    if line.light is None:
        cells += [("", "")] * 4
    else:
        cells.append((f"color:rgb{tuple(tree.levels(line.light).tolist())}", "\N{BLACK SQUARE}"))
        cells += [("text-align:right", f"{number:.4f}") for number in line.light]
    row = "".join(f'<td style="{_CELL};color:{color};{own}">{text}</td>' for own, text in cells)
    return f'<tr title="{escape(line.detail)}">{row}</tr>'


def _diagram(tree: "RayTree", lines: Sequence[Line]) -> str:
    """The listed rays of the camera's space, seen square on to the plane that they lie nearest."""
    listed, space = {ray for line in lines for ray in line.rays}, tree.rays[0].space
    rays = [ray for ray in tree.rays if ray in listed and ray.space == space]
    if not (segments := segments_of(rays)[:_MAX_SEGMENTS]):
        return ""
    ends = _flattened(np.array([(each.start, each.end) for each in segments]))
    low, extent = ends.min(axis=(0, 1)), np.ptp(ends, axis=(0, 1)).clip(1e-30)
    scale = ((np.array([_WIDTH, _HEIGHT]) - 2 * _MARGIN) / extent).min()
    ends = ((_WIDTH - scale * extent[0]) / 2, _MARGIN) + scale * (ends - low)
    numbers = {line.rays[0]: line.number for line in lines if line.number}
    shapes = list(map(_arrow, segments, ends))
    shapes += _discs([numbers.get(each.ray, 0) for each in segments], segments, ends)
    height = round(2 * _MARGIN + scale * extent[1])
    return (
        f'<svg role="img" aria-label="The rays" width="{_WIDTH}" viewBox="0 0 {_WIDTH} {height}" '
        f'style="display:block;max-width:100%">{"".join(shapes)}</svg>'
    )


def _flattened(ends: Array) -> Array:
    """On their two principal axes, with the first ray going to the right, and y down the page."""
    points = ends.reshape(-1, 3) - ends.mean(axis=(0, 1))
    down, across = np.linalg.eigh(points.T @ points)[1].T[1:]
    across = across if across @ (ends[0, 1] - ends[0, 0]) >= 0 else -across
    return ends @ np.transpose([across, down if down[1] <= 0 else -down])


def _arrow(segment: Segment, ends: Array) -> str:
    forward = unit(ends[1] - ends[0]) * min(8, float(length(ends[1] - ends[0])) / 2)
    side = 0.4 * forward[::-1] * (1, -1)
    corners = *ends, ends[1] - forward + side, ends[1] - forward - side, ends[1]
    points, color = " ".join(f"{x:.1f},{y:.1f}" for x, y in corners), COLORS[segment.style]
    return f'<polyline points="{points}" fill="rgb{color}" stroke="rgb{color}" stroke-width="1.3"/>'


def _discs(numbers: Sequence[int], segments: Sequence[Segment], ends: Array) -> Iterator[str]:
    """Each number that there is room for, on the middle of its ray."""
    taken: list[Array] = []
    for number, segment, (start, end) in zip(numbers, segments, ends, strict=True):
        x, y = middle = (start + end) / 2
        is_free = length(end - start) > 36 and all(length(middle - each) > 17 for each in taken)
        if number and segment.style != "normal" and is_free:
            taken.append(middle)
            yield (
                f'<circle cx="{x:.1f}" cy="{y:.1f}" r="8" fill="rgb{COLORS[segment.style]}"/>'
                f'<text x="{x:.1f}" y="{y + 3.5:.1f}" font-size="10" text-anchor="middle" '
                f'fill="#12151c">{number}</text>'
            )
