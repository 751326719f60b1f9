"""Whether memory stays level from frame to frame. It grows if a driver recompiles a shader."""

import itertools
from collections.abc import Iterator

import psutil

import enfilade as ef
from enfilade import museum
from enfilade.building.suite import Suite
from enfilade.live.stills import LiveStills
from enfilade.trace.whitted import Whitted
from enfilade.walking import steering

WARM_UP, FRAMES = 6, 12
SIZE = (48, 27)


def growth(scene: ef.Scene, renderer: str) -> float:
    """Megabytes a frame, seen by a moving camera."""
    suite = Suite(scene, 16 / 9)
    drawer = LiveStills(suite, SIZE, None) if renderer == "live" else Whitted(suite, SIZE)

    def picture(frame: int) -> ef.Picture:
        values = suite.values(frame / 20, {})
        pose = steering.turned(
            steering.walked(suite.camera(values), frame / 99, 0, 0), frame / 9, 0
        )
        return drawer.render(values, pose, lambda _: None)

    pictures = map(picture, itertools.count())
    sizes = [
        psutil.Process().memory_info().rss for _ in itertools.islice(pictures, WARM_UP + FRAMES)
    ]
    return (sizes[-1] - sizes[WARM_UP - 1]) / FRAMES / 1e6


def results() -> Iterator[str]:
    for renderer in ("live", "whitted"):
        names = (name for name in museum.names() if isinstance(museum.scene(name), ef.Scene))
        worst, name = max((growth(museum.scene(name), renderer), name) for name in names)
        yield f"Memory grows most in {renderer} with {name}: {worst:.2f} MB a frame."
