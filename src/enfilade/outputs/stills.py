"""`render` and `frames`: a scene in, pictures out."""

from collections.abc import Callable, Iterable, Iterator, Mapping
from typing import Any, Protocol

from enfilade.building.suite import Suite
from enfilade.errors import SceneError
from enfilade.io.picture import Picture
from enfilade.outputs.progress import progress_bar
from enfilade.scene import checks
from enfilade.scene.camera import Pose
from enfilade.scene.motion import setting_values
from enfilade.scene.nodes import Node
from enfilade.scene.scene import DEEPEST_PORTAL, RENDERERS, Scene

DEFAULT_SIZE = (1280, 720)
LARGEST_SIDE = 16384
_LIMIT = checks.Numbers("a positive number of seconds", low=0, open_ended=True, fixed=True)
_SECONDS = checks.Numbers("a number of seconds", fixed=True)


class Renderer(Protocol):
    def render(
        self, values: Mapping[str, Any], pose: Pose, progress: Callable[[float], None]
    ) -> Picture: ...


def render(
    scene: Scene | Node,
    size: tuple[int, int] = DEFAULT_SIZE,
    *,
    renderer: str | None = None,
    samples: int | None = None,
    bounces: int = 8,
    time: float = 0.0,
    seed: int = 0,
    values: Mapping[str, Any] | None = None,
    show: str | None = None,
    portal_depth: int | None = None,
    time_limit: float | None = None,
    transparent: bool = False,
    progress: bool | None = None,
) -> Picture:
    """One picture of a scene.

    size: width and height in pixels.
    renderer: "whitted", "path" or "live". Left out, the scene's own: usually "whitted".
    samples: for each pixel; 1 is its centre. Left out, edges and soft shadows get what they need,
        and a path-traced picture gets 128.
    bounces: how many surfaces light may touch on its way to the camera.
    values: of sliders and variables, by name.
    show: "normal", "depth", "albedo" or "cost", for a debug view in place of the picture.
    portal_depth: how many portals in a row one sees through, in place of the scene's own.
    time_limit: seconds after which the path tracer stops, with as many samples as it has by then.
    transparent: whether the path tracer leaves out the background; the picture gets an `alpha`.
    progress: whether a long render shows a bar. Left out, it does in a terminal.
    """
    _SECONDS(time, "time")
    options: dict[str, Any] = {"renderer": renderer, "samples": samples, "bounces": bounces}
    options |= {"seed": seed, "values": values, "show": show, "progress": progress}
    options |= {"portal_depth": portal_depth, "time_limit": time_limit, "transparent": transparent}
    return next(frames(scene, [time], size, **options))


def frames(
    scene: Scene | Node,
    times: Iterable[float],
    size: tuple[int, int] = DEFAULT_SIZE,
    *,
    renderer: str | None = None,
    samples: int | None = None,
    bounces: int = 8,
    seed: int = 0,
    values: Mapping[str, Any] | None = None,
    show: str | None = None,
    portal_depth: int | None = None,
    time_limit: float | None = None,
    transparent: bool = False,
    progress: bool | None = None,
) -> Iterator[Picture]:
    """A picture for each of the times, as `render` would make it. The scene is compiled once."""
    scene, size = as_scene(scene), checked_size(size)
    checks.instance(Iterable, "a list of times in seconds")(times, "times")
    checks.optional(checks.one_of(*RENDERERS))(renderer, "renderer")
    checks.optional(checks.one_of("normal", "depth", "albedo", "cost"))(show, "show")
    samples = checks.optional(checks.whole(1, 65536))(samples, "samples")
    bounces = checks.whole(1, 128)(bounces, "bounces")
    seed = checks.whole(0, 2**32 - 1)(seed, "seed")
    changes = checked_values(scene, values)
    checks.optional(checks.whole(1, DEEPEST_PORTAL))(portal_depth, "portal_depth")
    checks.optional(_LIMIT)(time_limit, "time_limit")
    if checks.flag(transparent, "transparent") or time_limit:
        if show or renderer not in (None, "path"):
            raise SceneError(
                "Only the renderer 'path' takes a time limit or a transparent background."
            )
        renderer = "path"
    renderer = renderer or ("whitted" if show else scene.renderer)
    is_path = renderer == "path" and not show
    suite = Suite(scene, size[0] / size[1], portal_depth, is_physical=is_path)
    if show and renderer == "live":
        raise SceneError("The debug views come from the ray tracer. Use the renderer 'whitted'.")

    def prepare() -> Renderer:
        if renderer == "live":
            from enfilade.live.stills import LiveStills

            return LiveStills(suite, size, samples)
        if is_path:
            from enfilade.trace.path import PathTracer

            return PathTracer(suite, size, samples, bounces, seed, time_limit, transparent)
        from enfilade.trace.whitted import Whitted

        return Whitted(suite, size, samples, bounces, seed, show)

    def pictures() -> Iterator[Picture]:
        ready = None
        for time in times:
            with progress_bar(progress) as report:
                ready = ready or prepare()
                moment = changes | {"time": _SECONDS(time, "Each time")}
                picture = ready.render(moment, suite.camera(moment), report)
            yield picture

    return pictures()


def as_scene(scene: Scene | Node) -> Scene:
    if isinstance(scene, Node):
        return Scene(scene)
    return checks.instance(Scene, "a Scene, a Group or an Object")(scene, "The scene")


def checked_size(size: Any) -> tuple[int, int]:
    if not isinstance(size, tuple | list) or len(size) != 2:
        raise SceneError(f"size must be (width, height) in pixels, got {checks.shown(size)}.")
    side = checks.whole(1, LARGEST_SIDE)
    return side(size[0], "The picture's width"), side(size[1], "The picture's height")


def checked_values(scene: Scene, values: Mapping[str, Any] | None) -> dict[str, float]:
    checks.optional(checks.instance(Mapping, "a dict of sliders' values"))(values, "values")
    return setting_values(scene.settings, values or {})
