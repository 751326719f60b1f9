"""Reading high-dynamic-range (HDR) images: OpenEXR, PFM, and Greg Ward's Radiance format (.hdr).

A file goes in, and an array of linear RGB comes out. Radiance stores each pixel as RGBE, three
mantissas with a shared exponent, and compresses its rows by run-length encoding.
"""

import re
from io import BytesIO
from pathlib import Path

import numpy as np

from enfilade.arrays import Array
from enfilade.errors import FileError
from enfilade.paths import opening
from enfilade.scene.color_profiles import SRGB, srgb_from_rgb
from enfilade.scene.pfm_files import decode_pfm

LINEAR_SUFFIXES = (".hdr", ".exr", ".pfm")
MAX_PIXELS = 16384 * 8192
_HEADER = re.compile(rb"#\?\w*\r?\n(.*?\r?\n)??\r?\n([-+])Y +(\d+) +([-+])X +(\d+) *\r?\n", re.S)


def read_linear(path: Path) -> Array:
    """float32 (height, width, 3), with row 0 at the top, in sRGB's primaries."""
    try:
        data = opening(path).read_bytes()
    except OSError as error:
        raise FileError(f"{path}: {error.strerror}.") from None
    try:
        if path.suffix.lower() == ".pfm":
            return decode_pfm(data, _check_size)
        return _exr(data) if path.suffix.lower() == ".exr" else _radiance(data)
    except FileError as error:
        raise FileError(f"{path}: {error}") from None


def _check_size(width: int, height: int) -> None:
    if not 0 < width * height <= MAX_PIXELS:
        raise FileError(f"it is {width:,}×{height:,}, and may have {MAX_PIXELS:,} pixels.")


def _exr(data: bytes) -> Array:
    import OpenEXR

    try:
        file = OpenEXR.File(BytesIO(data), header_only=True)
        low, high = file.header()["dataWindow"]
        _check_size(*(int(b) - int(a) + 1 for a, b in zip(low, high, strict=True)))
        channels = OpenEXR.File(BytesIO(data), separate_channels=True).channels()
        names = "YYY" if set(channels) <= {"Y", "A"} else "RGB"
        light = np.stack([channels[name].pixels for name in names], axis=-1, dtype=np.float32)
        if np.allclose(primaries := file.header().get("chromaticities", SRGB), SRGB, atol=1e-3):
            return light
        return np.nan_to_num(light, posinf=65504) @ srgb_from_rgb(primaries).T.astype(np.float32)
    except (RuntimeError, KeyError, ValueError, IndexError, TypeError):
        raise FileError("not an EXR picture with R, G and B channels.") from None


def _radiance(data: bytes) -> Array:
    """RGBE: each pixel is three bytes and a shared exponent."""
    header = _HEADER.match(data[:65536])
    if header is None or b"xyze" in (header[1] or b""):
        raise FileError("not a Radiance picture in RGB, stored row by row.")
    height, width = int(header[3]), int(header[5])
    _check_size(width, height)
    offset, rows = header.end(), []
    for number in range(height):
        # A row that is run-length encoded begins with 2, 2 and its width.
        if 8 <= width < 32768 and data[offset : offset + 4] == bytes([2, 2, *divmod(width, 256)]):
            row, offset = _decode_runs(data, offset + 4, 4 * width)
            order = "F"  # such a row has all its reds first
        else:
            row, offset = data[offset : offset + 4 * width], offset + 4 * width
            order = "C"
        if len(row) != 4 * width:
            raise FileError(f"it is cut short or damaged at row {number + 1} of {height}.")
        rows.append(np.frombuffer(row, np.uint8).reshape((width, 4), order=order))  # type: ignore[call-overload]
    row_step = 1 if header[2] == b"-" else -1
    column_step = 1 if header[4] == b"+" else -1
    pixels = np.array(rows)[::row_step, ::column_step]
    # The exponent has a bias of 128, and a byte counts 256ths: 2⁸ more. An exponent of 0 is black.
    scales = np.ldexp(np.float32(1), np.arange(256) - 136)
    scales[0] = 0
    return pixels[..., :3] * scales[pixels[..., 3:]]


def _decode_runs(data: bytes, offset: int, size: int) -> tuple[bytes, int]:
    """Run-length decoding: a count above 128 repeats the next byte, and any other copies bytes."""
    row = bytearray()
    while len(row) < size and offset < len(data) and (count := data[offset]):
        if count > 128:
            row += data[offset + 1 : offset + 2] * (count - 128)
            offset += 2
        else:
            row += data[offset + 1 : offset + 1 + count]
            offset += 1 + count
    return bytes(row), offset
