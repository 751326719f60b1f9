"""`explain`: a scene, a pixel and the options of `render` go in, and that pixel's rays come out.

It sets up a tracer as the render job does, and has it record the one pixel.
"""

from collections.abc import Sequence
from typing import Any, Unpack

from enfilade.arrays import Array
from enfilade.bake.lit_graph import LitGraph
from enfilade.errors import SceneError
from enfilade.offline.inspection.ray_tree import RayTree
from enfilade.offline.job import RenderJob
from enfilade.offline.motion_blur import MAX_SUBFRAMES, split_into_subframes
from enfilade.offline.options import (
    DEFAULT_SIZE,
    SECONDS,
    Options,
    as_scene,
    check_names,
    checked_values,
)
from enfilade.offline.stills import render
from enfilade.scene import checks
from enfilade.scene.nodes import Node
from enfilade.scene.scene import Scene
from enfilade.spaces.portal_graph import PortalGraph
from enfilade.walking.tour import Tour

_REFUSED = {
    "show": "A debug view has no light to explain. Each ray has a normal and a color.",
    "time_limit": "With a time limit no two pictures have the same rays. Give `samples` instead.",
}


def explain(
    scene: Scene | Node,
    pixel: Sequence[int] | Array,
    size: tuple[int, int] = DEFAULT_SIZE,
    *,
    time: float = 0.0,
    **options: Unpack[Options],
) -> RayTree:
    """The rays that `render` traces for one pixel, which is (x, y) from the top left.

    The options are those of `render`. With `samples=1`, `whitted` has one ray, through its centre.
    """
    from enfilade.trace.jobs import Portion
    from enfilade.trace.path import DEFAULT_SAMPLES, DENOISED_SAMPLES, PathTracer
    from enfilade.trace.whitted import Whitted

    check_names(options, "scene", "pixel", "size", "time")
    whole, time = as_scene(scene), SECONDS(time, "time")
    if not isinstance(whole, Scene):
        raise SceneError("explain is only for 3D scenes. In 2D, flat.diagram draws the rays.")
    _choose_tracer(whole, options)
    own = {name: value for name, value in options.items() if name not in ("progress", "client")}
    job = RenderJob(whole, size, own)  # which checks them
    size, given, is_path = job.size, job.options, job.renderer == "path"
    x, y = _checked_pixel(pixel, size)
    values = checked_values(whole, options.get("values"))

    aspect, depth = size[0] / size[1], given.get("portal_depth")
    is_denoised = is_path and given.get("denoise", "samples" not in given)
    if is_path:
        graph = PortalGraph(whole, aspect, depth, is_physical=True)
        usual = DENOISED_SAMPLES if is_denoised else DEFAULT_SAMPLES
    else:
        graph, usual = LitGraph(whole, aspect, values, depth), MAX_SUBFRAMES
    shutter = given.get("shutter", 0.0)
    subframes, samples = split_into_subframes(shutter, given.get("samples"), usual)
    common = {name: given[name] for name in given.keys() & {"bounces", "seed"}}
    common["is_transparent"] = given.get("transparent", False)
    tracer: PathTracer | Whitted
    if is_path:
        tracer = PathTracer(graph, size, samples or usual, **common)
    else:
        tracer = Whitted(graph, size, samples, **common)

    pose_at = Tour(graph, values).pose if given.get("tour") else graph.camera
    recordings = []
    for number in range(subframes):
        then = values | {"time": time + shutter * ((number + 0.5) / subframes - 0.5)}
        portion = Portion(None, number, subframes)
        recordings.append(tracer.record(then, pose_at(then), y * size[0] + x, portion))

    def rendered() -> Array:
        return render(whole, size, time=time, **options).linear[y, x]

    now = values | {"time": time}
    now["visitor"] = pose_at(now).position
    return RayTree(graph, now, (x, y), size, job.renderer, recordings, is_denoised, rendered)


def _choose_tracer(scene: Scene, options: Options) -> None:
    for name, why in _REFUSED.items():
        if options.get(name) is not None:
            raise SceneError(why)
    if options.get("renderer") == "live":
        raise SceneError("The renderer 'live' traces no rays. Explain 'whitted' or 'path'.")
    if options.get("renderer") is None:
        options["renderer"] = "path" if scene.renderer == "path" else "whitted"


def _checked_pixel(pixel: Any, size: tuple[int, int]) -> tuple[int, int]:
    try:
        x, y = pixel
    except (TypeError, ValueError):
        raise SceneError(f"The pixel must be (x, y), got {checks.shown(pixel)}.") from None
    of = "In a picture of {}×{}, the pixel's".format(*size)
    return checks.whole(0, size[0] - 1)(x, f"{of} x"), checks.whole(0, size[1] - 1)(y, f"{of} y")
