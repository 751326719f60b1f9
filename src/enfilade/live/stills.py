"""The rasteriser's pictures, read back from the GPU."""

import time
from collections.abc import Callable, Mapping
from itertools import product

import numpy as np

from enfilade.arrays import Array
from enfilade.gpu.adapters import chosen_adapter
from enfilade.io.picture import Picture, Stats
from enfilade.live.compiler import compile_stage
from enfilade.live.player import Player
from enfilade.maths.table import Table
from enfilade.scene.stage import Stage, checked_finite
from enfilade.shading.lights import lamps
from enfilade.shading.sampling import pixel_offsets

_LARGEST_TILE = 2048


class LiveStills:
    """With `samples=None`, the window's picture. Otherwise one drawing for each sample, shifted."""

    def __init__(self, stage: Stage, size: tuple[int, int], samples: int | None) -> None:
        start = time.perf_counter()
        self._stage, self._size = stage, size
        self._offsets = pixel_offsets(samples or 1) - 0.5
        self._player = Player(compile_stage(stage, 1 if samples else 4))
        # A shader cannot report a NaN, so NumPy looks for them.
        lamp_rows = [row for lamp in lamps(stage) for row in lamp.rows()]
        self._placements = Table.of([*(item.render_from_mesh for item in stage.items), *lamp_rows])
        self._preparing = time.perf_counter() - start

    def render(
        self, seconds: float, changes: Mapping[str, float], progress: Callable[[float], None]
    ) -> Picture:
        start = time.perf_counter()
        values, pose = self._stage.moment(seconds, changes)
        checked_finite(self._placements.evaluate(values), values)
        width, height = self._size
        across, down = (-(-side // -(-side // _LARGEST_TILE)) for side in self._size)
        light = np.zeros((height, width, 3), np.float32)
        jobs = list(product(range(0, width, across), range(0, height, down), self._offsets))
        for done, (left, top, offset) in enumerate(jobs, start=1):
            crop = self._crop(offset + (left, top), (across, down))
            self._player.draw(values, pose, (across, down), aspect=width / height, crop=crop)
            texels = self._player.runner.read_texture(self._player.program.picture)
            tile = light[top : top + down, left : left + across]
            tile += texels[: tile.shape[0], : tile.shape[1], :3]
            progress(done / len(jobs))
        light /= len(self._offsets)

        times = {"prepare": self._preparing, "draw": time.perf_counter() - start}
        self._preparing = 0.0
        notes = {"adapter": str(chosen_adapter()), "objects": f"{len(self._stage.items):,}"}
        return Picture(light, self._stage.display, Stats({}, times, notes))

    def _crop(self, corner: Array, size: tuple[int, int]) -> Array:
        """The matrix that enlarges a rectangle of pixels to fill the screen."""
        zoom = np.divide(self._size, size)
        middle = (2 * corner + size) / self._size - 1
        crop = np.diag([*zoom, 1, 1])
        crop[:2, 3] = zoom * middle * (-1, 1)
        return crop
