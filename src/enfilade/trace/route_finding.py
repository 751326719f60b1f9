"""Where routes through portals lead at one moment, and which far lamps shine along them.

`portal_routes.py` says what a route is. This is portable Python, which a page runs too.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace

import numpy as np

from enfilade.arrays import Array, length
from enfilade.geometry.items import Frame
from enfilade.shading.lights import SUN
from enfilade.spaces import portal_rays
from enfilade.spaces.portal_links import PortalLink

MAX_FAR_LAMPS = 256  # the brightest
_MAX_ROUTES_SEARCHED = 2048
_CORNERS = np.array([(x, y, 0) for x in (-1, 1) for y in (-1, 1)], float)


@dataclass(frozen=True)
class Route:
    """A portal is the (3, 4) matrix into the frame in which it is a unit square."""

    end: int  # the space
    there_from_here: Array
    portals: list[Array]
    corners: list[Array]  # of each portal, as four homogeneous points
    keys: int  # the sum of theirs
    way_back: int | None  # the link that would undo its last


class RouteFinder:
    """`links_of` gives a space's portals that are open, and `lamps_in` four rows for each lamp."""

    def __init__(
        self,
        space: int,
        depth: int,
        links_of: Callable[[int], list[PortalLink]],
        frame_of: Callable[[int], Frame],
        lamps_in: Callable[[int], Array],
    ) -> None:
        self._space, self._depth = space, depth
        self._links_of, self._frame_of, self._lamps_in = links_of, frame_of, lamps_in

    def placed(self, numbers: Sequence[int]) -> Route:
        route = Route(self._space, np.eye(4), [], [], 0, None)
        for number in numbers:
            links = [link for link in self._links_of(route.end) if link.number == number]
            if not links:  # one that is shut is never met
                return replace(route, portals=[np.zeros((3, 4)) for _ in numbers])
            route = self._extended(route, links[0])
        return route

    def far_lamps(self, listed: Sequence[Route]) -> list[tuple[Route, Array]]:
        """The lamps that shine along routes longer than those listed, each with its route."""
        found = [
            (_brightness_through(route, lamp), route, lamp)
            for route in self._longer_routes(listed)
            for lamp in self._lamps_in(route.end)
        ]
        shining = sorted([each for each in found if each[0] > 0], key=lambda each: -each[0])
        return [(route, lamp) for _, route, lamp in shining[:MAX_FAR_LAMPS]]

    def _extended(self, route: Route, link: PortalLink) -> Route:
        here, so_far = self._frame_of(route.end), route.there_from_here
        portal = portal_rays.inward(link, here) @ so_far
        halves = np.array([link.half[0], link.half[1], 0])
        points = (
            (_CORNERS * halves) @ link.place[:3, :3].T + link.center - here.origin
        ) / here.unit
        corners = np.array([[x, y, z, 1] for x, y, z in points]) @ _undone(so_far).T
        return Route(
            link.to,
            portal_rays.onward(link, here, self._frame_of(link.to)) @ so_far,
            [*route.portals, portal],
            [*route.corners, corners],
            (route.keys + portal_rays.link_key(link.number)) % 2**32,
            link.number ^ 1,
        )

    def _longer_routes(self, listed: Sequence[Route]) -> list[Route]:
        """Shortest first, and only those in which each portal is behind all that come before it."""
        longest = len(listed[-1].portals)
        routes = [route for route in listed if len(route.corners) == longest]
        first = len(routes)
        for route in routes:  # which grows meanwhile
            if len(route.portals) >= self._depth or len(routes) - first >= _MAX_ROUTES_SEARCHED:
                break
            for link in self._links_of(route.end):
                if link.number != route.way_back:
                    longer = self._extended(route, link)
                    corners, plane = longer.corners[-1], longer.portals[-1][2]
                    is_behind = all((corners @ each[2] < 0).any() for each in route.portals)
                    if is_behind and all((each @ plane > 0).any() for each in route.corners):
                        routes.append(longer)
        return routes[first:]


def _undone(matrix: Array) -> Array:
    """The inverse of a matrix that turns, moves, and scales evenly."""
    linear = matrix[:3, :3].T / (matrix[0, :3] @ matrix[0, :3])
    return np.array([*np.column_stack([linear, -(linear @ matrix[:3, 3])]), [0, 0, 0, 1]])


def _brightness_through(route: Route, lamp: Array) -> float:
    """About what a lamp gives the first portal; or 0 if it cannot shine through them all."""
    is_sun, radius = lamp[1, 3] == SUN, lamp[0, 3]
    source = np.array([*-lamp[1, :3], 0] if is_sun else [*lamp[0, :3], 1])
    source = _undone(route.there_from_here) @ source
    if any(portal[2] @ source >= 0 for portal in route.portals):
        return 0.0

    # Project each portal's corners from the lamp on to the first. Their boxes must overlap.
    first = route.portals[0]
    apex, units = first @ source, length(first[:, :3])
    low, high, depth = np.array([-1, -1]), np.array([1, 1]), 0.0
    for points in route.corners:
        corners = points @ first.T
        towards = source[3] * corners - apex
        if (towards[:, 2] > 0).all():  # one that reaches behind the lamp bounds nothing
            image = (corners - towards * corners[:, 2:] / towards[:, 2:])[:, :2]
            low, high = np.maximum(low, image.min(axis=0)), np.minimum(high, image.max(axis=0))
            depth = max(depth, np.abs(corners[:, 2]).max())
    # A lamp that has a size gets through a little further. A sun's size is an angle.
    reach = depth / units[2] if is_sun else 1
    if (low - high > 4 * radius * reach * units[:2]).any():
        return 0.0
    fades = lamp[2, 3] and not is_sun
    return float(lamp[2, :3].sum() / (((apex / units) ** 2).sum() if fades else 1))
