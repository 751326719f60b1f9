"""A room's shell: its walls, floor, ceiling, trim, doorways and daylight, as nodes.

A scene and its doors go in, and the nodes and lights to add to it come out. A scene without walls
gets only door frames. The shell casts shadows only if it has windows or niches. Otherwise a sun or
a lamp outside shines straight in, as if the room had no roof.
"""

from collections.abc import Iterator, Sequence

import numpy as np

from enfilade import maths
from enfilade.building import recess_meshes, room_materials
from enfilade.building.ceilings import ceiling_of, roof_of
from enfilade.building.doors import Door, opening_box
from enfilade.building.doorways import PASSAGE, doorway
from enfilade.building.recesses import OUTWARD, Niche, Recess, Window
from enfilade.building.room import Room
from enfilade.building.trim_meshes import placed
from enfilade.building.walls import DADO, Wall
from enfilade.extract.bounding_boxes import object_boxes
from enfilade.extract.default_lights import default_sky
from enfilade.extract.eyes import Surroundings
from enfilade.maths.expression import Expr, lift, with_inputs
from enfilade.scene import tessellation
from enfilade.scene.lights import Light, SpotLight, SunLight
from enfilade.scene.materials import Diffuse, Emissive, Material, Phong, Shaded, Toon, Unlit
from enfilade.scene.mesh import Mesh
from enfilade.scene.nodes import Node, Object, has_billboards, leaves
from enfilade.scene.portals import Opening
from enfilade.scene.scene import Scene
from enfilade.scene.shapes import Rectangle

_WALNUT = Phong("#7a5234", specular=0.12, shininess=20)
_SUN_SHARE = 0.5  # of the daylight, in a room that needs a lamp
_LAMPLIGHT = (1, 0.9, 0.74)
_STRAIGHT_AHEAD = {"@direction": lift((0, 0, -1)), "visitor": maths.vec3(0)}


def built(scene: Scene, doors: Sequence[Door], openings: Sequence[Opening]) -> list[Node | Light]:
    """The nodes to add to a scene. The mouldings make way for its portals' `openings`."""
    if isinstance(scene, Room):
        nodes, shadows = list(_RoomShell(scene).nodes(doors, openings)), bool(scene.recesses)
        if has_billboards(scene.nodes):
            nodes.append(Surroundings(maths.vec3(scene.paint) * (0.1 + 0.9 * scene.daylight)))
    else:
        nodes, shadows = [Object(doorway(d, is_indoors=False), _WALNUT) for d in doors], False
    return [*nodes, *(node for door in doors for node in (door.sign, _backing(door, shadows)))]


def haze(scene: Scene) -> Expr:
    """The colour that stands for a scene that is too far away to be drawn."""
    if scene.fog and not isinstance(scene, Room):
        return with_inputs(maths.vec3(scene.fog.color), _STRAIGHT_AHEAD)
    if isinstance(scene, Room):
        walls_and_floor = maths.mix(maths.vec3(scene.paint), (0.4, 0.3, 0.2), 0.3)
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


def _needs_a_lamp(room: Room) -> bool:
    """Whether it has none, and holds a material whose shading is a function of each lamp."""
    found = [leaf for leaf, _ in leaves(room.nodes)]
    materials = (leaf.material for leaf in found if isinstance(leaf, Object))
    has_lamp = any(isinstance(leaf, Light) and not getattr(leaf, "baked", False) for leaf in found)
    return not has_lamp and any(isinstance(each, Toon | Shaded) for each in materials)


def _backing(door: Door, shadows: bool) -> Object:
    """It closes the passage, and shows only from behind, and in `live`'s mirrors."""
    behind = door.foot + (PASSAGE - 0.01) * OUTWARD[door.side] + (0, door.size[1] / 2, 0)
    sheet, paint = Rectangle(door.size), Unlit(haze(door.beyond))
    return Object(sheet, paint, position=behind, rotation=door.rotation, shadows=shadows)


class _RoomShell:
    def __init__(self, room: Room) -> None:
        self._room, self._trim = room, Diffuse(room.trim)

    def nodes(self, doors: Sequence[Door], openings: Sequence[Opening]) -> Iterator[Node | Light]:
        room, ceiling = self._room, ceiling_of(self._room)
        walls = [Wall(room, side, doors) for side in range(4)]
        # A portal that moves may come to lie anywhere on a wall, which must then be flat.
        moving = [each for each in openings if each.room_from_opening.inputs or each.half.inputs]
        has_dado = room.wall_height > 3 * DADO and not moving

        # What is in front comes first, so that `live` need not shade what it hides.
        yield from self._joined([doorway(door, is_indoors=True) for door in doors], self._trim)
        yield from self._recesses()
        if not room.is_bare:
            boxes = [*map(opening_box, openings), *(r.box(room.size) for r in room.recesses)]
            boxes += [opening_box(each) + [[-1e3], [1e3]] * _flat_axes(each) for each in moving]
            obstacles = np.array([*boxes, *object_boxes(room.nodes)]).reshape(-1, 2, 3)
            mouldings = [mesh for wall in walls for mesh in wall.mouldings(obstacles, has_dado)]
            yield from self._joined([*mouldings, *ceiling.beams], self._trim)
        paint = room_materials.paint(room, has_dado)
        yield from self._joined([wall.surface() for wall in walls], paint)
        yield from self._joined(ceiling.surfaces, paint if room.is_bare else self._trim)
        floor = Rectangle(room.size[::2]), room.floor or room_materials.parquet()
        yield Object(*floor, rotation=(-90, 0, 0), shadows=False)
        sun = _SUN_SHARE if ceiling.glass and _needs_a_lamp(room) else 0
        yield from self._joined(
            ceiling.glass, room_materials.skylight(room, 1 - sun), shadows=False
        )
        if sun:
            yield SunLight((0.3, -1, -0.6), (1, 0.96, 0.9), 1.4 * sun * room.daylight, spread=14)
        # A shadow map needs the walls to be thick, or sunlight would creep in at the corners.
        if any(isinstance(each, Window) for each in room.recesses):
            outside = [*map(Wall.outer_face, walls), roof_of(room, recess_meshes.WINDOW_DEPTH)]
            yield Object(tessellation.joined(outside), Unlit(0), sides="front")

    def _recesses(self) -> Iterator[Node | Light]:
        room, frames, bars = self._room, [], []
        panes: dict[int, list[Mesh]] = {}  # by their wall
        linings: dict[object, list[Mesh]] = {}  # by their colour
        for each in room.recesses:
            frames.append(self._in_place(each, *recess_meshes.architrave(each)))
            if isinstance(each, Niche):
                lining = (
                    *recess_meshes.reveal(each, each.depth),
                    recess_meshes.back(each, each.depth),
                )
                linings.setdefault(each.color, []).append(self._in_place(each, *lining))
                yield self._lamp_of(each)
            else:
                depth = recess_meshes.WINDOW_DEPTH
                frames.append(self._in_place(each, *recess_meshes.reveal(each, depth)))
                bars.append(self._in_place(each, *recess_meshes.glazing_bars(each)))
                pane = self._in_place(each, recess_meshes.back(each, depth))
                panes.setdefault(each.side(room.size), []).append(pane)
        yield from self._joined([*frames, *bars], self._trim)
        for color, meshes in linings.items():
            yield from self._joined(meshes, Diffuse(color))  # type: ignore[arg-type]
        for meshes in panes.values():
            yield from self._joined(meshes, room_materials.window_pane(room), shadows=False)

    def _lamp_of(self, niche: Niche) -> Light:
        """Behind the top of its frame."""
        outward, height = OUTWARD[niche.side(self._room.size)], niche.size[1]
        position = niche.position + 0.1 * niche.depth * outward + (0, 0.94 * height, 0)
        return SpotLight(
            position,
            _LAMPLIGHT,
            0.75 * niche.light * height**2,
            radius=0.04 * min(niche.size),
            direction=0.4 * niche.depth / height * outward - (0, 1, 0),
            angle=100,
            softness=1,
            baked=True,
        )

    def _in_place(self, recess: Recess, *meshes: Mesh) -> Mesh:
        side, size = recess.side(self._room.size), self._room.size
        on_wall = np.where(OUTWARD[side], OUTWARD[side] * size / 2, recess.position)
        return placed(meshes, on_wall, 90 * side)

    def _joined(self, meshes: list[Mesh], material: Material, shadows: bool = True) -> list[Object]:
        """As one object, if there are any."""
        shadows &= bool(self._room.recesses)
        return [Object(tessellation.joined(meshes), material, shadows=shadows)] if meshes else []


def _flat_axes(opening: Opening) -> np.ndarray:
    """The axes that lie along an opening, at the start."""
    return np.ptp(opening_box(opening), axis=0) > 0.01
