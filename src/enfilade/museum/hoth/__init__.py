"""A battle in the snow: walkers with planted feet, ships that bank, bolts, troopers and snowfall.

After a course project that is probably Rena Kollmann-Suhr's. Every motion is a formula of the time.
"""

import enfilade as ef
from enfilade import animation
from enfilade.museum.hoth import land, rebels, walkers, weather

lead = walkers.March(radius=30, start=0)
others = [walkers.March(*place) for place in ((30, -58), (30, 68), (68, 30), (76, -40))]

scene = ef.Scene(
    land.field,
    land.mountains,
    walkers.walker(lead, rebels.aim, [rebels.ship(0), rebels.ship(1), walkers.bolts(rebels.aim)]),
    [walkers.walker(march, walkers.glances(march)) for march in others],
    rebels.troopers(lead),
    ef.SunLight(-weather.SUNWARD, (1, 0.88, 0.7), 1.08),
    ef.Placard(
        "Animation",
        "Nothing here is simulated. Each foot's place is a formula of the time, and the knee is "
        "found from it. Neck, head and guns each turn on the one before. Bolts and troopers are "
        "born at random, and the snow is noise on the screen.",
        controls="Space pauses, and comma and full stop step. Sliders set the snow.",
        credit="After a course project, probably by Rena Kollmann-Suhr",
        file="enfilade/museum/hoth/__init__.py",
        position=(7, 0, 2.4),
        rotation=(0, -110, 0),
    ),
    camera=animation.orbit(lead.place(ef.time, ahead=2, up=7), 29, -2.5, 24, start=235, fov=42),
    ambient=(0.29, 0.37, 0.52),
    background=weather.sky,
    effect=weather.snowfall,
    renderer="live",
    duration=24,
    name="Hoth",
)
