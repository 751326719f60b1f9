"""Three bundles of rays: through two lenses, through a telescope, and onto a parabolic mirror.

The rays obey Snell's law exactly, so the lenses show spherical aberration. The mirror has none.
"""

import enfilade as ef
from enfilade import flat

glass = flat.Glass(ef.Slider("index", 1.52, min=1.2, max=2))


def bundle(y: float, color: tuple[float, float, float]) -> list[flat.Beam]:
    return [flat.Beam((-2, y + 0.06 * n), 0, 0.012, color, 0.07) for n in range(-3, 4)]


scene = flat.Scene(
    bundle(0.62, (1, 0.07, 0.03)),
    flat.Object(flat.lens(0.6, -0.6, 0.16, 0.54), glass, (-1, 0.62)),
    flat.Object(flat.lens(None, -0.42, 0.13, 0.54), glass, (0.32, 0.62)),
    bundle(0, (0.1, 0.7, 0.08)),
    flat.Object(flat.lens(0.65, None, 0.09, 0.54), glass, (-1, 0)),
    flat.Object(flat.lens(-0.52, 0.52, 0.03, 0.34), glass, (-0.25, 0)),
    bundle(-0.62, (0.05, 0.3, 1)),
    flat.Object(flat.curved_mirror(1.4, 0.54, parabolic=True), flat.Mirror(), (1.3, -0.62)),
)
