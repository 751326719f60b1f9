"""Reading glTF's animations: a document goes in, and the `Clips` that may play come out.

An animation's *channel* names a node and a property, and its *sampler* the accessors of the keys'
times and values. Only the animation that is asked for is read; all are, if an expression chooses.
"""

from functools import cache

import numpy as np

from enfilade.animation.clips import MAX_KEYS, PATHS, Clip, Clips, Keys, RestPose
from enfilade.arrays import Array
from enfilade.io.gltf.document import Document, Json
from enfilade.maths.expression import Expr
from enfilade.scene.model import number_of

_WIDTHS = {"translation": 3, "rotation": 4, "scale": 3, "weights": 1}


def clip_names(document: Document) -> list[str]:
    with document.reading("animations"):
        return [str(entry.get("name", "")) for entry in document.json.get("animations", [])]


def read_clips(document: Document) -> Clips:
    wanted, names, reader = document.source.animation, clip_names(document), _Reader(document)
    with document.reading("animations"):
        if isinstance(wanted, Expr):
            return Clips([reader.clip(index) for index in range(len(names))], wanted)
        if wanted is None or not (names or wanted):
            return Clips([])
        return Clips([reader.clip(number_of(wanted, tuple(names), "animation"))])


def rest_pose(node: Json, is_animated: bool = False) -> RestPose:
    """A node that is animated may not have a matrix, and any that it has is ignored."""
    if "matrix" in node and not is_animated:
        matrix = np.array(node["matrix"], float).reshape(4, 4).T
        matrix[3] = (0, 0, 0, 1)
        return RestPose(matrix=matrix)
    given = {path: np.array(node[path], float) for path in PATHS if path in node}
    return RestPose(**{path: np.broadcast_to(v, _WIDTHS[path]) for path, v in given.items()})


class _Reader:
    """Channels share samplers, and samplers accessors. Each is read once."""

    def __init__(self, document: Document) -> None:
        self.document, self._key_count = document, 0
        self._times, self._keys = cache(self._read_times), cache(self._read_keys)

    def clip(self, index: int) -> Clip:
        channels = {}
        with self.document.entry("animations", index) as animation:
            for channel in animation["channels"]:
                node, path = channel["target"].get("node"), channel["target"]["path"]
                if node is None or path not in _WIDTHS:
                    self.document.source.lack("only the animation of nodes and morphs is played")
                    continue
                sampler = animation["samplers"][channel["sampler"]]
                mode = sampler.get("interpolation", "LINEAR")
                channels[node, path] = self._keys(path, mode, sampler["input"], sampler["output"])
        return channels

    def _read_times(self, accessor: int) -> Array:
        return self._counted(self.document.accessor(accessor, 1)[:, 0].astype(float))

    def _read_keys(self, path: str, mode: str, input: int, output: int) -> Keys:
        times = self._times(input)
        values = self._counted(self.document.accessor(output, _WIDTHS[path]).astype(float))
        rows = len(times) * (3 if mode == "CUBICSPLINE" else 1)
        if path == "weights" and len(values) % rows == 0:  # each key has one for every target
            values = values.reshape(rows, -1)
        return Keys.of(path, mode, times, values)

    def _counted(self, rows: Array) -> Array:
        self._key_count += len(rows)
        if self._key_count > MAX_KEYS:
            raise ValueError(f"a model's animations can have {MAX_KEYS:,} keys in all")
        return rows
