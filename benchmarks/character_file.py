"""A character for the benchmarks, made by code and written as a GLB file.

It has 60 joints, down to those of the fingers, and about 50,000 triangles: a capsule round each
bone. Each vertex follows its four nearest bones, and a two-second walk turns every joint.
"""

import json
import struct
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

TRIANGLES, SECONDS, KEYS = 50_000, 2.0, 61


def bones() -> list[tuple[int, NDArray[Any], NDArray[Any], float, tuple[float, float]]]:
    """Each one's parent, its two ends, its radius, and the size and phase of its swing."""
    found: list[Any] = []

    def limb(parent: int, start: Any, steps: list[Any], radii: list[float], swing: Any) -> int:
        start = np.array(start, float)
        for step, radius in zip(steps, radii, strict=True):
            found.append((parent, start, start + step, radius, swing))
            parent, start = len(found) - 1, start + step
        return parent

    chest = limb(-1, (0, 0.95, 0), [(0, 0.12, 0)] * 4, [0.14, 0.13, 0.14, 0.15], (0.03, 0))
    limb(chest, (0, 1.5, 0), [(0, 0.14, 0), (0, 0.08, 0.01)], [0.05, 0.11], (0.06, 1))
    limb(0, (0, 0.95, -0.1), [(0, -0.02, -0.08)] * 8, [*np.linspace(0.04, 0.015, 8)], (0.15, 2))
    for x, phase in ((1, 0), (-1, np.pi)):
        leg = [(0, -0.42, 0), (0, -0.42, 0), (0, -0.03, 0.12), (0, 0, 0.06)]
        limb(0, (0.1 * x, 0.92, 0), leg, [0.08, 0.06, 0.04, 0.03], (0.35, phase))
        arm = [(0.14 * x, 0, 0), (0.16 * x, -0.22, 0), (0.12 * x, -0.22, 0), (0.03 * x, -0.06, 0)]
        hand = limb(chest, (0.06 * x, 1.45, 0), arm, [0.06, 0.05, 0.04, 0.035], (-0.25, phase))
        for z in np.linspace(-0.04, 0.04, 5):
            limb(hand, (0.52 * x, 0.93, z), [(0.01 * x, -0.03, 0)] * 3, [0.009] * 3, (0.2, phase))
    return found


def capsule(start: Any, end: Any, radius: float, triangles: float) -> list[NDArray[Any]]:
    """Its vertices, normals and faces."""
    size = np.linalg.norm(end - start)
    sides = round((triangles / 2) ** 0.5)
    rings = round(triangles / 2 / sides)
    along, cap = np.linspace(0, size + np.pi * radius, rings + 1)[:, None], np.pi * radius / 2
    tilt = ((along - cap).clip(max=0) + (along - cap - size).clip(0)) / radius
    turn, axis = np.linspace(0, 2 * np.pi, sides + 1)[:, None], (end - start) / size
    u = np.cross(axis, (0.1, 0.2, 1))
    u /= np.linalg.norm(u)
    outward = np.cos(turn) * u + np.sin(turn) * np.cross(axis, u)
    normals = np.cos(tilt)[..., None] * outward + np.sin(tilt)[..., None] * axis
    points = start + (along - cap).clip(0, size)[..., None] * axis + radius * normals
    a = np.arange((rings + 1) * (sides + 1)).reshape(rings + 1, -1)[:-1, :-1].ravel()
    faces = np.stack([a, a + 1, a + sides + 2, a, a + sides + 2, a + sides + 1], axis=1)
    return [points.reshape(-1, 3), normals.reshape(-1, 3), faces.reshape(-1, 3)]


def write_character(path: Path) -> Path:
    skeleton = bones()
    parents, starts, ends, radii, swings = map(np.array, zip(*skeleton, strict=True))
    shares = np.sqrt(radii * (np.linalg.norm(ends - starts, axis=1) + 2 * radii))
    parts = list(map(capsule, starts, ends, radii, 1.01 * TRIANGLES * shares / shares.sum()))
    firsts = np.cumsum([0, *(len(points) for points, _, _ in parts)])
    points, normals = (np.concatenate([part[n] for part in parts]) for n in (0, 1))
    faces = np.concatenate([part[2] + first for part, first in zip(parts, firsts, strict=False)])

    axes, offsets = ends - starts, points[:, None] - starts
    t = ((offsets * axes).sum(axis=2) / np.square(axes).sum(axis=1)).clip(0, 1)
    closeness = (radii / (np.linalg.norm(offsets - t[..., None] * axes, axis=2) + 1e-4)) ** 4
    joints = np.argsort(-closeness, axis=1)[:, :4]
    weights = np.take_along_axis(closeness, joints, axis=1)

    binary, views, accessors = bytearray(), [], []

    def add(rows: NDArray[Any], dtype: str = "<f4") -> int:
        rows = rows.astype(dtype).reshape(len(rows), -1)
        views.append({"buffer": 0, "byteOffset": len(binary), "byteLength": rows.nbytes})
        kind = {1: "SCALAR", 16: "MAT4"}.get(rows.shape[1], f"VEC{rows.shape[1]}")
        component = {"<f4": 5126, "<u2": 5123, "<u4": 5125}[dtype]
        limits = {"min": rows.min(axis=0).tolist(), "max": rows.max(axis=0).tolist()}
        entry = {"bufferView": len(accessors), "componentType": component, "type": kind}
        accessors.append(entry | limits | {"count": len(rows)})
        binary.extend(rows.tobytes())
        return len(accessors) - 1

    attributes = {"POSITION": add(points), "NORMAL": add(normals), "JOINTS_0": add(joints, "<u2")}
    attributes["WEIGHTS_0"] = add(weights / weights.sum(axis=1, keepdims=True))
    primitive = {"attributes": attributes, "indices": add(faces.ravel(), "<u4"), "material": 0}
    nodes: list[dict[str, Any]] = [
        {"name": f"joint{n}", "translation": (starts[n] - (parent >= 0) * starts[parent]).tolist()}
        for n, parent in enumerate(parents)
    ]
    for child, parent in enumerate(parents[1:], start=1):
        nodes[parent].setdefault("children", []).append(child)
    binds = np.tile(np.eye(4), (len(nodes), 1, 1))
    binds[:, 3, :3] = -starts  # column by column

    times = np.linspace(0, SECONDS, KEYS)
    clock, samplers = add(times), []
    for size, phase in swings:
        half = size * np.sin(2 * np.pi * times / SECONDS + phase) / 2
        turns = np.stack([np.sin(half), 0 * half, 0 * half, np.cos(half)], axis=1)
        samplers.append({"input": clock, "output": add(turns), "interpolation": "LINEAR"})
    numbers = list(range(len(nodes)))
    channels = [{"sampler": n, "target": {"node": n, "path": "rotation"}} for n in numbers]
    paint = {"baseColorFactor": [0.8, 0.35, 0.15, 1], "metallicFactor": 0, "roughnessFactor": 0.6}
    document = {
        "asset": {"version": "2.0"},
        "scene": 0,
        "scenes": [{"nodes": [0, len(nodes)]}],
        "nodes": [*nodes, {"mesh": 0, "skin": 0}],
        "meshes": [{"primitives": [primitive]}],
        "materials": [{"pbrMetallicRoughness": paint}],
        "skins": [{"joints": numbers, "inverseBindMatrices": add(binds)}],
        "animations": [{"name": "Walk", "channels": channels, "samplers": samplers}],
        "accessors": accessors,
        "bufferViews": views,
        "buffers": [{"byteLength": len(binary)}],
    }
    text = json.dumps(document).encode()
    text += b" " * (-len(text) % 4)
    chunks = struct.pack("<I4s", len(text), b"JSON") + text
    chunks += struct.pack("<I4s", len(binary), b"BIN") + binary
    path.write_bytes(struct.pack("<4sII", b"glTF", 2, 12 + len(chunks)) + chunks)
    return path
