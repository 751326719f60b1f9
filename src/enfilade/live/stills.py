"""The rasteriser's pictures, read back from the GPU."""

import time
from collections.abc import Callable, Mapping
from dataclasses import replace
from functools import partial
from itertools import product
from typing import Any
from weakref import proxy

import numpy as np

from enfilade.arrays import Array
from enfilade.extract.render_scene import checked_finite
from enfilade.gpu.adapters import chosen_adapter
from enfilade.io.picture import Picture, Stats
from enfilade.live.canvas import Canvas
from enfilade.live.compiler import compile_scene
from enfilade.live.player import Player
from enfilade.live.program import Program
from enfilade.maths.table import Table
from enfilade.scene.camera import Pose
from enfilade.shading.lights import lamps
from enfilade.shading.sampling import pixel_offsets, tile_size
from enfilade.spaces.portal_graph import PortalGraph

_LARGEST_TILE = 2048
_BAND_PIXELS = 1 << 17  # of fields at once, lest a GPU be reset for taking too long
_MOST_KEPT = 8  # spaces, beyond those in sight; each may have 100 MB of maps and photographs
_THUMBNAIL_MAP = 512  # texels a side


class LiveStills:
    """With `samples=None`, multisampled. Otherwise one drawing for each sample, shifted.

    `are_thumbnails` is for a small picture of each of many rooms, in little memory.
    """

    def __init__(
        self,
        graph: PortalGraph,
        size: tuple[int, int],
        samples: int | None,
        are_thumbnails: bool = False,
    ) -> None:
        self._graph, self._size = graph, size
        self._offsets = pixel_offsets(samples or 1) - 0.5
        self._canvas = Canvas.of(1 if samples else 4)
        self._most_kept = 1 if are_thumbnails else _MOST_KEPT
        if are_thumbnails:
            self._canvas = replace(self._canvas, largest_map=_THUMBNAIL_MAP)
        # Weakly, or the GPU's memory would have to wait for Python's collector of cycles.
        self._player = Player(graph, self._canvas, partial(LiveStills._program, proxy(self)))
        if not chosen_adapter().is_software:  # which nothing resets, and whose scissor leaks
            self._player.runner.band_pixels = _BAND_PIXELS
        self._programs: dict[int, Program] = {}  # the one that was last needed comes last
        self._placements: dict[int, Table] = {}
        self._preparing = 0.0

    def _program(self, space: int) -> Program:
        known = self._programs.pop(space, None)
        self._programs[space] = known or self._compile(space)
        return self._programs[space]

    def _compile(self, space: int) -> Program:
        start = time.perf_counter()
        render_scene = self._graph.render_scene(space)
        lamp_rows = [row for lamp in lamps(render_scene) for row in lamp.rows()]
        cells = [*(item.render_from_mesh for item in render_scene.items), *lamp_rows]
        self._placements[space] = Table.of(cells)
        with self._graph.naming(space):
            program = compile_scene(render_scene, self._canvas)
        self._preparing += time.perf_counter() - start
        return program

    def render(
        self, values: Mapping[str, Any], pose: Pose, progress: Callable[[float], None]
    ) -> Picture:
        start = time.perf_counter()
        self._preparing = 0.0
        player = self._player
        width, height = self._size
        across, down = tile_size(self._size, _LARGEST_TILE)
        light = np.zeros((height, width, 3), np.float32)
        jobs = list(product(range(0, width, across), range(0, height, down), self._offsets))
        seen: set[int] = set()
        for done, (left, top, offset) in enumerate(jobs, start=1):
            crop = cropping(self._size, offset + (left, top), (across, down))
            player.draw(values, pose, (across, down), aspect=width / height, crop=crop)
            texels = player.runner.read_texture(self._canvas.picture.texture)
            tile = light[top : top + down, left : left + across]
            tile += texels[: tile.shape[0], : tile.shape[1], :3]
            seen |= player.visible_spaces
            progress(done / len(jobs))
        light /= len(self._offsets)

        for space in list(self._programs)[: -self._most_kept]:
            if space not in seen:
                del self._programs[space]
                player.forget(space)

        # A shader cannot report a NaN, so NumPy looks for them.
        visitors = self._graph.visitors(pose, values)
        for space in seen:
            numbers = self._placements[space].evaluate({**values, "visitor": visitors[space]})
            checked_finite(numbers, values)
        times = {"prepare": self._preparing, "draw": time.perf_counter() - start - self._preparing}
        objects = sum(len(self._graph.render_scene(space).items) for space in seen)
        notes = {"adapter": str(chosen_adapter()), "objects": f"{objects:,}"}
        return Picture(light, self._graph.scene.display, Stats({}, times, notes))


def cropping(whole: tuple[int, int], corner: Array, size: tuple[int, int]) -> Array:
    """The matrix that enlarges a rectangle of a picture's pixels to fill the screen."""
    zoom = np.divide(whole, size)
    middle = (2 * corner + size) / whole - 1
    crop = np.diag([*zoom, 1, 1])
    crop[:2, 3] = zoom * middle * (-1, 1)
    return crop
