"""Cut-out lettering: outlines go in, and a flat mesh with a texture of its ink comes out.

The mesh is the letters with a thin *halo* round them, as on a map, which keeps them readable on
any background. It is opaque, so nothing has to be sorted. The ink is a texture on it, and so is
smooth even when a stroke is thinner than a pixel.

A *shape* is the polygons of one glyph or rule, with the ink on their left. Lengths are in ems.
"""

import math
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from typing import Any, TypeAlias

import mapbox_earcut
import numpy as np

from enfilade import maths
from enfilade.arrays import Array, unit
from enfilade.building.formulas import Typeset
from enfilade.building.lettering import sharpened
from enfilade.building.outlines import signed_area
from enfilade.maths.expression import Expr, Value
from enfilade.scene.materials import SURFACE
from enfilade.scene.mesh import Mesh
from enfilade.scene.texture import Texture

HALO = 0.06
_TOLERANCE = 0.002
_TEXELS_PER_EM, _MAX_TEXELS, _MAX_SIDE = 96, 1_500_000, 4096
_SCANLINES = 4  # through each row of texels

Shape: TypeAlias = Sequence[Array]


def shapes_of(text: Typeset) -> list[Shape]:
    return [polygons for shape in text.shapes if (polygons := shape.polygons(_TOLERANCE))]


def rectangle(left: float, bottom: float, right: float, top: float) -> Shape:
    return [np.array([(left, bottom), (right, bottom), (right, top), (left, top)], float)]


@dataclass(frozen=True, eq=False)
class Cutout:
    mesh: Mesh
    coverage: "_Coverage"

    @staticmethod
    def of(shapes: Sequence[Shape], blanks: Sequence[Shape] = ()) -> "Cutout":
        """`blanks` are part of the mesh, but have no ink."""
        parts = [part for shape in (*shapes, *blanks) for part in (*_filled(shape), *_halo(shape))]
        corners = np.concatenate(parts).reshape(-1, 2)
        points, faces = np.unique(corners @ (1, 1j), return_inverse=True)
        flat = np.stack([points.real, points.imag], axis=1)
        low, size = flat.min(axis=0), np.ptp(flat, axis=0)
        density = min(_TEXELS_PER_EM, math.sqrt(_MAX_TEXELS / size.prod()), _MAX_SIDE / size.max())
        texels = np.maximum(size * density, 1).astype(int)
        polygons = ((polygon - low) / size * texels for shape in shapes for polygon in shape)
        vertices = np.pad(flat, ((0, 0), (0, 1)))
        mesh = _Sheet(vertices, faces.reshape(-1, 3), uvs=(flat - low) / size)
        return Cutout(mesh, _Coverage(_edges(polygons), (int(texels[0]), int(texels[1]))))

    def color(self, paper: Value, ink: Value) -> Expr:
        inked = sharpened(self.coverage.sample(SURFACE.uv, color=False).x, self.coverage.size)
        # Mipmaps spread a thin stroke and make it faint. More contrast gives back its weight.
        inked = maths.clamp(1.45 * inked - 0.1)
        # Mixed in gamma space, not in linear light, dark ink is as bold as light ink.
        return maths.mix(maths.sqrt(maths.vec3(paper)), maths.sqrt(maths.vec3(ink)), inked) ** 2


class _Sheet(Mesh):
    is_obstacle = False

    def silhouette_at(self, values: dict[str, Any]) -> Array:
        """Its corners alone, lest all those of its letters outweigh what they describe."""
        (left, bottom, _), (right, top, _) = self.box
        return np.pad(rectangle(left, bottom, right, top)[0], ((0, 0), (0, 1)))


def _filled(shape: Shape) -> Iterator[Array]:
    """(n, 3, 2): triangles that fill it. A hole is in the smallest contour whose box holds it."""
    areas = [signed_area(polygon) for polygon in shape]
    outer = sorted((n for n, area in enumerate(areas) if area > 0), key=areas.__getitem__)
    rings = {n: [shape[n]] for n in outer}
    for hole in (polygon for polygon, area in zip(shape, areas, strict=True) if area < 0):
        boxes = ((n, shape[n].min(axis=0), shape[n].max(axis=0)) for n in outer)
        holders = (n for n, low, high in boxes if ((low <= hole) & (hole <= high)).all())
        if (holder := next(holders, None)) is not None:
            rings[holder].append(hole)
    for polygons in rings.values():
        points, ends = np.concatenate(polygons), np.cumsum(list(map(len, polygons)), dtype="u4")
        yield points[mapbox_earcut.triangulate_float64(points, ends)].reshape(-1, 3, 2)


def _halo(shape: Shape) -> Iterator[Array]:
    """(n, 3, 2): a strip along the outside of each edge, and a fan round each convex corner."""
    starts, ends = _edges(shape).swapaxes(0, 1)
    normals = unit(ends - starts)[:, ::-1] * (HALO, -HALO)
    yield np.stack([starts, starts + normals, ends + normals], axis=1)
    yield np.stack([starts, ends + normals, ends], axis=1)
    for polygon in shape:
        first, last = _edges([polygon]).swapaxes(0, 1)
        outward = (last - first) @ (-1j, 1)  # as complex numbers, which are easy to turn
        angles, bends = np.angle(outward), np.angle(np.roll(outward, -1) / outward)
        steps = np.ceil(bends / 0.5).clip(0).astype(int)  # of up to half a radian
        corner = np.repeat(np.arange(len(last)), steps)
        step = np.arange(len(corner)) - (np.cumsum(steps) - steps)[corner]
        turns = angles[corner] + bends[corner] / steps[corner] * np.array([step, step + 1])
        rim = last[corner] + HALO * np.stack([np.cos(turns), np.sin(turns)], axis=-1)
        yield np.stack([last[corner], *rim], axis=1)


def _edges(polygons: Iterable[Array]) -> Array:
    """(n, 2, 2): the start and the end of each side that has a length."""
    closed = [np.concatenate([polygon, polygon[:1]]) for polygon in polygons]
    edges = np.concatenate([np.stack([ring[:-1], ring[1:]], axis=1) for ring in closed])
    return edges[np.abs(edges[:, 1] - edges[:, 0]).max(axis=1) > 1e-9]


@dataclass(frozen=True, eq=False, init=False)
class _Coverage(Texture):
    """How much of each texel is inked. It holds only edges, until a renderer asks for pixels."""

    edges: Array
    size: tuple[int, int]

    def __init__(self, edges: Array, size: tuple[int, int]) -> None:
        self.__dict__.update(edges=edges, size=size, wrap=("clamp", "clamp"), has_alpha=False)

    @property
    def pixels(self) -> Array:
        pixels = np.zeros((*self.size[::-1], 4), np.uint8)
        pixels[::-1, :, 0] = (255 * scan_converted(self.edges, self.size)).round()
        return pixels


def scan_converted(edges: Array, size: tuple[int, int]) -> Array:
    """(height, width): the share of each texel that some edges enclose. Row 0 is at y = 0.

    Each crossing of a scanline changes the winding number of all that is to its right. So the
    changes are noted where they happen, shared between two texels, and then summed along the line.
    """
    width, height = size
    (x0, y0), (x1, y1) = (edges * (1, _SCANLINES)).transpose(1, 2, 0)
    first, last = (np.ceil(y - 0.5).astype(int) for y in (np.minimum(y0, y1), np.maximum(y0, y1)))
    counts = last - first
    edge = np.repeat(np.arange(len(edges)), counts)
    line = np.arange(len(edge)) + (first + counts - np.cumsum(counts))[edge]
    x = x0[edge] + (line + 0.5 - y0[edge]) / (y1 - y0)[edge] * (x1 - x0)[edge]
    column, sign = np.floor(x).astype(int), np.sign(y0 - y1)[edge]
    changes = np.zeros((height * _SCANLINES, width + 2), np.float32)
    np.add.at(changes, (line, column), sign * (column + 1 - x))
    np.add.at(changes, (line, column + 1), sign * (x - column))
    inside = np.abs(changes.cumsum(axis=1)[:, :width]).clip(0, 1)
    return inside.reshape(height, _SCANLINES, width).mean(axis=1)
