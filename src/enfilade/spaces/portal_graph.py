"""The portal graph: a scene as every renderer takes it, with one or more spaces and their links.

In goes a scene, with or without portals. For any space, out come its `render_scene`, its `links` at
a moment, and its `obstacles`; and for any moment, the `camera` to draw from. `Topology` numbers the
spaces and links, `Assembly` builds each space, and `Traversal` moves eyes among them. This module
joins the three, by evaluating the scene's expressions for `Traversal`.
"""

from collections.abc import Container
from dataclasses import replace
from typing import Any

import numpy as np

from enfilade import maths
from enfilade.arrays import Array
from enfilade.building import shell
from enfilade.extract.obstacles import Obstacles
from enfilade.extract.render_scene import checked_finite
from enfilade.extract.setbacks import Occluders
from enfilade.maths.expression import Expr
from enfilade.maths.table import Table
from enfilade.maths.tape import Tape, Values, record
from enfilade.scene import motion
from enfilade.scene.camera import Pose
from enfilade.scene.scene import Scene
from enfilade.spaces.assembly import Assembly
from enfilade.spaces.camera_paths import Course
from enfilade.spaces.portal_links import LINK_ROWS, PortalLink, link_cells, links_from
from enfilade.spaces.topology import once_per_space
from enfilade.spaces.traversal import Traversal

_HORIZONS = (1200.0, 36_000.0)  # seconds for which a camera is followed: the least and the most


class PortalGraph(Assembly, Traversal):
    """`is_physical` leaves out the lamps that only stand in for the sky."""

    def __init__(
        self, scene: Scene, aspect: float, depth: int | None = None, *, is_physical: bool = False
    ) -> None:
        Assembly.__init__(self, scene, aspect, is_physical)
        Traversal.__init__(self)
        self.depth = depth or scene.portal_depth
        self.closed: set[int] = set()
        self.ready: Container[int] = range(len(self.scenes))  # a window has only some, at first
        # The last links of each space, after the inputs and the rows that they came from.
        self._links: dict[int, tuple[list[Any], Array, list[PortalLink]]] = {}

    def values(self, time: float, changes: Values) -> dict[str, Any]:
        """Of every input but the visitor."""
        return {**motion.setting_values(self.scene.settings, changes), "time": time}

    def camera(self, values: Values, space: int | None = None) -> Pose:
        """The pose to draw from: the scene's camera, wherever portals have carried it.

        Given a space, it is that space's own view instead: its camera, as if there were no portals.
        """
        if space is None:
            return self.cleared(self.carried_camera(values, self.start), values, self._aspect)
        return self.cleared(self.own_camera(values, space), values, self._aspect)

    def own_camera(self, values: Values, space: int) -> Pose:
        return replace(self.render_scene(space).pose(values), space=space)

    def camera_positions(self, space: int, batch: Values, count: int) -> Array:
        course = self.course(space)
        assert course
        return np.broadcast_to(course.path.run(batch)[0], (count, 3))

    def links(self, space: int, values: Values) -> list[PortalLink]:
        inputs = [np.ravel(values[name]).tolist() for name in self.inputs_of_links(space)]
        known = self._links.get(space)
        if known and known[0] == inputs:
            return known[2]
        rows = checked_finite(self.table(space).evaluate(values), values)
        if known and np.array_equal(rows, known[1]):
            links = known[2]
        else:
            links = links_from(rows.reshape(-1, LINK_ROWS, 4))
        self._links[space] = inputs, rows, links
        return links

    def link_rows(self, space: int, batch: Values, count: int) -> Array:
        table, shape = self.table(space), (len(self.link_numbers(space)), LINK_ROWS, 4)
        rows = self._link_tape(space).run_joined(batch) if table.families else table.fixed
        return np.broadcast_to(rows.reshape(-1, *shape), (count, *shape))

    @once_per_space
    def inputs_of_links(self, space: int) -> set[str]:
        return {name for family in self.table(space).families for name in family.tape.inputs}

    @once_per_space
    def table(self, space: int) -> Table:
        """The rows of each link that leads out of a space."""
        return Table.of(self._link_cells(space))

    @once_per_space
    def _link_tape(self, space: int) -> Tape:
        """The same, in a form that can be run for many moments at once."""
        return record(self._link_cells(space))

    def _link_cells(self, space: int) -> list[Expr]:
        cells, ends = [], self._openings
        for n, to in zip(self.link_numbers(space), self.neighbours(space), strict=True):
            cells += link_cells(n, ends[n], ends[n ^ 1], to, shell.haze(self.scenes[to]))
        return cells

    @once_per_space
    def course(self, space: int) -> Course | None:
        if not (own := self._openings_in(space)):
            return None
        render_scene = self.render_scene(space)
        position = render_scene.camera_position
        inputs = position.inputs.union(*(each.inputs for each in self._openings))
        # A key puts an opening somewhere else at once, so its variables sweep it over nothing.
        moving = {given for given in inputs if given.is_slider or given.name == "time"}
        if not position.inputs and not any(moving & each.inputs for each in own):
            return None
        moving |= position.inputs
        moments = [render_scene.start | {"time": time} for time in motion.SOON]
        halves = motion.sample([maths.vec4(each.half, 0, 0) for each in own], moments)[..., :2]
        view = render_scene.view_scale * render_scene.frame.unit
        size = min(float(np.nan_to_num(halves).min(axis=-1).max()), view)
        return Course(
            record([position]),
            sorted(given.name for given in inputs),
            {name: value for name, value, *_ in sorted(moving) if value is not None},
            tolerance=0.02 * (size if size > 0 else view),
            horizon=float(np.clip(self.scene.duration or 0, *_HORIZONS)),
        )

    def occluders(self, space: int) -> Occluders | None:
        is_needed = any(camera.orthographic for camera in self._cameras)
        return self.render_scene(space).occluders if is_needed else None

    @once_per_space
    def obstacles(self, space: int) -> Obstacles:
        render_scene = self.render_scene(space)
        pose = render_scene.pose(render_scene.start)
        nodes = [*self.scenes[space].nodes, *self._shell(space)]
        return Obstacles(nodes, self.values(0, {}), pose.target, pose.distance)

    def can_enter(self, space: int) -> bool:
        return space in self.ready and space not in self.closed
