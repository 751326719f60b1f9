"""A room's ceiling: flat with a skylight, coffered by beams, or a barrel vault with ribs."""

from collections.abc import Iterable, Iterator
from typing import NamedTuple

import numpy as np

from enfilade.arrays import Array
from enfilade.building.room import Room
from enfilade.building.trim_meshes import Span, arc, moulding, panel, placed, soffit
from enfilade.scene.mesh import Mesh

GLAZED = 0.36  # of a room's width and depth, to each side of the middle
_COFFER, _BAY, _PANE = 1.7, 3.4, 0.9  # metres, about: between beams, ribs and glazing bars
_BEAM = 0.13  # half the width of those round a skylight
_RIB = (0.5, 0.14)  # its width and depth


class Ceiling(NamedTuple):
    surfaces: list[Mesh]
    beams: list[Mesh]
    glass: list[Mesh]


def ceiling_of(room: Room) -> Ceiling:
    whole = (-0.5, 0.5)
    if room.is_bare:
        return Ceiling([_overhead(room, whole, whole)], [], [])
    if room.ceiling == "vaulted":
        half = room.size[2] / 2
        return Ceiling([soffit(vault_line(room), (-half, half))], list(_ribs(room)), [])
    if room.ceiling == "coffered":
        places = (_spaced(size, _COFFER) for size in room.size[::2])
        return Ceiling([_overhead(room, whole, whole)], [*_beams(room, places, 1, 0.12, 0.24)], [])

    # The skylight is in a hole: were it to lie on the ceiling, the two would z-fight.
    middle, rims = (-GLAZED, GLAZED), [(-0.5, -GLAZED), (GLAZED, 0.5)]
    surfaces = [_overhead(room, whole, z) for z in rims] + [
        _overhead(room, x, middle) for x in rims
    ]
    bars = [2 * GLAZED * _spaced(2 * GLAZED * size, _PANE) for size in room.size[::2]]
    edges = [(GLAZED + _BEAM / size) * np.array([-1, 1]) for size in room.size[::2]]
    beams = *_beams(room, edges, 1, _BEAM, 0.2), *_beams(room, bars, 2 * GLAZED, 0.02, 0.03)
    return Ceiling(surfaces, list(beams), [_overhead(room, middle, middle)])


def roof_of(room: Room, margin: float) -> Mesh:
    """Flat, and a margin larger and higher than the room, with a hole over any skylight."""
    square = np.array([(-1, -1), (1, -1), (1, 1), (-1, 1)])
    half = np.array(room.size[::2]) / 2
    holes = [square * (2 * GLAZED * half + margin / 2)] * (room.ceiling == "skylight")
    flat = panel(square * (half + margin), holes, z=room.size[1] + margin)
    return Mesh(
        flat.vertices[:, [0, 2, 1]],
        flat.faces,
        np.tile((0, -1, 0), (len(flat.vertices), 1)),
        flat.uvs,
    )


def vault_line(room: Room) -> Array:
    """Its cross-section, from east to west."""
    return arc(room.size[0] / 2, room.wall_height, room.size[1] - room.wall_height, 32)


def _spaced(size: float, pitch: float) -> Array:
    """Fractions of a size, from its middle, that cut it into parts of about a pitch."""
    return np.linspace(-0.5, 0.5, int(np.clip(round(size / pitch), 2, 12)) + 1)[1:-1]


def _overhead(room: Room, x: Span, z: Span) -> Mesh:
    """A part of a flat ceiling, whose ends are fractions of the room's width and depth."""
    width, height, depth = room.size
    return moulding((x[0] * width, x[1] * width), [(height, end * depth) for end in z])


def _beams(
    room: Room, places: Iterable[Iterable[float]], reach: float, half_width: float, drop: float
) -> Iterator[Mesh]:
    """At some fractions of the room's width, and of its depth. `reach` is a fraction too."""
    width, height, depth = room.size
    for way, (fractions, across, along) in enumerate(
        zip(places, (width, depth), (depth, width), strict=True)
    ):
        # Beams that cross must not share a plane.
        low, ends = height - drop * min(height / 5, 1) * (1 - 0.1 * way), reach * along / 2
        profile = [
            (height, -half_width),
            (low, -half_width),
            (low, half_width),
            (height, half_width),
        ]
        for fraction in fractions:
            offset = fraction * across * np.array([1 - way, 0, way])
            yield placed([moulding((-ends, ends), profile)], offset, 90 * (1 - way))


def _ribs(room: Room) -> Iterator[Mesh]:
    (width, drop), line = _RIB, vault_line(room)
    underside = line * (1 - 2 * drop / room.size[0], 1) - (0, drop)
    underside[:, 1] = underside[:, 1].clip(room.wall_height)
    face = panel(np.vstack([line, underside[::-1]]), z=width / 2)
    for z in room.size[2] * _spaced(room.size[2], _BAY):
        yield placed([face, soffit(underside, (-width / 2, width / 2))], (0, 0, z), 0)
        yield placed([face], (0, 0, z), 180)
