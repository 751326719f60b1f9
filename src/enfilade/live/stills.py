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

from enfilade.arrays import Array, without_fourth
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
from enfilade.post.tiles import Span, spans
from enfilade.scene.camera import Pose
from enfilade.shading.lights import lamps
from enfilade.shading.material_instances import MaterialInstance
from enfilade.shading.sampling import pixel_offsets
from enfilade.spaces.portal_graph import PortalGraph

_LARGEST_TILE = 2048
_REFRACTION_APRON = 384  # pixels round a tile, for glass that shows what is beside it
_BAND_PIXELS = 1 << 17  # of fields at once, lest a GPU be reset for taking too long
_MAX_CACHED = 8  # spaces, beyond those in sight; each may have 100 MB of shadow maps and textures
_THUMBNAIL_MAP, _THUMBNAIL_DRAWN = 512, 256  # texels a side


class LiveStills:
    """With `samples=None`, multisampled. Otherwise one shifted frame for each sample.

    `is_transparent` leaves out the background, and gives the picture an alpha.
    `are_thumbnails` is for a small picture of each of many rooms, in little time and memory.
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
        # A software driver takes twice as long to compile a multisampled shader.
        is_rough = are_thumbnails and chosen_adapter().is_software
        samples = samples or (4 if is_rough else None)
        self._offsets = pixel_offsets(samples or 1) - 0.5
        passes = (passes_for(scene, Scope.SPACE) for scene in graph.scenes)
        self._apron = max(sum(each.radius for each in of_space) for of_space in passes)
        if max(size) > _LARGEST_TILE and any(map(_transmits, graph.render_scene(0).items)):
            self._apron = max(self._apron, _REFRACTION_APRON)
        columns, rows = (spans(side, _LARGEST_TILE, self._apron) for side in size)
        self._jobs = list(product(columns, rows, range(len(self._offsets))))
        self._targets = replace(
            RenderTargets.of(1 if samples else 4, is_low_quality=is_rough),
            is_transparent=is_transparent,
        )
        if are_thumbnails:
            self._targets = replace(
                self._targets, largest_map=_THUMBNAIL_MAP, largest_drawn=_THUMBNAIL_DRAWN
            )
        # Weakly, or the GPU's memory would have to wait for Python's collector of cycles.
        self._player = Player(graph, self._targets, partial(LiveStills._program, proxy(self)))
        if not chosen_adapter().is_software:  # which nothing resets, and whose scissor leaks
            self._player.runner.band_pixels = _BAND_PIXELS
        self._programs: dict[int, Program] = {}  # the one that was last needed comes last
        self._placements: dict[int, Table] = {}
        self._preparing = 0.0
        self._begun: Mapping[str, Any] | None = None  # the values of a frame that is under way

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

    def begin(self, values: Mapping[str, Any], pose: Pose) -> None:
        """Give the GPU the next picture to draw, while the host is busy with the last."""
        self._draw(values, pose, *self._jobs[0])
        self._begun = values

    def _draw(self, values: Mapping[str, Any], pose: Pose, x: Span, y: Span, sample: int) -> None:
        size, corner = (len(x.computed), len(y.computed)), (x.computed.start, y.computed.start)
        crop = cropping(self._size, self._offsets[sample] + corner, size)
        self._player.draw(values, pose, size, aspect=self._size[0] / self._size[1], crop=crop)

    def render(
        self, values: Mapping[str, Any], pose: Pose, progress: Callable[[float], None]
    ) -> Rendering:
        """The spaces' own image passes have been drawn. Those of the whole picture have not."""
        start = time.perf_counter()
        player, (width, height) = self._player, self._size
        begun, self._begun = self._begun, None
        light = np.empty((height, width, 4), np.float32)
        seen: set[int] = set()
        early, self._preparing = self._preparing, 0.0
        for done, (x, y, sample) in enumerate(self._jobs, start=1):
            if done > 1 or begun != values:
                self._draw(values, pose, x, y, sample)
            self._check_finite(player.visible_spaces - seen, values, pose)  # while the GPU draws
            seen |= player.visible_spaces
            texels = player.runner.read_texture(self._targets.picture.texture)
            texels = texels[y.kept_in_tile, x.kept_in_tile]
            light[y.kept, x.kept] = light[y.kept, x.kept] + texels if sample else texels
            progress(done / len(self._jobs))
        if len(self._offsets) > 1:
            light /= len(self._offsets)

        for space in list(self._programs)[:-_MAX_CACHED]:
            if space not in seen:
                del self._programs[space]
                player.forget(space)

        drawing = time.perf_counter() - start - self._preparing
        times, self._preparing = {"prepare": early + self._preparing, "draw": drawing}, 0.0
        objects = sum(len(self._graph.render_scene(space).items) for space in seen)
        notes = {"adapter": str(chosen_adapter()), "objects": f"{objects:,}"}
        color = without_fourth(light)
        alpha = light[..., 3].clip(0, 1) if self._targets.is_transparent else None
        picture = Picture(color, self._graph.scene.display, Stats({}, times, notes), alpha)
        return Rendering(picture, values, {None: pose.position})

    def _check_finite(self, spaces: set[int], values: Mapping[str, Any], pose: Pose) -> None:
        """A shader cannot report a NaN, so NumPy looks for them."""
        visitors = self._graph.visitors(pose, values) if spaces else {}
        for space in spaces:
            numbers = self._placements[space].evaluate({**values, "visitor": visitors[space]})
            checked_finite(numbers, values)


def _transmits(item: RenderItem) -> bool:
    return transmits(MaterialInstance.of(item))


def cropping(whole: tuple[int, int], corner: Array, size: tuple[int, int]) -> Array:
    """The matrix that enlarges a rectangle of a picture's pixels to fill clip space."""
    zoom = np.divide(whole, size)
    middle = (2 * corner + size) / whole - 1
    crop = np.diag([*zoom, 1, 1])
    crop[:2, 3] = zoom * middle * (-1, 1)
    return crop
