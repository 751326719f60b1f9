"""The materials of a field's parts, mixed into one."""

from enfilade import maths
from enfilade.maths.expression import Expr, lift
from enfilade.scene.materials import DEFAULTS, MODELS, Material
from enfilade.sdf.parts import Paint


def mixed_parameters(paint: Paint, unpainted: Material) -> tuple[frozenset[str], dict[str, Expr]]:
    """The shading models that a paint uses, and its parameters. With several, one is "model"."""
    materials = {entry or unpainted: None for entry in paint if not isinstance(entry, Expr)}
    models = frozenset(material.model for material in materials)
    own = {material: material.parameters() for material in materials}
    if len(models) > 1:
        for material, parameters in own.items():
            parameters["model"] = lift(MODELS.index(material.model))

    stack: list[dict[str, Expr]] = []
    for entry in paint:
        if not isinstance(entry, Expr):
            stack.append(own[entry or unpainted])
            continue
        b, a = stack.pop(), stack.pop()
        stack.append({name: _blended(name, a, b, entry) for name in a | b})
    return models, stack[0]


def _blended(name: str, a: dict[str, Expr], b: dict[str, Expr], share: Expr) -> Expr:
    """Numbers can blend, but a point has one shading model: that of the greater share."""
    if name == "model":
        return maths.where(share > 0.5, b[name], a[name])
    return maths.mix(a.get(name, DEFAULTS[name]), b.get(name, DEFAULTS[name]), share)
