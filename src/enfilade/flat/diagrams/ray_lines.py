"""The lines of a diagram's rays, real and virtual, and their arrowheads."""

from itertools import pairwise

import numpy as np

from enfilade.arrays import Array
from enfilade.flat.diagrams import colors, symbols, virtual_rays
from enfilade.flat.diagrams.drawing import INK, Line, clipped
from enfilade.flat.diagrams.figure import Bundle, Figure
from enfilade.flat.diagrams.sheet import Sheet
from enfilade.flat.paraxial import left_of, unit
from enfilade.flat.rays import Ray
from enfilade.flat.things import Arrow

_MAX_HEADED_RAYS, _MAX_HEADS_ON_A_RAY = 64, 12


def draw_rays(sheet: Sheet, figure: Figure, bundle: Bundle) -> None:
    wanted, em = sheet.wanted, sheet.page.em
    is_spectral = figure.is_spectral and not isinstance(bundle.source, Arrow)
    colored = ((ray, colors.of_ray(ray, is_spectral, figure.moment)) for ray in bundle.rays)
    drawn = [(ray, _points_of(ray, bundle, sheet), color) for ray, color in colored if color]
    width = max(0.07 * min(15 / max(len(drawn), 1), 1) ** 0.5, 0.01)  # the more, the finer
    # Until they first part, the colours of white light lie on each other, and are drawn in black.
    is_white = len({color for _, _, color in drawn}) > 1
    for ray, points, color in drawn:
        sheet.layers["rays"].append(Line(points, color, width * em))
        if is_white and ray.wavelength == drawn[0][0].wavelength:
            sheet.line("white-light", points[0], points[1], INK, 1.25 * width)
    if wanted.arrowheads:
        for _, points, color in drawn[:: -1 - len(drawn) // _MAX_HEADED_RAYS]:
            for number, (start, end) in enumerate(pairwise(points[: _MAX_HEADS_ON_A_RAY + 1])):
                _draw_arrowhead(sheet, start, end, INK if is_white and not number else color)
    if wanted.virtual and wanted.answers and drawn:
        color = colors.GUIDE if is_white else drawn[0][2]
        for start, end in map(sheet.page, virtual_rays.lines_of(bundle.extensions)):
            sheet.line("virtual-rays", start, end, color, 0.05, 0.3, 0.28)


def _points_of(ray: Ray, bundle: Bundle, sheet: Sheet) -> Array:
    """On the page. If it escapes, the last is beyond the frame."""
    points = sheet.page(ray.points)
    if len(ray.directions) == len(points):
        far = np.abs(points[-1]).sum() + sum(sheet.page.size)
        points = np.vstack([points, points[-1] + far * ray.directions[-1]])
    return points if sheet.wanted.answers else points[: bundle.given_points(ray)]


def _draw_arrowhead(sheet: Sheet, start: Array, end: Array, color: str) -> None:
    """Near the middle of what shows of a segment, where there is room."""
    ends, em = clipped(sheet.page.frame, start, end), sheet.page.em
    if ends is None or np.hypot(*(ends[1] - ends[0])) < 2 * em:
        return
    direction = unit(ends[1] - ends[0])
    taken: Array = np.reshape(sheet.taken, (-1, 2, 2))
    points, headings = taken[:, 0], taken[:, 1]
    reach = em * np.where(headings.any(axis=1), 0.9, 2)  # rays crowd together at a focus
    for fraction in (0.5, 0.38, 0.62, 0.26, 0.74):
        point = ends[0] + fraction * (ends[1] - ends[0])
        along, aside = (np.abs((points - point) @ way) for way in (direction, left_of(direction)))
        is_in_the_way = (along < reach) & (aside < 0.45 * reach)
        if (headings[is_in_the_way] @ direction > 0.998).any():  # a neighbour's serves both
            return
        if not is_in_the_way.any():
            head = symbols.arrowhead(point + 0.28 * em * direction, direction, 0.56 * em, color)
            sheet.layers["arrowheads"].append(head)
            sheet.taken.append((point, direction))
            return
