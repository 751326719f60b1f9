"""Signed distance fields, which every renderer finds by sphere tracing.

Each part of a union is an item of its own, so that a ray evaluates only the formulas whose bounds
it enters. An item's mesh space is the part's AABB, from −1 to 1, and `live` draws that cube.
`shading/fields.py` writes the parts' formulas as WGSL.
"""

from collections.abc import Iterator
from dataclasses import replace
from typing import Any

from enfilade import maths
from enfilade.geometry.items import RenderItem, is_see_through, materials_of
from enfilade.geometry.kind import Detail, FirstView, Kind
from enfilade.maths import matrices
from enfilade.maths.expression import Expr
from enfilade.scene import tessellation
from enfilade.scene.materials import Material
from enfilade.scene.mesh import Mesh
from enfilade.scene.nodes import Object
from enfilade.sdf import probing
from enfilade.sdf.fields import Field
from enfilade.sdf.parts import Paint, Part, joined
from enfilade.sdf.recentring import recentred

_CUBE = replace(tessellation.box(), vertices=2 * tessellation.box().vertices)
_DRAW_DISTANCE = 100  # an endless field is cut off at so many times the scale of the view


class FieldKind(Kind):
    shape, name = Field, "field"
    is_implicit = is_ray_cast = True
    raster_shader = "live/field"

    def items(
        self, thing: Object, render_from_local: Expr, view: FirstView
    ) -> Iterator[RenderItem]:
        assert isinstance(thing.shape, Field)
        for given in _separable_parts(thing.shape, thing.material):
            if (key := (given, thing.material)) not in view.shared:
                view.shared[key] = recentred(given, materials_of(*key), view.values)
            part = view.shared[key]
            shift = matrices.IDENTITY if part is given else matrices.placement(part.origin)
            render_from_part = matrices.compose(render_from_local, shift)
            low, high = part.low, part.high
            if is_endless := bool(probing.is_endless(probing.box_at(part, view.values)).any()):
                target, scale = view.in_local_space(render_from_part, [0, 1, 2])
                low = maths.max(low, target - _DRAW_DISTANCE * scale)
                high = maths.max(maths.min(high, target + _DRAW_DISTANCE * scale), low)
            half = (high - low) / 2
            half += 0.002 * maths.max(*half)  # so that the surface does not lie on the box
            cube = matrices.placement((low + high) / 2, 0, half)
            placed = matrices.compose(render_from_part, cube)
            yield RenderItem(thing, self, cube, placed, _CUBE.box, part=part, is_endless=is_endless)

    def is_endless(self, shape: Field, values: dict[str, Any]) -> bool:
        return any(probing.is_endless(probing.box_at(part, values)).any() for part in shape.parts)

    def paint(self, shape: Field) -> Paint:
        return shape.whole.paint

    def raster_mesh(self, item: RenderItem, detail: Detail) -> Mesh:
        return _CUBE


def _separable_parts(field: Field, material: Material) -> list[Part]:
    """A union's parts, with the see-through ones joined so that no walls show between them."""
    opaque: list[Part] = []
    clear: list[Part] = []
    for part in field.parts:
        (clear if any(map(is_see_through, materials_of(part, material))) else opaque).append(part)
    return [*opaque, joined(clear)] if clear else opaque
