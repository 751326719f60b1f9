"""A ray diagram on white, as SVG.

The rays come from `measuring.trace`, and so from the light tracer itself. Each object's outline is
the zero contour of its field, found by marching squares.
"""

import os
from collections.abc import Iterator, Mapping, Sequence
from typing import Any

import numpy as np

from enfilade import maths
from enfilade.arrays import Array
from enfilade.errors import FileError
from enfilade.flat import spectra
from enfilade.flat.arranging import to_local
from enfilade.flat.materials import Material, is_zero
from enfilade.flat.primitives import primitives_of
from enfilade.flat.rays import Ray, trace
from enfilade.flat.scene import Scene
from enfilade.flat.segments import moment_of
from enfilade.flat.things import Object
from enfilade.io.files import check_writable, replacing
from enfilade.maths.expression import lift
from enfilade.maths.tape import evaluate
from enfilade.maths.values import symbol
from enfilade.scene import checks
from enfilade.scene.color import DISPLAYS
from enfilade.scene.origins import origin_of
from enfilade.sdf import probing
from enfilade.sdf.parts import Part

_RAINBOW = (440.0, 485.0, 530.0, 585.0, 650.0)
_CELLS = 400  # a side, of the grid on which an outline is found
_EVERYWHERE = lift((0, 0, 1e30))  # a circle


def diagram(
    scene: Scene,
    path: str | os.PathLike[str],
    size: tuple[int, int] = (1280, 720),
    *,
    rays: int = 9,
    wavelengths: Sequence[float] | None = None,
    seed: int | None = None,
    bounces: int | None = None,
    time: float = 0.0,
    values: Mapping[str, Any] | None = None,
) -> None:
    """Write the objects' outlines and the rays of `trace`, in colour if glass disperses."""
    path = checks.file_name(path, "A diagram's path")
    moment = moment_of(scene, time, values)
    if path.suffix.lower() != ".svg":
        raise FileError(f"Cannot write {path}: a diagram's name must end in .svg.")
    check_writable(path, origin_of(scene).files)
    width, height = checks.picture_size(size)
    is_colored = wavelengths is not None or any(o.material.abbe is not None for o in scene.objects)
    if wavelengths is None:
        wavelengths = _RAINBOW if is_colored else (spectra.FRAUNHOFER_D,)
    found = trace(scene, rays, wavelengths, seed=seed, bounces=bounces, time=time, values=values)

    def on_page(points: Array) -> str:
        moved = points * (1, -1) * height / scene.height + (width / 2, height / 2)
        return " ".join(f"{x:.2f},{y:.2f}" for x, y in moved.tolist())

    view = np.array([width / height, 1]) * scene.height / 2
    lines = [
        f'<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 {width} {height}" width="{width}" '
        f'height="{height}" stroke-width="{height / 480:.2f}" stroke-linejoin="round" fill="none">',
        f'<rect width="{width}" height="{height}" fill="white"/>',
    ]
    for owner, loops in _shapes(scene, view, moment):
        if shape := " ".join(f"M {on_page(loop)} Z" for loop in loops):
            fill = _fill(owner.material)
            lines.append(f'<path d="{shape}" fill="{fill}" fill-rule="evenodd" stroke="#333"/>')
    for ray in found:
        if color := _stroke(ray, is_colored, moment):
            lines.append(f'<polyline points="{on_page(_extended(ray, view))}" stroke="{color}"/>')
    for detector in scene.detectors:
        ends = on_page(evaluate(detector.ends, moment).reshape(2, 2))
        lines.append(f'<polyline points="{ends}" stroke="#333" stroke-dasharray="6 4"/>')
    with replacing(path) as draft:
        draft.write_text("\n".join([*lines, "</svg>\n"]), "utf-8")


def _shapes(scene: Scene, view: Array, moment: dict[str, Any]) -> list[tuple[Object, list[Array]]]:
    """Each primitive's object and outlines. What has priority is painted last."""
    shapes = []
    for primitive in reversed(primitives_of(scene, moment)):
        circle = evaluate(_EVERYWHERE if primitive.is_unbounded else primitive.circle, moment)
        loops = list(_outlines(primitive.object, primitive.part, circle, view, moment))
        # By the shoelace formula. A hole's outline runs the other way round, and is taken off.
        area = abs(sum(x[:-1] @ y[1:] - x[1:] @ y[:-1] for x, y in map(np.transpose, loops)))
        rank = primitive.object.material.is_opaque, not primitive.is_unbounded, -area
        shapes.append((rank, primitive.object, loops))
    return [(owner, loops) for _, owner, loops in sorted(shapes, key=lambda shape: shape[0])]


def _outlines(
    owner: Object, part: Part, circle: Array, view: Array, moment: dict[str, Any]
) -> Iterator[Array]:
    from skimage.measure import approximate_polygon, find_contours

    low = np.maximum(circle[:2] - 1.02 * circle[2], -1.05 * view)
    high = np.minimum(circle[:2] + 1.02 * circle[2], 1.05 * view)
    if (low < high).all():
        step = (high - low) / (_CELLS - 1)
        points = low + step * np.mgrid[:_CELLS, :_CELLS].reshape(2, -1).T
        local = evaluate(to_local(owner, symbol("@grid", 2)), moment | {"@grid": points})
        grid = probing.distances(part, local, moment)
        # What is thinner than a cell could slip between the points, and is drawn a cell thick.
        cell = step.max() / evaluate(lift(owner.scale), moment)[0]
        level = 0 if grid.min() < -cell else 0.6 * cell
        for loop in find_contours(np.pad(grid.reshape(_CELLS, -1), 1, constant_values=1e9), level):
            yield low + step * (approximate_polygon(loop, 0.03) - 1)


def _extended(ray: Ray, view: Array) -> Array:
    """Its points; and if it escapes, one that is off the page."""
    if len(ray.directions) < len(ray.points):
        return ray.points
    far = np.abs(ray.points[-1]).sum() + view.sum()
    return np.vstack([ray.points, ray.points[-1] + far * ray.directions[-1]])


def _stroke(ray: Ray, is_spectral: bool, moment: Mapping[str, Any]) -> str | None:
    """None if its source has none of its wavelength."""
    if isinstance(ray.light, spectra.Wavelength):
        return _hex(0.75 * ray.color)
    light = 1 if isinstance(ray.light, spectra.BlackBody) else ray.light
    rgb = evaluate(maths.vec3(light), moment)
    rgb = rgb / max(rgb.max(), 1e-30)
    if is_spectral:
        is_there = spectra.rgb_basis(lift(ray.wavelength)).data @ rgb > 0.1
        return _hex(0.75 * ray.color) if is_there else None
    return "#d9480f" if rgb.min() > 0.5 else _hex(0.7 * rgb)


def _fill(material: Material) -> str:
    if material.is_emissive:
        return "#ffe27a"
    if not material.is_opaque:
        return "#dcedf8"
    return "#6b7078" if is_zero(material.reflectivity) else "#c3c9d1"


def _hex(light: Array) -> str:
    encoded = DISPLAYS["srgb"](maths.vec3(light)).data
    return "#" + bytes(np.round(255 * encoded).astype(np.uint8)).hex()
