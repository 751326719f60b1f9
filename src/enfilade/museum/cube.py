"""A matte cube written out as a mesh, turning under a lamp that you can move.

It shows an indexed mesh and Lambert's cosine law: a face is as bright as it is turned to the lamp.
"""

import enfilade as ef
from enfilade import maths

corners = [(x, y, z) for x in (-0.5, 0.5) for y in (-0.5, 0.5) for z in (-0.5, 0.5)]
# Each face lists its corners anticlockwise, as seen from outside.
faces = [(0, 1, 3, 2), (4, 6, 7, 5), (0, 4, 5, 1), (2, 3, 7, 6), (0, 2, 6, 4), (1, 5, 7, 3)]
cube = ef.Mesh(corners, faces)

angle = maths.radians(ef.Slider("lamp angle", -50, min=-180, max=180))
lamp = (2.6 * maths.sin(angle), 3.2, 2.6 * maths.cos(angle))

scene = ef.Scene(
    ef.Object(
        cube, ef.Diffuse("#e0b428"), position=(0, 0.5, 0), rotation=(0, 32 + 20 * ef.time, 0)
    ),
    ef.Object(ef.Plane(), ef.Diffuse("#c9ccd2")),
    ef.PointLight(lamp, color="#fff4e4", intensity=ef.Slider("lamp", 14, min=0, max=30)),
    ef.SunLight((-1, -0.2, -0.6), color="#dce8ff", intensity=0.2, shadows=False),
    camera=ef.Camera(position=(0, 2.3, 3.7), target=(0.2, 0.38, 0), fov=30),
    ambient=(0.22, 0.24, 0.29),
    background="#6f7686",
)
