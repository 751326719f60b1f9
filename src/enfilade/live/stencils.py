"""How the stencil keeps the view through a portal inside its outline.

A pixel's stencil value counts the portals through which it is seen. Each outline is drawn up to
four times:

1. *seal*, before the scene: haze and depth, so that nothing behind the portal is shaded;
2. *mark*, after the scene: raise the stencil where the portal still shows;
3. *wipe*: clear colour and depth there. The view through it is then drawn, with its own portals;
4. *close*: lower the stencil, put the portal's depth back, and blend in the fade.

A screen effect is kept off the portals in its view: they are marked before it and *unmarked* after.
"""

from collections.abc import Iterator
from typing import Any

import numpy as np

from enfilade.gpu.descriptors import Buffer, Draw, Reference, RenderPipeline
from enfilade.gpu.runner import Runner
from enfilade.gpu.shaders import constants, shader, wgsl
from enfilade.live.canvas import DEPTH_FORMAT, LIGHT_FORMAT
from enfilade.live.pipelines import OVER
from enfilade.live.view_tree import MOST_OUTLINES, Outline, Sight

_MOST_CORNERS = 36  # of an outline's triangles
_HAZE, _CLEAR, _FADE = range(3)  # an outline's paints
_LAYOUTS = [
    {
        "array_stride": 4 * floats,
        "step_mode": mode,
        "attributes": [{"shader_location": place, "offset": 0, "format": f"float32x{floats}"}],
    }
    for place, (floats, mode) in enumerate([(3, "vertex"), (4, "instance")])
]


class Stencils:
    def __init__(self, samples: int) -> None:
        def pipeline(
            target: dict[str, Any], compare: str, change: str = "keep", is_far: bool = False
        ) -> RenderPipeline:
            stencil = {"compare": "equal", "pass_op": change}
            depth = {"format": DEPTH_FORMAT, "depth_write_enabled": True, "depth_compare": compare}
            depth |= {"stencil_front": stencil, "stencil_back": stencil}
            code = shader(wgsl("live/opening"), constants(IS_FAR=is_far))
            targets = [target | {"format": LIGHT_FORMAT}]
            return RenderPipeline(code, targets, _LAYOUTS, depth, samples)

        self.pipelines = {
            "seal": pipeline({}, "less"),
            "mark": pipeline({"write_mask": 0}, "less-equal", "increment-clamp"),
            "wipe": pipeline({}, "always", is_far=True),
            "close": pipeline({"blend": OVER}, "always", "decrement-clamp"),
            "unmark": pipeline({"write_mask": 0}, "always", "decrement-clamp"),
        }
        self.corners = Buffer("VERTEX", 12 * _MOST_CORNERS * MOST_OUTLINES)
        self.paints = Buffer("VERTEX", 16 * 3 * MOST_OUTLINES)
        self._places: dict[Outline, tuple[int, int]] = {}

    def upload(self, runner: Runner, root: Sight) -> None:
        self._places.clear()
        paints: list[Any] = []
        first = 0
        for outline in _all_outlines(root):
            self._places[outline] = first, len(paints)
            first += len(outline.triangles)
            haze = np.append(outline.link.haze, 1)
            clear = outline.through.program.clear if outline.through else haze
            paints += [haze, clear, haze * outline.fade]
        if paints:
            corners = np.concatenate([outline.triangles for outline in self._places])
            runner.write(self.corners, corners.astype(np.float32))
            runner.write(self.paints, np.array(paints, np.float32))

    def seal(self, outline: Outline) -> Draw:
        return self._draw("seal", outline, _HAZE)

    def open(self, outline: Outline, crossings: int) -> list[Draw | Reference]:
        return [
            Reference(crossings - 1),
            self._draw("mark", outline, _HAZE),
            Reference(crossings),
            self._draw("wipe", outline, _CLEAR),
        ]

    def except_in(self, sight: Sight, draw: Draw) -> list[Draw | Reference]:
        """A draw over a view, but not over its portals."""
        return [
            Reference(sight.crossings),
            *(self._draw("mark", outline, _HAZE) for outline in sight.outlines),
            draw,
            Reference(sight.crossings + 1),
            *(self._draw("unmark", outline, _HAZE) for outline in sight.outlines),
            Reference(sight.crossings),
        ]

    def close(self, outline: Outline) -> Draw:
        return self._draw("close", outline, _FADE)

    def _draw(self, job: str, outline: Outline, paint: int) -> Draw:
        first, paints = self._places[outline]
        return Draw(
            self.pipelines[job],
            groups=(),
            count=len(outline.triangles),
            first=first,
            first_instance=paints + paint,
            vertices=(self.corners, self.paints),
        )


def _all_outlines(sight: Sight) -> Iterator[Outline]:
    for outline in sight.outlines:
        yield outline
        if outline.through:
            yield from _all_outlines(outline.through)
