"""A table's expressions as a compute pass, so that motion costs Python nothing."""

import numpy as np

from enfilade.gpu.descriptors import Buffer, ComputePipeline, Copy, Dispatch, View
from enfilade.gpu.shaders import COMMON, constants, generated, shader, wgsl
from enfilade.live.program import Step
from enfilade.maths.table import Table
from enfilade.shading.inputs import Inputs
from enfilade.shading.rows import as_texels, height_for, rows_texture, texture_of


class AnimatedTable:
    """A table on the GPU: in a buffer to bind as uniforms, and in a texture to read by row."""

    def __init__(self, table: Table, inputs: Inputs) -> None:
        self._table, self._inputs = table, inputs
        fixed = table.fixed.astype(np.float32)
        self.buffer = Buffer.of(as_texels(fixed), "STORAGE|UNIFORM|COPY_SRC")
        self.rows: View = rows_texture(len(table), fixed)

    def steps(self) -> list[Step]:
        if not self._table.moving:
            return []
        # One thread for each cell. Its job names its family, its row, and where its constants are.
        jobs, own_rows, first = [], [], 0
        lines = ["fn fill_in(family: u32, row: u32, own: u32) {"]
        for index, (family, rows) in enumerate(self._table.moving):
            starts = first + family.rows.shape[1] // 4 * np.arange(len(rows))
            jobs.append(np.stack([np.full(len(rows), index), rows, starts, 0 * rows], axis=1))
            own_rows.append(family.rows.reshape(-1, 4))
            first += len(own_rows[-1])
            statements, (value,) = family.tape.wgsl(
                self._inputs.wgsl_names(), "fetch(own_rows, own + {}u)".format
            )
            is_matrix = family.tape.steps[family.tape.outputs[0]].size > 4
            store = f"store_matrix(row, {value});" if is_matrix else f"table[row] = {value};"
            lines += [f"if family == {index}u {{", *statements, store, "}"]

        count = sum(map(len, jobs))
        code = shader(
            wgsl(*COMMON, "live/animate"),
            self._inputs.declaration(),
            constants(JOB_COUNT=count),
            generated(*lines, "}"),
        )
        group = code.bind(
            inputs=self._inputs.buffer,
            table=self.buffer,
            jobs=texture_of(np.concatenate(jobs).astype(np.uint32)),
            own_rows=texture_of(np.concatenate(own_rows).astype(np.float32)),
        )
        watches = frozenset().union(*(family.tape.inputs for family, _ in self._table.moving))
        return [
            Step(Dispatch(ComputePipeline(code), (group,), -(-count // 64)), watches),
            Step(Copy(self.buffer, self.rows.texture, height_for(len(self._table))), watches),
        ]
