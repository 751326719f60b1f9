"""An endless plane's shadow needs no map: it falls on all that is across it from the lamp."""

from collections.abc import Iterator

import numpy as np

from enfilade import maths
from enfilade.live.extents import Extents
from enfilade.maths import matrices
from enfilade.maths.expression import Expr
from enfilade.shading.materials import Materials

MOST_PLANES = 16


def plane_shadows(extents: Extents, materials: Materials) -> Iterator[tuple[int, Expr, Expr]]:
    """For each plane that dims light evenly: its item, its equation, and the share it passes."""
    items = extents.render_scene.items
    planes = [index for index, item in enumerate(items) if item.is_plane and item.object.shadows]
    for index in planes[:MOST_PLANES]:
        material = materials.uses[index].material
        passed = maths.vec3(1 - material.parameters.get("opacity", 1))
        if material.model == "GLASS":
            passed = 0.96 * material.parameters["color"]  # it reflects about 4%
        if not any(given.name.startswith("s.") for given in passed.inputs):
            x, _, z = (matrices.move_vector(items[index].render_from_mesh, e) for e in np.eye(3))
            normal = maths.normalize(maths.cross(z, x))
            equation = maths.vec4(normal, -maths.dot(normal, extents.center(index)))
            yield index, equation, maths.vec4(passed, 0)
