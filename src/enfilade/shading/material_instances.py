"""Material instances: a material as it is on one render item.

The item's vertex colours, a field's painted parts and a portal's cut are folded into the material's
parameters. Renderers ask the result which of their features it needs, such as blending.
"""

from dataclasses import dataclass
from typing import Any

from enfilade.geometry.items import RenderItem
from enfilade.maths.expression import Expr, all_with_inputs, lift, topological_order
from enfilade.scene.materials import DEFAULTS, SHADINGS, SURFACE, is_default, varies_over_surface
from enfilade.scene.nodes import Piece
from enfilade.sdf.paint import mixed_parameters
from enfilade.shading.geometry import material_attributes, with_vertex_attributes

_CONDITIONS = ("less", "at_most", "equal")
_JUMPS = (*_CONDITIONS, "floor", "ceil", "round", "fract", "mod", "sign", "random", "loop")


@dataclass(frozen=True, eq=False)
class MaterialInstance:
    """Optional parameters at their default are left out. Only a field can mix several models."""

    models: frozenset[str]
    parameters: dict[str, Expr]

    @staticmethod
    def key(item: RenderItem) -> tuple[Any, ...]:
        """What items must agree on to have the same material."""
        kept = id(item.object.kept) if isinstance(item.object, Piece) else None
        origin = item.part.origin if item.part and any(item.part.origin) else None
        paint = map(id, item.part.paint if item.part else ())
        return item.object.material, item.is_plane, material_attributes(item), kept, origin, *paint

    @staticmethod
    def of(item: RenderItem) -> "MaterialInstance":
        paint = item.part.paint if item.part else (None,)
        models, given = mixed_parameters(paint, item.object.material)
        kept = {name: value for name, value in given.items() if not is_default(name, value)}
        kept = with_vertex_attributes(kept, item)
        if isinstance(item.object, Piece):
            is_uncut = item.object.kept > 0
            kept["opacity"] = kept["opacity"] * is_uncut if "opacity" in kept else is_uncut
            if "shadow_opacity" in kept:
                kept["shadow_opacity"] *= is_uncut
        meanings = {"s.uv": SURFACE.local.xz * (1, -1)} if item.is_plane else {"@p": SURFACE.local}
        if item.part and any(item.part.origin):  # from which its shaders measure the point
            meanings["s.local"] = SURFACE.local + item.part.origin
        if item.original.render_mesh is None:
            kept = dict(zip(kept, all_with_inputs(list(kept.values()), meanings), strict=True))
        return MaterialInstance(models, kept)

    @property
    def model(self) -> str | None:
        """Its one shading model, or None if it mixes several."""
        return next(iter(self.models)) if len(self.models) == 1 else None

    @property
    def kind(self) -> tuple[Any, ...]:
        """What two materials must agree on, beyond their structure, to share code."""
        nodes = topological_order(list(self.parameters.values()))
        return self.models, *self.parameters, *(n.data.color for n in nodes if n.op == "sample")

    @property
    def has_holes(self) -> bool:
        """Whether its opacity is only ever 0 or 1, as a leaf's is: an alpha-tested cutout."""
        opacity = self.parameters.get("opacity")
        is_clear = "GLASS" in self.models or self.is_transmissive or self.is_shadow_catcher
        return opacity is not None and opacity.op in _CONDITIONS and not is_clear

    @property
    def has_sharp_pattern(self) -> bool:
        """Whether its colour is a function that may jump from one point to the next."""
        colors = [value for name, value in self.parameters.items() if name in ("color", "emission")]
        return varies_over_surface(*(n for n in topological_order(colors) if n.op in _JUMPS))

    @property
    def is_see_through(self) -> bool:
        return "GLASS" in self.models or "opacity" in self.parameters or self.is_transmissive

    @property
    def is_transmissive(self) -> bool:
        """Whether it is a Pbr material that lets light through."""
        return "transmission" in self.parameters

    @property
    def is_solid(self) -> bool:
        """Whether light that goes through it is inside a medium."""
        return "GLASS" in self.models or "thickness" in self.parameters

    @property
    def is_shadow_catcher(self) -> bool:
        return "SHADOW_CATCHER" in self.models

    @property
    def is_reflective(self) -> bool:
        return bool(self.models & {"PBR", "MIRROR", "GLASS"}) or "reflectivity" in self.parameters

    @property
    def may_be_frosted(self) -> bool:
        return self.is_transmissive or ("GLASS" in self.models and "roughness" in self.parameters)

    @property
    def may_split(self) -> bool:
        """Whether a ray can go on from it in two directions."""
        is_clear = self.is_see_through and not self.has_holes
        return (self.is_reflective and is_clear) or "clearcoat" in self.parameters

    @property
    def may_be_gouraud(self) -> bool:
        return self.fixed("shading") in (None, SHADINGS.index("gouraud"))

    @property
    def is_outlined(self) -> bool:
        return "outline" in self.parameters

    def fixed(self, name: str) -> float | None:
        """The largest component of a parameter, if it is constant."""
        value = self.parameters.get(name, lift(DEFAULTS[name]))
        return float(value.data.max()) if value.is_constant else None
