"""Other packages import these from here."""

from enfilade.geometry.items import Frame, RenderItem

__all__ = ["Frame", "RenderItem"]
