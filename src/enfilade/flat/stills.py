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
from enfilade.post.tiles import spans

_LARGEST_TILE = 1920
_REPORT_INTERVAL = 0.2  # seconds of passes between looks at the progress


class FlatStills:
    def __init__(
        self, scene: Scene, size: tuple[int, int], samples: int, seed: int, options: Options
    ) -> None:
        start = time.perf_counter()
        self._scene, self._size, self._seed, self._options = scene, size, seed, options
        self._samples = 1 if options.show else samples
        self._columns, rows = (spans(side, _LARGEST_TILE) for side in size)
        self._tile_height = len(rows[0].computed)
        pixels = len(self._columns[0].computed) * self._tile_height
        self._renderer = ProgressiveRenderer(scene, options, pixels)
        self._preparing = time.perf_counter() - start

    def render(
        self,
        values: Mapping[str, Any],
        progress: Callable[[float], None],
        rows: range | None = None,
    ) -> Picture:
        start, renderer = time.perf_counter(), self._renderer
        rows = rows or range(self._size[1])
        light = np.zeros((len(rows), self._size[0], 3), np.float32)
        passes = self._samples // renderer.passes.at_once
        tiles = list(product(self._columns, spans(len(rows), self._tile_height)))
        for number, (x, y) in enumerate(tiles):
            tile = light[y.kept, x.kept]
            size = (tile.shape[1], tile.shape[0])
            pixels = size[0] * size[1]
            place = (x.kept.start, rows.start + y.kept.start, *size)
            job = job_for(self._scene.height, self._size, self._seed, place)
            renderer.start(values, job, pixels)
            done, batch = 0, 1
            while batch := min(batch, passes - done):
                begun = time.perf_counter()
                renderer.add(pixels, batch)
                done += batch
                if time.perf_counter() - begun < _REPORT_INTERVAL:
                    batch = min(2 * batch, 256)
                progress((number + done / passes) / len(tiles))
            tile[:] = renderer.sums(size)
        if not self._options.show:
            light /= self._samples
            light.clip(0, out=light)  # pure wavelengths are beyond what RGB can hold

        is_scatter = self._options.renderer == "scatter"
        rays_per_sample = self._options.rays * len(tiles) if is_scatter else light.size // 3
        rays = self._samples * rays_per_sample
        times = {"prepare": self._preparing, "trace": time.perf_counter() - start}
        self._preparing = 0.0
        notes = {**renderer.notes, "renderer": self._options.renderer}
        notes["colour"] = "by wavelength" if renderer.flat.is_spectral else "RGB"
        stats = Stats({"light" if is_scatter else "camera": rays}, times, notes)
        return Picture(light, self._options.show or self._scene.display, stats)
