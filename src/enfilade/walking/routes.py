"""Path planning across a room's floor, by Dijkstra's algorithm on an occupancy grid.

In go two points on the floor. Obstacles are drawn into the grid as their bounding boxes, and its
distance transform makes the cells near them dear. Out comes the cheapest path, as a polyline.
"""

import numpy as np

from enfilade.arrays import Array, length
from enfilade.building.doors import opening_box
from enfilade.building.room import EYE_HEIGHT, Room
from enfilade.extract.bounding_boxes import object_boxes
from enfilade.spaces.portal_graph import PortalGraph

_CELL, _MAX_CELLS = 0.12, 300  # metres, and cells a side
_ELBOW_ROOM = 0.8


def route(graph: PortalGraph, space: int, start: Array, end: Array) -> Array:
    """(n, 3): points on the floor from one to another, clear of things where that can be."""
    from scipy.ndimage import distance_transform_edt
    from skimage.graph import route_through_array

    # Gather the boxes of all that stands within 6 m, from above the ankles to over the head.
    low = np.minimum(start, end) - (6, -0.3, 6)
    high = np.maximum(start, end) + (6, EYE_HEIGHT + 0.3, 6)
    cell = max(_CELL, float((high - low).max()) / _MAX_CELLS)
    triangles, scene = graph.obstacles(space).within(low, high), graph.scenes[space]
    still = np.stack([triangles.min(axis=1), triangles.max(axis=1)], axis=1)
    openings = [opening_box(each) for portal in scene.portals for each in (portal.a, portal.b)]
    moving = object_boxes(scene.nodes) if isinstance(scene, Room) else np.zeros((0, 2, 3))
    boxes = np.concatenate([still, moving, np.reshape(openings, (-1, 2, 3))])
    boxes = boxes[(boxes[:, 0, 1] < high[1]) & (boxes[:, 1, 1] > low[1])]

    def cells_of(points: Array) -> Array:
        return np.round((points.clip(low, high) - low)[..., ::2] / cell).astype(int)

    # Take the cheapest path over a grid, where it is dear to pass near a box, dearer to cross it.
    is_free = np.ones(cells_of(high) + 1, bool)
    for (x0, z0), (x1, z1) in np.unique(cells_of(boxes), axis=0):
        is_free[x0 : x1 + 1, z0 : z1 + 1] = False
    clearance = distance_transform_edt(is_free) * cell if not is_free.all() else is_free * np.inf
    costs = 1 + 30 * (1 - clearance / _ELBOW_ROOM).clip(0) ** 2 + 1000 * ~is_free
    cells = np.array(route_through_array(costs, cells_of(start), cells_of(end))[0])
    flat = low[::2] + cell * cells
    arc_lengths = np.append([0], length(np.diff(flat, axis=0)).cumsum())
    heights = np.interp(arc_lengths, arc_lengths[[0, -1]], (start[1], end[1]))
    return np.column_stack([flat[:, 0], heights, flat[:, 1]])
