"""Materials as shader code.

A material is a few expressions of the surface point. Those of one structure form a family and
share a WGSL function; the constants in which they differ are rows of a table.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from enfilade.arrays import Array
from enfilade.errors import SceneError
from enfilade.extract.render_scene import RenderScene
from enfilade.gpu.shaders import constants, generated, wgsl
from enfilade.maths.expression import Expr
from enfilade.maths.families import Family, find_families
from enfilade.maths.loops import MOST_OWN_TURNS
from enfilade.scene.materials import DEFAULTS, MODELS
from enfilade.scene.texture import Lookup
from enfilade.shading.inputs import Inputs
from enfilade.shading.material_instances import MaterialInstance

_PLAIN_INPUTS = ("local", "normal", "uv", "view", "color", "reflected", "to_light", "light")
_DEFAULTS = [
    f"m.{name} = {f'vec3f{value}' if isinstance(value, tuple) else float(value)};"
    for name, value in DEFAULTS.items()
    if value
]

# Writes a texture lookup in WGSL, from its slot, whether it is a colour, the texture's number
# and the lookup's arguments.
Sampling = Callable[[int, bool, str, list[str]], str]


@dataclass(frozen=True, eq=False)
class Use:
    """Where the shaders find one material."""

    material: MaterialInstance
    family: int
    row: int  # its first in the table: its constants, then one row for each texture's number
    textures: tuple[Lookup, ...]


class Materials:
    """The materials of a render scene. `uses` has one entry for each item."""

    def __init__(
        self, render_scene: RenderScene, prepare: Callable[[Expr], Expr] = lambda value: value
    ) -> None:
        self._frame = render_scene.frame
        distinct: dict[Any, MaterialInstance] = {}
        keys = [MaterialInstance.key(item) for item in render_scene.items]
        for key, item in zip(keys, render_scene.items, strict=True):
            if key not in distinct:
                distinct[key] = MaterialInstance.of(item)
        material_instances = list(distinct.values())
        self.families = find_families(
            [
                [prepare(value) for value in material.parameters.values()]
                for material in material_instances
            ],
            [material.kind for material in material_instances],
        )
        for family in self.families:
            if family.tape.turns > MOST_OWN_TURNS:
                raise SceneError(
                    f"A material's loops can go round {family.tape.turns:,} times for one pixel, "
                    f"and a shader may loop only {MOST_OWN_TURNS:,} times. "
                    "Use fewer steps or iterations."
                )
        self._examples = [material_instances[family.members[0]] for family in self.families]
        self.textures: dict[Lookup, int] = {}
        self._rows: list[Array] = [np.zeros((1, 4))]
        uses = self._lay_out(material_instances)
        by_key = {key: uses[place] for place, key in enumerate(distinct)}
        self.uses = [by_key[key] for key in keys]

    def _lay_out(self, material_instances: Sequence[MaterialInstance]) -> dict[int, Use]:
        uses, row = {}, 1
        for index, family in enumerate(self.families):
            for member, own, lookups in zip(
                family.members, family.rows, family.textures, strict=True
            ):
                numbers = [[self.textures.setdefault(t, len(self.textures))] * 4 for t in lookups]
                self._rows.append(np.append(own, numbers).reshape(-1, 4))
                uses[member] = Use(material_instances[member], index, row, lookups)
                row += len(self._rows[-1])
        return uses

    @cached_property
    def rows(self) -> Array:
        return np.concatenate(self._rows).astype(np.float32)

    def wgsl(self, families: Sequence[int], inputs: Inputs, sample: Sampling) -> str:
        """The shading models, and `material_of(family, row, s)` for some families."""
        origin = ", ".join(f"{value:.9e}" for value in self._frame.origin)
        names = inputs.wgsl_names() | {f"s.{name}": f"s.{name}" for name in _PLAIN_INPUTS}
        names["s.position"] = f"vec3f({origin}) + {self._frame.unit:.9e} * s.position"
        names["s.footprint"] = f"{self._frame.unit:.9e} * (abs(s.dx.position) + abs(s.dy.position))"
        for axis in "xy":
            names[f"s.position_d{axis}"] = f"{self._frame.unit:.9e} * s.d{axis}.position"
            names |= {f"s.{name}_d{axis}": f"s.d{axis}.{name}" for name in ("local", "uv")}

        lines = ["fn material_of(family: u32, row: u32, s: Surface) -> Material {"]
        lines += ["var m: Material;", "m.family = family;", "m.row = row;", *_DEFAULTS]
        for index in families:
            lines.append(f"if family == {index}u {{" if len(families) > 1 else "{")
            lines += self._statements(self.families[index], self._examples[index], names, sample)
            lines.append("}")
        examples = [self._examples[index] for index in families]
        absorbs = any("absorption" in example.parameters for example in examples)
        is_rough = any("GLASS" in e.models and "roughness" in e.parameters for e in examples)
        return (
            wgsl("shading/materials")
            + generated(*lines, "return sanitized(m);", "}")
            + constants(
                **{model: number for number, model in enumerate(MODELS)},
                **{f"HAS_{model}": any(model in e.models for e in examples) for model in MODELS},
                HAS_NORMAL_MAP=any("normal_map" in e.parameters for e in examples),
                HAS_ROUGH_GLASS=is_rough,
                HAS_ABSORPTION=absorbs,
                METRES=float(self._frame.unit) if absorbs else 1.0,
                HAS_SHININESS=any("shininess" in e.parameters for e in examples),
            )
        )

    @staticmethod
    def _statements(
        family: Family, example: MaterialInstance, names: dict[str, str], sample: Sampling
    ) -> list[str]:
        def row(offset: int | str) -> str:
            return f"fetch(material_rows, row + {offset}u)"

        def lookup(slot: int, args: list[str]) -> str:
            number = f"u32({row(family.rows.shape[1] // 4 + slot)}.x)"
            return sample(slot, family.textures[0][slot].color, number, args)

        statements, results = family.tape.wgsl(names, row, lookup)
        fields = dict(zip(example.parameters, results, strict=True))
        fields["model"] = example.model or f"u32({fields['model']})"
        return [*statements, *(f"m.{name} = {value};" for name, value in fields.items())]
