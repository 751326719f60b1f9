"""The list of glowing triangles and shapes from which shadow rays pick their targets."""

from collections.abc import Sequence

import numpy as np

from enfilade.arrays import Array, length

EMITTER = np.dtype([("up_to", "f4"), ("chance", "f4"), ("instance", "u4"), ("face", "u4")])


class Emitters:
    def __init__(
        self, instances: Sequence[int], faces: Sequence[range], corners: Sequence[Array]
    ) -> None:
        """For each glowing instance, its faces and their corners. An exact shape has none."""
        self.instances = list(instances)
        self._face_vectors = [np.cross(c[:, 1] - c[:, 0], c[:, 2] - c[:, 0]) / 2 for c in corners]
        self._rows = np.zeros(sum(max(len(span), 1) for span in faces), EMITTER)
        if self.instances:
            self._rows["instance"] = np.repeat(instances, [max(len(span), 1) for span in faces])
            self._rows["face"] = np.concatenate([np.array(span or [0]) for span in faces])

    def __len__(self) -> int:
        return len(self._rows)

    def rows(self, matrices: Array, radiances: Array) -> Array:
        """The table at one moment, from each glowing instance's matrix and mean radiance."""
        areas = []
        for matrix, vectors in zip(matrices, self._face_vectors, strict=True):
            x, y, z = matrix[:3, :3].T
            cofactors = np.array([np.cross(y, z), np.cross(z, x), np.cross(x, y)])
            whole = 4 * np.pi * length(cofactors).mean(keepdims=True)  # as a sphere
            areas.append((length(vectors @ cofactors) if len(vectors) else whole) + 1e-30)

        # Half of the rays go by power. The rest are shared equally, so that a small lamp nearby is
        # not starved by a large one far away.
        totals = np.array([area.sum() for area in areas])
        powers = totals * radiances.clip(0).sum(axis=1) + 1e-60
        shares = (powers / powers.sum() + 1 / len(powers)) / 2
        chances = np.concatenate([a * s for a, s in zip(areas, shares / totals, strict=True)])
        self._rows["up_to"] = np.cumsum(chances)
        self._rows["chance"] = np.diff(self._rows["up_to"], prepend=0)  # as the shader will find
        return self._rows
