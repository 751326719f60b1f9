"""How wide a view a scene's subject needs, so that `player/framing.js` can fit it to any screen.

A scene with no camera of its own is framed for a wide picture when it is published. On a narrower
screen the page zooms out, but only as far as the subject's own width demands.
"""

from enfilade.extract.eyes import framing_eye
from enfilade.extract.framing import DEFAULT_CAMERA, FILL, FramingCamera, fit, outline
from enfilade.scene import motion
from enfilade.scene.nodes import Object, leaves
from enfilade.spaces.portal_graph import PortalGraph

ASPECT = 16 / 9  # for which a page's scene is framed


def subject_aspect(graph: PortalGraph) -> float | None:
    """The least width over height of a picture that holds it. None if the camera was placed."""
    camera = graph.scene.camera or DEFAULT_CAMERA
    if graph.museum or camera.position is not None:
        return None
    start = graph.render_scene(graph.start).start
    pose = graph.own_camera(start, graph.start)
    if isinstance(camera, FramingCamera):
        subjects = camera.subjects
    else:
        placed = leaves(graph.scene.nodes, eye=framing_eye(camera))
        objects = [(leaf, matrix) for leaf, matrix in placed if isinstance(leaf, Object)]
        subjects = (outline(objects, [start | {"time": time} for time in motion.SOON]),)

    widths, (right, _, forward) = [], pose.axes()
    for points in subjects:
        position, height = pose.position, pose.height
        if len(subjects) > 1:  # each of a model's clips has its own view
            position, _, fitted_height = fit(points, pose, ASPECT, camera.orthographic)
            height = height and fitted_height
        seen = points - position
        half_heights = height / 2 if height else seen @ forward * pose.tan_half_fov
        widths.append((abs(seen @ right) / half_heights).max() / FILL)
    return min(float(max(widths)), ASPECT)
