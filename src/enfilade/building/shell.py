"""A room's generated geometry: walls, floor, ceiling, trim, doorways and daylight.

A scene and its doors go in, and the nodes and lights to add to it come out. A scene without walls
gets only door frames. No part of a room casts shadows, so that the light of the sky gets in.
"""

from collections.abc import Iterator, Sequence

import numpy as np

from enfilade import maths
from enfilade.arrays import Array
from enfilade.building.doors import OUTWARD, PEDIMENT, REVEAL, SILL, Door, opening_box
from enfilade.building.room import Room
from enfilade.building.room_materials import BAY, DADO, IVORY, RoomMaterials
from enfilade.building.trim_meshes import Span, between, block, moulding, placed
from enfilade.extract.default_lights import default_sky
from enfilade.maths.expression import Expr, lift, with_inputs
from enfilade.scene import tessellation
from enfilade.scene.lights import Light, SunLight
from enfilade.scene.materials import Diffuse, Emissive, Material, Phong, Unlit
from enfilade.scene.mesh import Mesh
from enfilade.scene.nodes import Node, Object, leaves
from enfilade.scene.portals import Opening
from enfilade.scene.scene import Scene
from enfilade.scene.shapes import Rectangle

_TRIM = Diffuse(IVORY)
_WALNUT = Phong("#7a5234", specular=0.12, shininess=20, emission=(0.02, 0.009, 0.003))
# Profiles of (height, depth) in metres. The cornice's heights are from the ceiling.
_SKIRTING = ((0, 0.028), (0.15, 0.028), (0.175, 0.012), (0.2, 0.012), (0.2, 0))
_CORNICE = ((-0.42, 0), (-0.42, 0.03), (-0.36, 0.03), (-0.36, 0.05), (-0.26, 0.06), (-0.17, 0.12))
_CORNICE_TOP = ((-0.11, 0.22), (-0.11, 0.26), (0, 0.26))
_JAMB = 0.24  # the width of a door's posts
_STRAIGHT_AHEAD = {"@direction": lift((0, 0, -1)), "visitor": maths.vec3(0)}


def built(
    scene: Scene, doors: Sequence[Door], openings: Sequence[Opening], is_physical: bool
) -> list[Node | Light]:
    """The nodes to add to a scene. The skirting makes way for its portals' `openings`."""
    nodes: list[Node | Light] = []
    is_physical |= scene.is_bounced
    frames = [_doorway(door, is_indoors=isinstance(scene, Room)) for door in doors]
    nodes += [Object(frame, _WALNUT, shadows=not isinstance(scene, Room)) for frame in frames]
    for door in doors:
        nodes += _sign_and_backing(door)
    if isinstance(scene, Room):
        trim = [*_skirting(scene, doors, openings), tessellation.joined([*_cornices(scene, doors)])]
        nodes += _fixtures(trim, _TRIM)
        nodes += _surfaces(scene, doors, RoomMaterials(scene, is_physical))
        if not is_physical:
            nodes += _daylight(scene)
    return nodes


def haze(scene: Scene) -> Expr:
    """The colour that stands for a scene that is too far away to be drawn."""
    if scene.fog and not isinstance(scene, Room):
        return with_inputs(maths.vec3(scene.fog.color), _STRAIGHT_AHEAD)
    if isinstance(scene, Room):
        walls_and_floor = maths.mix(maths.vec3(scene.walls), (0.4, 0.3, 0.2), 0.3)
        return walls_and_floor * (0.2 + 0.45 * scene.daylight)
    if scene.environment and scene.backdrop is None:
        return scene.environment.ambient(lift((0, 0, -1)))
    seen = scene.background if scene.backdrop is None else scene.backdrop
    if seen is None and (scene.ambient is None or scene.is_bounced) and not _has_light(scene):
        return default_sky(lift((0, 0, -1)))
    background = maths.vec3(0 if seen is None else seen)
    return with_inputs(background, _STRAIGHT_AHEAD)


def _has_light(scene: Scene) -> bool:
    found = (leaf for leaf, _ in leaves(scene.nodes))
    return any(isinstance(leaf, Light) or isinstance(leaf.material, Emissive) for leaf in found)


def _fixtures(meshes: Sequence[Mesh], material: Material) -> list[Object]:
    return [Object(mesh, material, shadows=False) for mesh in meshes]


def _daylight(room: Room) -> list[Light]:
    if isinstance(room.daylight, float) and room.daylight == 0:
        return []
    return [
        SunLight((0.3, -1, -0.42), (1, 0.96, 0.9), 0.62 * room.daylight, spread=14),
        SunLight((-0.75, -0.1, -0.65), (0.92, 0.96, 1), 0.24 * room.daylight, shadows=False),
        SunLight((0.55, 0.35, 0.75), (1, 0.93, 0.84), 0.26 * room.daylight, shadows=False),
    ]


def _walls(room: Room) -> Iterator[tuple[int, Array, Array, Span]]:
    """Each wall's side, the middle of its foot, the direction along it, and its ends."""
    for side, outward in enumerate(OUTWARD):
        along = np.cross(outward, (0, 1, 0))
        half = float(abs(along @ room.size)) / 2
        yield side, outward * room.size / 2, along, (-half, half)


def _gap(door: Door, along: Array, wider: float = _JAMB) -> Span:
    middle = float(along @ door.foot)
    return middle - (door.size[0] + wider) / 2, middle + (door.size[0] + wider) / 2


def _surfaces(room: Room, doors: Sequence[Door], materials: RoomMaterials) -> list[Node]:
    width, height, depth = room.size
    dado = min(DADO, height / 3)
    upper, lower = [], []
    for side, foot, along, ends in _walls(room):
        bays = max(round(ends[1] / BAY), 1)  # in each half, so that no pool falls on the middle
        gaps = {_gap(door, along): door.size[1] + 0.1 for door in doors if door.side == side}
        solid = list(between(ends, list(gaps)))
        tall = [(span, dado) for span in solid] + list(gaps.items())
        bay = ends[1] / bays
        plaster = [moulding(span, [(low, 0), (height, 0)], bay) for span, low in tall]
        panels = [moulding(span, [(0, 0), (dado, 0)], bay) for span in solid]
        upper.append(placed(plaster, foot, 90 * side))
        lower.append(placed(panels, foot, 90 * side))

    def overhead(x: Span, z: Span) -> Mesh:
        """A part of the ceiling, whose ends are fractions of the room's width and depth."""
        return moulding((x[0] * width, x[1] * width), [(height, end * depth) for end in z])

    # The skylight is in a hole: were it to lie on the ceiling, the two would z-fight.
    whole, middle, rims = (-0.5, 0.5), (-0.25, 0.25), [(-0.5, -0.25), (0.25, 0.5)]
    ceiling = [*(overhead(whole, z) for z in rims), *(overhead(x, middle) for x in rims)]
    floor = Rectangle((width, depth))
    return [
        *_fixtures(lower, materials.panelling()),
        *_fixtures(upper, materials.plaster()),
        Object(floor, materials.floor(), rotation=(-90, 0, 0), shadows=False),
        *_fixtures([overhead(middle, middle)], materials.skylight()),
        *_fixtures([tessellation.joined(ceiling)], materials.ceiling()),
    ]


def _skirting(room: Room, doors: Sequence[Door], openings: Sequence[Opening]) -> Iterator[Mesh]:
    for side, foot, along, ends in _walls(room):
        gaps = [_gap(door, along) for door in doors if door.side == side]
        for opening in openings:
            low, high = opening_box(opening)
            off_wall = np.abs(np.array([low, high]) - foot) @ np.abs(OUTWARD[side])
            if off_wall.sum() < 0.06 and low[1] < 0.19:  # on this wall, and down at the skirting
                is_fixed = opening.room_from_opening.is_constant and opening.half.is_constant
                start, end = sorted((float(low @ along), float(high @ along)))
                gaps.append((start, end) if is_fixed else ends)
        if skirting := [moulding(span, _SKIRTING) for span in between(ends, gaps)]:
            yield placed(skirting, foot, 90 * side)


def _cornices(room: Room, doors: Sequence[Door]) -> Iterator[Mesh]:
    """With four beams that cross round the skylight."""
    height = room.size[1]
    cornice = [(height + y * min(height / 4, 1), z) for y, z in (*_CORNICE, *_CORNICE_TOP)]
    drop = min(0.05 * height, 0.26)
    for side, foot, along, ends in _walls(room):
        low = height - drop * (1 - 0.1 * (side % 2))  # beams that cross must not share a plane
        profile = [(height, -0.13), (low, -0.13), (low, 0.13), (height, 0.13)]
        yield placed([moulding(ends, profile)], foot / 2, 90 * side)
        tall = (door for door in doors if door.size[1] + PEDIMENT > cornice[0][0])
        spans = between(ends, [_gap(door, along, 0.4) for door in tall if door.side == side])
        yield placed([moulding(span, cornice) for span in spans], foot, 90 * side)


def _doorway(door: Door, *, is_indoors: bool) -> Mesh:
    """A frame with a pediment, and a passage that runs on behind the portal."""
    half, top = door.size[0] / 2, door.size[1]
    back = -2 * REVEAL - 0.1
    outer = half + _JAMB
    parts = [
        block((-outer, outer), (top, top + _JAMB - 0.04), (back, 0.06)),
        block((-outer, outer), (top + _JAMB - 0.04, top + 0.62), (0 if is_indoors else back, 0.04)),
        block((-outer - 0.05, outer + 0.05), (top + 0.62, top + 0.67), (0, 0.1)),
        block((-outer - 0.11, outer + 0.11), (top + 0.67, top + PEDIMENT), (0, 0.17)),
        block((-half, half), (-0.3, SILL), (back, 0.05)),
    ]
    for sign in (-1, 1):
        parts += [
            block((sign * half, sign * outer), (-0.3, top), (back, 0.06)),
            block((sign * (outer - 0.06), sign * (outer + 0.012)), (0.3, top + 0.19), (0, 0.09)),
            block((sign * (half + 0.01), sign * (outer + 0.025)), (0, 0.3), (0, 0.11)),
        ]
    return placed(parts, np.array(door.foot), door.rotation[1])


def _sign_and_backing(door: Door) -> list[Node]:
    """The backing closes the passage. It shows only from behind, and in `live`'s mirrors."""
    behind = door.foot + (2 * REVEAL + 0.09) * OUTWARD[door.side] + (0, door.size[1] / 2, 0)
    paint = Unlit(haze(door.beyond))
    sheet = Rectangle(door.size)
    return [door.sign, Object(sheet, paint, position=behind, rotation=door.rotation, shadows=False)]
