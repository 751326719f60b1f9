"""A room's four walls, with the holes for its doors and recesses, and the mouldings along them."""

from collections.abc import Iterator, Sequence

import numpy as np

from enfilade.arrays import Array
from enfilade.building.ceilings import vault_line
from enfilade.building.doors import PEDIMENT, Door
from enfilade.building.doorways import JAMB
from enfilade.building.recess_meshes import WINDOW_DEPTH, outline_of
from enfilade.building.recesses import ALONG, OUTWARD
from enfilade.building.room import Room
from enfilade.building.trim_meshes import Span, between, cap, moulding, panel, placed, reversed_mesh
from enfilade.scene.mesh import Mesh

DADO = 0.92  # the height of the rail
# Profiles of (height, depth) in metres. The cornice's heights are from the top of the wall.
_SKIRTING = ((0, 0.03), (0.17, 0.03), (0.21, 0))
_RAIL = ((DADO - 0.08, 0), (DADO - 0.04, 0.025), (DADO, 0.025), (DADO, 0))
_CORNICE = ((-0.44, 0), (-0.44, 0.04), (-0.3, 0.05), (-0.13, 0.2), (-0.13, 0.28), (0, 0.28), (0, 0))
_FLUSH = 0.06  # a thing that is nearer than this to a wall is in the way of a moulding


class Wall:
    """Its meshes are built facing +z, with x from its middle, and then put in place."""

    def __init__(self, room: Room, side: int, doors: Sequence[Door]) -> None:
        self._room, self._side = room, side
        self._doors = [door for door in doors if door.side == side]
        self._foot, half = OUTWARD[side] * room.size / 2, float(np.abs(ALONG[side]) @ room.size) / 2
        self._ends = -half, half

    def surface(self) -> Mesh:
        room, (left, right) = self._room, self._ends
        top = np.array([(right, room.wall_height), (left, room.wall_height)])
        is_under_vault = room.wall_height < room.size[1] and self._side % 2 == 0
        return self._pierced(vault_line(room) if is_under_vault else top, 0)

    def outer_face(self) -> Mesh:
        """Level with the glass of its windows."""
        half, top = self._ends[1] + WINDOW_DEPTH, self._room.size[1] + WINDOW_DEPTH
        return reversed_mesh(self._pierced(np.array([(half, top), (-half, top)]), -WINDOW_DEPTH))

    def mouldings(self, obstacles: Array, has_rail: bool) -> Iterator[Mesh]:
        """They stop at doors, and at those of some (n, 2, 3) boxes that are against the wall."""
        height = self._room.wall_height
        across = np.abs(OUTWARD[self._side]) @ self._room.size
        cornice = [(height + y * min(height / 4, 1), z) for y, z in _CORNICE]
        for profile in (_SKIRTING, *[_RAIL] * has_rail, cornice):
            (low, _), (high, _) = profile[0], profile[-1]
            tall = (door for door in self._doors if door.size[1] + PEDIMENT > low)
            gaps = [self._gap(door, 0.4 if profile is cornice else JAMB) for door in tall]
            hidden = np.ravel([self._ends, *([] if profile is cornice else gaps)])
            is_near = ((obstacles - self._foot) @ OUTWARD[self._side] > -_FLUSH).any(axis=1)
            is_near &= (obstacles[:, 0, 1] < high) & (obstacles[:, 1, 1] > low + 0.02)
            is_near &= np.ptp(obstacles @ OUTWARD[self._side], axis=1) < across / 2
            gaps += [(min(ends), max(ends)) for ends in obstacles[is_near] @ ALONG[self._side]]
            if spans := list(between(self._ends, gaps)):
                yield self._placed([moulding(span, profile) for span in spans])
            # It is hollow, so close the ends that no corner or door frame hides.
            cuts = ((x, way) for span in spans for x, way in zip(span, (-1, 1), strict=True))
            if caps := [cap(profile, x, way) for x, way in cuts if x not in hidden]:
                yield self._placed(caps)

    def _pierced(self, top: Array, z: float) -> Mesh:
        """From the floor up to a line, with a notch for each door and a hole for each recess."""
        outline = [(top[-1, 0], 0.0)]
        for door in self._doors:
            (start, end), lintel = self._gap(door), door.size[1] + 0.1
            outline += [(start, 0), (start, lintel), (end, lintel), (end, 0)]
        own = (each for each in self._room.recesses if each.side(self._room.size) == self._side)
        holes = [outline_of(r) + (ALONG[self._side] @ r.position, r.position[1]) for r in own]
        return self._placed([panel([*outline, (top[0, 0], 0), *top], holes, z)])

    def _gap(self, door: Door, wider: float = JAMB) -> Span:
        middle = float(ALONG[self._side] @ door.foot)
        return middle - (door.size[0] + wider) / 2, middle + (door.size[0] + wider) / 2

    def _placed(self, meshes: Sequence[Mesh]) -> Mesh:
        return placed(meshes, self._foot, 90 * self._side)
