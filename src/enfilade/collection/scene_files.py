"""Running a scene file: a Python script goes in, and its `scene` comes out.

The script runs afresh each time, with its helper modules, so that it can be reloaded when it is
saved. An audit hook records the files that it opens, and an exception is reported at the user's own
line.
"""

import os
import runpy
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache
from pathlib import Path
from typing import Any

from enfilade import flat
from enfilade.errors import SceneError, at_users_line, is_users_code
from enfilade.paths import assigned, opening, scene_folder
from enfilade.scene import checks
from enfilade.scene.nodes import Node
from enfilade.scene.scene import Scene


def run_scene_file(path: Path) -> Scene | flat.Scene | Node:
    try:
        _install_audit_hook()
        with _as_a_script(opening(path).resolve().parent):
            names = runpy.run_path(str(path), run_name="__scene__")
    except (Exception, SystemExit) as error:
        raise SceneError(at_users_line(error, path)) from error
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
            if file and Path(file).is_relative_to(folder) and is_users_code(file):
                del sys.modules[name]
