"""The media of a space: the insides of its clear solids. `wgsl/media.wgsl` follows rays among them.

Each solid gets a number, by which it outranks those that are larger: where two overlap, as ice does
the water that it floats in, the smaller one is what is there.
"""

from collections.abc import Iterator, Mapping, Sequence
from functools import cache, partial
from typing import Any

import numpy as np

from enfilade import maths
from enfilade.arrays import Array, length, power_of_two, transformed
from enfilade.extract.render_scene import RenderScene
from enfilade.geometry.items import RenderItem
from enfilade.maths.expression import Expr, lift
from enfilade.maths.operations import to_matrices
from enfilade.maths.tape import evaluate
from enfilade.scene.materials import DEFAULTS
from enfilade.scene.mesh import winding_number
from enfilade.shading.material_instances import MaterialInstance
from enfilade.shading.surface_means import mean_over_surface

MAX_NUMBER = 0xFFFF  # smaller solids than so many others are each taken to be alone in the air
DEEPEST = 6  # media that a point can be in at once


class Media:
    """`instances` lists the solids by their numbers, which start from 1."""

    def __init__(
        self, items: Sequence[RenderItem], materials: Sequence[MaterialInstance], scene: RenderScene
    ) -> None:
        self._items, self._materials, self._scene = items, materials, scene
        solids = (n for n, material in enumerate(materials) if material.is_solid)
        sides_of = cache(partial(_sides, values=scene.start))  # copies are all one item
        sides = {n: sides_of(items[n]) for n in solids}
        filled = [n for n in sides if sides[n].all()]  # a flat sheet has no inside
        self.instances = sorted(filled, key=lambda n: -sides[n].prod())[:MAX_NUMBER]
        # `Kind.items` shrinks each by 1e-4 of its size, so two that touch are this near at most.
        largest = max((sides[n].max() for n in filled if np.isfinite(sides[n]).all()), default=0)
        self.touching_gap = power_of_two(2e-4 * float(largest or scene.view_scale))

    def cells(self) -> Iterator[Expr]:
        """A row for each: its absorption and its index of refraction."""
        row_of = cache(self._row)
        return (row_of(self._items[n], self._materials[n]) for n in self.instances)

    def _row(self, item: RenderItem, material: MaterialInstance) -> Expr:
        given = material.parameters
        absorption, ior = (given.get(name, lift(DEFAULTS[name])) for name in ("absorption", "ior"))
        row = maths.vec4(maths.max(maths.vec3(absorption), 0), maths.max(ior, 1e-3))
        return mean_over_surface(row, item, self._scene)

    def around(self, point: Array, matrices: Array, values: Mapping[str, Any]) -> Array:
        """A `Media` of WGSL: those that a point is in, given all the instances' matrices."""
        numbers = np.zeros(DEEPEST, np.uint32)
        if self.instances:
            local = np.linalg.pinv(matrices[self.instances]) @ np.append(point, [1])
            found = zip(self.instances, local[:, :3], strict=True)
            inside = [
                k + 1 for k, (n, p) in enumerate(found) if _contains(self._items[n], p, values)
            ]
            numbers[: len(inside)] = inside[-DEEPEST:]
        return numbers[:3] | numbers[3:] << 16


def _sides(item: RenderItem, values: Mapping[str, Any]) -> Array:
    """Of its box in render space, at the start."""
    if item.is_plane or item.is_endless:
        return np.full(3, np.inf)
    sides = item.box[1] - item.box[0]
    scales = length(to_matrices(evaluate(item.render_from_mesh, values))[:3, :3].T)
    return np.where(sides > 1e-6 * sides.max(), sides * scales + 1e-30, 0)


def _contains(item: RenderItem, point: Array, values: Mapping[str, Any]) -> bool:
    """The point is in mesh space."""
    if item.is_plane:
        return bool(point[1] < 0)
    if item.primitives:
        return item.primitives.shape.tubes_at(values).contains(item.primitives.frame.outward(point))
    if not (item.is_endless or ((item.box[0] < point) & (point < item.box[1])).all()):
        return False
    if item.part:
        local = transformed(to_matrices(evaluate(item.local_from_mesh, values)), point)
        return bool(evaluate(item.part.distance, {**values, "@p": local}) < 0)
    assert item.render_mesh
    mesh = item.render_mesh.mesh
    corners = item.render_mesh.frame.inward(mesh.vertices)[mesh.faces] - point
    return winding_number(corners) > 0.5
