"""Reading glTF's cameras: an entry and its node's matrix go in, and a look-at `Camera` comes out.

A glTF camera looks along its node's −z, with +y up, and has no target. It is given one at the depth
of the model's middle, about which a visitor can then orbit. The picture's own shape replaces its
aspect ratio, and nothing is clipped.
"""

import math

from enfilade import maths
from enfilade.arrays import length
from enfilade.io.gltf.document import Document
from enfilade.maths import matrices
from enfilade.maths.expression import Expr
from enfilade.maths.tape import evaluate
from enfilade.scene.camera import Camera
from enfilade.scene.motion import values_at
from enfilade.scene.nodes import Bounds


def read_camera(
    document: Document, index: int, model_from_camera: Expr, bounds: Bounds
) -> tuple[Camera, str] | None:
    """The camera and its name, or None if its node's scale leaves it no direction."""
    with document.entry("cameras", index) as entry:
        position = matrices.transform_point(model_from_camera, (0, 0, 0))
        ahead, up = (
            matrices.transform_vector(model_from_camera, v) for v in ((0, 0, -1), (0, 1, 0))
        )
        start = values_at([model_from_camera])
        eye, first_ahead, first_up = (evaluate(each, start) for each in (position, ahead, up))
        if not length(first_ahead) * length(first_up) > 0:
            document.source.lack(f"cameras[{index}] is scaled to nothing, and was left out")
            return None
        depth = (bounds.center - eye) @ first_ahead / length(first_ahead)
        target = position + maths.normalize(ahead) * max(depth, length(bounds.size) / 8)
        up, name = maths.normalize(up), str(entry.get("name", ""))
        if entry["type"] == "orthographic":
            height = 2 * abs(entry["orthographic"]["ymag"]) or None
            return Camera(position, target, up=up, orthographic=True, height=height), name
        fov = math.degrees(entry["perspective"]["yfov"])
        return Camera(position, target, min(max(fov, 0.01), 179), up), name
