"""Where the files that a scene names are looked for."""

import os
from contextvars import ContextVar
from pathlib import Path

scene_folder: ContextVar[Path | None] = ContextVar("scene_folder", default=None)
"""The folder of the scene file that is being run, if one is."""

images_read: ContextVar[set[str] | None] = ContextVar("images_read", default=None)
"""Where the real path of each image that is read is noted, if anywhere."""


def locate(name: str | os.PathLike[str]) -> Path:
    """A relative name means a file beside the scene file, or else in the working folder."""
    path, folder = Path(name).expanduser(), scene_folder.get()
    return folder / path if folder and os.path.lexists(folder / path) else path
