"""Gates in the terms of rays: render space, and float32."""

import zlib

import numpy as np

from enfilade.arrays import Array
from enfilade.building.gates import THRESHOLD, Gate
from enfilade.maths.operations import to_matrices
from enfilade.scene.items import Frame

ROWS_PER_GATE = 5


def margin(center: Array, half: Array, frame: Frame) -> float:
    """Metres from an opening at which a ray is surely off it, and off the wall on which it lies."""
    return float(2e-5 * half.max() + 2e-6 * np.abs(center - frame.origin).max())


def key(number: int) -> int:
    return zlib.crc32(str(number).encode())


def inward(gate: Gate, frame: Frame) -> Array:
    """(3, 4): into a space where the gate runs from −1 to 1, and z counts thresholds."""
    axes = (gate.place[:3, :3] * frame.unit / np.append(gate.half, THRESHOLD * gate.half.min())).T
    return np.column_stack([axes, -axes @ frame.inward(gate.center)])


def onward(gate: Gate, here: Frame, there: Frame) -> Array:
    outward, arriving = (
        to_matrices(here.outer_from_inner.data),
        to_matrices(there.inner_from_outer.data),
    )
    return arriving @ gate.onward @ outward


def rows(gates: list[Gate], count: int, frame: Frame) -> Array:
    """For portals.wgsl: each gate's matrix, its haze with a tolerance, and its key."""
    table = np.zeros((count, ROWS_PER_GATE, 4), np.float32)  # those that are shut stay zero
    for row, gate in zip(table, gates, strict=False):
        tolerance = margin(gate.center, gate.half, frame) / 2 / (THRESHOLD * gate.half.min())
        row[:4] = [*inward(gate, frame), (*gate.haze, tolerance)]
        row.view(np.uint32)[4] = key(gate.number)
    return table
