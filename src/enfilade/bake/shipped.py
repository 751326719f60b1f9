"""Baked light that comes with a museum, so that its first visitor need not wait for any.

The cache's key is a hash, which the last bit of a sine changes from one processor to the next. So
these files are found by the room's name, and hold a *signature*: numbers that sum up what was
baked, and need only be close. `docs/make_pictures.py light` writes them.
"""

import lzma
from collections.abc import Mapping
from importlib.resources import files
from importlib.resources.abc import Traversable
from io import BytesIO
from typing import Any

import numpy as np

from enfilade.arrays import Array
from enfilade.bake.atlas import Atlas
from enfilade.extract.baked_light import Grid
from enfilade.extract.render_scene import RenderScene
from enfilade.maths.tape import evaluate
from enfilade.shading.lights import lamps
from enfilade.shading.material_instances import MaterialInstance


def file_of(package: str, room: str) -> Traversable:
    return files(package) / "light" / f"{room.lower().replace(' ', '_')}.npz.xz"


def signature_of(
    scene: RenderScene, grid: Grid, atlas: Atlas | None, settings: Mapping[str, float]
) -> Array:
    """Of the layout, the lamps, the plain colours, and the `settings` that cannot be followed."""
    parts: list[Any] = [grid.center, grid.cell, grid.half_core, list(settings.values())]
    if atlas:
        parts += [atlas.rectangles, *(mesh.vertices.T @ mesh.uvs for mesh in atlas.meshes.values())]
    parts += [evaluate(row, scene.start) for lamp in lamps(scene) for row in lamp.rows()]
    materials = (MaterialInstance.of(item).parameters.values() for item in scene.items)
    parts += [value.data for values in materials for value in values if value.is_constant]
    return np.concatenate([np.ravel(part) for part in parts], dtype=float)


def recall(file: Traversable, signature: Array) -> dict[str, Array] | None:
    if not file.is_file():
        return None
    baked = dict(np.load(BytesIO(lzma.decompress(file.read_bytes()))))
    stored = baked.pop("signature")
    is_same = stored.shape == signature.shape and np.allclose(stored, signature, 1e-4, 1e-3)
    return baked if is_same else None


def packed(baked: dict[str, Array], signature: Array) -> bytes:
    np.savez(file := BytesIO(), allow_pickle=False, signature=signature, **baked)
    return lzma.compress(file.getvalue())
