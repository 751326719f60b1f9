"""The built-in scenes. Each is one short file on the public API, to read and to copy.

A scene is found by its module's name, and is built when that is first imported.
"""

from functools import cache
from importlib import import_module
from pkgutil import iter_modules
from types import ModuleType

import enfilade as ef
from enfilade import flat
from enfilade.errors import suggest
from enfilade.keywords import check_keywords

__all__ = ["names", "scene", "summary"]


def names() -> list[str]:
    """The names of the built-in scenes, in alphabetical order."""
    modules = (module.name for module in iter_modules(__path__))
    return sorted(name.replace("_", "-") for name in modules if not name.startswith("_"))


def scene(name: str) -> ef.Scene | flat.Scene:
    """The built-in scene that has one of the `names`, such as "cornell"."""
    found = _module(name).scene
    return _with_its_light(found) if isinstance(found, ef.Museum) else found


def summary(name: str) -> str:
    """The first line of the scene's file."""
    return (_module(name).__doc__ or "").partition("\n")[0]


@cache
def _with_its_light(museum: ef.Museum) -> ef.Museum:
    return museum._with_light_from(__name__)


def _module(name: str) -> ModuleType:
    if str(name).replace("_", "-") not in names():
        raise ef.SceneError(f"There is no built-in scene {name!r}. {suggest(name, names())}")
    return import_module(f"{__name__}.{name.replace('-', '_')}")


check_keywords(__name__)
