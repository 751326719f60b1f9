"""The window's pixel inspector. A click goes in, and that pixel's rays come out, for the overlay.

The rays stay where they were traced while the visitor walks round them, and are traced again when a
slider or the time moves. All tracing is machine code on a thread, so the window never waits for a
shader to be compiled.
"""

from collections.abc import Mapping
from concurrent.futures import Future, ThreadPoolExecutor, wait
from dataclasses import replace
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np

from enfilade.arrays import length, unit
from enfilade.offline.inspection.drawing import PATHS, segments_of
from enfilade.offline.inspection.projection import (
    MAX_VIEWS,
    Hidden,
    SightLines,
    Stroke,
    images_of,
    strokes_of,
)
from enfilade.offline.inspection.ray_tree import RayTree
from enfilade.scene.camera import Pose
from enfilade.spaces.portal_graph import PortalGraph
from enfilade.spaces.view_tree import ViewPlanner
from enfilade.window.inspector_view import Inspection
from enfilade.window.preloader import Preloader
from enfilade.window.resolution import Size
from enfilade.window.viewport import view_state

if TYPE_CHECKING:
    from enfilade.trace.path import PathTracer
    from enfilade.trace.ray_caster import RayCaster
    from enfilade.trace.whitted import Whitted

_PATIENCE = 0.03  # seconds for which a frame waits to learn what is hidden
_RAYS_AT_ONCE = 1 << 13


class Question(NamedTuple):
    pose: Pose
    pixel: tuple[int, int]
    size: Size
    is_path: bool


class Inspector:
    def __init__(self, graph: PortalGraph, preloader: Preloader) -> None:
        self._graph, self._preloader = graph, preloader
        self._thread, self._tracers = ThreadPoolExecutor(1), _Tracers(graph)
        self.clear()

    def close(self) -> None:
        self._thread.shutdown(wait=False, cancel_futures=True)

    def clear(self) -> None:
        self.question: Question | None = None
        self.answered: Question | None = None  # the last that `shown` has had a tree for
        self.shown = Inspection()
        self._answer: tuple[Question, Future[RayTree]] | None = None
        self._asked: object = None  # all that the last answer depends on
        self._sight: Future[Hidden] | None = None
        self._looked: object = None  # and all that the last lines of sight do
        self._projected: object = None
        self._spaces: set[int] = set()  # that the rays are in

    def warm_up(self, question: Question, values: Mapping[str, Any]) -> None:
        """Have the shaders compiled while the visitor chooses a pixel."""
        self._thread.submit(self._tracers.explain, question, values, self._preloader.relightings)

    def update(self, values: Mapping[str, Any], pose: Pose, size: Size) -> bool:
        """Bring `shown` up to date. Returns whether there is more to come."""
        if self._answer and self._answer[1].done():
            self._take(*self._answer)
        # The time makes no difference unless something moves where the rays are.
        moves = any(map(self._preloader.is_animated, self._spaces))
        moment = {**values, "time": values["time"] if moves else 0}
        if self.shown.tree:
            strokes = self._strokes(values, pose, size, (view_state(moment, pose), moment["time"]))
            self.shown = replace(self.shown, strokes=strokes)

        relightings = self._preloader.relightings
        asked = self.question, moment, relightings
        if self.question and not self._answer and asked != self._asked:
            work = self._tracers.explain, self.question, values, relightings
            self._answer, self._asked = (self.question, self._thread.submit(*work)), asked
        is_waiting = self._answer is not None and self.question is not self.answered
        self.shown = replace(self.shown, is_waiting=is_waiting)
        return bool(self._answer or self._sight)

    def _take(self, question: Question, answer: Future[RayTree]) -> None:
        self._answer, self._sight, self._looked, self._projected = None, None, None, None
        self.shown = Inspection()  # which stays if the answer is an error
        tree = answer.result()
        segments = tuple(segments_of(tree.rays))
        self.shown = Inspection(tree, segments)
        self.answered, self._spaces = question, {ray.space for ray in tree.rays}
        self._hidden: Hidden = {}

    def _strokes(
        self, values: Mapping[str, Any], pose: Pose, size: Size, state: object
    ) -> tuple[Stroke, ...]:
        """While the tracer is busy, what was hidden in an earlier frame is taken to be so still."""
        state = state, size, tuple(self._preloader.ready)
        if state == self._projected == self._looked and not self._sight:
            return self.shown.strokes
        images = images_of(self.shown.segments, self._planner(values, size).plan(pose), size)
        if not self._sight and state != self._looked:
            work = self._tracers.look, SightLines(images, pose), values, pose
            self._sight, self._looked = self._thread.submit(*work), state
        if (sight := self._sight) and wait([sight], _PATIENCE).done:
            self._sight = None
            self._hidden = sight.result()
        self._projected = state
        return tuple(strokes_of(images, self._hidden))

    def _planner(self, values: Mapping[str, Any], size: Size) -> ViewPlanner:
        graph, ready = self._graph, self._preloader.ready
        return ViewPlanner(
            lambda space: ready[space].space if space in ready else None,
            lambda space: graph.links(space, values),
            graph.depth,
            MAX_VIEWS,
            size,
            size[0] / size[1],
            np.eye(4),
        )


class _Tracers:
    """What the inspector's thread works with."""

    def __init__(self, graph: PortalGraph) -> None:
        self._graph = graph
        self._kept: dict[bool, tuple[object, PortalGraph, Whitted | PathTracer]] = {}
        self._caster: RayCaster | None = None

    def explain(self, question: Question, values: Mapping[str, Any], relightings: int) -> RayTree:
        pose, (x, y), size, is_path = question
        made_for = size, 0 if is_path else relightings
        if is_path not in self._kept or self._kept[is_path][0] != made_for:
            self._kept[is_path] = made_for, *self._tracer_for(question)
        _, graph, tracer = self._kept[is_path]
        recording = tracer.record(values, pose, y * size[0] + x)
        self._ready_caster(values, pose).cast(pose.position[None], pose.axes()[2][None])
        values = {**values, "visitor": pose.position}
        return RayTree(graph, values, (x, y), size, "path" if is_path else "whitted", [recording])

    def _tracer_for(self, question: Question) -> "tuple[PortalGraph, Whitted | PathTracer]":
        from enfilade.trace.path import PathTracer
        from enfilade.trace.whitted import Whitted

        size, space = question.size, question.pose.space
        if not question.is_path:
            return self._graph, Whitted(self._graph, size, 1, space=space, is_on_cpu=True)
        physical = PortalGraph(self._graph.scene, size[0] / size[1], is_physical=True)
        return physical, PathTracer(physical, size, PATHS, space=space, is_on_cpu=True)

    def look(self, lines: SightLines, values: Mapping[str, Any], pose: Pose) -> Hidden:
        if not len(lines.vectors):
            return {}
        caster = self._ready_caster(values, pose)
        cast = caster.cast(lines.origins, unit(lines.vectors), length(lines.vectors))
        return lines.hidden(cast.instance >= 0, cast.portals)

    def _ready_caster(self, values: Mapping[str, Any], pose: Pose) -> "RayCaster":
        from enfilade.trace.ray_caster import RayCaster

        if self._caster is None:
            options = {"for_sight": True, "is_on_cpu": True}
            self._caster = RayCaster(self._graph, pose.space, _RAYS_AT_ONCE, **options)
        self._caster.begin(values, pose)
        return self._caster
