"""Routes through portals, along which the path tracer aims at the lights of other spaces.

A *route* is a sequence of portals, each seen through the one before. Their number grows
exponentially with their length, so only the shortest few are *listed*, and tried from every point.
Emitters and skies beyond those are still found by bounced rays, but lamps are not. So each frame
finds the *far lamps*: those that really do shine through all the portals of a longer route.
"""

from collections.abc import Callable, Mapping
from functools import cache
from typing import Any

from enfilade.arrays import Array
from enfilade.geometry.items import Frame
from enfilade.maths.table import Table
from enfilade.shading.lights import ROWS_PER_LAMP, lamps
from enfilade.spaces.portal_graph import PortalGraph
from enfilade.spaces.portal_links import PortalLink
from enfilade.trace.route_finding import RouteFinder

MAX_LISTED_ROUTES = 6  # unless the portals of one space alone lead to more

LinksOf = Callable[[int], list[PortalLink]]  # a space's portals that are open at the moment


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
        self._lamp_tables = cache(lambda n: lamp_table(graph, n))

    def end_of(self, numbers: tuple[int, ...]) -> int:
        """A portal's two links are numbered 2n and 2n + 1."""
        return self._graph.space_of(numbers[-1] ^ 1) if numbers else self._space

    def finder(self, links_of: LinksOf, values: Mapping[str, Any]) -> RouteFinder:
        graph = self._graph

        @cache
        def lamps_in(space: int) -> Array:
            rows = self._lamp_tables(space).evaluate({**graph.render_scene(space).start, **values})
            return rows.reshape(-1, ROWS_PER_LAMP, 4)[:, :4]

        def frame_of(space: int) -> Frame:
            return graph.render_scene(space).frame

        return RouteFinder(self._space, graph.depth, links_of, frame_of, lamps_in)


def lamp_table(graph: PortalGraph, space: int) -> Table:
    return Table.of(row for lamp in lamps(graph.render_scene(space)) for row in lamp.rows())
