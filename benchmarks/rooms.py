"""The window's frame in each room of the museum, at 640×360, against pygfx's 500 still cubes.

A frame is what the window draws while one walks, read back as 8-bit pixels. Each room is seen from
its own camera, and then from just inside its first door in eight directions.
"""

import itertools
from collections.abc import Iterator
from dataclasses import replace

import cubes
from measure import Result, median_seconds

from enfilade import museum
from enfilade.bake.lit_graph import LitGraph
from enfilade.building.recesses import OUTWARD
from enfilade.scene.camera import Pose
from enfilade.walking import steering
from enfilade.window.viewport import Viewport

ASPECT = cubes.SIZE[0] / cubes.SIZE[1]
IN_A_ROW = 3  # frames that are timed together, since a far room's maps are not redrawn in each


def results() -> Iterator[Result]:
    still_cubes = cubes.theirs(500, smooth=False, are_moving=False)
    graph = LitGraph(museum.scene("museum"), ASPECT, {})
    viewport, clock = Viewport(graph), itertools.count(0, 1 / 15)
    assert graph.museum
    for space in range(len(graph.scenes)):
        viewport.preloader.need(space)

    def seconds(pose: Pose, repeats: int) -> float:
        def frames() -> None:
            for time in itertools.islice(clock, IN_A_ROW):
                viewport.draw_frame(
                    graph.values(time, {}), pose, cubes.SIZE, ASPECT, is_interactive=True
                )
                viewport.runner.read_texture(viewport.shown.texture)

        return median_seconds(frames, repeats) / IN_A_ROW

    for space, room in enumerate(graph.museum.rooms):
        camera, door = graph.camera(graph.values(0, {}), space), graph.museum.doors[space][0]
        eye = door.foot - OUTWARD[door.side] + (0, 1.65, 0)
        entering = replace(camera, position=eye, target=eye - OUTWARD[door.side])
        worst = max(seconds(steering.turned(entering, angle, 0), 3) for angle in range(0, 360, 45))
        peer = median_seconds(lambda: still_cubes(0), 15)
        note = f"By its door, at worst {1000 * worst:.0f} ms: {worst / peer:.2f}× pygfx's time."
        yield Result(room.name, "pygfx", seconds(camera, 7), peer, note)
