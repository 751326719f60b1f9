"""The window in which a scene is walked."""

import os
from collections.abc import Mapping
from contextlib import closing
from typing import Any

from enfilade import flat
from enfilade.building.lettering import printable
from enfilade.collection import open_scene
from enfilade.interface.opening import Opened, Subject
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
) -> None:
    """Open a window on a scene, and return when it is closed.

    Given the name of a scene file, a model or a folder, the window reloads it when it is saved.
    `orbit` starts by circling the scene and not by walking in it; left out, it does for a model and
    for a scene without a camera. `up` is a model file's upward axis, as in `studio`.
    """
    if scene_folder.get():
        return  # a scene file that ends in `walk` is being opened by another window, or rendered
    size = None if size is None else checks.picture_size(size)
    first, path, sliders, is_orbiting, name = Opened.of(scene, values, orbit, up, title)

    os.environ.setdefault("PYGAME_HIDE_SUPPORT_PROMPT", "1")
    from enfilade.window.screen import Screen
    from enfilade.window.session import Session
    from enfilade.window.viewer_2d import LightTable
    from enfilade.window.viewer_3d import Visit
    from enfilade.window.watcher import watching

    def opened(screen: Screen) -> Session:
        if isinstance(first, flat.Scene):
            return LightTable(screen, first, sliders)
        return Visit(screen, first, sliders, is_orbiting)

    with (
        Screen(f"{printable(name)} - Enfilade" if name else "Enfilade", size) as screen,
        watching(path) as saved,
        closing(opened(screen)) as session,
    ):
        while session.is_open:
            if path and saved():
                session.reload(lambda: open_scene(path, up))
            session.advance()
