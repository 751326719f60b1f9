"""The kinds of `Points`, and of `Lines` and `Arrows`: tables of balls and tubes, met exactly.

The tracers build a BLAS over the table's primitives. `live` draws a *proxy* for each, a few
triangles that cover it on the screen, whose fragments each cast a ray at it.
"""

from collections.abc import Iterator
from typing import ClassVar

import numpy as np

from enfilade.geometry.items import Frame, RenderItem, RenderMesh, RenderPrimitives
from enfilade.geometry.kind import FirstView, Kind
from enfilade.maths import matrices
from enfilade.maths.expression import Expr
from enfilade.scene.data import DataShape
from enfilade.scene.nodes import Object
from enfilade.scene.primitives import Points, Primitives
from enfilade.scene.tubes import Tubes

_STAND_INS = 256


class TubesKind(Kind):
    shape: ClassVar[type[Primitives]] = Primitives
    name = "tubes"
    has_blas = is_ray_cast = True
    raster_shader = "live/tubes"
    proxy_triangles = 4

    def items(
        self, thing: Object, render_from_local: Expr, view: FirstView
    ) -> Iterator[RenderItem]:
        shape = thing.shape
        assert isinstance(shape, Primitives)
        if shape not in view.shared:
            tubes = shape.tubes_at(view.values)
            mesh = stand_in_mesh(tubes, shape)
            view.shared[shape] = mesh, RenderPrimitives(shape, mesh.frame, len(tubes.ends))
        mesh, primitives = view.shared[shape]
        local_from_mesh = mesh.frame.outer_from_inner
        placed = matrices.compose(render_from_local, local_from_mesh)
        yield RenderItem(
            thing, self, local_from_mesh, placed, mesh.box, mesh, primitives=primitives
        )


class PointsKind(TubesKind):
    shape, name = Points, "points"
    raster_shader = "live/points"
    proxy_triangles = 1


def stand_in_mesh(tubes: Tubes, shape: DataShape) -> RenderMesh:
    """A few of many things, with the area of them all and the bounds of their shape.

    It is never drawn. It answers such questions as where their light comes from, and its colour.
    """
    box = shape.swept_box
    if shape.may_stray:
        box += np.ptp(box, axis=0) * [[-0.1], [0.1]]
    frame = Frame.around(box.mean(axis=0), float(np.ptp(box, axis=0).max()))
    mesh = tubes.stand_ins(_STAND_INS).tessellated(has_colors=True, most=20_000)
    return RenderMesh(mesh, frame, frame.inward(box))
