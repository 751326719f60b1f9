"""One frame of `Points`, `Lines` or `Arrows`, as arrays with an entry for each ball or tube.

A tube runs between two ends, each with its own radius. With round ends it is the convex hull of two
balls, and with flat ends the frustum of a cone. From those come the table that shaders read, bounds
and areas, and triangles for what needs them, such as a file.
"""

from dataclasses import dataclass, replace

import numpy as np

from enfilade.arrays import Array, length, transformed, unit
from enfilade.errors import SceneError
from enfilade.scene.mesh import MAX_TRIANGLES, Mesh
from enfilade.scene.tessellation import cell_faces, grid_cells

_FINE_TRIANGLES = 1_000_000  # beyond which a tessellation is made coarser
_DETAILS = ((32, 8), (16, 4), (8, 2), (4, 1))  # steps round the axis, and from a pole to the rim


@dataclass(frozen=True, eq=False)
class Tubes:
    ends: Array  # (n, 2, 3); or (n, 1, 3) for balls
    radii: Array  # at each end
    colors: Array  # at each end, with three or four channels
    is_shown: Array  # the numbers of the others may be NaN
    fractions: Array | None = None  # at each end: how far along its line that is, from 0 to 1
    neighbours: Array | None = None  # see `geometry/wgsl/round_shapes.wgsl`
    has_flat_ends: bool = False

    @np.errstate(all="ignore")
    def rows(self, origin: Array, scale: float) -> Array:
        """(n, rows, 4) float32, measured from an origin in some unit. A hidden one is all zeros."""
        count, ends, _ = self.ends.shape
        rows = np.zeros((count, 2 if ends == 1 else 5, 4), np.float32)
        is_moved = origin.any() or scale != 1
        rows[:, :ends, :3] = (self.ends - origin) / scale if is_moved else self.ends
        rows[:, :ends, 3] = self.radii / (-scale if self.has_flat_ends else scale)
        rows[:, ends : 2 * ends, 3] = 1
        rows[:, ends : 2 * ends, : self.colors.shape[-1]] = self.colors
        if self.fractions is not None:
            rows[:, 4, :2] = self.fractions
        if self.neighbours is not None:
            rows[:, 4, 2:] = self.neighbours
        if not self.is_shown.all():
            rows[~self.is_shown] = 0
        return rows

    def picked(self, chosen: Array) -> "Tubes":
        fractions = None if self.fractions is None else self.fractions[chosen]
        ends, radii, colors = (
            a[chosen].astype(float) for a in (self.ends, self.radii, self.colors)
        )
        return Tubes(
            ends, radii, colors, self.is_shown[chosen], fractions, None, self.has_flat_ends
        )

    def end_balls(self) -> tuple[Array, Array]:
        """The centres and radii of balls whose convex hull holds all that is shown."""
        shown = slice(None) if self.is_shown.all() else self.is_shown
        return self.ends[shown].reshape(-1, 3), self.radii[shown].ravel()

    def box_under(self, matrix: Array) -> Array | None:
        centers, radii = self.end_balls()
        if not len(radii):
            return None
        centers, reach = transformed(matrix, centers), np.outer(radii, length(matrix[:3, :3]))
        if self.has_flat_ends:  # a disk reaches less far along an axis that it faces
            axes = unit(np.diff(self.ends[self.is_shown], axis=1)[:, 0]).repeat(2, axis=0)
            reach = np.sqrt((reach**2 - (radii[:, None] * axes @ matrix[:3, :3].T) ** 2).clip(0))
        return np.stack([(centers - reach).min(axis=0), (centers + reach).max(axis=0)])

    def contains(self, point: Array) -> bool:
        """Whether it is within any one's radius, at the nearest place along its axis."""
        ends, radii = self.ends[self.is_shown], self.radii[self.is_shown]
        axes, offsets = ends[:, -1] - ends[:, 0], point - ends[:, 0]
        along = ((offsets * axes).sum(axis=1) / ((axes * axes).sum(axis=1) + 1e-30)).clip(0, 1)
        reach = radii[:, 0] + along * (radii[:, -1] - radii[:, 0])
        return bool((length(offsets - along[:, None] * axes) < reach).any())

    def stand_ins(self, most: int) -> "Tubes":
        """Up to so many that are shown, made thicker so that they have the area of them all."""
        shown = np.flatnonzero(self.is_shown)
        if len(shown) <= most:
            return self.picked(shown)
        some = self.picked(np.random.default_rng(0).choice(shown, most, replace=False))
        lengths = length(some.ends[:, -1] - some.ends[:, 0]).sum()
        # Their area is a × growth² + b × growth: that of the balls, and that of the sides.
        radius = float(some.radii.mean())
        a, b = 2 * radius * most, lengths
        growth = (np.sqrt(b * b + 4 * a * (a + b) * len(shown) / most) - b) / (2 * a)
        return replace(some, radii=some.radii * growth)

    def tessellated(self, has_colors: bool, most: int = _FINE_TRIANGLES) -> Mesh:
        """Each as a surface of revolution, with as much detail as `most` triangles allow."""
        shown = self.picked(np.flatnonzero(self.is_shown))
        if not (count := len(shown.ends)):
            return Mesh(
                np.zeros((3, 3)), [(0, 1, 2)], colors=np.ones((3, 3)) if has_colors else None
            )
        details = (each for each in _DETAILS if count * 2 * each[0] * (2 * each[1] + 1) <= most)
        steps, rings = next(details, _DETAILS[-1])
        if (triangles := count * 2 * steps * (2 * rings + 1)) > MAX_TRIANGLES:
            raise SceneError(
                f"{count:,} balls or tubes would be {triangles:,} triangles, "
                f"and a mesh can have {MAX_TRIANGLES:,}."
            )
        end, offsets, normals = shown._profiles(rings)

        # Turn the profiles about the axes.
        axes = unit(shown.ends[:, -1] - shown.ends[:, 0])
        axes[~axes.any(axis=1)] = 0, 1, 0
        across = unit(np.cross(axes, np.eye(3)[np.abs(axes).argmin(axis=1)]))
        turns = np.linspace(0, 1, steps + 1)
        circle = np.column_stack([np.cos(2 * np.pi * turns), np.sin(2 * np.pi * turns)])
        outwards = circle @ np.stack([across, np.cross(axes, across)], axis=1)

        def turned(profile: Array) -> Array:
            out, along = (profile[..., n, None, None] for n in range(2))
            return out * outwards[:, None] + along * axes[:, None, None]

        def at_vertices(at_ends: Array) -> Array:
            return at_ends[:, end].repeat(steps + 1, axis=1).reshape(-1, at_ends.shape[-1])

        vertices = turned(offsets).reshape(-1, 3) + at_vertices(shown.ends)
        each = len(end) * (steps + 1)
        faces = cell_faces(grid_cells(len(end), steps + 1)) + each * np.arange(count)[:, None, None]
        fractions = np.zeros((count, 1)) if shown.fractions is None else shown.fractions
        uvs = np.column_stack([at_vertices(fractions[..., None]), np.resize(turns, len(vertices))])
        colors = at_vertices(shown.colors) if has_colors else None
        return Mesh(
            vertices, faces.reshape(-1, 3), turned(normals).reshape(-1, 3), uvs, colors=colors
        )

    def _profiles(self, rings: int) -> tuple[Array, Array, Array]:
        """For each point of an outline from pole to pole: the end that it belongs to; and for each
        tube its offset from that end and its normal, both as (outwards, along the axis).
        """
        lengths = length(self.ends[:, -1] - self.ends[:, 0]) + 1e-300
        narrowing = (self.radii[:, 0] - self.radii[:, -1]) / lengths
        if self.has_flat_ends:
            end = np.array([0, 0, 0, 1, 1, 1])
            offsets = self.radii[:, end, None] * np.outer([0, 1, 1, 1, 1, 0], (1, 0))
            normals = np.tile(
                [(0.0, -1), (0, -1), (1, 0), (1, 0), (0, 1), (0, 1)], (len(lengths), 1, 1)
            )
            normals[:, 2:4, 1] = narrowing[:, None]
            return end, offsets, unit(normals)
        rim, steps = np.arcsin(narrowing.clip(-1, 1))[:, None], np.linspace(0, 1, rings + 1)
        latitudes = np.hstack(
            [(rim + np.pi / 2) * steps - np.pi / 2, rim + (np.pi / 2 - rim) * steps]
        )
        end = np.repeat([0, self.ends.shape[1] - 1], rings + 1)
        normals = np.stack([np.cos(latitudes), np.sin(latitudes)], axis=-1)
        return end, self.radii[:, end, None] * normals, normals


def tube_areas(lengths: Array, radii: Array, has_flat_ends: bool) -> Array:
    """Of tubes with (n, 2) radii: their ends, which are disks or caps of balls, and their sides."""
    narrowing = radii[:, 0] - radii[:, 1]
    if has_flat_ends:
        return np.pi * ((radii**2).sum(axis=1) + radii.sum(axis=1) * np.hypot(lengths, narrowing))
    sines = (narrowing / np.maximum(lengths, 1e-18)).clip(-1, 1)
    caps = 2 * (radii[:, 0] ** 2 * (1 + sines) + radii[:, 1] ** 2 * (1 - sines))
    return np.pi * (caps + radii.sum(axis=1) * lengths * (1 - sines**2))
