"""Remake api.md from the public names, their signatures and their docstrings."""

import inspect
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import enfilade as ef
from enfilade import animation, flat, maths, museum, sdf

PAGE = Path(__file__).with_name("api.md")
MODULES = (ef, animation, sdf, flat, maths, museum)
VALUES = {  # which can have no docstring
    "time": "Seconds on the scene's clock, as an expression.",
    "visitor": "The eye's position in the scene's own space, as an expression.",
    "crosshair": "The `Crosshair`, for the values that a `Key` sets.",
    "EASINGS": "The easings of `keyframes`, by name.",
    "GLASSES": "Each named glass's index and Abbe number.",
    "pi": "Half a turn, in radians.",
    "tau": "A whole turn.",
}
INTRODUCTION = """# API reference

Every public name. `help(name)` says more, and the [manual](../README.md#manual) has examples.
`python docs/make_reference.py` writes this page from the source.
"""


def call(name: str, thing: Any) -> str:
    """As one would type it, with those defaults that are short."""
    if not callable(thing) or (inspect.isclass(thing) and issubclass(thing, BaseException)):
        return name
    shown = []
    for given in inspect.signature(thing).parameters.values():
        is_plain = isinstance(given.default, int | float | str | tuple | None)
        default = given.default if is_plain or given.default is given.empty else ...
        if given.name != "self":
            shown.append(given.replace(annotation=given.empty, default=default))
    return name + str(inspect.Signature(shown)).replace("Ellipsis", "…")


def summary(name: str, thing: Any) -> str:
    text = thing.__doc__ if callable(thing) else VALUES[name]
    return " ".join(text.split("\n\n")[0].split())


def entries(module: Any) -> Iterator[tuple[str, Any]]:
    for name in sorted(module.__all__, key=str.lower):
        thing = getattr(module, name)
        if not inspect.ismodule(thing) and not name.startswith("_"):
            yield name, thing


def reference() -> str:
    lines = [INTRODUCTION]
    for module in MODULES:
        lines += [f"## `{module.__name__}`\n", "| Name | Meaning |", "|---|---|"]
        for name, thing in entries(module):
            cells = (f"`{call(name, thing)}`", summary(name, thing))
            lines.append("| {} | {} |".format(*(cell.replace("|", "\\|") for cell in cells)))
        lines.append("")
    return "\n".join(lines)


if __name__ == "__main__":
    PAGE.write_text(reference(), "utf-8")
