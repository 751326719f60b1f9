"""`publish`: a scene as one web page, which needs no other file and no Python.

The scene is compiled as for the window, and the result is packed into the HTML with the JavaScript
player that replays it. `contents` and `interface` gather that data, `archive` packs it, and
`catalogue` writes the stills and text that show without WebGPU. `page` puts them all together.
"""

import os
from collections.abc import Iterable, Mapping
from typing import Any, Unpack

from enfilade.collection.staging import StudioOptions, changed_options
from enfilade.errors import FileError
from enfilade.files import check_writable, replacing
from enfilade.interface.startup import Subject, start_up
from enfilade.scene import checks
from enfilade.scene.origins import origin_of
from enfilade.scene.showing import DISPLAY_HOOKS
from enfilade.web.privacy import check_offered


def publish(
    scene: Subject,
    path: str | os.PathLike[str],
    *,
    title: str | None = None,
    orbit: bool | None = None,
    values: Mapping[str, Any] | None = None,
    up: str = "auto",
    progress: bool | None = None,
    allow: Iterable[str | os.PathLike[str]] = (),
    **options: Unpack[StudioOptions],
) -> None:
    """Write an .html file in which anyone with WebGPU can walk the scene. See also `walk`.

    An image that a model names, or a file behind a link, goes into the page only if it is in the
    folder that was given, in the model's own, or in one of the folders and files in `allow`.
    """
    path = checks.file_name(path, "A page's path")
    if path.suffix.lower() not in (".html", ".htm"):
        raise FileError(f"Cannot write {path}: a page's name must end in .html.")
    check_writable(path)
    allowed = checks.several(checks.file_name)(allow, "allow")
    checks.optional(checks.flag)(progress, "progress")
    own = ("scene", "path", "title", "orbit", "values", "progress", "allow")
    startup = start_up(scene, values, orbit, title, changed_options({"up": up, **options}, *own))
    origin = origin_of(startup.scene)
    check_writable(path, origin.files)
    check_offered(origin, allowed)
    from enfilade.web.page import page_text  # which brings every renderer with it

    pieces = page_text(startup, progress)
    with replacing(path) as draft, draft.open("w", encoding="utf-8", errors="replace") as file:
        file.writelines(pieces)


def _as_html(scene: Any) -> str:
    from enfilade.web.page import for_a_notebook

    return for_a_notebook(scene)


def _as_png(scene: Any) -> bytes:
    from enfilade.web.catalogue import still_of

    return still_of(scene).encoded(".png")


# Scenes may not import this package, so here they are told how to show themselves in a notebook.
DISPLAY_HOOKS.update(html=_as_html, png=_as_png)
