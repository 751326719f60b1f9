"""`walk`: a scene in a window on the desktop.

`session` is the frame loop, and `viewer_2d` and `viewer_3d` draw in it. `events` and `overlay` join
pygame to the shared `interface` package. pygame is imported only when a window is opened.
"""

import os
from collections.abc import Mapping
from contextlib import closing
from typing import Any, Unpack

from enfilade import flat
from enfilade.building.lettering import printable
from enfilade.collection import opened
from enfilade.collection.staging import StudioOptions, changed_options
from enfilade.interface.startup import Subject, start_up
from enfilade.paths import scene_folder
from enfilade.scene import checks


def walk(
    scene: Subject,
    size: tuple[int, int] | None = None,
    *,
    orbit: bool | None = None,
    values: Mapping[str, Any] | None = None,
    up: str = "auto",
    title: str | None = None,
    **options: Unpack[StudioOptions],
) -> None:
    """Open a window on a scene, and return when it is closed.

    Given the name of a scene file, a model or a folder, the window reloads it when it is saved.
    `orbit` starts by circling the scene and not by walking in it; left out, it does for a model and
    for a scene without a camera. `up` and the other options are `open_scene`'s. A model file's
    animations and variants become menus.
    """
    if scene_folder.get():
        return  # a scene file that ends in `walk` is being opened by another window, or rendered
    size = None if size is None else checks.picture_size(size)
    staging = changed_options({"up": up, **options}, "scene", "size", "orbit", "values", "title")
    initial, path, sliders, is_orbiting, name = start_up(scene, values, orbit, title, staging)

    os.environ.setdefault("PYGAME_HIDE_SUPPORT_PROMPT", "1")
    from enfilade.window.sdl_window import SdlWindow
    from enfilade.window.session import Session
    from enfilade.window.viewer_2d import Viewer2d
    from enfilade.window.viewer_3d import Viewer3d
    from enfilade.window.watcher import watching

    def session_in(window: SdlWindow) -> Session:
        if isinstance(initial, flat.Scene):
            return Viewer2d(window, initial, sliders)
        return Viewer3d(window, initial, sliders, is_orbiting)

    with (
        closing(SdlWindow(f"{printable(name)} - Enfilade" if name else "Enfilade", size)) as window,
        watching(path) as saved,
        closing(session_in(window)) as session,
    ):
        while window.is_open:
            if path and saved.is_set():
                saved.clear()
                session.reload(lambda: opened(path, staging, has_menus=True))
            session.advance()
