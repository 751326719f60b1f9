"""IPython's rich display protocol, by which a scene shows itself in a notebook.

Drawing is the job of a higher layer, which this one may not import. That layer registers a function
for each format instead.
"""

from collections.abc import Callable
from typing import Any

DISPLAY_HOOKS: dict[str, Callable[[Any], Any]] = {}


class Showable:
    def _repr_html_(self) -> str:
        return DISPLAY_HOOKS["html"](self)

    def _repr_png_(self) -> bytes:
        return DISPLAY_HOOKS["png"](self)
