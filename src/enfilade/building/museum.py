"""A museum: rooms go in, and a graph of scenes that are joined by portals comes out.

Each room gets a cell on a grid, from the user's plan or by a greedy layout round the first room.
Neighbours get a door if both have a free wall for it. A breadth-first search then checks that every
room can be reached.
"""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from typing import Any, TypeAlias

from enfilade.arrays import Array
from enfilade.building.doors import SMALLEST_ROOM, Door, door_sites, door_size
from enfilade.building.recesses import SIDES
from enfilade.building.room import Room
from enfilade.caching import cached_property
from enfilade.errors import SceneError, suggest
from enfilade.maths.expression import Input, Scalar
from enfilade.scene import checks
from enfilade.scene.camera import Camera
from enfilade.scene.fog import Fog
from enfilade.scene.keys import Key
from enfilade.scene.nodes import opened
from enfilade.scene.portals import Opening, Portal
from enfilade.scene.scene import BOUNCED, Scene

MAX_ROOMS = 1000
Cell: TypeAlias = tuple[int, int]  # a row, counted from the north, and a column
_STEPS = ((-1, 0), (0, -1), (1, 0), (0, 1))  # towards each of SIDES
_END = "An Opening's room"


@dataclass(frozen=True, eq=False, init=False)
class Museum(Scene):
    """Rooms, or any scenes with names, joined by doors. Every door is a portal.

    `plan` is rows of names from north to south, with None where there is no room; left out, the
    rooms gather round the first. A door is on its room's `axis`, or as near as the exhibits
    allow. `portals` are further ones, whose openings name their rooms. The visit begins in `start`,
    at its camera or at `camera`. Its own `keys` work in every room, and its `fog` fills those that
    have none. It has one `display`, `exposure` and `bloom`: its own, or those of `start`.
    With `ambient="bounced"` all its scenes have bounced light, as a `Room` has by default.
    """

    rooms: tuple[Scene, ...]
    start: int
    cells: tuple[Cell, ...]
    doors: tuple[tuple[Door, ...], ...]

    light_package = ""  # that has its rooms' light ready: see `bake/shipped.py`

    def __init__(
        self,
        *rooms: Scene | Iterable[Scene],
        plan: Sequence[Sequence[str | None]] | None = None,
        portals: Iterable[Portal] = (),
        start: str | Scene | None = None,
        camera: Camera | None = None,
        name: str = "",
        display: str | None = None,
        portal_depth: int = 4,
        keys: Iterable[Key] = (),
        duration: float | None = None,
        exposure: Scalar | None = None,
        bloom: Scalar | None = None,
        fog: Fog | None = None,
        ambient: str | None = None,
    ) -> None:
        self.__dict__.update(rooms=_checked_rooms(tuple(opened(rooms))))
        first = 0 if start is None else find_room(self.rooms, start, "The Museum's start")
        is_portal = checks.instance(Portal, "a list of Portal(...)")
        further = checks.several(is_portal)(portals, "Museum portals")
        if any(end.room is None for portal in further for end in (portal.a, portal.b)):
            raise SceneError("Each opening of a Museum's portals needs its room: room='Hall'.")
        openings: list[list[Opening]] = [[] for _ in self.rooms]
        for ends in self._ends(further):
            for room, opening in ends:
                openings[room].append(opening)
        sites = [door_sites(*each) for each in zip(self.rooms, openings, strict=True)]
        cells = _greedy(self.rooms, sites, first) if plan is None else _planned(self.rooms, plan)
        doors, pairs = _doors(self.rooms, sites, cells)
        self.__dict__.update(start=first, cells=tuple(cells), doors=tuple(map(tuple, doors)))
        super().__init__(
            pairs,
            further,
            camera=camera,
            ambient=checks.optional(checks.one_of(BOUNCED))(ambient, "A Museum's ambient"),
            display=self.rooms[first].display if display is None else display,
            exposure=self.rooms[first].exposure if exposure is None else exposure,
            bloom=self.rooms[first].bloom if bloom is None else bloom,
            fog=fog,
            name=name,
            portal_depth=portal_depth,
            keys=keys,
            duration=duration,
            renderer=self.rooms[first].renderer,
        )
        self._check_connected()

    def _with_light_from(self, package: str) -> "Museum":
        return self._changed(light_package=package)

    @cached_property
    def own_sliders(self) -> tuple[Input, ...]:
        """Those that only its camera or its further portals use."""
        theirs = {slider for room in self.rooms for slider in room.sliders}
        return tuple(slider for slider in self.sliders if slider not in theirs)

    def _ends(self, own: Sequence[Portal]) -> Iterator[list[tuple[int, Opening]]]:
        """For each portal, its own or a room's, those of the openings that are in its rooms."""
        for home, portals in ((0, own), *enumerate(room.portals for room in self.rooms)):
            for portal in portals:
                yield [
                    (home if end.room is None else find_room(self.rooms, end.room, _END), end)
                    for end in (portal.a, portal.b)
                    if not isinstance(end.room, Scene) or end.room in self.rooms
                ]

    def _check_connected(self) -> None:
        neighbours: list[set[int]] = [set() for _ in self.rooms]
        for ends in self._ends(self.portals):
            for one, _ in ends:
                neighbours[one].update(other for other, _ in ends)
        reached, frontier = {self.start}, {self.start}
        while frontier := set().union(*(neighbours[room] for room in frontier)) - reached:
            reached |= frontier
        for index, room in enumerate(self.rooms):
            if index not in reached:
                raise SceneError(
                    f"No door leads to {room.name!r}. Put it beside another room on the plan, and "
                    "keep 2.6 m of the wall between them clear of exhibits; or give it a portal."
                )


def find_room(rooms: Sequence[Scene], wanted: Any, what: str) -> int:
    """The place in a list of a scene, or of the one with a name."""
    names = [room.name for room in rooms]
    if isinstance(wanted, Scene) and wanted in rooms:
        return rooms.index(wanted)
    name = wanted.name if isinstance(wanted, Scene) else wanted
    if not isinstance(name, str) or not name or name not in names:
        hint = suggest(name, names) if any(names) else "This scene is in no Museum."
        raise SceneError(f"{what} cannot be {checks.shown(name)}: there is no such room. {hint}")
    return names.index(name)


def _checked_rooms(rooms: tuple[Any, ...]) -> tuple[Scene, ...]:
    if not 1 <= len(rooms) <= MAX_ROOMS:
        raise SceneError(f"A Museum has from 1 to {MAX_ROOMS:,} rooms, got {len(rooms):,}.")
    names = set()
    for number, room in enumerate(rooms, start=1):
        if not isinstance(room, Scene) or isinstance(room, Museum):
            raise SceneError(f"A Museum holds Rooms and Scenes, got {checks.shown(room)}.")
        if not room.name.strip():
            raise SceneError(
                f"The Museum's room number {number} has no name. "
                "Give it name='...', or pass scene.named('...')."
            )
        if room.name in names:
            raise SceneError(f"Two rooms are named {room.name!r}. Each needs a name of its own.")
        if isinstance(room, Room) and min(room.size) < SMALLEST_ROOM and len(rooms) > 1:
            raise SceneError(
                f"Room {room.name!r} is too small for a door: its size must be at least "
                f"{SMALLEST_ROOM} m each way, got {room.size}."
            )
        names.add(room.name)
    return rooms


def _planned(rooms: Sequence[Scene], plan: Any) -> list[Cell]:
    """Each room's cell, from the user's plan."""
    if not isinstance(plan, list | tuple) or not all(isinstance(r, list | tuple) for r in plan):
        raise SceneError(
            "A Museum's plan is rows of names, as in [['Hall', 'Shop'], [None, 'Garden']], "
            f"got {checks.shown(plan)}."
        )
    cells: dict[int, Cell] = {}
    for row, entries in enumerate(plan):
        for column, entry in enumerate(entries):
            if entry is not None and entry != "":
                index = find_room(rooms, entry, "A place on the plan")
                if cells.setdefault(index, (row, column)) != (row, column):
                    raise SceneError(f"{rooms[index].name!r} is on the plan twice.")
    for index, room in enumerate(rooms):
        if index not in cells:
            raise SceneError(f"{room.name!r} is not on the plan. Every room needs a place.")
    return [cells[index] for index in range(len(rooms))]


def _beside(cell: Cell, side: int) -> Cell:
    return cell[0] + _STEPS[side][0], cell[1] + _STEPS[side][1]


def _greedy(rooms: Sequence[Scene], sites: list[list[Array | None]], first: int) -> list[Cell]:
    """Each room goes in the free place nearest to the first from which a door can lead to it."""
    cells: dict[int, Cell] = {}
    frontier: list[tuple[Cell, int]] = []  # a free place, and its side that has a neighbour's door

    def put(index: int, cell: Cell) -> None:
        cells[index] = cell
        taken = set(cells.values())
        sides = (side for side in (0, 3, 1, 2) if sites[index][side] is not None)
        frontier.extend((_beside(cell, side), (side + 2) % 4) for side in sides)
        frontier[:] = sorted(
            (free for free in frontier if free[0] not in taken),
            key=lambda free: free[0][0] ** 2 + free[0][1] ** 2,
        )

    put(first, (0, 0))
    waiting = [index for index in range(len(rooms)) if index != first]
    while waiting:
        fits = ((i, cell) for i in waiting for cell, side in frontier if sites[i][side] is not None)
        # A room with no place for a door goes apart, where only a portal can lead.
        index, cell = next(fits, None) or (waiting[0], (0, max(c for _, c in cells.values()) + 2))
        waiting.remove(index)
        put(index, cell)
    top, left = (min(cell[axis] for cell in cells.values()) for axis in range(2))
    return [(cells[index][0] - top, cells[index][1] - left) for index in range(len(rooms))]


def _doors(
    rooms: Sequence[Scene], sites: list[list[Array | None]], cells: Sequence[Cell]
) -> tuple[list[list[Door]], list[Portal]]:
    at = {cell: index for index, cell in enumerate(cells)}
    doors: list[list[Door]] = [[] for _ in rooms]
    portals = []
    for a, cell in enumerate(cells):
        for side in (SIDES.index("north"), SIDES.index("west")):
            b = at.get(_beside(cell, side))
            if b is None:
                continue
            here, there = sites[a][side], sites[b][side + 2]
            if here is None or there is None:
                continue
            size = door_size(rooms[a], rooms[b])
            doors[a].append(Door(side, tuple(here.tolist()), size, rooms[b]))
            doors[b].append(Door(side + 2, tuple(there.tolist()), size, rooms[a]))
            portals.append(Portal(doors[a][-1].opening(rooms[a]), doors[b][-1].opening(rooms[b])))
    return doors, portals
