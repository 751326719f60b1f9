"""Back-face culling: how `live` leaves out the backs of single-sided things.

The rasteriser can drop a triangle by the way in which its corners wind on the screen, before any
of it is shaded. A mirroring reverses that, in the item's matrix or in the view. Where it is not
known ahead whether there is one, the fragment shader discards the backs instead.
"""

from enum import Enum

from enfilade.geometry.items import RenderItem
from enfilade.gpu.descriptors import Json
from enfilade.maths.matrices import handedness


class BackFaces(Enum):
    """What becomes of them. The numbers are the handedness of the items' matrices."""

    DRAWN = None
    CULLED = 1
    CULLED_MIRRORED = -1
    DISCARDED = 0

    @staticmethod
    def of(item: RenderItem) -> "BackFaces":
        if not item.is_single_sided:
            return BackFaces.DRAWN
        is_unknown = item.kind.is_ray_cast or item.copies
        return BackFaces(0 if is_unknown else handedness(item.render_from_mesh))

    def primitive_state(self, is_reflection: bool) -> Json:
        """Of a render pipeline. A mirror's view and a probe's show mirror images."""
        if not self.value:
            return {}
        return {"cull_mode": "front" if (self.value < 0) != is_reflection else "back"}
