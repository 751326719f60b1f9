"""`open_scene`: a path goes in, and a scene comes out.

`staging` puts a model in the studio, a Python file is run, and a folder becomes a museum. For a
folder, `listing` walks it, `settings_files` reads its manifests, `survey` chooses the exhibits and
`folder_museum` builds the rooms.
"""

import copy
import os
from collections.abc import Mapping
from pathlib import Path
from typing import Any, Unpack

from enfilade import flat
from enfilade.collection.folder_museum import museum_of
from enfilade.collection.scene_files import run_scene_file
from enfilade.collection.staging import (
    StudioOptions,
    changed_options,
    refuse,
    staged,
    staged_model,
)
from enfilade.errors import FileError
from enfilade.io.models import READERS
from enfilade.paths import FileRead, real, recording_reads
from enfilade.scene import checks
from enfilade.scene.nodes import Node
from enfilade.scene.origins import made_from
from enfilade.scene.scene import Scene


def open_scene(
    path: str | os.PathLike[str], up: str = "auto", **options: Unpack[StudioOptions]
) -> Scene | flat.Scene:
    """A `.py` file's `scene`, a model in the `studio` with this axis `up`, or a folder's museum.

    The options are `studio`'s, and `load`'s `animation` and `variant`. Any 3D scene takes an
    `exposure`; the rest are for a model.
    """
    return opened(path, changed_options({"up": up, **options}, "path"))


def opened(
    path: str | os.PathLike[str],
    options: Mapping[str, Any],
    *,
    has_menus: bool = False,
    idle_turn: float | None = None,
) -> Scene | flat.Scene:
    """The same, with what only some verbs want: see `staged_model`."""
    path = checks.file_name(path, "open_scene's path")
    checks.one_of("auto", "y", "z")(options.get("up", "auto"), "up")
    with recording_reads() as reads:
        if os.path.isdir(path):  # noqa: PTH112 (Path's methods raise on a name that is too long)
            scene = _folder(path, **options)
        elif path.suffix.lower() in READERS:
            scene = staged_model(path, options, has_menus=has_menus, idle_turn=idle_turn)
        else:
            scene = staged(_program(path), options)
    # A copy, since a scene file may only have imported its scene. Its parts know who named them.
    files = (FileRead(read.file) for read in reads)
    subject = real(path) if path.is_dir() else real(path.parent) / path.name
    return made_from(copy.copy(scene), files, subject)


def _folder(path: Path, up: str = "auto", **options: Any) -> Scene | flat.Scene:
    refuse(options, "a model, and this is a folder", allowed={"exposure"})
    return staged(museum_of(path, up), options)


def _program(path: Path) -> Scene | flat.Scene | Node:
    if not os.path.isfile(path):  # noqa: PTH113
        problem = "it is not a file" if os.path.lexists(path) else "no such file"
        raise FileError(f"{path}: {problem}.")
    if path.suffix.lower() != ".py":
        raise FileError(f"{path}: a scene's name must end in .py or one of {', '.join(READERS)}.")
    return run_scene_file(path)
