"""A rendered picture, its file formats, and how it differs from another."""

import os
from collections.abc import Callable
from dataclasses import dataclass, field
from functools import cached_property
from io import BytesIO
from pathlib import Path
from typing import Any

import numpy as np
from PIL import Image

from enfilade.arrays import Array
from enfilade.errors import FileError, SceneError
from enfilade.io.files import check_writable, replacing
from enfilade.maths.tape import record
from enfilade.maths.values import symbol
from enfilade.scene import checks
from enfilade.scene.color import DISPLAYS
from enfilade.scene.texture import read_image

_JPEG = {"format": "JPEG", "quality": 95, "subsampling": 0}
_FORMATS: dict[str, dict[str, Any]] = {
    ".png": {"format": "PNG", "compress_level": 3},
    ".jpg": _JPEG,
    ".jpeg": _JPEG,
    ".webp": {"format": "WEBP", "quality": 95},
    ".ppm": {"format": "PPM"},
    ".exr": {},
}
_PIXELS_AT_ONCE = 1 << 14  # so that each step of the display's tape stays in the cache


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
    """

    linear: Array
    display: str = "srgb"
    stats: Stats = field(default_factory=Stats)

    def __post_init__(self) -> None:
        linear = np.asarray(self.linear, np.float32)
        if linear.ndim != 3 or linear.shape[2] != 3:
            raise SceneError(f"A Picture is a (height, width, 3) array, got {linear.shape}.")
        object.__setattr__(self, "linear", linear)
        checks.settle(self, display=checks.one_of(*DISPLAYS, *_DEBUG_DISPLAYS))

    def __repr__(self) -> str:
        return "<Picture {}×{}>".format(*self.size)

    @property
    def size(self) -> tuple[int, int]:
        """Width and height."""
        return self.linear.shape[1], self.linear.shape[0]

    @cached_property
    def pixels(self) -> Array:
        """uint8 (height, width, 3), as displayed."""
        if self.display in _DEBUG_DISPLAYS:
            return _bytes(_DEBUG_DISPLAYS[self.display](self.linear))
        tape = record([DISPLAYS[self.display](symbol("light", 1))])
        chunks = np.array_split(self.linear.ravel(), 1 + self.linear.size // _PIXELS_AT_ONCE)
        shown = [_bytes(tape.run({"light": chunk})[0]) for chunk in chunks]
        return np.concatenate(shown).reshape(self.linear.shape)

    def save(self, path: str | os.PathLike[str]) -> None:
        """Write .png, .jpg, .webp or .ppm as displayed, or .exr with the linear values."""
        path = Path(path).expanduser()
        self.check_path(path)
        data = self._encode(path.suffix.lower())
        with replacing(path) as draft:
            draft.write_bytes(data)

    @staticmethod
    def check_path(path: Path) -> None:
        """Raise now the error that `save` would, and not after an hour of rendering."""
        if path.suffix.lower() not in _FORMATS:
            names = ", ".join(_FORMATS)
            raise FileError(f"Cannot write {path}: its name must end in one of {names}.")
        check_writable(path)

    def _encode(self, suffix: str) -> bytes:
        stream = BytesIO()
        if suffix == ".exr":
            import OpenEXR

            header = {"compression": OpenEXR.ZIP_COMPRESSION, "type": OpenEXR.scanlineimage}
            OpenEXR.File(header, {"RGB": np.ascontiguousarray(self.linear)}).write(stream)
        else:
            Image.fromarray(self.pixels).save(stream, **_FORMATS[suffix])
        return stream.getvalue()

    def _repr_png_(self) -> bytes:
        return self._encode(".png")


def read_pixels(path: Path, display: str) -> Array:
    """A picture file's pixels as displayed. An EXR's linear values go through `display`."""
    if path.suffix.lower() != ".exr":
        return read_image(path)[..., :3]
    import OpenEXR

    try:
        channels = OpenEXR.File(BytesIO(path.read_bytes()), separate_channels=True).channels()
        linear = np.stack([channels[name].pixels for name in "RGB"], axis=-1)
    except OSError as error:
        raise FileError(f"{path}: {error.strerror}.") from None
    except (RuntimeError, KeyError, ValueError, IndexError):
        raise FileError(f"{path}: not an EXR picture with R, G and B channels.") from None
    return Picture(linear, display).pixels


def _bytes(shown: Array) -> Array:
    return (np.nan_to_num(shown).clip(0, 1) * 255 + 0.5).astype(np.uint8)


def _show_normals(normals: Array) -> Array:
    return np.where(normals.any(axis=-1, keepdims=True), normals / 2 + 0.5, 0)


def _show_depth(metres: Array) -> Array:
    """Near is white, far is dark, nothing is black. 1/depth keeps a horizon from taking over."""
    nearness = 1 / np.maximum(metres, 1e-30)
    seen = nearness[np.isfinite(metres)]
    if not seen.size:
        return nearness
    share = (nearness - seen.max()) / (np.ptp(seen) or 1) + 1
    return np.where(np.isfinite(metres), 0.1 + 0.9 * share, 0)


def heat(amounts: Array) -> Array:
    """Amounts from 0 to 1 as colours from black through purple and orange to pale yellow."""
    stops = [(0, 0, 0), (0.33, 0.06, 0.43), (0.73, 0.21, 0.33), (0.98, 0.55, 0.04), (1, 1, 0.65)]
    places = np.linspace(0, 1, len(stops))
    return np.stack([np.interp(amounts, places, channel) for channel in np.transpose(stops)], -1)


_DEBUG_DISPLAYS: dict[str, Callable[[Array], Array]] = {
    "normal": _show_normals,
    "depth": _show_depth,
    "cost": lambda tests: heat(tests[..., 0] / max(np.percentile(tests[..., 0], 99.9), 1)),
}
