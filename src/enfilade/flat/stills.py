"""The 2D renderers' pictures, read back from the GPU."""

import time
from collections.abc import Callable, Mapping
from itertools import product
from typing import Any

import numpy as np

from enfilade.arrays import Array
from enfilade.cpu.choice import traces_on_cpu
from enfilade.cpu.runner import CpuRunner
from enfilade.cpu.threads import THREADS
from enfilade.errors import SceneError
from enfilade.flat.layout import FlatTable
from enfilade.flat.passes import Options, Passes, job_for
from enfilade.flat.scene import Scene
from enfilade.gpu.adapters import chosen_adapter
from enfilade.gpu.runner import Runner
from enfilade.io.picture import Picture, Stats
from enfilade.scene.effects import apply_effect
from enfilade.scene.stage import checked_finite
from enfilade.shading.inputs import Inputs
from enfilade.shading.sampling import tile_size

_LARGEST_TILE = 1920
_BATCH = 0.2  # seconds of passes between looks at the progress


class Bench:
    """A scene's passes, with a GPU or the processor to run them on."""

    def __init__(
        self,
        scene: Scene,
        options: Options,
        pixels: int,
        is_spectral: bool = False,
        runner: Runner | None = None,
    ) -> None:
        self.flat = FlatTable(scene, is_spectral)
        # `gather` is all arithmetic, which a software adapter does as well as we could.
        is_on_cpu = options.renderer == "scatter" and traces_on_cpu()
        self.runner = CpuRunner(THREADS) if is_on_cpu else runner or Runner()
        self._inputs = Inputs.of(scene.settings)
        self.passes = Passes(self.flat, self._inputs, options, pixels)

    def start(self, values: Mapping[str, Any], job: Array, pixels: int) -> None:
        checked_finite(self.flat.table.evaluate(values), values)
        self.runner.write(self._inputs.buffer, self._inputs.pack({**values, "visitor": 0}))
        self.runner.write(self.passes.job, job)
        self.runner.run(self.passes.start(pixels))

    def sums(self, size: tuple[int, int]) -> Array:
        """(height, width, 3), over all samples."""
        with self.runner.reading(self.passes.sums, 16 * size[0] * size[1]) as data:
            return np.frombuffer(data, np.float32).reshape(size[1], size[0], 4)[..., :3].copy()

    def hand_over(self, painter: Runner, pixels: int) -> None:
        """Give the runner that is to `finish` the picture what it needs, if that is another."""
        if painter is not self.runner:
            for buffer in (self.passes.sums, self.passes.job, self._inputs.buffer):
                size = 16 * pixels if buffer is self.passes.sums else buffer.size
                with self.runner.reading(buffer, size) as data:
                    painter.write(buffer, np.frombuffer(data, np.uint32))

    def wait(self) -> None:
        with self.runner.reading(self.passes.status, 16) as data:
            gave_up = np.frombuffer(data, np.uint32)[1]
        if gave_up:
            raise SceneError(
                "One ray needed more turns of a shader's loops than the device allows. "
                "Use fewer iterations in fields, fewer objects or fewer bounces."
            )


class FlatStills:
    def __init__(
        self, scene: Scene, size: tuple[int, int], samples: int, seed: int, options: Options
    ) -> None:
        start = time.perf_counter()
        self._scene, self._size, self._seed, self._options = scene, size, seed, options
        self._samples = 1 if options.show else samples
        self._tile = tile_size(size, _LARGEST_TILE)
        self._bench = Bench(scene, options, self._tile[0] * self._tile[1])
        self._preparing = time.perf_counter() - start

    def render(
        self,
        values: Mapping[str, Any],
        progress: Callable[[float], None],
        rows: range | None = None,
    ) -> Picture:
        start, bench = time.perf_counter(), self._bench
        (width, height), (across, down) = self._size, self._tile
        rows = rows or range(height)
        light = np.zeros((len(rows), width, 3), np.float32)
        passes = self._samples // bench.passes.at_once
        corners = list(product(range(0, width, across), range(0, len(rows), down)))
        for number, (left, top) in enumerate(corners):
            tile = light[top : top + down, left : left + across]
            size = (tile.shape[1], tile.shape[0])
            pixels = size[0] * size[1]
            place = (left, rows.start + top, *size)
            job = job_for(self._scene.height, self._size, self._seed, place)
            bench.start(values, job, pixels)
            done, batch = 0, 1
            while batch := min(batch, passes - done):
                begun = time.perf_counter()
                bench.runner.run(bench.passes.add(pixels) * batch)
                bench.wait()
                done += batch
                batch = min(2 * batch, 256) if time.perf_counter() - begun < _BATCH else batch
                progress((number + done / passes) / len(corners))
            tile[:] = bench.sums(size)
        if not self._options.show:
            light /= self._samples
            light.clip(0, out=light)  # pure wavelengths are beyond what RGB can hold
            if (effect := self._scene.effect) is not None:
                ahead = np.broadcast_to((0, 0, -1), light.shape)
                light = apply_effect(effect, light, ahead, self._size, rows.start, values)

        is_scatter = self._options.renderer == "scatter"
        rays_a_sample = self._options.rays * len(corners) if is_scatter else light.size // 3
        rays = self._samples * rays_a_sample
        times = {"prepare": self._preparing, "trace": time.perf_counter() - start}
        self._preparing = 0.0
        notes = {"adapter": str(chosen_adapter()), "renderer": self._options.renderer}
        notes["colour"] = "by wavelength" if bench.flat.is_spectral else "RGB"
        stats = Stats({"light" if is_scatter else "camera": rays}, times, notes)
        return Picture(light, self._options.show or self._scene.display, stats)
