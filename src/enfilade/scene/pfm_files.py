"""Portable float maps (.pfm): the simplest file of linear light, which ten lines of C can write.

A header of three lines says "PF" for colour or "Pf" for grey; the width and the height; and a
scale, whose sign gives the byte order. Then come 32-bit floats, with the bottom row first.
"""

import re
from collections.abc import Callable

import numpy as np

from enfilade.arrays import Array
from enfilade.errors import FileError

_GAP = rb"(?:\s|#[^\n]*\n)+"  # the format has no comments, but some programs write them as in PPM
_HEADER = re.compile(rb"P([Ff])%b(\d{1,9})%b(\d{1,9})%b(\S{1,40})\s" % (_GAP, _GAP, _GAP))
_HEADER_BYTES = 4096


def encode_pfm(light: Array) -> bytes:
    """From (height, width, 3), with row 0 at the top."""
    height, width, _ = light.shape
    return f"PF\n{width} {height}\n-1.0\n".encode() + light[::-1].astype("<f4").tobytes()


def decode_pfm(data: bytes, check_size: Callable[[int, int], None]) -> Array:
    """float32 (height, width, 3), with row 0 at the top: the file's numbers times its scale."""
    header = _HEADER.match(data[:_HEADER_BYTES])
    if header is None:
        raise FileError('not a PFM picture, which begins "PF", its width, its height and a scale.')
    channels, width, height = 3 if header[1] == b"F" else 1, int(header[2]), int(header[3])
    check_size(width, height)
    scale = _scale(header[4].decode("ascii", "replace"))

    # One white space ends the header, since a float may begin with any byte. But a header that
    # was written on Windows, or with a space before its last line break, has more.
    size, start = 4 * channels * width * height, header.end()
    spare = len(data) - start - size
    if spare < 0:
        raise FileError(
            f"it is cut short: {width}×{height} pixels need {size:,} bytes, "
            f"and it has {size + spare:,}."
        )
    if data[start - 1 : start] != b"\n" and not data[start : start + spare].strip():
        start += spare
    elif data[start + size :].strip():
        raise FileError(
            f"it has {spare:,} bytes more than {width}×{height} pixels need. Its numbers must be "
            '32-bit floats, in a file that was opened as binary ("wb").'
        )
    numbers = np.frombuffer(data, "<f4" if scale < 0 else ">f4", size // 4, start)
    with np.errstate(all="ignore"):  # a depth may be infinite, and a faulty pixel NaN
        rows = numbers.reshape(height, width, channels)[::-1] * np.float32(abs(scale))
    return rows if channels == 3 else rows.repeat(3, axis=2)


def _scale(text: str) -> float:
    try:
        if 0 < abs(scale := float(text)) < np.inf:
            return scale
    except ValueError:
        pass
    raise FileError(f"its scale must be a number such as -1.0, and not 0; got {text!r}.")
