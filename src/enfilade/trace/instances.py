"""The table of instances that `instances.wgsl` reads: a record for each item, or each copy of one.

What never changes is written once. The matrices and parameters are expressions, which `cells` hands
to a `Table`; `place` takes their values for a frame.
"""

from collections.abc import Collection, Iterator, Sequence
from itertools import accumulate, pairwise

import numpy as np

from enfilade.arrays import Array
from enfilade.geometry.items import RenderItem
from enfilade.maths.expression import Expr
from enfilade.maths.operations import to_matrices
from enfilade.maths.tape import Values
from enfilade.scene.instances import as_matrices
from enfilade.shading.geometry import local_rows
from enfilade.shading.materials import MaterialSlot
from enfilade.trace.layout import CASTS_SHADOWS, OUTLINED, SEE_THROUGH, VISIBLE

INSTANCE = np.dtype(
    [
        *[(name, "u4") for name in ("flags", "root", "family", "material_row")],
        *[("local_scale", "f4", 3), ("depth_bias", "f4")],
        *[("local_offset", "f4", 3), ("emitter_leaf", "f4")],  # plus one, so that 0 is none
        ("parameters", "f4", 4),
        ("mesh_from_render", "f4", (4, 4)),  # column by column
        ("render_from_mesh", "f4", (4, 4)),
        ("tint", "f4", 4),
    ]
)
CULLS_ITS_BACKS, BACKS_TO_PASS, INVERTED_HULL = 256, 512, 1024
CASTER, LENS = 2048, 4096
BAKED = 8192
_CELL_ROWS = 7  # for each item: a matrix, the local scale and offset, and the parameters


class Instances:
    """`runs` has the numbers of each item's instances, and `owners` the item of each instance."""

    def __init__(
        self,
        items: Sequence[RenderItem],
        uses: Sequence[MaterialSlot],
        hulls: Collection[RenderItem],
    ) -> None:
        self._items, counts = items, [item.count for item in items]
        self.runs = [range(*ends) for ends in pairwise(accumulate(counts, initial=0))]
        self.owners = owners = np.repeat(np.arange(len(items)), counts)
        self._copies = [
            (i.copies, run) for i, run in zip(items, self.runs, strict=True) if i.copies
        ]
        self.cell_rows = _CELL_ROWS * len(items) + 4 * len(self._copies)
        self.records = np.zeros(len(owners), INSTANCE)
        self.records["family"] = np.repeat([use.family for use in uses], counts)
        self.records["material_row"] = np.repeat([use.row for use in uses], counts)
        self.records["depth_bias"] = np.repeat([item.depth_bias for item in items], counts)
        self.records["tint"] = 1
        flags = [
            VISIBLE
            | CASTS_SHADOWS * (item.object.shadows and item not in hulls)
            | SEE_THROUGH * use.material.is_see_through
            | OUTLINED * use.material.is_outlined
            | (CULLS_ITS_BACKS if item.kind.has_blas else BACKS_TO_PASS) * item.is_single_sided
            | INVERTED_HULL * (item in hulls)
            for item, use in zip(items, uses, strict=True)
        ]
        self.flags = np.array(flags, np.uint32)[owners]
        boxes = np.array([item.original.box for item in items]).reshape(-1, 2, 3)
        self.boxes = boxes[owners]  # in mesh space

    def cells(self) -> Iterator[Expr]:
        for item in self._items:
            yield item.render_from_mesh
            yield from (*local_rows(item), item.kind.parameters(item.original.object.shape))
        yield from (copies.original.render_from_mesh for copies, _ in self._copies)

    def place(self, rows: Array, values: Values) -> None:
        """Take the values of the cells. What is scaled to nothing is not visible."""
        rows, originals = np.split(rows, [_CELL_ROWS * len(self._items)])
        rows, records = rows.reshape(-1, _CELL_ROWS, 4)[self.owners], self.records
        self.matrices = to_matrices(rows[:, :4].reshape(-1, 16))
        inner = to_matrices(originals.reshape(-1, 16))
        for (copies, run), node_from_mesh in zip(self._copies, inner, strict=True):
            own, placed = slice(run.start, run.stop), copies.rows_at(values)
            self.matrices[own] = self.matrices[own] @ as_matrices(placed) @ node_from_mesh
            records["tint"][own] = placed[:, 3]
        self.visible = np.abs(np.linalg.det(self.matrices)) > 1e-45
        inverses = np.linalg.inv(np.where(self.visible[:, None, None], self.matrices, np.eye(4)))
        scale, offset, records["parameters"] = rows[:, 4:].swapaxes(0, 1)
        records["local_scale"], records["local_offset"] = scale[:, :3], offset[:, :3]
        records["flags"] = self.flags * self.visible
        records["render_from_mesh"] = self.matrices.swapaxes(1, 2)
        records["mesh_from_render"] = inverses.swapaxes(1, 2)
