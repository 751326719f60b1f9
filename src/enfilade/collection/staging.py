"""The studio's options, as the commands and `open_scene` take them, and what they do to a subject.

A model file is loaded with its animation and variant, and put in the studio. For a window or a page
those two become menus. A scene that has its own lights and camera takes only an exposure.
"""

import os
import warnings
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any, TypedDict

from enfilade import flat
from enfilade.errors import SceneError, suggest
from enfilade.extract.studio import studio
from enfilade.io.models import load
from enfilade.maths.expression import Expr, Scalar
from enfilade.maths.values import Choice
from enfilade.scene.camera import Camera
from enfilade.scene.environment import Environment
from enfilade.scene.model import Model, number_of
from enfilade.scene.nodes import Node
from enfilade.scene.scene import Scene, inputs_of


class StudioOptions(TypedDict, total=False):
    """What `open_scene`, `walk` and `publish` take for a model: see `studio` and `load`."""

    environment: Environment | str | os.PathLike[str] | None
    floor: bool
    turntable: float | None
    camera: Camera | str | int | None
    exposure: Scalar
    animation: int | str | Expr | None
    variant: int | str | Expr | None


_DEFAULTS: dict[str, Any] = dict.fromkeys(StudioOptions.__annotations__)
_DEFAULTS |= {"up": "auto", "floor": True, "exposure": 0, "animation": 0}
_FOR_LOADING = ("animation", "variant")


def changed_options(options: Mapping[str, Any], *own: str) -> dict[str, Any]:
    """Those that are not at their defaults. `own` are the caller's other arguments."""
    if unknown := [name for name in options if name not in _DEFAULTS]:
        hint = suggest(unknown[0], [*own, *_DEFAULTS])
        raise SceneError(f"There is no option {unknown[0]!r}. {hint}")
    return {
        name: value
        for name, value in options.items()
        if not (isinstance(value, int | float | str | None) and value == _DEFAULTS[name])
    }


def staged_model(
    path: Path, options: Mapping[str, Any], *, has_menus: bool, idle_turn: float | None
) -> Scene:
    """A model that has no motion of its own takes `idle_turn` seconds to turn, if that is given."""
    loading = {name: value for name, value in options.items() if name in _FOR_LOADING}
    staging = {name: value for name, value in options.items() if name not in _FOR_LOADING}
    model = _with_menus(path, **loading) if has_menus else load(path, **loading)
    if idle_turn:
        moving = inputs_of(model if "camera" in options else model.nodes)
        if not any(given.name == "time" for given in moving):
            staging.setdefault("turntable", idle_turn)
    return studio(model, **staging)


def staged(subject: Scene | flat.Scene | Node, options: Mapping[str, Any]) -> Scene | flat.Scene:
    """What did not come from a model file. An object or a group can still go in the studio."""
    if isinstance(subject, Node):
        refuse(options, "a model file", allowed=_DEFAULTS.keys() - _FOR_LOADING)
        return studio(subject, **options) if options else Scene(subject)
    if isinstance(subject, flat.Scene):
        refuse(options, "a model, and this is a 2D scene")
        return subject
    refuse(options, "a model, and this is a whole scene", allowed={"exposure"})
    return subject.exposed(options["exposure"]) if options else subject


def refuse(options: Mapping[str, Any], purpose: str, allowed: Any = ()) -> None:
    if unfit := [name for name in options if name not in allowed]:
        raise SceneError(f"The option {unfit[0]!r} is only for {purpose}.")


def _with_menus(path: Path, animation: Any = 0, variant: Any = None) -> Model:
    """Only the file knows what there is to choose from, so if there is any it is read again."""
    with warnings.catch_warnings(record=True) as caught:
        model = load(path, animation=animation, variant=variant)
    menus: dict[str, Expr] = {}
    if len(model.animations) > 1 and not isinstance(animation, Expr | None):
        start = number_of(animation, model.animations, "animation")
        menus["animation"] = Choice("animation", _labels(model.animations, "Animation"), start)
    if model.variants and not isinstance(variant, Expr):
        start = -1 if variant is None else number_of(variant, model.variants, "variant")
        labels = ["Default", *_labels(model.variants, "Variant")]
        menus["variant"] = Choice("variant", labels, start + 1) - 1
    if menus:
        return load(
            path, animation=menus.get("animation", animation), variant=menus.get("variant", variant)
        )
    for warning in caught:
        warnings.warn(warning.message, stacklevel=2)
    return model


def _labels(names: Sequence[str], kind: str) -> list[str]:
    """A file's names may be missing, or not be valid Unicode."""
    texts = (name.encode(errors="replace").decode().strip() for name in names)
    return [text or f"{kind} {number}" for number, text in enumerate(texts)]
