"""The museum: every exhibit, on one plan.

Each room is a scene in a file of its own. Neighbours on the plan are joined by portals.
"""

import enfilade as ef
from enfilade.museum import (
    flatland,
    gallery,
    hall,
    hoth,
    julia,
    lattice,
    mirror,
    path_tracing,
    portals,
    seashells,
    tubes,
)

FILES = (
    hall,
    seashells,
    julia,
    mirror,
    lattice,
    tubes,
    portals,
    gallery,
    path_tracing,
    flatland,
    hoth,
)

scene = ef.Museum(
    [file.scene for file in FILES],
    plan=[
        ["Tubes", "Seashells", "Lattice", "Path tracing"],
        ["Mirror ball", "Entrance hall", "Julia sphere", "Ray tracing", "Hoth"],
        [None, "Portals", "2D light"],
    ],
)
