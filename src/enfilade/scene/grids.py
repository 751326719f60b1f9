"""`Heightfield` and `Isosurface`: surfaces from numbers on a regular grid, of two or three axes."""

from dataclasses import dataclass
from functools import partial
from typing import Any

import numpy as np

from enfilade.arrays import Array, unit
from enfilade.caching import cached_property
from enfilade.errors import SceneError
from enfilade.maths.expression import Value
from enfilade.scene import checks, data
from enfilade.scene.data import LARGEST, Data, Given, Varying, first_frame, varying
from enfilade.scene.mesh import MAX_TRIANGLES, Mesh
from enfilade.scene.series_meshes import NO_FACE, DataMesh, without_holes
from enfilade.scene.tessellation import cell_faces, grid_cells

MAX_VOXELS = 512**3
_GROWTH = 4  # times the triangles of its first frames, that a changing isosurface has room for
_LEAST_ROOM = 400_000  # triangles, unless its grid is so small that it could hardly have as many


@dataclass(frozen=True, eq=False, init=False, repr=False)
class Heightfield(DataMesh):
    """A landscape from a 2D array of `heights`, in metres. NaN is a hole.

    It lies like a map on a table: columns run along x, and row 0 is at the back. `size` is its
    width and depth, or its longer side. `colors` has one for each height. Both arrays may be a
    `Series`.
    """

    heights: Varying
    size: tuple[float, float]
    colors: Varying | None

    def __init__(self, heights: Given, size: Value = 1.0, colors: Given | None = None) -> None:
        checks.store(self, heights=(heights, varying(partial(_grid, axes=2))))
        rows, columns = first_frame(self.heights).shape
        checks.store(
            self,
            size=(size, partial(_size, (columns, rows), "width and depth")),
            colors=(colors, partial(data.checked_colors, [(rows, columns)])),
        )
        if not self.data.series and not self.mesh.face_areas().any():
            raise SceneError("This Heightfield is all holes: every cell has a NaN at a corner.")

    @property
    def data(self) -> Data:
        return Data((self.heights, self.colors))

    @property
    def capacity(self) -> tuple[int, int]:
        return len(self._uvs), len(self._faces)

    @cached_property
    def _uvs(self) -> Array:
        rows, columns = first_frame(self.heights).shape
        return np.dstack(np.meshgrid(np.linspace(0, 1, columns), np.linspace(1, 0, rows))).reshape(
            -1, 2
        )

    @cached_property
    def _faces(self) -> Array:
        return cell_faces(grid_cells(*first_frame(self.heights).shape))[:, ::-1]

    @np.errstate(all="ignore")
    def mesh_from(self, *arrays: Any) -> Mesh:
        heights, colors = arrays
        x, z = ((self._uvs - 0.5) * self.size * (1, -1)).T
        steps = np.divide(self.size[::-1], np.subtract(heights.shape, 1))
        along_z, along_x = (slope.ravel() for slope in np.gradient(heights, *steps))
        return without_holes(
            np.column_stack([x, heights.ravel(), z]),
            self._faces,
            normals=unit(np.column_stack([-along_x, np.ones(len(x)), -along_z])),
            uvs=self._uvs,
            colors=None if colors is None else colors.reshape(-1, colors.shape[-1]),
        )


@dataclass(frozen=True, eq=False, init=False, repr=False)
class Isosurface(DataMesh):
    """The surface on which a 3D array, `volume[x, y, z]`, has the value `level`.

    The volume is centred on the origin, and `size` is its three sides, or its longest. It may be a
    `Series`. The outside is the side that most of the volume's border is on, and so is NaN.
    """

    volume: Varying
    level: float
    size: tuple[float, float, float]

    def __init__(self, volume: Given, level: float = 0.0, size: Value = 1.0) -> None:
        checks.store(self, volume=(volume, varying(partial(_grid, axes=3))))
        first = first_frame(self.volume)
        checks.store(
            self,
            level=(level, checks.Numbers("a plain number", fixed=True)),
            size=(size, partial(_size, first.shape, "three sides")),
        )
        if not self.data.series and not self._crossings(first):
            low, high = (each.reduce(first, axis=None) for each in (np.fmin, np.fmax))
            raise SceneError(
                f"Isosurface level must be between the volume's least and greatest values, "
                f"{low:g} and {high:g}, got {self.level:g}."
            )

    @property
    def data(self) -> Data:
        return Data((self.volume,))

    @cached_property
    def capacity(self) -> tuple[int, int]:
        """It has a vertex on each edge of the grid that it crosses, and about two faces each."""
        frames = self.data.samples()
        if (series := self.data.series[0]).length and self.may_stray:
            frames = ([series.source.frame(n)] for n in range(series.length))  # type: ignore[assignment]
        faces = round(2.5 * max(self._crossings(volume) for (volume,) in frames)) + 16
        if series.length is None:
            faces = max(_GROWTH * faces, min(_LEAST_ROOM, 4 * first_frame(series).size))
        return 2 * faces // 3, faces

    @cached_property
    def _outwards(self) -> int:
        """1 if the values grow towards the outside, as distances do; −1 if they fall."""
        first = first_frame(self.volume)
        border = np.concatenate([first.take([0, -1], axis).ravel() for axis in range(3)])
        return 1 if (border > self.level).sum() > (border <= self.level).sum() else -1

    def _depths(self, volume: Array) -> Array:
        """Above zero inside."""
        depths = ((self.level - volume) * self._outwards).astype(np.float32)
        is_sound = np.abs(depths) < LARGEST
        if not is_sound.all():
            depths[~is_sound] = -np.abs(depths[is_sound]).max(initial=1e-30)
        return depths

    def _crossings(self, volume: Array) -> int:
        is_inside = self._depths(volume) > 0
        return sum(int(np.diff(is_inside, axis=axis).sum()) for axis in range(3))

    def silhouette_at(self, values: dict[str, Any]) -> Array:
        """One that changes may come to fill its volume."""
        if not self.data.series:
            return self.mesh.used_vertices
        return (np.indices((2, 2, 2)).reshape(3, -1).T - 0.5) * self.size

    def mesh_from(self, *arrays: Any) -> Mesh:
        from skimage.measure import marching_cubes  # which is slow to import

        depths = self._depths(*arrays)
        if not depths.min() <= 0 < depths.max():
            return Mesh(np.zeros((1, 3)), NO_FACE, np.zeros((1, 3)))
        # Scaled to about 1, since the library takes very small differences for none.
        points, faces, normals, _ = marching_cubes(depths / np.abs(depths).max(), 0)
        steps = np.divide(self.size, np.subtract(depths.shape, 1))
        vertices = points * steps - np.divide(self.size, 2)
        return Mesh(vertices, faces[:, ::-1], np.nan_to_num(unit(normals / steps)))


def _grid(given: Any, what: str, axes: int) -> Array:
    shape = getattr(given, "shape", ())
    most = MAX_TRIANGLES // 2 if axes == 2 else MAX_VOXELS
    if len(shape) == axes and np.prod(shape) > most:
        raise SceneError(f"{what} can have {most:,} numbers, got shape {shape}.")
    wanted = f"a {axes}D array with two or more numbers along each axis"
    return data.numbers(given, what, wanted, lambda shape: len(shape) == axes and min(shape) > 1)


def _size(counts: tuple[int, ...], sides: str, given: Any, what: str) -> tuple[float, ...]:
    """One number is the longest side, of a grid whose cells are square."""
    size = checks.positive(f"its {sides}, or its longest side", (1, len(counts)), fixed=True)(
        given, what
    )
    if isinstance(size, tuple):
        return size
    return tuple(size * (count - 1) / (max(counts) - 1) for count in counts)
