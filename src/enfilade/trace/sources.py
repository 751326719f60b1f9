"""The table of light sources that `sources.wgsl` and `next_event.wgsl` read.

It starts with the *places*, four rows each: the matrix into that place's space, and then where its
block and its links are, how many links there are, and the sum of their keys. Then come the blocks,
this space's first; and last the links on the way to each place, as matrices into their own spaces.

A block starts with two rows of counts and offsets:

    lamps that are listed; the lamps; levels of the lamps' tree; that tree
    levels of the glowing objects' tree; that tree; those objects; the sky, or 0
"""

from collections.abc import Callable, Mapping
from typing import Any

import numpy as np

from enfilade.arrays import Array, length, unit
from enfilade.gpu.shaders import constants
from enfilade.maths.tape import evaluate
from enfilade.shading.lights import ROWS_PER_LAMP, SUN
from enfilade.spaces import portal_rays as portal_rays
from enfilade.spaces.portal_graph import PortalGraph
from enfilade.spaces.portal_links import PortalLink
from enfilade.trace.light_trees import (
    SKY_SIDE,
    in_equal_cells,
    light_tree,
    sky_directions,
    sky_pyramid,
)
from enfilade.trace.world import World

MOST_LISTED = 8  # up to so many lamps are each weighed; more go in a tree
MOST_ROUTES = 6  # unless the portals of this space alone lead to more


def _words(*numbers: int) -> Array:
    return np.array([numbers], np.uint32).view(np.float32)


class Block:
    """The sources of one space. What kinds and how many there are never changes."""

    def __init__(self, world: World) -> None:
        self._world = world
        fades = np.array([lamp.falloff and lamp.kind != SUN for lamp in world.lamps], bool)
        self._in_tree = fades & (len(fades) > MOST_LISTED) & (fades.sum() > 1)
        self.listed, self.has_lamp_tree = int((~self._in_tree).sum()), bool(self._in_tree.any())
        # A glowing plane or an endless field fills half the sky, and bounced rays find it best.
        self._glows = [n for n in world.emitters.instances if not world.items[n].is_endless]
        self.has_glow_tree = len(self._glows) > 1
        self.has_meshes = any(world.is_mesh(n) for n in self._glows)
        self.has_balls = not all(world.is_mesh(n) for n in self._glows)
        self.has_patterns = not all(map(self._is_plain, self._glows))
        self.has_sky = bool(world.render_scene.environment) or any(
            given.name == "@direction" for given in world.render_scene.sky_light.inputs
        )
        self._sky: Array | None = None

    def _is_plain(self, instance: int) -> bool:
        material = self._world.uses[instance].material
        inputs = (given for value in material.parameters.values() for given in value.inputs)
        is_even = not any(given.name.startswith("s.") for given in inputs)
        return is_even and not (self._world.items[instance].part or material.is_see_through)

    def rows(self, values: Mapping[str, Any]) -> Array:
        """For a world that is up to date. Its instances are told their leaves."""
        lamps, lamp_tree = self._lamps()
        glows, glow_tree, triangles = self._glowing()
        sky = self._sky_rows(values) if self.has_sky else np.zeros((0, 4))
        parts = [
            part.astype(np.float32, copy=False)
            for part in (lamps, lamp_tree, glow_tree, glows, triangles, sky)
        ]
        starts = np.cumsum([2, *map(len, parts)]).tolist()
        glows.view(np.uint32)[7::8, 1] += starts[4]
        lamp_levels, glow_levels = ((len(t) // 3).bit_length() - 1 for t in (lamp_tree, glow_tree))
        header = [
            _words(self.listed, starts[0], lamp_levels, starts[1]),
            _words(glow_levels, starts[2], starts[3], starts[5] * self.has_sky),
        ]
        return np.concatenate([*header, *parts])

    def _lamps(self) -> tuple[Array, Array]:
        """Those that are listed, a dark one, and the leaves of the tree; and the tree."""
        lamps = self._world.lamp_rows.reshape(-1, ROWS_PER_LAMP, 4)[:, :4]
        dark, many = np.zeros((1, 4, 4)), lamps[self._in_tree]
        dark[0, 3, 1] = 1
        cones = (1 - many[:, 3, :2].mean(axis=1).clip(-1)) ** 0.5
        tree, leaves = light_tree(many[:, 0, :3], many[:, 0, 3], many[:, 2, :3].sum(axis=1) * cones)
        ordered = [lamps[~self._in_tree], dark, np.concatenate([many, dark])[leaves]]
        return np.concatenate(ordered).reshape(-1, 4), tree

    def _glowing(self) -> tuple[Array, Array, Array]:
        """Eight rows for each glowing object; their tree; and three rows for each triangle."""
        world = self._world
        records = np.zeros((len(self._glows) + 1, 8, 4), np.float32)
        balls, triangles = np.zeros((len(self._glows), 5)), [np.zeros((0, 4))]
        known: dict[Any, tuple[int, int, float]] = {}
        radiances = dict(zip(world.emitters.instances, world.radiances, strict=True))
        for number, instance in enumerate(self._glows):
            item, placed = world.items[instance], world.instances[instance]
            first, count, size = 0, 0, 3**0.5 if item.part else 1.0
            if world.is_mesh(instance):
                if item.solid not in known:
                    rows, area = self._triangles(instance)
                    known[item.solid] = sum(map(len, triangles)), len(rows) // 3, area
                    triangles.append(rows)
                first, count, size = known[item.solid]
            matrix, is_shown = placed["render_from_mesh"].T[:3].astype(float), placed["flags"] > 0
            radiance = radiances[instance].clip(0) * is_shown * (size > 0)
            if not self._is_plain(instance):  # its mean was only estimated
                radiance = np.full(3, radiance.max() or 1.0) * is_shown
            about = _words(instance, first, count, self._is_plain(instance))
            records[number, :7] = [*placed["mesh_from_render"].T[:3], *matrix, (*radiance, size)]
            records[number, 7:] = about
            sides = length(matrix[:, :3].T)
            halves, scale = np.ptp(item.box, axis=0) * sides / 2, np.sort(sides)[1:].prod()
            area = size * scale if count else 4 * np.pi * scale
            center = matrix @ (*item.box.mean(axis=0), 1)
            balls[number] = (*center, halves.max(), area * radiance.sum())
        tree, leaves = light_tree(balls[:, :3], balls[:, 3], balls[:, 4])
        # An instance has its leaf, plus one, in a spare word.
        used = np.flatnonzero(leaves >= 0)
        world.instances["local_offset"][:, 3] = 0
        world.instances["local_offset"][np.array(self._glows, int)[leaves[used]], 3] = used + 1
        return records[leaves].reshape(-1, 4), tree, np.concatenate(triangles)

    def _triangles(self, instance: int) -> tuple[Array, float]:
        """Corners that face the front, with the share of area before, its own, and its number."""
        trees, solid = self._world.trees, self._world.items[instance].solid
        assert solid
        span, corners = trees.geometry.spans[solid], trees.corners(solid).astype(float)
        vectors = np.cross(corners[:, 1] - corners[:, 0], corners[:, 2] - corners[:, 0]) / 2
        normals = trees.geometry.vertices[trees.faces(solid), 1, :3]
        is_backwards = (unit(vectors) * normals.sum(axis=1)).sum(axis=1) < 0
        corners[is_backwards] = corners[is_backwards, ::-1]
        areas = length(vectors)
        shares = areas / max(areas.sum(), 1e-300)
        extras = np.column_stack([np.cumsum(shares) - shares, shares + 1e-30, span])
        return np.dstack([corners, extras]).reshape(-1, 4), float(areas.sum())

    def _sky_rows(self, values: Mapping[str, Any]) -> Array:
        render_scene = self._world.render_scene
        if self._sky is None or len(render_scene.sky_light.inputs) > 1:
            if environment := render_scene.environment:
                cells = in_equal_cells(environment.turned_brightness())
                cells *= evaluate(
                    render_scene.sky_light, {**values, "@environment": (1, 1, 1)}
                ).max()
            else:
                around = {**values, "@direction": sky_directions(2 * SKY_SIDE)}
                fine = (
                    np.nan_to_num(evaluate(render_scene.sky_light, around), posinf=0)
                    .clip(0)
                    .mean(axis=-1)
                )
                cells = fine.reshape(SKY_SIDE, 2, SKY_SIDE, 2).mean(axis=(1, 3))
            self._sky = sky_pyramid(cells + 1e-30)
        return self._sky


class Sources:
    """All that can light one space. Each *way* is the numbers of some links, one behind another."""

    def __init__(self, graph: PortalGraph, space: int, block_of: Callable[[int], Block]) -> None:
        self._graph, self._space = graph, space
        self._ways: list[tuple[int, ...]] = [()]
        deepest = self._ways[:]
        while len(deepest[0]) < graph.depth:
            deeper = [
                (*way, number)
                for way in deepest
                for number in graph.link_numbers(self._end_of(way))
                if not way or number != way[-1] ^ 1
            ]
            if not deeper or (deepest[0] and len(self._ways) + len(deeper) > MOST_ROUTES):
                break
            self._ways += deeper
            deepest = deeper
        self.spaces = list(dict.fromkeys(map(self._end_of, self._ways)))
        blocks = [block_of(space) for space in self.spaces]
        self.switches: dict[str, Any] = {
            "ROUTE_COUNT": len(self._ways),
            "LONGEST_ROUTE": len(self._ways[-1]),
            "MOST_LISTED_LAMPS": max(block.listed for block in blocks),
            "HAS_LAMP_TREES": any(block.has_lamp_tree for block in blocks),
            "HAS_EMITTER_TREES": any(block.has_glow_tree for block in blocks),
            "HAS_MESH_EMITTERS": any(block.has_meshes for block in blocks),
            "HAS_SPHERE_EMITTERS": any(block.has_balls for block in blocks),
            "HAS_SKIES": any(block.has_sky for block in blocks),
            "HAS_PATTERNED_EMITTERS": blocks[0].has_patterns,
            "EMITTER_KIND_COUNT": int(any(b.has_meshes or b.has_balls for b in blocks)),
        }
        self.code = constants(**self.switches)

    def _end_of(self, way: tuple[int, ...]) -> int:
        return self._graph.space_of(way[-1] ^ 1) if way else self._space

    def table(
        self, blocks: Mapping[int, Array], links_of: Callable[[int], list[PortalLink]]
    ) -> Array:
        sizes = [4 * len(self._ways), *(len(blocks[space]) for space in self.spaces)]
        *starts, first_link = np.cumsum(sizes).tolist()
        places, link_rows = [], [np.zeros((0, 4), np.float32)]
        for way in self._ways:
            space, matrix, keys = self._space, np.eye(4), 0
            rows = np.zeros((len(way), 3, 4))  # a link that is shut is never met
            for row, number in zip(rows, way, strict=True):
                link = next((link for link in links_of(space) if link.number == number), None)
                if link is None:
                    break
                here, there = (self._graph.render_scene(n).frame for n in (space, link.to))
                row[:] = portal_rays.inward(link, here) @ matrix
                matrix = portal_rays.onward(link, here, there) @ matrix
                space, keys = link.to, (keys + portal_rays.key(number)) % 2**32
            block = starts[self.spaces.index(self._end_of(way))]
            about = _words(block, first_link + sum(map(len, link_rows)), len(way), keys)
            places += [matrix[:3].astype(np.float32), about]
            link_rows.append(rows.reshape(-1, 4).astype(np.float32))
        return np.concatenate([*places, *(blocks[space] for space in self.spaces), *link_rows])
