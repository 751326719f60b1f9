"""The endless plane y = 0. The tracers meet it exactly, and `live` draws a very large disk."""

from collections.abc import Iterator
from functools import cache

import numpy as np

from enfilade.arrays import Array, power_of_two
from enfilade.geometry.items import Frame, RenderItem
from enfilade.geometry.kind import Detail, FirstView, Kind
from enfilade.maths import matrices
from enfilade.maths.expression import Expr
from enfilade.scene import tessellation
from enfilade.scene.mesh import Mesh, Shape
from enfilade.scene.nodes import Object
from enfilade.scene.shapes import Plane


class PlaneKind(Kind):
    shape, name = Plane, "plane"
    is_bounded = False

    def items(
        self, thing: Object, render_from_local: Expr, view: FirstView
    ) -> Iterator[RenderItem]:
        """Its mesh space is centred under the camera's target, in units near the view's scale."""
        target, scale = view.in_local_space(render_from_local, [0, 2])
        local_from_mesh = Frame(target * (1, 0, 1), power_of_two(scale)).outer_from_inner
        placed = matrices.compose(render_from_local, local_from_mesh)
        yield RenderItem(thing, self, local_from_mesh, placed, np.zeros((2, 3)), is_endless=True)

    def flat_axis(self, shape: Shape, halves: Array) -> int:
        return 1

    def raster_mesh(self, item: RenderItem, detail: Detail) -> Mesh:
        return _disk_to_the_horizon()


@cache
def _disk_to_the_horizon() -> Mesh:
    """Its rings keep nearby triangles small, and so precise."""
    return tessellation.disk_with_rings(np.array([0, *4.0 ** np.arange(1, 8)]), 8)
