"""The Cornell box, with a mirror ball and a glass one: the classic test of global illumination.

After the box that Cindy Goral, Kenneth Torrance, Donald Greenberg and Bennett Battaile built and
measured at Cornell University in 1984.
"""

import enfilade as ef

WHITE, RED, GREEN = (0.73, 0.73, 0.73), (0.63, 0.065, 0.05), (0.14, 0.45, 0.09)


def wall(color: tuple[float, ...], *rotation: float) -> ef.Group:
    """One side of a cube 2 m wide, facing inwards."""
    sheet = ef.Object(ef.Rectangle(2), ef.Diffuse(color), position=(0, 0, -1))
    return ef.Group(sheet, rotation=rotation)


box = ef.Group(
    [wall(WHITE, tilt, 0, 0) for tilt in (-90, 0, 90)],
    [wall(RED, 0, 90, 0), wall(GREEN, 0, -90, 0)],
    ef.Object(
        ef.Rectangle(0.9),
        ef.Emissive((1, 0.88, 0.68), 7.5, baked=True),
        position=(0, 0.99, 0),
        rotation=(90, 0, 0),
    ),
    ef.Object(ef.Sphere(0.4), ef.Mirror(0.95), position=(-0.43, -0.6, -0.35)),
    ef.Object(ef.Sphere(0.38), ef.Glass(1.5), position=(0.47, -0.62, 0.3)),
)

scene = ef.Scene(
    box, camera=ef.Camera((0, 0, 3.9), (0, 0, 0), fov=39), background=0, renderer="path"
)
