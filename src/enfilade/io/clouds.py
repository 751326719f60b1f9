"""Points and lines from files, which give them no thickness. Here they get one.

A reader makes its shapes with `points` and `segments`. When the whole model is known, `sized` gives
all its points one radius, at which a scan closes up into a surface, and all its lines another.
"""

from collections.abc import Iterator
from typing import Any

import numpy as np

from enfilade.arrays import Array, finite_rows, length, number_rows, transformed
from enfilade.errors import SceneError
from enfilade.io.source import TERRACOTTA, Source
from enfilade.scene.materials import Diffuse, Material
from enfilade.scene.mesh import Shape
from enfilade.scene.nodes import Group, leaves
from enfilade.scene.primitives import MAX_POINTS, MAX_TUBES, Lines, Points, Primitives

_UNSIZED = 1e-20
_PAINTED, _CLAY = Diffuse(1.0), Diffuse(TERRACOTTA)
_RUST = Diffuse((0.36, 0.11, 0.04))  # since a thin line needs more contrast than a surface
_LONE_RADIUS = 0.01  # of a model that is one point
# As shares of the model's diagonal.
_LARGEST_BALL, _THICKEST_LINE, _THINNEST_LINE = 1 / 50, 1 / 400, 1 / 2500
_ENOUGH = 200_000  # points: of more, only some patches are searched
_PATCHES, _CELLS, _QUERIES = 40, 24, 2000


def points(source: Source, positions: Array, colors: Array | None = None) -> Points:
    """Those that are not finite, as a depth camera's misses are, are left out."""
    kept = _shown(source, finite_rows(positions), MAX_POINTS, "points")
    return Points(positions[kept], _UNSIZED, None if colors is None else colors[kept])


def segments(source: Source, ends: Array, colors: Array | None = None) -> Lines:
    """`ends` are (n, 2, 3), and so are their colours, or else (n, 2, 4)."""
    kept = _shown(source, finite_rows(ends.reshape(-1, 6)), MAX_TUBES, "lines")
    return Lines(ends[kept], _UNSIZED, None if colors is None else colors[kept])


def _shown(source: Source, is_finite: Array, most: int, things: str) -> Array | slice:
    count = int(is_finite.sum())
    if not count:
        raise SceneError(f"none of its {things} is finite.")
    if count > most:
        source.lack(f"only {most:,} of its {count:,} {things} are shown")
        return np.sort(np.random.default_rng(0).permutation(np.flatnonzero(is_finite))[:most])
    return slice(None) if count == len(is_finite) else is_finite


def pairs_along(indices: Array, counts: Array) -> Array:
    """(n, 2): the segments of some polylines, whose corners are listed one line after another."""
    starts = np.delete(np.arange(len(indices)), np.cumsum(counts) - 1)
    return np.stack([indices[starts], indices[starts + 1]], axis=1)


def matte(shape: Primitives) -> Material:
    """For one that has no material. A highlight on each little ball would only look like noise."""
    if shape.colors is not None:
        return _PAINTED
    return _RUST if isinstance(shape, Lines) else _CLAY


def sized(model: Group) -> dict[Shape, Shape]:
    """For each shape that has no thickness yet, the same with one."""
    placed: dict[Any, Array] = dict(_unsized(model))
    if not placed:
        return {}
    clouds: list[Array] = []
    tubes: list[Array] = []
    for shape, matrix in placed.items():
        corners = transformed(matrix, shape.data.arrays[0].reshape(-1, 3))
        (clouds if isinstance(shape, Points) else tubes).append(corners)
    diagonal = float(length(model.bounds.size))
    ball = line = _LONE_RADIUS
    if clouds and diagonal > 1e3 * _UNSIZED:
        cloud = np.concatenate(clouds) if clouds[1:] else clouds[0]
        ball = min(covering_radius(cloud), _LARGEST_BALL * diagonal)
    if tubes and diagonal > 1e3 * _UNSIZED:
        # Many lines are thinner, lest they hide each other.
        total = sum(float(length(ends[1::2] - ends[::2]).sum()) for ends in tubes) / diagonal
        line = diagonal * float(np.clip(0.2 / (total or 1), _THINNEST_LINE, _THICKEST_LINE))

    def thickened(shape: Shape, matrix: Array) -> Shape:
        scale = float(np.median(length(matrix[:3, :3].T))) or 1
        if isinstance(shape, Points):
            return Points(shape.positions, ball / scale, shape.colors)
        assert isinstance(shape, Lines)
        return Lines(shape.points, line / scale, shape.colors)

    return {shape: thickened(shape, matrix) for shape, matrix in placed.items()}


def _unsized(model: Group) -> Iterator[tuple[Shape, Array]]:
    if any(map(_is_unsized, (leaf for leaf, _ in leaves([model])))):
        yield from ((each.shape, to) for each, to, _ in model.shapes_at() if _is_unsized(each))


def _is_unsized(leaf: object) -> bool:
    radius = getattr(getattr(leaf, "shape", None), "radius", None)
    return isinstance(radius, np.ndarray) and not radius.ndim and radius == _UNSIZED


def covering_radius(cloud: Array) -> float:
    """That of balls which leave few gaps in the surface that some points lie on.

    It is found from medians, which stray points cannot sway. It is infinite for very few points.
    """
    from scipy.spatial import KDTree  # which is slow to import

    near, is_central = _patches(cloud)
    distinct, _ = number_rows(*near.T)
    if len(distinct) < 20:
        return np.inf
    near, central = near[distinct], np.flatnonzero(is_central[distinct])
    asked = np.random.default_rng(0).choice(central if len(central) else len(near), _QUERIES)
    # The nearest to each point is itself.
    found, _ = KDTree(near, balanced_tree=False).query(near[asked], k=[2, 17, 65])
    first, sixteenth, sixty_fourth = np.median(found, axis=0)

    # A disk out to the 16th neighbour holds 16 points, which gives the side of a square for each.
    spacing = sixteenth * np.sqrt(np.pi / 16)
    # On a grid the nearest is that far off, and half a diagonal is enough. Points that fell at
    # random are half as far from their nearest, and leave wider gaps.
    radius = 2.1 * spacing - 1.25 * min(first, spacing)
    # Four times the points reach twice as far on a surface, but only 1.6 times in a volume, such as
    # a galaxy. That should be seen into.
    return float(radius / 5 if sixty_fourth < 1.7 * sixteenth else radius)


def _patches(cloud: Array) -> tuple[Array, Array]:
    """The points in some cells of a coarse grid, and whether each is well inside its cell."""
    rng = np.random.default_rng(0)
    low, high = np.quantile(rng.choice(cloud, _QUERIES), [0.05, 0.95], axis=0)
    side = (high - low).max() / _CELLS
    if len(cloud) <= _ENOUGH or side == 0:
        return cloud - low, np.ones(len(cloud), bool)
    cells = np.zeros(len(cloud), np.int32)
    for column, start in zip(cloud.T, low, strict=True):
        cells = 256 * cells + ((column - start) / side + 100).clip(0, 255).astype(np.int32)
    near = cloud[np.isin(cells, rng.choice(cells, _PATCHES), kind="table")] - low
    # A flat cloud lies along one wall of its cells, and that wall cuts nothing off.
    is_central = (np.abs(near / side % 1 - 0.5) < 0.3) | (high - low < side)
    return near, is_central.all(axis=1)
