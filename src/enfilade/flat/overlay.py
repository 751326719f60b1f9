"""What is drawn over a rendered picture and takes no part in its light, packed for the shaders.

That is the outlines of glass and mirrors, the symbols of thin lenses, arrows, detectors and labels.
Where they are goes into the scene's table, as expressions. The labels' glyphs never change, and
have rows of their own. `wgsl/overlay.wgsl` and `wgsl/labels.wgsl` draw them.
"""

from collections.abc import Iterator, Sequence

import numpy as np

from enfilade import maths
from enfilade.arrays import Array
from enfilade.flat.materials import is_zero
from enfilade.flat.primitives import heading_of
from enfilade.flat.scene import Scene
from enfilade.flat.things import Label, Thing, ThinMirror, to_scene
from enfilade.maths.expression import Expr, Value, Vector, lift
from enfilade.maths.table import Layout

_BRIGHT = 0.25  # the ambient light, above which dark lines show better than light ones
_BARB = 1 / 50  # of the picture's height
_FLATNESS = 0.002  # ems, by which a glyph's edges may stray from its curves


class Overlay:
    """`numbers` are the constants that its WGSL needs, and `glyphs` the labels' rows."""

    def __init__(self, scene: Scene, layout: Layout) -> None:
        self._scene = scene
        self._is_bright = maths.dot(maths.vec3(scene.ambient), (0.2126, 0.7152, 0.0722)) > _BRIGHT
        strokes = list(self._strokes())
        self.glyphs, spans = _packed_glyphs(scene.labels)
        labels = [self._label(*each) for each in zip(scene.labels, spans, strict=True)]
        is_default = scene.outlines is None
        has_outlines = not is_zero(scene.outlines) and bool(scene.optics or scene.detectors)
        darkens = has_outlines and is_default and not is_zero(scene.ambient)
        self.hides_light = bool(strokes or labels or darkens)
        detectors = [detector.ends for detector in scene.detectors]
        self.numbers = {
            "HAS_OUTLINES": has_outlines,
            "HAS_DEFAULT_OUTLINES": is_default,
            "HAS_STROKES": bool(strokes),
            "HAS_LABELS": bool(labels),
            "OVERLAY_HIDES_LIGHT": self.hides_light,
            "OUTLINE_ROW": layout.add(self._outline()),
            "FIRST_DETECTOR": layout.add(*detectors),
            "DETECTOR_COUNT": len(detectors),
            "FIRST_STROKE": layout.add(*(row for rows in strokes for row in rows)),
            "STROKE_COUNT": len(strokes),
            "FIRST_LABEL": layout.add(*(row for rows in labels for row in rows)),
            "LABEL_COUNT": len(labels),
        }

    def _ink(self, on_dark: Value, on_bright: Value) -> Expr:
        return maths.where(self._is_bright, on_bright, on_dark)

    def _outline(self) -> Expr:
        """Its colour and opacity. With no opacity it adds to the light, and hides none."""
        if self._scene.outlines is None:
            return self._ink((0.14, 0.21, 0.31, 0), (0.02, 0.06, 0.13, 1))
        return maths.vec4(maths.vec3(self._scene.outlines), 0)

    def _strokes(self) -> Iterator[tuple[Expr, Expr]]:
        """Lines with round ends. Each has a row for its ends, and one for its colour and radius."""
        scene = self._scene
        barb = _BARB * scene.height

        def line(
            of: Thing, start: Vector, end: Vector, ink: Expr, weight: float
        ) -> tuple[Expr, Expr]:
            ends = maths.vec4(to_scene(of, start), to_scene(of, end))
            return ends, maths.vec4(ink, weight * scene.height / 720)

        for lens in [] if is_zero(scene.outlines) else scene.thin_lenses:
            ink = self._ink((0.36, 0.55, 0.8), (0.02, 0.06, 0.13))
            ink = ink if scene.outlines is None else maths.vec3(scene.outlines)
            half = lift(lens.diameter) / 2
            yield line(lens, (0, -half), (0, half), ink, 1.1)
            # A lens ends in arrowheads if it converges, and in tails if it diverges. A mirror's
            # ends lean the way that it would curve.
            size = maths.min(barb, half / 3) * maths.sign(lens.focal_length)
            is_mirror = isinstance(lens, ThinMirror)
            barbs = [(-0.7 * size, half - size), (0.7 * size, half - size)]
            for x, y in [(-0.7 * size, half + abs(size))] if is_mirror else barbs:
                for side in (-1, 1):
                    yield line(lens, (0, side * half), (x, side * y), ink, 1.1)
            for side in (-1,) if is_mirror else (-1, 1):
                focus = (side * lift(lens.focal_length), 0)
                yield line(lens, focus, focus, ink, 3.5)
        for arrow in scene.arrows:
            tip, ink = (0, arrow.height), maths.vec3(arrow.light) * self._ink(1, 0.4)
            size = maths.clamp(0.4 * lift(arrow.height), -1.3 * barb, 1.3 * barb)
            for start in (
                maths.vec2(0),
                *(maths.vec2(x * size, arrow.height - size) for x in (-0.5, 0.5)),
            ):
                yield line(arrow, start, tip, ink, 2)

    def _label(self, label: Label, span: tuple[int, int]) -> tuple[Expr, ...]:
        """The rows that `label_at` in labels.wgsl reads."""
        left, bottom, right, top = label.typeset.extent
        ink = self._ink(0.9, 0.005) if label.color is None else label.color
        return (
            maths.vec4(heading_of(label.rotation), label.position),
            lift((left, bottom, right, top)),
            maths.vec4(maths.vec3(ink), label.em_in(self._scene.height)),
            maths.vec4(*span, 0, 0),
        )


def _packed_glyphs(labels: Sequence[Label]) -> tuple[Array, list[tuple[int, int]]]:
    """Rows, and the (first, count) of each label's glyphs.

    A glyph has two rows: its bounding box, and the (first, count) of its edges. An edge has one.
    """
    shapes = [[shape.polygons(_FLATNESS) for shape in label.typeset.shapes] for label in labels]
    shapes = [[polygons for polygons in glyphs if polygons] for glyphs in shapes]
    headers: list[Array] = []
    edges: list[Array] = []
    spans, row = [], 2 * sum(map(len, shapes))
    for glyphs in shapes:
        spans.append((len(headers) // 2, len(glyphs)))
        for polygons in glyphs:
            own = np.vstack([np.hstack([each, np.roll(each, -1, axis=0)]) for each in polygons])
            box = np.hstack([own[:, :2].min(axis=0), own[:, :2].max(axis=0)])
            headers += [box, np.array([row, len(own), 0, 0])]
            edges.append(own)
            row += len(own)
    return np.vstack([*headers, *edges, np.zeros(4)]).astype(np.float32), spans
