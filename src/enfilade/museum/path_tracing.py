"""The Cornell box on a plinth, and three stills of it: direct light, Whitted, path traced.

Only path tracing finds the global illumination: colour bleeding, and the glass ball's caustic.
"""

from importlib.resources import files

import enfilade as ef
from enfilade.museum.cornell import box

DEPTH = 8.0
STILLS = {"direct": "Direct light", "whitted": "Whitted", "path": "Path traced"}


def still(name: str, x: float) -> ef.Group:
    file = files("enfilade.museum") / f"stills/{name}.webp"
    picture = ef.Texture(file.read_bytes(), wrap="clamp")
    return ef.Group(
        ef.Object(ef.Box((1.96, 1.96, 0.1)), ef.Phong("#2b2622"), shadows=False),
        ef.Object(ef.Rectangle(1.8), ef.Unlit(picture), position=(0, 0, 0.052), shadows=False),
        ef.Sign(STILLS[name], (1.3, 0.26), position=(0, -1.2, 0.02)),
        position=(x, 2.6, -DEPTH / 2),
    )


scene = ef.Room(
    [still(name, x) for name, x in zip(STILLS, (-1.4, 0.9, 3.2), strict=True)],
    ef.Group(
        ef.Object(ef.Box((1.7, 0.74, 1.7)), ef.Diffuse("#e6dfd2"), position=(0, 0.37, 0)),
        ef.Group(box, position=(0, 1.5, 0), scale=0.75),
        position=(-2.6, 0, -0.7),
        rotation=(0, 38, 0),
    ),
    ef.Placard(
        "Path tracing",
        "Direct light leaves the ceiling black. Whitted's rays add mirrors and glass. A path "
        "tracer lets each ray bounce on at random, so the walls lend their colours to the floor, "
        "and the glass ball gathers a spot of light.",
        controls="T path traces the view until you move. Shift+T does so in any room.",
        credit="After James Kajiya, 1986, and the box built at Cornell in 1984",
        file="enfilade/museum/path_tracing.py",
        position=(1.9, 0, -0.5),
        rotation=(0, -25, 0),
    ),
    name="Path tracing",
    size=(10, 5, DEPTH),
    walls="#c8c2b8",
    daylight=0.8,
    renderer="path",
    camera=ef.Camera((0.1, 1.65, 3.3), (-0.55, 1.9, -4), fov=58),
)
