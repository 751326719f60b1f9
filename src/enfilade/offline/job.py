"""A render job: a scene with a size and options, from which a picture can be had for any time.

The job chooses a renderer and checks the options against it. A picture then takes two steps: the
renderer draws its rows, which a cluster can share out, and `post` runs the image passes over all.
"""

import math
from collections.abc import Callable, Mapping
from contextlib import suppress
from typing import Any

from enfilade import flat
from enfilade.bake.lit_graph import LitGraph
from enfilade.building.museum import Museum
from enfilade.caching import cached_property
from enfilade.errors import EnfiladeError, SceneError
from enfilade.flat.passes import Options as FlatOptions
from enfilade.gpu.adapters import has_adapter
from enfilade.io.picture import Interrupted, Picture
from enfilade.offline.motion_blur import MAX_SUBFRAMES, accumulate, split_into_subframes
from enfilade.offline.options import SAMPLES, AnyScene, as_scene, checked_options, checked_values
from enfilade.offline.progress import Report
from enfilade.post.denoiser import denoiser
from enfilade.post.dispatches import PostProcessor, Rendering
from enfilade.scene import checks
from enfilade.scene.digest import digest
from enfilade.scene.nodes import Node
from enfilade.scene.scene import Scene
from enfilade.scene.series import Series
from enfilade.spaces.portal_graph import PortalGraph
from enfilade.version import __version__
from enfilade.walking.tour import Tour

FLAT_SAMPLES = 64
RenderFunction = Callable[[dict[str, Any], Report, range | None], Rendering]
Prepare = Callable[[], RenderFunction]  # imports a renderer, and compiles the scene for it


class RenderJob:
    """It is checked at once, compiled at its first picture, and can be pickled."""

    def __init__(
        self, scene: AnyScene | Node, size: tuple[int, int], options: Mapping[str, Any]
    ) -> None:
        self.scene, self.size = as_scene(scene), checks.picture_size(size)
        rest = dict(options)
        self._values = checked_values(self.scene, rest.pop("values", None))
        self.options = checked_options(rest, is_flat=isinstance(self.scene, flat.Scene))
        self.duration = self.scene.duration
        self._begin_next: list[Callable[[dict[str, Any]], None]] = []  # once `live` is compiled
        if isinstance(self.scene, flat.Scene):
            self._prepare = self._for_2d(self.scene, **self.options)
        else:
            self._prepare = self._for_3d(self.scene, **self.options)

    def __reduce__(self) -> tuple[Any, ...]:
        return RenderJob, (self.scene, self.size, self.options | {"values": self._values})

    @cached_property
    def digest(self) -> str:
        """A hash of all that its pictures depend on, but for their `frames_at`."""
        settings = tuple(sorted(self.options.items())), tuple(self._values.items())
        return digest((self._digest_and_series[0], self.size, *settings, __version__))

    @property
    def series(self) -> list[Series]:
        """Each one in the scene, in an order that is the same in every process."""
        return self._digest_and_series[1]

    @cached_property
    def _digest_and_series(self) -> tuple[str, list[Series]]:
        series: list[Series] = []
        return digest(self.scene, series), series

    def frames_at(self, time: float) -> list[dict[int, Any]]:
        """Of each of its series, those that the picture at a time shows."""
        half = self.options.get("shutter", 0) / 2
        return [each.frames_between(time - half, time + half) for each in self.series]

    @cached_property
    def _render(self) -> RenderFunction:
        return self._prepare()

    def rendering(self, time: float, report: Report, rows: range | None = None) -> Rendering:
        """Only `gather` and the tracers can render some of the `rows`."""
        return self._render(self._values | {"time": time}, report, rows)

    def picture(
        self, time: float, report: Report = lambda _: None, next_time: float | None = None
    ) -> Picture:
        """`live` begins the picture at `next_time`, and draws it while this one is being used.

        Not if there is a `Series`, whose simulation may be steered from frame to frame.
        """
        rendering = self.rendering(time, report)
        if next_time is not None and self._begin_next and not self.series:
            with suppress(EnfiladeError):  # which is raised again when that picture is asked for
                self._begin_next[0](self._values | {"time": next_time})
        return self.finish(rendering)

    def finish(self, rendering: Rendering) -> Picture:
        """A debug view has no image passes."""
        return rendering.picture if "show" in self.options else self._post.apply(rendering)

    def _for_3d(
        self,
        scene: Scene,
        renderer: str | None = None,
        samples: int | None = None,
        bounces: int = 8,
        seed: int = 0,
        show: str | None = None,
        portal_depth: int | None = None,
        time_limit: float | None = None,
        transparent: bool = False,
        shutter: float = 0.0,
        tour: bool = False,
        denoise: bool | None = None,
    ) -> Prepare:
        if tour and not isinstance(scene, Museum):
            raise SceneError("Only a Museum has a tour.")
        renderer = self.renderer = _renderer_for(scene, self.options)
        size = self.size
        aspect = size[0] / size[1]
        if renderer == "path" or show:
            graph = PortalGraph(scene, aspect, portal_depth, is_physical=renderer == "path")
        else:
            graph = LitGraph(scene, aspect, self._values, portal_depth)
        route = Tour(graph, self._values) if tour else None
        pose_at = route.pose if route else graph.camera
        self.duration = self.duration or (route.seconds if route else None)
        # `live` runs each space's own image passes itself. The functions below must not refer to
        # `self`, or the scene would have to wait for Python's collector of cycles.
        is_denoised = renderer == "path" and (samples is None if denoise is None else denoise)
        first = denoiser(has_alpha=transparent) if is_denoised else ()
        spaces = () if renderer == "live" else graph.scenes
        self._post = post = PostProcessor(scene, spaces, size, first)

        begin_next = self._begin_next

        def rasterised() -> RenderFunction:
            from enfilade.live.stills import LiveStills

            stills = LiveStills(graph, size, samples, is_transparent=transparent)
            begin_next.append(lambda values: stills.begin(values, pose_at(values)))
            return lambda values, report, _: stills.render(values, pose_at(values), report)

        def traced() -> RenderFunction:
            from enfilade.trace.guides import GuideTracer, feature_guides
            from enfilade.trace.jobs import Portion
            from enfilade.trace.path import DEFAULT_SAMPLES, DENOISED_SAMPLES, PathTracer
            from enfilade.trace.whitted import Whitted

            usual_samples = DENOISED_SAMPLES if is_denoised else DEFAULT_SAMPLES
            usual_samples = usual_samples if renderer == "path" else MAX_SUBFRAMES
            subframes, each = split_into_subframes(shutter, samples, usual_samples)
            tracer = (
                PathTracer(
                    graph,
                    size,
                    each,
                    bounces,
                    seed,
                    time_limit,
                    transparent,
                    has_features=is_denoised,
                )
                if renderer == "path"
                else Whitted(graph, size, each, bounces, seed, show, is_transparent=transparent)
            )
            guides = GuideTracer(graph, size, set() if show else post.guided)

            def render(values: dict[str, Any], report: Report, rows: range | None) -> Rendering:
                def subframe(number: int, delay: float, report: Report) -> Picture:
                    then = values | {"time": values["time"] + delay}
                    portion = Portion(rows, number, subframes)
                    return tracer.render(then, pose_at(then), report, portion)

                def with_guides(picture: Picture) -> Rendering:
                    found = guides.with_guides(picture, values, pose_at(values), rows)
                    if isinstance(tracer, PathTracer):
                        features = feature_guides(tracer.features, size[0])
                        return found._replace(guides={**found.guides, **features})
                    return found

                try:
                    return with_guides(accumulate(subframe, shutter, subframes, report))
                except Interrupted as stop:  # the picture so far is finished like any other
                    stop.picture = stop.picture if rows else post.apply(with_guides(stop.picture))
                    raise

            return render

        return rasterised if renderer == "live" else traced

    def _for_2d(self, scene: flat.Scene, seed: int = 0, **rest: Any) -> Prepare:
        renderer, samples = rest.pop("renderer", None), rest.pop("samples", None)
        is_gathered = bool(rest.keys() & {"sampling", "positions", "directions"})
        if "show" in rest or (is_gathered and not renderer):
            renderer = "gather"
        renderer = renderer or scene.renderer
        if renderer == "gather" and scene.beams and "show" not in rest:
            raise SceneError(
                "`gather` cannot see a Beam, which no ray from a pixel can hit. Use `scatter`."
            )
        if renderer == "scatter" and is_gathered:
            raise SceneError("sampling, positions and directions are for the renderer `gather`.")

        positions, directions = _split_samples(
            samples, rest.get("positions"), rest.get("directions"), rest.get("sampling")
        )
        rest.update(positions=positions, directions=directions)
        self.renderer, size = renderer, self.size
        self._post = post = PostProcessor(scene, [scene], size)
        options = FlatOptions(renderer, **rest)

        def prepare() -> RenderFunction:
            from enfilade.flat.stills import FlatStills

            stills = FlatStills(scene, size, positions * directions, seed, options)
            return lambda values, *part: post.in_2d(stills.render(values, *part), values)

        return prepare


def _renderer_for(scene: Scene, options: Mapping[str, Any]) -> str:
    """The 3D renderer that was asked for, or that the other options need, or the scene's own."""
    renderer, show, shutter = map(options.get, ("renderer", "show", "shutter"))
    if show and renderer == "live":
        raise SceneError("The debug views come from the ray tracer. Use the renderer 'whitted'.")
    if show and (options.get("transparent") or "time_limit" in options):
        raise SceneError("A debug view cannot have a time limit or a transparent background.")
    if "time_limit" in options:
        if renderer not in (None, "path"):
            raise SceneError("Only the renderer 'path' takes a time limit.")
        renderer = "path"
    elif show:
        renderer = "whitted"
    elif renderer is None:
        renderer = "live" if options.get("tour") else scene.renderer
        if renderer == "live" and (shutter or not has_adapter()):
            renderer = "whitted"
    if shutter and (show or "time_limit" in options or renderer == "live"):
        raise SceneError("A shutter needs 'whitted' or 'path', and no time limit or debug view.")
    return renderer


def _split_samples(
    samples: int | None, positions: int | None, directions: int | None, sampling: str | None
) -> tuple[int, int]:
    """A 2D pixel's positions, and the directions from each, from whatever was given."""
    if positions and directions:
        samples = samples or SAMPLES(positions * directions, "positions × directions")
    elif given := positions or directions:
        samples = samples or given * max(FLAT_SAMPLES // given, 1)
        positions = positions or samples // given
        directions = directions or samples // given
    else:
        samples = samples or FLAT_SAMPLES
        positions = math.gcd(samples, 4) if sampling == "stratified" else samples
        directions = samples // positions
    if positions * directions != samples:
        raise SceneError(
            f"samples must be positions × directions, got {samples} and {positions} × {directions}."
        )
    return positions, directions
