"""What a page needs to draw its scene: a scene goes in, and plain data for the archive comes out.

For a 3D scene that is a compiled program for each space, and how the spaces are joined. For a 2D
scene it is lists of commands: one starts a picture, one adds samples to it, and the last takes
their mean to the screen. `player/types.d.ts` describes the same data from the player's side.
"""

from typing import Any

import numpy as np

from enfilade import flat
from enfilade.bake.lit_graph import LitGraph
from enfilade.building.room import Room
from enfilade.extract.obstacles import proxies
from enfilade.flat.layout import FlatTable
from enfilade.flat.passes import Options, Passes
from enfilade.gpu.descriptors import Texture, View
from enfilade.live.compiler import Compiler
from enfilade.live.targets import RenderTargets
from enfilade.maths.tape import Values
from enfilade.post.chain import Scope, passes_for
from enfilade.post.draws import ScreenChain
from enfilade.shading.inputs import Inputs
from enfilade.spaces.portal_graph import PortalGraph
from enfilade.web.archive import Archive
from enfilade.web.doorways import doorway
from enfilade.web.tracers import Tracers

_MAX_OBSTACLES = 20_000  # triangles, beyond which a scene without walls is only flown in
_MAX_PIXELS_2D = 1920 * 1080
_SCREEN = View(Texture("rgba8unorm", "RENDER_ATTACHMENT", None))


def layout_of(graph: PortalGraph, values: Values, archive: Archive) -> dict[str, Any]:
    """All that it takes to walk a portal graph and to plan its views."""
    ranks = _ranks(graph)
    return {
        "values": archive.plain(dict(values)),
        "spaces": [_space(graph, space, archive, rank) for space, rank in enumerate(ranks)],
        "proxies": archive.plain(proxies()),
        "start": graph.start,
        "depth": graph.depth,
        "isMuseum": graph.museum is not None,
    }


def _ranks(graph: PortalGraph) -> list[int]:
    """Each space's place in the order of arrival: the nearer it is to the start, the sooner."""
    count = len(graph.scenes)
    places = {space: rank for rank, space in enumerate(graph.nearest(graph.start, count, ()))}
    return [places.get(space, count) for space in range(count)]


def _space(graph: PortalGraph, space: int, archive: Archive, rank: int) -> dict[str, Any]:
    scene = graph.scenes[space]
    obstacles, origin = graph.obstacles(space), graph.render_scene(space).frame.origin
    must_be_walked = len(graph.scenes) > 1 or isinstance(scene, Room) or scene.keys
    is_walked = must_be_walked or graph.scene.keys or len(obstacles.fixed) < _MAX_OBSTACLES
    fixed = obstacles.fixed if is_walked else obstacles.fixed[:0]
    triangles = (fixed - origin).astype(np.float32)
    described = {
        "name": scene.name,
        "size": graph.room_size(space),
        "camera": graph.render_scene(space).camera,
        "up": graph.up(space),
        "course": graph.course(space),
        "occluders": graph.occluders(space),
        "openings": graph.table(space),
        "isAnimated": "time" in graph.inputs_of_links(space),
        "neighbours": graph.neighbours(space),
        "origin": origin,
        "bottom": obstacles.bottom,
        "moving": obstacles.table if is_walked else None,
        "isBall": obstacles.is_ball,
        "isInTheWay": obstacles.is_in_the_way,
    }
    packed = archive.part(archive.blob(triangles.reshape(-1, 3)), rank)
    return archive.plain(described) | {"triangles": packed}


def contents_3d(graph: LitGraph, values: Values, archive: Archive) -> dict[str, Any]:
    scene, targets = graph.scene, RenderTargets.of(4)
    programs, tracers = [], Tracers(graph, targets, archive)
    for space, rank in enumerate(_ranks(graph)):
        archive.duration = graph.scenes[space].duration or scene.duration
        with graph.naming(space):
            compiler = Compiler(graph.render_scene(space), targets)
            program = compiler.program()
            outline = {"isAnimated": program.is_animated, "pace": program.pace}
            programs.append(archive.plain(outline) | archive.part(archive.plain(program), rank))
            tracers.add(space, compiler)
    showing = archive.plain(ScreenChain.of(scene, targets.picture, _SCREEN))
    described = {"showing": showing, "programs": programs, "tracers": tracers.described()}
    start = graph.values(0, {}) | dict(values)
    described["doorway"] = archive.plain(graph.museum and doorway(scene, start, targets))
    return described | {"layout": layout_of(graph, values, archive)}


def contents_2d(scene: flat.Scene, archive: Archive) -> dict[str, Any]:
    inputs = Inputs.of(scene.settings)
    passes = Passes(FlatTable(scene), inputs, Options(scene.renderer), _MAX_PIXELS_2D)
    described = {
        "height": scene.height,
        "isAnimated": "time" in scene.input_names,
        "maxPixels": _MAX_PIXELS_2D,
        "inputs": inputs,
        "job": passes.job,
        # The player takes a pass over 0 pixels to mean one over all that its picture has.
        "start": passes.start(0),
        "add": passes.add(0),
    }
    image_passes = passes_for(scene, Scope.SPACE, Scope.PICTURE, Scope.DISPLAY)
    showing = ScreenChain(inputs, passes.post_process(_SCREEN, image_passes), is_animated=False)
    return archive.plain({"flat": described, "showing": showing})
