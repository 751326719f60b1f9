"""`publish`: a scene as one web page, which needs no other file and no Python.

The scene is compiled as for the window, and the result is packed into the HTML with the JavaScript
player that replays it. `contents` and `interface` gather that data, `archive` packs it, and
`catalogue` writes the stills and text that show without WebGPU.
"""

import os
import re
from collections.abc import Iterable, Mapping
from functools import cache
from graphlib import TopologicalSorter
from html import escape
from importlib.resources import files
from itertools import chain
from string import Template
from typing import Any, Unpack

from enfilade import flat
from enfilade.collection.staging import StudioOptions, changed_options
from enfilade.errors import FileError
from enfilade.interface.actions import When
from enfilade.interface.arranging import Arrangement
from enfilade.interface.keymap import Keymaps
from enfilade.interface.minimap import Minimap
from enfilade.interface.startup import Startup, Subject, start_up
from enfilade.io.files import check_writable, replacing
from enfilade.offline.options import AnyScene
from enfilade.offline.progress import progress_bar
from enfilade.scene import checks
from enfilade.scene.origins import origin_of
from enfilade.scene.showing import DISPLAY_HOOKS
from enfilade.spaces.portal_graph import PortalGraph
from enfilade.web.archive import Archive
from enfilade.web.catalogue import image, sections, still_of
from enfilade.web.contents import contents_2d, contents_3d
from enfilade.web.interface import keymaps_of, minimap_html, theme_css
from enfilade.web.privacy import check_offered

_IMPORT = re.compile(r'^import [^;]*? from "\./(\w+\.js)";\n', re.M)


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
    pieces = page(startup, progress)
    with replacing(path) as draft, draft.open("w", encoding="utf-8", errors="replace") as file:
        file.writelines(pieces)


def page(startup: Startup, wants_bar: bool | None) -> Iterable[str]:
    """The page's text in pieces, so that hundreds of megabytes need never be one string."""
    scene, values = startup.scene, startup.values
    title = startup.title or "Enfilade"
    archive = Archive()
    with progress_bar(wants_bar) as report:
        if isinstance(scene, flat.Scene):
            arrangement = Arrangement(scene, can_recompile=False)
            root, values = contents_2d(arrangement.scene(), archive), values | arrangement.values
            keymaps, spaces, minimap = Keymaps(When.PAGE, arrangement), 1, None
        else:
            root, graph = contents_3d(scene, values, archive), PortalGraph(scene, 16 / 9)
            has_ground = root["layout"]["spaces"][graph.start]["moving"] is not None
            keymaps = Keymaps(When.PAGE | When.WITH_GROUND if has_ground else When.PAGE, graph)
            spaces, minimap = len(graph.scenes), Minimap(graph.museum) if graph.museum else None
        root |= archive.plain({"values": values, "startsOrbiting": startup.is_orbiting})
        root["keymaps"] = archive.plain(keymaps_of(keymaps, spaces, minimap is not None))
        root["marker"] = archive.plain(minimap and minimap.marker)
        words = sections(scene, startup.values, title, report)
        index = archive.index(root)
    parts = {"title": escape(title), "style": theme_css() + _read("page.css"), "script": _script()}
    parts["minimap"] = minimap_html(minimap) if minimap else ""
    before, after = (
        Template(half).substitute(parts, catalogue=words, index=index)
        for half in _read("page.html").split("$blobs")
    )
    return chain([before], archive.blobs(), [after])


def _read(name: str) -> str:
    if name == "portable.js":
        from enfilade.web.portable import portable_js  # which brings wgpu, and that is slow

        return portable_js()
    return (files(__name__) / "player" / name).read_text("utf-8")


@cache
def _script() -> str:
    """The player's modules as one, each after those that it imports."""
    needs, waiting = {}, ["main.js"]
    while waiting:
        if (name := waiting.pop()) not in needs:
            needs[name] = _IMPORT.findall(_read(name))
            waiting += needs[name]
    modules = (_IMPORT.sub("", _read(name)) for name in TopologicalSorter(needs).static_order())
    return re.sub(r"(?m)^export ", "", "\n".join(modules))


def _for_a_notebook(scene: AnyScene) -> str:
    """The player lies over a still, which is what is left where frames are not allowed."""
    html = escape("".join(page(start_up(scene), wants_bar=False)))
    cover = "position:absolute;inset:0;width:100%;height:100%;border:0"
    still = image(still_of(scene), "The scene", ' style="display:block;width:100%;height:auto"')
    frame = f'<iframe title="The scene" allow="fullscreen" style="{cover}" srcdoc="{html}">'
    return f'<div style="position:relative;max-width:800px">{still}{frame}</iframe></div>'


# Scenes may not import this package, so here they are told how to show themselves in a notebook.
DISPLAY_HOOKS.update(html=_for_a_notebook, png=lambda scene: still_of(scene).encoded(".png"))
