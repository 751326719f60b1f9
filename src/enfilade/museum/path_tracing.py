"""The Cornell box on a plinth, and three stills of it: direct light, Whitted, path traced.

Only path tracing finds the global illumination: colour bleeding, and the glass ball's caustic.
"""

from importlib.resources import files

import enfilade as ef
from enfilade.museum import _fittings as fittings
from enfilade.museum.cornell import box

WIDTH, DEPTH = 12.0, 8.0
STILLS = {"direct": "Direct light", "whitted": "Whitted", "path": "Path traced"}


def still(name: str, x: float) -> ef.Group:
    file = files("enfilade.museum") / f"stills/{name}.webp"
    picture = ef.Texture(file.read_bytes(), wrap="clamp")
    return ef.Group(
        ef.Object(ef.Box((1.96, 1.96, 0.06)), fittings.WALNUT, position=(0, 0, 0.03)),
        ef.Object(ef.Rectangle(1.8), ef.Unlit(picture), position=(0, 0, 0.062), shadows=False),
        ef.Sign(STILLS[name], (1.3, 0.26), position=(0, -1.2, 0.02)),
        ef.SpotLight(
            (0, 2.4, 1.4),
            fittings.LAMPLIGHT,
            7,
            radius=0.08,
            target=(0, 0, 0),
            angle=75,
            softness=0.8,
            baked=True,
        ),
        position=(x, 2.75, -DEPTH / 2),
    )


scene = ef.Room(
    fittings.west_windows(WIDTH, -0.9, 2.4),
    [still(name, x) for name, x in zip(STILLS, (-1.1, 1.1, 3.3), strict=True)],
    ef.Group(
        fittings.plinth(1.7, 0.74, 0, 0),
        ef.Group(box, position=(0, 1.495, 0), scale=0.75),
        position=(4.3, 0, -1.0),
        rotation=(0, -52, 0),
    ),
    ef.Placard(
        "Path tracing",
        "Direct light leaves the ceiling black. Whitted's rays add mirrors and glass. A path "
        "tracer lets each ray bounce on at random, so the walls lend their colours to the floor, "
        "and the glass ball gathers a spot of light.",
        controls="T path traces the view until you move. Shift+T does so in any room.",
        credit="After James Kajiya, 1986, and the box built at Cornell in 1984",
        file="enfilade/museum/path_tracing.py",
        position=(0, 0, -0.9),
        rotation=(0, 10, 0),
        scale=0.9,
    ),
    name="Path tracing",
    size=(WIDTH, 5.6, DEPTH),
    walls="#a9bccb",
    ceiling="coffered",
    daylight=1.3,
    axis=(-3.9, 2.4),
    renderer="path",
    camera=ef.Camera((0.9, 1.65, 3.3), (3.3, 1.8, -4), fov=54),
    **fittings.LOOK,
)
