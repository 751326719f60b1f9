"""Light transport in the plane: shadows, lenses, prisms and rainbows.

There are two Monte Carlo renderers: `gather` is path tracing from the pixels, and `scatter` is
light tracing from the sources. Read `things` and `materials` for what a user writes, and `layout`
for how that is packed. Then read the two algorithms, `wgsl/gather.wgsl` and `wgsl/scatter.wgsl`,
and `passes`, which lists their dispatches. `rays` and `measuring` use the light paths as data, and
from those rays `paraxial` and `imaging` find foci and images, which `diagrams` draws.
"""

from enfilade.flat.diagrams import Diagram, diagram
from enfilade.flat.imaging import Image, focal_length, images
from enfilade.flat.materials import GLASSES, Emissive, Glass, Material, Mirror
from enfilade.flat.measuring import Reading, measure
from enfilade.flat.rays import Ray, trace
from enfilade.flat.scene import Scene
from enfilade.flat.screens import Screen
from enfilade.flat.shapes import curved_mirror, lens, prism
from enfilade.flat.spectra import BlackBody, Wavelength
from enfilade.flat.things import Arrow, Beam, Detector, Label, Object, ThinLens, ThinMirror
from enfilade.sdf import polygon

__all__ = [
    "GLASSES",
    "Arrow",
    "Beam",
    "BlackBody",
    "Detector",
    "Diagram",
    "Emissive",
    "Glass",
    "Image",
    "Label",
    "Material",
    "Mirror",
    "Object",
    "Ray",
    "Reading",
    "Scene",
    "Screen",
    "ThinLens",
    "ThinMirror",
    "Wavelength",
    "curved_mirror",
    "diagram",
    "focal_length",
    "images",
    "lens",
    "measure",
    "polygon",
    "prism",
    "trace",
]
