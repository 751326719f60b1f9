"""A 2D scene's picture as an array of linear light.

It is rendered in tiles, so that its buffers stay within a device's limits. The caller puts the
result through the chain of image passes.
"""

import time
from collections.abc import Callable, Mapping
from itertools import product
from typing import Any

import numpy as np

from enfilade.flat.passes import Options, job_for
from enfilade.flat.progressive import ProgressiveRenderer
from enfilade.flat.scene import Scene
from enfilade.io.picture import Picture, Stats
from enfilade.shading.sampling import tile_size

_LARGEST_TILE = 1920
_REPORT_INTERVAL = 0.2  # seconds of passes between looks at the progress


class FlatStills:
    def __init__(
        self, scene: Scene, size: tuple[int, int], samples: int, seed: int, options: Options
    ) -> None:
        start = time.perf_counter()
        self._scene, self._size, self._seed, self._options = scene, size, seed, options
        self._samples = 1 if options.show else samples
        self._tile = tile_size(size, _LARGEST_TILE)
        self._renderer = ProgressiveRenderer(scene, options, self._tile[0] * self._tile[1])
        self._preparing = time.perf_counter() - start

    def render(
        self,
        values: Mapping[str, Any],
        progress: Callable[[float], None],
        rows: range | None = None,
    ) -> Picture:
        start, renderer = time.perf_counter(), self._renderer
        (width, height), (across, down) = self._size, self._tile
        rows = rows or range(height)
        light = np.zeros((len(rows), width, 3), np.float32)
        passes = self._samples // renderer.passes.at_once
        corners = list(product(range(0, width, across), range(0, len(rows), down)))
        for number, (left, top) in enumerate(corners):
            tile = light[top : top + down, left : left + across]
            size = (tile.shape[1], tile.shape[0])
            pixels = size[0] * size[1]
            place = (left, rows.start + top, *size)
            job = job_for(self._scene.height, self._size, self._seed, place)
            renderer.start(values, job, pixels)
            done, batch = 0, 1
            while batch := min(batch, passes - done):
                begun = time.perf_counter()
                renderer.add(pixels, batch)
                done += batch
                batch = (
                    min(2 * batch, 256) if time.perf_counter() - begun < _REPORT_INTERVAL else batch
                )
                progress((number + done / passes) / len(corners))
            tile[:] = renderer.sums(size)
        if not self._options.show:
            light /= self._samples
            light.clip(0, out=light)  # pure wavelengths are beyond what RGB can hold

        is_scatter = self._options.renderer == "scatter"
        rays_per_sample = self._options.rays * len(corners) if is_scatter else light.size // 3
        rays = self._samples * rays_per_sample
        times = {"prepare": self._preparing, "trace": time.perf_counter() - start}
        self._preparing = 0.0
        notes = {**renderer.notes, "renderer": self._options.renderer}
        notes["colour"] = "by wavelength" if renderer.flat.is_spectral else "RGB"
        stats = Stats({"light" if is_scatter else "camera": rays}, times, notes)
        return Picture(light, self._options.show or self._scene.display, stats)
