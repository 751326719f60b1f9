"""Fields as shader code. Parts of one structure share a function, as materials do."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from enfilade.arrays import length
from enfilade.errors import SceneError
from enfilade.gpu.shaders import constants, generated, wgsl
from enfilade.maths.families import find_families
from enfilade.maths.loops import MOST_OWN_TURNS, MOST_TURNS
from enfilade.sdf import probing
from enfilade.sdf.parts import Part
from enfilade.shading.inputs import Inputs

MOST_STEPS, FEWEST_STEPS = 320, 128  # of a ray's march through one part
LONGEST_FORMULA = 20_000  # operations; compiling that many takes about a minute
_SPARE_STEPS = 7  # on top of a march's own, for finding the normal


class Fields:
    """`places` has the family and the first row of each part. That row is `Field` in march.wgsl."""

    def __init__(self, parts: Sequence[Part], start: dict[str, Any], dimensions: int = 3) -> None:
        self.families = find_families([[part.distance] for part in parts])
        self.places: dict[Part, tuple[int, int]] = {}
        rows, row = [np.zeros((1, 4))], 1
        for index, family in enumerate(self.families):
            if (operations := len(family.tape.steps)) > LONGEST_FORMULA:
                raise SceneError(
                    f"A field is one formula of {operations:,} operations, and can have "
                    f"{LONGEST_FORMULA:,}. Only a sharp, opaque union is drawn part by part."
                )
            for member, own in zip(family.members, family.rows, strict=True):
                part = parts[member]
                box = probing.finite_view(probing.box_at(part, start))[:, :dimensions]
                size = float(length(np.ptp(box, axis=0)))
                slope = probing.steepness(part, max(3000 // len(parts), 200))
                # Far from its origin, float32 cannot resolve a small field as finely.
                size = max(size, 0.02 * float(np.abs(box).max()))
                signed_size = -size if part.is_wispy else size
                longest_step = 1e30 if part.is_true else size / 24
                about = (index, 1 / slope, longest_step, signed_size)
                self.places[part] = index, row
                rows.append(np.append(about, own).reshape(-1, 4))
                row += len(rows[-1])
        self.rows = np.concatenate(rows).astype(np.float32)

    def turns(self, families: Sequence[int]) -> int:
        """The most turns of loops that marching one of these and finding its normal can take."""
        each = self._turns_each(families)
        return each * (self._steps(each) + _SPARE_STEPS) if families else 0

    def _turns_each(self, families: Sequence[int]) -> int:
        return 1 + max((self.families[index].tape.turns for index in families), default=0)

    @staticmethod
    def _steps(turns_each: int) -> int:
        steps = min(MOST_OWN_TURNS // turns_each - _SPARE_STEPS, MOST_STEPS)
        if steps < FEWEST_STEPS:
            allowed = MOST_OWN_TURNS // (FEWEST_STEPS + _SPARE_STEPS) - 2
            raise SceneError(
                f"A field's loops go round {turns_each - 2:,} times at each of a ray's steps, "
                f"and a shader may loop only {MOST_TURNS:,} times in all. "
                f"Use {allowed} iterations or fewer."
            )
        return steps

    def wgsl(self, families: Sequence[int], inputs: Inputs) -> str:
        """`march` and `settle` for some families."""
        names = inputs.wgsl_names() | {"@p": "point"}
        distance = [
            "fn field_distance(family: u32, row: u32, point: vec3f) -> f32 {",
            "var distance = 1.0;",
        ]
        # Each family gets a march of its own, so that no step has to choose between formulas.
        march = ["fn march(field: Field, probe: Probe) -> f32 {", "var distance = NOWHERE;"]
        for index in families:
            statements, (result,) = self.families[index].tape.wgsl(
                names, "fetch(field_rows, row + 1u + {}u)".format
            )
            distance.append(f"if family == {index}u {{" if len(families) > 1 else "{")
            distance += [*statements, f"distance = {result};", "}"]
            march.append(f"if field.family == {index}u {{" if len(families) > 1 else "{")
            march += [f"distance = march_as({index}u, field, probe);", "}"]
        each = self._turns_each(families)
        return (
            wgsl("shading/march")
            + generated(*distance, "return distance;", "}", *march, "return distance;", "}")
            + constants(MARCH_STEPS=self._steps(each))
        )
