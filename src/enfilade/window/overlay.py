"""What is written over the picture: the frame rate, help, sliders and messages."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
import pygame

from enfilade.arrays import Array
from enfilade.maths.expression import Input
from enfilade.scene.keys import Key
from enfilade.window.chart import ACCENT, DIM, INK, PANEL, Chart, Whereabouts
from enfilade.window.writing import Writer, isolated, left_to_right

_ALARM = (120, 24, 28, 235)
_MARGIN, _PADDING, _LINE, _SLIDER_WIDTH, _SLIDER_HEIGHT = 12, 10, 19, 210, 40

ARRANGING = "drag things to move them"
_IN_2D = [
    ("Drag", "move an object, a beam or a detector"),
    ("Right drag, wheel", "turn it; with Shift the wheel turns finely"),
    ("R", "put everything back"),
]
_IN_3D = [
    ("T, Shift+T", "ray trace or path trace this view, until you move"),
    ("R", "return to the scene's camera"),
]
_ALWAYS = [
    ("Space", "pause; comma and full stop step through time, and Home rewinds"),
    ("Tab, − and +", "choose and change a slider"),
    ("P or F12", "save a screenshot"),
    ("H or F1", "show or hide this help"),
    ("Ctrl+Q", "quit"),
]
_IN_A_MUSEUM = [
    ("M", "show the plan; click a room to go there"),
    ("1–9, PgUp, PgDn", "go to a room"),
]
_ELSEWHERE = [("O", "start or stop orbiting")]
_WALKING = [
    ("Click", "capture the mouse to look; Esc releases it"),
    ("W A S D", "walk; Shift sprints, and the wheel sets the pace"),
    ("Arrows", "turn"),
    ("F", "fly or land; E and Q rise and sink"),
]
_ORBITING = [
    ("Drag or arrows", "go round"),
    ("Wheel, W and S", "go nearer and farther"),
    ("Right drag", "slide the view; so do A, D, E and Q"),
    ("Shift", "go faster"),
]


@dataclass(frozen=True)
class Contents:
    """All that the overlay depends on, so that it is drawn again only when this changes."""

    size: tuple[int, int]
    density: float
    rate: str
    shows_help: bool
    sliders: tuple[tuple[Input, float], ...]
    chosen: int
    message: str
    is_error: bool
    mode: str
    room: str = ""
    keys: tuple[Key, ...] = ()
    whereabouts: Whereabouts | None = None
    shows_plan: bool = False
    shows_keys: bool = False

    @property
    def scale(self) -> float:
        """X11 reports no density, so the lettering also follows the size of the window."""
        wanted = max(self.density, self.size[1] / 800)
        fitting = min(self.size[0] / 660, self.size[1] / 400)
        return min(wanted, max(fitting, 0.6))

    @property
    def kept_for_map(self) -> tuple[int, int]:
        return (330, 150) if self.whereabouts else (0, 0)

    def slider_boxes(self) -> dict[int, pygame.Rect]:
        """Where each slider is, in pixels. If there are too many, those round the chosen one."""
        scale = self.scale
        free_height = self.size[1] / scale - 4 * _MARGIN - self.kept_for_map[1]
        per_page = max(int(free_height // _SLIDER_HEIGHT), 1)
        first = self.chosen // per_page * per_page
        left = self.size[0] - (_MARGIN + _PADDING + _SLIDER_WIDTH) * scale
        return {
            index: pygame.Rect(
                (left, (_MARGIN + 6 + (index - first) * _SLIDER_HEIGHT) * scale),
                (_SLIDER_WIDTH * scale, _SLIDER_HEIGHT * scale),
            )
            for index in range(first, min(first + per_page, len(self.sliders)))
        }


class Targets(NamedTuple):
    """What can be clicked, in pixels."""

    sliders: dict[int, pygame.Rect]
    rooms: list[pygame.Rect]


class Overlay:
    def __init__(self, chart: Chart | None) -> None:
        self._chart = chart
        self._writer = Writer()

    def targets(self, shown: Contents | None) -> Targets:
        if shown is None:
            return Targets({}, [])
        rooms = self._chart.boxes(shown.size, shown.scale, shown.shows_plan) if self._chart else []
        return Targets(shown.slider_boxes(), rooms)

    def draw(self, contents: Contents) -> Array:
        """(height, width, 4): 8-bit colour as displayed, with alpha."""
        self._scale = contents.scale
        self._sheet = pygame.Surface(contents.size, pygame.SRCALPHA)
        parts = (isolated(contents.room[:60]), contents.rate, contents.mode, "H for help")
        status = self._text("  ·  ".join(filter(None, parts)), INK)
        below = self._panel(status.get_rect(topleft=self._inset(0, 0)), PANEL, status).bottom
        if lines := self._help_lines(contents):
            self._help(lines, below)
        if any(key.is_aimed for key in contents.keys):
            middle = self._sheet.get_rect().center
            pygame.draw.aacircle(self._sheet, PANEL, middle, 4 * self._scale)
            pygame.draw.aacircle(self._sheet, INK, middle, 2.5 * self._scale)
        self._sliders(contents)
        if self._chart and (at := contents.whereabouts):
            self._chart.draw(self._sheet, at, self._scale, contents.shows_plan, self._text)
        if contents.message:
            width = contents.size[0] - 2 * self._inset(0, 0)[0]
            width = max(width - round(contents.kept_for_map[0] * self._scale), width // 3)
            text = self._text(left_to_right(contents.message[:600]), INK, max(width, 1))
            left, margin = self._inset(0, 0)
            box = text.get_rect(bottomleft=(left, contents.size[1] - margin))
            self._panel(box, _ALARM if contents.is_error else PANEL, text)
        data = pygame.image.tobytes(self._sheet, "RGBA")
        return np.frombuffer(data, np.uint8).reshape(contents.size[1], -1, 4)

    def _help_lines(self, contents: Contents) -> list[tuple[str, str]]:
        own = [(key.key.capitalize(), key.help[:80]) for key in contents.keys if key.help][:12]
        if not contents.shows_help:
            return own if contents.shows_keys else []
        if contents.mode == ARRANGING:
            return own + _IN_2D + _ALWAYS
        moving = _ORBITING if contents.mode == "orbiting" else _WALKING
        return own + moving + (_IN_A_MUSEUM if self._chart else _ELSEWHERE) + _IN_3D + _ALWAYS

    def _inset(self, left: int, top: int) -> tuple[int, int]:
        step = round((_MARGIN + _PADDING) * self._scale)
        return left + step, top + step

    def _text(
        self, words: str, color: tuple[int, ...], width: int = 0, *, wraps: bool = True
    ) -> pygame.Surface:
        return self._writer.write(words, round(15 * self._scale), color, width, wraps=wraps)

    def _panel(
        self, inside: pygame.Rect, color: tuple[int, ...], text: pygame.Surface | None = None
    ) -> pygame.Rect:
        box = inside.inflate(2 * _PADDING * self._scale, 0.9 * _PADDING * self._scale)
        pygame.draw.rect(self._sheet, color, box, border_radius=round(6 * self._scale))
        if text:
            self._sheet.blit(text, inside)
        return box

    def _help(self, lines: list[tuple[str, str]], below: int) -> None:
        rows = [(self._text(keys, ACCENT), self._text(effect, INK)) for keys, effect in lines]
        column = max(keys.width for keys, _ in rows) + 14 * self._scale
        width, step = column + max(effect.width for _, effect in rows), _LINE * self._scale
        left, top = self._inset(0, below)
        self._panel(pygame.Rect(left, top, width, step * len(rows)), PANEL)
        for index, (keys, effect) in enumerate(rows):
            self._sheet.blit(keys, (left, top + index * step))
            self._sheet.blit(effect, (left + column, top + index * step))

    def _sliders(self, contents: Contents) -> None:
        boxes, scale = contents.slider_boxes(), self._scale
        if not boxes:
            return
        first, *others = boxes.values()
        self._panel(first.unionall(others).inflate(0, -2 * scale), PANEL)
        for index, box in boxes.items():
            slider, value = contents.sliders[index]
            color = ACCENT if index == contents.chosen else DIM
            number = self._text(f"{value:.3g}" if abs(value) < 100 else f"{value:.0f}", color)
            top = box.top + 2 * scale
            room = max(int(box.width - number.width - 8 * scale), 1)
            self._sheet.blit(self._text(slider.name[:80], INK, room, wraps=False), (box.left, top))
            self._sheet.blit(number, (box.right - number.width, top))
            track = pygame.Rect(box.left, box.top + 26 * scale, box.width, 4 * scale)
            pygame.draw.rect(self._sheet, (90, 96, 110), track, border_radius=2)
            track.width = round(box.width * (value - slider.min) / (slider.max - slider.min))
            pygame.draw.rect(self._sheet, color, track, border_radius=2)
            pygame.draw.aacircle(self._sheet, color, track.midright, 6 * scale)
