"""A scene as plain HTML: a still of each room, and the words that are in it.

It is what a screen reader reads, and all that shows without WebGPU.
"""

import base64
from collections.abc import Callable, Iterator, Sequence
from html import escape
from io import BytesIO

from PIL import Image

from enfilade import flat
from enfilade.bake.lit_graph import LitGraph
from enfilade.building.labels import Label
from enfilade.building.signs import Placard, Sign
from enfilade.gpu.adapters import has_adapter
from enfilade.io.picture import Picture
from enfilade.maths.tape import Values
from enfilade.offline.job import RenderJob
from enfilade.offline.options import AnyScene
from enfilade.offline.progress import Report
from enfilade.post.dispatches import PostProcessor
from enfilade.scene.camera import Pose
from enfilade.scene.lights import Light
from enfilade.scene.nodes import Group, Node
from enfilade.spaces.portal_graph import PortalGraph

SIZE = (640, 360)


def still_of(scene: AnyScene, values: Values | None = None) -> Picture:
    renderer = "live" if has_adapter() else "whitted"
    options = {"samples": 32} if isinstance(scene, flat.Scene) else {"renderer": renderer}
    return RenderJob(scene, SIZE, {**options, "values": values}).picture(0)


def image(picture: Picture, alt: str, style: str = "") -> str:
    data = BytesIO()
    Image.fromarray(picture.pixels).save(data, "WEBP", quality=82)
    source = f"data:image/webp;base64,{base64.b64encode(data.getvalue()).decode()}"
    return f'<img src="{source}" alt="{escape(alt)}" width="{SIZE[0]}" height="{SIZE[1]}"{style}>'


def sections(scene: AnyScene, values: Values, title: str, report: Report) -> str:
    if isinstance(scene, flat.Scene):
        settings = {name: value for name, value in values.items() if name != "time"}
        words = "".join(f'<p dir="auto">{escape(label.text)}</p>' for label in scene.labels)
        return f'<section id="space-0">{image(still_of(scene, settings), title)}{words}</section>'
    graph = LitGraph(scene, SIZE[0] / SIZE[1], values)
    render = _renderer(graph)
    rooms = graph.museum.rooms if graph.museum else [scene]
    # Neighbours on the plan see the same rooms, and so are drawn one after another.
    cells = graph.museum.cells if graph.museum else [(0, 0)]
    found: dict[int, str] = {}
    for space in sorted(range(len(rooms)), key=lambda space: cells[space][::-1]):
        room = rooms[space]
        picture = render(values, graph.camera(values, space if graph.museum else None))
        heading = f'<h2 dir="auto">{escape(room.name)}</h2>' if graph.museum else ""
        name = room.name or title
        parts = [heading, image(picture, f"A view of {name}"), *_text_of(room.nodes, name)]
        found[space] = f'<section id="space-{space}">{"".join(parts)}</section>'
        report(len(found) / len(rooms))
    return "\n".join(found[space] for space in range(len(rooms)))


def _renderer(graph: PortalGraph) -> Callable[[Values, Pose], Picture]:
    """A page needs no graphics driver to be made, and so without one its stills are traced."""
    post = PostProcessor(graph.scene, () if has_adapter() else graph.scenes, SIZE)
    if has_adapter():
        from enfilade.live.stills import LiveStills  # wgpu is slow to import

        stills = LiveStills(graph, SIZE, None, are_thumbnails=len(graph.scenes) > 1)
        return lambda values, pose: post.apply(stills.render(values, pose, lambda _: None))

    from enfilade.trace.guides import GuideTracer
    from enfilade.trace.whitted import Whitted

    def traced(values: Values, pose: Pose) -> Picture:
        picture = Whitted(graph, SIZE, 4, space=pose.space).render(values, pose, lambda _: None)
        return post.apply(GuideTracer(graph, SIZE, post.guided).with_guides(picture, values, pose))

    return traced


def _text_of(nodes: Sequence[Node | Light], room: str) -> Iterator[str]:
    """The text of placards and signs as HTML, but for the room's name, which is its heading."""
    for node in nodes:
        if isinstance(node, Placard):
            if node.title != room:
                yield f'<h3 dir="auto">{escape(node.title)}</h3>'
            if node.text:
                yield f'<p dir="auto">{escape(node.text)}</p>'
            for note in filter(None, (node.credit, node.file)):
                yield f'<p class="note" dir="auto">{escape(note)}</p>'
        elif isinstance(node, Sign | Label):
            if node.text != room:
                yield f'<p class="note" dir="auto">{escape(node.text)}</p>'
        elif isinstance(node, Group):
            yield from _text_of(node.nodes, room)
