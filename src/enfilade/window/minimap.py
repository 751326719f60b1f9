"""The shapes of `interface/minimap.py`, drawn with pygame: small in a corner, or large.

A museum's plan and the visitor's marker go in. They are scaled to the window and drawn on the
overlay, and each room's rectangle is kept so that a click can find it.
"""

from collections.abc import Callable, Iterable, Sequence

import numpy as np
import pygame
from pygame import Rect, Surface, Vector2

from enfilade.interface.minimap import COMPASS, COMPASS_LETTER, MARKER, Box, Minimap, Polygon
from enfilade.interface.theme import ACCENT, BACKDROP, DIM, TEXT, Color
from enfilade.window.resolution import Size
from enfilade.window.text import isolated

RenderText = Callable[[str, Color, int], Surface]  # words, in a colour and a width


class MinimapView:
    def __init__(self, minimap: Minimap, size: Size, scale: float, is_large: bool) -> None:
        """Fit the plan to a window of this size, with `scale` pixels to a point."""
        self._minimap, self._scale, self._is_large = minimap, scale, is_large
        grid = np.array([minimap.columns, minimap.rows])
        available = size - scale * np.array([60, 130]) if is_large else scale * np.array([240, 130])
        cell = scale * np.array([170, 110] if is_large else [38, 38])
        self._cell = np.maximum(cell * min(*(available / grid / cell), 1), 1).astype(int)
        spare = size - self._cell * grid
        self._corner = spare // 2 if is_large else spare - round(18 * scale)
        self.rooms = [self._rect(room.box) for room in minimap.rooms]

    def draw(self, surface: Surface, here: int, marker: Sequence[float], text: RenderText) -> None:
        scale, (*place, heading) = self._scale, marker
        backdrop = self.rooms[0].unionall(self.rooms).inflate(18 * scale, 18 * scale)
        pygame.draw.rect(surface, BACKDROP, backdrop, border_radius=round(6 * scale))
        for door in self._minimap.doors:
            pygame.draw.rect(surface, DIM, self._rect(door))
        for space, (box, room) in enumerate(zip(self.rooms, self._minimap.rooms, strict=True)):
            pygame.draw.rect(surface, room.color, box, border_radius=2)
            color, edge = (ACCENT, 2 * scale) if space == here else (DIM, scale)
            pygame.draw.rect(surface, color, box, round(edge) or 1, border_radius=2)
            if box.height > 16 * scale and (self._is_large or space != here):
                name = f"  {isolated(room.name[:60])}" if self._is_large else ""
                label = text(f"{room.number}{name}", TEXT, box.width - 4 if name else 0)
                label = label.subsurface(label.get_rect().clip((0, 0), box.size))
                surface.blit(label, label.get_rect(center=box.center))
        if here < len(self.rooms):
            center = Vector2(*(self._corner + self._cell * place))
            _draw_polygons(surface, MARKER, center, (12 if self._is_large else 8) * scale, heading)
        if not self._is_large:
            radius = 32 * scale
            center = Vector2(backdrop.bottomleft) - (radius + 8 * scale, radius)
            pygame.draw.aacircle(surface, BACKDROP, center, radius)
            _draw_polygons(surface, COMPASS, center, radius, -heading)
            letter = text("N", TEXT, 0)
            north = center + radius * Vector2(COMPASS_LETTER).rotate_rad(-heading)
            surface.blit(letter, letter.get_rect(center=north))

    def _rect(self, box: Box) -> Rect:
        corner = self._corner + self._cell * (box.left, box.top)
        return Rect(*corner.round(), *np.ceil(self._cell * (box.width, box.height)))


def _draw_polygons(
    surface: Surface, polygons: Iterable[Polygon], center: Vector2, radius: float, angle: float
) -> None:
    for color, points in polygons:
        placed = [center + radius * Vector2(point).rotate_rad(angle) for point in points]
        pygame.draw.polygon(surface, color, placed)
        pygame.draw.aalines(surface, color, True, placed)
