"""Light transport in the plane: shadows, lenses, prisms and rainbows.

There are two Monte Carlo renderers: `gather` is path tracing from the pixels, and `scatter` is
light tracing from the sources. Read `scene` and `materials` for what a user writes, and `layout`
for how that is packed. Then read the two algorithms, `wgsl/gather.wgsl` and `wgsl/scatter.wgsl`,
and `passes`, which lists their dispatches. `measuring` and `diagrams` use the light paths as data.
"""

from enfilade.flat.diagrams import diagram
from enfilade.flat.materials import GLASSES, Emissive, Glass, Material, Mirror
from enfilade.flat.measuring import Reading, measure
from enfilade.flat.rays import Ray, trace
from enfilade.flat.scene import Scene
from enfilade.flat.screens import Screen
from enfilade.flat.shapes import curved_mirror, lens, prism
from enfilade.flat.spectra import BlackBody, Wavelength
from enfilade.flat.things import Arrow, Beam, Detector, Label, Object, ThinLens
from enfilade.sdf import polygon

__all__ = [
    "GLASSES",
    "Arrow",
    "Beam",
    "BlackBody",
    "Detector",
    "Emissive",
    "Glass",
    "Label",
    "Material",
    "Mirror",
    "Object",
    "Ray",
    "Reading",
    "Scene",
    "Screen",
    "ThinLens",
    "Wavelength",
    "curved_mirror",
    "diagram",
    "lens",
    "measure",
    "polygon",
    "prism",
    "trace",
]
