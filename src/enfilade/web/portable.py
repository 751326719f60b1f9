"""The Python that a page runs too, as the player's module `portable.js`.

That module is not kept among the sources: it is translated whenever a page is published.
`npm run check` writes a copy into `player/`, for reading and for checking the types of its callers.
"""

from functools import cache
from typing import Any

from enfilade.extract import obstacles
from enfilade.interface.controller import Controller
from enfilade.interface.gestures import Gestures
from enfilade.interface.navigation import connect, observe
from enfilade.live.executor import Executor
from enfilade.live.frame import Frame
from enfilade.maths.operations import OPERATIONS
from enfilade.offline.inspection import drawing, events, listing, marks, projection
from enfilade.scene.camera import Pose
from enfilade.spaces import portal_rays
from enfilade.spaces.portal_links import LINK_ROWS, PortalLink, links_from
from enfilade.spaces.traversal import Traversal
from enfilade.spaces.view_tree import ViewPlanner
from enfilade.trace.jobs import camera_fields
from enfilade.trace.route_finding import RouteFinder
from enfilade.walking import steering
from enfilade.walking.aiming import aim
from enfilade.walking.camera_controller import CameraController
from enfilade.walking.visitor import Visitor
from enfilade.web.translator import translate

# What the player's modules and their tests import. All that these refer to is translated with them.
_EXPORTS: list[Any] = [
    *(Pose, PortalLink, Traversal, links_from),
    *(ViewPlanner, Executor, Frame),
    *(CameraController, Visitor, aim),
    *(steering.turned, steering.circled, steering.panned, steering.zoomed),
    *(Controller, Gestures, connect, observe),
    *(
        camera_fields,
        RouteFinder,
        portal_rays.clear_of_portals,
        portal_rays.link_rows,
        portal_rays.link_key,
    ),
    *(events.LogReader, drawing.segments_of, drawing.style_of, marks.marks_of),
    *(listing.lines_of, listing.title_of, listing.sum_label, listing.figure),
    *(projection.images_of, projection.SightLines, projection.strokes_of),
]
# Inner loops, which are whole-array operations in NumPy and plain loops in JavaScript.
_TWINS: dict[Any, str] = {obstacles.cast: "triangles.js", obstacles.separations: "triangles.js"}


@cache
def portable_js() -> str:
    by_component = {name: each.numpy for name, each in OPERATIONS.items() if each.size is None}
    exports: dict[str, Any] = {each.__name__: each for each in _EXPORTS}
    exports |= {"BY_COMPONENT": by_component, "LINK_ROWS": LINK_ROWS}
    return "// @ts-nocheck: mypy checks the Python.\n" + translate(exports, _TWINS)
