"""A model file's camera as a look-at `Camera`: its node's matrix and its lens go in.

Such a camera looks along its node's −z, with +y up, and has no target. It is given one at the depth
of the model's middle, about which a visitor can then orbit. The picture's own shape replaces its
aspect ratio, and nothing is clipped.
"""

from enfilade import maths
from enfilade.arrays import length
from enfilade.maths import matrices
from enfilade.maths.expression import Expr
from enfilade.maths.tape import evaluate
from enfilade.scene.camera import Camera
from enfilade.scene.motion import values_at
from enfilade.scene.nodes import Bounds


def camera_at(
    model_from_camera: Expr, bounds: Bounds, fov: float | None, height: float | None = None
) -> Camera | None:
    """It is orthographic if it has no `fov`. None if its node's scale leaves it no direction."""
    position = matrices.transform_point(model_from_camera, (0, 0, 0))
    ahead, up = (matrices.transform_vector(model_from_camera, v) for v in ((0, 0, -1), (0, 1, 0)))
    start = values_at([model_from_camera])
    eye, first_ahead, first_up = (evaluate(each, start) for each in (position, ahead, up))
    if not length(first_ahead) * length(first_up) > 0:
        return None
    depth = (bounds.center - eye) @ first_ahead / length(first_ahead)
    target = position + maths.normalize(ahead) * max(depth, length(bounds.size) / 8)
    up = maths.normalize(up)
    if fov is None:
        return Camera(position, target, up=up, orthographic=True, height=height or None)
    return Camera(position, target, min(max(fov, 0.01), 179), up)
