"""The Mandelbrot set as a lamp. Its distance is only an estimate, and slow to work out."""

from enfilade import flat, sdf

scene = flat.Scene(
    flat.Object(sdf.mandelbrot(48), flat.Emissive((1, 0.56, 0.2), 1.25), (0.45, 0), scale=0.62),
    ambient=(0.01, 0.03, 0.14),
    display="raw",
)
