"""Materials as shader code.

A material's parameters are expressions of the surface point. Materials whose expressions have the
same structure form a *family* and share their WGSL; the constants in which they differ are rows of
a table. So a render scene's items go in, and out come that table and the function `material_of`,
which fills in the `Material` of `wgsl/material.wgsl` at a point.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np

from enfilade.arrays import Array
from enfilade.caching import cached_property
from enfilade.errors import SceneError
from enfilade.extract.render_scene import RenderScene
from enfilade.gpu.shaders import constants, generated, wgsl
from enfilade.maths.expression import Expr
from enfilade.maths.families import find_families
from enfilade.maths.loops import MAX_USER_ITERATIONS
from enfilade.scene.materials import DEFAULTS, MODELS, OPTIONAL
from enfilade.scene.texture import Lookup
from enfilade.shading import albedo_table
from enfilade.shading.inputs import Inputs
from enfilade.shading.material_instances import MaterialInstance

_PLAIN_INPUTS = ["local", "normal", "uv", "view", "color", "reflected", "to_light", "light"]
_PLAIN_INPUTS += ["uv2", "uv2_dx", "uv2_dy", "alpha"]
_SET_DEFAULTS = [
    f"m.{name} = {f'vec3f{value}' if isinstance(value, tuple) else float(value)};"
    for name, value in DEFAULTS.items()
    if value
]

# Writes a texture lookup in WGSL, from its slot, whether it is a colour, the texture's number
# and the lookup's arguments.
Sampling = Callable[[int, bool, str, list[str]], str]


@dataclass(frozen=True, eq=False)
class MaterialSlot:
    """Where the shaders find one material."""

    material: MaterialInstance
    family: int
    row: int  # its first in the table: its constants, then one row for each texture's number
    textures: tuple[Lookup, ...]


class Materials:
    """The materials of a render scene. `uses` has one entry for each item."""

    def __init__(
        self, scene: RenderScene, prepare: Callable[[Expr], Expr] = lambda value: value
    ) -> None:
        """`prepare` lets a renderer rewrite each parameter first."""
        self._frame = scene.frame
        keys = [MaterialInstance.key(item) for item in scene.items]
        distinct = dict(zip(keys, scene.items, strict=True))
        materials = [MaterialInstance.of(item) for item in distinct.values()]
        self.families = find_families(
            [[prepare(value) for value in material.parameters.values()] for material in materials],
            [material.kind for material in materials],
        )
        for family in self.families:
            if family.tape.iterations > MAX_USER_ITERATIONS:
                raise SceneError(
                    f"A material's loops can go round {family.tape.iterations:,} times a pixel, "
                    f"and a shader may loop only {MAX_USER_ITERATIONS:,} times. "
                    "Use fewer steps or iterations."
                )
        self._examples = [materials[family.members[0]] for family in self.families]
        self.textures: dict[Lookup, int] = {}
        albedos = _albedo_rows(self._examples)
        rows, row, slots = [albedos], len(albedos), {}
        distinct_keys = list(distinct)
        for index, family in enumerate(self.families):
            for n, own, lookups in zip(family.members, family.rows, family.textures, strict=True):
                numbers = [[self.textures.setdefault(t, len(self.textures))] * 4 for t in lookups]
                rows.append(np.append(own, numbers).reshape(-1, 4))
                slots[distinct_keys[n]] = MaterialSlot(materials[n], index, row, lookups)
                row += len(rows[-1])
        self.rows = np.concatenate(rows).astype(np.float32)
        self.uses = [slots[key] for key in keys]

    def wgsl(self, families: Sequence[int], inputs: Inputs, sample: Sampling) -> str:
        """The shading models, `material_of` for some families, and a switch for each feature."""
        examples = [self._examples[index] for index in families]
        used = {name.upper() for e in examples for name in (*e.models, *e.parameters)}
        features = (*MODELS, *(name.upper() for name in OPTIONAL))
        switches = constants(
            **{model: number for number, model in enumerate(MODELS)},
            **{f"HAS_{feature}": feature in used for feature in features},  # HAS_GLASS, and so on
            HAS_FROSTING=any(example.may_be_frosted for example in examples),
            ALBEDO_SIDE=albedo_table.SIDE,
            ALBEDO_ANISOTROPIES=albedo_table.ANISOTROPIES,
            ALBEDO_AZIMUTHS=albedo_table.AZIMUTHS,
            METRES=float(self._frame.unit) if "ABSORPTION" in used else 1.0,
        )
        material_of = self.function("material_of", families, inputs, sample)
        return wgsl("shading/materials") + material_of + switches

    def function(self, name: str, families: Sequence[int], inputs: Inputs, sample: Sampling) -> str:
        """The WGSL function that evaluates a material of one of these families at a point."""
        lines = [f"fn {name}(family: u32, row: u32, s: Surface) -> Material {{", "var m: Material;"]
        lines += ["m.family = family;", "m.row = row;", *_SET_DEFAULTS]
        for index in families:
            lines.append(f"if family == {index}u {{" if len(families) > 1 else "{")
            lines += [*self._statements(index, inputs, sample), "}"]
        return generated(*lines, "return oriented(sanitized(m), s);", "}")

    def _statements(self, index: int, inputs: Inputs, sample: Sampling) -> list[str]:
        family, example = self.families[index], self._examples[index]

        def row(offset: int | str) -> str:
            return f"fetch(material_rows, row + {offset}u)"

        def lookup(slot: int, args: list[str]) -> str:
            number = f"u32({row(family.rows.shape[1] // 4 + slot)}.x)"
            return sample(slot, family.textures[0][slot].color, number, args)

        statements, results = family.tape.wgsl(inputs.wgsl_names() | self._surface, row, lookup)
        fields = dict(zip(example.parameters, results, strict=True))
        fields["model"] = example.model or f"u32({fields['model']})"
        return [*statements, *(f"m.{name} = {value};" for name, value in fields.items())]

    @cached_property
    def _surface(self) -> dict[str, str]:
        """The WGSL for each input of the surface point. Users see metres, not render space."""
        origin = ", ".join(f"{value:.9e}" for value in self._frame.origin)
        metres = f"{self._frame.unit:.9e}"
        names = {f"s.{name}": f"s.{name}" for name in _PLAIN_INPUTS}
        names["s.position"] = f"vec3f({origin}) + {metres} * s.position"
        names["s.footprint"] = f"{metres} * (abs(s.dx.position) + abs(s.dy.position))"
        for axis in "xy":
            names[f"s.position_d{axis}"] = f"{metres} * s.d{axis}.position"
            names |= {f"s.{name}_d{axis}": f"s.d{axis}.{name}" for name in ("local", "uv")}
        return names


def _albedo_rows(materials: Sequence[MaterialInstance]) -> Array:
    """The first rows of the table: as much of the table of albedos as these materials read."""
    if not any("PBR" in material.models for material in materials):
        return np.zeros((1, 4))
    used = {name for material in materials for name in material.parameters}
    return albedo_table.albedo_table(has_anisotropy="anisotropy" in used, has_sheen="sheen" in used)
