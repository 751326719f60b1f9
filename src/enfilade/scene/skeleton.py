"""Skeletons: trees of animated nodes, some of which are the joints that skins are bound to.

Forward kinematics multiplies each node's matrix by those of its ancestors. A joint's *inverse bind
matrix* comes first, and takes a vertex from the pose in which it was modelled to the joint's own
space. Tracks go in, and a matrix for each joint comes out. `live/wgsl/skeleton.wgsl` does the same.
"""

from dataclasses import dataclass

import numpy as np

from enfilade.arrays import Array, unit
from enfilade.caching import cached_property
from enfilade.maths.tape import Values
from enfilade.scene.tracks import Tracks

NO_PARENT = -1
DEEPEST_SKELETON = 1024


@dataclass(frozen=True, eq=False)
class Skeleton:
    tracks: Tracks  # three for each node: its translation, rotation and scale
    parents: Array  # (nodes,)
    fixed: Array  # (nodes, 4, 4): a matrix that is applied after those three
    joints: Array  # (joints,): the node of each
    inverse_binds: Array  # (joints, 4, 4)
    model_from_skin: Array  # (4, 4): from the space in which its meshes are posed

    def matrices_at(self, values: Values) -> Array:
        """(joints, 3, 4). The last pose is kept, since many meshes may ask for it."""
        moment, last = self.tracks.moment(values), self.__dict__.get("_last_pose")
        if last is None or last[0] != moment:
            last = self.__dict__["_last_pose"] = moment, self._matrices(self.tracks.sample(*moment))
        return np.asarray(last[1])

    @cached_property
    def matrices_over_time(self) -> Array:
        """(moments, joints, 3, 4): at each of its tracks' `moments`."""
        return self._matrices(self.tracks.sample(*self.tracks.moments)).astype(np.float32)

    def _matrices(self, tracks: Array) -> Array:
        placed = self.fixed @ trs_matrices(*(tracks[..., part::3, :] for part in range(3)))
        # Each round doubles the ancestors that have been multiplied in, which is pointer jumping.
        above = self.parents.copy()
        while (has_more := above != NO_PARENT).any():
            ancestors = above[has_more]
            placed[..., has_more, :, :] = placed[..., ancestors, :, :] @ placed[..., has_more, :, :]
            above[has_more] = above[ancestors]
        return np.asarray(placed[..., self.joints, :3, :] @ self.inverse_binds)


def trs_matrices(translations: Array, quaternions: Array, scales: Array) -> Array:
    """(..., 4, 4): scale, rotate by a quaternion (x, y, z, w), and translate."""
    # A unit quaternion (v, w) turns by 1 + 2w[v] + 2[v]², where [v] is "cross with v".
    x, y, z, w = np.moveaxis(unit(quaternions), -1, 0)
    cross = np.stack([0 * x, -z, y, z, 0 * x, -x, -y, x, 0 * x], axis=-1).reshape(*x.shape, 3, 3)
    rotations = np.eye(3) + 2 * (w[..., None, None] * cross + cross @ cross)
    matrices = np.zeros((*x.shape, 4, 4))
    matrices[..., :3, :3] = rotations * scales[..., None, :3]
    matrices[..., :3, 3] = translations[..., :3]
    matrices[..., 3, 3] = 1
    return matrices
