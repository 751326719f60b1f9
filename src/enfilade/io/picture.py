"""A rendered picture: its linear light, how it is displayed, and its file formats.

`Picture.pixels` applies the display transform, which is tone mapping and sRGB encoding. A debug
view is shown in false colour instead. PNG, JPEG, WebP and PPM files get those pixels, and OpenEXR
and PFM the linear values.
"""

import os
from collections.abc import Callable
from dataclasses import dataclass, field
from io import BytesIO
from pathlib import Path
from typing import Any

import numpy as np
from PIL import ExifTags, Image

from enfilade.arrays import Array
from enfilade.caching import cached_property
from enfilade.errors import FileError, SceneError
from enfilade.files import check_writable, write_file
from enfilade.io.display import displayed
from enfilade.io.marks import mark
from enfilade.paths import real
from enfilade.scene import checks
from enfilade.scene.color import DISPLAYS, as_light
from enfilade.scene.image_files import read_image
from enfilade.scene.origins import Origin, origin_of
from enfilade.scene.pfm_files import encode_pfm
from enfilade.scene.radiance_files import LINEAR_SUFFIXES, read_linear

_JPEG = {"format": "JPEG", "quality": 95, "subsampling": 0}
_FORMATS: dict[str, dict[str, Any]] = {
    ".png": {"format": "PNG", "compress_level": 3},
    ".jpg": _JPEG,
    ".jpeg": _JPEG,
    ".webp": {"format": "WEBP", "quality": 95},
    ".ppm": {"format": "PPM"},
    ".exr": {},
    ".pfm": {},
}


@dataclass(frozen=True)
class Stats:
    """What a picture took to make."""

    rays: dict[str, int] = field(default_factory=dict)  # by kind
    seconds: dict[str, float] = field(default_factory=dict)  # by stage
    notes: dict[str, str] = field(default_factory=dict)  # the adapter, triangle counts and so on

    def __str__(self) -> str:
        lines = dict(self.notes)
        lines |= {f"{kind} rays": f"{count:,}" for kind, count in self.rays.items()}
        lines |= {stage: f"{seconds:.3f} s" for stage, seconds in self.seconds.items()}
        if self.rays:
            lines["rays a second"] = f"{sum(self.rays.values()) / self.seconds['trace']:,.0f}"
        return "\n".join(f"{name:24}{value}" for name, value in lines.items())


@dataclass(frozen=True, eq=False)
class Picture:
    """`linear` is float32 (height, width, 3) with row 0 at the top; `pixels` is what one sees.

    For a debug view `linear` holds the quantity itself: unit normals, metres, colours or counts.
    With a transparent background, `alpha` is how much of each pixel is covered, and `linear` has
    been multiplied by it. An array of integers is taken as sRGB levels.
    """

    linear: Array
    display: str = "srgb"
    stats: Stats = field(default_factory=Stats)
    alpha: Array | None = None
    origin: Origin = field(default=Origin(), init=False)  # of the scene that it shows

    def __post_init__(self) -> None:
        checks.validate(self, display=checks.one_of(*DISPLAYS, *_DEBUG_DISPLAYS))
        linear = np.asarray(self.linear)
        linear = np.asarray(as_light(linear) if self.display in DISPLAYS else linear, np.float32)
        if linear.ndim != 3 or linear.shape[2] != 3:
            raise SceneError(f"A Picture is a (height, width, 3) array, got {linear.shape}.")
        object.__setattr__(self, "linear", linear)

    def __repr__(self) -> str:
        return "<Picture {}×{}>".format(*self.size)

    @property
    def size(self) -> tuple[int, int]:
        """Width and height."""
        return self.linear.shape[1], self.linear.shape[0]

    @cached_property
    def pixels(self) -> Array:
        """uint8 (height, width, 3), as displayed; over black, if it has an `alpha`."""
        if self.display in _DEBUG_DISPLAYS:
            return _quantized(_DEBUG_DISPLAYS[self.display](self.linear))
        return self._displayed(self.linear)

    def stored_pixels(self) -> Array:
        """What a file gets: `pixels`, or if it has an `alpha`, RGBA that is not premultiplied."""
        if self.alpha is None:
            return self.pixels
        straight = self._displayed(self.linear / np.maximum(self.alpha[..., None], 1e-6))
        return np.dstack([straight, _quantized(self.alpha)])

    def _displayed(self, light: Array) -> Array:
        return _quantized(light) if self.display == "raw" else displayed(light, self.display)

    def of(self, origin: Origin) -> "Picture":
        """The same picture, knowing which files its scene was made from."""
        object.__setattr__(self, "origin", origin)
        return self

    def save(self, path: str | os.PathLike[str], *, exhibit: bool | None = None) -> None:
        """Write .png, .jpg, .webp or .ppm as displayed, or .exr or .pfm with the linear values.

        With `exhibit=False` a folder's museum will not hang it. That is the default for a picture
        of a folder, and for one that is saved beside the model that it shows.
        """
        path = checks.file_name(path, "A picture's path")
        self.check_path(path, transparent=self.alpha is not None)
        check_writable(path, self.origin.files)
        if checks.optional(checks.flag)(exhibit, "exhibit") is None:
            exhibit = not _is_a_view_of(self.origin.subject, path)
        data = self.encoded(path.suffix.lower(), None if exhibit else mark("view"))
        write_file(path, data)

    @staticmethod
    def check_path(path: Path, *, transparent: bool = False, scene: Any = None) -> None:
        """Raise now the error that `save` would for a picture of a `scene`, not an hour later."""
        if path.suffix.lower() not in _FORMATS:
            names = ", ".join(_FORMATS)
            raise FileError(f"Cannot write {path}: its name must end in one of {names}.")
        if transparent and path.suffix.lower() not in (".png", ".webp", ".exr"):
            raise FileError(f"Cannot write {path}: only .png, .webp and .exr can be transparent.")
        check_writable(path, () if scene is None else origin_of(scene).files)

    def encoded(self, suffix: str, software: str | None = None) -> bytes:
        """The bytes of a file whose name ends so, and whose metadata names some `software`."""
        if suffix == ".pfm":  # which has no place for metadata
            return encode_pfm(self.linear)
        stream = BytesIO()
        if suffix == ".exr":
            import OpenEXR

            header = {"compression": OpenEXR.ZIP_COMPRESSION, "type": OpenEXR.scanlineimage}
            header |= {"software": software} if software else {}
            channels = {"RGB": np.ascontiguousarray(self.linear)}
            if self.alpha is not None:
                channels["A"] = np.ascontiguousarray(self.alpha, np.float32)
            OpenEXR.File(header, channels).write(stream)
            return stream.getvalue()
        return encoded(self.stored_pixels(), suffix, software)

    def _repr_png_(self) -> bytes:
        return self.encoded(".png")


class Interrupted(KeyboardInterrupt):
    """Ctrl-C during path tracing. `picture` is what had been traced by then."""

    def __init__(self, picture: Picture) -> None:
        super().__init__()
        self.picture = picture


def encoded(pixels: Array, suffix: str, software: str | None) -> bytes:
    """8-bit pixels as the bytes of a file. A PPM file has no EXIF, but it has comments."""
    stream, options = BytesIO(), _FORMATS[suffix]
    if software and suffix != ".ppm":
        exif = Image.Exif()
        exif[ExifTags.Base.Software] = software
        options = options | {"exif": exif}
    Image.fromarray(pixels).save(stream, **options)
    if software and suffix == ".ppm":
        return stream.getvalue().replace(b"\n", f"\n# {software}\n".encode(), 1)
    return stream.getvalue()


def _is_a_view_of(subject: Path | None, path: Path) -> bool:
    """Whether a picture only repeats a folder or a model that a museum would show anyway."""
    if subject is None or subject.suffix.lower() == ".py":
        return False
    # A model's PPM file is for a student's own reader, which may not expect a comment.
    is_beside = real(path).is_relative_to(subject.parent) and path.suffix.lower() != ".ppm"
    return subject.is_dir() or is_beside


def read_picture(path: Path, display: str) -> Picture | Array:
    """A file of linear light as a picture with that `display`; of any other, its 8-bit pixels."""
    if path.suffix.lower() in LINEAR_SUFFIXES:
        return Picture(read_linear(path), display)
    return read_image(path).srgb[..., :3]


def _quantized(shown: Array) -> Array:
    return (np.nan_to_num(shown).clip(0, 1) * 255 + 0.5).astype(np.uint8)


def _show_normals(normals: Array) -> Array:
    return np.where(normals.any(axis=-1, keepdims=True), normals / 2 + 0.5, 0)


def _show_depth(metres: Array) -> Array:
    """Near is white, far is dark, nothing is black. 1/depth keeps a horizon from taking over."""
    inverse_depth = 1 / np.maximum(metres, 1e-30)
    seen = inverse_depth[np.isfinite(metres)]
    if not seen.size:
        return inverse_depth
    fraction = (inverse_depth - seen.max()) / (np.ptp(seen) or 1) + 1
    return np.where(np.isfinite(metres), 0.1 + 0.9 * fraction, 0)


def _show_uvs(uvs: Array) -> Array:
    """u is red and v is green, under a chequer of eighths that shows stretching and seams."""
    is_dark = np.floor(8 * uvs).sum(axis=-1, keepdims=True) % 2
    colors = (0.15 + 0.85 * (uvs % 1) + (0, 0, 0.25)) * (1 - 0.22 * is_dark)
    return np.where(uvs.any(axis=-1, keepdims=True), colors, 0)


def _show_distance(metres: Array) -> Array:
    """Grey outside and blue inside, brighter with distance, with a contour at every twentieth."""
    fraction = np.abs(metres) / np.abs(metres).max(initial=1e-30)
    bands = 0.92 + 0.08 * np.cos(40 * np.pi * fraction)
    return np.sqrt(fraction) * bands * np.where(metres < 0, (0.5, 0.9, 1.6), 1)


def heat(amounts: Array) -> Array:
    """A heat map: 0 to 1 as black, through purple and orange to pale yellow."""
    stops = [(0, 0, 0), (0.33, 0.06, 0.43), (0.73, 0.21, 0.33), (0.98, 0.55, 0.04), (1, 1, 0.65)]
    positions = np.linspace(0, 1, len(stops))
    return np.stack([np.interp(amounts, positions, channel) for channel in np.transpose(stops)], -1)


_DEBUG_DISPLAYS: dict[str, Callable[[Array], Array]] = {
    "normal": _show_normals,
    "depth": _show_depth,
    "uv": _show_uvs,
    "distance": _show_distance,
    "cost": lambda tests: heat(tests[..., 0] / max(np.percentile(tests[..., 0], 99.9), 1)),
}
