"""Reading glTF's cameras: an entry and its node's matrix go in, and a `Camera` comes out."""

import math

from enfilade.io.cameras import camera_at
from enfilade.io.gltf.document import Document
from enfilade.maths.expression import Expr
from enfilade.scene.camera import Camera
from enfilade.scene.nodes import Bounds


def read_camera(
    document: Document, index: int, model_from_camera: Expr, bounds: Bounds
) -> tuple[Camera, str] | None:
    """The camera and its name, or None if its node's scale leaves it no direction."""
    with document.entry("cameras", index) as entry:
        if entry["type"] == "orthographic":
            fov, height = None, 2 * abs(entry["orthographic"]["ymag"])
        else:
            fov, height = math.degrees(entry["perspective"]["yfov"]), None
        if camera := camera_at(model_from_camera, bounds, fov, height):
            return camera, str(entry.get("name", ""))
        document.source.lack(f"cameras[{index}] is scaled to nothing, and was left out")
        return None
