"""How a scene shows itself in a notebook. A layer above this one says what that takes."""

from collections.abc import Callable
from typing import Any

SHOWERS: dict[str, Callable[[Any], Any]] = {}


class Showable:
    def _repr_html_(self) -> str:
        return SHOWERS["html"](self)

    def _repr_png_(self) -> bytes:
        return SHOWERS["png"](self)
