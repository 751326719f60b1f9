"""Content hashing: a scene or any part of one goes in, and its SHA-256 comes out.

Each value is hashed from the hashes of its parts, as in a Merkle tree, and an expression from its
tape. So scenes that are described alike have one digest, in every process and on every machine, and
it can be the key of a cache.
"""

import hashlib
from dataclasses import fields, is_dataclass
from typing import Any

import numpy as np

from enfilade.maths.expression import Expr
from enfilade.maths.tape import record
from enfilade.scene.series import Series


def digest(root: object, series: list[Series] | None = None) -> str:
    """A `Series` is known by its first frames alone. Each that is met is added to `series`."""
    # Shared parts are hashed once. Each is kept alive here, so that its id is not used again.
    known: dict[int, tuple[Any, bytes]] = {}

    def hashed(value: Any) -> bytes:
        if id(value) in known:
            return known[id(value)][1]
        state = hashlib.sha256()
        parts: list[Any] = []
        if isinstance(value, Expr):
            parts = [*record([value]).steps, *sorted(value.inputs, key=lambda given: given.name)]
        elif isinstance(value, np.ndarray):
            parts = [value.dtype.str, value.shape]
            state.update(np.ascontiguousarray(value).data)
        elif isinstance(value, Series):
            parts = [value.fps, value.length, *value.sample.items()]
            if series is not None:
                series.append(value)
        elif is_dataclass(value):
            parts = [type(value).__name__, *(getattr(value, f.name) for f in fields(value))]
        elif isinstance(value, tuple):
            parts = list(value)
        else:
            state.update(ascii(value).encode())
        for part in parts:
            state.update(hashed(part))
        known[id(value)] = value, state.digest()
        return state.digest()

    return hashed(root).hex()
