"""Reading a glTF animation: its channels go in, and a matrix of time for each node comes out.

A channel holds keyframes of one node's translation, rotation or scale. They are interpolated by
steps, linearly (by slerp, for rotations) or by cubic Hermite splines. The result is an expression,
so nothing is resampled.
"""

from typing import Any

import numpy as np

from enfilade import maths
from enfilade.animation.keyframes import Segment, hermite
from enfilade.arrays import Array, unit
from enfilade.errors import suggest
from enfilade.io.gltf.document import Document, Json
from enfilade.maths import matrices
from enfilade.maths.expression import Expr, lift
from enfilade.maths.values import time

_DEFAULTS = {"translation": (0, 0, 0), "rotation": (0, 0, 0, 1), "scale": (1, 1, 1)}


class Clip:
    """One animation, which starts again when its last key is reached."""

    def __init__(self, document: Document, wanted: int | str | None) -> None:
        self._channels: dict[int, dict[str, tuple[str, Array, Array]]] = {}
        with document.reading("animations"):
            names = [str(entry.get("name", "")) for entry in document.json.get("animations", [])]
            if isinstance(wanted, str) and wanted not in names:
                raise ValueError(
                    f"none is named {wanted!r}. {suggest(wanted, filter(None, names))}"
                )
            if wanted is not None and (names or wanted):
                self._read(document, names.index(wanted) if isinstance(wanted, str) else wanted)
        ends = (times[-1] for paths in self._channels.values() for _, times, _ in paths.values())
        self.duration = float(max(ends, default=0)) or None
        self._time = time % self.duration if self.duration else lift(0)

    def _read(self, document: Document, index: int) -> None:
        with document.entry("animations", index) as animation:
            for channel in animation["channels"]:
                node, path = channel["target"].get("node"), channel["target"]["path"]
                if node is None or path not in _DEFAULTS:
                    lack = "only the animation of nodes is played, not that of morphs"
                    document.source.lack(lack)
                    continue
                sampler = animation["samplers"][channel["sampler"]]
                mode = sampler.get("interpolation", "LINEAR")
                times = document.accessor(sampler["input"], 1)[:, 0].astype(float)
                values = document.accessor(sampler["output"], len(_DEFAULTS[path])).astype(float)
                if len(values) != len(times) * {"LINEAR": 1, "STEP": 1, "CUBICSPLINE": 3}[mode]:
                    raise ValueError(
                        f"a {mode} sampler has {len(times)} times, {len(values)} values"
                    )
                if not (np.diff(times, prepend=0) >= 0).all():
                    raise ValueError("a sampler's times must rise from 0 or later")
                if not (np.abs(np.append(times, values)) < 1e30).all():
                    raise ValueError("a sampler has a number that is not finite")
                self._channels.setdefault(node, {})[path] = mode, times, values

    def moves(self, index: Any) -> bool:
        return index in self._channels

    def matrix(self, index: int, node: Json) -> Expr:
        pose = {path: lift(node.get(path, rest)) for path, rest in _DEFAULTS.items()}
        pose |= {path: self._value(*keys) for path, keys in self._channels[index].items()}
        rotation = maths.normalize(pose["rotation"])
        return matrices.from_quaternion(rotation, pose["translation"], pose["scale"])

    def _value(self, mode: str, times: Array, values: Array) -> Expr:
        first, t, seconds = Segment.at(self._time, times)
        if mode == "CUBICSPLINE":
            # Each key has three values: an in-tangent, the value itself, and an out-tangent.
            start, end = (maths.pick(values[1::3], first + n) for n in (0, 1))
            out_tangent = maths.pick(values[2::3], first) * seconds
            in_tangent = maths.pick(values[0::3], first + 1) * seconds
            return hermite(start, out_tangent, end, in_tangent, t)
        is_rotation = values.shape[1] == 4
        keys = unit(values) if is_rotation else values
        start, end = maths.pick(keys, first), maths.pick(keys, first + 1)
        if mode == "STEP":
            return maths.where(t >= 1, end, start)
        return _slerp(start, end, t) if is_rotation else maths.mix(start, end, t)


def _slerp(start: Expr, end: Expr, t: Expr) -> Expr:
    """Spherical linear interpolation by the shorter arc (Ken Shoemake, 1985), unnormalised."""
    cosine = maths.dot(start, end)
    angle = maths.acos(maths.min(abs(cosine), 0.9999))  # at 0 both weights would vanish
    weights = maths.sin(angle * maths.vec2(1 - t, t))
    return start * weights.x + maths.where(cosine < 0, -end, end) * weights.y
