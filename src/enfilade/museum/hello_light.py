"""One light and six dark discs: the first picture of 2D light.

After Lars (darkeclipz)'s physics-light-2d, as are `rgb-lights`, `shapes-2d`, `reflection-2d` and
`mandelbrot-light`. Each pixel is the mean of the light that reaches it from all directions.
"""

import math

from enfilade import flat, sdf

ring = [(0.5 * math.cos(n * math.pi / 3), 0.5 * math.sin(n * math.pi / 3)) for n in range(6)]

scene = flat.Scene(
    flat.Object(sdf.circle(0.15), flat.Emissive((1, 0.82, 0.55), 3)),
    [flat.Object(sdf.circle(0.08), flat.Material(0), position) for position in ring],
    ambient=(0.008, 0.014, 0.035),
)
