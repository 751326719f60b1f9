"""KHR_materials_variants: named choices of materials, such as a sofa's fabrics.

A primitive maps each variant to a material, and has its usual one in the others. If the choice is
an expression, the primitive is there once in each material, and all but one are shrunk to a point.
"""

from functools import reduce

import numpy as np

from enfilade import maths
from enfilade.io.gltf.document import Document, Json
from enfilade.io.gltf.extensions import extension
from enfilade.maths import matrices
from enfilade.maths.expression import Expr, lift
from enfilade.scene.model import number_of
from enfilade.scene.nodes import Group, Node, Object
from enfilade.scene.primitives import Primitives

_NAME = "KHR_materials_variants"


class Variants:
    def __init__(self, document: Document) -> None:
        with document.reading(_NAME):
            listed = extension(document.json, _NAME).get("variants", [])
            self.names = tuple(str(variant.get("name", "")) for variant in listed)
        wanted = document.source.variant
        if not isinstance(wanted, Expr | None):
            wanted = number_of(wanted, self.names, "variant")
        if wanted is None or not document.source.wants_materials:
            wanted = -1
        self._chosen = maths.floor(wanted)

    def materials(self, primitive: Json) -> dict[int | None, Expr]:
        """The materials that a primitive may have, each with the condition for it."""
        usual = primitive.get("material")
        mapped: dict[int, int] = {}
        for mapping in extension(primitive, _NAME).get("mappings", []):
            if mapping["material"] != usual:
                mapped |= dict.fromkeys(mapping["variants"], mapping["material"])
        conditions: dict[int | None, Expr] = {}
        for variant, material in mapped.items():
            conditions[material] = (self._chosen == variant) | conditions.get(material, 0)
        conditions = {usual: ~reduce(maths.max, conditions.values(), lift(0))} | conditions
        return {index: when for index, when in conditions.items() if not when.is_constant or when}


def shown_when(condition: Expr, thing: Object) -> Node:
    """An object that otherwise shrinks to one of its own vertices, and so stays in its bounds."""
    if condition.is_constant:
        return thing
    if isinstance(thing.shape, Primitives):
        vertex = thing.shape.silhouette_at({})[0]
    else:
        mesh = thing.shape.mesh
        vertex = np.array(mesh.vertices[mesh.faces[0, 0]])
    return Group(thing, matrix=matrices.placement(~condition * vertex, 0, condition))
