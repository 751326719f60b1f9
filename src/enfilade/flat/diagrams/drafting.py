"""Drafting: a figure and a page go in, and a drawing comes out.

Every kind of line differs in weight or dashes, and not only in colour, so that a photocopy reads as
well. The lines are all drawn first, and then the labels are placed among them.
"""

import numpy as np

from enfilade.arrays import Array
from enfilade.flat.diagrams import colors, symbols
from enfilade.flat.diagrams.bodies import Body, bodies_in
from enfilade.flat.diagrams.drawing import INK, Area, Drawing, Line
from enfilade.flat.diagrams.figure import HEAD_ON, Bundle, Figure, Incidence
from enfilade.flat.diagrams.foci import arrivals_at
from enfilade.flat.diagrams.page import Page
from enfilade.flat.diagrams.ray_lines import draw_rays
from enfilade.flat.diagrams.scale import draw_grid, draw_scale_bar
from enfilade.flat.diagrams.sheet import Annotations, Sheet
from enfilade.flat.paraxial import left_of, number_at, pose_of
from enfilade.flat.things import Arrow, Optic, ThinLens, ThinMirror, is_optic
from enfilade.maths.tape import evaluate


def draft(figure: Figure, page: Page, wanted: Annotations) -> Drawing:
    sheet, scene, moment = Sheet(page, wanted), figure.scene, figure.moment
    fills = []
    for owner, loops in bodies_in(scene, page.view, moment):
        fills.append((Body(owner, list(map(page, loops))), colors.of_body(owner.material, moment)))
        _draw_body(sheet, figure, *fills[-1])
    for lens in scene.thin_lenses:
        _draw_thin_lens(sheet, figure, lens)
    for detector in scene.detectors:
        start, end = page(evaluate(detector.ends, moment).reshape(2, 2))
        sheet.line("detectors", start, end, INK, 0.08, 0.16, 0.24)
    if figure.suits_foci if wanted.axis is None else wanted.axis:
        _draw_axes(sheet, figure)
    if figure.suits_foci if wanted.foci is None else wanted.foci:
        _draw_foci(sheet, figure)
    if figure.is_about_angles if wanted.angles is None else wanted.angles:
        for incidence in figure.incidences():
            _draw_angles(sheet, incidence)
    for bundle in figure.bundles:
        _draw_arrow_and_images(sheet, figure, bundle)
    for bundle in figure.bundles:
        draw_rays(sheet, figure, bundle)
    if wanted.grid:
        draw_grid(sheet)
    if wanted.scale:
        draw_scale_bar(sheet)
    labels = sheet.lettering.placed(scene.labels, moment, sheet.segments, fills)
    sheet.layers.update(labels=[*labels], caption=[*page.caption])
    return Drawing(page.size, page.is_paper, page.frame, page.title, sheet.layers)


def _draw_body(sheet: Sheet, figure: Figure, body: Body, color: str) -> None:
    """A thin mirror has its back hatched."""
    sheet.layers["bodies"].append(Area(body.loops, color, 0.06 * sheet.page.em))
    if body.object.material.is_opaque and is_optic(body.object) and len(body.loops) == 1:
        (loop,) = body.loops
        _, _, (along, across) = np.linalg.svd(loop - loop.mean(axis=0), full_matrices=False)
        if np.ptp(loop @ across) < 0.4 * np.ptp(loop @ along):
            behind = _behind(body.object, across, figure)
            sheet.layers["hatching"] += symbols.hatching(loop, behind, sheet.page.em)


def _behind(mirror: Optic, normal: Array, figure: Figure) -> Array:
    """The normal on the side that no light meets; zero if both are lit."""
    arrivals = arrivals_at(mirror, figure.sample, figure.moment)
    if not len(arrivals):  # take it to face its own −x, or else up
        arrivals = pose_of(mirror, figure.moment)[1][None] - (0, 0.01)
    sides = np.sign(arrivals @ normal)
    return sides[0] * normal * (sides == sides[0]).all()


def _draw_thin_lens(sheet: Sheet, figure: Figure, lens: ThinLens) -> None:
    page, moment = sheet.page, figure.moment
    center, axis = pose_of(lens, moment)
    ends = page(center + np.outer((-0.5, 0.5), number_at(lens.diameter, moment) * left_of(axis)))
    converges = number_at(lens.focal_length, moment) > 0
    if isinstance(lens, ThinMirror):
        hollow, behind = -axis if converges else axis, _behind(lens, axis, figure)
        sheet.layers["lenses"] += symbols.thin_mirror(ends, hollow, behind, page.em)
    else:
        sheet.layers["lenses"] += symbols.thin_lens(ends, converges, page.em)


def _draw_axes(sheet: Sheet, figure: Figure) -> None:
    """If one is asked for where nothing has one, it is the scene's x axis."""
    page = sheet.page
    lines = [(axis.point, axis.direction) for axis in figure.axes]
    if not lines and sheet.wanted.axis:
        lines = [(np.zeros(2), np.array([1.0, 0.0]))]
    for point, direction in lines:
        middle = page(point) + (page.frame.mean(axis=0) - page(point)) @ direction * direction
        start, end = middle + sum(page.size) * np.outer((-1, 1), direction)
        sheet.line("axes", start, end, colors.GUIDE, 0.04)


def _draw_foci(sheet: Sheet, figure: Figure) -> None:
    """F is the front focus and F' the back. A lone lens also has 2F, and a mirror its centre C."""
    page, focusing = sheet.page, figure.focusing
    is_alone = len(focusing) == 1
    marks: list[tuple[Array, Array, list[str]]] = []  # a point, the side for its label, its names
    for number, (optic, axis, front, back, vertex) in enumerate(focusing, start=1):
        index = "" if is_alone else f"_{{{number}}}"
        own = [(front, f"F{index}")] + ([(back, f"F{index}'")] if vertex is None else [])
        if is_alone and figure.scene.arrows:
            if vertex is not None:
                own.append((2 * front - vertex, "C"))
            elif isinstance(optic, ThinLens) and (back - front) @ axis.direction > 0:
                own += [(2 * front - axis.point, "2F"), (2 * back - axis.point, "2F'")]
        side = left_of(axis.direction)
        for point, name in ((page(point), name) for point, name in own):
            # Foci that coincide, as in a telescope, share a label.
            there = (names for at, _, names in marks if np.hypot(*(at - point)) < 0.2 * page.em)
            if names := next(there, None):
                names.append(name)
            elif sheet.shows(point):
                marks.append((point, side if side[1] < 0 else -side, [name]))
    for point, side, names in marks:
        sheet.layers["foci"].append(symbols.dot(point, 0.15 * page.em))
        sheet.lettering.beside(f"${', '.join(names)}$", point, side)
        sheet.keep_clear(point)


def _draw_angles(sheet: Sheet, incidence: Incidence) -> None:
    """The normal, and an arc from it to the ray on each side."""
    point, normal, before, after, room, is_given = incidence
    point, room, em = sheet.page(point), sheet.page.scale * room, sheet.page.em
    has_answers = sheet.wanted.answers
    if not ((has_answers or is_given) and sheet.shows(point)) or -before @ normal > HEAD_ON:
        return
    is_reflected = has_answers and bool(after @ normal > 0)
    lengths = np.clip(0.7 * room, 2 * em, 5 * em) if has_answers else np.full(2, 5 * em)
    start, end = point + lengths[0] * normal, point - (em if is_reflected else lengths[1]) * normal
    sheet.line("normals", start, end, colors.GUIDE, 0.045, 0.2, 0.22)
    sides = [(normal, -before), (normal if is_reflected else -normal, after)][: 1 + has_answers]
    for number, (side, ray) in enumerate(sides):
        angle = float(np.arctan2(abs(ray @ left_of(side)), ray @ side))
        # The narrower an angle, the farther out there is room for its label.
        radius = em * min(max(1.7 / max(angle, 0.53), 2), max(0.25 * float(room[number]) / em, 1))
        arc = symbols.arc(point, side, ray, radius + 0.25 * em * (is_reflected and number))
        sheet.layers["angles"].append(Line(arc, INK, 0.045 * em))
        sheet.lettering.in_angle(f"{np.degrees(angle):.1f}".removesuffix(".0") + "°", point, arc)
        sheet.keep_clear(arc[-1])


def _draw_arrow_and_images(sheet: Sheet, figure: Figure, bundle: Bundle) -> None:
    if not isinstance(arrow := bundle.source, Arrow):
        return
    color = INK if arrow.color is None else colors.as_ink(arrow.color, figure.moment)
    ends = pose_of(arrow, figure.moment)[0], evaluate(arrow.tip, figure.moment)
    drawn = [(ends, False, arrow.labels[0])]
    for number, image in enumerate(bundle.images if sheet.wanted.answers else (), start=1):
        words = arrow.labels[1]
        words = f"{words} {number}" if words and len(bundle.images) > 1 else words
        drawn.append(((image.position, image.tip), not image.is_real, words))
    for ends, is_virtual, words in drawn:
        foot, tip = sheet.page(np.array(ends))
        if sheet.shows(foot) or sheet.shows(tip):
            sheet.layers["arrows"] += symbols.arrow(foot, tip, color, sheet.page.em, is_virtual)
            sheet.lettering.on_arrow(words, foot, tip, color)
            sheet.keep_clear(foot, tip)
