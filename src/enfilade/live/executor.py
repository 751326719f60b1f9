"""The interpreter of a compiled render graph, for the window and, translated, for the page.

Given a view and a list of tasks, it writes the view's inputs, skips each task that is fresh or not
needed, fills in the placeholders of the rest, and hands their commands to the GPU's runner.
"""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from enfilade.arrays import Array
from enfilade.gpu.descriptors import Bundle, Command, Draw, Reference
from enfilade.live.host import Host
from enfilade.live.mirror_views import UNSEEN
from enfilade.live.program import (
    CROP,
    INTERACTIVE,
    SNAPSHOTS,
    BlendedDraws,
    Blending,
    ClusterDraws,
    GraphCommand,
    PeeledPasses,
    Playback,
    PortalDraw,
    Program,
    Task,
    Upload,
    ViewDraw,
    ViewPass,
)
from enfilade.live.snapshots import Snapshots
from enfilade.live.time_slicing import TimeSlicer
from enfilade.live.visibility import CULLED, back_to_front, levels_of_detail
from enfilade.spaces.view_tree import ViewNode


class Executor:
    """Runs one space's program, and remembers what it need not run again."""

    def __init__(self, program: Program, host: Host) -> None:
        self.program = program
        self.host, self._slicer = host, TimeSlicer()
        self.snapshots = Snapshots(program, host)
        self._written: dict[str, Any] = {name: np.nan for name, _ in program.inputs.places.items()}
        # A clock ticks for each view. A task is stale if an input has changed since it last ran.
        self._clock = 0
        self._changed_at: dict[str, int] = {}
        self._ran_at: dict[int, int] = {}
        self._runs: list[list[int]] = []  # of blended objects: batch, first instance and count

    def begin_frame(
        self,
        values: Mapping[str, Any],
        visitor: Array,
        size: tuple[int, int],
        crop: Array,
        is_interactive: bool,
    ) -> None:
        """`values` has the time and the settings. `visitor` is where the eye is in this space."""
        values = {**values, "visitor": visitor, INTERACTIVE: is_interactive}
        values[CROP] = crop[0, 0], crop[1, 1], crop[0, 3], crop[1, 3]
        values["@anchor"] = self.host.run_tape(self.program.anchor, values)[0]
        self._values, self._size, self._is_interactive = values, size, is_interactive
        self._boxes = self.host.run_table(self.program.bounds.boxes, values)

    def forget(self, names: Sequence[str]) -> None:
        """Another has written these inputs, and run what depends on them."""
        self._written |= dict([(name, np.nan) for name in names if name in self._written])  # noqa: C404

    def mirrors(self, values: Mapping[str, Any], visitor: Array) -> list[Array]:
        """The rows of each flat mirror, if the space has portals."""
        count, slabs = len(self.program.mirrors.showing), self.program.mirrors.slabs
        rows = self.host.run_table(slabs, {**values, "visitor": visitor}) if count else np.zeros(0)
        return [rows[3 * n : 3 * n + 3] for n in range(count)]

    def run(self, tasks: Sequence[Task], view: ViewNode) -> None:
        self.begin_view(view)
        due = [task for task in tasks if self._is_stale(task) and self._is_needed(task)]
        if self._is_interactive and view.area < 4:
            due = self._slicer.slice(due, self._ran_at, view.area / 4)
        self.host.submit([command for task in due for command in self.commands_of(task)])

    def begin_view(self, view: ViewNode) -> None:
        program, projection = self.program, view.projection
        self._values = self._values | {
            "@clip_from_render": np.ravel(projection.clip_from_render.T),
            "@clip_plane": projection.clip_from_render[2],
            "@eye": projection.eye,
            "@depth_scale": projection.depth_scale,
            "@exit": projection.exit_plane,
            "@insets": np.ravel(1 + view.bounds * np.array([[1], [-1]])),
            "@is_reflection": np.array([0, int(view.is_reflected)]),
            SNAPSHOTS: self.snapshots.version,
        }
        self._clock += 1
        for name, old in self._written.items():
            new = self._values[name]
            if new is not old and np.any(new != old):
                self._written[name], self._changed_at[name] = new, self._clock
        if any(time == self._clock for _, time in self._changed_at.items()):
            self.host.write_inputs(program.inputs, self._values)

        self._view, self._portal_vertices = view, view.portal_vertices()
        if self._portal_vertices:
            self.host.write_floats(program.portal_vertices, self._portal_vertices)
        height = self._size[1] if self._is_interactive else 0
        self.levels = levels_of_detail(program.bounds, self._boxes, view, height)

    def commands_of(self, task: Task) -> list[Command]:
        """Do the host's part of a task, and return the GPU's."""
        self._ran_at[task.number] = self._clock
        commands: list[Command] = []
        for command in [each for given in self._given(task) for each in self._chosen(given)]:
            if isinstance(command, Upload):
                rows = self.host.run_table(command.table, self._values)
                self.host.write_floats(command.buffer, rows)
            elif isinstance(command, Playback):
                self.host.play(command, self._values)
            elif isinstance(command, Blending):
                balls = self.host.run_table(command.balls, self._values)
                records, self._runs = back_to_front(command, balls, self._view.projection.eye)
                self.host.write_integers(command.buffer, records)
            elif isinstance(command, ViewPass):
                draws = [draw for item in command.draws for draw in self._filled_in(item)]
                scissor = self._view.scissor(self._size, command.margin)
                commands.append(replace(command.attachments, draws=(*draws,), scissor=scissor))
            else:
                commands.append(command)
        return commands

    def _given(self, task: Task) -> Sequence[GraphCommand]:
        """A mirror that shows a portal has had its picture drawn ahead."""
        if task.mirror is None or task.mirror not in self._view.reflections:
            return task.commands
        number = self._view.reflections[task.mirror]
        return [] if number == UNSEEN else [self.program.mirrors.showing[task.mirror][number]]

    def _chosen(self, command: GraphCommand) -> Sequence[Any]:
        if not isinstance(command, PeeledPasses):
            return [command]
        if not self._is_needed(command):
            return []
        return command.interactive if self._is_interactive else command.passes

    def _is_stale(self, task: Task) -> bool:
        if task.inputs is None or task.number not in self._ran_at:
            return True
        return any(self._changed_at.get(n, 0) > self._ran_at[task.number] for n in task.inputs)

    def _is_needed(self, task: Task | PeeledPasses) -> bool:
        return task.clusters is None or any(self.levels[n] != CULLED for n in task.clusters)

    def _filled_in(self, item: ViewDraw) -> list[Draw | Bundle | Reference]:
        if isinstance(item, Reference):
            return [replace(item, value=self._view.depth + item.value)]
        if isinstance(item, ClusterDraws):
            level = self.levels[item.cluster]
            return [] if level == CULLED else [item.draws[level]]
        if isinstance(item, BlendedDraws):
            runs = [(item.draws[batch], first, count) for batch, first, count in self._runs]
            return [replace(draw, first_instance=at, instances=n) for draw, at, n in runs if draw]
        if isinstance(item, PortalDraw):
            split = len(self._view.entry.triangles) if self._view.entry else 0
            first, end = (0, split) if item.is_entry else (split, len(self._portal_vertices))
            return [replace(item.draw, first=first, count=end - first)] if end > first else []
        return [item]
