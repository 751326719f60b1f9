"""Portals in flat mirrors. A mirror that shows one gets a view tree of its own.

The tree's root is the camera's image in the mirror, with an oblique near plane in the glass. It is
an ordinary view but for being flipped from left to right, so the ordinary programs draw it, and all
that is seen through its portals. That is done ahead of the frame, and the picture is kept until the
mirror needs it. A frame's view tree goes in, and out come those of its mirrors, and of theirs.
It is portable Python, which the page runs too.
"""

from collections.abc import Callable
from dataclasses import dataclass, replace

import numpy as np

from enfilade.arrays import Array, unit
from enfilade.scene.camera import Pose
from enfilade.spaces.portal_links import PortalLink
from enfilade.spaces.projection import plane_through
from enfilade.spaces.view_tree import ScreenPortal, ViewNode, ViewPlanner, clip_polygon

MAX_REFLECTIONS = 12  # in a frame; any more mirrors show what is behind their portals
INTERACTIVE_REFLECTIONS = 2  # for a slow player while it moves
UNSEEN = -1  # in place of a reflection's number, for the mirror that a view looks out of
_CORNERS = np.array([(-1, -1), (1, -1), (1, 1), (-1, 1)])
_FLIP = np.diag([-1.0, 1, 1, 1])


@dataclass(frozen=True, eq=False)
class _Image:
    parent: ViewNode
    mirror: int  # among those of the parent's space
    view: ViewNode
    area: float
    planner: ViewPlanner
    is_faint: bool


def plan_reflections(
    planner: ViewPlanner,
    root: ViewNode,
    mirrors_of: Callable[[Pose], list[Array]],
    is_interactive: bool,
) -> list[ViewNode]:
    """The roots of the trees. Each may show those that come after it."""
    most = INTERACTIVE_REFLECTIONS if is_interactive else MAX_REFLECTIONS
    roots: list[ViewNode] = []
    waiting = _images_in(root, planner, mirrors_of)
    while len(waiting) > 0 and len(roots) < most:
        # Take the largest first, so that if there are too many the smallest go.
        waiting = sorted(waiting, key=lambda image: -image.area)
        image, waiting = waiting[0], waiting[1:]
        if not (is_interactive and image.is_faint):  # then a portal's haze will do
            image.planner.grow(image.view)
        image.parent.reflections[image.mirror] = len(roots)
        image.view.reflections[image.mirror] = UNSEEN
        roots.append(image.view)
        waiting.extend(_images_in(image.view, image.planner, mirrors_of))
    return roots


def _images_in(
    root: ViewNode, planner: ViewPlanner, mirrors_of: Callable[[Pose], list[Array]]
) -> list[_Image]:
    """Each mirror that shows a portal, in each view of a tree."""
    flipped, images = replace(planner, crop=_FLIP @ planner.crop @ _FLIP), []
    for parent in root.views():
        for number, mirror in enumerate(mirrors_of(parent.pose)):
            view = _view_in(mirror, parent, flipped)
            if view is not None and len(view.portals) > 0:
                images.append(_Image(parent, number, view, view.area, flipped, mirror[2, 3] > 0))
    return images


def _view_in(mirror: Array, view: ViewNode, planner: ViewPlanner) -> ViewNode | None:
    """None if the view does not see the mirror, whose rows are `PlanarReflection.slab`."""
    # Take the face of the slab that is towards the eye.
    space, projection, sides = view.space, view.projection, mirror[1:, :3]
    normal = unit(np.cross(sides[0], sides[1]))
    normal = normal * np.sign(plane_through(mirror[0, :3], normal) @ projection.eye)
    center = mirror[0, :3] + mirror[0, 3] * normal

    # Find the rectangle that it fills on the screen, widened by its blur, and flip that.
    polygon = np.array([[*corner, 1] for corner in center + _CORNERS @ sides])
    for plane in [*view.side_planes(), *projection.front_planes]:
        polygon = clip_polygon(polygon, plane)
    if len(polygon) == 0 or not plane_through(center, normal) @ projection.eye > 0:
        return None
    clip = polygon @ (_FLIP @ projection.clip_from_render).T
    points = np.array([point[:2] / max(point[3], 1e-30) for point in clip])
    margin = mirror[1, 3] + 4 / np.array(planner.size)
    bounds = np.array([np.min(points, axis=0) - margin, np.max(points, axis=0) + margin])
    bounds = np.clip(bounds, -1, 1)

    # The mirror is then a portal, which carries each point to minus its height above the face.
    center = space.origin + space.unit * center
    reflection = np.eye(4) - 2 * np.array([*normal, 0])[:, None] * plane_through(center, normal)
    pose = view.pose.carried(reflection, view.pose.space)
    across = unit(sides[0])
    place = np.array([[*across, 0], [*np.cross(normal, across), 0], [*normal, 0], [*center, 1]]).T
    half = np.zeros(2) + 0.1 * pose.distance  # by which the face's own depth is judged
    link = PortalLink(UNSEEN, place, half, pose.space, place, 1, np.zeros(3))
    corners = [[bounds[x, 0], bounds[y, 1], 0] for x, y in ((0, 0), (1, 0), (1, 1), (0, 1))]
    triangles = np.array([corners[n] for n in (0, 1, 2, 0, 2, 3)])
    image = planner.root(pose, bounds, ScreenPortal(link, view, triangles, bounds, 0, 0))
    image.level, image.is_reflected = view.level, True
    planner.find_portals(image)
    return image
