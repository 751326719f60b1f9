"""Asking the tracers about single rays.

`casting` has `raycast`, and `explaining` has `explain`. The tracers record a pixel as a log, which
`events` turns into `rays`. A `ray_tree` holds those; `listing` makes a table of it, for a terminal,
a `notebook` or the inspector, and `drawing` makes lines, which `projection` puts on the screen.
"""

from enfilade.offline.inspection.casting import Hits, raycast
from enfilade.offline.inspection.explaining import explain
from enfilade.offline.inspection.ray_tree import RayTree

__all__ = ["Hits", "RayTree", "explain", "raycast"]
