"""Texture baking: evaluating a material's expressions ahead of time, at vertices or into images.

Our materials are functions of the surface point, and a file can hold only numbers and images. A
function of textures that are all sampled at one uv is evaluated texel by texel, and loses nothing.
Any other is evaluated into a texture atlas, in which each triangle has a square cell of its own.
"""

import math
from typing import Any, NamedTuple

import numpy as np

from enfilade.arrays import Array, transformed, unit
from enfilade.maths.expression import TEXTURE, Expr, substitute, topological_order
from enfilade.maths.tape import Values, evaluate, record
from enfilade.maths.values import symbol
from enfilade.scene.color import as_light
from enfilade.scene.mesh import Mesh
from enfilade.scene.texture import Lookup

_ATLAS_SIDE, _LARGEST_CELL, _SMALLEST_CELL = 2048, 256, 4  # texels
MAX_ATLAS_TRIANGLES = (_ATLAS_SIDE // _SMALLEST_CELL) ** 2
_BATCH_SIZE = 1 << 14  # points
_CORNERS = np.array([(0, 0), (1, 0), (0, 1)])  # of a triangle in its cell


class Baked(NamedTuple):
    texels: Array  # float32 (height, width, 4), linear, with row 0 at the top
    uv: Expr | None  # where it is sampled, as a function of the surface; None for an atlas
    wrap: Any = ("clamp", "clamp")
    is_smooth: bool = True


class Baker:
    """Evaluates expressions on one mesh, which `local_from_mesh` and `scene_from_mesh` place."""

    def __init__(
        self, mesh: Mesh, local_from_mesh: Array, scene_from_mesh: Array, values: Values
    ) -> None:
        """The mesh must have normals."""
        assert mesh.normals is not None
        self._faces = mesh.faces
        # A pattern is baked as it looks from close by and from straight ahead.
        self._values = {**values, "s.reflected": 0, "s.footprint": np.zeros(3)}
        self._values |= {"s.uv_dx": np.ones(2), "s.uv_dy": np.ones(2)}
        self._attributes = {
            "s.position": transformed(scene_from_mesh, mesh.vertices),
            "s.local": transformed(local_from_mesh, mesh.vertices),
            "s.normal": unit(mesh.normals @ np.linalg.pinv(scene_from_mesh[:3, :3])),
            "s.uv": np.zeros((len(mesh.vertices), 2)) if mesh.uvs is None else mesh.uvs,
            "s.alpha": np.ones((len(mesh.vertices), 1)),
        }
        self._attributes["s.uv2"] = self._attributes["s.uv"] if mesh.uvs2 is None else mesh.uvs2
        if mesh.colors is not None and mesh.has_alpha:
            self._attributes["s.alpha"] = mesh.colors[:, 3:]
        self._texels: dict[Lookup, Array] = {}

    def varies(self, value: Expr) -> bool:
        """Whether it changes over the surface."""
        names = {given.name for given in value.inputs}
        return not names.isdisjoint({*self._attributes, "s.view", TEXTURE.name})

    def constant(self, value: Expr) -> Array:
        """Its mean over the vertices, if it varies after all."""
        return self.at_vertices(value).mean(0) if self.varies(value) else self._at(value, {})

    def at_vertices(self, value: Expr) -> Array:
        count = len(self._attributes["s.uv"])
        result = np.empty((count, value.size))
        for batch in _batches(count):
            result[batch] = self._at(value, {n: a[batch] for n, a in self._attributes.items()})
        return result

    def lookup_uv(self, value: Expr) -> Expr | None:
        """Where it samples its textures, if it has any and they are all sampled at one place."""
        samples = _samples_in(value)
        return samples[0].args[0] if len({record(node.args) for node in samples}) == 1 else None

    def by_texel(self, value: Expr) -> Baked | None:
        """A vec4 as an image like its textures; None if it depends on more than those."""
        samples, uv, here = _samples_in(value), self.lookup_uv(value), symbol("@uv", 2)
        textures = [node.data.texture for node in samples]
        if uv is None or len({texture.wrap for texture in textures}) != 1:
            return None
        (moved,) = substitute(
            [value], lambda n: Expr(n.op, (here,), n.size, n.data) if n.op == "sample" else None
        )
        if any(given.name in (*self._attributes, "s.view") for given in moved.inputs):
            return None
        if not self._is_affine(uv):
            return None
        height, width = np.max([self._texels_of(n.data).shape[:2] for n in samples], axis=0)
        texels = np.empty((height * width, 4), np.float32)
        for batch in _batches(len(texels)):
            row, column = np.divmod(np.arange(batch.start, batch.stop), width)
            centres = np.stack([(column + 0.5) / width, 1 - (row + 0.5) / height], axis=-1)
            texels[batch] = self._at(moved, {"@uv": centres})
        return Baked(texels.reshape(height, width, 4), uv, textures[0].wrap, textures[0].smooth)

    def _is_affine(self, uv: Expr) -> bool:
        """Whether its values at the corners, interpolated, give it inside the triangles too."""
        faces = self._faces[:: len(self._faces) // 1000 + 1]
        barycentric = np.array([0.53, 0.31, 0.16])
        inside = {name: barycentric @ rows[faces] for name, rows in self._attributes.items()}
        return np.allclose(barycentric @ self.at_vertices(uv)[faces], self._at(uv, inside), 0, 1e-4)

    def atlas(self, value: Expr) -> Baked:
        """A vec4 as an image that is read at `atlas_uvs`."""
        across, cell = self._atlas_layout()
        texels = np.empty(((across * cell) ** 2, 4), np.float32)
        for batch in _batches(len(texels)):
            row, column = np.divmod(np.arange(batch.start, batch.stop), across * cell)
            faces = self._faces[(row // cell * across + column // cell) % len(self._faces)]
            # The corners lie on texels' centres. A texel beyond the long side repeats that side.
            b, c = np.array([column % cell, row % cell]) / (cell - 1)
            b, c = np.array([b, c]) / np.maximum(b + c, 1)
            barycentric = np.stack([1 - b - c, b, c], axis=-1)[..., None]
            # Slightly inside, so that a pattern which jumps at an edge gives this side's value.
            barycentric = barycentric * 0.997 + 0.001
            points = {n: (barycentric * rows[faces]).sum(1) for n, rows in self._attributes.items()}
            texels[batch] = self._at(value, points)
        return Baked(texels.reshape(across * cell, -1, 4), None)

    def atlas_uvs(self) -> Array:
        """(triangles, 3, 2), with v running upwards."""
        across, cell = self._atlas_layout()
        row, column = np.divmod(np.arange(len(self._faces)), across)
        first = cell * np.stack([column, row], axis=-1)[:, None] + 0.5
        return (first + (cell - 1) * _CORNERS) / (across * cell) * (1, -1) + (0, 1)

    def _atlas_layout(self) -> tuple[int, int]:
        """The cells along a side, and the texels along a cell's."""
        across = math.ceil(math.sqrt(len(self._faces)))
        return across, min(_ATLAS_SIDE // across, _LARGEST_CELL)

    def _at(self, value: Expr, points: dict[str, Array]) -> Array:
        inputs = self._values | points
        if "s.normal" in points:
            inputs["s.view"] = inputs["s.normal"] = unit(points["s.normal"])

        def sampled(node: Expr) -> Expr | None:
            if node.op != "sample":
                return None
            name = f"@sample {len(inputs)}"
            inputs[name] = self._sample(node.data, evaluate(node.args[0], inputs))
            return symbol(name, 4)

        return np.nan_to_num(evaluate(substitute([value], sampled)[0], inputs))

    def _sample(self, lookup: Lookup, uv: Array) -> Array:
        """The nearest texel, in linear light if it is a colour."""
        pixels = self._texels_of(lookup)
        (height, width), (u, v) = pixels.shape[:2], np.moveaxis(np.nan_to_num(uv), -1, 0)
        along_u, along_v = lookup.texture.wrap[0], lookup.texture.wrap[1]
        texel = pixels[_wrapped(1 - v, height, along_v), _wrapped(u, width, along_u)]
        if texel.dtype != np.uint8:
            return texel
        numbers = texel / 255
        if lookup.color:
            numbers[..., :3] = as_light(texel[..., :3])
        return numbers

    def _texels_of(self, lookup: Lookup) -> Array:
        if lookup not in self._texels:
            self._texels[lookup] = Lookup(lookup.texture.at(self._values), lookup.color).pixels
        return self._texels[lookup]


def _samples_in(value: Expr) -> list[Expr]:
    return [node for node in topological_order([value]) if node.op == "sample"]


def _wrapped(coordinate: Array, count: int, mode: str) -> Array:
    """The index of the texel at a coordinate, under an address mode."""
    if mode == "mirror":
        coordinate = 1 - np.abs(coordinate % 2 - 1)
    elif mode == "repeat":
        coordinate = coordinate % 1
    return (coordinate * count).clip(0, count - 1).astype(int)


def _batches(count: int) -> list[slice]:
    return [slice(start, min(start + _BATCH_SIZE, count)) for start in range(0, count, _BATCH_SIZE)]
