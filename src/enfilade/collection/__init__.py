"""`open_scene`: a path goes in, and a scene comes out.

A model is put in the studio, a Python file is run, and a folder becomes a museum. For a folder,
`listing` walks it, `settings_files` reads its manifests, `survey` chooses the exhibits and
`folder_museum` builds the rooms.
"""

import copy
import os
from pathlib import Path

from enfilade import flat
from enfilade.collection.folder_museum import museum_of
from enfilade.collection.scene_files import run_scene_file
from enfilade.errors import FileError
from enfilade.extract.studio import studio
from enfilade.io.models import READERS, load
from enfilade.paths import FileRead, real, recording_reads
from enfilade.scene import checks
from enfilade.scene.nodes import Node
from enfilade.scene.origins import made_from
from enfilade.scene.scene import Scene


def open_scene(path: str | os.PathLike[str], up: str = "auto") -> Scene | flat.Scene:
    """A `.py` file's `scene`, a model in the `studio` with this axis `up`, or a folder's museum."""
    path = checks.file_name(path, "open_scene's path")
    checks.one_of("auto", "y", "z")(up, "up")
    with recording_reads() as reads:
        scene = _opened(path, up)
    # A copy, since a scene file may only have imported its scene. Its parts know who named them.
    files = (FileRead(read.file) for read in reads)
    subject = real(path) if path.is_dir() else real(path.parent) / path.name
    return made_from(copy.copy(scene), files, subject)


def _opened(path: Path, up: str) -> Scene | flat.Scene:
    if os.path.isdir(path):  # noqa: PTH112 (Path's methods raise on a name that is too long)
        return museum_of(path, up)
    if path.suffix.lower() in READERS:
        return studio(load(path), up)
    if not os.path.isfile(path):  # noqa: PTH113
        problem = "it is not a file" if os.path.lexists(path) else "no such file"
        raise FileError(f"{path}: {problem}.")
    if path.suffix.lower() != ".py":
        raise FileError(f"{path}: a scene's name must end in .py or one of {', '.join(READERS)}.")
    scene = run_scene_file(path)
    return Scene(scene) if isinstance(scene, Node) else scene
