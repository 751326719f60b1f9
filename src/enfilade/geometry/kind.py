"""The interface between one kind of geometry and all the renderers.

The defaults suit any shape that has a tessellation: it is one item, `live` rasterises its mesh, and
the tracers call its WGSL. So an analytic primitive need only give its `shape` and its `name`.
"""

from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Any, ClassVar, NamedTuple

import numpy as np

from enfilade.arrays import Array, length
from enfilade.geometry.items import Frame, RenderItem, RenderMesh, is_see_through
from enfilade.maths import matrices
from enfilade.maths.expression import Expr, lift
from enfilade.maths.operations import to_matrices
from enfilade.maths.tape import evaluate
from enfilade.scene import tessellation
from enfilade.scene.mesh import Mesh, Shape
from enfilade.scene.nodes import Object
from enfilade.sdf.parts import Paint

_NO_PARAMETERS = lift((0, 0, 0, 0))
_CROWD = 64  # among more shapes than this that have a low-poly mesh, the thin ones are given it


@dataclass(frozen=True, eq=False)
class FirstView:
    """A scene's first frame, which sets the scale of all that must be chosen once."""

    values: dict[str, Any]  # of time, the visitor and the sliders
    target: Array  # of the camera, in render space
    scale: float  # the distance to it
    shared: dict[Any, Any] = field(default_factory=dict)  # what kinds make once for many items

    def matrix(self, value: Expr) -> Array:
        return np.nan_to_num(to_matrices(evaluate(value, self.values)))

    def in_local_space(self, render_from_local: Expr, axes: list[int]) -> tuple[Array, float]:
        """The target in an object's own space, and the view's scale along some of its axes."""
        matrix = self.matrix(render_from_local)
        inverse = np.linalg.pinv(matrix[:3, :3])
        scale = self.scale * float(np.abs(inverse[axes]).max())
        return inverse @ (self.target - matrix[:3, 3]), scale or self.scale


class Detail(NamedTuple):
    """What `live` knows of an item when it chooses a level of detail."""

    halves: Array  # half its size along its own axes, over the scale of the view
    peers: int  # how many items are of its kind, and alike in having a low-poly mesh or not
    target: Array | None  # the camera's, in mesh space, if the item is so vast as to be the ground


class Kind:
    shape: ClassVar[type[Shape]]  # it handles this class, and subclasses with no kind of their own
    name: ClassVar[str]  # of its file in `wgsl/`, and in the names of that file's functions

    is_bounded: ClassVar[bool] = True  # if not, it stays out of the TLAS and every ray tests it
    # Whether it is many primitives in a BVH of its own, each of which counts as a face. Then
    # its `intersect` function is in `wgsl/<name>_blas.wgsl`, which only the intersect pass reads.
    has_blas: ClassVar[bool] = False
    # Whether its points can be found only by searching along rays, or over a grid. Then it has no
    # uvs of its own, and as an emitter it is sampled by direction.
    is_implicit: ClassVar[bool] = False
    raster_shader: ClassVar[str] = "live/mesh"  # takes `live` from vertices to a surface point
    # Whether that draws only a proxy, and casts a ray from each fragment: see `ray_cast.wgsl`.
    is_ray_cast: ClassVar[bool] = False
    proxy_triangles: ClassVar[int] = 0  # for each primitive, if it has a table of those

    def items(
        self, thing: Object, render_from_local: Expr, view: FirstView
    ) -> Iterator[RenderItem]:
        """The instances that an object of this kind is drawn as."""
        key = thing.shape if thing.shape.deformer else thing.shape.mesh
        if key not in view.shared:
            view.shared[key] = self.render_mesh(thing.shape, view.values)
        mesh = view.shared[key]
        local_from_mesh = matrices.compose(thing.local_from_mesh, mesh.frame.outer_from_inner)
        extents, bias = np.ptp(mesh.box, axis=0), 0.0
        if extents.min() <= 1e-9 * extents.max():
            # Of two flat things in one plane, the smaller gets the greater bias, and so shows.
            matrix = view.matrix(matrices.compose(render_from_local, local_from_mesh))
            size = float(length(matrix[:3, :3] @ extents)) or view.scale
            bias = 1e-4 * float(np.clip(np.log2(8 * view.scale / size), 1, 8))
        elif is_see_through(thing.material):
            # A glass that stands on a table is shrunk, to leave a hair of air below it.
            shrunk = matrices.placement(1e-4 * mesh.box.mean(axis=0), 0, 1 - 1e-4)
            local_from_mesh = matrices.compose(local_from_mesh, shrunk)
        placed = matrices.compose(render_from_local, local_from_mesh)
        yield RenderItem(thing, self, local_from_mesh, placed, mesh.box, mesh, depth_bias=bias)

    def render_mesh(self, shape: Shape, values: dict[str, Any]) -> RenderMesh:
        """A shape's tessellation at these values, with its mesh space and its bounds.

        Rays are tested only within those, so the mesh must reach as far as an exact surface does.
        """
        mesh = (shape.deformer or shape).mesh_at(values)
        if mesh is shape and len(mesh.used_vertices) < len(mesh.vertices):
            mesh = mesh.trimmed  # or a page would hold what it does not show
        box = mesh.box
        if shape.deformer:
            points = np.vstack([box, shape.swept_box])
            box = np.array([np.fmin.reduce(points), np.fmax.reduce(points)])
            box += np.ptp(box, axis=0) * [[-0.05], [0.05]]
        frame = Frame(np.zeros(3), 1.0)  # an exact shape is where its WGSL says it is
        if self.has_blas:
            frame = Frame.around(box.mean(axis=0), float(np.ptp(box, axis=0).max()))
        return RenderMesh(mesh, frame, frame.inward(box), shape.deformer)

    def parameters(self, shape: Any) -> Expr:
        """Up to three numbers that a matrix cannot say, in a vec4. See `wgsl/kind.wgsl`."""
        return _NO_PARAMETERS

    def paint(self, shape: Any) -> Paint:
        """The shape's own materials. None stands for the object's."""
        return (None,)

    def is_endless(self, shape: Any, values: dict[str, Any]) -> bool:
        """Whether an implicit shape goes on for ever."""
        return False

    def flat_axis(self, shape: Shape, halves: Array) -> int | None:
        """The axis across which it is thin enough to be a planar mirror, at these half sizes."""
        axis = int(halves.argmin())
        thinness = 0.15 if axis in shape.slab_axes else 1e-3 if isinstance(shape, Mesh) else 0
        return axis if halves[axis] < thinness * np.median(halves) else None

    def raster_mesh(self, item: RenderItem, detail: Detail) -> Mesh | None:
        """The mesh that `live` draws, in mesh space; or None for the item's own."""
        is_thin = detail.halves[::2].max() < 0.05
        return item.object.shape.low_poly if detail.peers > _CROWD and is_thin else None

    def coarse_faces(self, shape: Shape, mesh: Mesh) -> Array | None:
        """Fewer triangles on the vertices of the mesh that is drawn, for when it is far away."""
        cells = shape.cell_corners
        is_fine = cells is not None and min(cells.shape[:2]) >= 12
        return tessellation.merged_cells(cells, 2) if cells is not None and is_fine else None
