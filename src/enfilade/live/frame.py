"""A frame: all the views that one picture needs, in the order in which they must be drawn.

First come the snapshots of portals for the probes of the visitor's space, then the trees of the
flat mirrors that show portals, and last the camera's own tree. All are drawn into the same render
targets, from which the earlier ones are copied. It is portable Python, which the page runs too.
"""

from collections.abc import Callable, Mapping
from dataclasses import replace
from typing import Any

import numpy as np

from enfilade.arrays import Array
from enfilade.gpu.descriptors import RenderPass
from enfilade.live.executor import Executor
from enfilade.live.mirror_views import plan_reflections
from enfilade.live.program import CHILD, REFLECTED, ROOT
from enfilade.live.snapshots import looms_large
from enfilade.scene.camera import Pose
from enfilade.spaces.view_tree import ViewNode, ViewPlanner


class Frame:
    """Making one plans it, which asks the planner for each space that it shows.

    A frame that `is_exact` does not depend on those before it. Its snapshots follow the time if a
    portal looms large in one, and else are as at the last whole second. In any other frame, a
    snapshot of another space stands still from when it was taken.
    """

    def __init__(
        self,
        planner: ViewPlanner,
        executor_of: Callable[[int], Executor],
        values: Mapping[str, Any],
        pose: Pose,
        is_interactive: bool,
        is_exact: bool,
    ) -> None:
        self._planner, self._executor_of, self._values = planner, executor_of, values
        self._pose, self._is_interactive, self._is_exact = pose, is_interactive, is_exact
        self._root = planner.plan(pose)
        self._visitors: dict[int, Array] = {}
        self._reflections: list[ViewNode] = []
        self._snapshots: list[list[ViewNode]] = []  # for each probe, if they are to be taken
        if len(planner.links_of(pose.space)) > 0:
            self._reflections = plan_reflections(
                replace(planner, max_views=planner.max_views // 4),
                self._root,
                lambda seen_from: executor_of(seen_from.space).mirrors(values, seen_from.position),
                is_interactive,
            )
            self._plan_snapshots()

    def begin(self, space: int, visitor: Array) -> None:
        """Each space that it shows must be begun before it is drawn."""
        executor = self._executor_of(space)
        self._visitors[space] = visitor
        self._begin_at(self._values, [space])
        executor.snapshots.follow(self._planner.links_of(space))
        if self._is_exact and (space != self._pose.space or len(self._snapshots) > 0):
            executor.snapshots.forget()

    def draw(self) -> None:
        executor = self._executor_of(self._pose.space)
        if len(self._snapshots) > 0:
            seen = _spaces_in([view for views in self._snapshots for view in views])
            if executor.snapshots.follow_seconds:
                self._begin_at({**self._values, "time": self._values["time"] // 1}, seen)
            for probe, views in zip(executor.program.impostors, self._snapshots, strict=False):
                for layer, view in enumerate(views):
                    self._draw_aside(view, probe.keeping[layer])
            self._begin_at(self._values, seen)
            executor.snapshots.keep(self._snapshots)

        for number in range(len(self._reflections) - 1, -1, -1):
            view = self._reflections[number]
            keeping = self._executor_of(view.pose.space).program.mirrors.keeping[number]
            self._draw_aside(view, replace(keeping, scissor=view.scissor(self._planner.size, 0)))
        self._draw_tree(self._root)

    def _begin_at(self, values: Mapping[str, Any], spaces: list[int]) -> None:
        size, crop = self._planner.size, self._planner.crop
        for space in spaces:
            visitor = self._visitors[space]
            self._executor_of(space).begin_frame(values, visitor, size, crop, self._is_interactive)

    def _draw_tree(self, view: ViewNode) -> None:
        """Draw a view and all those below it. `stencil_portals.py` says what is in each half."""
        executor, has_children = self._executor_of(view.pose.space), len(view.children) > 0
        kind = REFLECTED if view.is_reflected else ROOT if view.entry is None else CHILD
        schedule = executor.program.schedules[kind][int(has_children)]
        executor.run(schedule.before, view)
        if has_children:
            for child in view.children:
                self._draw_tree(child)
            executor.run(schedule.after, view)

    def _draw_aside(self, view: ViewNode, keeping: RenderPass) -> None:
        """Draw a tree whose parent is not drawn, and keep its picture."""
        executor = self._executor_of(view.pose.space)
        executor.host.submit([executor.program.clearing])
        self._draw_tree(view)
        executor.host.submit([*executor.program.resolving, keeping])

    def _plan_snapshots(self) -> None:
        here = self._pose.space
        program, snapshots = self._executor_of(here).program, self._executor_of(here).snapshots
        if len(program.impostors) == 0:
            return
        # A slow player waits until the eye is at rest, unless it is redrawing its probes anyway.
        gaze = np.array([self._pose.position, self._pose.target])
        has_moved, snapshots.gaze = np.any(gaze != snapshots.gaze), gaze
        if self._is_interactive and has_moved and not program.is_animated:
            return
        snapshots.follow(self._planner.links_of(here))
        values = {**self._values, "visitor": self._pose.position}
        if snapshots.are_stale(self._planner, values, self._is_interactive):
            self._snapshots = snapshots.plan(self._planner, here, values)
            views = [view for views in self._snapshots for view in views]
            moving = [v for v in views if self._executor_of(v.pose.space).program.is_animated]
            snapshots.follow_time = any(
                view.pose.space == here or (self._is_exact and looms_large(view)) for view in moving
            )
            snapshots.follow_seconds = (
                self._is_exact and len(moving) > 0 and not snapshots.follow_time
            )


def _spaces_in(trees: list[ViewNode]) -> list[int]:
    return [view.pose.space for root in trees for view in root.views()]
