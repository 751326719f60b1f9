"""Two portals that face each other. Z and X move them, and the up and down arrows resize them.

After the portal project of Marko Täht, Diana Algma and Märt Sessman (University of Tartu, 2016).
A third portal leads to a terrace, whose sunlight falls through it.
"""

import enfilade as ef
from enfilade import maths
from enfilade.museum import _fittings as fittings
from enfilade.museum._fittings import BALL, GILT, LAMPLIGHT, block, cone, revolved
from enfilade.museum._terrace import ARCH, way_in
from enfilade.museum.hall import paintings

WIDTH, HEIGHT, DEPTH = 7.0, 4.6, 9.0
tallness = ef.Variable("portal height", 2.4)
size = maths.vec2(0.62, 1) * tallness


def end(name: str, key: str, color: str, side: int) -> tuple[ef.Opening, ef.Object, ef.Key]:
    """An opening, a glowing rim to go behind it, and the key that moves both."""
    # What the crosshair found is kept, so that a portal that grows still keeps clear of the floor.
    aimed = ef.Crosshair(
        position=ef.Variable(f"{name} position", (side * WIDTH / 2, 1.4, 0)),
        rotation=ef.Variable(f"{name} rotation", (0, -90 * side, 0)),
        clearance=ef.Variable(f"{name} clearance", (4, 1.2, 4, 2.8)),
    )
    rim = size + 0.12
    position = aimed.fitting(rim)
    fits = ef.crosshair.has_room(rim)
    glow = ef.Object(
        ef.Rectangle(rim),
        ef.Unlit(color),
        position=position,
        rotation=aimed.rotation,
        shadows=False,
    )
    changes = {
        old: maths.where(fits, new, old) for old, new in zip(aimed, ef.crosshair, strict=True)
    }
    return (
        ef.Opening(size, position, aimed.rotation),
        glow,
        ef.Key(key, changes, f"put the {name} portal here"),
    )


blue, blue_rim, move_blue = end("blue", "z", "#3fb4ff", 1)
orange, orange_rim, move_orange = end("orange", "x", "#ff9a2e", -1)

# It slides to and fro in the blue portal, and so shows in both.
arrow = ef.Group(
    ef.Object(ef.Box((0.05, 1.1, 0.05)), ef.Phong("#f2e6c8")),
    ef.Object(cone(0.12, 0.3), ef.Phong("#d8362a"), position=(0, -0.55, 0), rotation=(180, 0, 0)),
    ef.Object(ef.Box((0.26, 0.26, 0.01)), ef.Phong("#d8362a"), position=(0, 0.42, 0)),
    position=(size.x * 0.25, size.y * 0.3, 0.14 + 0.55 * maths.sin(0.8 * ef.time)),
    rotation=(90, 0, 0),
)

lamp = ef.Group(
    ef.Object(ef.Box((0.015, 0.9, 0.015)), ef.Diffuse(0.03), position=(0, -0.45, 0), shadows=False),
    ef.Object(cone(0.3, 0.22), GILT, position=(0, -1.06, 0), shadows=False),
    ef.Object(BALL, ef.Unlit((9, 7, 4)), position=(0, -1.09, 0), scale=0.1, shadows=False),
    ef.SpotLight((0, -1.1, 0), LAMPLIGHT, intensity=11, angle=122, softness=0.35),
    position=(0, HEIGHT, 0),
    rotation=(26 * maths.sin(1.9 * ef.time + 1), 0, 20 * maths.cos(1.9 * ef.time + 1)),
)

to_terrace = ef.Opening(ARCH, (WIDTH / 2, ARCH[1] / 2, -2.9), (0, -90, 0))
frame = [
    *(block((0.12, ARCH[1], 0.16), (3.44, 0, -2.9 + side), GILT) for side in (-1.08, 1.08)),
    block((0.16, 0.2, 2.44), (3.42, ARCH[1], -2.9), GILT),
]

ring = revolved((0.95, -0.06), (1, -0.06), (1, 0.06), (0.95, 0.06), (0.95, -0.06))
armillary_sphere = ef.Group(
    ef.Object(BALL, ef.Phong("#3f78c8"), scale=0.14),
    [
        ef.Object(ring, GILT, rotation=turn, scale=radius)
        for radius, turn in ((0.46, (90, 20, 0)), (0.41, (0, 0, 23)), (0.36, (50, 100, 0)))
    ],
    position=(2.6, 1.37, 1.5),
)

scene = ef.Room(
    ef.Portal(blue, orange),
    ef.Portal(to_terrace, way_in),
    ef.Group(paintings[1], position=(WIDTH / 2, 2.6, 2.9), rotation=(0, -90, 0)),
    ef.Group(paintings[0], position=(1.6, 2.4, -DEPTH / 2)),
    [blue_rim, orange_rim, lamp, *frame],
    ef.Group(arrow, position=blue.position, rotation=blue.rotation),
    [fittings.plinth(0.5, 0.9, 2.6, 1.5), armillary_sphere],
    ef.Group(
        block((0.9, 0.9, 0.9), (0, 0, 0), ef.Diffuse("#b9793f")),
        position=(2.8, 0, 3.7),
        rotation=(0, 25, 0),
    ),
    ef.Object(cone(0.36, 1.15), ef.Phong("#8fc93a"), position=(2.85, 0, -1.3)),
    ef.Placard(
        "Recursive portals",
        "The view in a portal is the room again, drawn from a camera that has been carried through "
        "it. The stencil keeps that view inside the outline, and the near plane is tilted to lie "
        "in the exit. Five views deep, it fades. Walk through, or put one on the floor.",
        controls="Z and X put a portal under the crosshair. Up and Down resize both. "
        "Shift+Down looks at the floor.",
        credit="After Marko Täht, Diana Algma and Märt Sessman, and Eric Lengyel",
        file="enfilade/museum/portals.py",
        position=(1.1, 0, -2.62),
        rotation=(0, -55, 0),
        scale=0.8,
    ),
    name="Portals",
    portal_depth=5,
    size=(WIDTH, HEIGHT, DEPTH),
    walls="#9fb2cf",
    daylight=0.4,
    axis=(-1.6, 2.9),
    keys=[
        move_blue,
        move_orange,
        ef.Key("up", {tallness: maths.min(tallness + 0.05, 3.8)}, "make the portals larger"),
        ef.Key("down", {tallness: maths.max(tallness - 0.05, 0.5)}, "make them smaller"),
    ],
    camera=ef.Camera((-2.4, 1.65, -0.42), (3.5, 1.6, -0.5), fov=58),
    **fittings.LOOK,
)
