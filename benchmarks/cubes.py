"""Cubes that each turn at their own speed, at 640×360: `live` against pygfx.

Ours are the `pixels` of `ef.frames`, for an array of times. pygfx is used as its examples use it,
with one mesh for each cube. Both are timed with their own anti-aliasing, and with none.
"""

from collections.abc import Callable, Iterator
from typing import Any

import numpy as np
from measure import Result, median_seconds, require_agreement
from numpy.typing import NDArray

import enfilade as ef

SIZE = (640, 360)
EYE, SUN, FOV = (0, 0, 24), (1, 2, 3), 40
TIMES = 1 + np.arange(100) / 60
Frame = Callable[[], NDArray[np.uint8]]


def cubes(count: int) -> list[tuple[NDArray[np.float64], float, str]]:
    """Each cube's position, degrees a second and colour."""
    random = np.random.default_rng(1)
    places = random.uniform(-1, 1, (count, 3)) * (11, 6, 4)
    colors = ["#{:02x}{:02x}{:02x}".format(*rgb) for rgb in random.integers(90, 255, (count, 3))]
    return list(zip(places, random.uniform(20, 120, count), colors, strict=True))


def edge(count: int) -> float:
    return 0.6 * (500 / count) ** 0.5


def ours(count: int, smooth: bool) -> Frame:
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
    options = {"renderer": "live", "samples": None if smooth else 1, "progress": False}
    pictures = ef.frames(scene, TIMES, SIZE, **options)
    return lambda: next(pictures).pixels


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

    times = iter(TIMES)

    def frame() -> NDArray[np.uint8]:
        seconds = next(times)
        for mesh, half_speed in turning if are_moving else ():
            mesh.local.rotation = (0, np.sin(half_speed * seconds), 0, np.cos(half_speed * seconds))
        return np.asarray(canvas.draw())

    return frame


def results() -> Iterator[Result]:
    for count, smooth in ((500, True), (500, False), (5000, False)):
        frames = ours(count, smooth), theirs(count, smooth)
        a, b = (frame()[..., :3].astype(float) for frame in frames)
        # The two smooth edges differently, so compare the means of 8×8 blocks.
        note = require_agreement(np.abs((a - b).reshape(45, 8, 80, 8, 3).mean((1, 3))).mean(), 5)
        times = [median_seconds(frame, 60) for frame in frames]
        yield Result(
            f"{count:,} moving cubes, {'smooth' if smooth else 'jagged'} edges",
            "pygfx",
            *times,
            note,
        )
