"""The meshes of a window or a niche. Each is built on a wall that faces +z, from its sill."""

from collections.abc import Iterator
from itertools import pairwise

import numpy as np

from enfilade.arrays import Array
from enfilade.building.recesses import ARCHITRAVE, Recess
from enfilade.building.trim_meshes import Span, arc, block, panel, soffit
from enfilade.scene.mesh import Mesh

WINDOW_DEPTH = 0.36  # from the face of the wall to the glass
_PROUD = 0.035  # by which a frame stands out from the wall
_BAR, _PANE = 0.022, 0.55  # half the width of a glazing bar; and about how far apart they are


def outline_of(recess: Recess, wider: float = 0) -> Array:
    """Anticlockwise, from the right end of its sill."""
    half, height = recess.size[0] / 2 + wider, recess.size[1] + wider
    rise = min(half, 0.9 * height)
    top = arc(half, height - rise, rise) if recess.arched else [(half, height), (-half, height)]
    return np.array([(half, 0), *top, (-half, 0)])


def reveal(recess: Recess, depth: float) -> Iterator[Mesh]:
    """The sides, the top and the sill of the hole."""
    outline = outline_of(recess)
    yield from _lining(recess, outline, (-depth, _PROUD))
    yield soffit(outline[[-1, 0]], (-depth, 0))


def architrave(recess: Recess) -> Iterator[Mesh]:
    inner, outer = outline_of(recess), outline_of(recess, ARCHITRAVE)
    yield panel(np.vstack([outer, inner[::-1]]), z=_PROUD)
    yield from _lining(recess, outer[::-1], (0, _PROUD))
    yield block((outer[-1, 0], outer[0, 0]), (-0.07, 0), (0, 0.09))


def back(recess: Recess, depth: float) -> Mesh:
    return panel(outline_of(recess), z=-depth)


def glazing_bars(recess: Recess) -> Iterator[Mesh]:
    """Flat strips. Those that are too long for an arch end out of sight, outside the wall."""
    width, height = recess.size
    columns, rows = (max(round(each / _PANE), 1) for each in recess.size)
    outline, z = outline_of(recess), 0.02 - WINDOW_DEPTH
    for x in np.linspace(-width / 2, width / 2, columns + 1)[1:-1]:
        yield panel([(x - _BAR, 0), (x + _BAR, 0), (x + _BAR, height), (x - _BAR, height)], z=z)
    for y in np.linspace(0, height, rows + 1)[:-1]:
        left, right, top = -width / 2, width / 2, y + 2 * _BAR
        yield panel([(left, y), (right, y), (right, top), (left, top)], z=z + 0.004)
    inner = outline_of(recess, -min(3 * _BAR, min(recess.size) / 4))
    yield panel(np.vstack([outline, inner[::-1]]), z=z + 0.008)


def _lining(recess: Recess, line: Array, z: Span) -> list[Mesh]:
    """An arch is one smooth surface, and a square top has corners."""
    return [soffit(line, z)] if recess.arched else [soffit(pair, z) for pair in pairwise(line)]
