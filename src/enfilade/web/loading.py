"""The top of a page's body: a still and a progress bar, which show while the rest is arriving.

`player/loading.css` lays them out, and `player/loading.js` keeps them up to date.
"""

import re
from typing import Any

_STILL = r'id="space-{}".*?<img[^>]*?\ssrc="(data:[^"]+)"'


def loading_html(contents: dict[str, Any], catalogue: str) -> str:
    """It repeats the starting room's still, which may come far down in the catalogue."""
    layout = contents.get("layout")
    start = layout["start"] if layout else 0
    is_room = layout is not None and layout["spaces"][start]["size"] is not None
    still = re.search(_STILL.format(start), catalogue, re.S)
    style = f"--still:url({still[1]})" if still else "--still:none"
    return (
        f'<div id="poster" class="{"room" if is_room else ""}" style="{style}"></div>\n'
        '<p id="progress"><bdi id="awaited" role="status">Loading…</bdi>'
        '<progress aria-labelledby="awaited"></progress></p>'
    )
