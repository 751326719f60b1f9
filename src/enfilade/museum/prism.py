"""White light through a prism of dense flint, after Newton. The dispersion is exaggerated.

The lower the glass's Abbe number, the more its index of refraction changes with the wavelength.
"""

import enfilade as ef
from enfilade import flat

glass = flat.Glass(1.62, abbe=ef.Slider("Abbe number", 9, min=5, max=64))

scene = flat.Scene(
    flat.Beam((-2, -0.14), rotation=ef.Slider("angle", 20, min=10, max=26), width=0.025, power=0.3),
    flat.Object(flat.prism(60, 1.05), glass, position=(-0.45, 0.18)),
)
