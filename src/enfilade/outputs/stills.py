"""`render` and `frames`: a scene in, pictures out."""

import math
from collections.abc import Callable, Iterable, Iterator, Mapping
from typing import Any, TypedDict, Unpack

from enfilade import flat
from enfilade.building.suite import Suite
from enfilade.errors import SceneError, suggest
from enfilade.flat.passes import SAMPLINGS, VIEWS
from enfilade.flat.passes import Options as FlatOptions
from enfilade.io.picture import Picture
from enfilade.outputs.progress import progress_bar
from enfilade.scene import checks
from enfilade.scene.motion import setting_values
from enfilade.scene.nodes import Node
from enfilade.scene.scene import DEEPEST_PORTAL, RENDERERS, Scene
from enfilade.scene.studio import Studio

DEFAULT_SIZE = (1280, 720)
FLAT_SAMPLES = 64
_SECONDS = checks.Numbers("a number of seconds", fixed=True)
_SAMPLES = checks.whole(1, 65536)
_CHECKS: dict[str, checks.Check] = {
    "samples": _SAMPLES,
    "bounces": checks.whole(1, 128),
    "seed": checks.whole(0, 2**32 - 1),
    "progress": checks.flag,
}
_CHECKS_3D: dict[str, checks.Check] = _CHECKS | {
    "renderer": checks.one_of(*RENDERERS),
    "show": checks.one_of("normal", "depth", "albedo", "cost"),
    "portal_depth": checks.whole(1, DEEPEST_PORTAL),
    "time_limit": checks.Numbers(
        "a positive number of seconds", low=0, open_ended=True, fixed=True
    ),
    "transparent": checks.flag,
}
_CHECKS_2D: dict[str, checks.Check] = _CHECKS | {
    "renderer": checks.one_of("gather", "scatter"),
    "show": checks.one_of(*VIEWS),
    "sampling": checks.one_of(*SAMPLINGS),
    "positions": _SAMPLES,
    "directions": _SAMPLES,
    "distance_buffer": checks.flag,
}

AnyScene = Scene | flat.Scene
Drawing = Callable[[dict[str, Any], Callable[[float], None]], Picture]


class Options(TypedDict, total=False):
    """What `render` and `frames` take. Each may be None, for its default."""

    renderer: str | None
    """One of "whitted", "path" or "live"; in 2D, "gather" or "scatter". Else the scene's own."""
    samples: int | None
    """For each pixel; in `whitted` and `live`, 1 is its centre."""
    bounces: int | None
    """How many surfaces light may touch on its way to the camera: 8, or in 2D 32."""
    seed: int | None
    values: Mapping[Any, Any] | None
    """Of sliders and variables, by name."""
    show: str | None
    """A debug view: "normal", "depth", "albedo" or "cost"; in 2D, "normal" or "distance"."""
    progress: bool | None
    """Whether a long render shows a bar. By default it does in a terminal."""
    portal_depth: int | None
    """How many portals in a row one sees through, in place of the scene's own."""
    time_limit: float | None
    """Seconds after which the path tracer stops, with as many samples as it has by then."""
    transparent: bool | None
    """Whether the path tracer leaves out the background; the picture gets an `alpha`."""
    sampling: str | None
    """For `gather`: "uniform", "stratified" or, by default, "low-discrepancy"."""
    positions: int | None
    """For `gather`: points in each pixel. Times `directions`, that is `samples`."""
    directions: int | None
    distance_buffer: bool | None
    """Whether a 2D scene's distances are stored to speed the march. By default, where it wins."""


def render(
    scene: AnyScene | Node,
    size: tuple[int, int] = DEFAULT_SIZE,
    *,
    time: float = 0.0,
    **options: Unpack[Options],
) -> Picture:
    """One picture of a scene, `size` pixels wide and high, at a `time`. See `Options`."""
    _SECONDS(time, "time")
    return next(frames(scene, [time], size, **options))


def frames(
    scene: AnyScene | Node,
    times: Iterable[float],
    size: tuple[int, int] = DEFAULT_SIZE,
    **options: Unpack[Options],
) -> Iterator[Picture]:
    """A picture for each of the times, as `render` would make it. The scene is compiled once."""
    whole, size = as_scene(scene), checks.picture_size(size)
    checks.instance(Iterable, "a list of times in seconds")(times, "times")
    changes = checked_values(whole, options.pop("values", None))
    given = _checked(options, is_flat=isinstance(whole, flat.Scene))
    wants_bar = given.pop("progress", None)
    if isinstance(whole, flat.Scene):
        prepare = _for_2d(whole, size, **given)
    else:
        prepare = _for_3d(whole, size, **given)

    def pictures() -> Iterator[Picture]:
        draw: Drawing | None = None
        for time in times:
            with progress_bar(wants_bar) as report:
                draw = draw or prepare()
                picture = draw(changes | {"time": _SECONDS(time, "Each time")}, report)
            yield picture

    return pictures()


def _checked(options: Mapping[str, Any], *, is_flat: bool) -> dict[str, Any]:
    known = _CHECKS_2D if is_flat else _CHECKS_3D
    given = {}
    for name, value in options.items():
        if name not in Options.__annotations__:
            raise SceneError(
                f"There is no option {name!r}. {suggest(name, Options.__annotations__)}"
            )
        if value is not None:
            if name not in known:
                if value is False:
                    continue
                raise SceneError(f"{name} is only for {'3D' if is_flat else '2D'} scenes.")
            given[name] = known[name](value, name)
    return given


def _for_3d(
    scene: Scene,
    size: tuple[int, int],
    renderer: str | None = None,
    samples: int | None = None,
    bounces: int = 8,
    seed: int = 0,
    show: str | None = None,
    portal_depth: int | None = None,
    time_limit: float | None = None,
    transparent: bool = False,
) -> Callable[[], Drawing]:
    if show and renderer == "live":
        raise SceneError("The debug views come from the ray tracer. Use the renderer 'whitted'.")
    if transparent or time_limit:
        if show:
            raise SceneError("A debug view cannot have a time limit or a transparent background.")
        if renderer not in (None, "path"):
            raise SceneError(
                "Only the renderer 'path' takes a time limit or a transparent background."
            )
        renderer = "path"
        scene = scene.cutout if transparent and isinstance(scene, Studio) else scene
    renderer = "whitted" if show else renderer or scene.renderer
    suite = Suite(scene, size[0] / size[1], portal_depth, is_physical=renderer == "path")

    def prepare() -> Drawing:
        from enfilade.live.stills import LiveStills
        from enfilade.trace.path import PathTracer
        from enfilade.trace.whitted import Whitted

        ready: LiveStills | PathTracer | Whitted
        if renderer == "live":
            ready = LiveStills(suite, size, samples)
        elif renderer == "path":
            ready = PathTracer(suite, size, samples, bounces, seed, time_limit, transparent)
        else:
            ready = Whitted(suite, size, samples, bounces, seed, show)
        return lambda moment, report: ready.render(moment, suite.camera(moment), report)

    return prepare


def _for_2d(
    scene: flat.Scene,
    size: tuple[int, int],
    renderer: str | None = None,
    samples: int | None = None,
    seed: int = 0,
    **rest: Any,
) -> Callable[[], Drawing]:
    is_gathered = bool(rest.keys() & {"sampling", "positions", "directions"})
    renderer = (
        "gather" if "show" in rest else renderer or ("gather" if is_gathered else scene.renderer)
    )
    if renderer == "gather" and scene.beams and "show" not in rest:
        raise SceneError(
            "`gather` cannot see a Beam, which no ray from a pixel can hit. Use `scatter`."
        )
    if renderer == "scatter" and is_gathered:
        raise SceneError("sampling, positions and directions are for the renderer `gather`.")

    positions, directions = rest.get("positions"), rest.get("directions")
    if positions and directions:
        samples = samples or _SAMPLES(positions * directions, "positions × directions")
    elif positions or directions:
        one = positions or directions or 1
        samples = samples or one * max(FLAT_SAMPLES // one, 1)
        positions, directions = positions or samples // one, directions or samples // one
    else:
        samples = samples or FLAT_SAMPLES
        positions = math.gcd(samples, 4) if rest.get("sampling") == "stratified" else samples
        directions = samples // positions
    if positions * directions != samples:
        raise SceneError(
            f"samples must be positions × directions, got {samples} and {positions} × {directions}."
        )
    rest.update(positions=positions, directions=directions)
    options = FlatOptions(renderer, **rest)

    def prepare() -> Drawing:
        from enfilade.flat.stills import FlatStills

        return FlatStills(scene, size, samples, seed, options).render

    return prepare


def as_scene(scene: AnyScene | Node) -> AnyScene:
    if isinstance(scene, Node):
        return Scene(scene)
    if isinstance(scene, flat.Scene):
        return scene
    return checks.instance(Scene, "a Scene, a Group or an Object")(scene, "The scene")


def checked_values(scene: AnyScene, values: Mapping[str, Any] | None) -> dict[str, float]:
    checks.optional(checks.instance(Mapping, "a dict of sliders' values"))(values, "values")
    return setting_values(scene.settings, values or {})
