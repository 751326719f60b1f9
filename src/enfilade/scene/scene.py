"""The scene: everything that a picture depends on."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, field, fields
from functools import cached_property
from typing import Any

from enfilade.errors import SceneError
from enfilade.maths.expression import Expr, Input
from enfilade.maths.values import symbol
from enfilade.scene import checks
from enfilade.scene.camera import Camera
from enfilade.scene.color import DISPLAYS, Color, color
from enfilade.scene.digest import digest
from enfilade.scene.lights import Light
from enfilade.scene.nodes import Node, checked_nodes

MOST_SLIDERS = 256
DIRECTION = symbol("@direction", 3)  # what a background's function is called with


@dataclass(frozen=True, eq=False, init=False)
class Scene:
    """Objects and lights, with a camera.

    `ambient` × a surface's colour stands in for bounced light. `background` is a colour, or a
    function from a unit direction to one. With no light of any kind the scene gets studio
    lighting, and with no camera it is framed. `display` is "srgb", "filmic" or "raw".
    """

    nodes: tuple[Node | Light, ...]
    camera: Camera | None
    ambient: Color | None
    background: Color | None
    display: str
    sliders: tuple[Input, ...] = field(repr=False)

    def __init__(
        self,
        *nodes: Node | Light | Iterable[Node | Light],
        camera: Camera | None = None,
        ambient: Color | None = None,
        background: Color | Callable[[Expr], Color] | None = None,
        display: str = "srgb",
    ) -> None:
        self.__dict__.update(
            nodes=checked_nodes(nodes, "Scene"),
            camera=camera,
            ambient=ambient,
            background=background(DIRECTION) if callable(background) else background,
            display=display,
        )
        checks.settle(
            self,
            camera=checks.optional(checks.instance(Camera, "a Camera")),
            ambient=checks.optional(color),
            background=checks.optional(color),
            display=checks.one_of(*DISPLAYS),
        )
        self.__dict__.update(sliders=_sliders((self.nodes, camera, self.ambient, self.background)))

    @cached_property
    def digest(self) -> str:
        """A hash of the content: scenes that are described alike have the same one."""
        return digest(self)


def _sliders(root: Any) -> tuple[Input, ...]:
    found: dict[str, Input] = {}
    for expression in _expressions(root):
        for given in sorted(expression.inputs, key=lambda given: given.name):
            if given.default is not None and found.setdefault(given.name, given) != given:
                raise SceneError(
                    f"Two sliders are named {given.name!r} but differ in their value, min or max. "
                    "Make the slider once and use it twice, or rename one."
                )
    if len(found) > MOST_SLIDERS:
        raise SceneError(f"A scene can have {MOST_SLIDERS} sliders, got {len(found)}.")
    return tuple(found.values())


def _expressions(root: Any) -> Iterator[Expr]:
    """Every expression in the fields of the scene's parts."""
    seen: set[int] = set()
    stack = [root]
    while stack:
        value = stack.pop()
        if isinstance(value, Expr):
            yield value
        elif isinstance(value, tuple):
            stack.extend(reversed(value))
        elif hasattr(value, "__dataclass_fields__") and id(value) not in seen:
            seen.add(id(value))
            stack.extend(getattr(value, part.name) for part in reversed(fields(value)))
