"""The player draws a frame: it plans the view tree, and runs a program for each view in it.

A pose and the values of the scene's inputs go in, and the picture is left in the render targets.
The player knows nothing of materials or lights. `player.js` is the same for the page.
"""

from collections.abc import Callable, Iterator, Mapping
from dataclasses import replace
from functools import cache
from typing import Any

import numpy as np

from enfilade.arrays import Array
from enfilade.gpu.descriptors import Command, RenderPass, View
from enfilade.gpu.runner import Runner
from enfilade.live.compiler import compile_scene
from enfilade.live.executor import Executor
from enfilade.live.frame import Frame
from enfilade.live.host import Host
from enfilade.live.program import Program
from enfilade.live.render_graph import draws_in
from enfilade.live.targets import RenderTargets
from enfilade.live.visibility import COARSE
from enfilade.scene.camera import Pose
from enfilade.spaces.portal_graph import PortalGraph
from enfilade.spaces.projection import RenderSpace
from enfilade.spaces.view_tree import ViewPlanner

WHOLE_PICTURE = np.eye(4)
MAX_VIEWS = 1024
_ONE_PIXEL = (0, 0, 1, 1)  # a scissor, for what is drawn only to have its shaders compiled


class Player:
    """`program_of` gives a space's program, or None while it is not ready. By default they are
    compiled as they come into view.
    """

    def __init__(
        self,
        graph: PortalGraph,
        targets: RenderTargets,
        program_of: Callable[[int], Program | None] | None = None,
    ) -> None:
        self.graph, self.targets = graph, targets
        self.runner = Runner()
        compiled = cache(lambda space: compile_scene(graph.render_scene(space), targets))
        self._program_of = program_of or compiled
        self._executors: dict[int, Executor] = {}
        self.visible_spaces: set[int] = set()  # the spaces that the last frame showed
        self.awaited: set[int] = set()  # and those that it would have, had they been ready

    def forget(self, space: int) -> None:
        self._executors.pop(space, None)

    def draw(
        self,
        values: Mapping[str, Any],
        pose: Pose,
        size: tuple[int, int],
        *,
        aspect: float | None = None,
        crop: Array = WHOLE_PICTURE,
        is_interactive: bool = False,
        max_views: int = MAX_VIEWS,
    ) -> None:
        """`values` has the time and the settings. The pose's own space must be ready.

        With fewer than `MAX_VIEWS` it is a frame of a window, and may depend on those before it.
        """
        graph, aspect = self.graph, aspect or size[0] / size[1]
        self.visible_spaces, self.awaited = set(), set()
        links_of = cache(lambda space: graph.links(space, values))
        planner = ViewPlanner(
            self._render_space, links_of, graph.depth, max_views, size, aspect, crop
        )
        executor_of, is_exact = self._executors.__getitem__, max_views >= MAX_VIEWS
        frame = Frame(planner, executor_of, values, pose, is_interactive, is_exact)

        is_alone = len(self.visible_spaces) == 1
        visitors = {pose.space: pose.position} if is_alone else graph.visitors(pose, values)
        for space in sorted(self.visible_spaces):
            frame.begin(space, visitors[space])
        self.runner.resize(size)
        frame.draw()

    def warm_up(self, space: int, program: Program, values: Mapping[str, Any]) -> Iterator[None]:
        """Have the driver compile a program's shaders, by running it a little at a time, out of
        sight. Each step is submitted, and not waited for. The shadow maps and probes are kept.
        """
        pose, executor = self.graph.camera(values, space), Executor(program, Host(self.runner))
        planner = ViewPlanner(lambda _: program.space, lambda _: [], 1, 1, (1, 1), 1, WHOLE_PICTURE)
        executor.begin_frame(values, pose.position, (1, 1), WHOLE_PICTURE, is_interactive=False)
        executor.snapshots.follow(self.graph.links(space, values))
        executor.begin_view(planner.plan(pose))
        executor.levels = [COARSE] * len(executor.levels)
        spare = View(replace(self.targets.picture.texture))
        known: set[str] = set()
        for task in program.schedules[0][0].before:
            commands = [self._out_of_sight(each, spare) for each in executor.commands_of(task)]
            for part in (*_first_uses(commands, known), commands):
                self.runner.run(part)
                yield
        self._executors[space] = executor

    def _render_space(self, space: int) -> RenderSpace | None:
        """The planner asks this once for each view that it would add."""
        if (program := self._program_of(space)) is None:
            self.awaited.add(space)
            return None
        if space not in self._executors:
            self._executors[space] = Executor(program, Host(self.runner))
        self.visible_spaces.add(space)
        return program.space

    def _out_of_sight(self, command: Command, spare: View) -> Command:
        """A pass that is as large as the picture is cut to one pixel, and kept off the picture."""
        if not isinstance(command, RenderPass) or not (target := command.color or command.depth):
            return command
        if target.texture.size:
            return command
        color = spare if command.color is self.targets.picture else command.color
        return replace(command, color=color, resolve=None, clear=None, scissor=_ONE_PIXEL)


def _first_uses(commands: list[Command], known: set[str]) -> Iterator[list[Command]]:
    """Each draw whose shader is not `known` yet, by itself, if its pass has several."""
    for command in commands:
        if isinstance(command, RenderPass) and len(draws := list(draws_in([command]))) > 1:
            for draw in draws:
                if draw.pipeline.shader.code not in known:
                    known.add(draw.pipeline.shader.code)
                    yield [replace(command, draws=(draw,), resolve=None, scissor=_ONE_PIXEL)]
