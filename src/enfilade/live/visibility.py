"""What the host works out for each view: frustum culling, level of detail, and depth sorting.

A view and some bounding volumes go in. Out come the clusters to draw, each at its level of detail,
and the order in which to draw blended objects. It is portable Python, which the page runs too.
"""

import numpy as np

from enfilade.arrays import Array, length
from enfilade.live.program import Blending, Bounds
from enfilade.spaces.view_tree import ViewNode

CULLED, COARSE, FINE = -1, 0, 1
FINEST_TRIANGLE = 4.5  # pixels wide: in the window, narrower ones give way to the coarse level
BACK_ONLY, FRONT_ONLY = 1, 2  # as in instances.wgsl


def levels_of_detail(bounds: Bounds, rows: Array, view: ViewNode, height: int) -> list[int]:
    """For each cluster. `rows` are those of `bounds.boxes`. With a picture's `height` of 0 pixels,
    all that is in view is fine.
    """
    levels = [CULLED for _ in bounds.widths]
    if len(rows) == 0:
        return levels
    # The axis-aligned bounding box (AABB) round each box.
    firsts = 4 * np.arange(len(bounds.owners))
    x_axes, y_axes, z_axes, centers = [rows[firsts + column, :3] for column in range(4)]
    halves = np.abs(x_axes) + np.abs(y_axes) + np.abs(z_axes)

    # It is outside the frustum if even its farthest corner is behind one of the planes.
    matrix, eye = view.projection.clip_from_render, view.projection.eye
    planes = np.array([*view.side_planes(), matrix[2]])
    normals = planes[:, :3].T
    heights = np.min(centers @ normals + halves @ np.abs(normals) + planes[:, 3], axis=1).tolist()

    # How large a pixel is where the box is nearest to the eye.
    pixels = np.zeros(len(centers))
    if height > 0:
        gaps = np.maximum(np.abs(centers - eye[:3]) - halves, 0)
        distances = length(gaps) if eye[3] != 0 else pixels + 1
        pixels = 2 * distances / (height * length(matrix[1, :3]))

    for box, cluster in enumerate(bounds.owners):
        if not heights[box] < 0:  # which keeps a box whose place is not a number
            is_coarse = bounds.widths[cluster] < FINEST_TRIANGLE * pixels[box]
            levels[cluster] = max(levels[cluster], COARSE if is_coarse else FINE)
    return levels


def back_to_front(blending: Blending, balls: Array, eye: Array) -> tuple[Array, list[list[int]]]:
    """Sort the back and the front faces of blended objects, as in the painter's algorithm.

    It returns their instance records in order, and each run's batch, first instance and count.
    """
    centers, radii = balls[:, :3], balls[:, 3]
    # d² − r² orders separate balls exactly, and d² + r² puts a ball's back behind its contents.
    depths = length(centers - eye[:3]) ** 2 if eye[3] != 0 else -(centers @ eye[:3])
    reaches = radii**2 if eye[3] != 0 else radii
    backs, fronts = depths + reaches, depths - reaches
    if blending.are_apart:
        backs = fronts = fronts if eye[3] != 0 else depths
    order = np.argsort(-np.concatenate([backs, fronts]), kind="stable")

    sides = np.where(order < len(balls), BACK_ONLY, FRONT_ONLY)
    objects = order % len(balls)
    ordered = blending.records[objects] + sides[:, None] * np.array([0, 0, 1, 0])
    batches = blending.batches[objects]
    changes = np.flatnonzero(batches[1:] != batches[:-1]) + 1
    starts = [0, *changes.tolist(), len(order)]
    runs = [[int(batches[at]), at, starts[n + 1] - at] for n, at in enumerate(starts[:-1])]
    return ordered, runs
