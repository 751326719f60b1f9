"""A table's expressions as a compute pass, so that motion costs Python nothing."""

import math

import numpy as np

from enfilade.gpu.descriptors import (
    WORKGROUP,
    Buffer,
    Command,
    ComputePipeline,
    Copy,
    Dispatch,
    Resource,
    View,
)
from enfilade.gpu.shaders import COMMON, generated, shader, wgsl
from enfilade.live.program import HostTable, Step
from enfilade.maths.table import Table
from enfilade.shading.inputs import Inputs
from enfilade.shading.rows import as_texels, height_for, texture_of


class AnimatedTable:
    """A table on the GPU: in a buffer to bind as uniforms, and in a texture to read by row.

    In a scene that `is_far` from the origin, float32 would round a position away before the
    camera's is subtracted from it. There the player fills the table in, in float64.
    """

    def __init__(self, table: Table, inputs: Inputs, *, is_far: bool = False) -> None:
        self._table, self._inputs = table, inputs
        fixed = table.fixed.astype(np.float32)
        self.buffer = Buffer.of(as_texels(fixed), "STORAGE|UNIFORM|COPY_SRC")
        self.rows: View = texture_of(fixed[: table.size])
        self._watches = frozenset().union(*(family.tape.inputs for family in table.families))
        self.on_host = None
        if is_far and table.families:
            self.on_host = HostTable(table, self._watches, self.buffer)

    def steps(self) -> list[Step]:
        table = self._table
        if not table.families:
            return []
        copy = Copy(self.buffer, self.rows.texture, height_for(table.size))
        if self.on_host:
            return [Step(copy, self._watches)]
        # One thread for each cell. Its job names its family, its row, and where its constants are.
        jobs, own_rows, first = [], [], 0
        lines = ["fn fill_in(family: u32, row: u32, own: u32) {"]
        families = zip(table.families, table.rows, table.waves, strict=True)
        for number, (family, rows, waves) in enumerate(families, start=1):
            starts = first + family.rows.shape[1] // 4 * np.arange(len(rows))
            jobs.append(np.stack([np.full(len(rows), number), rows, starts, waves], axis=1))
            own_rows.append(family.rows.reshape(-1, 4))
            first += len(own_rows[-1])
            statements, (value,) = family.tape.wgsl(
                self._inputs.wgsl_names(), "fetch(own_rows, own + {}u)".format
            )
            is_matrix = family.tape.steps[family.tape.outputs[0]].size > 4
            store = f"store_matrix(row, {value});" if is_matrix else f"table[row] = {value};"
            lines += [f"if family == {number}u {{", *statements, store, "}"]

        code = shader(
            wgsl(*COMMON, "live/animate"), self._inputs.declaration(), generated(*lines, "}")
        )
        pipeline = ComputePipeline(code)
        every_job = np.concatenate(jobs).astype(np.uint32)
        shared: dict[str, Resource] = {"inputs": self._inputs.buffer, "table": self.buffer}
        shared["own_rows"] = texture_of(np.concatenate(own_rows).astype(np.float32))
        commands: list[Command] = []
        for wave in range(table.wave_count):
            due = every_job[every_job[:, 3] == wave]
            group = code.bind(jobs=texture_of(due), **shared)
            commands.append(Dispatch(pipeline, (group,), math.ceil(len(due) / WORKGROUP)))
        return [Step(command, self._watches) for command in (*commands, copy)]
