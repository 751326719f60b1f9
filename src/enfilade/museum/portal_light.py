"""A lamp in one room throws its light, and a lattice's shadow, through a portal into another.

The path tracer does this exactly, and the window shows it baked. Press T to compare.
"""

import enfilade as ef

SIZE = (1.5, 2.4)
WARM = (1, 0.76, 0.46)
WOOD = ef.Diffuse("#7a5234")

lattice = ef.Group(
    [ef.Object(ef.Box((0.05, 2.4, 0.03)), WOOD, position=(x / 2, 1.2, 0)) for x in (-1, 0, 1)],
    [ef.Object(ef.Box((1.7, 0.05, 0.03)), WOOD, position=(0, y / 2, 0)) for y in range(1, 5)],
    position=(0, 0, 2.35),
)
lamp_room = ef.Room(
    lattice,
    ef.SpotLight((-1.1, 2.9, -0.6), WARM, 85, radius=0.025, target=(0, 1.1, 2.5), angle=50),
    ef.PointLight((0, 2, 0), WARM, intensity=5),
    size=(6, 3.6, 5),
    walls="#a8583a",
    floor=ef.Diffuse("#5a3a22"),
    daylight=0,
)

rim = ef.Object(ef.Rectangle((1.6, 2.45)), ef.Unlit("#ffb45a"), position=(-0.7, 1.225, -3))
scene = ef.Room(
    ef.Portal(
        ef.Opening(SIZE, (-0.7, 1.2, -3)),
        ef.Opening(SIZE, (0, 1.2, 2.5), (0, 180, 0), lamp_room),
    ),
    rim,
    ef.Object(ef.Sphere(0.32), ef.Pbr("#c8452f", roughness=0.35), position=(0.2, 0.32, -1.2)),
    ef.Object(ef.Cone(0.22, 0.8), ef.Diffuse("#e8e2d4"), position=(-0.55, 0.4, -1.7)),
    name="Portal light",
    size=(6, 3.6, 6),
    walls="#6f8fb5",
    floor=ef.Diffuse("#b9b6ae"),
    daylight=0.25,
    renderer="path",
    camera=ef.Camera((1.1, 1.9, 2.7), (0.1, 0.75, -1.6), fov=46),
)
