"""Reading Wavefront MTL, the material library of an OBJ file, whose line format it shares.

An entry lists Phong coefficients (Kd, Ks, Ns), perhaps PBR ones (Pr, Pm), and texture maps. The
nearest of our materials comes out, and a bump map is converted to a normal map. Exporters disagree
about the format, so their known habits are allowed for.
"""

import math
import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from functools import cache
from pathlib import Path
from typing import Any

import numpy as np

from enfilade.arrays import unit
from enfilade.errors import FileError, HiddenFileError
from enfilade.io.source import Source, folded, open_text
from enfilade.maths.expression import Expr, lift
from enfilade.scene.materials import SURFACE, BlinnPhong, Emissive, Glass, Material, Pbr
from enfilade.scene.origins import made_from, origin_of
from enfilade.scene.texture import Texture

_NO_MATERIAL = ("", "(null)", "none", "default")  # how exporters say that there is none
_BUMP_HEIGHT = 0.01  # how high white is above black in a bump map, as a fraction of the map's width
_MISSING_GREY = 0.4
_MAP_KEYWORD = re.compile(r"map_\w+|bump|disp|decal|norm|refl")
_NUMBER = r"\s+[-+]?(?:\d+\.?\d*|\.\d+)(?:[eE][-+]?\d+)?(?=\s|$)"
_OPTION = re.compile(
    rf"(?<!\S)-(?:(o|s|t|mm)((?:{_NUMBER}){{1,3}})"
    r"|(blendu|blendv|boost|bm|cc|clamp|colorspace|imfchan|texres|type)\s+(\S+))"
)


def statements(path: Path) -> Iterator[tuple[int, list[str], str]]:
    """Each statement's line number, its words without any comment, and all after the first word."""
    with open_text(path) as file:
        continued = ""
        for number, line in enumerate(file, start=1):
            line = continued + line.rstrip()
            continued = ""
            if line.endswith("\\") and "#" not in line and len(line) < 1 << 20:
                continued = line[:-1] + " "
            elif "\0" in line:
                raise FileError(f"{path}, line {number}: this is not plain text. Save it as UTF-8.")
            elif words := line.partition("#")[0].split():
                yield number, words, line.lstrip()[len(words[0]) :].lstrip()


@dataclass
class _Entry:
    """One material's statements, by lower-case keyword."""

    path: Path
    lines: dict[str, tuple[int, list[str], str]] = field(default_factory=dict)

    def numbers(self, keyword: str, default: float) -> tuple[float, ...]:
        if keyword not in self.lines:
            return (default,)
        line, words, text = self.lines[keyword]
        try:
            values = [float(word) for word in words[1:] if word not in ("xyz", "-halo")]
        except ValueError:
            values = []
        if not values or not all(math.isfinite(value) and value < 1e30 for value in values):
            raise FileError(f"{self.path}, line {line}: {words[0]} needs numbers, got {text!r}.")
        return tuple(max(value, 0.0) for value in values)

    def number(self, keyword: str, default: float) -> float:
        return self.numbers(keyword, default)[0]

    def color(self, keyword: str, default: float) -> tuple[float, ...]:
        values = self.numbers(keyword, default)
        return values[:3] if len(values) >= 3 else values[:1] * 3


class Library:
    """The materials of some MTL files. Only those that are used have their textures read."""

    def __init__(self, source: Source, paths: Iterable[Path]) -> None:
        self._source = source
        self._entries: dict[str, _Entry] = {}
        self._materials: dict[str, Material | None] = {}
        self._as_normals = cache(as_normal_map)
        self._paths = list(paths)
        for path in self._paths:
            try:
                self._read(path)
            except HiddenFileError:
                source.lack(f"material file {path.name!r} is hidden by museum.toml")

    def _read(self, path: Path) -> None:
        entry = _Entry(path)
        for line, words, text in statements(path):
            if (keyword := words[0].lower()) == "newmtl":
                entry = self._entries[" ".join(text.split())] = _Entry(path)
            else:
                entry.lines[keyword] = line, words, text
            if _MAP_KEYWORD.fullmatch(keyword):
                self._source.mention(_map_name(text, path), path)

    def material(self, name: str) -> Material | None:
        if name not in self._materials:
            wanted = _name_key(name)
            alike = (entry for known, entry in self._entries.items() if _name_key(known) == wanted)
            entry = self._entries.get(name) or next(alike, None)
            self._materials[name] = self._convert(entry) if entry else None
            if not entry and self._paths and wanted not in _NO_MATERIAL:
                self._source.lack(f"material {name!r} is not in its material file")
        return self._materials[name]

    def _convert(self, entry: _Entry) -> Material:
        illumination, ior = entry.number("illum", 2), entry.number("ni", 1)
        ke = entry.color("ke", 0)
        if max(ke) >= 1 and "map_ke" not in entry.lines:
            return Emissive(tuple(channel / max(ke) for channel in ke), max(ke))
        if illumination in (6, 7) and ior > 1:  # the two models that refract
            return Glass(ior)

        kd, kd_map = entry.color("kd", 0.8), self._map(entry, "map_kd")
        if max(kd) > 8:  # written as levels from 0 to 255
            kd = tuple(min(level / 255, 1) for level in kd)
        # A black Kd beside a texture is an exporter's way of saying "use the texture".
        if "map_kd" in entry.lines and ("kd" not in entry.lines or not any(kd)):
            kd = (1.0,) * 3
        if "map_kd" in entry.lines and not kd_map:
            kd = without_its_map(kd)
        emission = self._map(entry, "map_ke")
        ke = (0.0,) * 3 if "map_ke" in entry.lines and not emission else ke
        shared: dict[str, Any] = {
            "color": _tinted(kd_map, kd),
            "emission": _tinted(emission, ke if any(ke) or not emission else (1.0,) * 3),
            "opacity": self._opacity(entry, kd_map),
            "normal_map": self._map(entry, "norm") or self._bump_as_normals(entry),
        }
        if entry.lines.keys() & {"pr", "pm", "map_pr", "map_pm"}:
            metallic = self._map(entry, "map_pm") or min(entry.number("pm", 0), 1)
            roughness = self._map(entry, "map_pr") or min(entry.number("pr", 0.5), 1)
            return Pbr(metallic=metallic, roughness=roughness, **shared)
        specular = entry.color("ks", 0) if illumination >= 2 else (0.0,) * 3
        return BlinnPhong(
            specular=_tinted(self._map(entry, "map_ks") if any(specular) else None, specular),
            shininess=entry.number("ns", 30),
            reflectivity=tuple(min(k, 1) for k in specular) if illumination in (3, 5) else 0.0,
            **shared,
        )

    def _opacity(self, entry: _Entry, kd_map: Texture | None) -> float | Expr:
        # Tr is 1 − d, but exporters mix them up. No model is meant to be invisible: 0 is opaque.
        opacity = entry.number("d", 1 - entry.number("tr", 0))
        opacity = opacity if 0 < opacity < 1 else 1.0
        if mask := self._map(entry, "map_d"):
            texel = mask.sample(SURFACE.uv, color=mask.has_alpha)
            return opacity * (texel.a if mask.has_alpha else texel.r)
        return opacity * kd_map.sample(SURFACE.uv).a if kd_map and kd_map.has_alpha else opacity

    def _bump_as_normals(self, entry: _Entry) -> Texture | None:
        keyword = "map_bump" if "map_bump" in entry.lines else "bump"
        if (bump := self._map(entry, keyword)) is None:
            return None
        strength = re.search(rf"-bm({_NUMBER})", entry.lines[keyword][2])
        return self._as_normals(bump, float(strength[1]) if strength else 1.0)

    def _map(self, entry: _Entry, keyword: str) -> Texture | None:
        if keyword not in entry.lines:
            return None
        text = entry.lines[keyword][2]
        options = {a or c: (b or d).split() for a, b, c, d in _OPTION.findall(text)}
        name = _map_name(text, entry.path)

        def pair(option: str, default: float) -> tuple[float, ...]:
            return (*map(float, options.get(option, [])), default, default)[:2]

        wrap = "clamp" if options.get("clamp") == ["on"] else "repeat"
        repeat, offset = pair("s", 1), pair("o", 0)
        return self._source.texture(name, entry.path, repeat=repeat, offset=offset, wrap=wrap)


def without_its_map(tint: Iterable[float]) -> tuple[float, ...]:
    """A colour that was to multiply a texture. It is usually white, which is dimmed to grey."""
    tint = tuple(tint)
    return tuple(channel * _MISSING_GREY / max(_MISSING_GREY, min(tint)) for channel in tint)


def as_normal_map(bump: Texture, strength: float = 1.0) -> Texture:
    """Exporters write normal maps as bump maps. They are blue; maps of heights are grey.

    The normal of a surface of height h(u, v) is along (−∂h/∂u, −∂h/∂v, 1) (Blinn, 1978).
    """
    red, _, blue, _ = bump.pixels[::8, ::8].mean(axis=(0, 1))
    if blue > red + 40:
        return bump
    heights = bump.pixels[..., 0] * np.float32(np.clip(strength, -1e3, 1e3) * _BUMP_HEIGHT / 255)
    padded = np.pad(heights, 1, "wrap" if bump.wrap[0] == "repeat" else "edge")
    dh_du = (padded[1:-1, 2:] - padded[1:-1, :-2]) * (heights.shape[1] / 2)
    dh_dv = (padded[:-2, 1:-1] - padded[2:, 1:-1]) * (heights.shape[0] / 2)  # row 0 is the top
    normals = unit(np.stack([-dh_du, -dh_dv, np.ones_like(heights)], axis=-1))
    levels = (127.5 * normals + 128).astype(np.uint8)
    texture = Texture(levels, repeat=bump.repeat, offset=bump.offset, wrap=bump.wrap)
    return made_from(texture, origin_of(bump).reads)


def map_names(path: Path) -> Iterator[str]:
    """The names of all the images in an MTL file, whether or not we would read them."""
    for _, words, text in statements(path):
        if _MAP_KEYWORD.fullmatch(words[0].lower()):
            yield _map_name(text, path)


def _map_name(text: str, path: Path) -> str:
    """What is left without the options; and without a comment, unless a file is named so."""
    name = _OPTION.sub("", text).strip()
    return name if Source(path).companion(name) else re.sub(r"\s#.*", "", name).strip().strip('"')


def _name_key(name: str) -> str:
    """A name may hold a '#', so only one that matches nothing is taken to end in a comment."""
    return folded(name.partition(" #")[0])


def _tinted(texture: Texture | None, tint: tuple[float, ...]) -> Expr:
    return texture.sample(SURFACE.uv).rgb * tint if texture else lift(tint)
