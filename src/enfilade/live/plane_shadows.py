"""Analytic shadows of endless planes, which no shadow map could hold.

Such a shadow falls on all that is across the plane from the lamp, so `plane_transmittance` in
`wgsl/shadows.wgsl` needs only the plane's equation and the fraction of light that passes it.
"""

from collections.abc import Iterator

from enfilade import maths
from enfilade.live.extents import Extents, area_vector
from enfilade.maths.expression import Expr
from enfilade.scene.materials import varies_over_surface
from enfilade.shading.materials import Materials

MAX_PLANES = 16


def plane_shadows(extents: Extents, materials: Materials) -> Iterator[tuple[int, Expr, Expr]]:
    """For each plane that dims light evenly: its item, its equation, and its transmittance."""
    items = extents.scene.items
    planes = [index for index, item in enumerate(items) if item.is_plane and item.object.shadows]
    for index in planes[:MAX_PLANES]:
        material = materials.uses[index].material
        transmittance = maths.vec3(1 - material.parameters.get("opacity", 1))
        if material.model == "GLASS":
            transmittance = 0.96 * material.parameters["color"]  # it reflects about 4%
        elif material.is_transmissive:
            given = material.parameters
            passed = 0.96 * given["color"] * given["transmission"] * (1 - given.get("metallic", 0))
            transmittance += given.get("opacity", 1) * passed
        if not varies_over_surface(transmittance) and not material.is_shadow_catcher:
            normal = maths.normalize(area_vector(items[index], (0, 0, 1), (1, 0, 0)))
            equation = maths.vec4(normal, -maths.dot(normal, extents.center(index)))
            yield index, equation, maths.vec4(transmittance, 0)
