"""Animation on the GPU: a compute pass that evaluates a table's expressions.

Every matrix, lamp and view is a cell of the table, so moving them costs the host nothing. A `Table`
goes in. Out come the commands that fill it in, from the inputs, in a buffer and in a texture.
"""

import numpy as np

from enfilade.gpu.descriptors import Buffer, Command, Copy, Dispatch, Resource
from enfilade.gpu.shaders import COMMON, generated, shader, wgsl
from enfilade.maths.table import Table
from enfilade.shading.inputs import Inputs
from enfilade.shading.rows import as_texels, height_for, texture_of


class AnimatedTable:
    """A table on the GPU: in a buffer to bind as uniforms, and in a texture to read by row."""

    def __init__(self, table: Table, inputs: Inputs) -> None:
        self.table, self._inputs = table, inputs
        fixed = table.fixed.astype(np.float32)
        self.buffer = Buffer.of(as_texels(fixed), "STORAGE|UNIFORM|COPY_SRC")
        self.rows = texture_of(fixed[: table.size])
        self.copy = Copy(self.buffer, self.rows.texture, height_for(table.size))

    def commands(self) -> list[Command]:
        return [*self.dispatches(), self.copy] if self.table.families else []

    def dispatches(self) -> list[Dispatch]:
        """Those that fill in the buffer."""
        table = self.table
        if not table.families:
            return []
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

        fill_in = generated(*lines, "}")
        code = shader(wgsl(*COMMON, "live/animate"), self._inputs.declaration(), fill_in)
        shared: dict[str, Resource] = {"inputs": self._inputs.buffer, "table": self.buffer}
        shared["own_rows"] = texture_of(np.concatenate(own_rows).astype(np.float32))

        # A cell that reads other cells is in a later wave than they are.
        every_job = np.concatenate(jobs).astype(np.uint32)
        due = (every_job[every_job[:, 3] == wave] for wave in range(table.wave_count))
        return [Dispatch.of(code, len(d), jobs=texture_of(d), **shared) for d in due]
