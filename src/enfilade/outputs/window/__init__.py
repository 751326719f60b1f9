"""The window in which a scene is walked."""

import os
from collections.abc import Mapping
from contextlib import closing
from pathlib import Path
from typing import Any

from enfilade import flat
from enfilade.io.models import READERS
from enfilade.outputs.options import as_scene, checked_values
from enfilade.outputs.scene_files import open_scene
from enfilade.paths import scene_folder
from enfilade.scene import checks
from enfilade.scene.nodes import Node
from enfilade.scene.scene import Scene


def walk(
    scene: Scene | flat.Scene | Node | str | os.PathLike[str],
    size: tuple[int, int] | None = None,
    *,
    orbit: bool | None = None,
    values: Mapping[str, Any] | None = None,
    up: str = "auto",
    title: str | None = None,
) -> None:
    """Open a window on a scene, and return when it is closed.

    Given the name of a scene file or a model, the window reloads it whenever it is saved. `orbit`
    starts by circling the scene and not by walking in it; left out, it does for a model and for a
    scene without a camera. `up` is a model file's upward axis, as in `studio`.
    """
    if scene_folder.get():
        return  # a scene file that ends in `walk` is being opened by another window, or rendered
    path = Path(scene).expanduser() if isinstance(scene, str | os.PathLike) else None
    first = open_scene(path, up) if path else as_scene(scene)  # type: ignore[arg-type]
    size = None if size is None else checks.picture_size(size)
    sliders = checked_values(first, values)
    checks.optional(checks.flag)(orbit, "orbit")

    os.environ.setdefault("PYGAME_HIDE_SUPPORT_PROMPT", "1")
    from enfilade.outputs.window.light_table import LightTable
    from enfilade.outputs.window.screen import Screen
    from enfilade.outputs.window.session import Session
    from enfilade.outputs.window.visit import Visit
    from enfilade.outputs.window.watcher import watching

    def opened(screen: Screen) -> Session:
        if isinstance(first, flat.Scene):
            return LightTable(screen, first, sliders)
        is_model = bool(path and path.suffix.lower() in READERS)
        is_framed = first.camera is None or first.camera.position is None
        return Visit(screen, first, sliders, is_model or is_framed if orbit is None else orbit)

    name = title or (path and path.name.encode(errors="replace").decode())
    with (
        Screen(f"{name} - Enfilade" if name else "Enfilade", size) as screen,
        watching(path) as saved,
        closing(opened(screen)) as session,
    ):
        while session.is_open:
            if path and saved():
                session.reload(lambda: open_scene(path, up))
            session.advance()
