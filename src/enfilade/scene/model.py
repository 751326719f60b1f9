"""What `load` gives: a group that also knows what else its file had to offer.

Besides objects and lamps, a file may hold cameras, several animations, and *variants*, which are
other choices of materials. Some formats also say which way is up.
"""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any, Self

from enfilade.errors import SceneError, suggest
from enfilade.scene.camera import Camera
from enfilade.scene.lights import Light
from enfilade.scene.nodes import Group, Node


class Cameras(tuple[Camera, ...]):
    """A file's cameras, in its order. One is found by its number, or by one of the `names`."""

    names: tuple[str, ...]

    def __new__(cls, cameras: Iterable[Camera] = (), names: Iterable[str] = ()) -> Self:
        made = super().__new__(cls, cameras)
        made.names = tuple(names)
        return made

    def __getitem__(self, key: Any) -> Any:
        if isinstance(key, slice):
            return super().__getitem__(key)
        return super().__getitem__(number_of(key, self.names, "camera"))

    def __contains__(self, key: object) -> bool:
        return key in self.names or super().__contains__(key)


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
    if hasattr(wanted, "__index__") and -len(names) <= wanted < len(names):
        return int(wanted) % len(names)
    if not names:
        hint = "It has none."
    elif isinstance(wanted, str) and any(names):
        hint = suggest(wanted, filter(None, names))
    else:
        hint = f"They are numbered from 0 to {len(names) - 1}."
    raise SceneError(f"The model has no {kind} {wanted!r}. {hint}")
