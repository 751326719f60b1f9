"""The contents of a 3D scene's page: a compiled program for each space, and how spaces are joined.

A scene goes in, and plain data comes out, for the archive. `player/types.d.ts` describes the same
data from the player's side.
"""

from collections.abc import Mapping
from typing import Any

import numpy as np

from enfilade.building.room import Room
from enfilade.extract.obstacles import proxies
from enfilade.gpu.descriptors import Texture, View
from enfilade.live.compiler import compile_scene
from enfilade.live.targets import RenderTargets
from enfilade.post.draws import ScreenChain
from enfilade.scene.scene import Scene
from enfilade.spaces.portal_graph import PortalGraph
from enfilade.web.archive import Archive

_MAX_OBSTACLES = 20_000  # triangles, beyond which a scene without walls is only flown in
_SCREEN = View(Texture("rgba8unorm", "RENDER_ATTACHMENT", None))


def layout_of(graph: PortalGraph, values: Mapping[str, Any], archive: Archive) -> dict[str, Any]:
    """All that it takes to walk a portal graph and to plan its views."""
    museum = graph.museum
    return {
        "values": archive.plain(dict(values)),
        "spaces": [_space(graph, space, archive) for space in range(len(graph.scenes))],
        "proxies": archive.plain(proxies()),
        "start": graph.start,
        "depth": graph.depth,
        "cells": archive.plain(museum.cells) if museum else None,
    }


def _space(graph: PortalGraph, space: int, archive: Archive) -> dict[str, Any]:
    scene = graph.scenes[space]
    obstacles, origin = graph.obstacles(space), graph.render_scene(space).frame.origin
    is_walked = (
        len(graph.scenes) > 1
        or isinstance(scene, Room)
        or scene.keys
        or graph.scene.keys
        or len(obstacles.fixed) < _MAX_OBSTACLES
    )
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
        "neighbours": graph.neighbours(space),
        "origin": origin,
        "bottom": obstacles.bottom,
        "moving": obstacles.table if is_walked else None,
        "isBall": obstacles.is_ball,
        "isInTheWay": obstacles.is_in_the_way,
    }
    return archive.plain(described) | {"triangles": archive.blob(triangles.reshape(-1, 3))}


def contents_3d(scene: Scene, values: Mapping[str, Any], archive: Archive) -> dict[str, Any]:
    graph = PortalGraph(scene, 16 / 9)
    targets = RenderTargets.of(4)
    programs = []
    for space in range(len(graph.scenes)):
        with graph.naming(space):
            programs.append(archive.plain(compile_scene(graph.render_scene(space), targets)))
    return {
        "showing": archive.plain(ScreenChain.of(scene, targets.picture, _SCREEN)),
        "layout": layout_of(graph, values, archive),
        "programs": programs,
    }
