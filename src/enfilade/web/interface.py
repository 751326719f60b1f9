"""The shared user interface, as a page holds it: keymaps as data, and controls as HTML.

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
# Each button's icon, as an SVG path on a square of 20.
_ICONS = {
    "Pause": "M7 4v12M13 4v12",
    "Reset": "M3.5 10a6.5 6.5 0 1 0 2-4.7L3 8M3 3.5V8h4.5",
    "Plan": "M3 3h14v14H3zM3 10h3M9 10h8M11 3v4M11 13v4",
    "Trace": "M3 17h14M3 5l7 12 7-12M13.3 6.5L17 5l.6 4",
    "Path": "M2 16L7 4l4 13 3-9 4 4",
    "Inspect": "M3 8.5a5.5 5.5 0 1 0 11 0a5.5 5.5 0 1 0-11 0M12.5 12.5L17 17",
    "Text": "M4 4h12M4 8h12M4 12h12M4 16h7",
    "Help": "M6.5 7a3.5 3.5 0 1 1 5.3 3c-1.2.7-1.8 1.3-1.8 2.8M10 16.3v.2",
    "Adjust": "M3 6h14M3 14h14M7 3v6M13 11v6",
    "Leave": "M5 5l10 10M15 5L5 15",
}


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


def buttons_html(is_3d: bool, is_museum: bool) -> dict[str, str]:
    """The row of buttons at the top, and those in the corner."""
    row = [_button("Pause", "Pause (Space)"), _button("Reset", "Reset (R)")]
    row += [_button("Plan", "Plan of the rooms (M)")] * is_museum
    if is_3d:
        row += [
            _button("Trace", "Ray trace (T)", 'name="trace button" value="0"'),
            _button("Path", "Path trace (Shift+T)", 'name="trace button" value="1"'),
            _button("Inspect", "Inspect a pixel (I)"),
        ]
    row += [_button("Text", "Text"), _button("Help", "Help (H)")]
    corner = [_button("Adjust", "Adjust the sliders"), _button("Leave", "Leave (Esc)", "")]
    return {"buttons": "".join(row), "corner_buttons": "".join(corner)}


def _button(caption: str, tip: str, fires: str | None = None) -> str:
    """Its tip is its name and then its key. Unless told what it `fires`, that is "NAME button"."""
    name, label = caption.lower(), tip.partition(" (")[0]
    fires = f'name="{name} button"' if fires is None else fires
    icon = f'<svg viewBox="0 0 20 20" aria-hidden="true"><path d="{_ICONS[caption]}"/></svg>'
    return (
        f'<button id="{name}-button" class="tool" {fires} aria-label="{label}" title="{tip}">'
        f"{icon}{caption}</button>"
    )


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
        f'--rows: {minimap.rows}">{_svg("compass", COMPASS, letter)}'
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
