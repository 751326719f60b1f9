"""Remake api.md from the public names, their signatures and their docstrings."""

import inspect
from collections.abc import Iterator
from dataclasses import fields, is_dataclass
from pathlib import Path
from typing import Any

import enfilade as ef
from enfilade import animation, flat, maths, museum, sdf

PAGE = Path(__file__).with_name("api.md")
MODULES = (ef, animation, sdf, flat, maths, museum)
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


def summary(thing: Any) -> str:
    is_own = callable(thing) or isinstance(thing, property)
    text = thing.__doc__ if is_own and thing.__doc__ else ""
    if is_dataclass(thing) and text.startswith(f"{thing.__name__}("):
        text = ", ".join(f"`{field.name}`" for field in fields(thing))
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
            cells = (f"`{call(name, thing)}`", summary(thing))
            lines.append("| {} | {} |".format(*(cell.replace("|", "\\|") for cell in cells)))
        lines.append("")
    return "\n".join(lines)


if __name__ == "__main__":
    PAGE.write_text(reference(), "utf-8")
