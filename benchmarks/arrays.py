"""Data that moves in every frame, at 640×360: `live` against pygfx. And a million points, traced.

Each frame's positions are a new array, and each is read back as 8-bit pixels. pygfx draws points as
flat discs with no lighting, where ours are lit balls that cut into each other; its instances are
lit. Neither casts shadows, and both smooth their edges in their own way or not at all.
"""

import itertools
import os
import subprocess
import sys
import time
from collections.abc import Callable, Iterator
from typing import Any

import numpy as np
from cubes import EYE, FOV, SIZE, SUN, pygfx_view
from measure import Result, median_seconds
from million import knobbly_ring
from numpy.typing import NDArray

import enfilade as ef

POINTS, RADIUS = 200_000, 0.03
INSTANCES, EDGE = 100_000, 0.06
Frame = Callable[[], NDArray[np.uint8]]


def swarm(count: int) -> tuple[Callable[[int], NDArray[Any]], NDArray[Any]]:
    """The positions for a frame's number, and the colours."""
    random = np.random.default_rng(1)
    places = (random.uniform(-1, 1, (count, 3)) * (11, 6, 4)).astype(np.float32)
    sway = random.uniform(-0.3, 0.3, (count, 3)).astype(np.float32)
    colors = random.uniform(0.2, 1, (count, 3)).astype(np.float32)
    return lambda number: places + sway * np.float32(np.sin(number / 10)), colors


def ours(are_points: bool, smooth: bool) -> Frame:
    positions, colors = swarm(POINTS if are_points else INSTANCES)
    moving = ef.Series(positions)
    if are_points:
        thing: Any = ef.Object(ef.Points(moving, RADIUS, colors))
    else:
        thing = ef.Instances(ef.Object(ef.Box(EDGE), ef.Phong(0.8, 0.05, 30)), moving)
    sun = ef.SunLight(np.negative(SUN), intensity=0.8, shadows=False)
    scene = ef.Scene(thing, sun, camera=ef.Camera(EYE, (0, 0, 0), FOV), ambient=0.2)
    options: dict[str, Any] = {} if smooth else {"samples": 1}
    pictures = ef.frames(scene, itertools.count(0, 1 / 30), SIZE, renderer="live", **options)
    return lambda: next(pictures).pixels


def theirs(are_points: bool, smooth: bool) -> Frame:
    import pygfx as gfx

    canvas, scene = pygfx_view(smooth)
    positions, colors = swarm(POINTS if are_points else INSTANCES)
    numbers = itertools.count()
    if are_points:
        material = gfx.PointsMaterial(
            size=2 * RADIUS, size_space="world", color_mode="vertex", aa=smooth
        )
        thing = gfx.Points(gfx.Geometry(positions=positions(0), colors=colors), material)
        buffer, places = thing.geometry.positions, thing.geometry.positions.data
    else:
        material = gfx.MeshPhongMaterial(color="#e7e7e7")
        thing = gfx.InstancedMesh(gfx.box_geometry(*[EDGE] * 3), material, INSTANCES)
        buffer, places = thing.instance_buffer, thing.instance_buffer.data["matrix"][:, 3, :3]
    scene.add(thing)

    def frame() -> NDArray[np.uint8]:
        places[:] = positions(next(numbers))
        buffer.update_full()
        return np.asarray(canvas.draw())

    return frame


def results() -> Iterator[Result]:
    for are_points, smooth in itertools.product((True, False), (False, True)):
        frames = ours(are_points, smooth), theirs(are_points, smooth)
        a, b = ((frame()[..., :3].max(axis=2) > 40).mean() for frame in frames)
        if not 0.7 < a / b < 1.4:
            raise SystemExit(f"One covers {a:.0%} of the picture, and the other {b:.0%}.")
        things = f"{POINTS:,} moving points" if are_points else f"{INSTANCES:,} moving cubes"
        work = f"{things}, {'smooth' if smooth else 'jagged'} edges"
        note = f"They cover {a:.0%} and {b:.0%} of the picture."
        yield Result(work, "pygfx", *(median_seconds(frame, 10) for frame in frames), note)


def trace(kind: str) -> None:
    """The same ring, as a million triangles or as a million balls that just cover it."""
    points, _, faces = knobbly_ring()
    shape = (
        ef.Mesh(points, faces)
        if kind == "triangles"
        else ef.Points(knobbly_ring(1500, 667)[0], 0.004)
    )
    floor = ef.Object(ef.Plane(), position=(0, -0.5, 0))
    ef.render(ef.Scene(ef.Object(shape), floor), SIZE, renderer="path", samples=32)


def million_points() -> str:
    """Each in a process of its own, from arrays to a picture."""
    seconds, peaks = {}, {}
    for kind in ("triangles", "triangles", "points"):  # the first warms the caches
        start = time.perf_counter()
        _, status, usage = os.wait4(subprocess.Popen([sys.executable, __file__, kind]).pid, 0)
        if status:
            raise SystemExit(f"The million {kind} did not render.")
        seconds[kind] = time.perf_counter() - start
        peaks[kind] = usage.ru_maxrss * (1 if sys.platform == "darwin" else 1024)
    work = "A million points, path traced"
    note = f"They take {peaks['points'] / 1e9:.2f} GB, of the 1 GB allowed."
    return str(Result(work, "a million triangles", seconds["points"], seconds["triangles"], note))


if __name__ == "__main__":
    trace(sys.argv[1])
