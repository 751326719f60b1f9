"""A battle in the snow: walkers with planted feet, ships that bank, bolts, troopers and snowfall.

After a course project that is probably Rena Kollmann-Suhr's. Every motion is a formula of the time.
"""

import enfilade as ef
from enfilade import animation
from enfilade.museum import _fittings as fittings
from enfilade.museum.hoth import land, rebels, walkers, weather

scene = ef.Scene(
    [walkers.walker(ef.time + n * walkers.LOOP, rebels.aim) for n in range(walkers.COUNT)],
    [rebels.ship(0), rebels.ship(1), walkers.bolts(rebels.aim), rebels.troopers()],
    [land.mountains, land.field],  # last, so that their hidden parts are never shaded
    ef.SunLight(-weather.SUNWARD, (1, 0.58, 0.3), 1.9),
    ef.Placard(
        "Animation",
        "Nothing here is simulated. Each foot's place is a formula of the time, and the knee is "
        "found from it. Neck, head and guns each turn on the one before. Bolts and troopers are "
        "born at random, and the snow is noise on the screen.",
        controls="Space pauses, and comma and full stop step. Sliders set the snow.",
        credit="After a course project, probably by Rena Kollmann-Suhr",
        file="enfilade/museum/hoth/__init__.py",
        position=(46.6, 0, -8.6),
        rotation=(0, 135, 0),
    ),
    camera=animation.orbit((walkers.RADIUS, 5.6, -1), 29, -3.4, walkers.LOOP, start=118, fov=46),
    ambient=(0.13, 0.19, 0.34),
    background=weather.sky,  # which lights the path tracer's snow, as `ambient` does the others'
    fog=ef.Fog(weather.sky, 240),
    effect=weather.snowfall,
    renderer="live",
    duration=walkers.LOOP,
    name="Hoth",
    **fittings.LOOK,
)
