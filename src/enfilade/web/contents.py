"""What a page's player is given. `player/types.d.ts` describes it from the other side."""

from collections.abc import Mapping
from typing import Any

import numpy as np

from enfilade import flat, maths
from enfilade.building.room import Room
from enfilade.extract.obstacles import stand_ins
from enfilade.flat.arranging import gap_to, moved
from enfilade.flat.layout import FlatTable
from enfilade.flat.passes import Options, Passes
from enfilade.gpu.descriptors import Texture, View
from enfilade.interface.controls import keys_in, sliders_in, tint_of
from enfilade.live.canvas import DRAWN_AND_READ, LIGHT_FORMAT, Canvas
from enfilade.live.compiler import compile_scene
from enfilade.live.present import displaying
from enfilade.live.stencils import Stencils
from enfilade.maths.expression import Input
from enfilade.maths.tape import record
from enfilade.maths.values import Variable, symbol
from enfilade.scene import motion
from enfilade.scene.keys import Key
from enfilade.scene.scene import MOST_SETTINGS, Scene
from enfilade.shading.inputs import Inputs
from enfilade.spaces.portal_graph import PortalGraph
from enfilade.web.archive import Archive

MOST_PIXELS = 1920 * 1080  # of a 2D scene
_MOST_OBSTACLES = 20_000  # triangles, beyond which a scene without walls is only flown in
_SCREEN = View(Texture("rgba8unorm", "RENDER_ATTACHMENT", None))


def layout_of(graph: PortalGraph, values: Mapping[str, Any], archive: Archive) -> dict[str, Any]:
    """All that it takes to walk a portal graph and to plan its views."""
    museum = graph.museum
    return {
        "values": archive.plain(dict(values)),
        "spaces": [_space(graph, space, archive) for space in range(len(graph.scenes))],
        "standIns": archive.plain(stand_ins()),
        "start": graph.start,
        "depth": graph.depth,
        "cells": archive.plain(museum.cells) if museum else None,
    }


def _space(graph: PortalGraph, space: int, archive: Archive) -> dict[str, Any]:
    scene, museum = graph.scenes[space], graph.museum
    keys = keys_in(graph, space)
    doors = museum.doors[space] if museum and space < len(museum.rooms) else ()
    obstacles, origin = graph.obstacles(space), graph.render_scene(space).frame.origin
    is_walked = (
        len(graph.scenes) > 1
        or isinstance(scene, Room)
        or keys
        or len(obstacles.fixed) < _MOST_OBSTACLES
    )
    fixed = obstacles.fixed if is_walked else obstacles.fixed[:0]
    triangles = (fixed - origin).astype(np.float32)
    described = {
        "name": scene.name,
        "size": scene.size if isinstance(scene, Room) else None,
        "tint": tint_of(scene),
        "doors": [graph.scenes.index(door.beyond) for door in doors],
        "camera": graph.render_scene(space).camera,
        "up": graph.up(space),
        "course": graph.course(space),
        "occluders": graph.occluders(space),
        "openings": graph.table(space),
        "neighbours": graph.neighbours(space),
        "sliders": list(map(_slider, sliders_in(graph, space))),
        "keys": list(map(_key, keys)),
        "origin": origin,
        "bottom": obstacles.bottom,
        "moving": obstacles.table if is_walked else None,
        "isBall": obstacles.is_ball,
        "isInTheWay": obstacles.is_in_the_way,
    }
    return archive.plain(described) | {"triangles": archive.blob(triangles.reshape(-1, 3))}


def _slider(slider: Input) -> dict[str, Any]:
    return {"name": slider.name, "min": slider.min, "max": slider.max}


def _key(key: Key) -> dict[str, Any]:
    names = [name for variable in key.variables for name in variable.names]
    return {
        "key": key.key,
        "help": key.help,
        "tape": key.tape,
        "names": names,
        "isAimed": key.is_aimed,
    }


def contents_3d(scene: Scene, values: Mapping[str, Any], archive: Archive) -> dict[str, Any]:
    graph = PortalGraph(scene, 16 / 9)
    canvas = Canvas.of(4)
    programs = []
    for space in range(len(graph.scenes)):
        with graph.naming(space):
            programs.append(archive.plain(compile_scene(graph.render_scene(space), canvas)))
    stencils = Stencils(canvas.samples)
    shared = {
        "canvas": canvas,
        "stencils": {
            "pipelines": stencils.pipelines,
            "corners": stencils.corners,
            "paints": stencils.paints,
        },
        "showing": displaying(canvas.picture, scene.display, _SCREEN),
    }
    return archive.plain(shared) | {
        "layout": layout_of(graph, values, archive),
        "programs": programs,
    }


def contents_2d(scene: flat.Scene, values: Mapping[str, Any], archive: Archive) -> dict[str, Any]:
    """Each thing gets a variable by which it is moved and turned, while there are any to spare."""
    spare = min((MOST_SETTINGS - len(scene.settings)) // 3, len(scene.things))
    hands = [Variable(f" thing {number}", (0, 0, 0)) for number in range(spare)]
    held = [moved(thing, hand.xy, hand.z) for thing, hand in zip(scene.things, hands, strict=False)]
    movable = scene.holding([*held, *scene.things[spare:]])
    inputs = Inputs.of(movable.settings)
    light = View(Texture(LIGHT_FORMAT, DRAWN_AND_READ, None))
    passes = Passes(FlatTable(movable), inputs, Options(scene.renderer), MOST_PIXELS)
    point = symbol("@mouse", 2)
    things = [
        {
            "names": hand.names,
            "isBeam": isinstance(thing, flat.Beam),
            "tape": record([gap_to(thing, point), maths.vec2(thing.position)]),
        }
        for thing, hand in zip(held, hands, strict=True)
    ]
    described = {
        "values": motion.setting_values(movable.settings, values),
        "sliders": list(map(_slider, scene.sliders)),
        "height": scene.height,
        "isAnimated": "time" in scene.input_names,
        "mostPixels": MOST_PIXELS,
        "things": things,
        "inputs": inputs,
        "job": passes.job,
        # The player takes a pass over 0 pixels to mean one over all that its picture has.
        "start": passes.start(0),
        "add": passes.add(0),
        "finish": passes.finish(light),
    }
    return archive.plain({"plane": described, "showing": displaying(light, "srgb", _SCREEN)})
