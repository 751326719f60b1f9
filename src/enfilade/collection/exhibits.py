"""Exhibits: a model or a picture goes in, and a group with its plinth or frame and label comes out.

Each is scaled uniformly to a standard size, so that a room's layout need not know what it holds.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

import numpy as np

from enfilade.animation.keyframes import keyframes
from enfilade.arrays import Array, length
from enfilade.building.lettering import legible
from enfilade.building.signs import Placard
from enfilade.collection.manifest import Label
from enfilade.errors import SceneError
from enfilade.extract.bounding_boxes import object_boxes, swept
from enfilade.extract.framing import outlines
from enfilade.maths.values import time
from enfilade.scene import motion
from enfilade.scene.data import DataShape
from enfilade.scene.eye import DISTANT
from enfilade.scene.lights import Light
from enfilade.scene.materials import Diffuse, Phong, Unlit
from enfilade.scene.mesh import Shape
from enfilade.scene.nodes import Billboard, Bounds, Group, Node, Object, leaves
from enfilade.scene.rigged_mesh import RiggedMesh
from enfilade.scene.shapes import Box, Rectangle
from enfilade.scene.texture import Texture

PLINTH = (1.15, 0.92, 1.15)
_LARGEST_MODEL = (1.3, 1.35, 1.3)
LARGEST_PICTURE = (2.0, 1.6)
_MOMENTS = 49  # at which a clip is measured
_STONE, _SLATE = Diffuse("#ebe5d9"), Diffuse("#3a3835")
_GILT = Phong("#a98445", specular=(0.6, 0.45, 0.2), shininess=25)
_MOUNT = Unlit("#e9e3d5")


@dataclass(frozen=True, eq=False, init=False)
class Exhibit(Group):
    """One thing and its label. A page's catalogue shows each by itself."""

    subject: Texture | Bounds  # a picture, or the box that a model stays in

    def __init__(self, subject: Texture | Bounds, *nodes: Node) -> None:
        self.__dict__.update(subject=subject)
        super().__init__(*nodes)


def on_plinth(thing: Node, label: Label, file: str, turn: float) -> Group:
    """Scaled so that it stays over the plinth however it moves."""
    turned = Group(thing, rotation=(0, turn, 0))
    is_still = all(
        matrix.is_constant and each.local_from_mesh.is_constant and _keeps_its_form(each.shape)
        for each, matrix in leaves([turned], eye=None)
        if isinstance(each, Object)
    )
    low, high = turned.bounds if is_still else swept(object_boxes([turned]))
    return _mounted(turned, Bounds(low, high), label, file)


def _keeps_its_form(shape: Shape) -> bool:
    is_played = isinstance(shape, DataShape) and bool(shape.data.series)
    return not (is_played or isinstance(shape, RiggedMesh))


def model_on_plinth(model: Node, label: Label, file: str, turn: float) -> Group:
    """Without its lamps, which would light the whole room. A clip that travels is held in place."""
    model = _without_lamps(model)
    turned = Group(model, rotation=(0, turn, 0))
    if not turned.duration:
        return on_plinth(model, label, file, turn)
    objects = [(leaf, to) for leaf, to in leaves([turned], eye=DISTANT) if isinstance(leaf, Object)]
    times = np.linspace(0, turned.duration * (1 - 1e-6), _MOMENTS)
    moments = [[motion.values_at([], seconds)] for seconds in times]
    boxes = np.array([Bounds.around(points) for points in outlines(objects, moments)])
    middles = boxes.mean(axis=1) * (1, 0, 1)
    if length(np.ptp(middles, axis=0)) > np.ptp(boxes, axis=1).max() / 2:
        route = dict(zip(times.tolist(), (-middles).tolist(), strict=True))
        turned = Group(turned, position=keyframes(route, "linear", time=time % turned.duration))
        boxes -= middles[:, None]
    return _mounted(turned, Bounds(*swept(boxes)), label, file)


def _without_lamps(node: Node) -> Node:
    if not isinstance(node, Group):
        return node
    kept = [_without_lamps(child) for child in node.nodes if not isinstance(child, Light)]
    place = {name: getattr(node, name) for name in ("position", "rotation", "scale", "matrix")}
    return Group(kept, **place, name=node.name, duration=node.duration)


def _mounted(turned: Group, reach: Bounds, label: Label, file: str) -> Group:
    low, high = reach
    size = high - low
    if not length(size) > 0:
        raise SceneError("It is a single point.")
    foot: Array = np.array([(low[0] + high[0]) / 2, low[1], (low[2] + high[2]) / 2])
    scale = float(1 / (size / _LARGEST_MODEL).max())
    width, height, depth = PLINTH
    stand = np.array([0, height, 0])
    return Exhibit(
        Bounds(stand + scale * (low - foot), stand + scale * (high - foot)),
        Object(Box((width, height - 0.08, depth)), _STONE, position=(0, height / 2 + 0.04, 0)),
        Object(Box((width - 0.08, 0.08, depth - 0.08)), _SLATE, position=(0, 0.04, 0)),
        Group(Group(turned, position=-foot), position=(0, height + 0.004, 0), scale=scale),
        _label(label, file, 0.72, (0, height - 0.08, depth / 2), 1.05),
    )


def in_frame(picture: Texture, size: tuple[int, int], label: Label, file: str) -> Group:
    """Its back is on the plane z = 0, and the floor is y = 0."""
    width, height = np.divide(size, np.divide(size, LARGEST_PICTURE).max()).tolist()
    middle = 1.78 + height / 2 + (LARGEST_PICTURE[1] - height) / 4
    frame = Box((width + 0.3, height + 0.3, 0.08))
    mount = Rectangle((width + 0.16, height + 0.16))
    layers = (
        Object(frame, _GILT, position=(0, 0, 0.04)),
        Object(mount, _MOUNT, position=(0, 0, 0.083), shadows=False),
        Object(Rectangle((width, height)), Unlit(picture), position=(0, 0, 0.088), shadows=False),
    )
    below = (0, middle - height / 2 - 0.22, 0)
    hung = Group(layers, position=(0, middle, 0))
    return Exhibit(picture, hung, _label(label, file, 0.5, below, 0.95))


def _label(label: Label, file: str, tallest: float, top: tuple[float, ...], scale: float) -> Group:
    """A placard that hangs from `top`, shrunk if it would be taller than `tallest`."""
    title, caption, credit, file = map(legible, (label.title, label.caption, label.credit, file))
    placard = Placard(title, caption, credit=credit, file=file, stand=False)
    height = float(placard.bounds.size[1])
    scale = min(scale, tallest / height)
    return Group(placard, position=np.subtract(top, (0, scale * height / 2, 0)), scale=scale)


def finite(nodes: Sequence[Node | Light]) -> Group:
    """A scene's objects without its floor and its lamps, since the gallery has its own."""
    kept = (
        Group(replace(leaf, position=(0, 0, 0), rotation=(0, 0, 0), scale=1), matrix=matrix)
        for leaf, matrix in leaves(nodes, eye=None)
        if isinstance(leaf, Object) and leaf.shape.has_mesh
    )
    return Group(kept, _billboards(nodes))


def _billboards(nodes: Sequence[Node | Light]) -> Iterator[Node]:
    """They are kept whole, to face the visitor from wherever the gallery puts them."""
    for node in nodes:
        if isinstance(node, Billboard):
            yield node
        elif isinstance(node, Group) and (inner := list(_billboards(node.nodes))):
            yield Group(inner, matrix=node.parent_from_local)
