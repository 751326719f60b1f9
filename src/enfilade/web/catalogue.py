"""A scene as plain HTML: a still of each room and of each exhibit, and the words that are in them.

It is what a screen reader reads, and all that shows without WebGPU.
"""

import base64
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from html import escape
from io import BytesIO
from urllib.parse import urlencode

import numpy as np
from PIL import Image

from enfilade import flat
from enfilade.arrays import Array, transformed
from enfilade.building.labels import Label
from enfilade.building.museum import Museum
from enfilade.building.signs import Placard, Sign
from enfilade.collection.exhibits import Exhibit
from enfilade.extract.framing import corners, fit
from enfilade.gpu.adapters import has_adapter
from enfilade.io.picture import Picture
from enfilade.maths import matrices
from enfilade.maths.expression import Expr
from enfilade.maths.operations import to_matrices
from enfilade.maths.tape import Values, evaluate
from enfilade.offline.job import RenderJob
from enfilade.offline.options import AnyScene
from enfilade.offline.progress import Report
from enfilade.post.dispatches import PostProcessor
from enfilade.scene.camera import Pose
from enfilade.scene.lights import Light
from enfilade.scene.nodes import Bounds, Group, Node
from enfilade.spaces.portal_graph import PortalGraph

SIZE = (640, 360)
_CLOSE_UP_WIDTH = 480  # the middle of a still, without the exhibits to either side
_PHOTOGRAPH_SIDE = 960
_DESCRIPTION_LENGTH = 200


def still_of(scene: AnyScene, values: Values | None = None) -> Picture:
    renderer = "live" if has_adapter() else "whitted"
    options = {"samples": 32} if isinstance(scene, flat.Scene) else {"renderer": renderer}
    return RenderJob(scene, SIZE, {**options, "values": values}).picture(0)


def image(pixels: Array, alt: str, style: str = "") -> str:
    data, shown = BytesIO(), Image.fromarray(pixels)
    shown.thumbnail((_PHOTOGRAPH_SIDE, _PHOTOGRAPH_SIDE))
    shown.save(data, "WEBP", quality=82)
    source = f"data:image/webp;base64,{base64.b64encode(data.getvalue()).decode()}"
    size = f'width="{shown.width}" height="{shown.height}"'
    return f'<img src="{source}" alt="{escape(alt)}" {size}{style}>'


def description_of(scene: AnyScene, title: str) -> str:
    """For search engines and a link's preview: what the first placard says, if there is one."""
    if isinstance(scene, flat.Scene):
        return f"{title}: light in the plane, with things to move."
    rooms = scene.rooms if isinstance(scene, Museum) else [scene]
    first = rooms[scene.start] if isinstance(scene, Museum) else scene
    for node, _ in worded(first.nodes):
        if isinstance(node, Placard) and node.text.strip():
            text = " ".join(node.text.split())
            if len(text) <= _DESCRIPTION_LENGTH:
                return text
            return text[:_DESCRIPTION_LENGTH].rsplit(" ", 1)[0] + "…"
    kind = f"{len(rooms)} rooms to walk through" if len(rooms) > 1 else "a 3D scene to explore"
    return f"{title}: {kind}."


def section_2d(scene: flat.Scene, values: Values, title: str) -> str:
    settings = {name: value for name, value in values.items() if name != "time"}
    still = image(still_of(scene, settings).pixels, f"A view of {title}")
    words = "".join(_paragraph(label.text) for label in scene.labels)
    return f'<section id="space-0">{still}{words}</section>'


def sections_3d(graph: PortalGraph, values: Values, title: str, report: Report) -> str:
    rooms = graph.museum.rooms if graph.museum else [graph.scene]
    # Neighbours on the plan see the same rooms, and so are drawn one after another.
    cells = graph.museum.cells if graph.museum else [(0, 0)]
    found: dict[int, str] = {}
    render = _renderer(graph, lambda _: report(len(found) / len(rooms)))  # which may cancel it
    for space in sorted(range(len(rooms)), key=lambda space: cells[space][::-1]):
        room = rooms[space]
        picture = render(values, graph.camera(values, space if graph.museum else None))
        name, level = room.name or title, "h3" if graph.museum else "h2"
        # Where no script follows a link to a room, the browser finds this anchor.
        anchor = f'<noscript><div id="{_link(name)}"></div></noscript>'
        heading = f'{anchor}<h2 dir="auto">{escape(name)}</h2>' if graph.museum else ""
        parts = [heading, image(picture.pixels, f"A view of {name}")]
        for node, room_from_local in worded(room.nodes):
            if not isinstance(node, Exhibit):
                parts += _text_of(node, name, level)
            elif isinstance(node.subject, Bounds):
                pose = _facing(node.subject, evaluate(room_from_local, values), space)
                margin = (SIZE[0] - _CLOSE_UP_WIDTH) // 2
                parts.append(_figure(node, render(values, pose).pixels[:, margin:-margin]))
            else:
                parts.append(_figure(node, node.subject.at(values).pixels[..., :3]))
        found[space] = f'<section id="space-{space}">{"".join(parts)}</section>'
        report(len(found) / len(rooms))
    links = (f'<a href="#{_link(r.name)}" dir="auto">{escape(r.name)}</a>' for r in rooms)
    contents = f'<nav aria-label="Contents">{"".join(links)}</nav>' if len(rooms) > 1 else ""
    return "\n".join([contents, *(found[space] for space in range(len(rooms)))])


def _link(room: str) -> str:
    return urlencode({"room": room}, errors="replace")


def _facing(box: Bounds, room_from_local: Array, space: int) -> Pose:
    """A view of a model on its plinth, from in front and a little above."""
    matrix = to_matrices(room_from_local)
    eye, target = transformed(matrix, np.array([(0, 0.25, 1), (0, 0, 0)]))
    pose = Pose(eye, target, np.array([0.0, 1, 0]), fov=55, space=space)
    points = transformed(matrix, corners(np.array(box)))
    position, target, _ = fit(points, pose, _CLOSE_UP_WIDTH / SIZE[1], orthographic=False)
    return replace(pose, position=position, target=target)


def _figure(exhibit: Exhibit, pixels: Array) -> str:
    label, _ = list(worded(exhibit.nodes))[-1]  # any before it are part of the model
    assert isinstance(label, Placard)
    words = (part for node, _ in worded(exhibit.nodes) for part in _text_of(node, "", "h3"))
    return f"<figure>{image(pixels, label.title)}<figcaption>{''.join(words)}</figcaption></figure>"


def _renderer(graph: PortalGraph, report: Report) -> Callable[[Values, Pose], Picture]:
    """A page needs no graphics driver to be made, and so without one its stills are traced."""
    post = PostProcessor(graph.scene, () if has_adapter() else graph.scenes, SIZE)
    if has_adapter():
        from enfilade.live.stills import LiveStills  # wgpu is slow to import

        stills = LiveStills(graph, SIZE, None, are_thumbnails=len(graph.scenes) > 1)
        return lambda values, pose: post.apply(stills.render(values, pose, report))

    from enfilade.trace.guides import GuideTracer
    from enfilade.trace.whitted import Whitted

    def traced(values: Values, pose: Pose) -> Picture:
        picture = Whitted(graph, SIZE, 4, space=pose.space).render(values, pose, report)
        return post.apply(GuideTracer(graph, SIZE, post.guided).with_guides(picture, values, pose))

    return traced


def worded(
    nodes: Sequence[Node | Light], outer_from_parent: Expr = matrices.IDENTITY
) -> Iterator[tuple[Node, Expr]]:
    """Exhibits, placards, signs and labels, each with the matrix of the group that it is in."""
    for node in nodes:
        if isinstance(node, Exhibit | Placard | Sign | Label):
            yield node, outer_from_parent
        elif isinstance(node, Group):
            yield from worded(
                node.nodes, matrices.compose(outer_from_parent, node.parent_from_local)
            )


def _text_of(node: Node, room: str, level: str) -> Iterator[str]:
    """Its words as HTML, but for the room's name, which is a heading already."""
    if isinstance(node, Placard):
        if node.title.strip() not in (room, ""):
            yield f'<{level} dir="auto">{escape(node.title)}</{level}>'
        yield from (_paragraph(node.text), _paragraph(node.controls, "controls"))
        yield from (_paragraph(note, "note") for note in (node.credit, node.file))
    elif isinstance(node, Sign | Label) and node.text != room:
        yield _paragraph(node.text, "note")


def _paragraph(text: str, kind: str = "text") -> str:
    return f'<p class="{kind}" dir="auto">{escape(text)}</p>' if text else ""
