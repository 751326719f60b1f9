"""What the studio changes in a model, so that it is well exposed and shows its true colours.

A model goes in, and a copy comes out whose lamps, plain materials or clouds of points are adjusted.
All else is shared with the original.
"""

import copy
import warnings
from collections.abc import Callable
from dataclasses import replace
from functools import cache
from typing import Any

import numpy as np

from enfilade import maths
from enfilade.arrays import Array, length, unit
from enfilade.errors import ModelWarning
from enfilade.extract.studio_lighting import SUN_SPREAD
from enfilade.maths import matrices
from enfilade.maths.expression import Expr, Value, lift
from enfilade.maths.tape import evaluate
from enfilade.scene.color import DIELECTRIC_REFLECTANCE
from enfilade.scene.lights import Light, PointLight, SunLight
from enfilade.scene.materials import Diffuse, Material, Pbr, Phong
from enfilade.scene.model import Model
from enfilade.scene.motion import values_at
from enfilade.scene.nodes import Group, Node, Object, leaves
from enfilade.scene.origins import made_from, origin_of
from enfilade.scene.primitives import Points
from enfilade.scene.scene import inputs_of

_STRAY = 3  # times as far from a cloud's middle as nine points in ten are
_FEWEST_SCANNED = 500


def _lamp_light(model: Node, points: Array, side: Array) -> tuple[float, float]:
    """The irradiance from a model's own lamps, without shadows: its median over some points.

    The first is for a surface that faces each lamp, and the second for one that faces `side`.
    """
    full, frontal = np.zeros((2, len(points)))
    for lamp, matrix in leaves([model]):
        if not isinstance(lamp, PointLight | SunLight):
            continue
        values = values_at(Expr("input", (), 1, each) for each in inputs_of((lamp, matrix)))
        light = evaluate(maths.vec3(lamp.color) * lamp.intensity, values).max()
        if isinstance(lamp, SunLight):
            to_lamp = -evaluate(matrices.transform_vector(matrix, lamp.direction), values)
        else:
            to_lamp = evaluate(matrices.transform_point(matrix, lamp.position), values) - points
            light = light / np.maximum(length(to_lamp) ** 2, 1e-30) if lamp.falloff else light
        full += light
        frontal += light * np.maximum(unit(to_lamp) @ side, 0)
    return float(np.median(full)), float(np.median(frontal))


def with_balanced_lamps(model: Node, points: Array, side: Array) -> tuple[Node, float]:
    """The model with its lamps made fit for the studio, and how strong the studio's own may be.

    Files give lamps in physical units, which could burn the model out, and give a sun no size.
    """
    full, frontal = _lamp_light(model, points, side)
    dimming = 1 / max(full, 1)

    def fitted(leaf: Any) -> Any:
        if isinstance(leaf, SunLight):
            leaf = replace(leaf, spread=maths.max(leaf.spread, SUN_SPREAD))
        return replace(leaf, intensity=dimming * leaf.intensity)

    return _with_leaves(model, Light, fitted), 1 - 0.6 * dimming * frontal


def with_surface_reflection(model: Node, light: Value) -> Node:
    """The model with the faint white that real surfaces reflect, under some `light`.

    The neutral display takes that much from every colour. `Diffuse` and `Phong` lack it, and a
    rough `Pbr` has lost some, so their dark colours would turn black. It is added as emission.
    """
    reflection = DIELECTRIC_REFLECTANCE * maths.vec3(light)

    @cache
    def coated(material: Material) -> Material:
        if type(material) is Diffuse:
            material = Phong(material.color, shininess=0, opacity=material.opacity)
        if not isinstance(material, Phong | Pbr):
            return material
        lacking = _lacking_reflection(material)
        if lacking.is_constant and float(lacking) == 0:
            return material
        emission = material.parameters().get("emission", 0) + lacking * reflection
        return replace(material, emission=emission)

    def changed(thing: Object) -> Object:
        material = coated(thing.material)
        return thing if material is thing.material else _with(thing, material=material)

    return _with_leaves(model, Object, changed)


def _lacking_reflection(material: Phong | Pbr) -> Expr:
    """The fraction of that white which its colour needs, less what it reflects itself."""
    given = material.parameters()
    # The inverse of the display's parabola: it takes all 4% from a colour that has that much.
    darkest = maths.clamp(maths.min(*given["color"]) / DIELECTRIC_REFLECTANCE)
    taken = 2 * maths.sqrt(darkest) - darkest
    if isinstance(material, Phong):
        return taken
    if given.keys() & {"transmission", "clearcoat", "specular_weight"}:  # these say otherwise
        return lift(0)
    # Head on, the roughest GGX lobe reflects 0.31 of what a smooth one does.
    lost = 0.69 * given["roughness"] ** 3 * (1 - given["metallic"])
    return lift(0) if lost.is_constant and float(lost) < 0.1 else maths.max(taken - 1 + lost, 0)


def without_strays(model: Node) -> Node:
    """A loaded model without the few points of its clouds that are far from all the others.

    Scans have them, and a camera that framed them too would show the rest as a speck.
    """
    counts = []

    def cropped(thing: Object) -> Object:
        cloud = thing.shape
        if not isinstance(cloud, Points) or cloud.data.series:
            return thing
        positions, radius, colors = cloud.data.at({})
        some = positions[:: len(positions) // 10_000 + 1]
        middle = np.median(some, axis=0)
        reach = _STRAY * np.quantile(length(some - middle), 0.9)
        is_near = length(positions - middle) <= reach
        if len(positions) < _FEWEST_SCANNED or not reach > 0 or is_near.all():
            return thing
        counts.append(len(positions) - int(is_near.sum()))
        radius = radius[is_near] if radius.ndim else radius
        colors = colors[is_near] if np.ndim(colors) == 2 else colors
        kept = made_from(Points(positions[is_near], radius, colors), origin_of(cloud).reads)
        return _with(thing, shape=kept)

    if not isinstance(model, Model):
        return model
    near = _with_leaves(model, Object, cropped)
    if counts:
        notice = f"{model.name}: stray points, far from the rest, are not shown ({sum(counts):,})."
        warnings.warn(notice, ModelWarning, stacklevel=2)
    return near


def _with_leaves(root: Node, kind: type, change: Callable[[Any], Any]) -> Node:
    """A tree with its leaves of one kind changed. What was shared in it is still shared."""

    @cache
    def changed(node: Any) -> Any:
        if not isinstance(node, Group):
            return change(node) if isinstance(node, kind) else node
        nodes = tuple(map(changed, node.nodes))
        return node if nodes == node.nodes else _with(node, nodes=nodes)

    return changed(root)


def _with(node: Any, **parts: Any) -> Any:
    node = copy.copy(node)
    node.__dict__.update(parts)
    return node
