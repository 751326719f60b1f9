"""Formula layout: TeX goes in, and the outlines of its glyphs and rules come out.

The `ziamath` library sets it in STIX Two Math, as a tree of boxes, whose leaves are read here.
Lengths are in ems, and y is up from the baseline.
"""

import math
import re
import threading
import warnings
from collections.abc import Iterator
from functools import lru_cache
from typing import Any, NamedTuple

from enfilade.building.outlines import Outline, Pen
from enfilade.errors import SceneError
from enfilade.scene import checks

_EM = 24.0  # in ziamath's own units, for which its paddings are made
_LARGEST = 1000.0  # ems
_LAYOUT = threading.Lock()  # ziamath keeps the state of a layout in its font
_UNKNOWN_COMMAND = re.compile(r"<m[io][^>]*>(\\[A-Za-z]+)")
_TEXT = re.compile(r"(?<=<mtext>).*?(?=</mtext>)")
_ESCAPES = {r"\&": "&amp;", "<": "&lt;", ">": "&gt;", r"\%": "%", r"\$": "$", r"\_": "_"}
_CAUSES = {  # by the name of what latex2mathml raises
    "MissingSuperScriptOrSubscriptError": "nothing follows a ^ or a _",
    "DoubleSuperscriptsError": "it has two superscripts in a row, which need braces",
    "DoubleSubscriptsError": "it has two subscripts in a row, which need braces",
    "ExtraLeftOrMissingRightError": r"each \left needs a \right",
    "MissingEndError": r"each \begin needs an \end",
    "RecursionError": "it is nested too deeply",
}


class Box(NamedTuple):
    """Something typeset, which starts at the origin."""

    shapes: tuple[Outline, ...]
    width: float  # how far along the baseline the next thing starts


@lru_cache(maxsize=1024)
def formula(tex: str, is_displayed: bool = False) -> Box:
    """A displayed formula has larger fractions and sums than one in a line of text."""
    try:
        with _LAYOUT:
            root = _laid_out(tex, is_displayed)
        left = min(root.bbox.xmin, 0)
        shapes = tuple(shape.placed(0, 0, 1 / _EM) for shape in _shapes(root, -left, 0))
        if not all(abs(side) < _LARGEST * _EM for side in root.bbox):
            raise SceneError("it is too large")
    except Exception as error:  # the libraries raise whatever they run into
        cause = _CAUSES.get(type(error).__name__, "a command lacks an argument, or is out of place")
        cause = str(error) if isinstance(error, SceneError) else cause
        quoted = " ".join(tex.split()) if len(tex) < 60 else f"{' '.join(tex[:57].split())}…"
        raise SceneError(f"The formula ${quoted}$ cannot be set: {cause}.") from None
    return Box(shapes, (root.bbox.xmax - left) / _EM)


def _laid_out(tex: str, is_displayed: bool) -> Any:
    with warnings.catch_warnings():  # it opens its font in a way that Python 3.11 deprecates
        warnings.simplefilter("ignore", DeprecationWarning)
        from ziamath.tex import tex2mml
        from ziamath.zmath import Math

    _check_spelling(tex)
    # A bare % would start a comment, which is never what a label means.
    mathml = tex2mml(re.sub(r"(?<!\\)%", r"\\%", tex), inline=not is_displayed)
    if unknown := _UNKNOWN_COMMAND.search(mathml):
        raise SceneError(f"there is no command {unknown[1][:40]}")
    return Math(_TEXT.sub(lambda text: _escaped(text[0]), mathml), size=_EM).node


def _check_spelling(tex: str) -> None:
    """For the mistakes that the libraries would pass over in silence."""
    # Python reads "\theta" as a tab and "heta".
    if re.search(r"[\a\b\f\v]|[\t\r][a-z]|\n(u|abla|eq?|ot)(?![a-z])", tex):
        raise SceneError('Python took one of its backslashes for an escape. Write it as r"…"')
    depth = 0
    for sign in re.findall(r"\\.|[{}]", tex):
        depth += {"{": 1, "}": -1}.get(sign, 0)
        if depth < 0:
            raise SceneError("a } has no {")
    if depth:
        raise SceneError("a { is not closed")
    if re.search(r"\\((re)?newcommand|newenvironment|def)\b", tex):
        raise SceneError("it cannot define commands")


def _escaped(text: str) -> str:
    for written, meant in _ESCAPES.items():
        text = text.replace(written, meant)
    return text


def _shapes(node: Any, x: float, y: float) -> Iterator[Outline]:
    """Those of a node of ziamath's tree, whose origin is at (x, y). Its own y is down."""
    kind = type(node).__name__
    if getattr(node, "phantom", False):
        return
    if kind == "Glyph":
        if node.glyph.index == 0:
            raise SceneError(f"formulas have no {checks.shown(node.char)}. Put it outside the $…$")
        scale = node.funit_to_points(1)
        yield from (part.placed(x, y, scale) for part in _glyph_parts(node.glyph))
    elif kind == "HLine":
        yield _rule(x, y - node.lw / 2, x + node.length, y - node.lw / 2, node.lw)
    elif kind == "VLine":
        yield _rule(x, y, x, y - node.height, node.lw)
    elif kind == "Diagonal":
        yield _rule(x, y + node.height, x + node.width, y, node.lw)
    elif kind in ("Box", "Ellipse"):
        right, top, half = x + node.width, y + node.height, node.lw / 2
        yield from (_rule(x - half, level, right + half, level, node.lw) for level in (y, top))
        yield from (_rule(side, y, side, top, node.lw) for side in (x, right))
    else:
        for (across, down), child in zip(node.nodexy, node.nodes, strict=False):
            yield from _shapes(child, x + across, y - down)


def _glyph_parts(glyph: Any) -> Iterator[Outline]:
    """In font units. A tall bracket or a long arrow is assembled from several glyphs."""
    if hasattr(glyph, "offsets"):
        for part, offset in zip(glyph.glyphs, glyph.offsets, strict=True):
            shift = (0, offset) if glyph.vert else (offset, 0)
            yield from (outline.placed(*shift) for outline in _glyph_parts(part))
    elif glyph.operators:
        pen = Pen()
        verbs: dict[str, Any] = {"Moveto": pen.moveTo, "Lineto": pen.lineTo}
        verbs |= {"Quad": pen.qCurveTo, "Cubic": pen.curveTo}
        for step in glyph.operators:
            verbs[type(step).__name__](*((point.x, point.y) for point in vars(step).values()))
        yield pen.outline()


def _rule(x0: float, y0: float, x1: float, y1: float, thickness: float) -> Outline:
    """A straight stroke between two points."""
    angle = math.atan2(y1 - y0, x1 - x0)
    dx, dy = -math.sin(angle) * thickness / 2, math.cos(angle) * thickness / 2
    return Outline.polygon(
        (x0 - dx, y0 - dy), (x1 - dx, y1 - dy), (x1 + dx, y1 + dy), (x0 + dx, y0 + dy)
    )
