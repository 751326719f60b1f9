"""Background loading of rooms, nearest first, while the visitor looks at others.

A thread compiles each room into a `Program`, and makes its pipelines. The driver may finish those
only at their first use, which would stall a frame; so they are then warmed up, a draw at a time,
between frames. A room is `ready` after both. When its bounced light has been baked, it goes through
both again, and then takes the place of the one that is being drawn.
"""

import sys
import time
from collections.abc import Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from itertools import takewhile

from enfilade.bake.lit_graph import LitGraph
from enfilade.gpu.adapters import QUICK_SWITCH
from enfilade.gpu.descriptors import ComputePipeline, RenderPipeline
from enfilade.live.compiler import compile_scene
from enfilade.live.player import Player
from enfilade.live.program import Program
from enfilade.live.render_graph import pipelines_in
from enfilade.live.targets import RenderTargets
from enfilade.maths.tape import Values
from enfilade.spaces.portal_graph import PortalGraph
from enfilade.window.background_baker import BackgroundBaker

MAX_READY = 32  # rooms; farther ones are forgotten
_SHORT_STEP = 0.04  # seconds a frame, while a doorway in sight is blank
_STEPS_IN_FLIGHT = 8  # of the first room, which the driver works on while Python records more


class Preloader:
    def __init__(self, graph: PortalGraph, targets: RenderTargets) -> None:
        self._graph, self._targets = graph, targets
        self.ready: dict[int, Program] = {}
        self.player = Player(graph, targets, self.ready.get)
        self._compiled: dict[int, Future[Program]] = {}
        self._warm_ups: dict[int, Iterator[None]] = {}
        self._baker = BackgroundBaker(graph) if isinstance(graph, LitGraph) else None
        self._outdated: set[int] = set()  # rooms that are ready, but have newer light
        self.relightings, self._is_closed = 0, False
        self._thread = ThreadPoolExecutor(1)
        self._switch_interval = sys.getswitchinterval()

    def close(self) -> None:
        self._is_closed = True
        if self._baker:
            self._baker.stop()
        self._thread.shutdown(wait=False, cancel_futures=True)
        sys.setswitchinterval(self._switch_interval)

    def is_animated(self, space: int) -> bool:
        """Whether anything moves there, as far as is known."""
        program = self.ready.get(space)
        return program is not None and (
            program.is_animated or "time" in self._graph.inputs_of_links(space)
        )

    def need(self, space: int) -> None:
        """Have a space ready now, however long that takes."""
        if space not in self.ready:
            future = self._compiled.pop(space, None)
            is_begun = future is not None and not future.cancel()
            self.ready[space] = future.result() if future and is_begun else self._compile(space)
            self._warm_ups.pop(space, None)

    def steps_to(self, space: int, values: Values) -> Iterator[None]:
        """As `need`, on both cores, and with a pause after each step."""
        program = self._compile(space)
        yield
        # The thread starts at the far end, so that the two do not make the same pipelines.
        self._thread.submit(self._make_pipelines, pipelines_in(program)[::-1])
        sys.setswitchinterval(QUICK_SWITCH)
        for step, _ in enumerate(self.player.warm_up(space, program, values), start=1):
            if step % _STEPS_IN_FLIGHT == 0:
                self.player.runner.wait()
            yield
        self.ready[space] = program

    def work(self, here: int, values: Values, seconds: float, first: int | None = None) -> bool:
        """Spend some time on the rooms round one. Returns whether any are still to do.

        With no time to spare, it takes a short step, and only for a room that is in sight or next
        door. One that is asked for `first` has the thread to itself.
        """
        wanted = self._graph.nearest(here, MAX_READY, self.player.awaited)
        wanted = wanted if first is None else list(dict.fromkeys([here, first, *wanted]))
        for space in {*self.ready, *self._compiled} - {*wanted, *self.player.visible_spaces}:
            self._forget(space)
        self._bake_near(here, values)
        done = (self.ready.keys() - self._outdated) | self._graph.closed
        waiting = [n for n in wanted if n not in done]
        if first is not None:
            waiting = [space for space in waiting if space == first]
        elif not seconds:
            urgent = {*self.player.awaited, here, *self._graph.neighbours(here)}
            waiting = [space for space in waiting if space in urgent]
        for space in waiting[:2]:
            if space not in self._compiled:
                self._compiled[space] = self._thread.submit(self._compile, space, is_ahead=True)
        sys.setswitchinterval(QUICK_SWITCH if waiting else self._switch_interval)

        deadline = time.perf_counter() + (seconds or _SHORT_STEP * bool(self.player.awaited))
        for space in (n for n in waiting[:2] if self._compiled[n].done()):
            try:
                if not self._warm_up(space, values, deadline):
                    break
            except Exception:
                self._graph.closed.add(space)
                raise
        return bool(waiting)

    def _bake_near(self, here: int, values: Values) -> None:
        if self._baker and not self._outdated:
            near = (here, *sorted(self.player.visible_spaces), *self._graph.neighbours(here))
            relit = self._baker.poll((n for n in near if n in self.ready), values)
            self._outdated = {space for space in self.ready if space == relit}

    def _warm_up(self, space: int, values: Values, deadline: float) -> bool:
        program = self._compiled[space].result()
        if space not in self._warm_ups:
            self._warm_ups[space] = self.player.warm_up(space, program, values)
        for _ in self._warm_ups[space]:
            self.player.runner.wait()
            if time.perf_counter() > deadline:
                return False
        self.ready[space] = program
        self.relightings += space in self._outdated
        self._outdated.discard(space)
        del self._compiled[space], self._warm_ups[space]
        return True

    def _compile(self, space: int, *, is_ahead: bool = False) -> Program:
        with self._graph.naming(space):
            if is_ahead and self._graph.museum:
                self._graph.obstacles(space)
            program = compile_scene(self._graph.render_scene(space), self._targets)
        self._make_pipelines(pipelines_in(program) if is_ahead else ())
        return program

    def _make_pipelines(self, pipelines: Iterable[ComputePipeline | RenderPipeline]) -> None:
        for pipeline in takewhile(lambda _: not self._is_closed, pipelines):
            self.player.runner.compile_ahead(pipeline)

    def _forget(self, space: int) -> None:
        if future := self._compiled.pop(space, None):
            future.cancel()
        self.ready.pop(space, None)
        self._outdated.discard(space)
        self._warm_ups.pop(space, None)
        self.player.forget(space)
