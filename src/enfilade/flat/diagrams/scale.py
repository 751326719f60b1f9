"""What a diagram can be measured by: a grid of squares, and a scale bar."""

import numpy as np

from enfilade.flat.diagrams import colors
from enfilade.flat.diagrams.drawing import INK, Line
from enfilade.flat.diagrams.page import round_up
from enfilade.flat.diagrams.placement import Placement
from enfilade.flat.diagrams.sheet import Sheet

_UNITS = {"km": 1e3, "m": 1.0, "cm": 1e-2, "mm": 1e-3, "µm": 1e-6, "nm": 1e-9}
_SQUARES = 5  # to a bar, where there are any


def draw_grid(sheet: Sheet) -> None:
    """Two of its lines go through the scene's origin."""
    page = sheet.page
    for axis in (0, 1):
        low, high = page.view[:, axis] / page.square
        for step in range(int(np.ceil(low)), int(np.floor(high)) + 1):
            ends = page.view
            ends[:, axis] = step * page.square
            sheet.layers["grid"].append(Line(page(ends), colors.GRID, 0.035 * page.em))


def draw_scale_bar(sheet: Sheet) -> None:
    """In whichever corner is the emptiest."""
    page, em = sheet.page, sheet.page.em
    has_squares = sheet.wanted.grid or page.is_paper
    metres = _SQUARES * page.square if has_squares else round_up(3 * em / page.scale)
    name = next((name for name, size in _UNITS.items() if metres >= 0.999 * size), "nm")
    words = f"{metres / _UNITS[name]:g} {name}"
    if page.is_paper:
        words += f" (1 : {page.ratio:g})" if page.ratio >= 1 else f" ({1 / page.ratio:g} : 1)"

    length = metres * page.scale
    low, high = page.frame[0] + 0.8 * em, page.frame[1] - (length + 0.8 * em, 2 * em)
    if sheet.wanted.grid:  # start on its lines
        origin, side = page(np.zeros(2)), page.square * page.scale
        low = origin + side * np.ceil((low - origin) / side)
        high = origin + side * np.floor((high - origin) / side)
    corners = [np.array([x, y]) for y in (low[1], high[1]) for x in (low[0], high[0])]
    box = np.array([(-0.3 * em, -0.4 * em), (length + 0.3 * em, 1.4 * em)])
    placement = Placement(page.frame, em, sheet.segments)
    left, y = min(corners, key=lambda corner: placement.crossed(corner + box))

    lines = [np.array([(left, y), (left + length, y)])]
    for x in np.linspace(left, left + length, _SQUARES + 1 if has_squares else 2):
        lines.append(np.array([(x, y - 0.18 * em), (x, y + 0.18 * em)]))
    sheet.layers["scale"] += (Line(points, INK, 0.06 * em) for points in lines)
    sheet.lettering.beside(words, np.array([left + length / 2, y]), np.array([0.0, 1.0]), 0.85)
