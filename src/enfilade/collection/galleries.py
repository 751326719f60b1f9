"""Room layout: exhibits go in, and a `Room` that is sized to hold them comes out.

Plinths stand in one or two rows and pictures hang on the walls, with the middle of each wall left
free for a door. Each has a lamp, which is baked with the daylight.
"""

from collections.abc import Sequence

from enfilade.building.lettering import legible
from enfilade.building.room import Room
from enfilade.building.signs import Placard, Sign
from enfilade.collection.manifest import Label
from enfilade.scene.camera import Camera
from enfilade.scene.color import Color
from enfilade.scene.lights import SpotLight
from enfilade.scene.nodes import Group

CAPACITY = 8  # plinths in a room, and as many pictures
WALLS = ("#dccba8", "#84ab98", "#c47a6a", "#8fa8c6", "#ddd6c8", "#a797bb", "#74aab0")
_SPACING = 2.15  # metres from plinth to plinth
# Places for pictures, the best first: the quarter turns to a wall, and a side of its door.
_PLACES = ((0, -1), (0, 1), (1, 1), (3, -1), (1, -1), (3, 1), (2, -1), (2, 1))
_LEFT_TO_RIGHT = ((2, 1), (1, -1), (1, 1), (0, -1), (0, 1), (3, -1), (3, 1), (2, -1))
_LAMPLIGHT = (1, 0.9, 0.76)
_SPOTLIGHT = SpotLight(
    (-0.7, 4.2, 2),
    _LAMPLIGHT,
    6,
    radius=0.1,
    target=(0, 1.4, 0),
    angle=42,
    softness=0.8,
    baked=True,
)
_WALL_WASHER = SpotLight(
    (0, 4.3, 1.5), _LAMPLIGHT, 4, radius=0.1, target=(0, 2, 0), angle=85, softness=0.9, baked=True
)


def gallery(
    name: str,
    plinths: Sequence[Group],
    pictures: Sequence[Group],
    label: Label,
    walls: Color,
    is_entrance: bool,
) -> Room:
    half = len(plinths) // 2
    rows = [plinths] if len(plinths) <= 3 else [plinths[half:], plinths[:half]]  # back, then front
    longest = max(map(len, rows))
    if is_entrance:
        least_width, least_depth, height = 8.4, 9.4, 5.4
    elif pictures:
        least_width, least_depth, height = 8.4, 8.4, 4.7
    else:
        least_width, least_depth, height = 7, 7, 4.7
    width = max(_SPACING * longest + 3.2 + (2.6 if pictures else 0), least_width)
    depth = max(4.6 + 3 * len(rows), least_depth)

    nodes: list[Group] = []
    for number, row in enumerate(rows):
        # A front row of two stands wider apart, so that the back one shows through it.
        step = 1.5 * _SPACING if number == 1 and len(row) == 2 else _SPACING
        z = 3.1 * number - 1.5 * len(rows) + 0.8
        for n, plinth in enumerate(row):
            nodes.append(
                Group(plinth, _SPOTLIGHT, position=(step * (n - (len(row) - 1) / 2), 0, z))
            )
    places = sorted(_PLACES[: len(pictures)], key=_LEFT_TO_RIGHT.index)
    for picture, (turns, side) in zip(pictures, places, strict=True):
        along, away = (depth, width) if turns % 2 else (width, depth)
        hung = Group(picture, _WALL_WASHER, position=(side * (along / 4 + 0.68), 0, -away / 2))
        nodes.append(Group(hung, rotation=(0, 90 * turns, 0)))
    if is_entrance:
        nodes.append(Sign(legible(name), (4.6, 0.72), position=(0, 4.35, 0.03 - depth / 2)))
    if label.caption or label.credit:
        place = (1.9, 0, depth / 2 - 3.9) if len(rows) == 1 else (0.35, 0, depth / 2 - 2.6)
        title, caption, credit = map(legible, (name, label.caption, label.credit))
        placard = Placard(title, caption, credit=credit, position=place, rotation=(0, -30, 0))
        nodes.insert(0, placard)

    back = depth / 2 - 0.45 if longest > 1 or pictures or is_entrance else 2.7
    camera = Camera((-0.5, 1.7, back), (0, 2.1 if is_entrance else 1.5, -depth / 2), fov=60)
    return Room(
        nodes, name=name, size=(width, height, depth), walls=walls, daylight=0.85, camera=camera
    )
