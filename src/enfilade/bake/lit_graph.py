"""The portal graph that `live` and `whitted` draw: one whose spaces come with their baked light.

A space is baked when a renderer first asks for its light, unless that is known already.
"""

import copy
import os
from collections.abc import Callable, Mapping
from dataclasses import fields
from functools import partial
from typing import Any, NamedTuple
from weakref import proxy

import numpy as np

from enfilade.arrays import Array, length
from enfilade.bake import cache, plan, shipped
from enfilade.bake.atlas import Atlas
from enfilade.bake.packing import packed_lightmap, uniform
from enfilade.caching import cached_property
from enfilade.extract.baked_light import BakedLight, Grid
from enfilade.extract.render_scene import RenderScene
from enfilade.maths.tape import evaluate
from enfilade.scene import checks, motion
from enfilade.scene.digest import digest
from enfilade.scene.environment import Environment
from enfilade.scene.panoramas import panorama_directions
from enfilade.scene.scene import DIRECTION, Scene
from enfilade.spaces.portal_graph import PortalGraph
from enfilade.spaces.topology import once_per_space

_NOT_LIGHT = {"camera", "backdrop", "exposure", "display", "name", "keys", "renderer", "duration"}
_NOT_LIGHT |= {"effect", "bloom", "fog", "settings", "portals"}
_GREY = np.outer((1, 0.15, 0.3, 0.2), (0.55, 0.53, 0.5))  # grey light, mostly from above


class Lighting(NamedTuple):
    light: BakedLight
    fixed: dict[str, float]  # the sliders that it cannot follow, as they were for the bake
    is_guess: bool = False

    def suits(self, values: Mapping[str, Any]) -> bool:
        return not self.is_guess and self.fixed.items() <= values.items()


class LitGraph(PortalGraph):
    """It is baked with these `values` of the sliders.

    Unless it `waits`, a space's light is a guess until its entry in `lightings` is replaced.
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
        self.lightings: dict[int, Lighting] = {}
        self._layouts: dict[int, tuple[Grid, Atlas | None]] = {}

    def _assembled(self, space: int) -> RenderScene:
        scene = super()._assembled(space)
        if scene.is_bounced:
            # Its light follows the sliders next door, so its shaders must have those too.
            beyond = (each for n in self.neighbours(space) for each in self.scenes[n].settings)
            scene.settings = tuple(dict.fromkeys([*scene.settings, *beyond]))
            scene.start = motion.setting_values(scene.settings, {}) | scene.start
            grid, atlas = self._layouts[space] = plan.layout_for(scene)
            scene.baked_emitters = plan.baked_emitters(scene, grid)
            scene.baked_lamps = plan.baked_lamps(scene)
            baked = set(map(id, scene.baked_lamps))
            scene.lamps = [each for each in scene.lamps if id(each) not in baked]
            if atlas:
                scene.items = list(map(atlas.mapped, scene.items))
            if atlas and not any(getattr(lamp, "shadows", False) for lamp, _ in scene.lamps):
                scene.moving_balls = plan.moving_balls(scene)  # or nothing would show their shadows
            # Weakly, or the scene would have to wait for Python's collector of cycles.
            scene.baked_light = partial(LitGraph._light, proxy(self), space)
        return scene

    def _light(self, space: int) -> BakedLight:
        if space not in self.lightings:
            bake = self.bake(space, self._values)
            if _is_switched_off():
                lighting = bake.shipped_lighting() or bake.guess()
                self.lightings[space] = Lighting(lighting.light, fixed={})
            else:
                self.lightings[space] = bake.lighting() if self._waits else bake.lighting_at_once()
        return self.lightings[space].light

    def bake(self, space: int, values: Mapping[str, Any]) -> "Bake":
        own = self.render_scene(space)
        graph = _StillGraph(self.scene, self._aspect, space, own)
        return Bake(graph, space, *self._layouts[space], values)


def _guessed(scene: RenderScene) -> Array:
    """(4, 3) harmonics: of the sky's light if nothing hid it, or with no sky, of grey light."""
    directions = panorama_directions(16, 32).reshape(-1, 3)
    sky = scene.environment.ambient(DIRECTION) if scene.environment else scene.sky_light
    radiance = evaluate(sky, scene.start | {"@direction": directions}) + 0 * directions
    weights = length(directions[:, ::2]) / length(directions[:, ::2]).sum()
    # A cosine lobe keeps 2/3 of the first harmonics, which a panorama's `ambient` has had already.
    basis = np.column_stack([np.ones(len(weights)), (3 if scene.environment else 2) * directions])
    return (weights * basis.T) @ radiance if radiance.any() else _GREY


def _is_switched_off() -> bool:
    wanted = os.environ.get("ENFILADE_BAKE") or "on"
    return checks.one_of("on", "off")(wanted.strip().lower(), "ENFILADE_BAKE") == "off"


class _StillGraph(PortalGraph):
    """What the path tracer bakes one space from: the still things there, and next door."""

    def __init__(self, scene: Scene, aspect: float, space: int, own: RenderScene) -> None:
        super().__init__(scene, aspect, 1, is_physical=True)
        self._space, self._own = space, own
        self.near = list(dict.fromkeys([space, *self.neighbours(space)]))

    @once_per_space
    def _scene_in(self, space: int) -> Scene:
        """What plainly moves is left out at once, so that its meshes need not be made."""
        scene = super()._scene_in(space)
        kept = [node for node in scene.nodes if not plan.moves_unlit(node)]
        return scene.holding(kept, camera=scene.camera)

    def _assembled(self, space: int) -> RenderScene:
        if space not in self.near:
            return RenderScene(Scene(background=0), self._aspect, has_openings=True)
        scene = copy.copy(self._own) if space == self._space else super()._assembled(space)
        scene.items, scene.baked_light = plan.still_items(scene), None
        scene.lamps, scene.moving_balls = [*scene.lamps, *scene.baked_lamps], []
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

    def __init__(
        self,
        graph: _StillGraph,
        space: int,
        grid: Grid,
        atlas: Atlas | None,
        values: Mapping[str, Any],
    ) -> None:
        self._graph, self._space, self._grid, self._atlas = graph, space, grid, atlas
        # Sliders next door are followed as this space's are.
        followed = [n for n in graph.near if n == space or graph.scenes[n].settings]
        links = (family.tape.inputs for family in graph.table(space).families)
        names = {name for each in links for name in each} & {s.name for s in graph.scene.settings}
        others = tuple(each for each in graph.scene.settings if each.name in names)
        scenes = [graph.render_scene(n) for n in followed]
        has_other_light = len(followed) < len(graph.near)
        self._layers = plan.Layers(
            scenes, others, graph.values(0, {}) | dict(values), has_other_light
        )

    @cached_property
    def _key(self) -> str:
        graph, own = self._graph, self._graph.render_scene(self._space)
        moments = (
            tuple(sorted((name, float(value)) for name, value in each.items() if name != "visitor"))
            for each in self._layers.moments
        )
        contents = tuple(map(graph.contents, graph.near))
        layout = self._grid, self._atlas and self._atlas.rectangles
        return digest((contents, tuple(own.lamps), own.frame, *layout, *moments))

    @cached_property
    def signature(self) -> Array:
        own = self._graph.render_scene(self._space)
        return shipped.signature_of(own, self._grid, self._atlas, self._layers.fixed)

    def baked(self, on_progress: Callable[[], None] = lambda: None) -> dict[str, Array]:
        """`on_progress` is called now and then, and may raise an exception to stop the work."""

        def make() -> dict[str, Array]:
            from enfilade.bake.baker import bake  # the tracer and SciPy are slow to import

            graph, moments = self._graph, self._layers.moments
            with graph.naming(self._space):
                everything = [graph.values(0, {}) | moment for moment in moments]
                return bake(graph, self._space, self._grid, self._atlas, everything, on_progress)

        return cache.recall_or_make(self._key, make)

    def lighting(self, on_progress: Callable[[], None] = lambda: None) -> Lighting:
        return self.shipped_lighting() or self._lighting_from(self.baked(on_progress))

    def lighting_at_once(self) -> Lighting:
        if lighting := self.shipped_lighting():
            return lighting
        baked = cache.recall(self._key)
        return self._lighting_from(baked) if baked else self.guess()

    def shipped_lighting(self) -> Lighting | None:
        museum, room = self._graph.museum, self._graph.scenes[self._space].name
        if not (museum and museum.light_package):
            return None
        baked = shipped.recall(shipped.file_of(museum.light_package, room), self.signature)
        return self._lighting_from(baked) if baked else None

    def guess(self) -> Lighting:
        """It needs the same shaders as the true light."""
        layers, even = len(self._layers.weights), _guessed(self._graph.render_scene(self._space))
        guess = {"rows": uniform(self._grid, layers, even)}
        if atlas := self._atlas:
            sides = [(even[0] + side * atlas.normals @ even[1:]).clip(0) for side in (1, -1)]
            images = np.array(sides, np.float32)[:, atlas.chart_of_texel]
            guess["lightmap"] = packed_lightmap(np.array([images] * layers))
        return self._lighting_from(guess)._replace(is_guess=True)

    def _lighting_from(self, baked: dict[str, Array]) -> Lighting:
        light = BakedLight(self._grid, self._layers.weights, baked["rows"], baked.get("lightmap"))
        return Lighting(light, self._layers.fixed)
