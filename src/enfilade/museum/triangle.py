"""One flat triangle that looks curved, because its three normals lean apart.

This is Phong shading: the normal is interpolated between the corners, and each pixel is lit by it.
The numbers are those of Coventry University's module 322COM, so that students can check their own
tracers against this one. As there, the light does not fade and colours are shown without gamma.
"""

import enfilade as ef

triangle = ef.Mesh(
    vertices=[(0, 1, -2), (-1.9, -1, -2), (1.6, -0.5, -2)],
    faces=[(0, 1, 2)],
    normals=[(0, 0.6, 1), (-0.4, -0.4, 1), (0.4, -0.4, 1)],
)

scene = ef.Scene(
    ef.Object(triangle, ef.Phong((0.5, 0.5, 0), specular=0.7, shininess=100)),
    ef.PointLight((1, 3, 1), falloff=False),
    camera=ef.Camera(position=(0, 0, 0), target=(0, 0, -2), fov=90),
    ambient=0.1,
    background=1,
    display="raw",
)
