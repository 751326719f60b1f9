"""The rasteriser's stills: frames drawn offscreen, and read back as arrays of linear light.

A large picture is drawn in tiles. Anti-aliasing is by multisampling, or else by supersampling: the
mean of several frames, each shifted by part of a pixel. Both tiles and shifts are made by cropping
the camera's frustum.
"""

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
from enfilade.geometry.items import RenderItem
from enfilade.gpu.adapters import chosen_adapter
from enfilade.io.picture import Picture, Stats
from enfilade.live.compiler import compile_scene
from enfilade.live.player import Player
from enfilade.live.program import Program
from enfilade.live.solids import transmits
from enfilade.live.targets import RenderTargets
from enfilade.maths.table import Table
from enfilade.post.chain import Scope, passes_for
from enfilade.post.dispatches import Rendering
from enfilade.post.tiles import spans
from enfilade.scene.camera import Pose
from enfilade.shading.lights import lamps
from enfilade.shading.material_instances import MaterialInstance
from enfilade.shading.sampling import pixel_offsets
from enfilade.spaces.portal_graph import PortalGraph

_LARGEST_TILE = 2048
_REFRACTION_APRON = 384  # pixels round a tile, for glass that shows what is beside it
_BAND_PIXELS = 1 << 17  # of fields at once, lest a GPU be reset for taking too long
_MAX_CACHED = 8  # spaces, beyond those in sight; each may have 100 MB of shadow maps and textures
_THUMBNAIL_MAP = 512  # texels a side


class LiveStills:
    """With `samples=None`, multisampled. Otherwise one shifted frame for each sample.

    `is_transparent` leaves out the background, and gives the picture an alpha.
    `are_thumbnails` is for a small picture of each of many rooms, in little memory.
    """

    def __init__(
        self,
        graph: PortalGraph,
        size: tuple[int, int],
        samples: int | None,
        are_thumbnails: bool = False,
        *,
        is_transparent: bool = False,
    ) -> None:
        self._graph, self._size = graph, size
        self._offsets = pixel_offsets(samples or 1) - 0.5
        passes = (passes_for(scene, Scope.SPACE) for scene in graph.scenes)
        self._apron = max(sum(each.radius for each in of_space) for of_space in passes)
        if max(size) > _LARGEST_TILE and any(map(_transmits, graph.render_scene(0).items)):
            self._apron = max(self._apron, _REFRACTION_APRON)
        self._targets = replace(
            RenderTargets.of(1 if samples else 4), is_transparent=is_transparent
        )
        self._max_cached = 1 if are_thumbnails else _MAX_CACHED
        if are_thumbnails:
            self._targets = replace(self._targets, largest_map=_THUMBNAIL_MAP)
        # Weakly, or the GPU's memory would have to wait for Python's collector of cycles.
        self._player = Player(graph, self._targets, partial(LiveStills._program, proxy(self)))
        if not chosen_adapter().is_software:  # which nothing resets, and whose scissor leaks
            self._player.runner.band_pixels = _BAND_PIXELS
        self._programs: dict[int, Program] = {}  # the one that was last needed comes last
        self._placements: dict[int, Table] = {}
        self._preparing = 0.0

    def _program(self, space: int) -> Program:
        cached = self._programs.pop(space, None)
        self._programs[space] = cached or self._compile(space)
        return self._programs[space]

    def _compile(self, space: int) -> Program:
        start = time.perf_counter()
        scene = self._graph.render_scene(space)
        lamp_rows = [row for lamp in lamps(scene) for row in lamp.rows()]
        cells = [*(item.render_from_mesh for item in scene.items), *lamp_rows]
        self._placements[space] = Table.of(cells)
        with self._graph.naming(space):
            program = compile_scene(scene, self._targets)
        self._preparing += time.perf_counter() - start
        return program

    def render(
        self, values: Mapping[str, Any], pose: Pose, progress: Callable[[float], None]
    ) -> Rendering:
        """The spaces' own image passes have been drawn. Those of the whole picture have not."""
        start = time.perf_counter()
        self._preparing = 0.0
        player = self._player
        width, height = self._size
        columns, rows = (spans(side, _LARGEST_TILE, self._apron) for side in self._size)
        channels = 4 if self._targets.is_transparent else 3
        light = np.zeros((height, width, channels), np.float32)
        jobs = list(product(columns, rows, self._offsets))
        seen: set[int] = set()
        for done, (x, y, offset) in enumerate(jobs, start=1):
            size = len(x.computed), len(y.computed)
            crop = cropping(self._size, offset + (x.computed.start, y.computed.start), size)
            player.draw(values, pose, size, aspect=width / height, crop=crop)
            texels = player.runner.read_texture(self._targets.picture.texture)
            light[y.kept, x.kept] += texels[y.kept_in_tile, x.kept_in_tile, :channels]
            seen |= player.visible_spaces
            progress(done / len(jobs))
        light /= len(self._offsets)

        for space in list(self._programs)[: -self._max_cached]:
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
        color, alpha = light, None
        if self._targets.is_transparent:
            color, alpha = light[..., :3].copy(), light[..., 3].clip(0, 1)
        picture = Picture(color, self._graph.scene.display, Stats({}, times, notes), alpha)
        return Rendering(picture, values, {None: pose.position})


def _transmits(item: RenderItem) -> bool:
    return transmits(MaterialInstance.of(item))


def cropping(whole: tuple[int, int], corner: Array, size: tuple[int, int]) -> Array:
    """The matrix that enlarges a rectangle of a picture's pixels to fill clip space."""
    zoom = np.divide(whole, size)
    middle = (2 * corner + size) / whole - 1
    crop = np.diag([*zoom, 1, 1])
    crop[:2, 3] = zoom * middle * (-1, 1)
    return crop
