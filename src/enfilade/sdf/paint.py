"""Material blending for fields: the materials of a CSG tree, mixed into one set of parameters.

A `Paint` holds materials and blend weights in postfix order, and is evaluated here with a stack.
Each parameter comes out as an expression of the point, so colours blend across a smooth union.
"""

from enfilade import maths
from enfilade.maths.expression import Expr, lift
from enfilade.scene.materials import DEFAULTS, MODELS, Material
from enfilade.sdf.parts import Paint


def mixed_parameters(paint: Paint, unpainted: Material) -> tuple[frozenset[str], dict[str, Expr]]:
    """The shading models that a paint uses, and its parameters. With several, one is "model"."""
    materials = {entry or unpainted: None for entry in paint if not isinstance(entry, Expr)}
    models = frozenset(material.model for material in materials)
    parameters_of = {material: material.parameters() for material in materials}
    if len(models) > 1:
        for material, parameters in parameters_of.items():
            parameters["model"] = lift(MODELS.index(material.model))

    stack: list[dict[str, Expr]] = []
    for entry in paint:
        if not isinstance(entry, Expr):
            stack.append(parameters_of[entry or unpainted])
            continue
        b, a = stack.pop(), stack.pop()
        stack.append({name: _blended(name, a, b, entry) for name in a | b})
    return models, stack[0]


def _blended(name: str, a: dict[str, Expr], b: dict[str, Expr], weight: Expr) -> Expr:
    """Numbers can be interpolated, but a point has one shading model: that of greater weight."""
    if name == "model":
        return maths.where(weight > 0.5, b[name], a[name])
    return maths.mix(a.get(name, DEFAULTS[name]), b.get(name, DEFAULTS[name]), weight)
