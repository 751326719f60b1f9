"""The portal graph that `live` and `whitted` draw: one whose spaces come with their baked light.

A space is baked when a renderer first asks for its light, unless the cache has it already.
"""

import copy
from collections.abc import Callable, Mapping
from dataclasses import fields
from functools import cached_property, partial
from typing import Any
from weakref import proxy

import numpy as np

from enfilade.arrays import Array
from enfilade.bake import cache, plan
from enfilade.bake.packing import uniform
from enfilade.extract.baked_light import BakedLight, Grid
from enfilade.extract.render_scene import RenderScene
from enfilade.scene.digest import digest
from enfilade.scene.environment import Environment
from enfilade.scene.scene import Scene, settings_of
from enfilade.spaces.portal_graph import PortalGraph

_DEEPEST = 2  # portals in a row, through which light is let in
_NOT_LIGHT = {"camera", "backdrop", "exposure", "display", "name", "keys", "renderer", "duration"}
_NOT_LIGHT |= {"effect", "bloom", "fog", "settings", "portals"}
_GUESS = np.outer((1, 0.15, 0.3, 0.2), (0.35, 0.35, 0.35))  # grey light, mostly from above


class LitGraph(PortalGraph):
    """It is baked with these `values` of the sliders.

    Unless it `waits`, a space has a guess at its light until its entry in `lights` is replaced.
    """

    def __init__(
        self,
        scene: Scene,
        aspect: float,
        values: Mapping[str, Any],
        depth: int | None = None,
        *,
        waits: bool = True,
    ) -> None:
        super().__init__(scene, aspect, depth)
        if self.museum and self.museum.is_bounced:
            self.scenes = [each.with_bounced_light() for each in self.scenes]
        self._values, self._waits = values, waits
        self.lights: dict[int, tuple[Bake | None, BakedLight]] = {}  # with None for a guess

    def _assembled(self, space: int) -> RenderScene:
        scene = super()._assembled(space)
        if scene.is_bounced:
            scene.baked_emitters = plan.baked_emitters(scene, plan.grid_for(scene))
            # Weakly, or the scene would have to wait for Python's collector of cycles.
            scene.baked_light = partial(LitGraph._light, proxy(self), space)
        return scene

    def _light(self, space: int) -> BakedLight:
        if space not in self.lights:
            bake = self.bake(space, self._values)
            light = bake.light() if self._waits else bake.recalled()
            self.lights[space] = (bake, light) if light else (None, bake.guess())
        return self.lights[space][1]

    def bake(self, space: int, values: Mapping[str, Any]) -> "Bake":
        own = self.render_scene(space)
        return Bake(_StillGraph(self.scene, self._aspect, self.depth, space, own), space, values)


class _StillGraph(PortalGraph):
    """What the path tracer bakes one space from: the still things there, and in the spaces near."""

    def __init__(
        self, scene: Scene, aspect: float, depth: int, space: int, own: RenderScene
    ) -> None:
        super().__init__(scene, aspect, depth, is_physical=True)
        self._space, self._own, self.near = space, own, [space]
        for _ in range(_DEEPEST):
            beyond = (each for near in self.near for each in self.neighbours(near))
            self.near = list(dict.fromkeys([*self.near, *beyond]))

    def _assembled(self, space: int) -> RenderScene:
        if space not in self.near:
            return RenderScene(Scene(background=0), self._aspect, has_openings=True)
        scene = copy.copy(self._own) if space == self._space else super()._assembled(space)
        scene.items, scene.baked_light = plan.still_items(scene), None
        scene.fog = None  # it dims only lines of sight
        if scene.sky_lamps and (sky := scene.environment):  # or their light would count twice
            scene.environment = Environment(
                sky.pixels_without_lamps(), intensity=sky.intensity, rotation=sky.rotation
            )
        scene.sharp_background = scene.reflected_background = scene.sky_light
        return scene

    def contents(self, space: int) -> tuple[Any, ...]:
        """All of a space that its light may depend on."""
        scene = self.scenes[space]
        own = (getattr(scene, part.name) for part in fields(scene) if part.name not in _NOT_LIGHT)
        ends = (self._openings[end] for n in self.link_numbers(space) for end in (n, n ^ 1))
        openings = ((each.room_from_opening, each.half) for each in ends)
        return *own, *self._shell(space), *openings, *self.neighbours(space)


class Bake:
    """The job of baking one space, at some values of the sliders."""

    def __init__(self, graph: _StillGraph, space: int, values: Mapping[str, Any]) -> None:
        self._graph, self._space = graph, space
        self.grid: Grid = plan.grid_for(graph.render_scene(space))
        # Sliders next door are followed as this space's are. Those beyond that need a new bake.
        adjoining = dict.fromkeys([space, *graph.neighbours(space)])
        followed = [n for n in adjoining if n == space or graph.scenes[n].settings]
        rest = [n for n in graph.near if n not in followed]
        links = (family.tape.inputs for family in graph.table(space).families)
        names = {name for each in links for name in each} & {s.name for s in graph.scene.settings}
        others = settings_of(tuple(graph.contents(n) for n in rest if graph.scenes[n].settings))
        others += tuple(each for each in graph.scene.settings if each.name in names)
        scenes = [graph.render_scene(n) for n in followed]
        self.layers = plan.Layers(scenes, others, graph.values(0, {}) | dict(values), bool(rest))

    def suits(self, values: Mapping[str, Any]) -> bool:
        return all(values[name] == value for name, value in self.layers.fixed.items())

    @cached_property
    def _moments(self) -> list[dict[str, Any]]:
        return [self._graph.values(0, {}) | moment for moment in self.layers.moments]

    @cached_property
    def _key(self) -> str:
        graph, own = self._graph, self._graph.render_scene(self._space)
        moments = (
            tuple(sorted((name, float(value)) for name, value in each.items() if name != "visitor"))
            for each in self.layers.moments
        )
        contents = tuple(map(graph.contents, graph.near))
        return digest((contents, tuple(own.lamps), own.frame, self.grid, graph.depth, *moments))

    def light(self, on_progress: Callable[[], None] = lambda: None) -> BakedLight:
        """`on_progress` is called now and then, and may raise an exception to stop the work."""

        def make() -> Array:
            from enfilade.bake.baker import bake  # the tracer and SciPy are slow to import

            return bake(self._graph, self._space, self.grid, self._moments, on_progress)

        return self._with(cache.recall_or_make(self._key, make))

    def recalled(self) -> BakedLight | None:
        rows = cache.recall(self._key)
        return None if rows is None else self._with(rows)

    def guess(self) -> BakedLight:
        """It needs the same shaders as the true light."""
        return self._with(uniform(self.grid, len(self.layers.weights), _GUESS))

    def _with(self, rows: Array) -> BakedLight:
        return BakedLight(self.layers.weights, rows)
