"""Whether memory stays level from frame to frame. It grows if a driver recompiles a shader."""

from collections.abc import Iterator

import numpy as np
import psutil

import enfilade as ef
from enfilade import museum
from enfilade.live.stills import LiveStills
from enfilade.spaces.portal_graph import PortalGraph
from enfilade.trace.whitted import Whitted
from enfilade.walking import steering

WARM_UP, FRAMES, STRETCHES = 6, 8, 3
SIZE = (48, 27)


def growth(scene: ef.Scene, renderer: str) -> float:
    """Megabytes a frame, seen by a moving camera, in the stretch where that is least.

    A leak shows in every stretch; a room that a ray reaches for the first time, in only one.
    """
    graph = PortalGraph(scene, 16 / 9)
    drawer = LiveStills(graph, SIZE, None) if renderer == "live" else Whitted(graph, SIZE)

    def picture(frame: int) -> ef.Picture:
        values = graph.values(frame / 20, {})
        pose = steering.turned(
            steering.walked(graph.camera(values), frame / 99, 0, 0), frame / 9, 0
        )
        return drawer.render(values, pose, lambda _: None)

    sizes = []
    for frame in range(WARM_UP + STRETCHES * FRAMES + 1):
        picture(frame)
        sizes.append(psutil.Process().memory_info().rss)
    return float(np.diff(sizes[WARM_UP::FRAMES]).min()) / FRAMES / 1e6


def results() -> Iterator[str]:
    for renderer in ("live", "whitted"):
        names = (name for name in museum.names() if isinstance(museum.scene(name), ef.Scene))
        worst, name = max((growth(museum.scene(name), renderer), name) for name in names)
        yield f"Memory grows most in {renderer} with {name}: {worst:.2f} MB a frame."
