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
from enfilade.live.program import CHILD, REFLECTED, ROOT, Program
from enfilade.live.snapshots import looms_large
from enfilade.scene.camera import Pose
from enfilade.spaces.view_tree import ViewNode, ViewPlanner


class Frame:
    """Making one plans it, which asks the planner for each space that it shows.

    A frame that `is_exact` does not depend on those before it. Its snapshots follow the time if a
    portal looms large in one, or shows a `Series`. Otherwise they are as at the last whole second,
    with the visitor at the probe. In any other frame, a snapshot of another space stands still.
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
        self._begin_at(space, self._values, visitor)
        executor.snapshots.follow(self._planner.links_of(space))
        if self._is_exact and (space != self._pose.space or len(self._snapshots) > 0):
            executor.snapshots.forget()

    def draw(self) -> None:
        if len(self._snapshots) > 0:
            self._take_snapshots()
        for number in range(len(self._reflections) - 1, -1, -1):
            view = self._reflections[number]
            keeping = self._executor_of(view.pose.space).program.mirrors.keeping[number]
            self._draw_aside(view, replace(keeping, scissor=view.scissor(self._planner.size, 0)))
        self._draw_tree(self._root)

    def _begin_at(self, space: int, values: Mapping[str, Any], visitor: Array) -> None:
        size, crop = self._planner.size, self._planner.crop
        self._executor_of(space).begin_frame(values, visitor, size, crop, self._is_interactive)

    def _take_snapshots(self) -> None:
        executor = self._executor_of(self._pose.space)
        last_second = {**self._values, "time": self._values["time"] // 1}
        for probe, trees in zip(executor.program.impostors, self._snapshots, strict=False):
            for layer, tree in enumerate(trees):
                eyes = [view.pose for view in tree.views() if executor.snapshots.follow_seconds]
                for eye in eyes:
                    self._begin_at(eye.space, last_second, eye.position)
                self._draw_aside(tree, probe.keeping[layer])
                for eye in eyes:
                    self._begin_at(eye.space, self._values, self._visitors[eye.space])
        executor.snapshots.keep(self._snapshots)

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
            trees = [tree for trees in self._snapshots for tree in trees]
            snapshots.follow_time = any(self._must_follow_time(tree) for tree in trees)
            snapshots.follow_seconds = (
                self._is_exact
                and not snapshots.follow_time
                and any(self._can_change(tree) for tree in trees)
            )
            if self._is_exact:
                snapshots.watch_portals(self._planner, [tree.pose.space for tree in trees])

    def _programs_in(self, snapshot: ViewNode) -> list[Program]:
        return [self._executor_of(view.pose.space).program for view in snapshot.views()]

    def _can_change(self, snapshot: ViewNode) -> bool:
        return any(each.is_animated or each.follows_visitor for each in self._programs_in(snapshot))

    def _must_follow_time(self, snapshot: ViewNode) -> bool:
        programs = self._programs_in(snapshot)
        if snapshot.pose.space == self._pose.space and programs[0].is_animated:
            return True
        is_noticed = self._can_change(snapshot) and looms_large(snapshot)
        return self._is_exact and (is_noticed or any(each.has_series for each in programs))
