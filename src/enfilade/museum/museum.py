"""The museum: every exhibit, on one plan."""

import enfilade as ef
from enfilade.museum import gallery, hall, julia, lattice, mirror, portals, seashells, tubes

scene = ef.Museum(
    [room.scene for room in (hall, seashells, julia, mirror, lattice, tubes, portals, gallery)],
    plan=[
        ["Tubes", "Seashells", "Lattice"],
        ["Mirror ball", "Entrance hall", "Julia sphere", "Ray tracing"],
        [None, "Portals"],
    ],
)
