"""A model as plain data: what the readers of several formats give, and `assembly` takes.

It is a graph of nodes that hold polygons and materials. It is made of numbers, arrays and names, so
it can be sent from one process to another. Nothing in it has been checked yet.
"""

from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from enfilade.arrays import Array

MAX_OBJECTS = 100_000  # in a model, counting each use
MAX_KEYS = 4_000_000  # in one of its animations


class Indexed(NamedTuple):
    """An attribute of the corners of polygons: its values, and the row that each corner has."""

    values: Array
    rows: Array


class SkinData(NamedTuple):
    """Joints, and a list of their influences, each on one vertex and with a weight."""

    joints: list[int]  # nodes
    joint_from_mesh: Array  # (joints, 4, 4): the inverse bind matrices
    vertex: Array
    joint: Array
    weight: Array


class MorphData(NamedTuple):
    offsets: Array  # (vertices, 3)
    weight: float


@dataclass(eq=False)
class MeshData:
    positions: Indexed
    counts: Array  # the corners of each polygon
    normals: Indexed | None = None
    uv_sets: dict[str, Indexed] = field(default_factory=dict)  # by name, with v running upwards
    colors: Indexed | None = None  # linear
    slots: Array | None = None  # which of its materials each polygon has
    skin: SkinData | None = None
    morphs: list[MorphData] = field(default_factory=list)


@dataclass(eq=False)
class TextureData:
    """A parameter that is scale × texel + bias, or `fallback` if the image is missing."""

    name: str
    content: bytes | None = None  # if the model holds the image; else the name leads to a file
    # Besides "rgb", "r" and so on: "alpha or grey", and "bump" for a map of normals or of heights.
    channels: str = "rgb"
    is_color: bool = True
    scale: Any = 1.0
    bias: Any = 0.0
    fallback: Any = None
    uv_set: str = ""
    uv_matrix: Array | None = None  # (2, 3), applied to (u, v, 1)
    wrap: tuple[str, str] = ("repeat", "repeat")


@dataclass(eq=False)
class MaterialData:
    parameters: dict[str, Any]  # of `Pbr`: numbers, tuples or `TextureData`
    is_painted: bool = True  # whether vertex colours multiply its colour
    cutoff: float = 0.0  # if above 0, opacity is all or nothing on either side of it


class ObjectData(NamedTuple):
    mesh: MeshData
    materials: tuple[MaterialData | None, ...] = ()  # by slot
    sides: str = "both"


class CameraData(NamedTuple):
    """It looks along −z, with y up."""

    fov: float | None  # vertical, in degrees
    height: float = 0.0  # in the file's units, if it is orthographic


@dataclass(eq=False)
class NodeData:
    name: str = ""
    matrix: Array = field(default_factory=lambda: np.eye(4))
    objects: list[ObjectData] = field(default_factory=list)
    children: list[int] = field(default_factory=list)  # a node may have several parents
    camera: CameraData | None = None
    loose: list[Any] = field(default_factory=list)  # points and lines, as finished objects


class Keys(NamedTuple):
    """Keyframes, between which a value is interpolated linearly."""

    times: Array
    values: Array


class ClipData(NamedTuple):
    name: str
    # By node: its "translation", "rotation" (x, y, z, w) and "scale", or its morphs' "weights".
    channels: dict[int, dict[str, Keys]]

    @property
    def moves(self) -> bool:
        """Exporters add takes in which nothing does."""
        values = (keys.values for paths in self.channels.values() for keys in paths.values())
        return any(np.ptp(each, axis=0).max() > 1e-6 for each in values)


@dataclass(eq=False)
class ModelData:
    nodes: list[NodeData] = field(default_factory=lambda: [NodeData()])  # the first is the root
    up: str | None = None
    clips: list[ClipData] = field(default_factory=list)
    lacks: list[str] = field(default_factory=list)
    files: list[Path] = field(default_factory=list)  # that a library read

    def add(self, node: NodeData, parent: int | None = None) -> int:
        self.nodes.append(node)
        if parent is not None:
            self.nodes[parent].children.append(len(self.nodes) - 1)
        return len(self.nodes) - 1


def by_value(values: Array) -> dict[int, Array]:
    """Each distinct number, with the places that have it."""
    order = np.argsort(values, kind="stable")
    distinct, starts = np.unique(values[order], return_index=True)
    return dict(zip(distinct.tolist(), np.split(order, starts[1:]), strict=False))


def upright_in_metres(up: str, metres: float) -> Array:
    """The matrix from a file's space, with this axis up and a unit of so many metres, to ours."""
    if not 0 < metres < np.inf:
        raise ValueError(f"its unit must be a length above 0, got {metres}")
    turns = {"x": [(0, -1, 0), (1, 0, 0), (0, 0, 1)], "z": [(1, 0, 0), (0, 0, 1), (0, -1, 0)]}
    matrix = np.eye(4)
    matrix[:3, :3] = np.multiply(turns.get(up.lower(), np.eye(3)), metres)
    return matrix


def pose_keys(times: Array, matrices: Array) -> dict[str, Keys]:
    """Keyframes of matrices as those of a translation, a rotation and a scale. Shear is lost."""
    if not np.isfinite(matrices).all():
        raise ValueError("an animation has a number that is not finite")
    linear = matrices[:, :3, :3]
    scales = np.linalg.norm(linear, axis=1)
    scales[:, 0] *= np.where(np.linalg.det(linear) < 0, -1, 1)
    return {
        "translation": Keys(times, matrices[:, :3, 3]),
        "rotation": Keys(times, _quaternions(linear / np.where(scales == 0, 1, scales)[:, None])),
        "scale": Keys(times, scales),
    }


def _quaternions(rotations: Array) -> Array:
    """The nearest (x, y, z, w) to a matrix is the main eigenvector of K (Bar-Itzhack, 2000)."""
    transposed, trace = rotations.swapaxes(1, 2), np.trace(rotations, axis1=1, axis2=2)
    k = np.empty((len(rotations), 4, 4))
    k[:, :3, :3] = rotations + transposed - trace[:, None, None] * np.eye(3)
    k[:, 3, :3] = k[:, :3, 3] = (rotations - transposed)[:, (2, 0, 1), (1, 2, 0)]
    k[:, 3, 3] = trace
    return np.linalg.eigh(k).eigenvectors[..., -1]


def roughness_of(shininess: float) -> float:
    """GGX's roughness for a highlight as wide as Blinn's of this exponent (Walter et al., 2007)."""
    return (2 / (max(shininess, 0) + 2)) ** 0.25


def frame_times(start: float, end: float) -> Array:
    """When to sample a motion: 30 times a second, or less often if it lasts over five minutes."""
    return np.linspace(start, end, int(np.clip(np.ceil(30 * (end - start)), 1, 9000)) + 1)
