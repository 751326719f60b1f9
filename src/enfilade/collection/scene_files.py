"""Running a scene file: a Python script goes in, and its `scene` comes out.

The script runs afresh each time, with its helper modules, so that it can be reloaded when it is
saved. An audit hook records the files that it opens, and an exception is reported at the user's own
line.
"""

import os
import runpy
import sys
import sysconfig
import traceback
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache
from pathlib import Path
from typing import Any

from enfilade import flat
from enfilade.errors import EnfiladeError, SceneError
from enfilade.paths import assigned, opening, scene_folder
from enfilade.scene import checks
from enfilade.scene.nodes import Node
from enfilade.scene.scene import Scene

_LIBRARIES = [Path(__file__).parents[1], *map(Path, map(sysconfig.get_path, ("stdlib", "purelib")))]


def run_scene_file(path: Path) -> Scene | flat.Scene | Node:
    try:
        _install_audit_hook()
        with _as_a_script(opening(path).resolve().parent):
            names = runpy.run_path(str(path), run_name="__scene__")
    except (Exception, SystemExit) as error:
        raise SceneError(_error_message(error, path)) from error
    if "scene" not in names:
        raise SceneError(
            f"{path} defines no `scene`. Write `scene = ef.Scene(...)` at its top level, "
            "outside any `if __name__ == ...`."
        )
    scene = names["scene"]
    if not isinstance(scene, Scene | Node | flat.Scene):
        raise SceneError(f"{path}: `scene` must be an ef.Scene, got {checks.shown(scene)}.")
    return scene


@cache
def _install_audit_hook() -> None:
    """A scene file may read an image with Pillow, say. That too is noted, or refused if hidden."""

    def hook(event: str, details: tuple[Any, ...]) -> None:
        if event == "open" and scene_folder.get():
            file, _, flags = details
            if not isinstance(file, int) and not flags & (os.O_WRONLY | os.O_RDWR):
                path = Path(os.fsdecode(file))
                if path.suffix not in (".py", ".pyc"):  # a helper module is no exhibit
                    opening(path)

    sys.addaudithook(hook)


@contextmanager
def _as_a_script(folder: Path) -> Iterator[None]:
    """Let the file import its neighbours, afresh each time, and find models beside it."""
    modules = set(sys.modules)
    writes_no_cache = sys.dont_write_bytecode
    arguments, sys.argv = sys.argv, sys.argv[:1]
    sys.path.insert(0, str(folder))
    sys.dont_write_bytecode = True  # a cache would hide an edit made within the same second
    try:
        with assigned(scene_folder, folder):
            yield
    finally:
        sys.dont_write_bytecode = writes_no_cache
        sys.argv = arguments
        sys.path.remove(str(folder))
        sys.path_importer_cache.pop(str(folder), None)
        for name in set(sys.modules) - modules:
            file = getattr(sys.modules[name], "__file__", None)
            if file and Path(file).is_relative_to(folder) and _is_user_code(file):
                del sys.modules[name]


def _is_user_code(file: str) -> bool:
    return not file.startswith("<") and not any(map(Path(file).is_relative_to, _LIBRARIES))


def _error_message(error: BaseException, path: Path) -> str:
    """The error on one line, after the last line of the user's own code that it passed through."""
    if isinstance(error, SyntaxError) and error.lineno:
        return f"{error.filename}, line {error.lineno}: {type(error).__name__}: {error.msg}"
    frames = traceback.extract_tb(error.__traceback__)
    own = [f for f in frames if f.filename == str(path) or _is_user_code(f.filename)]
    place = f"{own[-1].filename}, line {own[-1].lineno}" if own else str(path)
    kind = "" if isinstance(error, EnfiladeError) else f"{type(error).__name__}: "
    return f"{place}: {kind}{error}"
