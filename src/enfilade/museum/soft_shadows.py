"""A glowing panel casts shadows that are sharp where things touch the floor and soft beyond.

The panel is an area light. The penumbra, from which only a part of it is seen, grows with its size.
"""

import enfilade as ef

width = ef.Slider("panel width", 2.0, min=0.1, max=4.0)
# A larger panel is dimmed to match, so that only the shadows change.
panel = ef.Object(
    ef.Rectangle(width),
    ef.Emissive("#fff3e2", intensity=150 / width**2),
    position=(-4.6, 5.0, 1.3),
    rotation=(46, 106, 0),
)


def paint(color: str) -> ef.Phong:
    return ef.Phong(color, specular=0.6, shininess=80)


scene = ef.Scene(
    panel,
    ef.Object(ef.Plane(), ef.Diffuse("#dad6cf")),
    ef.Object(ef.Sphere(0.6), paint("#d9483b"), position=(-0.45, 0.6, 0.35)),
    ef.Object(ef.Cone(0.42, 1.25), paint("#e9b63a"), position=(-1.75, 0.625, -0.5)),
    ef.Object(ef.Cylinder(0.11, 1.7), paint("#3c78b8"), position=(0.45, 0.85, -0.9)),
    ef.Object(ef.Box(0.5), paint("#3f9c7c"), position=(1.0, 0.25, 1.05), rotation=(0, 28, 0)),
    camera=ef.Camera(position=(0.9, 3.5, 6.4), target=(0.1, 0.45, 0), fov=28),
    ambient=(0.17, 0.2, 0.27),
    background="#5d6373",
)
