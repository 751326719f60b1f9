"""Links in the terms of rays: render space, and float32."""

import zlib

import numpy as np

from enfilade.arrays import Array
from enfilade.extract.render_items import Frame
from enfilade.maths.operations import to_matrices
from enfilade.spaces.portal_links import THRESHOLD, PortalLink

ROWS_PER_LINK = 5


def margin(center: Array, half: Array, frame: Frame) -> float:
    """Metres from an opening at which a ray is surely off it, and off the wall on which it lies."""
    return float(2e-5 * half.max() + 2e-6 * np.abs(center - frame.origin).max())


def key(number: int) -> int:
    return zlib.crc32(str(number).encode())


def inward(link: PortalLink, frame: Frame) -> Array:
    """(3, 4): into a space where the link runs from −1 to 1, and z counts thresholds."""
    axes = (link.place[:3, :3] * frame.unit / np.append(link.half, THRESHOLD * link.half.min())).T
    return np.column_stack([axes, -axes @ frame.inward(link.center)])


def onward(link: PortalLink, here: Frame, there: Frame) -> Array:
    outward, arriving = (
        to_matrices(here.outer_from_inner.data),
        to_matrices(there.inner_from_outer.data),
    )
    return arriving @ link.onward @ outward


def rows(links: list[PortalLink], count: int, frame: Frame) -> Array:
    """For portals.wgsl: each link's matrix, its haze with a tolerance, and its key."""
    table = np.zeros((count, ROWS_PER_LINK, 4), np.float32)  # those that are shut stay zero
    for row, link in zip(table, links, strict=False):
        tolerance = margin(link.center, link.half, frame) / 2 / (THRESHOLD * link.half.min())
        row[:4] = [*inward(link, frame), (*link.haze, tolerance)]
        row.view(np.uint32)[4] = key(link.number)
    return table
