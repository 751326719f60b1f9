"""Decompressing geometry, by Arseny Kapoulkine's meshoptimizer and by Google's Draco.

meshopt compresses a buffer view, which comes out as plain bytes. Draco compresses a whole
primitive, which comes out as faces and attributes. Each library is imported only if it is needed.
"""

from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

import numpy as np

from enfilade.arrays import Array
from enfilade.io.isolation import isolated_map

MAX_DECOMPRESSED = 1 << 30  # bytes, in all of a file's buffer views
_BEST_MESHOPT_RATIO = 1024  # two bits for a block of 256 equal bytes
_BELIEVABLE_DRACO_RATIO = 300  # corners for each byte; real meshes have about 2


class DracoMesh(NamedTuple):
    faces: Array  # none, for a cloud of points
    attributes: dict[int, Array]  # by the ids that the primitive's extension gives them


def decode_meshopt(data: memoryview, layout: dict[str, Any]) -> memoryview:
    """The decoder is made for untrusted input, and writes no more than it is told to."""
    import meshopt

    count, stride = layout["count"], layout["byteStride"]
    if not 0 < count * stride <= _BEST_MESHOPT_RATIO * len(data):
        raise ValueError(f"its {len(data):,} compressed bytes cannot hold {count * stride:,}")
    try:
        rows = meshopt.decode_gltf_buffer(
            bytes(data), count, stride, layout["mode"], layout.get("filter")
        )
    except (RuntimeError, TypeError, ValueError) as error:
        problem = str(error).partition("\n")[0]
        raise ValueError(f"its meshopt data is damaged ({problem})") from None
    return rows.data.cast("B")


def decode_draco(streams: Sequence[bytes], corners: int) -> Iterator[DracoMesh]:
    """Meshes that are said to have so many corners in all, which sets what they may cost.

    Draco allocates whatever a stream's own header asks for, so it is kept in a child process.
    """
    import DracoPy

    corners = min(corners, _BELIEVABLE_DRACO_RATIO * sum(map(len, streams)))
    limits: Any = {"seconds": 3 + 2e-6 * corners, "memory": (400 << 20) + 200 * corners}
    try:
        for mesh in isolated_map(DracoPy.decode, streams, **limits):
            faces = mesh.faces if isinstance(mesh, DracoPy.DracoMesh) else np.zeros((0, 3), int)
            yield DracoMesh(faces, {a["unique_id"]: a["data"] for a in mesh.attributes})
    except ValueError as error:
        problem = str(error).rstrip(".")
        raise ValueError(f"its Draco data is damaged, or larger than it says ({problem})") from None
