"""The copies that `Instances` makes of an object. They are of whatever kind the original is.

They become one item, with a table of their matrices. `live` draws that in one instanced call, and
the tracers give each copy a leaf of the TLAS.
"""

from collections.abc import Callable, Iterator
from dataclasses import replace

import numpy as np

from enfilade.arrays import Array, length, transformed
from enfilade.geometry.items import RenderCopies, RenderItem
from enfilade.geometry.kind import FirstView
from enfilade.geometry.primitives import stand_in_mesh
from enfilade.maths import matrices
from enfilade.maths.expression import Expr
from enfilade.scene.instances import Copies, as_matrices, shown
from enfilade.scene.mesh import area_vectors
from enfilade.scene.nodes import Object
from enfilade.scene.tubes import Tubes

_FEW = (
    64  # plain copies that stand still are items of their own, which can have lightmaps and mirrors
)


def items_of_copies(
    thing: Object,
    render_from_local: Expr,
    view: FirstView,
    items_of: Callable[[Object, Expr, FirstView], Iterator[RenderItem]],
) -> Iterator[RenderItem]:
    shape = thing.shape
    assert isinstance(shape, Copies)
    original, placements = replace(thing, shape=shape.original.shape), shape.placements
    every = placements.at(view.values)
    if placements.count <= _FEW and not (placements.channels or shape.data.series):
        for number, matrix in enumerate(as_matrices(every)):
            placed = matrices.compose(
                render_from_local, matrices.matrix(matrix), shape.node_from_local
            )
            items = items_of(original, placed, view) if matrix[:3, :3].any() else ()
            yield from (replace(item, source=thing, copy_number=number) for item in items)
        return

    rows = shown(every)
    sizes = length(rows[:, :3, :3].reshape(-1, 9)) / 3**0.5
    middling = np.eye(4)
    if len(rows):
        middling = as_matrices(rows[sizes.argsort()[None, len(rows) // 2]])[0]
    for one in items_of(original, shape.node_from_local, view):
        mesh = stand_in_mesh(_as_balls(one, rows, sizes, view), shape)
        typical = (render_from_local, matrices.matrix(middling), one.render_from_mesh)
        yield replace(
            one,
            object=thing,
            render_from_mesh=matrices.compose(render_from_local, mesh.frame.outer_from_inner),
            box=mesh.box,
            render_mesh=mesh,
            primitives=None,
            source=None,
            copies=RenderCopies(one, placements, mesh.frame, matrices.compose(*typical)),
        )


def _as_balls(original: RenderItem, rows: Array, sizes: Array, view: FirstView) -> Tubes:
    """A ball for each copy, of about its area and its colour."""
    node_from_mesh, shared = view.matrix(original.render_from_mesh), original.render_mesh
    area = float(np.square(length(node_from_mesh[:3, :3].T) * np.ptp(original.box, axis=0)).sum())
    colors = rows[:, 3, :3]
    if shared:
        corners = transformed(node_from_mesh, shared.frame.inward(shared.mesh.vertices))
        area = float(length(area_vectors(corners[shared.mesh.faces])).sum())
        if shared.mesh.colors is not None:
            colors = colors * shared.mesh.colors[:, :3].mean(axis=0)
    centers = rows[:, :3] @ node_from_mesh @ (*original.box.mean(axis=0), 1)
    radii = sizes * (area / (4 * np.pi)) ** 0.5
    return Tubes(centers[:, None], radii[:, None], colors[:, None], radii > 0)
