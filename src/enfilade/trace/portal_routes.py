"""Routes through portals, along which the path tracer aims at the lights of other spaces.

A *route* is a sequence of portals, each seen through the one before. Their number grows
exponentially with their length, so only the shortest few are *listed*, and tried from every point.
Emitters and skies beyond those are still found by bounced rays, but lamps are not. So each frame
finds the *far lamps*: those that really do shine through all the portals of a longer route.
"""

from collections.abc import Callable, Iterator, Mapping
from functools import cache
from itertools import islice
from typing import Any, NamedTuple

import numpy as np

from enfilade.arrays import Array, length
from enfilade.maths.table import Table
from enfilade.shading.lights import ROWS_PER_LAMP, SUN, lamps
from enfilade.spaces import portal_rays
from enfilade.spaces.portal_graph import PortalGraph
from enfilade.spaces.portal_links import PortalLink

MAX_LISTED_ROUTES = 6  # unless the portals of one space alone lead to more
MAX_FAR_LAMPS = 256  # the brightest
_MAX_ROUTES_SEARCHED = 2048
_CORNERS = np.array([(x, y, 0, 1) for x in (-1, 1) for y in (-1, 1)], float)

LinksOf = Callable[[int], list[PortalLink]]  # a space's portals that are open at the moment


class Route(NamedTuple):
    """At one moment. A portal is the matrix into the frame in which it is a unit square."""

    end: int  # the space
    there_from_here: Array
    portals: Array  # (n, 3, 4)
    keys: int  # the sum of theirs
    way_back: int | None  # the link that would undo its last


class Routes:
    """From one space. `listed` holds the numbers of each route's links; the first is empty."""

    def __init__(self, graph: PortalGraph, space: int) -> None:
        self._graph, self._space = graph, space
        self.listed: list[tuple[int, ...]] = [()]
        self.has_more = False
        deepest = self.listed[:]
        while len(deepest[0]) < graph.depth:
            deeper = [
                (*route, number)
                for route in deepest
                for number in graph.link_numbers(self.end_of(route))
                if not route or number != route[-1] ^ 1
            ]
            # Routes through one portal are all kept, however many. Longer ones must fit the limit.
            self.has_more = bool(deepest[0]) and len(self.listed) + len(deeper) > MAX_LISTED_ROUTES
            if not deeper or self.has_more:
                self.has_more &= bool(deeper)
                break
            self.listed += deeper
            deepest = deeper
        self._lamp_tables = cache(lambda n: _lamp_table(graph, n))

    def end_of(self, numbers: tuple[int, ...]) -> int:
        """A portal's two links are numbered 2n and 2n + 1."""
        return self._graph.space_of(numbers[-1] ^ 1) if numbers else self._space

    def placed(self, numbers: tuple[int, ...], links_of: LinksOf) -> Route:
        route = Route(self._space, np.eye(4), np.zeros((0, 3, 4)), 0, None)
        for number in numbers:
            link = next((link for link in links_of(route.end) if link.number == number), None)
            if link is None:  # one that is shut is never met
                return route._replace(portals=np.zeros((len(numbers), 3, 4)))
            route = self._extended(route, link)
        return route

    def _extended(self, route: Route, link: PortalLink) -> Route:
        here, there = (self._graph.render_scene(n).frame for n in (route.end, link.to))
        portal = portal_rays.inward(link, here) @ route.there_from_here
        onward = portal_rays.onward(link, here, there) @ route.there_from_here
        keys = (route.keys + portal_rays.key(link.number)) % 2**32
        return Route(link.to, onward, np.append(route.portals, [portal], 0), keys, link.number ^ 1)

    def far_lamps(self, links_of: LinksOf, values: Mapping[str, Any]) -> list[tuple[Route, Array]]:
        """Each with its route, and the four rows that say what it is."""

        @cache
        def lamps_in(space: int) -> Array:
            start = self._graph.render_scene(space).start
            rows = self._lamp_tables(space).evaluate({**start, **values})
            return rows.reshape(-1, ROWS_PER_LAMP, 4)[:, :4]

        found = []
        for route in islice(self._longer_routes(links_of), _MAX_ROUTES_SEARCHED):
            for lamp in lamps_in(route.end):
                if (brightness := _brightness_through(route, lamp)) > 0:
                    found.append((brightness, route, lamp))
        found.sort(key=lambda each: -each[0])
        return [(route, lamp) for _, route, lamp in found[:MAX_FAR_LAMPS]]

    def _longer_routes(self, links_of: LinksOf) -> Iterator[Route]:
        """Shortest first, and only those in which each portal is behind all that come before it."""
        longest = len(self.listed[-1])
        routes = [self.placed(each, links_of) for each in self.listed if len(each) == longest]
        routes = [route for route in routes if route.portals.any()]
        for route in routes:  # which grows meanwhile
            for link in links_of(route.end) if len(route.portals) < self._graph.depth else ():
                longer = self._extended(route, link)
                corners = _corners(longer.portals)
                is_behind = (corners[-1] @ route.portals[:, 2].T < 0).any(axis=0).all()
                faces_us = (corners[:-1] @ longer.portals[-1, 2] > 0).any(axis=1).all()
                if link.number != route.way_back and is_behind and faces_us:
                    routes.append(longer)
                    yield longer


def _lamp_table(graph: PortalGraph, space: int) -> Table:
    return Table.of(row for lamp in lamps(graph.render_scene(space)) for row in lamp.rows())


def _corners(portals: Array) -> Array:
    """(n, 4, 4): those of each portal, as homogeneous points."""
    square = np.append(portals, np.broadcast_to((0, 0, 0, 1), (len(portals), 1, 4)), axis=1)
    return _CORNERS @ np.linalg.inv(square).swapaxes(1, 2)


def _brightness_through(route: Route, lamp: Array) -> float:
    """About what a lamp gives the first portal; or 0 if it cannot shine through them all."""
    is_sun, radius = lamp[1, 3] == SUN, lamp[0, 3]
    source = np.append(-lamp[1, :3], 0) if is_sun else np.append(lamp[0, :3], 1)
    source = np.linalg.solve(route.there_from_here, source)
    if (route.portals[:, 2] @ source >= 0).any():
        return 0.0

    # Project each portal's corners from the lamp on to the first. Their boxes must overlap.
    first = route.portals[0]
    corners, apex = _corners(route.portals) @ first.T, first @ source
    towards = source[3] * corners - apex
    is_ahead = (towards[..., 2] > 0).all(axis=1)  # one that reaches behind the lamp bounds nothing
    corners, towards = corners[is_ahead], towards[is_ahead]
    images = (corners - towards * corners[..., 2:] / towards[..., 2:])[..., :2]
    gaps = images.min(axis=1).max(axis=0, initial=-1) - images.max(axis=1).min(axis=0, initial=1)
    # A lamp that has a size gets through a little further. A sun's size is an angle.
    units = length(first[:, :3])
    reach = np.abs(corners[..., 2]).max(initial=0) / units[2] if is_sun else 1
    if (gaps > 4 * radius * reach * units[:2]).any():
        return 0.0
    fades = lamp[2, 3] and not is_sun
    return float(lamp[2, :3].sum() / (((apex / units) ** 2).sum() if fades else 1))
