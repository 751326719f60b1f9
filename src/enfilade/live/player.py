"""Replays the programs of a portal graph's spaces. It knows nothing of materials or lights."""

from collections.abc import Callable, Iterator, Mapping
from dataclasses import replace
from functools import cache
from typing import Any

import numpy as np

from enfilade.arrays import Array
from enfilade.gpu.descriptors import Bundle, Command, Draw, Reference, RenderPass
from enfilade.gpu.runner import Runner
from enfilade.live.canvas import Canvas
from enfilade.live.compiler import compile_scene
from enfilade.live.passes import pasting
from enfilade.live.program import CROP, INTERACTIVE, Program
from enfilade.live.replay import Replay
from enfilade.live.stencils import Stencils
from enfilade.live.view_tree import Outline, Planner, Sight
from enfilade.live.views import lens_for
from enfilade.scene.camera import Pose
from enfilade.spaces.portal_graph import PortalGraph

WHOLE_PICTURE = np.eye(4)
MOST_SIGHTS = 1024
_ONE_PIXEL = (0, 0, 1, 1)  # a scissor, for what is drawn only to have its shaders compiled
_MIRROR_MARGIN = 0.1  # of the screen round a view: a rough mirror's blur reads that far


class Player:
    """`program_of` gives a space's program, or None while it is not ready. By default they are
    compiled as they come into sight.
    """

    def __init__(
        self,
        graph: PortalGraph,
        canvas: Canvas,
        program_of: Callable[[int], Program | None] | None = None,
    ) -> None:
        self.graph, self.canvas = graph, canvas
        self.runner = Runner()
        self._program_of = program_of or cache(
            lambda n: compile_scene(graph.render_scene(n), canvas)
        )
        self._stencils = Stencils(canvas.samples)
        self._copying = pasting(canvas.picture, canvas.scrap)
        self._replays: dict[int, Replay] = {}
        self.visible_spaces: set[int] = set()  # the spaces that the last frame showed
        self.awaited: set[int] = set()  # and those that it would have, had they been ready

    def forget(self, space: int) -> None:
        self._replays.pop(space, None)

    def draw(
        self,
        values: Mapping[str, Any],
        pose: Pose,
        size: tuple[int, int],
        *,
        aspect: float | None = None,
        crop: Array = WHOLE_PICTURE,
        is_interactive: bool = False,
        most_sights: int = MOST_SIGHTS,
    ) -> None:
        """Draw a frame into the canvas's picture. `values` has the time and the settings."""
        graph = self.graph
        links_of = cache(lambda space: graph.links(space, values))
        aspect = aspect or size[0] / size[1]
        self.awaited = set()
        planner = Planner(
            self._program_or_note, links_of, graph.depth, most_sights, size, aspect, crop
        )
        root = planner.plan(pose)

        self._values = {
            **values,
            INTERACTIVE: is_interactive,
            CROP: (*crop.diagonal()[:2], *crop[:2, 3]),
        }
        if root.outlines:
            self._visitors = graph.visitors(pose, values)
        else:
            self._visitors = {pose.space: pose.position}
        self._size, self._is_interactive = size, is_interactive
        self.visible_spaces = set()
        self.runner.resize(size)
        self._stencils.upload(self.runner, root)
        self._draw(root, None)

    def rehearsal(self, space: int, program: Program, values: Mapping[str, Any]) -> Iterator[None]:
        """Run each of a program's steps and draws once, out of sight, yielding after each."""
        pose, canvas = self.graph.camera(values, space), self.canvas
        lens = lens_for(pose, program, 1, WHOLE_PICTURE, None)
        replay = self._replays[space] = Replay(program, self.runner)
        replay.begin_frame(
            {**values, INTERACTIVE: False, CROP: (1, 1, 0, 0), "visitor": pose.position}
        )
        replay.look(Sight(pose, program, lens, np.zeros((2, 2))))
        everything = dict.fromkeys(range(len(program.clusters)), True)
        color, depth = canvas.for_mirrors.multisampled or canvas.scrap, canvas.for_mirrors.depth
        commands = replay.preparations(everything, _ONE_PIXEL)
        commands += [
            RenderPass((b,), depth=canvas.outline_depths) for b in replay.outlined(everything)
        ]
        commands += [
            RenderPass((draw,), color, depth=depth, clear=None, scissor=_ONE_PIXEL)
            for draw in (*replay.solids(everything), *filter(None, program.blended))
        ]
        for command in _piecemeal(commands):
            self.runner.run([command])
            self.runner.wait()
            yield

    def _program_or_note(self, space: int) -> Program | None:
        if (program := self._program_of(space)) is None:
            self.awaited.add(space)
        return program

    def _draw(self, sight: Sight, entry: Outline | None) -> None:
        """Draw a view, and those through its portals. `entry` is the portal that it is seen in."""
        replay, stencils = self._replay(sight), self._stencils
        replay.look(sight)
        chosen = replay.choose(sight, self._size[1] if self._is_interactive else None)
        share = np.ptp(sight.window, axis=0).prod() / 4 if self._is_interactive else 1
        scissor = self._scissor(sight, _MIRROR_MARGIN) if entry else None
        commands = replay.preparations(chosen, scissor, share)
        if outlined := replay.outlined(chosen):
            commands.append(RenderPass(outlined, depth=self.canvas.outline_depths))

        draws: list[Draw | Bundle | Reference] = []
        if entry:
            draws += stencils.open(entry, sight.crossings)
        draws += [*map(stencils.seal, sight.outlines), *replay.solids(chosen)]
        clear = None if entry else sight.program.clear
        if onward := [(outline.through, outline) for outline in sight.outlines if outline.through]:
            self.runner.run([*commands, self._pass(sight, draws, clear, is_last=False)])
            for child, outline in onward:
                self._draw(child, outline)
            commands, draws, clear = [], [Reference(sight.crossings)], None
            # A view of the same space may have taken the place of its inputs.
            if sight.program.blending or sight.program.effect:
                replay.look(sight)
                commands = replay.preparations(chosen, scissor, share)

        draws += replay.blended(sight.program.blended)
        if effect := sight.program.effect:
            so_far = self._pass(sight, draws, clear, is_last=False)
            if self.canvas.main.multisampled:
                commands.append(replace(so_far, resolve=self.canvas.scrap))
            else:
                commands += [so_far, replace(self._copying, scissor=so_far.scissor)]
            draws, clear = [*stencils.except_in(sight, effect)], None
        if entry:
            draws.append(stencils.close(entry))
        self.runner.run([*commands, self._pass(sight, draws, clear, is_last=not entry)])

    def _replay(self, sight: Sight) -> Replay:
        space = sight.pose.space
        if space not in self._replays:
            self._replays[space] = Replay(sight.program, self.runner)
        if space not in self.visible_spaces:
            self.visible_spaces.add(space)
            self._replays[space].begin_frame(self._values | {"visitor": self._visitors[space]})
        return self._replays[space]

    def _pass(
        self,
        sight: Sight,
        draws: list[Draw | Bundle | Reference],
        clear: tuple[float, ...] | None,
        *,
        is_last: bool,
    ) -> RenderPass:
        main, picture = self.canvas.main, self.canvas.picture
        resolve = picture if is_last and main.multisampled else None
        scissor = self._scissor(sight) if sight.crossings else None
        return RenderPass(
            tuple(draws), main.multisampled or picture, resolve, main.depth, clear, scissor
        )

    def _scissor(self, sight: Sight, margin: float = 0) -> tuple[int, ...]:
        """Left, top, width and height, in pixels."""
        corners = (sight.window + [[-margin], [margin]]).clip(-1, 1) * (0.5, -0.5) + 0.5
        low, high = np.sort(corners * self._size, axis=0)
        low, high = np.floor(low).astype(int), np.ceil(high).astype(int)
        return (*low.tolist(), *(high - low).tolist())


def _piecemeal(commands: list[Command]) -> Iterator[Command]:
    """The commands; and before a pass, each of its draws that has a new pipeline, by itself."""
    known = set()
    for command in commands:
        if isinstance(command, RenderPass):
            draws = [d for b in command.draws if isinstance(b, Bundle) for d in b.draws]
            for draw in draws if len(draws) > 1 else ():
                if draw.pipeline not in known:
                    known.add(draw.pipeline)
                    yield replace(command, draws=(draw,), resolve=None, scissor=_ONE_PIXEL)
        yield command
