"""The view tree: the camera's view at the root, and a child for each portal that a view can see.

A child's camera is its parent's, carried through the portal, and its frustum is narrowed to the
portal's rectangle on the screen (portal culling, after Luebke and Georges, 1995). A pose goes in.
Out comes each view's projection, and its portals as triangles on the screen, ready for the stencil.
This module and `projection.py` are portable Python, which the page runs too.
"""

from collections.abc import Callable
from dataclasses import dataclass, field

import numpy as np

from enfilade.arrays import Array, length
from enfilade.scene.camera import Pose
from enfilade.spaces.portal_links import PortalLink, portal_visibility
from enfilade.spaces.projection import Projection, RenderSpace, projection_for

MAX_PORTALS = 4096  # on the screen, in all of a frame's views
PORTAL_DEPTH_BIAS = 1e-3  # of a portal's distance, so that it hides the wall on which it lies
NEAR_OVER_DISTANCE = 0.02  # the farthest that the near plane may be, over the distance to a portal


@dataclass(eq=False)
class ScreenPortal:
    """A portal as its parent view sees it."""

    link: PortalLink
    parent: "ViewNode"
    triangles: Array  # (vertices, 3): x and y from −1 to 1, and depth
    bounds: Array  # (2, 2): the low and the high corner of the rectangle round them
    area: float  # of that rectangle
    fade: float  # how much of the link's haze covers the view through it


@dataclass(eq=False)
class ViewNode:
    pose: Pose
    space: RenderSpace
    projection: Projection
    bounds: Array  # (2, 2): the low and the high corner of the part of the screen that it fills
    entry: ScreenPortal | None  # the portal that it is seen through
    depth: int  # in the tree, which is also its value in the stencil
    level: float  # the same, but continuous as one steps through a portal, for fading
    is_reflected: bool = False  # whether it is seen in a mirror
    portals: list[ScreenPortal] = field(default_factory=list)
    children: list["ViewNode"] = field(default_factory=list)
    reflections: dict[int, int] = field(default_factory=dict)  # see `live/mirror_views.py`

    @property
    def area(self) -> float:
        """Of its bounds. That of the whole screen is 4."""
        width, height = self.bounds[1] - self.bounds[0]
        return width * height

    def views(self) -> list["ViewNode"]:
        """Itself, and all those below it."""
        return [self, *[view for child in self.children for view in child.views()]]

    def side_planes(self) -> list[Array]:
        """The left, right, bottom and top of its frustum, facing inwards, in render space."""
        x, y, _, w = self.projection.clip_from_render
        low, high = self.bounds
        return [x - low[0] * w, high[0] * w - x, y - low[1] * w, high[1] * w - y]

    def scissor(self, size: tuple[int, int], margin: float | None) -> tuple[int, ...] | None:
        """Its bounds and a margin round them, as left, top, width and height in pixels."""
        if margin is None or self.entry is None:
            return None
        low = np.clip(self.bounds[0] - margin, -1, 1) / 2
        high = np.clip(self.bounds[1] + margin, -1, 1) / 2
        left, top = np.floor(np.array([0.5 + low[0], 0.5 - high[1]]) * size)
        right, bottom = np.ceil(np.array([0.5 + high[0], 0.5 - low[1]]) * size)
        return int(left), int(top), int(right - left), int(bottom - top)

    def portal_vertices(self) -> list[list[float]]:
        """Those of its entry, and then of its own portals: position, haze and fade."""
        portals = self.portals if self.entry is None else [self.entry, *self.portals]
        return [
            [*vertex, *portal.link.haze.tolist(), portal.fade]
            for portal in portals
            for vertex in portal.triangles.tolist()
        ]


@dataclass(frozen=True)
class ViewPlanner:
    space_of: Callable[[int], RenderSpace | None]  # None for a space that is not ready
    links_of: Callable[[int], list[PortalLink]]
    max_depth: int
    max_views: int
    size: tuple[int, int]
    aspect: float
    crop: Array

    def plan(self, pose: Pose) -> ViewNode:
        root = self.root(pose, np.array([[-1.0, -1], [1, 1]]), None)
        self.find_portals(root)
        self.grow(root)
        return root

    def root(self, pose: Pose, bounds: Array, entry: ScreenPortal | None) -> ViewNode:
        """The first view of a tree, whose portals are yet to be found."""
        space = self.space_of(pose.space)
        assert space is not None
        # A space's near plane suits its own camera, which may look at things far larger than a
        # doorway. Round a portal it must suit whoever fits through.
        max_near = min([np.inf, *[max_near_for(link, pose) for link in self.links_of(pose.space)]])
        link, depth = (None, 0) if entry is None else (entry.link, 1)
        projection = projection_for(pose, space, self.aspect, self.crop, link, max_near)
        return ViewNode(pose, space, projection, bounds, entry, depth, 0)

    def grow(self, root: ViewNode) -> None:
        """Look through the largest portal first, so that if there are too many the smallest go."""
        waiting, view_count, portal_count = root.portals, 1, len(root.portals)
        while len(waiting) > 0 and view_count < self.max_views:
            waiting = sorted(waiting, key=lambda portal: -portal.area)
            child, waiting = self.look_through(waiting[0]), waiting[1:]
            if child is not None:
                if portal_count < MAX_PORTALS:
                    self.find_portals(child)
                waiting.extend(child.portals)
                view_count += 1
                portal_count += len(child.portals)

    def find_portals(self, view: ViewNode) -> None:
        for link in self.links_of(view.pose.space):
            self.find_portal(view, link)

    def find_portal(self, view: ViewNode, link: PortalLink) -> None:
        triangles = portal_triangles(link, view)
        if len(triangles) > 0:
            low, high = np.min(triangles[:, :2], axis=0), np.max(triangles[:, :2], axis=0)
            width, height = high - low
            bounds = np.array([low, high])
            view.portals.append(ScreenPortal(link, view, triangles, bounds, width * height, 1))

    def look_through(self, portal: ScreenPortal) -> ViewNode | None:
        """Add the view through a portal, unless it has faded out or its space is not ready."""
        link, parent = portal.link, portal.parent
        level = parent.level + 1 if parent.depth > 0 else link.first_level(parent.pose)
        visibility = portal_visibility(level, self.max_depth)
        space = self.space_of(link.to) if visibility > 0 else None
        if space is None:
            return None
        portal.fade = 1 - visibility / portal_visibility(parent.level, self.max_depth)
        pose = parent.pose.carried(link.exit_from_entry, link.to)
        max_near = max_near_for(link, parent.pose) * link.growth
        projection = projection_for(pose, space, self.aspect, self.crop, link, max_near)
        pixel = 2 / np.array(self.size)
        bounds = np.clip(portal.bounds + np.array([-pixel, pixel]), -1, 1)
        child = ViewNode(pose, space, projection, bounds, portal, parent.depth + 1, level)
        child.is_reflected = parent.is_reflected
        parent.children.append(child)
        return child


def max_near_for(link: PortalLink, pose: Pose) -> float:
    return NEAR_OVER_DISTANCE * max(float(length(link.center - pose.position)), link.half.min())


def portal_triangles(link: PortalLink, view: ViewNode) -> Array:
    """A portal on the screen. Clipping it here, in float64, lets the eye be on its very plane."""
    pose, space, projection = view.pose, view.space, view.projection
    is_perspective = pose.height is None
    is_ahead = (pose.target - pose.position) @ link.normal < 0
    if not (link.faces(pose.position) if is_perspective else is_ahead):
        return np.array([])

    # An eye on the portal's plane would see it edge on, so the portal is kept a hair's breadth off.
    height = link.to_local(pose.position)[2] if is_perspective else np.inf
    corners = link.corners() - max(1e-7 * link.half[1] - height, 0) * link.normal

    # Clip it to the view's frustum.
    polygon = np.array([[*corner, 1] for corner in (corners - space.origin) / space.unit])
    for plane in [*view.side_planes(), *projection.front_planes]:
        polygon = clip_polygon(polygon, plane)
    if len(polygon) == 0:
        return polygon

    # Bias it towards the eye. Rounding moves a large wall, and the near plane as that wall sees it.
    eye, clip_plane = projection.eye, projection.clip_from_render[2]
    slack = space.rounding / (abs(height) / space.unit + 1.1 * space.rounding + 1e-30)
    if is_perspective:
        to_eye = eye - polygon
    else:
        to_eye = np.array([eye * -(point @ clip_plane) / (eye @ clip_plane) for point in polygon])
    clip = (polygon + (PORTAL_DEPTH_BIAS + slack) * to_eye) @ projection.clip_from_render.T
    offset = np.array([0, 0, space.rounding * length(clip_plane[:3])])
    points = np.array([(point[:3] - offset) / point[3] for point in clip])

    # What is nearer than the near plane must not be cut off: it is given that plane's depth.
    parts = [clip_polygon(points, np.array([0, 0, side])) for side in (1, -1)]
    fans = [part[i] for part in parts for n in range(1, len(part) - 1) for i in (0, n, n + 1)]
    return np.clip(np.array(fans), (-1, -1, 0), 1) if len(fans) > 0 else np.array([])


def clip_polygon(polygon: Array, plane: Array) -> Array:
    """The part of a convex polygon that is in front of a plane (Sutherland and Hodgman, 1974)."""
    heights = (polygon @ plane).tolist() if len(polygon) > 0 else []
    if all(height > 0 for height in heights):
        return polygon
    corners = []
    for n in range(len(polygon)):
        last = n - 1  # which for the first corner is the last
        if (heights[last] > 0) != (heights[n] > 0):
            along = heights[last] / (heights[last] - heights[n])
            corners.append(polygon[last] + along * (polygon[n] - polygon[last]))
        if heights[n] > 0:
            corners.append(polygon[n])
    return np.array(corners)
