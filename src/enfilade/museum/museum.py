"""The museum: every exhibit, on one plan.

Each room is a scene in a file of its own. Neighbours on the plan are joined by portals. The
five on the west side are the enfilade, and the others make a round back to the hall, with
one more to the south.
"""

import enfilade as ef
from enfilade.museum import (
    attractor,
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
    gallery,
    mirror,
    path_tracing,
    julia,
    flatland,
    hoth,
    tubes,
    lattice,
    portals,
    seashells,
    attractor,
)

scene = ef.Museum(
    [file.scene for file in FILES],
    plan=[
        ["Julia sphere"],
        ["Path tracing", "2D light", "Hoth"],
        ["Mirror ball", None, "Tubes"],
        ["Ray tracing", None, "Lattice"],
        ["Entrance hall", "Seashells", "Portals"],
        [None, "Attractor"],
    ],
    name="The Enfilade museum",
    portal_depth=5,
)
