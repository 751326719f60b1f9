"""Ray diagrams on white, to hand out: as SVG, PDF and PNG.

`figure` works out the optics in metres, from rays of the light tracer itself, and `bodies` finds
the objects' outlines. `page` frames that, and `drafting` turns it into a `drawing` of lines, areas
and text, whose labels `placement` keeps apart. `formats` writes the one drawing in all three ways.
"""

import os
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from enfilade.building.signs import checked_text
from enfilade.errors import FileError
from enfilade.files import check_writable, write_file
from enfilade.flat.diagrams import formats
from enfilade.flat.diagrams.drawing import Drawing
from enfilade.flat.rays import MAX_RAYS, RayTracer, visible
from enfilade.flat.scene import Scene
from enfilade.flat.segments import moment_of
from enfilade.scene import checks
from enfilade.scene.origins import origin_of

_WRITERS = {".svg": formats.svg, ".pdf": formats.pdf, ".png": formats.png}


@dataclass(frozen=True, eq=False, repr=False)
class Diagram:
    """What `diagram` made. It shows itself in a notebook, and `save` writes it again."""

    drawing: Drawing
    _inputs: frozenset[Path]  # the scene's own files

    def __repr__(self) -> str:
        return "<Diagram {:.0f}×{:.0f}>".format(*self.drawing.size)

    def save(self, path: str | os.PathLike[str]) -> None:
        """Write .svg, .pdf or .png."""
        path = _checked_path(path, self._inputs)
        write_file(path, _WRITERS[path.suffix.lower()](self.drawing))

    def _repr_svg_(self) -> str:
        return formats.svg(self.drawing).decode()


def _checked_path(path: str | os.PathLike[str], inputs: frozenset[Path]) -> Path:
    path = checks.file_name(path, "A diagram's path")
    if path.suffix.lower() not in _WRITERS:
        raise FileError(f"Cannot write {path}: a diagram's name must end in .svg, .pdf or .png.")
    check_writable(path, inputs)
    return path


def diagram(
    scene: Scene,
    path: str | os.PathLike[str] | None = None,
    size: tuple[int, int] | str = (1280, 720),
    *,
    caption: str = "",
    answers: bool = True,
    rays: int | None = None,
    wavelengths: Sequence[float] | None = None,
    fit: bool | None = None,
    axis: bool | None = None,
    foci: bool | None = None,
    angles: bool | None = None,
    virtual: bool = True,
    arrowheads: bool = True,
    scale: bool = True,
    grid: bool = False,
    seed: int | None = None,
    bounces: int | None = None,
    time: float = 0.0,
    values: Mapping[str, Any] | None = None,
) -> Diagram:
    """A ray diagram, with its axis, foci, images and angles. `path` ends in .svg, .pdf or .png.

    `size` is in pixels, or is "A3", "A4", "A5" or "letter", for a round scale that can be measured.
    Without `answers` it is the question: light stops at the first surface, and there is no image.
    `rays` are so many from each beam or lamp; an arrow has its principal rays. With `fit` the page
    holds all that is drawn, and not the scene's own view. What is left as None suits the scene.
    """
    # These are imported here, so that a program which draws no diagram does not wait for them.
    from enfilade.flat.diagrams.drafting import draft
    from enfilade.flat.diagrams.figure import Figure
    from enfilade.flat.diagrams.page import Page, checked_size
    from enfilade.flat.diagrams.sheet import Annotations

    moment, inputs = moment_of(scene, time, values), origin_of(scene).files
    if path is not None:
        _checked_path(path, inputs)
    size, caption = checked_size(size), checked_text(caption, "caption")
    rays = checks.optional(checks.whole(1, MAX_RAYS))(rays, "rays")
    wavelengths = checks.optional(checks.several(visible))(wavelengths, "wavelengths") or None
    wanted = Annotations(answers, axis, foci, angles, virtual, arrowheads, scale, grid)
    fit = bool(scene.arrows) if fit is None else checks.flag(fit, "fit")

    figure = Figure(RayTracer(scene, moment, seed, bounces), rays, wavelengths, fit)
    page = Page(size, caption, figure.bounds() if fit else scene.height)
    made = Diagram(draft(figure, page, wanted), inputs)
    if path is not None:
        made.save(path)
    return made
