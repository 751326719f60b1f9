"""The options that `render`, `frames` and `film` take.

`Options` documents them. The functions here check each by itself, and drop those left at None; the
render job checks how they combine.
"""

from collections.abc import Mapping
from typing import Any, TypedDict

from enfilade import flat
from enfilade.errors import SceneError, suggest
from enfilade.flat.bounces import MAX_BOUNCES
from enfilade.flat.passes import SAMPLINGS, VIEWS
from enfilade.scene import checks
from enfilade.scene.motion import setting_values
from enfilade.scene.nodes import Node
from enfilade.scene.scene import DEEPEST_PORTAL, RENDERERS, Scene

DEFAULT_SIZE = (1280, 720)
SECONDS = checks.Numbers("a number of seconds", fixed=True)
SAMPLES = checks.whole(1, 65536)
_CHECKS: dict[str, checks.Check] = {
    "samples": SAMPLES,
    "bounces": checks.whole(1, 128),
    "seed": checks.whole(0, 2**32 - 1),
}
_CHECKS_3D: dict[str, checks.Check] = _CHECKS | {
    "renderer": checks.one_of(*RENDERERS),
    "show": checks.one_of("normal", "depth", "albedo", "uv", "cost", "wireframe", "bvh"),
    "portal_depth": checks.whole(1, DEEPEST_PORTAL),
    "time_limit": checks.positive("a positive number of seconds", fixed=True),
    "transparent": checks.flag,
    "shutter": checks.Numbers("a number of seconds, 0 or more", low=0, fixed=True),
    "tour": checks.flag,
    "denoise": checks.flag,
}
_CHECKS_2D: dict[str, checks.Check] = _CHECKS | {
    "bounces": checks.whole(1, MAX_BOUNCES),
    "renderer": checks.one_of("gather", "scatter"),
    "show": checks.one_of(*VIEWS),
    "sampling": checks.one_of(*SAMPLINGS),
    "positions": SAMPLES,
    "directions": SAMPLES,
    "distance_buffer": checks.flag,
}

AnyScene = Scene | flat.Scene


class Options(TypedDict, total=False):
    """What `render`, `frames` and `film` take. Each may be None, for its default."""

    renderer: str | None
    """One of "whitted", "path" or "live"; in 2D, "gather" or "scatter". Else the scene's own."""
    samples: int | None
    """For each pixel; in `whitted` and `live`, 1 is its centre."""
    denoise: bool | None
    """Whether the path tracer's grain is filtered out. It is, unless `samples` is given."""
    bounces: int | None
    """How many surfaces light may touch on its way to the camera: 8, or in 2D until it is gone."""
    seed: int | None
    values: Mapping[Any, Any] | None
    """Of sliders and variables, by name."""
    show: str | None
    """A debug view: "normal", "depth", "albedo", "uv", "cost", "wireframe" or "bvh"; in 2D,
    "normal" or "distance".
    """
    progress: bool | None
    """Whether a long render shows a bar. By default it does in a terminal."""
    client: Any
    """A Dask `Client`, whose workers then share the frames of a film or the rows of a still."""
    portal_depth: int | None
    """How many portals in a row one sees through, in place of the scene's own."""
    time_limit: float | None
    """Seconds after which the path tracer stops, with as many samples as it has by then."""
    transparent: bool | None
    """Whether to leave out the background, which still lights; the picture gets an `alpha`."""
    shutter: float | None
    """Seconds for which a tracer gathers light, round the picture's time: motion blur."""
    tour: bool | None
    """Whether a museum is seen from its guided tour. By default it is in a film."""
    sampling: str | None
    """For `gather`: "uniform", "stratified" or, by default, "low-discrepancy"."""
    positions: int | None
    """For `gather`: points in each pixel. Times `directions`, that is `samples`."""
    directions: int | None
    distance_buffer: bool | None
    """Whether a 2D scene's distances are stored to speed the march. By default, where it wins."""


def check_names(options: Mapping[str, Any], *own: str) -> None:
    """`own` are the other arguments of the function that was given these options."""
    for name in options:
        if name not in Options.__annotations__:
            hint = suggest(name, [*own, *Options.__annotations__])
            raise SceneError(f"There is no option {name!r}. {hint}")


def checked_options(options: Mapping[str, Any], *, is_flat: bool) -> dict[str, Any]:
    known = _CHECKS_2D if is_flat else _CHECKS_3D
    given = {}
    for name, value in options.items():
        if value is None:
            continue
        if name in known:
            given[name] = known[name](value, name)
        elif value is not False:  # a flag that is off is harmless in any scene
            raise SceneError(f"{name} is only for {'3D' if is_flat else '2D'} scenes.")
    return given


def as_scene(scene: AnyScene | Node) -> AnyScene:
    if isinstance(scene, Node):
        return Scene(scene)
    if isinstance(scene, flat.Scene):
        return scene
    return checks.instance(Scene, "a Scene, a Group or an Object")(scene, "The scene")


def checked_values(scene: AnyScene, values: Mapping[str, Any] | None) -> dict[str, float]:
    checks.optional(checks.instance(Mapping, "a dict of sliders' values"))(values, "values")
    return setting_values(scene.settings, values or {})
