"""The path tracer's table of light sources, which `sources.wgsl` reads.

A space is lit by its own lamps, emitters and sky, and by those at the ends of its routes through
portals (see `portal_routes`). The table starts with the listed routes, four rows each: the matrix
into the space at its end, and then where that space's block and the route's portals are, how many
portals there are, and the sum of their keys. One row says where the far lamps' routes are, and how
many. Then comes a *block* of sources for each space, this one's first; and last those routes, the
far lamps themselves, and all the portals.

A block starts with two rows of counts and offsets:

    lamps that are listed; the lamps; levels of the lamps' light tree; that tree
    levels of the emitters' light tree; that tree; the emitters; the sky, or 0
"""

from collections.abc import Callable, Mapping
from typing import Any

import numpy as np

from enfilade.arrays import Array, length, unit
from enfilade.geometry import dispatch
from enfilade.geometry.items import RenderMesh
from enfilade.geometry.kinds import KINDS
from enfilade.gpu.shaders import constants
from enfilade.scene.materials import varies_over_surface
from enfilade.shading.geometry import NORMAL
from enfilade.shading.lights import ROWS_PER_LAMP, SUN
from enfilade.spaces.portal_graph import PortalGraph
from enfilade.trace.acceleration import Geometry, geometry_of
from enfilade.trace.emitters import face_areas
from enfilade.trace.light_trees import light_tree, sky_pyramid
from enfilade.trace.portal_routes import LinksOf, Routes
from enfilade.trace.route_finding import MAX_FAR_LAMPS, Route
from enfilade.trace.world import World

MAX_LISTED = 8  # up to so many lamps are each weighed; more go in a tree
_EMITTER = np.dtype(  # as `load_emitter` reads it
    [
        *[(name, "f4", (3, 4)) for name in ("mesh_from_render", "render_from_mesh")],
        *[("radiance", "f4", 3), ("area", "f4"), ("parameters", "f4", 3), ("kind", "f4")],
        *[(name, "u4") for name in ("instance", "faces", "face_count", "is_plain")],
    ]
)


def _words(*numbers: int) -> Array:
    return np.array([numbers], np.uint32).view(np.float32)


class SourceBlock:
    """The sources of one space. What kinds and how many there are never changes."""

    def __init__(self, world: World) -> None:
        self._world = world
        fades = np.array([lamp.falloff and lamp.kind != SUN for lamp in world.lamps], bool)
        self.in_tree = fades & (len(fades) > MAX_LISTED) & (fades.sum() > 1)
        self.listed, self.has_lamp_tree = int((~self.in_tree).sum()), bool(self.in_tree.any())
        # An emissive plane or an endless field fills half the sky, and BSDF samples find it best.
        self._emitters = [n for n in world.emitters.instances if not world.items[n].is_endless]
        self.has_emitter_tree = len(self._emitters) > 1
        firsts = [run.start for item, run in world.emitters.runs if not item.is_endless]
        self.has_patterns = not all(map(self.is_plain, firsts))
        self.kinds = {world.items[n].kind for n in firsts}
        self.plain_kinds = {world.items[n].kind for n in filter(self.is_plain, firsts)}
        sky_inputs = {given.name for given in world.scene.sky_light.inputs}
        self.has_sky = bool(world.scene.environment) or "@direction" in sky_inputs
        self._sky: Array | None = None

    def is_plain(self, instance: int) -> bool:
        material = self._world.uses[instance].material
        is_even = not varies_over_surface(*material.parameters.values())
        is_implicit = self._world.items[instance].kind.is_implicit
        return is_even and not (is_implicit or material.is_see_through)

    def rows(self, values: Mapping[str, Any]) -> Array:
        """For a world that is up to date. Its instances are told their leaves."""
        lamps, lamp_tree = self._lamps()
        emitters, emitter_tree, faces = self._emitter_rows()
        sky = self._sky_rows(values) if self.has_sky else np.zeros((0, 4))
        parts = [lamps, lamp_tree, emitter_tree, emitters, faces, sky]
        starts = np.cumsum([2, *map(len, parts)]).tolist()
        emitters.reshape(-1).view(_EMITTER)["faces"] += starts[4]
        lamp_levels, levels = ((len(t) // 3).bit_length() - 1 for t in (lamp_tree, emitter_tree))
        header = [
            _words(self.listed, starts[0], lamp_levels, starts[1]),
            _words(levels, starts[2], starts[3], starts[5] * self.has_sky),
        ]
        return np.concatenate([*header, *parts], dtype=np.float32)

    def _lamps(self) -> tuple[Array, Array]:
        """Those that are listed, a dark one, and the leaves of the tree; and the tree."""
        lamps = self._world.lamp_rows.reshape(-1, ROWS_PER_LAMP, 4)[:, :4]
        dark, many = np.zeros((1, 4, 4)), lamps[self.in_tree]
        dark[0, 3, 1] = 1
        cones = (1 - many[:, 3, :2].mean(axis=1).clip(-1)) ** 0.5
        tree, leaves = light_tree(many[:, 0, :3], many[:, 0, 3], many[:, 2, :3].sum(axis=1) * cones)
        ordered = [lamps[~self.in_tree], dark, np.concatenate([many, dark])[leaves]]
        return np.concatenate(ordered).reshape(-1, 4), tree

    def _emitter_rows(self) -> tuple[Array, Array, Array]:
        """The emitters in the order of their light tree's leaves; that tree; and their faces."""
        world, instances = self._world, self._world.instances
        records = np.zeros(len(self._emitters) + 1, _EMITTER)  # the last is dark
        balls, faces = np.zeros((len(self._emitters), 5)), [np.zeros((0, 4))]
        known: dict[Geometry, tuple[int, int, float]] = {}
        numbers, first = np.searchsorted(world.emitters.instances, self._emitters), 0
        for item, run in world.emitters.runs:
            if item.is_endless:
                continue
            own, theirs = slice(first, first := first + len(run)), slice(run.start, run.stop)
            record, placed = records[own], instances.records[theirs]
            if geometry := geometry_of(item):
                if geometry not in known:
                    rows, area = self._face_rows(geometry)
                    known[geometry] = sum(map(len, faces)), len(rows) // 3, area
                    faces.append(rows)
                record["faces"], record["face_count"], record["area"] = known[geometry]
            record["is_plain"] = is_plain = self.is_plain(run.start)
            radiance = world.emitters.radiances[numbers[own.start]].clip(0)
            if not is_plain:  # its mean was only estimated
                radiance = np.full(3, radiance.max() or 1.0)
            shines = instances.visible[theirs] & ((record["area"] > 0) | (geometry is None))
            record["radiance"], record["instance"] = np.outer(shines, radiance), run
            record["parameters"] = placed["parameters"][:, :3]
            record["kind"] = KINDS.index(item.kind)
            for name in ("mesh_from_render", "render_from_mesh"):
                record[name] = placed[name].swapaxes(1, 2)[:, :3]
            # The light tree knows it as a ball with a power.
            matrices, box = instances.matrices[theirs, :3], instances.boxes[run.start]
            sides = np.ptp(box, axis=0) * length(matrices[..., :3].swapaxes(1, 2))
            balls[own, :3], balls[own, 3] = matrices @ (*box.mean(axis=0), 1), sides.max(axis=1) / 2
            balls[own, 4] = world.emitters.areas[numbers[own]] * radiance.sum() * shines
        tree, leaves = light_tree(balls[:, :3], balls[:, 3], balls[:, 4])
        used = np.flatnonzero(leaves >= 0)
        instances.records["emitter_leaf"] = 0
        instances.records["emitter_leaf"][np.array(self._emitters, int)[leaves[used]]] = used + 1
        return records[leaves].view(np.float32).reshape(-1, 4), tree, np.concatenate(faces)

    def _face_rows(self, geometry: Geometry) -> tuple[Array, float]:
        """For each face its corners, wound to face the front, with its CDF, its pmf and its number.

        Also the area of them all.
        """
        blas = self._world.bottom_level
        corners = blas.corners(geometry).astype(float)
        vectors = face_areas(geometry, corners)
        if isinstance(geometry, RenderMesh):
            normals = blas.meshes.corners(geometry, NORMAL).sum(axis=1)
            is_backwards = (unit(vectors[:, 0]) * normals).sum(axis=1) < 0
            corners[is_backwards] = corners[is_backwards, ::-1]
        areas = length(vectors).sum(axis=1)
        pmf = areas / max(areas.sum(), 1e-300)
        extras = np.column_stack([np.cumsum(pmf) - pmf, pmf + 1e-30, blas.spans[geometry]])
        return np.dstack([corners, extras]).reshape(-1, 4), float(areas.sum())

    def _sky_rows(self, values: Mapping[str, Any]) -> Array:
        sky_light, environment = self._world.scene.sky_light, self._world.scene.environment
        if self._sky is None or len(sky_light.inputs) > 1:
            self._sky = sky_pyramid(sky_light, environment, values)
        return self._sky


class Sources:
    """All that can light one space."""

    def __init__(
        self, graph: PortalGraph, space: int, block_of: Callable[[int], SourceBlock]
    ) -> None:
        self.routes = routes = Routes(graph, space)
        self.spaces = list(dict.fromkeys(map(routes.end_of, routes.listed)))
        self._far_rows = MAX_FAR_LAMPS * (8 + 3 * graph.depth) * routes.has_more
        blocks = [block_of(space) for space in self.spaces]
        # Only its own space's shader can sample an emitter that is not plain.
        kinds = blocks[0].kinds.union(*(block.plain_kinds for block in blocks))
        self.code = dispatch.emitters(kinds) + constants(
            ROUTE_COUNT=len(routes.listed),
            LONGEST_ROUTE=len(routes.listed[-1]),
            HAS_FAR_LAMPS=routes.has_more,
            MAX_LISTED_LAMPS=max(block.listed for block in blocks),
            HAS_LAMP_TREES=any(block.has_lamp_tree for block in blocks),
            HAS_EMITTER_TREES=any(block.has_emitter_tree for block in blocks),
            HAS_SKIES=any(block.has_sky for block in blocks),
            HAS_PATTERNED_EMITTERS=blocks[0].has_patterns,
        )

    def table(
        self, blocks: Mapping[int, Array], links_of: LinksOf, values: Mapping[str, Any]
    ) -> Array:
        """Its length is the same in every frame."""
        routes, finder = self.routes, self.routes.finder(links_of, values)
        listed = list(map(finder.placed, routes.listed))
        far = finder.far_lamps(listed) if routes.has_more else []
        sizes = [4 * len(routes.listed) + 1, *(len(blocks[space]) for space in self.spaces)]
        *starts, end = np.cumsum(sizes).tolist()
        first_far = -(-end // 4)  # as a route's index
        first_lamp = 4 * (first_far + len(far))
        portals = [np.zeros((0, 4), np.float32)]

        def packed(route: Route, sources: int) -> Array:
            first_portal = first_lamp + 4 * len(far) + sum(map(len, portals))
            portals.append(np.array(route.portals, np.float32).reshape(-1, 4))
            about = _words(sources, first_portal, len(route.portals), route.keys)
            return np.concatenate([route.there_from_here[:3].astype(np.float32), about])

        parts = [
            packed(route, starts[self.spaces.index(routes.end_of(numbers))])
            for route, numbers in zip(listed, routes.listed, strict=True)
        ]
        parts += [_words(first_far, len(far), 0, 0), *(blocks[space] for space in self.spaces)]
        parts += [np.zeros((4 * first_far - end, 4), np.float32)]
        parts += [packed(route, first_lamp + 4 * n) for n, (route, _) in enumerate(far)]
        parts += [lamp.astype(np.float32) for _, lamp in far]
        unused = self._far_rows - sum(8 + 3 * len(route.portals) for route, _ in far)
        return np.concatenate([*parts, *portals, np.zeros((unused, 4), np.float32)])
