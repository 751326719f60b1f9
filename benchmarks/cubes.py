"""Cubes that each turn at their own speed, at 640×360: `live` against pygfx.

Each frame is read back as 8-bit pixels. pygfx is used as its examples use it, with one mesh for
each cube. Both are timed with their own anti-aliasing, and with none.
"""

import itertools
from collections.abc import Callable, Iterator
from typing import Any

import numpy as np
from measure import Result, median_seconds, require_agreement
from numpy.typing import NDArray

import enfilade as ef
from enfilade.gpu.descriptors import Texture, View
from enfilade.live.player import Player
from enfilade.live.targets import RenderTargets
from enfilade.post.draws import ScreenChain
from enfilade.spaces.portal_graph import PortalGraph

SIZE = (640, 360)
EYE, SUN, FOV = (0, 0, 24), (1, 2, 3), 40
Frame = Callable[[float], NDArray[np.uint8]]


def cubes(count: int) -> list[tuple[NDArray[np.float64], float, str]]:
    """Each cube's position, degrees a second and colour."""
    random = np.random.default_rng(1)
    places = random.uniform(-1, 1, (count, 3)) * (11, 6, 4)
    colors = ["#{:02x}{:02x}{:02x}".format(*rgb) for rgb in random.integers(90, 255, (count, 3))]
    return list(zip(places, random.uniform(20, 120, count), colors, strict=True))


def edge(count: int) -> float:
    return 0.6 * (500 / count) ** 0.5


def ours(count: int, smooth: bool) -> Frame:
    """A frame as displayed, without the window."""
    box = ef.Box(edge(count))
    scene = ef.Scene(
        [
            ef.Object(
                box, ef.Phong(color, 0.05, 30), position=place, rotation=(0, speed * ef.time, 0)
            )
            for place, speed, color in cubes(count)
        ],
        ef.SunLight(np.negative(SUN), intensity=0.8, shadows=False),
        camera=ef.Camera(EYE, (0, 0, 0), FOV),
        ambient=0.2,
    )
    graph, targets = PortalGraph(scene, SIZE[0] / SIZE[1]), RenderTargets.of(4 if smooth else 1)
    player = Player(graph, targets)
    target = Texture("rgba8unorm", "RENDER_ATTACHMENT|COPY_SRC", (*SIZE, 1))
    chain = ScreenChain.of(scene, targets.picture, View(target))

    def frame(seconds: float) -> NDArray[np.uint8]:
        values = graph.values(seconds, {})
        player.draw(values, graph.camera(values), SIZE)
        player.runner.run(chain.commands)
        return player.runner.read_texture(target)

    return frame


def pygfx_view(smooth: bool) -> tuple[Any, Any]:
    """A canvas, and the scene that it draws, with the same light and camera as ours."""
    import pygfx as gfx
    from rendercanvas.offscreen import RenderCanvas

    canvas = RenderCanvas(size=SIZE, pixel_ratio=1)
    renderer = gfx.WgpuRenderer(
        canvas, pixel_ratio=1, **({} if smooth else {"ppaa": "none", "pixel_filter": "nearest"})
    )
    scene = gfx.Scene()
    sun = gfx.DirectionalLight(intensity=0.8 * np.pi)  # its lights are π times dimmer than ours
    sun.local.position = SUN
    scene.add(gfx.Background.from_color("#000"), gfx.AmbientLight(intensity=0.2 * np.pi), sun)
    # pygfx's field of view is for the mean of width and height.
    mean_side = np.tan(np.radians(FOV / 2)) * (1 + SIZE[0] / SIZE[1]) / 2
    camera = gfx.PerspectiveCamera(
        2 * np.degrees(np.arctan(mean_side)), SIZE[0] / SIZE[1], depth_range=(0.1, 100)
    )
    camera.local.position = EYE
    canvas.request_draw(lambda: renderer.render(scene, camera))
    return canvas, scene


def theirs(count: int, smooth: bool, are_moving: bool = True) -> Frame:
    import pygfx as gfx

    canvas, scene = pygfx_view(smooth)
    geometry = gfx.box_geometry(*[edge(count)] * 3)
    turning = []
    for place, speed, color in cubes(count):
        mesh = gfx.Mesh(geometry, gfx.MeshPhongMaterial(color=color))
        mesh.local.position = place
        scene.add(mesh)
        turning.append((mesh, np.radians(speed) / 2))

    def frame(seconds: float) -> NDArray[np.uint8]:
        for mesh, half_speed in turning if are_moving else ():
            mesh.local.rotation = (0, np.sin(half_speed * seconds), 0, np.cos(half_speed * seconds))
        return np.asarray(canvas.draw())

    return frame


def results() -> Iterator[Result]:
    for count, smooth in ((500, True), (500, False), (5000, False)):
        frames, clock = (ours(count, smooth), theirs(count, smooth)), itertools.count(0, 1 / 60)
        a, b = (frame(1.0)[..., :3].astype(float) for frame in frames)
        # The two smooth edges differently, so compare the means of 8×8 blocks.
        note = require_agreement(np.abs((a - b).reshape(45, 8, 80, 8, 3).mean((1, 3))).mean(), 5)
        times = [median_seconds(lambda f=frame, c=clock: f(next(c)), 30) for frame in frames]
        yield Result(
            f"{count:,} moving cubes, {'smooth' if smooth else 'jagged'} edges",
            "pygfx",
            *times,
            note,
        )
