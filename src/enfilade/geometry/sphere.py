"""The sphere. The tracers meet it exactly; `live` tessellates it as finely as its size deserves."""

import numpy as np

from enfilade.arrays import Array
from enfilade.geometry.items import RenderItem
from enfilade.geometry.kind import Detail, Kind
from enfilade.scene import tessellation
from enfilade.scene.mesh import Mesh, Shape
from enfilade.scene.shapes import Sphere

_TRIANGLES = 150_000  # shared among a scene's spheres


class SphereKind(Kind):
    shape, name = Sphere, "sphere"

    def raster_mesh(self, item: RenderItem, detail: Detail) -> Mesh:
        halves, count, target = detail
        if target is not None:
            return tessellation.landscape(target, 1 / halves.max())
        steps = int(np.clip(np.sqrt(_TRIANGLES / count), 16, 128)) // 8 * 8
        if halves.max() > 0.1 and count < 1000:  # one that fills the view must look round
            return tessellation.sphere(max(steps, 64))
        is_speck = count > 24 and not item.render_from_mesh.is_constant and halves[:2].min() < 0.02
        return tessellation.sphere(min(steps, 24 if is_speck else 64))

    def coarse_faces(self, shape: Shape, mesh: Mesh) -> Array | None:
        steps = round((2 * len(mesh.vertices)) ** 0.5 / 8) * 8
        if len(mesh.vertices) != (steps + 1) * (steps // 2 + 1):  # a landscape
            return None
        cells = tessellation.grid_cells(steps // 2 + 1, steps + 1)
        return tessellation.merged_cells(cells, max(round(steps / 44), 2))
