"""Two portals that face each other. Z and X move them, and the up and down arrows resize them.

After the portal project of Marko Täht, Diana Algma and Märt Sessman (University of Tartu, 2016).
"""

import enfilade as ef
from enfilade import maths

WIDTH, HEIGHT = 7.0, 4.6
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
    ef.Object(ef.Cylinder(0.035, 1.1), ef.Phong("#f2e6c8")),
    ef.Object(ef.Cone(0.12, 0.3), ef.Phong("#d8362a"), position=(0, -0.7, 0), rotation=(180, 0, 0)),
    ef.Object(ef.Box((0.26, 0.26, 0.01)), ef.Phong("#d8362a"), position=(0, 0.42, 0)),
    position=(size.x * 0.25, size.y * 0.3, 0.14 + 0.55 * maths.sin(0.8 * ef.time)),
    rotation=(90, 0, 0),
)

WARM = (1, 0.86, 0.66)
BRASS = ef.Phong("#a8792c", emission=(0.12, 0.07, 0.01))
lamp = ef.Group(
    ef.Object(ef.Box((0.015, 0.9, 0.015)), ef.Diffuse(0.03), position=(0, -0.45, 0), shadows=False),
    ef.Object(ef.Cone(0.3, 0.22), BRASS, position=(0, -0.95, 0), shadows=False),
    ef.Object(ef.Sphere(0.1), ef.Unlit((3, 2.4, 1.5)), position=(0, -1.09, 0), shadows=False),
    ef.SpotLight((0, -1.1, 0), WARM, intensity=8.5, angle=122, softness=0.35),
    ef.PointLight((0, -1.6, 0), WARM, intensity=5.5, shadows=False),
    position=(0, HEIGHT, 0),
    rotation=(26 * maths.sin(1.9 * ef.time + 1), 0, 20 * maths.cos(1.9 * ef.time + 1)),
)

scene = ef.Room(
    ef.Portal(blue, orange),
    [blue_rim, orange_rim, lamp],
    ef.Group(arrow, position=blue.position, rotation=blue.rotation),
    ef.Object(
        ef.Box((1.3, 1.9, 0.7)),
        ef.Diffuse("#b9793f"),
        position=(2.5, 0.95, 2.9),
        rotation=(0, 25, 0),
    ),
    ef.Object(ef.Cone(0.42, 1.25), ef.Phong("#8fc93a"), position=(2.7, 0.625, -1.4)),
    ef.Object(ef.Box(0.6), ef.Phong("#3f78c8"), position=(1.2, 0.3, 1.3), rotation=(0, 20, 0)),
    ef.Object(ef.Sphere(0.28), ef.Phong("#f0c040"), position=(1.2, 0.88, 1.3)),
    ef.Placard(
        "Recursive portals",
        "The view in a portal is the room again, drawn from a camera that has been carried through "
        "it. The stencil keeps that view inside the outline, and the near plane is tilted to lie "
        "in the exit. Four views deep, it fades. Walk through, or put one on the floor.",
        controls="Z and X put a portal under the crosshair. The up and down arrows resize both.",
        credit="After Marko Täht, Diana Algma and Märt Sessman, and Eric Lengyel",
        file="enfilade/museum/portals.py",
        position=(2.0, 0, -2.5),
        rotation=(0, -55, 0),
    ),
    name="Portals",
    size=(WIDTH, HEIGHT, 8),
    walls="#b4a8cf",
    daylight=0,
    ambient=(0.3, 0.31, 0.36),
    keys=[
        move_blue,
        move_orange,
        ef.Key("up", {tallness: maths.min(tallness + 0.05, 3.8)}, "make the portals larger"),
        ef.Key("down", {tallness: maths.max(tallness - 0.05, 0.5)}, "make them smaller"),
    ],
    camera=ef.Camera((-1.6, 1.65, -0.42), (3.5, 1.6, 0.05), fov=58),
)
