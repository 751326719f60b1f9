"""The layout of a lightmap: which still things it covers, and where in it each of their charts is.

A chart gets a rectangle of texels, whose outermost centres lie on the chart's edges. So bilinear
filtering never reaches into a neighbour, and no gutter is needed between them.
"""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from enfilade.arrays import Array, length
from enfilade.bake.charts import Charts, unwrapped
from enfilade.caching import cached_property
from enfilade.geometry.items import RenderItem
from enfilade.maths.operations import to_matrices
from enfilade.maths.tape import Values, evaluate
from enfilade.scene.materials import Diffuse, Material, Pbr, Phong, Toon
from enfilade.scene.mesh import Mesh

MAX_ITEMS = 200  # since each needs a mesh and a draw of its own
_MAX_FACES, _MAX_CHARTS = 20_000, 4000  # of one item; and of them all
_LEAST_CURVED = 8  # cells along a chart that is not flat
_WIDTH = 512  # texels, as `live/wgsl/mesh.wgsl` knows
_INSET = 0.01  # of a texel, for a sampler that rounds its weights


@dataclass(frozen=True, eq=False)
class Atlas:
    meshes: dict[RenderItem, Mesh]  # in render space, with the place in the atlas as `uvs`
    rectangles: Array  # (charts, 4): the first column and row of each, and how many it has
    normals: Array  # (charts, 3): the mean of each
    texel: float  # the distance between texels, in render space

    @property
    def shape(self) -> tuple[int, int]:
        """Its rows and columns."""
        return int((self.rectangles[:, 1] + self.rectangles[:, 3]).max()), _WIDTH

    @cached_property
    def chart_of_texel(self) -> Array:
        """(rows, columns), with −1 where there is none."""
        charts = np.full(self.shape, -1)
        for number, (x, y, width, height) in enumerate(self.rectangles.tolist()):
            charts[y : y + height, x : x + width] = number
        return charts

    def mapped(self, item: RenderItem) -> RenderItem:
        """The item, with a mesh of its own that knows its place in the atlas, if it has one."""
        if item not in self.meshes:
            return item
        assert item.render_mesh
        uvs = self.meshes[item].uvs
        assert uvs is not None
        columns, rows = uvs.astype(int).T
        first, size = np.split(self.rectangles[self.chart_of_texel[rows, columns]], 2, axis=1)
        places = np.column_stack([uvs, first @ (1, _WIDTH), (first + size - 1) @ (1, _WIDTH)])
        own = replace(item.render_mesh, mesh=item.render_mesh.mesh.trimmed, lightmap=places)
        return replace(item, render_mesh=own)


def atlas_for(items: Sequence[RenderItem], values: Values, texels: int) -> Atlas | None:
    """Of about so many `texels`, for as many of the `items` as can have one, in their order."""
    found: dict[RenderItem, tuple[Mesh, Charts]] = {}
    spare = _MAX_CHARTS
    for item in items:
        if len(found) < MAX_ITEMS and spare and (mesh := _placed_mesh(item, values)):
            charts = unwrapped(mesh)
            # Faces that share no vertices would each be a chart, with a seam all round.
            if charts and len(charts.sizes) <= min(spare, len(mesh.faces) / 2):
                found[item], spare = (mesh, charts), spare - len(charts.sizes)
    if not found:
        return None

    sizes = np.concatenate([charts.sizes for _, charts in found.values()])
    normals = np.concatenate([charts.normals for _, charts in found.values()])
    texel = _texel_size(sizes, texels)
    least = np.where(length(normals) < 0.99, _LEAST_CURVED, 1)[:, None]
    cells = np.ceil(sizes / texel - 0.2).clip(least, _WIDTH - 1).astype(int)
    is_turned = cells[:, 1] > cells[:, 0]  # so that all lie on their long sides
    cells[is_turned] = cells[is_turned, ::-1]
    firsts = _shelved(cells + 1)

    meshes, first_chart = {}, 0
    for item, (mesh, charts) in found.items():
        chart = first_chart + charts.of_vertex
        across = np.where(is_turned[chart, None], charts.coordinates[:, ::-1], charts.coordinates)
        uvs = firsts[chart] + 0.5 + _INSET + across * (cells[chart] - 2 * _INSET)
        meshes[item] = Mesh(mesh.vertices, mesh.faces, mesh.normals, uvs)
        first_chart += len(charts.sizes)
    return Atlas(meshes, np.hstack([firsts, cells + 1]), normals, texel)


def _placed_mesh(item: RenderItem, values: Values) -> Mesh | None:
    shared = item.render_mesh
    if not (shared and item.kind.has_blas and _is_plain_matte(item.object.material)):
        return None
    if shared.deformer or item.is_many or len(shared.mesh.faces) > _MAX_FACES:
        return None
    mesh = shared.mesh.trimmed
    matrix = to_matrices(evaluate(item.render_from_mesh, values))
    if not 0 < abs(np.linalg.det(matrix)) < np.inf:
        return None
    bare = Mesh(shared.frame.inward(mesh.vertices), mesh.faces, mesh.normals, mesh.uvs)
    return bare.placed(matrix)


def _is_plain_matte(material: Material) -> bool:
    """Whether it shows diffuse light. A lightmap knows only one normal, so not a bumpy surface."""
    is_lit = isinstance(material, Diffuse | Phong | Pbr | Toon)
    shading = getattr(material, "shading", "phong")
    is_smooth = isinstance(shading, str) and shading == "phong"
    return is_lit and is_smooth and getattr(material, "normal_map", None) is None


def _texel_size(sizes: Array, texels: int) -> float:
    """That at which the charts have so many in all: each has (w / size + 1) × (h / size + 1)."""
    area, rim = sizes.prod(axis=1).sum(), sizes.sum()
    inner = max(texels - len(sizes), texels / 2)
    return float((rim + np.sqrt(rim**2 + 4 * area * inner)) / (2 * inner)) or 1.0


def _shelved(sizes: Array) -> Array:
    """Shelf packing: where each rectangle begins, when they are put in rows, the tallest first."""
    firsts, x, y, next_y = np.zeros_like(sizes), 0, 0, 0
    for number in np.argsort(-sizes[:, 1], kind="stable").tolist():
        width, height = sizes[number].tolist()
        if x + width > _WIDTH:
            x, y = 0, next_y
        firsts[number], x, next_y = (x, y), x + width, max(next_y, y + height)
    return firsts
