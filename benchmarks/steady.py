"""Whether memory stays level from frame to frame. It grows if a driver recompiles a shader."""

import itertools
from collections.abc import Iterator

import psutil

import enfilade as ef
from enfilade import museum

WARM_UP, FRAMES = 6, 12


def growth(scene: ef.Scene, renderer: str) -> float:
    """Megabytes a frame, seen by a moving camera."""
    camera = ef.Camera((ef.time, 1.5 + ef.time / 3, 4), (0, 1, 0))
    scene = ef.Scene(scene.nodes, camera=camera, ambient=scene.ambient, background=scene.background)
    times = itertools.count(0, 0.05)
    pictures = ef.frames(scene, times, (48, 27), renderer=renderer, progress=False)
    sizes = [
        psutil.Process().memory_info().rss for _ in itertools.islice(pictures, WARM_UP + FRAMES)
    ]
    return (sizes[-1] - sizes[WARM_UP - 1]) / FRAMES / 1e6


def results() -> Iterator[str]:
    for renderer in ("live", "whitted"):
        worst, name = max((growth(museum.scene(name), renderer), name) for name in museum.names())
        yield f"Memory grows most in {renderer} with {name}: {worst:.2f} MB a frame."
