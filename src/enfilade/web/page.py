"""The text of a page: the template, filled in with the player, its data and the catalogue."""

import re
import sys
from collections.abc import Iterable
from concurrent.futures import CancelledError, Future
from contextvars import copy_context
from functools import cache
from graphlib import TopologicalSorter
from html import escape
from importlib.resources import files
from itertools import chain
from string import Template
from threading import Event, Thread
from typing import Any

from enfilade import flat
from enfilade.bake.lit_graph import LitGraph
from enfilade.gpu.adapters import QUICK_SWITCH
from enfilade.interface.actions import When
from enfilade.interface.arranging import Arrangement
from enfilade.interface.keymap import Keymaps
from enfilade.interface.minimap import Minimap
from enfilade.interface.startup import Startup, start_up
from enfilade.maths.tape import Values
from enfilade.offline.options import AnyScene
from enfilade.offline.progress import Report, progress_bar
from enfilade.web.archive import Archive
from enfilade.web.catalogue import description_of, image, section_2d, sections_3d, still_of
from enfilade.web.contents import contents_2d, contents_3d
from enfilade.web.framing import ASPECT, subject_aspect
from enfilade.web.interface import buttons_html, keymaps_of, minimap_html, theme_css
from enfilade.web.loading import loading_html

_STYLES = ("page.css", "hud.css", "loading.css", "inspector.css")
_IMPORT = re.compile(r'^import [^;]*? from "\./(\w+\.js)";\n', re.M)


def page_text(startup: Startup, wants_bar: bool | None) -> Iterable[str]:
    """The page's text in pieces, so that hundreds of megabytes need never be one string."""
    scene, values = startup.scene, startup.values
    title = startup.title or "Enfilade"
    archive = Archive()
    with progress_bar(wants_bar) as report:
        if isinstance(scene, flat.Scene):
            arrangement = Arrangement(scene, can_recompile=False)
            root, values = contents_2d(arrangement.scene(), archive), values | arrangement.values
            keymaps, spaces, minimap, aspect = Keymaps(When.PAGE, arrangement), 1, None, None
            words = section_2d(scene, startup.values, title)
        else:
            graph = LitGraph(scene, ASPECT, values)
            root, words = _packed_and_pictured(graph, values, title, archive, report)
            aspect = subject_aspect(graph)
            has_ground = root["layout"]["spaces"][graph.start]["moving"] is not None
            keymaps = Keymaps(When.PAGE | When.WITH_GROUND if has_ground else When.PAGE, graph)
            spaces, minimap = len(graph.scenes), Minimap(graph.museum) if graph.museum else None
        root |= archive.plain({"values": values, "startsOrbiting": startup.is_orbiting})
        root["keymaps"] = archive.plain(keymaps_of(keymaps, spaces, minimap is not None))
        root["marker"] = archive.plain(minimap and minimap.marker)
        index = archive.index(root)
    parts = {"title": escape(title), "description": escape(description_of(scene, title))}
    parts |= {"style": theme_css() + "".join(map(_read, _STYLES)), "script": _script()}
    parts |= buttons_html(not isinstance(scene, flat.Scene), minimap is not None)
    parts["subject_aspect"] = repr(aspect) if aspect else ""
    parts["loading"] = loading_html(root, words)
    parts["minimap"] = minimap_html(minimap) if minimap else ""
    before, after = (
        Template(half).substitute(parts, catalogue=words, index=index)
        for half in _read("page.html").split("$blobs")
    )
    return chain([before], archive.blobs(), [after])


def _packed_and_pictured(
    graph: LitGraph, values: Values, title: str, archive: Archive, report: Report
) -> tuple[dict[str, Any], str]:
    """Packing is Python's work, and the stills are mostly the driver's, so they go side by side."""
    for space in range(len(graph.scenes)):  # what both need is made first, and so only once
        with graph.naming(space):
            if light := graph.render_scene(space).baked_light:
                light()
        report((space + 1) / len(graph.scenes) / 2)
    has_failed, words = Event(), Future[str]()

    def on_progress(fraction: float) -> None:
        if has_failed.is_set():
            raise CancelledError
        report((1 + fraction) / 2)

    def draw_stills() -> None:
        try:
            words.set_result(sections_3d(graph, values, title, on_progress))
        except BaseException as error:
            words.set_exception(error)

    # A plain thread, since an executor refuses work once the program's main thread has ended.
    thread = Thread(target=copy_context().run, args=[draw_stills])
    thread.start()
    usual_switch = sys.getswitchinterval()
    try:
        sys.setswitchinterval(QUICK_SWITCH)
        return contents_3d(graph, values, archive), words.result()
    finally:
        sys.setswitchinterval(usual_switch)
        has_failed.set()
        thread.join()


def _read(name: str) -> str:
    if name == "portable.js":
        from enfilade.web.portable import portable_js  # which brings wgpu, and that is slow

        return portable_js()
    return (files("enfilade.web") / "player" / name).read_text("utf-8")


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


def for_a_notebook(scene: AnyScene) -> str:
    """The player lies over a still, which is what is left where frames are not allowed."""
    startup = start_up(scene)
    html, title = escape("".join(page_text(startup, wants_bar=False))), startup.title or "The scene"
    cover = "position:absolute;inset:0;width:100%;height:100%;border:0"
    still = image(still_of(scene).pixels, title, ' style="display:block;width:100%;height:auto"')
    frame = f'<iframe title="{escape(title)}" allow="fullscreen" style="{cover}" srcdoc="{html}">'
    return f'<div style="position:relative;max-width:800px">{still}{frame}</iframe></div>'
