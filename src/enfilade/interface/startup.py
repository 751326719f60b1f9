"""How a visit begins, in a window or on a page.

The arguments that `walk` and `publish` share go in. They are checked, a file is opened if one was
named, and out comes the scene with its title, its sliders' values and whether to start in orbit.
"""

import os
from collections.abc import Mapping
from pathlib import Path
from typing import Any, NamedTuple

from enfilade.collection import opened
from enfilade.collection.staging import staged
from enfilade.io.models import READERS
from enfilade.maths.tape import Values
from enfilade.offline.options import AnyScene, as_scene, checked_values
from enfilade.scene import checks
from enfilade.scene.nodes import Node
from enfilade.scene.scene import Scene

Subject = AnyScene | Node | str | os.PathLike[str]


class Startup(NamedTuple):
    scene: AnyScene
    path: Path | None  # that it came from
    values: dict[str, float]  # with the time
    is_orbiting: bool
    title: str


def start_up(
    subject: Subject,
    values: Values | None = None,
    orbit: bool | None = None,
    title: str | None = None,
    options: Mapping[str, Any] = {},
) -> Startup:
    """Unless told otherwise, it orbits a model, and a scene that has no camera.

    `options` are those of the studio that are not at their defaults.
    """
    path = Path(subject).expanduser() if isinstance(subject, str | os.PathLike) else None
    if path:
        scene = opened(path, options, has_menus=True)
    else:
        scene = staged(subject if isinstance(subject, Node) else as_scene(subject), options)  # type: ignore[arg-type]
    checks.optional(checks.flag)(orbit, "orbit")
    if orbit is None and isinstance(scene, Scene):
        is_model = bool(path and path.suffix.lower() in READERS)
        orbit = is_model or scene.camera is None or scene.camera.position is None
    checks.optional(checks.text)(title, "title")
    name = title or getattr(scene, "name", "") or (path.name if path else "")
    name = name.encode(errors="replace").decode()  # a file's name need not be valid Unicode
    return Startup(scene, path, checked_values(scene, values) | {"time": 0.0}, bool(orbit), name)
