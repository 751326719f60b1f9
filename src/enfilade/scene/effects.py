"""Screen effects: a user's function that gives each pixel a new colour, after any renderer.

The function is called once, on the symbols of `PIXEL`, and the scene keeps the expression that it
returns. `post.effect` makes that an image pass.
"""

from collections.abc import Callable
from typing import Any, NamedTuple, TypeAlias

from enfilade import maths
from enfilade.errors import SceneError
from enfilade.maths.expression import Expr, Vector, annotated, lift, topological_order
from enfilade.maths.values import symbol
from enfilade.scene import checks
from enfilade.scene.color import Color, color
from enfilade.scene.digest import digest

FARTHEST = 1e15  # the depth of the background: finite, so that differences and squares are too
MAX_LOOKUPS = 1024
_SIZES = {"color": 3, "uv": 2, "size": 2, "direction": 3, "depth": 1, "normal": 3}
_GUIDES = ("depth", "normal")
_OFFSET = checks.Numbers("two numbers of pixels: (right, up)", sizes=(2,))


class Neighbour(Expr):
    """Another pixel. It is that pixel's colour, and has its `color`, `depth` and `normal`."""

    __slots__ = ()

    @property
    def color(self) -> Expr:
        return self

    @property
    def depth(self) -> Expr:
        return _lookup("depth", self.args[1])

    @property
    def normal(self) -> Expr:
        return _lookup("normal", self.args[1])


class Pixel(NamedTuple):
    """A pixel as an effect sees it."""

    color: Expr  # the linear light that the renderer found
    uv: Expr  # from (0, 0) at the bottom left of the picture to (1, 1)
    size: Expr  # of the picture, in pixels
    direction: Expr  # in which it looks, in the scene's own space
    depth: Expr  # metres along that direction to the first surface
    normal: Expr  # of that surface, in the scene's own space; zero for the background

    def sample(self, offset: Vector) -> Neighbour:
        """The pixel that is so many pixels to the right and up. Colours are interpolated."""
        offset = lift(_OFFSET(offset, "The offset of pixel.sample"))
        if any(given.name.startswith("@loop") for given in offset.inputs):
            raise SceneError("pixel.sample cannot move inside maths.loop. Use Python's `for`.")
        found = _lookup("color", offset)
        return Neighbour(found.op, found.args, found.size, found.data)


PIXEL = Pixel(**{name: symbol(f"@pixel_{name}", size) for name, size in _SIZES.items()})
Effect: TypeAlias = Callable[[Pixel], Color]


def _lookup(image: str, offset: Expr) -> Expr:
    """A symbol that is named for what it reads and where, with a note of both."""
    value = symbol(f"@pixel_{image}_at_{digest(offset)[:16]}", _SIZES[image])
    return annotated(value, offset, image)


def lookups_in(effect: Expr) -> dict[str, tuple[str, Expr]]:
    """By its symbol's name, the image and the offset of each lookup of another pixel."""
    notes = (node for node in topological_order([effect]) if node.op == "note")
    lookups = (note for note in notes if isinstance(note.data, str) and note.data in _SIZES)
    return {note.args[0].data.name: (note.data, note.args[1]) for note in lookups}


def guides_of(effect: Expr | None) -> tuple[str, ...]:
    """Which of "depth" and "normal" it reads, of any pixel."""
    names = [given.name for given in effect.inputs] if effect is not None else []
    return tuple(each for each in _GUIDES if any(n.startswith(f"@pixel_{each}") for n in names))


def checked_effect(effect: Any, what: str) -> Expr | None:
    if effect is None or (isinstance(effect, Expr) and effect.size == 3):
        return effect
    if not callable(effect):
        raise SceneError(f"{what} must be a function of a pixel, got {checks.shown(effect)}.")
    result = maths.vec3(color(effect(PIXEL), f"What the function for {what} returns"))
    if (count := len(lookups_in(result))) > MAX_LOOKUPS:
        raise SceneError(f"{what} can read {MAX_LOOKUPS:,} other pixels, got {count:,}.")
    return result
