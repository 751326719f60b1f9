"""Running a 2D renderer's passes from Python, on a GPU or as machine code.

It renders progressively: `start` clears a picture, and each `add` puts more samples into it. Unlike
a page, it reads the status back between dispatches, so it stops as soon as every path has ended.
"""

import time
from collections.abc import Iterator, Mapping
from typing import Any

import numpy as np

from enfilade.arrays import Array
from enfilade.cpu.choice import AnyRunner, new_runner, runner_notes, traces_on_cpu
from enfilade.errors import SceneError
from enfilade.extract.render_scene import checked_finite
from enfilade.flat.bounces import FULL_BOUNCES, BounceRange, rays_at
from enfilade.flat.layout import FlatTable
from enfilade.flat.passes import STATUS, Options, Passes
from enfilade.flat.scene import Scene
from enfilade.gpu.descriptors import Buffer
from enfilade.shading.inputs import Inputs

_FIRST_RANGE, _LONGEST_RANGE = 8, 64  # bounces
_QUICK_RANGE = 0.1  # seconds, under which the next may be twice as long


class ProgressiveRenderer:
    """A scene's `passes`, and the `runner` that executes them, for pictures of so many `pixels`."""

    def __init__(
        self,
        scene: Scene,
        options: Options,
        pixels: int,
        is_spectral: bool = False,
        runner: "AnyRunner | None" = None,
    ) -> None:
        self.flat, self._options = FlatTable(scene, is_spectral), options
        # Rays that never bounce, through costly fields, are all arithmetic.
        is_straight = options.renderer == "gather" and not self.flat.has_bounces
        is_costly = self.flat.has_loops or self.flat.has_long_formulas
        is_on_cpu = traces_on_cpu(is_arithmetic=is_straight and is_costly)
        self.runner = runner if runner and not is_on_cpu else new_runner(is_on_cpu)
        self.notes = runner_notes(is_on_cpu)
        self._inputs = Inputs.of(scene.settings)
        self.passes = Passes(self.flat, self._inputs, options, pixels, longest_range=_LONGEST_RANGE)
        self._range = Buffer("STORAGE", 16)

    def start(self, values: Mapping[str, Any], job: Array, pixels: int) -> None:
        # NumPy fills in the table, since its float64 keeps things that touch together.
        table = checked_finite(self.flat.table.evaluate(values), values)
        self.runner.write(self.passes.table, table.astype(np.float32))
        self.runner.write(self._inputs.buffer, self._inputs.pack({**values, "visitor": 0}))
        self.runner.write(self.passes.job, job)
        self.runner.run(self.passes.start(pixels, is_filled_in=True))

    def add(self, pixels: int, count: int = 1) -> None:
        """Add so many passes to the picture, and wait for them."""
        passes = self.passes
        if self._options.renderer != "scatter":
            self.runner.run(passes.add(pixels) * count)
        else:
            for _ in range(count):
                for traced in self.trace_batch():
                    self.runner.run([passes.splat(self._range, traced.rays)])
                    if traced.end % FULL_BOUNCES == 0:
                        self.runner.run([passes.resolve(pixels, is_last=False)])
                self.runner.run([passes.resolve(pixels)])
        self._status()

    def trace_batch(
        self, *, is_given: bool = False, is_deterministic: bool = False
    ) -> Iterator[BounceRange]:
        """Emit a batch of light paths and trace it. After each range its segments can be used.

        A range's length goes by how long the last took, since a GPU is reset if it is kept busy.
        """
        self.runner.run([self.passes.emit(is_given=is_given)])
        first, length, is_unfinished = 0, _FIRST_RANGE, True
        while is_unfinished:
            begun = time.perf_counter()
            rays = self._options.rays if is_given else rays_at(first, self._options.rays)
            bounces = BounceRange(first, length, rays)
            self.runner.write(self._range, bounces.packed())
            self.runner.run([self.passes.trace(self._range, rays, is_given, is_deterministic)])
            is_unfinished = self._status()["unfinished"] == bounces.end
            is_quick = time.perf_counter() - begun < _QUICK_RANGE
            yield bounces
            first = bounces.end
            # Ranges begin at multiples of their length, so none straddles a halving of the rays.
            if is_quick and length < _LONGEST_RANGE and first % (2 * length) == 0:
                length *= 2

    def sums(self, size: tuple[int, int]) -> Array:
        """(height, width, 3), over all samples."""
        sums = self.runner.read(self.passes.sums, np.float32, 4 * size[0] * size[1])
        return sums.reshape(size[1], size[0], 4)[..., :3]

    def share_sums_with(self, other: AnyRunner, pixels: int) -> None:
        """Give the runner that is to show the picture what it needs, if that is another."""
        if other is not self.runner:
            for buffer in (self.passes.sums, self.passes.job, self._inputs.buffer):
                words = 4 * pixels if buffer is self.passes.sums else buffer.size // 4
                other.write(buffer, self.runner.read(buffer, np.uint32, words))

    def _status(self) -> Any:
        """Wait for the passes, and read `Status` of job.wgsl."""
        (status,) = self.runner.read(self.passes.status, STATUS, 1)
        if status["were_loops_cut"]:
            raise SceneError(
                "One ray needed more iterations of a shader's loops than the device allows. "
                "Use fewer iterations in fields, fewer objects or fewer bounces."
            )
        return status
