"""Decoding KTX2 files, which hold textures in Binomial's Basis Universal formats, ETC1S and UASTC.

A file's bytes go in, and one level of its mip chain comes out as 8-bit RGBA pixels. The transcoder
is an extra. Before it is given the file, the sizes that the header promises are checked.
"""

import struct
from importlib.util import find_spec

from enfilade.arrays import Array

SIGNATURE = b"\xabKTX 20\xbb\r\n\x1a\n"
NEEDS_EXTRA = 'KTX2 textures need an extra: pip install "enfilade[ktx2]"'
_HEADER = struct.Struct("<20x6I36x")  # width, height, depth, layers, faces and levels
_LEVEL = struct.Struct("<3Q")  # where it begins, its length, and its length when decompressed
_LARGEST_SIDE = 16384


def can_read_ktx2() -> bool:
    return find_spec("opengl_basisu") is not None


def ktx2_size(header: bytes) -> tuple[int, int]:
    if len(header) < _HEADER.size:
        raise ValueError("it ends inside its header.")
    width, height, *_ = _HEADER.unpack_from(header)
    return width, height


def read_ktx2(data: bytes, largest: int) -> Array:
    """The first level of at most `largest` pixels a side, or else the last."""
    side = _checked_side(data)
    try:
        import opengl_basisu
    except ImportError:
        raise ValueError(NEEDS_EXTRA) from None
    texture = opengl_basisu.open(data)
    level = min(((side - 1) // largest).bit_length(), texture.levels - 1)
    return texture.transcode(opengl_basisu.Target.RGBA8, level).data


def _checked_side(data: bytes) -> int:
    width, height = ktx2_size(data)
    *_, depth, layers, faces, levels = _HEADER.unpack_from(data)
    if not 0 < min(width, height) <= max(width, height) <= _LARGEST_SIDE:
        raise ValueError(f"it is {width:,} × {height:,}, and can be {_LARGEST_SIDE:,} a side.")
    if max(depth, layers, faces) > 1:
        raise ValueError("it is a cube, an array or a volume, and not one image.")
    index = data[_HEADER.size :][: _LEVEL.size * max(levels, 1)]
    if len(index) < _LEVEL.size * max(levels, 1):
        raise ValueError("it ends inside its header.")
    # A block of 4 × 4 pixels takes 16 bytes at the most.
    most = (width + 3) * (height + 3)
    for start, length, decompressed in _LEVEL.iter_unpack(index):
        if start + length > len(data) or decompressed > most:
            raise ValueError("a level is cut short, or promises more bytes than its pixels need.")
    return max(width, height)
