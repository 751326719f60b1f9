"""The head-up display: the status line, help, sliders, minimap, inspector and messages.

`Contents` goes in, and an RGBA image comes out, drawn by pygame in software. The session blends it
over each frame, and has it drawn again only when the contents change. `Targets` says where the
things that can be clicked are.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
import pygame
from pygame import Rect, Surface

from enfilade.arrays import Array
from enfilade.interface.controller import SliderReading
from enfilade.interface.keymap import HelpRow
from enfilade.interface.minimap import Minimap
from enfilade.interface.theme import ACCENT, BACKDROP, DIM, TEXT, Color
from enfilade.window.inspector_view import Inspection, InspectorView
from enfilade.window.minimap import MinimapView
from enfilade.window.resolution import Size
from enfilade.window.text import TextRenderer, isolated, left_to_right

_ERROR_BACKDROP, _TRACK = (120, 24, 28, 235), (90, 96, 110)
_SPLASH = (38, 50, 66)
# In points.
_MARGIN, _PADDING, _FONT_SIZE, _LINE, _SLIDER_WIDTH, _SLIDER_HEIGHT = 12, 10, 15, 19, 210, 40
_MINIMAP_WIDTH, _MINIMAP_HEIGHT = 330, 150  # that are kept clear for it
_STATUS_HEIGHT = 52


class Targets(NamedTuple):
    """What can be clicked, in pixels."""

    sliders: dict[int, Rect]
    rooms: list[Rect]
    panel: Rect  # the inspector's, through which a click does not go


@dataclass(frozen=True)
class Contents:
    """All that the overlay depends on."""

    size: Size
    pixel_ratio: float = 1
    status: tuple[str, ...] = ()
    rate: str = ""
    help: tuple[HelpRow, ...] = ()
    sliders: tuple[SliderReading, ...] = ()
    message: str = ""
    is_error: bool = False
    has_crosshair: bool = False
    minimap: Minimap | None = None
    is_minimap_large: bool = False
    space: int = 0
    marker: tuple[float, ...] = ()
    inspection: Inspection | None = None

    @property
    def scale(self) -> float:
        """X11 reports no pixel ratio, so the lettering also follows the size of the window."""
        wanted = max(self.pixel_ratio, self.size[1] / 800)
        fitting = min(self.size[0] / 660, self.size[1] / 400)
        return min(wanted, max(fitting, 0.6))


class Overlay:
    def __init__(self) -> None:
        self._writer = TextRenderer()
        self.inspector = InspectorView(self._text)
        self.targets = Targets({}, [], Rect())  # as last drawn

    def draw(self, contents: Contents) -> Array:
        """(height, width, 4): 8-bit colour as displayed, with alpha."""
        self._begin(contents)
        parts = filter(None, (*contents.status, contents.rate, "H for help"))
        status = self._text("  ·  ".join(isolated(part[:60]) for part in parts), TEXT)
        box = self._panel(status.get_rect(topleft=(self._inset, self._inset)), BACKDROP, status)
        if contents.has_crosshair:
            middle = self._surface.get_rect().center
            pygame.draw.aacircle(self._surface, BACKDROP, middle, 4 * self._scale)
            pygame.draw.aacircle(self._surface, TEXT, middle, 2.5 * self._scale)
        panel = self.inspector.box if contents.inspection else Rect()
        self.targets = Targets(self._sliders(contents), self._minimap(contents), panel)
        if contents.help:
            self._help(contents.help, box.bottom + self._inset)
        if contents.message:
            self._message(contents)
        return self._pixels()

    def draw_splash(self, contents: Contents, emblem: Surface) -> Array:
        """An emblem over the message, on a plain ground."""
        self._begin(contents)
        self._surface.fill(_SPLASH)
        x, y = self._surface.get_rect().center
        emblem = pygame.transform.scale_by(emblem, 1.5 * self._scale)
        self._surface.blit(emblem, emblem.get_rect(midbottom=(x, y + _LINE * self._scale)))
        words = self._text(contents.message, TEXT, contents.size[0], wraps=False, zoom=1.2)
        self._surface.blit(words, words.get_rect(midtop=(x, y + 2 * _LINE * self._scale)))
        return self._pixels()

    def draw_rays(self, contents: Contents) -> Array:
        """The inspector's rays and panel alone, for a screenshot."""
        self._begin(contents)
        return self._pixels()

    def _begin(self, contents: Contents) -> None:
        """A clear surface, but for the inspector, whose rays lie under all the rest."""
        self._scale = scale = contents.scale
        self._surface = Surface(contents.size, pygame.SRCALPHA)
        self._inset = round((_MARGIN + _PADDING) * scale)
        if contents.inspection:
            room = self._surface.get_rect().inflate(-2 * _MARGIN * scale, -_STATUS_HEIGHT * scale)
            room.top = round(_STATUS_HEIGHT * scale)
            self.inspector.draw(self._surface, contents.inspection, scale, room)

    def _pixels(self) -> Array:
        data = pygame.image.tobytes(self._surface, "RGBA")
        return np.frombuffer(data, np.uint8).reshape(self._surface.height, -1, 4)

    def _text(
        self, words: str, color: Color, width: int = 0, *, wraps: bool = True, zoom: float = 1
    ) -> Surface:
        size = max(round(_FONT_SIZE * self._scale * zoom), 1)
        return self._writer.write(words, size, color, width, wraps=wraps)

    def _panel(self, inside: Rect, color: Color, text: Surface | None = None) -> Rect:
        box = inside.inflate(2 * _PADDING * self._scale, 0.9 * _PADDING * self._scale)
        pygame.draw.rect(self._surface, color, box, border_radius=round(6 * self._scale))
        if text:
            self._surface.blit(text, inside)
        return box

    def _help(self, rows: Sequence[HelpRow], top: int) -> None:
        """Two columns, in smaller letters if they would not fit otherwise."""
        available = self._surface.height - top - _MARGIN * self._scale
        step = min(_LINE * self._scale, available / len(rows))
        zoom = min(1.1 * step / (_LINE * self._scale), 1)
        labels = [self._text(row.label, ACCENT, zoom=zoom) for row in rows]
        texts = [self._text(row.text[:80], TEXT, zoom=zoom) for row in rows]
        column = max(label.width for label in labels) + 14 * self._scale
        width = column + max(text.width for text in texts)
        self._panel(Rect(self._inset, top, width, step * len(rows)), BACKDROP)
        for index, (label, text) in enumerate(zip(labels, texts, strict=True)):
            self._surface.blit(label, (self._inset, top + index * step))
            self._surface.blit(text, (self._inset + column, top + index * step))

    def _message(self, contents: Contents) -> None:
        width = contents.size[0] - 2 * self._inset
        if contents.minimap:
            width = max(width - round(_MINIMAP_WIDTH * self._scale), width // 3)
        text = self._text(left_to_right(contents.message[:600]), TEXT, max(width, 1))
        box = text.get_rect(bottomleft=(self._inset, contents.size[1] - self._inset))
        self._panel(box, _ERROR_BACKDROP if contents.is_error else BACKDROP, text)

    def _minimap(self, contents: Contents) -> list[Rect]:
        if not contents.minimap:
            return []
        view = MinimapView(contents.minimap, contents.size, self._scale, contents.is_minimap_large)
        view.draw(self._surface, contents.space, contents.marker, self._text)
        return view.rooms

    def _sliders(self, contents: Contents) -> dict[int, Rect]:
        """If there are too many to fit, they are shown a page at a time: the chosen one's."""
        if not contents.sliders:
            return {}
        scale, kept = self._scale, _MINIMAP_HEIGHT if contents.minimap else 0
        per_page = max(int((contents.size[1] / scale - 4 * _MARGIN - kept) // _SLIDER_HEIGHT), 1)
        first = [slider.is_chosen for slider in contents.sliders].index(1) // per_page * per_page
        shown = contents.sliders[first : first + per_page]
        left = contents.size[0] - (_MARGIN + _PADDING + _SLIDER_WIDTH) * scale
        tops = ((_MARGIN + 6 + row * _SLIDER_HEIGHT) * scale for row in range(len(shown)))
        boxes = [Rect(left, y, _SLIDER_WIDTH * scale, _SLIDER_HEIGHT * scale) for y in tops]
        self._panel(boxes[0].unionall(boxes).inflate(0, -2 * scale), BACKDROP)
        for slider, box in zip(shown, boxes, strict=True):
            (self._choice if slider.labels else self._slider)(slider, box)
        return dict(enumerate(boxes, first))

    def _choice(self, choice: SliderReading, box: Rect) -> None:
        """The chosen label, between arrows that lead to the one before and the one after."""
        surface, scale, number = self._surface, self._scale, round(choice.value)
        color = ACCENT if choice.is_chosen else DIM
        self._caption(
            choice.name, f"{number + 1} of {len(choice.labels)}", color, box.move(0, -3 * scale)
        )
        button = Rect(box.left, box.top + 19 * scale, box.width, 19 * scale)
        pygame.draw.rect(surface, _TRACK, button, border_radius=round(4 * scale))
        width = max(int(box.width - 44 * scale), 1)
        label = self._text(choice.labels[number][:80], TEXT, width, wraps=False, zoom=0.95)
        surface.blit(label, label.get_rect(center=button.center))
        for tip, back in (
            (button.left + 8 * scale, 6 * scale),
            (button.right - 8 * scale, -6 * scale),
        ):
            base = [(tip + back, button.centery + side * 5 * scale) for side in (-1, 1)]
            pygame.draw.polygon(surface, TEXT, [(tip, button.centery), *base])

    def _caption(self, name: str, reading: str, color: Color, box: Rect) -> None:
        number, top = self._text(reading, color), box.top + 2 * self._scale
        name_width = max(int(box.width - number.width - 8 * self._scale), 1)
        self._surface.blit(self._text(name[:80], TEXT, name_width, wraps=False), (box.left, top))
        self._surface.blit(number, (box.right - number.width, top))

    def _slider(self, slider: SliderReading, box: Rect) -> None:
        surface, scale, value = self._surface, self._scale, slider.value
        color = ACCENT if slider.is_chosen else DIM
        self._caption(
            slider.name, f"{value:.3g}" if abs(value) < 100 else f"{value:.0f}", color, box
        )
        track = Rect(box.left, box.top + 26 * scale, box.width, 4 * scale)
        pygame.draw.rect(surface, _TRACK, track, border_radius=2)
        track.width = round(box.width * (value - slider.min) / (slider.max - slider.min))
        pygame.draw.rect(surface, color, track, border_radius=2)
        pygame.draw.aacircle(surface, color, track.midright, 6 * scale)
