"""Drawing the pixel inspector in the overlay: its rays over the picture, and its panel.

An `Inspection` goes in. The panel's lines are those of `offline/inspection/listing.py`, and the
numbers on them are also at the rays' ends. The line that the mouse is over is picked out in both.
"""

from collections.abc import Callable, Collection
from dataclasses import dataclass, field

import numpy as np
import pygame
from pygame import Rect, Surface, Vector2

from enfilade.arrays import Array
from enfilade.interface.theme import ACCENT, DIM, TEXT, Color
from enfilade.offline.inspection.drawing import COLORS, FAINT, Segment, style_of
from enfilade.offline.inspection.listing import (
    MAX_LINES,
    Line,
    figure,
    lines_of,
    sum_label,
    title_of,
)
from enfilade.offline.inspection.marks import DISC, marks_of
from enfilade.offline.inspection.projection import Stroke
from enfilade.offline.inspection.ray_tree import RayTree
from enfilade.offline.inspection.rays import Ray

_BACKDROP, _HOVERED, _RULE, _INK = (18, 21, 28, 242), (52, 58, 72, 248), (74, 80, 94), (14, 16, 22)
_FAINT = (122, 129, 143)
_INVITATION = "Click a pixel to see its rays, or with Shift its paths."
_KEY = {"normal": "normal", "shadow": "lit", "blocked": "blocked"}
# In points.
_WIDTH, _PADDING, _LINE, _INDENT, _COLUMN = 400, 10, 17, 9, 37
_DASH, _ARROWHEAD = 5, 10
_SMALL, _TINY = 0.87, 0.72  # of the overlay's usual letters
_OTHER_LINES = 7


@dataclass(frozen=True)
class Inspection:
    """What the inspector shows. It has no `tree` until a pixel has been traced."""

    tree: RayTree | None = None
    segments: tuple[Segment, ...] = field(default=(), compare=False)  # which follow from the tree
    strokes: tuple[Stroke, ...] = ()
    is_waiting: bool = False
    is_listed: bool = True  # whether the panel shows
    hovered_line: int | None = None


class InspectorView:
    """`write` is the overlay's function from words, a colour and a width to their picture."""

    def __init__(self, write: Callable[..., Surface]) -> None:
        self._write = write
        self._laid_out: object = None  # all that the panel depends on
        self._lines: list[Line] = []
        self._panel = Surface((0, 0))
        self.box = Rect()  # of the panel, in pixels

    def line_at(self, pixel: Vector2) -> int | None:
        """The index of the panel's line that is there."""
        if not self.box.collidepoint(pixel):
            return None
        index = int((pixel.y - self.box.top - self._top_of(0)) // (_LINE * self._scale))
        return index if 0 <= index < len(self._lines) else None

    def draw(self, surface: Surface, shown: Inspection, scale: float, room: Rect) -> None:
        """The panel stays within `room`."""
        self._scale, hovered = scale, shown.hovered_line
        layout = shown.tree, shown.is_waiting, scale, tuple(room), hovered
        if layout != self._laid_out:
            self._laid_out = layout
            tree = None if shown.is_waiting else shown.tree
            self._panel = self._listing(tree, room, hovered) if tree else self._hint(shown)
        self.box = self._panel.get_rect(topleft=room.topleft) if shown.is_listed else Rect()
        line = self._lines[hovered] if hovered is not None and hovered < len(self._lines) else None
        self._strokes(surface, shown, set(line.rays) if line else ())
        self._marks(surface, shown)
        if shown.is_listed:
            surface.blit(self._panel, self.box)

    # The rays.

    def _strokes(self, surface: Surface, shown: Inspection, picked: Collection[Ray]) -> None:
        """Hidden parts are dashed. The rest have dark edges, to show against any picture."""
        scale, screen = self._scale, surface.get_rect().inflate(40, 40)
        solid = []
        for stroke in shown.strokes:
            if not (ends := pygame.FRect(screen).clipline(stroke.start, stroke.end)):
                continue
            segment, (start, end) = shown.segments[stroke.segment], map(Vector2, ends)
            color, is_picked = COLORS[segment.style], segment.ray in picked
            if stroke.is_seen:
                width = (4 if is_picked else segment.width) * scale
                has_head = stroke.is_last and (is_picked or segment.strength >= FAINT)
                solid.append((color, start, end, width, has_head))
            else:
                self._dashes(surface, (*color, 255 if is_picked else 190), start, end)
        solid.sort(key=lambda each: each[3])  # the widest on top
        for _, start, end, width, has_head in solid:
            self._arrow(surface, _INK, start, end, width, has_head, edge=scale)
        for color, start, end, width, has_head in solid:
            self._arrow(surface, color, start, end, width, has_head, edge=0)

    def _dashes(self, surface: Surface, color: Color, start: Vector2, end: Vector2) -> None:
        total, dash = start.distance_to(end), _DASH * self._scale
        for along in np.arange(0, total, 2 * dash):
            first, last = (start.lerp(end, min(each / total, 1)) for each in (along, along + dash))
            pygame.draw.aaline(surface, color, first, last, max(round(2 * self._scale), 1))

    def _arrow(
        self,
        surface: Surface,
        color: Color,
        start: Vector2,
        end: Vector2,
        width: float,
        has_head: bool,
        edge: float,
    ) -> None:
        """A shaft, with a head if there is room for one. Both are grown by `edge`."""
        if (total := start.distance_to(end)) < 1:
            return
        forward, head = (end - start) / total, _ARROWHEAD * self._scale
        if has_head and total > 1.5 * head:
            tip, end = end + 2 * edge * forward, end - (head + edge) * forward
            side = (0.35 * head + 1.5 * edge) * forward.rotate(90)
            pygame.draw.polygon(surface, color, [tip, end + side, end - side])
            pygame.draw.aalines(surface, color, True, [tip, end + side, end - side])
        pygame.draw.aaline(surface, color, start, end, max(round(width + 2 * edge), 1))

    def _marks(self, surface: Surface, shown: Inspection) -> None:
        def is_clear(x: float, y: float) -> bool:
            return surface.get_rect().collidepoint(x, y) and not self.box.collidepoint(x, y)

        scale = self._scale
        for mark in marks_of(shown.segments, shown.strokes, self._lines, scale, is_clear):
            place = Vector2(*mark.place)
            if mark.number:
                pygame.draw.aacircle(surface, _INK, place, (DISC + 1.2) * scale)
                self._disc(surface, mark.number, COLORS[mark.style], place)
            else:
                pygame.draw.aacircle(surface, _INK, place, 6.5 * scale, round(4 * scale))
                pygame.draw.aacircle(surface, TEXT, place, 5.5 * scale, round(2 * scale))

    def _disc(self, surface: Surface, number: int, color: Color, center: Vector2) -> None:
        pygame.draw.aacircle(surface, color, center, DISC * self._scale)
        figures = self._write(str(number), _INK, zoom=_TINY)
        figures = figures.subsurface(figures.get_bounding_rect())
        surface.blit(figures, figures.get_rect(center=(round(center.x), round(center.y))))

    # The panel.

    def _blank(self, width: float, height: float) -> Surface:
        panel = Surface((round(width), round(height)), pygame.SRCALPHA)
        pygame.draw.rect(panel, _BACKDROP, panel.get_rect(), border_radius=round(6 * self._scale))
        return panel

    def _hint(self, shown: Inspection) -> Surface:
        self._lines, padding = [], _PADDING * self._scale
        words = self._write("Tracing that pixel…" if shown.is_waiting else _INVITATION, ACCENT)
        panel = self._blank(words.width + 2 * padding, words.height + padding)
        panel.blit(words, words.get_rect(center=panel.get_rect().center))
        return panel

    def _top_of(self, index: float) -> float:
        return (_PADDING + (index + 1.3) * _LINE) * self._scale

    def _listing(self, tree: RayTree, room: Rect, hovered: int | None) -> Surface:
        scale, padding = self._scale, _PADDING * self._scale
        fitting = int(room.height / scale / _LINE) - _OTHER_LINES
        self._lines = lines = lines_of(tree.rays, min(max(fitting, 4), MAX_LINES), FAINT)
        chosen = lines[hovered] if hovered is not None and hovered < len(lines) else None
        width, bottom = min(_WIDTH * scale, room.width), self._top_of(len(lines))
        inner = max(int(width - 2 * padding), 1)
        detail = (
            chosen
            and chosen.detail
            and self._write(chosen.detail.replace("\n", "; "), DIM, inner, zoom=0.8)
        )
        footer = detail or self._key(inner)
        panel = self._blank(width, bottom + 1.9 * _LINE * scale + footer.height + 0.8 * padding)

        self._row(panel, 0.7 * padding, padding, title_of(tree), ACCENT, None)
        self._columns(panel, 0.7 * padding, [(name, _FAINT) for name in "RGB"])
        for index, line in enumerate(lines):
            self._line(panel, self._top_of(index), line, tree, is_hovered=line is chosen)
        rule = round(bottom + 0.25 * _LINE * scale)
        pygame.draw.line(panel, _RULE, (padding, rule), (width - padding, rule))
        top = bottom + 0.5 * _LINE * scale
        self._row(panel, top, padding, sum_label(tree), ACCENT, tree.traced, tree)
        panel.blit(footer, (padding, bottom + 1.9 * _LINE * scale))
        return panel

    def _line(
        self, panel: Surface, top: float, line: Line, tree: RayTree, is_hovered: bool
    ) -> None:
        scale, height = self._scale, _LINE * self._scale
        if is_hovered:
            panel.fill(_HOVERED, (0, top, panel.width, height))
        left = (_PADDING + _INDENT * line.depth) * scale
        center = Vector2(round(left + DISC * scale), round(top + height / 2))
        if line.number:
            self._disc(panel, line.number, COLORS[style_of(line.rays[0])], center)
        elif line.rays and line.rays[0].kind == "shadow":
            is_lit = any(ray.outcome == "arrived" for ray in line.rays)
            dash = Rect(0, 0, 11 * scale, max(2 * scale, 2))
            panel.fill(COLORS["shadow" if is_lit else "blocked"], dash.move_to(center=center))
        else:
            pygame.draw.aacircle(panel, _FAINT, center, 1.6 * scale)
        left += (2 * DISC + 5) * scale
        self._row(panel, top, left, line.text, TEXT if line.number else DIM, line.light, tree)

    def _row(
        self,
        panel: Surface,
        top: float,
        left: float,
        words: str,
        color: Color,
        light: Array | None,
        tree: RayTree | None = None,
    ) -> None:
        """Words, and after them any light: as the display shows it, and as numbers."""
        scale, right = self._scale, panel.width - _PADDING * self._scale
        if tree and light is not None:
            swatch = Rect(
                right - (3 * _COLUMN + 11) * scale, top + 3 * scale, 11 * scale, 11 * scale
            )
            pygame.draw.rect(panel, _RULE, swatch.inflate(2, 2), border_radius=3)
            pygame.draw.rect(panel, tree.levels(light).tolist(), swatch, border_radius=2)
            ink = ACCENT if color == ACCENT else TEXT if np.abs(light).max() >= 5e-4 else _FAINT
            self._columns(panel, top, [(figure(number), ink) for number in light])
            right = swatch.left - 5 * scale
        text = self._write(words, color, zoom=_SMALL)
        while text.width > right - left and len(words) > 1:
            words = words[: min(len(words) - 1, 80)].rstrip(" ,:")
            text = self._write(f"{words}…", color, zoom=_SMALL)
        panel.blit(text, (left, top))

    def _columns(self, panel: Surface, top: float, cells: list[tuple[str, Color]]) -> None:
        for column, (words, color) in enumerate(reversed(cells)):
            text = self._write(words, color, zoom=_SMALL)
            right = panel.width - (_PADDING + column * _COLUMN) * self._scale
            panel.blit(text, (right - text.width, top))

    def _key(self, width: int) -> Surface:
        """What the colours mean that no number explains, and what to do next."""
        advice = "Walk round the rays. Point at a line for its numbers. L hides this."
        below = self._write(advice, _FAINT, width, zoom=0.8)
        names = [self._write(name, COLORS[style], zoom=0.8) for style, name in _KEY.items()]
        key, left = Surface((width, names[0].height + below.height), pygame.SRCALPHA), 0.0
        for style, name in zip(_KEY, names, strict=True):
            key.fill(COLORS[style], (left, name.height / 2, 11 * self._scale, 2 * self._scale))
            key.blit(name, (left + 15 * self._scale, 0))
            left += name.width + 28 * self._scale
        key.blit(below, (0, names[0].height))
        return key
