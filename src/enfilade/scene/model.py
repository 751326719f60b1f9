"""What `load` gives: a group that also knows what else its file had to offer.

Besides objects and lamps, a file may hold cameras, several animations, and *variants*, which are
other choices of materials. Some formats also say which way is up.
"""

from collections.abc import Iterable
from dataclasses import dataclass
from numbers import Integral
from typing import Any, Self

from enfilade.errors import SceneError
from enfilade.scene.camera import Camera
from enfilade.scene.lights import Light
from enfilade.scene.nodes import Group, Node


class Cameras(tuple[Camera, ...]):
    """A file's cameras, in its order. One is found by its number, or by one of the `names`.

    In glTF a camera and the node that holds it both have names, and `aliases` are the others.
    """

    names: tuple[str, ...]
    aliases: tuple[str, ...]

    def __new__(
        cls, cameras: Iterable[Camera] = (), names: Iterable[str] = (), aliases: Iterable[str] = ()
    ) -> Self:
        made = super().__new__(cls, cameras)
        made.names, made.aliases = tuple(names), tuple(aliases)
        return made

    def __getitem__(self, key: Any) -> Any:
        if isinstance(key, slice) or (isinstance(key, int) and -len(self) <= key < 0):
            return super().__getitem__(key)
        names = self.aliases if key in self.aliases and key not in self.names else self.names
        return super().__getitem__(number_of(key, names, "camera"))

    def __contains__(self, key: object) -> bool:
        return key in (*self.names, *self.aliases, *self)


@dataclass(frozen=True, eq=False, init=False)
class Model(Group):
    """A model file's objects and lamps.

    `cameras` has its cameras, by number or by name. `animations` and `variants` are the names from
    which `load` can choose. `up` is "y" or "z", or None if the format does not say.
    """

    cameras: Cameras
    animations: tuple[str, ...]
    variants: tuple[str, ...]
    up: str | None

    def __init__(
        self,
        *nodes: Node | Light | Iterable[Node | Light],
        cameras: Cameras | None = None,
        animations: Iterable[str] = (),
        variants: Iterable[str] = (),
        up: str | None = None,
        **group: Any,
    ) -> None:
        super().__init__(*nodes, **group)
        self.__dict__.update(cameras=cameras or Cameras(), up=up)
        self.__dict__.update(animations=tuple(animations), variants=tuple(variants))


def number_of(wanted: Any, names: tuple[str, ...], kind: str) -> int:
    """The place in a file's list of what is asked for by its name or its number."""
    if isinstance(wanted, str) and wanted in names:
        return names.index(wanted)
    if wanted in map(str, range(len(names))):  # as typed on the command line
        return int(wanted)
    if isinstance(wanted, Integral) and 0 <= int(wanted) < len(names):
        return int(wanted)
    listed = [f"{n} {name[:80]!r}" if name else str(n) for n, name in enumerate(names[:20])]
    has = f"It has: {', '.join(listed)}{'…' if names[20:] else '.'}" if names else "It has none."
    raise SceneError(f"The model has no {kind} {wanted!r}. {has}")
