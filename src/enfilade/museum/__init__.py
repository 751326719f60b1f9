"""The built-in scenes. Each is one short file on the public API, to read and to copy."""

from importlib import import_module
from pkgutil import iter_modules

import enfilade as ef
from enfilade import flat

__all__ = ["names", "scene", "summary"]


def names() -> list[str]:
    return sorted(module.name.replace("_", "-") for module in iter_modules(__path__))


def scene(name: str) -> ef.Scene | flat.Scene:
    return import_module(f"{__name__}.{name.replace('-', '_')}").scene


def summary(name: str) -> str:
    """The first line of the scene's file."""
    module = import_module(f"{__name__}.{name.replace('-', '_')}")
    return (module.__doc__ or "").partition("\n")[0]
