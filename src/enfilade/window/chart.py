"""A museum's plan and a compass, drawn over the picture."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
import pygame

from enfilade.building.museum import Museum
from enfilade.building.room import Room
from enfilade.interface.controls import tint_of
from enfilade.scene.camera import Pose
from enfilade.window.writing import isolated

INK, DIM, ACCENT, PANEL = (240, 242, 246), (176, 183, 196), (255, 200, 110), (18, 21, 28, 205)
_NORTH = (235, 90, 70)
Write = Callable[[str, tuple[int, ...], int], pygame.Surface]  # words, in a colour and a width


@dataclass(frozen=True)
class Whereabouts:
    room: int
    place: tuple[float, ...]  # east and south of the room's middle, from −0.5 to 0.5
    heading: float  # radians clockwise from north

    @staticmethod
    def of(pose: Pose, museum: Museum, home: Pose) -> "Whereabouts":
        """`home` is the room's own camera, by which a scene without walls is measured."""
        room = museum.rooms[pose.space] if pose.space < len(museum.rooms) else None
        if isinstance(room, Room):
            place = pose.position / room.size
        else:
            place = (pose.position - home.target) / (2 * home.distance + 3)
        right = pose.axes()[0]
        heading = round(float(np.arctan2(right[2], right[0])), 2)
        return Whereabouts(pose.space, tuple(place[::2].clip(-0.5, 0.5).round(2)), heading)


class Chart:
    def __init__(self, museum: Museum) -> None:
        self._museum = museum
        self._grid = np.max(museum.cells, axis=0)[::-1] + 1  # columns and rows
        # Roughly encoded for display, and kept dark enough for white lettering.
        shades = (160 * tint_of(room) ** 0.6 + 15 for room in museum.rooms)
        self._tints = [tuple(shade.astype(int).tolist()) for shade in shades]

    def boxes(self, size: tuple[int, int], scale: float, is_large: bool) -> list[pygame.Rect]:
        """Where each room is, in pixels: in a corner, or all over the window."""
        if is_large:
            available = np.array(size) - (60 * scale, 130 * scale)
            cell = np.multiply(scale, (170, 110))
        else:
            available = np.multiply(scale, (240, 170))
            cell = np.multiply(scale, (38, 38))
        shrink = min((available / self._grid / cell).min(), 1)
        cell = np.maximum(cell * shrink, 1).astype(int)
        whole = cell * self._grid
        corner = (size - whole) // 2 if is_large else size - whole - round(18 * scale)
        cells = (corner + cell * (column, row) for row, column in self._museum.cells)
        gap = -2 * round(0.08 * cell.min())
        return [pygame.Rect(*place.tolist(), *cell.tolist()).inflate(gap, gap) for place in cells]

    def draw(
        self, sheet: pygame.Surface, at: Whereabouts, scale: float, is_large: bool, write: Write
    ) -> None:
        boxes = self.boxes(sheet.size, scale, is_large)
        panel = boxes[0].unionall(boxes).inflate(18 * scale, 18 * scale)
        pygame.draw.rect(sheet, PANEL, panel, border_radius=round(6 * scale))
        numbers = {room: number for number, room in enumerate(self._museum.rooms)}
        for box, doors in zip(boxes, self._museum.doors, strict=True):
            for door in doors:
                other = boxes[numbers[door.beyond]]
                pygame.draw.line(sheet, DIM, box.center, other.center, max(box.height // 4, 1))
        for number, (box, room) in enumerate(zip(boxes, self._museum.rooms, strict=True)):
            pygame.draw.rect(sheet, self._tints[number], box, border_radius=2)
            is_here = number == at.room
            edge = round((2 if is_here else 1) * scale) or 1
            pygame.draw.rect(sheet, ACCENT if is_here else DIM, box, edge, border_radius=2)
            if box.height > 16 * scale and (is_large or not is_here):
                words = f"{number + 1}  {isolated(room.name[:60])}" if is_large else str(number + 1)
                label = write(words, INK, box.width - 4 if is_large else 0)
                label = label.subsurface(label.get_rect().clip((0, 0), box.size))
                sheet.blit(label, label.get_rect(center=box.center))
        if at.room < len(boxes):
            box = boxes[at.room]
            spot = pygame.Vector2(box.center) + np.multiply(at.place, box.size) * 0.8
            _needle(sheet, spot, at.heading, (12 if is_large else 8) * scale, ACCENT, tail=-0.6)
        if not is_large:
            self._compass(sheet, panel, at.heading, scale, write)

    @staticmethod
    def _compass(
        sheet: pygame.Surface, beside: pygame.Rect, heading: float, scale: float, write: Write
    ) -> None:
        radius = 32 * scale
        center = pygame.Vector2(beside.bottomleft) - (radius + 8 * scale, radius)
        pygame.draw.aacircle(sheet, PANEL, center, radius)
        _needle(sheet, center, np.pi - heading, 0.5 * radius, INK, tail=0)
        _needle(sheet, center, -heading, 0.5 * radius, _NORTH, tail=0)
        letter = write("N", INK, 0)
        tip = center + pygame.Vector2(0, -0.74 * radius).rotate_rad(-heading)
        sheet.blit(letter, letter.get_rect(center=tip))


def _needle(
    sheet: pygame.Surface,
    at: pygame.Vector2,
    angle: float,
    size: float,
    color: tuple[int, ...],
    tail: float,
) -> None:
    """An arrowhead, turned clockwise from pointing up."""
    half = 0.3 - tail / 2
    shape = [(0, -1), (half, -tail), (0, -tail / 3), (-half, -tail)]
    points = [at + size * pygame.Vector2(point).rotate_rad(angle) for point in shape]
    pygame.draw.polygon(sheet, color, points)
    pygame.draw.aalines(sheet, color, True, points)
