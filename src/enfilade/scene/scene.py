"""The scene: the root of the scene graph, with everything else that a picture depends on.

A `Scene` takes nodes, lights and portals, a camera and options for rendering. It validates them and
collects their sliders. It is immutable, and all motion in it is an expression of time, so any frame
can be drawn alone.
"""

import copy
import inspect
import os
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, field, fields
from typing import Any, Self, TypeAlias

from enfilade.caching import cached_property
from enfilade.errors import SceneError
from enfilade.maths.expression import Expr, Input, Scalar
from enfilade.maths.values import symbol
from enfilade.scene import checks
from enfilade.scene.camera import Camera
from enfilade.scene.color import DISPLAYS, Color, color
from enfilade.scene.digest import digest
from enfilade.scene.effects import Effect, checked_effect
from enfilade.scene.environment import SEEN, Environment
from enfilade.scene.fog import Fog
from enfilade.scene.keys import AIMED, Key
from enfilade.scene.lights import Light
from enfilade.scene.nodes import Node, checked_nodes, longest, opened
from enfilade.scene.portals import Portal
from enfilade.scene.radiance_files import LINEAR_SUFFIXES
from enfilade.scene.series import Series
from enfilade.scene.showing import Showable

MAX_SETTINGS = 256
DEEPEST_PORTAL = 64
BOUNCED = "bounced"  # as `ambient`, asks for the light that the path tracer finds
RENDERERS = ("whitted", "path", "live")
DIRECTION = symbol("@direction", 3)  # what a background's function is called with
STOPS = checks.Numbers("a number of stops, from -32 to 32", low=-32, high=32)

Contents: TypeAlias = Node | Light | Portal | Iterable[Node | Light | Portal]


@dataclass(frozen=True, eq=False, init=False)
class Scene(Showable):
    """Objects, lights and portals, with a camera.

    `ambient` × a surface's colour stands in for bounced light, unless it is "bounced": then that
    light is path traced ahead, and kept. `background` is a colour, a function from a unit
    direction to one, or an `Environment`. A `backdrop`, which is a colour or such a function,
    is what the camera sees in its place; the background still lights and is reflected.
    With no light of any kind the scene gets three lamps, and with no camera it is framed. Each stop
    of `exposure` doubles the picture's light. `bloom` is the share of it that spreads into a glow,
    and `fog` is a `Fog`. `display` is "srgb", "neutral", "filmic" or "raw".
    One sees through `portal_depth` portals in a row. In a museum a scene is known by its `name`.
    `renderer` makes its stills, unless another is asked for. A film of it lasts `duration`
    seconds. `effect` is a function from a `Pixel` to its new colour.
    """

    nodes: tuple[Node | Light, ...]
    portals: tuple[Portal, ...]
    camera: Camera | None
    ambient: Color | None
    background: Color | None
    environment: Environment | None  # if the background is one
    backdrop: Color | None
    exposure: Scalar
    bloom: Scalar
    fog: Fog | None
    display: str
    name: str
    portal_depth: int
    keys: tuple[Key, ...]
    renderer: str
    duration: float | None
    effect: Expr | None
    settings: tuple[Input, ...] = field(repr=False)  # its sliders, and its variables' components

    def __init__(
        self,
        *nodes: Contents,
        camera: Camera | None = None,
        ambient: Color | None = None,
        background: Color | Environment | Callable[[Expr], Color] | None = None,
        display: str = "srgb",
        name: str = "",
        portal_depth: int = 4,
        keys: Iterable[Key] = (),
        renderer: str = "whitted",
        duration: float | None = None,
        effect: Effect | Expr | None = None,
        exposure: Scalar = 0.0,
        backdrop: Color | Callable[[Expr], Color] | None = None,
        bloom: Scalar = 0.0,
        fog: Fog | None = None,
    ) -> None:
        given = list(opened(nodes))
        others = (node for node in given if not isinstance(node, Portal))
        if isinstance(background, os.PathLike) or (
            isinstance(background, str) and background.lower().endswith(LINEAR_SUFFIXES)
        ):
            background = Environment(background)
        environment = None
        if isinstance(background, Environment):
            environment, background = background, SEEN * background.intensity
        seen = background(DIRECTION) if callable(background) else background
        behind = backdrop(DIRECTION) if callable(backdrop) else backdrop
        portals = tuple(node for node in given if isinstance(node, Portal))
        self.__dict__.update(nodes=checked_nodes(others, type(self).__name__), portals=portals)
        self.__dict__.update(environment=environment, settings=())
        checks.store(
            self,
            camera=(camera, checks.optional(checks.instance(Camera, "a Camera"))),
            ambient=(ambient, checks.optional(_ambient)),
            background=(seen, checks.optional(color)),
            backdrop=(behind, checks.optional(color)),
            exposure=(exposure, STOPS),
            bloom=(bloom, checks.fraction),
            fog=(fog, checks.optional(checks.instance(Fog, "a Fog(color, distance)"))),
            display=(display, checks.one_of(*DISPLAYS)),
            name=(name, checks.text),
            renderer=(renderer, checks.one_of(*RENDERERS)),
            duration=(longest(given) if duration is None else duration, checks.duration),
            effect=(effect, checked_effect),
            portal_depth=(portal_depth, checks.whole(1, DEEPEST_PORTAL)),
            keys=(keys, checks.several(checks.instance(Key, "a list of Key(...)"))),
        )
        uses_panorama = SEEN.data in inputs_of((self.background, self.backdrop))
        if uses_panorama and self.environment is None:
            raise SceneError("To use another scene's panorama, pass its `.environment`.")
        parts = tuple(getattr(self, part.name) for part in fields(self))
        series: list[Series] = []
        self.__dict__.update(settings=settings_of(parts, series))
        if duration is None and series and all(each.duration for each in series):
            longest_series = max(each.duration or 0 for each in series)
            self.__dict__.update(duration=max(self.duration or 0, longest_series))
        names = [key.key for key in self.keys]
        if repeated := [name for name in names if names.count(name) > 1]:
            raise SceneError(f"Two Keys are for {repeated[0]!r}. Give one of them all the changes.")

    def named(self, name: str) -> Self:
        """The same scene under another name, for a museum."""
        return self._changed(name=checks.text(name, "A scene's name"))

    def exposed(self, stops: Scalar) -> Self:
        """The same scene with so many more stops of exposure."""
        exposure = STOPS(self.exposure + STOPS(stops, "exposure"), "exposure")
        return self._changed(exposure=exposure, settings=settings_of((self, exposure)))

    def in_fog(self, fog: Fog | None) -> Self:
        """The same scene in this fog, unless it has its own."""
        if self.fog or not fog:
            return self
        return self._changed(fog=fog, settings=settings_of((self, fog)))

    def with_bounced_light(self) -> Self:
        """The same scene with `ambient="bounced"`."""
        return self._changed(ambient=BOUNCED)

    def without_bloom(self) -> Self:
        return self._changed(bloom=0.0)

    @property
    def is_bounced(self) -> bool:
        return isinstance(self.ambient, str)

    def _changed(self, **parts: Any) -> Self:
        changed = copy.copy(self)
        changed.__dict__.pop("digest", None)
        changed.__dict__.update(parts)
        return changed

    def holding(self, *nodes: Contents, camera: Camera | None) -> "Scene":
        """A plain scene with this one's options, but other contents and camera, and no keys."""
        names = inspect.signature(Scene).parameters.keys() - {"nodes", "keys"}
        options = {name: getattr(self, name) for name in names}
        options.update(camera=camera, background=self.environment or self.background)
        return Scene(*nodes, **options)

    @property
    def sliders(self) -> tuple[Input, ...]:
        return tuple(setting for setting in self.settings if setting.is_slider)

    @cached_property
    def digest(self) -> str:
        """A hash of the content: scenes that are described alike have the same one."""
        return digest(self)


def _ambient(value: Any, what: str) -> Any:
    return BOUNCED if isinstance(value, str) and value == BOUNCED else color(value, what)


def settings_of(root: Any, series: list[Series] | None = None) -> tuple[Input, ...]:
    """The sliders and variables under `root`, each once. Two that share a name must agree."""
    found: dict[str, Input] = {}
    for given in inputs_of(root, series):
        if given.name.startswith(AIMED):
            raise SceneError("Only a Key can use the crosshair. Let one store it in a Variable.")
        if given.default is not None and found.setdefault(given.name, given) != given:
            raise SceneError(
                f"Two sliders or variables are named {given.name!r} but differ in their value, "
                "min or max. Make it once and use it twice, or rename one."
            )
    if clash := next((name for name in found if f"{name}.x" in found), None):
        raise SceneError(f"{clash!r} names both a number and a vector. Rename one of them.")
    if len(found) > MAX_SETTINGS:
        raise SceneError(
            f"A scene can have {MAX_SETTINGS} sliders and variables' numbers, got {len(found)}."
        )
    return tuple(found.values())


def inputs_of(root: Any, series: list[Series] | None = None) -> Iterator[Input]:
    """The inputs of every expression in the scene's parts. A `Series` is added to `series`."""
    seen: set[int] = set()
    stack = [root]
    while stack:
        value = stack.pop()
        if isinstance(value, Expr):
            yield from sorted(value.inputs, key=lambda given: given.name)
        elif isinstance(value, Series) and series is not None:
            series.append(value)
        elif isinstance(value, Scene):
            yield from value.settings
        elif isinstance(value, Key):
            used = inputs_of((value.variables, value.values))
            yield from (given for given in used if not given.name.startswith(AIMED))
        elif isinstance(value, tuple):
            stack.extend(reversed(value))
        elif hasattr(value, "__dataclass_fields__") and id(value) not in seen:
            seen.add(id(value))
            stack.extend(getattr(value, part.name) for part in reversed(fields(value)))
