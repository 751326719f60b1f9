"""A drawing as the bytes of a file. A PNG is the PDF, rasterised, so the two cannot differ."""

import re
import threading
from collections.abc import Iterator
from html import escape
from io import BytesIO
from typing import Any

import numpy as np

from enfilade.arrays import Array
from enfilade.flat.diagrams.drawing import (
    INK,
    PAPER,
    PIXELS_PER_INCH,
    PIXELS_PER_METRE,
    Area,
    Drawing,
    Line,
    Mark,
    Text,
)

_POINTS_PER_PIXEL = 72 / PIXELS_PER_INCH
_PRINTED_DPI = 300
_UNGROUPED = ("bodies", "rays")  # layers whose marks are children of the SVG's root
_NOT_IN_XML = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ud800-\udfff\ufffe\uffff]")
_PDFIUM = threading.Lock()  # which may be used by only one thread at a time


def svg(drawing: Drawing) -> bytes:
    width, height = drawing.size
    shown = [
        f"{1000 * side / PIXELS_PER_METRE:.1f}mm" if drawing.is_paper else f"{side:g}"
        for side in drawing.size
    ]
    lines = [
        f'<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 {width:g} {height:g}" '
        f'width="{shown[0]}" height="{shown[1]}" fill="none" stroke-linejoin="round" '
        'stroke-linecap="round">',
        f"<title>{_xml_text(drawing.title)}</title>",
        f'<rect width="{width:g}" height="{height:g}" fill="{PAPER}"/>',
    ]
    (left, bottom), (right, top) = drawing.frame
    clip = ""
    if (right - left, top - bottom) != drawing.size:
        # A notebook puts all its pictures in one document, so two frames must not share a name.
        name = "frame-" + "-".join(f"{side:.0f}" for side in drawing.frame.flat)
        lines.append(
            f'<clipPath id="{name}"><rect x="{left:.2f}" y="{height - top:.2f}" '
            f'width="{right - left:.2f}" height="{top - bottom:.2f}"/></clipPath>'
        )
        clip = f' clip-path="url(#{name})"'
    for name, marks in drawing.layers.items():
        elements = [_element(mark, height, clip) for mark in marks]
        is_grouped = elements and name not in _UNGROUPED
        lines += [f'<g class="{name}">', *elements, "</g>"] if is_grouped else elements
    return "\n".join([*lines, "</svg>\n"]).encode()


def _xml_text(words: str) -> str:
    return escape(_NOT_IN_XML.sub("", words))


def _element(mark: Mark, height: float, clip: str) -> str:
    def listed(points: Any) -> str:
        return " ".join(f"{x:.2f},{height - y:.2f}" for x, y in np.asarray(points).tolist())

    if isinstance(mark, Line):
        stroke = f'stroke="{mark.color}" stroke-width="{mark.width:.3g}"'
        if mark.dashes:
            stroke += f' stroke-dasharray="{" ".join(f"{each:.3g}" for each in mark.dashes)}"'
        return f'<polyline points="{listed(mark.points)}" {stroke}{clip}/>'
    if isinstance(mark, Area):
        path = " ".join(f"M {listed(loop)} Z" for loop in mark.loops)
        edge = f' stroke="{INK}" stroke-width="{mark.edge_width:.3g}"' if mark.edge_width else ""
        return f'<path d="{path}" fill="{mark.color}" fill-rule="evenodd"{edge}{clip}/>'
    path = "".join(verb + listed(points) for verb, points in mark.outline.steps)
    # Not every program that reads SVG knows `paint-order`, so the halo is a path of its own.
    halo = f'<path d="{path}" stroke="{mark.halo}" stroke-width="{2 * mark.halo_width:.3g}"/>'
    letters = f'{halo if mark.halo_width else ""}<path d="{path}" fill="{mark.color}"/>'
    return f'<g role="img" aria-label="{_xml_text(mark.words)}">{letters}</g>'


def pdf(drawing: Drawing) -> bytes:
    return _pdf(drawing, _POINTS_PER_PIXEL * np.array(drawing.size))


def png(drawing: Drawing) -> bytes:
    """A sheet of paper gets as many pixels as a printer wants, and says how large they are."""
    import pypdfium2

    dpi = _PRINTED_DPI if drawing.is_paper else PIXELS_PER_INCH
    pixels = np.round(np.array(drawing.size) * dpi / PIXELS_PER_INCH)
    file = BytesIO()
    with _PDFIUM, pypdfium2.PdfDocument(_pdf(drawing, pixels)) as document:
        bitmap = document[0].render(scale=1)
        bitmap.to_pil().save(file, "PNG", dpi=(dpi, dpi))
        bitmap.close()
    return file.getvalue()


def _pdf(drawing: Drawing, size: Array) -> bytes:
    """One page, whose `size` is in points."""
    import pydyf

    stream = pydyf.Stream(compress=True)
    across, up = (size / drawing.size).tolist()
    stream.set_matrix(across, 0, 0, up, 0, 0)
    stream.set_line_cap(1)  # round
    stream.set_line_join(1)
    for mark in (mark for marks in drawing.layers.values() for mark in marks):
        stream.push_state()
        if isinstance(mark, Text):
            _paint_text(stream, mark)
        else:
            stream.rectangle(*drawing.frame[0].tolist(), *np.ptp(drawing.frame, axis=0).tolist())
            stream.clip()
            stream.end()
            _paint(stream, mark)
        stream.pop_state()

    document = pydyf.PDF()
    document.add_object(stream)
    page = {"Type": "/Page", "Parent": document.pages.reference, "Contents": stream.reference}
    page |= {"MediaBox": pydyf.Array([0, 0, *size.tolist()]), "Resources": pydyf.Dictionary()}
    document.add_page(pydyf.Dictionary(page))
    document.info["Title"] = pydyf.String(_NOT_IN_XML.sub("", drawing.title))
    # A sheet that was shrunk to fit a printer's margins could not be measured.
    document.catalog["ViewerPreferences"] = pydyf.Dictionary({"PrintScaling": "/None"})
    file = BytesIO()
    document.write(file)
    return file.getvalue()


def _rgb(color: str) -> Iterator[float]:
    return (level / 255 for level in bytes.fromhex(color[1:]))


def _paint(stream: Any, mark: Line | Area) -> None:
    is_line = isinstance(mark, Line)
    stream.set_color_rgb(*_rgb(mark.color), stroke=is_line)
    if isinstance(mark, Line):
        stream.set_line_width(mark.width)
        stream.set_dash(mark.dashes, 0)
    else:
        stream.set_color_rgb(*_rgb(INK), stroke=True)
        stream.set_line_width(mark.edge_width)
    for points in [mark.points] if isinstance(mark, Line) else mark.loops:
        first, *others = np.round(points, 3).tolist()
        stream.move_to(*first)
        for point in others:
            stream.line_to(*point)
        if not is_line:
            stream.close()
    if isinstance(mark, Line):
        stream.stroke()
    else:
        (stream.fill_and_stroke if mark.edge_width else stream.fill)(even_odd=True)


def _paint_text(stream: Any, text: Text) -> None:
    stream.set_color_rgb(*_rgb(text.color))
    stream.set_color_rgb(*_rgb(text.halo), stroke=True)
    stream.set_line_width(2 * text.halo_width)
    verbs = {"M": stream.move_to, "L": stream.line_to, "C": stream.curve_to, "Z": stream.close}
    for paint in [stream.stroke, stream.fill] if text.halo_width else [stream.fill]:
        for verb, points in text.outline.steps:
            verbs[verb](*(round(float(number), 3) for point in points for number in point))
        paint()
