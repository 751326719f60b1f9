"""A deformer fills a mesh's vertex buffer for a given time,.

`live` runs it as a compute pass, if it can. The tracers run it with NumPy, and then refit the
mesh's BVH. There are kinds in `rigged_mesh.py` and `series_meshes.py`. The one here is like a
vertex shader: a formula for a position and a normal, as expressions of that vertex's own attributes
and of time and the sliders.
"""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from enfilade.arrays import Array
from enfilade.caching import cached_property
from enfilade.maths.expression import Expr
from enfilade.maths.tape import Tape, Values, record
from enfilade.maths.values import symbol
from enfilade.scene.mesh import Mesh

VERTICES_AT_ONCE = 1 << 14  # so that NumPy's temporaries stay in the cache


class Deformer:
    @property
    def inputs(self) -> set[str]:
        """The names of those that it depends on, such as the time."""
        raise NotImplementedError

    def vertices_at(self, values: Values) -> tuple[Array, dict[str, Array]]:
        """The positions, and any other attributes that change, by the names that `Mesh` has."""
        raise NotImplementedError

    def faces_at(self, values: Values) -> Array | None:
        """The faces that are in use, if those change as well."""
        return None

    def mesh_at(self, values: Values) -> Mesh:
        raise NotImplementedError


def attribute(index: int) -> Expr:
    """One of a vertex's vec4 attributes. The first begins with its texture coordinates."""
    return symbol(f"@vertex{index}", 4)


@dataclass(frozen=True, eq=False)
class VertexFormula(Deformer):
    position: Expr
    normal: Expr
    attributes: Array  # (vertices, attributes, 4)
    faces: Array
    check: Callable[[Values], None] | None = None  # raises if the values make no mesh

    @cached_property
    def tape(self) -> Tape:
        return record([self.position, self.normal])

    @property
    def attribute_names(self) -> list[str]:
        return [attribute(index).data.name for index in range(self.attributes.shape[1])]

    @property
    def inputs(self) -> set[str]:
        return self.tape.inputs - set(self.attribute_names)

    def vertices_at(self, values: Values) -> tuple[Array, dict[str, Array]]:
        if self.check:
            self.check(values)
        rows = np.empty((len(self.attributes), 6))
        for start in range(0, len(rows), VERTICES_AT_ONCE):
            some = slice(start, start + VERTICES_AT_ONCE)
            own = zip(self.attribute_names, self.attributes[some].swapaxes(0, 1), strict=True)
            rows[some] = self.tape.run_joined({**values, **dict(own)})
        return rows[:, :3], {"normals": np.nan_to_num(rows[:, 3:])}

    def mesh_at(self, values: Values) -> Mesh:
        positions, attributes = self.vertices_at(values)
        return Mesh(positions, self.faces, attributes["normals"], self.attributes[:, 0, :2])
