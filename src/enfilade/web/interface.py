"""The shared user interface, as a page holds it: keymaps as data, and the minimap as HTML.

The page compiles nothing, so every keymap that a visitor can reach is made here.
`player/types.d.ts` describes the data from the other side.
"""

from collections.abc import Iterable
from html import escape
from itertools import chain

from enfilade.interface import theme
from enfilade.interface.keymap import Keymap, Keymaps
from enfilade.interface.minimap import COMPASS, COMPASS_LETTER, MARKER, Box, Minimap, Polygon

_BOTH = (False, True)


def keymaps_of(keymaps: Keymaps, spaces: int, is_museum: bool) -> list[list[list[Keymap]]]:
    """By the space, by whether it is orbited, and by whether time is paused."""
    modes = (False,) if is_museum else _BOTH  # nobody orbits a museum
    return [
        [[keymaps.get(space, is_orbiting, paused) for paused in _BOTH] for is_orbiting in modes]
        for space in range(spaces)
    ]


def theme_css() -> str:
    colors = (f"--{name}: {_css(color)};" for name, color in theme.BY_NAME.items())
    return f":root {{ {' '.join(colors)} }}\n"


def minimap_html(minimap: Minimap) -> str:
    """Each room is a button. The style sheet scales the shapes, which are measured in cells."""
    doors = "".join(f'<i style="{_placed(box)}"></i>' for box in minimap.doors)
    rooms = "".join(
        f'<button name="room button" value="{space}" title="{escape(room.name)}" '
        f'style="{_placed(room.box)}; background: {_css(room.color)}">'
        f"{room.number} <bdi>{escape(room.name)}</bdi></button>"
        for space, room in enumerate(minimap.rooms)
    )
    letter = '<text x="{}" y="{}">N</text>'.format(*COMPASS_LETTER)
    return (
        f'<nav id="minimap" aria-label="Rooms" style="--columns: {minimap.columns}; '
        f'--rows: {minimap.rows}"><button name="plan button" class="panel" '
        f'aria-label="Show the plan">{_svg("compass", COMPASS, letter)}</button>'
        f'<div class="panel"><div id="plan">{doors}{rooms}{_svg("marker", MARKER)}</div></div>'
        "</nav>"
    )


def _placed(box: Box) -> str:
    return "; ".join(f"--{side}: {cells:g}" for side, cells in box._asdict().items())


def _svg(name: str, polygons: Iterable[Polygon], more: str = "") -> str:
    shapes = "".join(
        f'<polygon fill="{_css(color)}" points="{", ".join(map(str, chain(*points)))}"/>'
        for color, points in polygons
    )
    return f'<svg id="{name}" viewBox="-1 -1 2 2" aria-hidden="true">{shapes}{more}</svg>'


def _css(color: theme.Color) -> str:
    return f"#{bytes(color).hex()}"
