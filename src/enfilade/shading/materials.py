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
from enfilade.gpu.shaders import constants, generated
from enfilade.maths.expression import Expr, in_order, with_inputs
from enfilade.maths.families import Family, find_families
from enfilade.maths.values import symbol
from enfilade.scene.materials import SURFACE
from enfilade.scene.stage import Item, Stage
from enfilade.scene.texture import Lookup
from enfilade.shading.inputs import Inputs

MODELS = ("DIFFUSE", "PHONG", "BLINN_PHONG", "PBR", "MIRROR", "GLASS", "EMISSIVE", "UNLIT")
VERTEX_COLOR = symbol("s.color", 3)
_DEFAULTS = {"opacity": 1, "occlusion": 1, "reflectivity": 0, "emission": 0, "shininess": 0}
_CONDITIONS = ("less", "at_most", "equal")
_JUMPS = (*_CONDITIONS, "floor", "ceil", "round", "mod", "sign")

# Writes a texture lookup in WGSL, from its slot, whether it is a colour, the texture's number
# and the lookup's arguments.
Sampling = Callable[[int, bool, str, list[str]], str]


@dataclass(frozen=True, eq=False)
class Finish:
    """A material as it is on one kind of shape. Parameters at their default are left out."""

    model: str
    parameters: dict[str, Expr]

    @staticmethod
    def of(item: Item) -> "Finish":
        material = item.object.material
        parameters = {
            name: value
            for name, value in material.parameters().items()
            if not (value.is_constant and (value.data == _DEFAULTS.get(name)).all())
        }
        if item.is_plane:
            uv = {"s.uv": SURFACE.local.xz * (1, -1)}
            parameters = {name: with_inputs(value, uv) for name, value in parameters.items()}
        elif item.object.shape.mesh.colors is not None:
            parameters["color"] *= VERTEX_COLOR
        return Finish(material.model, parameters)

    @property
    def kind(self) -> tuple[Any, ...]:
        """What two finishes must agree on, beyond their structure, to share code."""
        nodes = in_order(list(self.parameters.values()))
        return self.model, *self.parameters, *(n.data.color for n in nodes if n.op == "sample")

    @property
    def has_holes(self) -> bool:
        """Whether its opacity is only ever 0 or 1, as a leaf's or a fence's is."""
        return "opacity" in self.parameters and self.parameters["opacity"].op in _CONDITIONS

    @property
    def has_sharp_pattern(self) -> bool:
        """Whether its colour is a function that may jump from one point to the next."""
        colors = [value for name, value in self.parameters.items() if name in ("color", "emission")]
        jumps = (node for node in in_order(colors) if node.op in _JUMPS)
        return any(given.name.startswith("s.") for node in jumps for given in node.inputs)

    @property
    def is_see_through(self) -> bool:
        return self.model == "GLASS" or "opacity" in self.parameters

    @property
    def is_reflective(self) -> bool:
        return self.model in ("PBR", "MIRROR", "GLASS") or "reflectivity" in self.parameters

    @property
    def may_split(self) -> bool:
        """Whether a ray can go on from it in two directions."""
        return self.is_reflective and self.is_see_through and not self.has_holes

    def fixed(self, name: str) -> float | None:
        """The largest component of a parameter, if it is constant."""
        value = self.parameters[name]
        return float(value.data.max()) if value.is_constant else None


@dataclass(frozen=True, eq=False)
class Use:
    """Where the shaders find one finish."""

    finish: Finish
    family: int
    row: int  # its first in the table: its constants, then one row for each texture's number
    textures: tuple[Lookup, ...]


class Materials:
    """The materials of a stage. `uses` has one entry for each item."""

    def __init__(self, stage: Stage, prepare: Callable[[Expr], Expr] = lambda value: value) -> None:
        self._frame = stage.frame
        distinct: dict[Any, Finish] = {}
        keys = [_key(item) for item in stage.items]
        for key, item in zip(keys, stage.items, strict=True):
            if key not in distinct:
                distinct[key] = Finish.of(item)
        finishes = list(distinct.values())
        self.families = find_families(
            [[prepare(value) for value in finish.parameters.values()] for finish in finishes],
            [finish.kind for finish in finishes],
        )
        self._examples = [finishes[family.members[0]] for family in self.families]
        self.textures: dict[Lookup, int] = {}
        self._rows: list[Array] = [np.zeros((1, 4))]
        uses = self._lay_out(finishes)
        by_key = {key: uses[place] for place, key in enumerate(distinct)}
        self.uses = [by_key[key] for key in keys]

    def _lay_out(self, finishes: Sequence[Finish]) -> dict[int, Use]:
        uses, row = {}, 1
        for index, family in enumerate(self.families):
            for member, own, lookups in zip(
                family.members, family.rows, family.textures, strict=True
            ):
                numbers = [[self.textures.setdefault(t, len(self.textures))] * 4 for t in lookups]
                self._rows.append(np.append(own, numbers).reshape(-1, 4))
                uses[member] = Use(finishes[member], index, row, lookups)
                row += len(self._rows[-1])
        return uses

    @cached_property
    def rows(self) -> Array:
        return np.concatenate(self._rows).astype(np.float32)

    def wgsl(
        self,
        families: Sequence[int],
        inputs: Inputs,
        sample: Sampling,
    ) -> str:
        """`material_of(family, row, s)` for some families, and which features they need."""
        origin = ", ".join(f"{value:.9e}" for value in self._frame.origin)
        names = inputs.wgsl_names() | {
            f"s.{name}": f"s.{name}" for name in ("local", "normal", "uv", "view", "color")
        }
        names["s.position"] = f"vec3f({origin}) + {self._frame.unit:.9e} * s.position"
        for axis in "xy":
            names[f"s.position_d{axis}"] = f"{self._frame.unit:.9e} * s.d{axis}.position"
            names |= {f"s.{name}_d{axis}": f"s.d{axis}.{name}" for name in ("local", "uv")}

        lines = ["fn material_of(family: u32, row: u32, s: Surface) -> Material {"]
        lines.append("var m = plain_material();")
        for index in families:
            lines.append(f"if family == {index}u {{" if len(families) > 1 else "{")
            lines += self._statements(self.families[index], self._examples[index], names, sample)
            lines.append("}")
        examples = [self._examples[index] for index in families]
        return generated(*lines, "return sanitized(m);", "}") + constants(
            **{model: number for number, model in enumerate(MODELS)},
            **{f"HAS_{model}": any(e.model == model for e in examples) for model in MODELS},
            HAS_NORMAL_MAP=any("normal_map" in e.parameters for e in examples),
            HAS_HIGHLIGHT=any("shininess" in e.parameters for e in examples),
        )

    @staticmethod
    def _statements(
        family: Family,
        example: Finish,
        names: dict[str, str],
        sample: Sampling,
    ) -> list[str]:
        def row(offset: int) -> str:
            return f"fetch(material_rows, row + {offset}u)"

        def lookup(slot: int, args: list[str]) -> str:
            number = f"u32({row(family.rows.shape[1] // 4 + slot)}.x)"
            return sample(slot, family.textures[0][slot].color, number, args)

        statements, results = family.tape.wgsl(names, row, lookup)
        fields = zip(example.parameters, results, strict=True)
        return [*statements, f"m.model = {example.model};", *(f"m.{n} = {v};" for n, v in fields)]


def _key(item: Item) -> tuple[Any, ...]:
    has_colors = not item.is_plane and item.object.shape.mesh.colors is not None
    return item.object.material, item.is_plane, has_colors
