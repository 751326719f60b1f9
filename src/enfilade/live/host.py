"""All that the executor asks of its host: to evaluate expressions, and to reach the GPU.

The executor is portable Python, which knows neither typed arrays nor WebGPU. In the page, `host.js`
stands in for this module.
"""

from collections.abc import Mapping
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from enfilade.arrays import Array
from enfilade.gpu.descriptors import Buffer, Command, Slice
from enfilade.gpu.runner import Runner
from enfilade.live.program import Playback
from enfilade.maths.table import Table
from enfilade.maths.tape import Tape
from enfilade.shading.inputs import Inputs


class Host:
    def __init__(self, runner: Runner) -> None:
        self._runner = runner
        self._played: dict[Playback, list[int]] = {}  # the frames that each last wrote

    def run_tape(self, tape: Tape, values: Mapping[str, Any]) -> list[Array]:
        return tape.run(values)

    def run_table(self, table: Table, values: Mapping[str, Any]) -> Array:
        return table.evaluate(values)

    def write_inputs(self, inputs: Inputs, values: Mapping[str, Any]) -> None:
        self._runner.write(inputs.buffer, inputs.pack(values))

    def write_floats(self, buffer: Buffer, rows: ArrayLike) -> None:
        finite = np.nan_to_num(np.asarray(rows)).clip(-3e38, 3e38)
        self._runner.write(buffer, finite.astype(np.float32))

    def write_integers(self, buffer: Buffer, rows: Array) -> None:
        self._runner.write(buffer, rows.astype(np.uint32))

    def play(self, playback: Playback, values: Mapping[str, Any]) -> None:
        if (numbers := playback.data.numbers_at(values)) == self._played.get(playback):
            return
        target, words = playback.target, playback.rows_at(values).reshape(-1).view(np.uint32)
        if isinstance(target, Slice):
            padded = np.pad(words, (0, target.size // 4 - len(words)))
            self._runner.write(target.buffer, padded, target.offset)
        else:
            assert target.size
            width, height, _ = target.size
            each = 4 if target.format == "rgba32uint" else 1
            padded = np.pad(words, (0, width * height * each - len(words)))
            self._runner.write_texture(target, padded.reshape(height, width, each))
        self._played[playback] = numbers

    def submit(self, commands: list[Command]) -> None:
        self._runner.run(commands)
