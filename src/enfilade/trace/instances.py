"""The table of instances that `instances.wgsl` reads: one record for each render item.

What never changes is written once. The matrices and parameters are expressions, which `cells` hands
to a `Table`; `place` takes their values for a frame.
"""

from collections.abc import Collection, Iterator, Sequence

import numpy as np

from enfilade.arrays import Array
from enfilade.geometry.items import RenderItem
from enfilade.maths.expression import Expr
from enfilade.maths.operations import to_matrices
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
    ]
)
CULLS_ITS_BACKS, BACKS_TO_PASS, INVERTED_HULL = 256, 512, 1024
CASTER, LENS = 2048, 4096
BAKED = 8192
CELL_ROWS = 7  # for each item: a matrix, the local scale and offset, and the parameters


class Instances:
    def __init__(
        self,
        items: Sequence[RenderItem],
        uses: Sequence[MaterialSlot],
        hulls: Collection[RenderItem],
    ) -> None:
        self._items = items
        self.records = np.zeros(len(items), INSTANCE)
        self.records["family"] = [use.family for use in uses]
        self.records["material_row"] = [use.row for use in uses]
        self.records["depth_bias"] = [item.depth_bias for item in items]
        flags = [
            VISIBLE
            | CASTS_SHADOWS * (item.object.shadows and item not in hulls)
            | SEE_THROUGH * use.material.is_see_through
            | OUTLINED * use.material.is_outlined
            | (CULLS_ITS_BACKS if item.kind.has_blas else BACKS_TO_PASS) * item.is_single_sided
            | INVERTED_HULL * (item in hulls)
            for item, use in zip(items, uses, strict=True)
        ]
        self.flags = np.array(flags, np.uint32)
        self.boxes = np.array([item.box for item in items]).reshape(-1, 2, 3)  # in mesh space

    def cells(self) -> Iterator[Expr]:
        for item in self._items:
            yield item.render_from_mesh
            yield from (*local_rows(item), item.kind.parameters(item.object.shape))

    def place(self, rows: Array) -> None:
        """Take the values of the cells. What is scaled to nothing is not visible."""
        rows, records = rows.reshape(-1, CELL_ROWS, 4), self.records
        self.matrices = to_matrices(rows[:, :4].reshape(-1, 16))
        self.visible = np.abs(np.linalg.det(self.matrices)) > 1e-45
        inverses = np.linalg.inv(np.where(self.visible[:, None, None], self.matrices, np.eye(4)))
        scale, offset, records["parameters"] = rows[:, 4:].swapaxes(0, 1)
        records["local_scale"], records["local_offset"] = scale[:, :3], offset[:, :3]
        records["flags"] = self.flags * self.visible
        records["render_from_mesh"] = self.matrices.swapaxes(1, 2)
        records["mesh_from_render"] = inverses.swapaxes(1, 2)
