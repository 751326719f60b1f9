"""From a reader's description of a material to a `Pbr`, with its textures fetched.

A texture that cannot be had leaves a plain value in its place, and a line in the model's warning.
"""

from collections.abc import Callable, Iterable
from contextlib import suppress
from pathlib import Path
from typing import Any

import numpy as np

from enfilade import maths
from enfilade.errors import FileError
from enfilade.io.interchange.description import MaterialData, TextureData
from enfilade.io.mtl import without_its_map
from enfilade.io.source import Source
from enfilade.maths.expression import Expr, lift
from enfilade.paths import opening
from enfilade.scene.image_files import MAX_PIXELS, pixels_promised
from enfilade.scene.materials import SURFACE, Pbr
from enfilade.scene.texture import Texture

_MAX_PIXELS_IN_ALL = 8 * MAX_PIXELS
_UNBOUNDED = ("emission", "ior", "specular_color")  # the other parameters run from 0 to 1
_NEUTRAL = {"roughness": 0.6, "opacity": 1, "occlusion": 1}  # in a lost map's place


def uv_sets_of(material: MaterialData) -> list[str]:
    """The names of those that its textures read. A mesh can carry the first two."""
    maps = (value for value in material.parameters.values() if isinstance(value, TextureData))
    return list(dict.fromkeys(texture.uv_set for texture in maps))


def check_pixels(materials: Iterable[MaterialData], source: Source) -> None:
    """Before any image is decoded, since a few kilobytes can hold a vast one of one colour."""
    maps = (v for m in materials for v in m.parameters.values() if isinstance(v, TextureData))
    images = {source.companion(t.name) if t.content is None else t.content for t in maps}
    pixels = 0
    for image in filter(None, images) if len(images) * MAX_PIXELS > _MAX_PIXELS_IN_ALL else ():
        with suppress(FileError):  # which is reported when the image is fetched
            pixels += pixels_promised(opening(image) if isinstance(image, Path) else image)
    if pixels > _MAX_PIXELS_IN_ALL:
        raise ValueError(f"its images have {pixels:,} pixels, and can have {_MAX_PIXELS_IN_ALL:,}")


def assemble_material(
    material: MaterialData, source: Source, as_normals: Callable[[Texture], Texture]
) -> Pbr:
    """`as_normals` converts a bump map, which several materials may share."""
    uvs = dict(zip(uv_sets_of(material), (SURFACE.uv, SURFACE.uv2), strict=False))
    parameters: dict[str, Any] = {}
    for name, value in material.parameters.items():
        if isinstance(given := value, TextureData):
            if given.uv_set not in uvs:
                source.lack("a texture on a third set of uvs was left out")
            elif texture := _fetched(given, source):
                texture = as_normals(texture) if given.channels == "bump" else texture
                parameters[name] = _sampled(given, texture, uvs[given.uv_set])
                continue
            value = _in_place_of(given, name)
        if value is not None and name != "normal_map":
            most = 1e6 if name in _UNBOUNDED else 1
            parameters[name] = lift(np.nan_to_num(value).clip(0, most).tolist())
    if material.cutoff > 0 and "opacity" in parameters:
        parameters["opacity"] = maths.step(material.cutoff, parameters["opacity"])
    return Pbr(**parameters)


def _in_place_of(lost: TextureData, name: str) -> Any:
    if name == "color":
        return without_its_map(
            np.broadcast_to(lost.fallback if np.any(lost.fallback) else lost.scale, 3)
        )
    return _NEUTRAL.get(name) if lost.fallback is None or name == "emission" else lost.fallback


def _fetched(given: TextureData, source: Source) -> Texture | None:
    if given.content is None:
        return source.texture(given.name, wrap=given.wrap)
    if not given.content:
        source.lack(f"texture {given.name!r} was not found")
        return None
    return source.decode(given.content, given.name, wrap=given.wrap)


def _sampled(given: TextureData, texture: Texture, uv: Expr) -> Expr:
    if given.uv_matrix is not None and not np.allclose(given.uv_matrix, np.eye(2, 3)):
        along_u, along_v, offset = map(tuple, given.uv_matrix.T.tolist())
        uv = uv.x * along_u + uv.y * along_v + offset
    if given.channels == "bump":
        return 2 * texture.sample(uv, color=False).rgb - 1
    channels, is_color = given.channels, given.is_color
    if channels == "alpha or grey":
        channels, is_color = ("a", True) if texture.has_alpha else ("r", False)
    if channels == "a" and not texture.has_alpha:  # so that the surface is known to be opaque
        return lift(given.scale + given.bias)
    value = getattr(texture.sample(uv, color=is_color), channels)
    scale, bias = (np.asarray(each, float).tolist() for each in (given.scale, given.bias))
    value = value * scale if np.any(np.not_equal(scale, 1)) else value
    return value + bias if np.any(bias) else value
