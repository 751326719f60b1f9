"""Signed distance fields as shader code, for sphere tracing.

The parts of fields go in. Those of one structure form a family and share a WGSL function, as
materials do; out come that code, and a table of the constants in which the parts differ.
"""

from collections.abc import Sequence
from typing import Any

import numpy as np

from enfilade.arrays import length
from enfilade.errors import SceneError
from enfilade.gpu.shaders import constants, generated, wgsl
from enfilade.maths.families import find_families
from enfilade.maths.loops import MAX_ITERATIONS, MAX_USER_ITERATIONS
from enfilade.sdf import probing
from enfilade.sdf.parts import Part
from enfilade.sdf.stretching import affordable
from enfilade.shading.inputs import Inputs

MAX_STEPS, MIN_STEPS = 320, 128  # of sphere tracing through one part
LONGEST_FORMULA = 20_000  # operations; compiling that many takes about a minute
_SPARE_STEPS = 7  # on top of those, for finding the normal


class Fields:
    """`places` has the family and the first row of each part. That row is the WGSL `Field`."""

    def __init__(self, parts: Sequence[Part], start: dict[str, Any], dimensions: int = 3) -> None:
        self.families = find_families([[affordable(part.distance)] for part in parts])
        self.places: dict[Part, tuple[int, int]] = {}
        rows, row = [np.zeros((1, 4))], 1
        for index, family in enumerate(self.families):
            if (operations := len(family.tape.steps)) > LONGEST_FORMULA:
                raise SceneError(
                    f"A field is one formula of {operations:,} operations, and can have "
                    f"{LONGEST_FORMULA:,}. Only a sharp, opaque union is drawn part by part."
                )
            members = [parts[member] for member in family.members]
            boxes = np.array([probing.finite_view(probing.box_at(p, start)) for p in members])
            sizes = length(np.ptp(boxes[..., :dimensions], axis=1))
            # Far from its origin, float32 cannot resolve a small field as finely.
            sizes = np.maximum(sizes, 0.02 * np.abs(boxes[..., :dimensions]).max(axis=(1, 2)))
            # A ray cannot count on getting inside a thread or a very thin sheet.
            are_thin = np.array([part.has_filaments for part in members])
            if not are_thin.all():
                are_thin |= probing.thin_members(family, boxes, sizes, start)
            for part, own, size, is_thin in zip(members, family.rows, sizes, are_thin, strict=True):
                lipschitz = probing.lipschitz_bound(part, max(3000 // len(parts), 200))
                signed_size = -size if is_thin else size
                longest_step = 1e30 if part.is_lipschitz else size / 24
                about = (index, 1 / lipschitz, longest_step, signed_size)
                self.places[part] = index, row
                rows.append(np.append(about, own).reshape(-1, 4))
                row += len(rows[-1])
        self.rows = np.concatenate(rows).astype(np.float32)

    def iterations(self, family: int | None) -> int:
        """The most loop iterations that finding a hit on a field, and its normal, can take."""
        each = 0 if family is None else self._iterations_per_step([family])
        return each * (self._steps(each) + _SPARE_STEPS) if each else 0

    def _iterations_per_step(self, families: Sequence[int]) -> int:
        return 1 + max((self.families[index].tape.iterations for index in families), default=0)

    @staticmethod
    def _steps(iterations: int) -> int:
        steps = min(MAX_USER_ITERATIONS // iterations - _SPARE_STEPS, MAX_STEPS)
        if steps < MIN_STEPS:
            allowed = MAX_USER_ITERATIONS // (MIN_STEPS + _SPARE_STEPS) - 2
            raise SceneError(
                f"A field's loops go round {iterations - 2:,} times at each of a ray's steps, "
                f"and a shader may loop only {MAX_ITERATIONS:,} times in all. "
                f"Use {allowed} iterations or fewer."
            )
        return steps

    def wgsl(self, families: Sequence[int], inputs: Inputs) -> str:
        """`field_distance` and `sphere_trace` for some families."""
        names = inputs.wgsl_names() | {"@p": "point"}
        distance = ["fn field_distance(family: u32, row: u32, point: vec3f) -> f32 {"]
        distance += ["var distance = 1.0;"]
        # Each family gets a loop of its own, so that no step has to choose between formulas.
        trace = ["fn sphere_trace(field: Field, cone: RayCone) -> f32 {", "var distance = NOWHERE;"]
        for index in families:
            statements, (result,) = self.families[index].tape.wgsl(
                names, "fetch(field_rows, row + 1u + {}u)".format
            )
            distance.append(f"if family == {index}u {{" if len(families) > 1 else "{")
            distance += [*statements, f"distance = {result};", "}"]
            trace.append(f"if field.family == {index}u {{" if len(families) > 1 else "{")
            trace += [f"distance = sphere_trace_family({index}u, field, cone);", "}"]
        each = self._iterations_per_step(families)
        return (
            wgsl("geometry/sphere_tracing")
            + generated(*distance, "return distance;", "}", *trace, "return distance;", "}")
            + constants(MARCH_STEPS=self._steps(each))
        )
