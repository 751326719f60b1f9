"""A teapot modelled from Bézier curves, with smooth normals, on a polished table."""

import numpy as np
from numpy.typing import ArrayLike, NDArray

import enfilade as ef

Points = NDArray[np.float64]
AROUND = np.linspace(0, 2 * np.pi, 64, endpoint=False)[:, None]


def bezier(points: ArrayLike, steps: int = 16) -> Points:
    """A chain of cubic Bézier curves through every third point. The others are control points."""
    p = np.array(points, float)
    t = np.linspace(0, 1, steps, endpoint=False)[:, None]
    bernstein = np.hstack([(1 - t) ** 3, 3 * t * (1 - t) ** 2, 3 * t**2 * (1 - t), t**3])
    return np.vstack([*(bernstein @ p[i : i + 4] for i in range(0, len(p) - 1, 3)), p[-1:]])


def loft(rings: Points) -> ef.Mesh:
    """A smooth surface lofted over a row of rings of points."""
    index = np.arange(rings.size // 3).reshape(rings.shape[:2])
    beside = np.roll(index, -1, axis=1)
    quads = np.stack([index[:-1], beside[:-1], beside[1:], index[1:]], axis=-1)
    return ef.Mesh(rings.reshape(-1, 3), quads.reshape(-1, 4)).smoothed(60)


def revolved(*profile: tuple[float, float]) -> ef.Mesh:
    """A surface of revolution: a curve of (radius, height) points, turned about y."""
    outward = np.sin(AROUND) * (1, 0, 0) + np.cos(AROUND) * (0, 0, 1)
    return loft(np.array([radius * outward + (0, height, 0) for radius, height in bezier(profile)]))


def tube(*spine: tuple[float, float, float]) -> ef.Mesh:
    """A tube along a curve of (x, y, radius) points."""
    rings = []
    curve = bezier(spine)
    for x, y, radius, dx, dy, _ in np.hstack([curve, np.gradient(curve, axis=0)]).tolist():
        sideways = np.array([dy, -dx, 0]) / np.hypot(dx, dy)
        rings.append((x, y, 0) + radius * (np.sin(AROUND) * sideways + np.cos(AROUND) * (0, 0, 1)))
    return loft(np.array(rings))


# fmt: off
body = revolved(
    (0, 0), (0.2, 0), (0.5, 0), (0.56, 0),
    (0.61, 0), (0.6, 0.05), (0.6, 0.07),
    (0.9, 0.2), (1.02, 0.42), (1.02, 0.68),
    (1.02, 1.0), (0.78, 1.22), (0.53, 1.3),
    (0.56, 1.39), (0.46, 1.39), (0.46, 1.3),
)
lid = revolved((0.47, 1.33), (0.44, 1.44), (0.25, 1.5), (0, 1.5))
knob = revolved(
    (0.09, 1.48), (0.03, 1.53), (0.04, 1.56), (0.09, 1.59),
    (0.17, 1.65), (0.1, 1.75), (0, 1.75),
)
spout = tube(
    (0.75, 0.48, 0.26), (1.25, 0.5, 0.2), (1.3, 0.8, 0.14), (1.37, 1.0, 0.11),
    (1.42, 1.16, 0.09), (1.5, 1.28, 0.075), (1.64, 1.34, 0.07),
)
handle = tube(
    (-0.76, 1.03, 0.08), (-1.1, 1.32, 0.06), (-1.62, 1.3, 0.06), (-1.62, 0.92, 0.065),
    (-1.62, 0.6, 0.06), (-1.25, 0.42, 0.055), (-0.86, 0.36, 0.08),
)
# fmt: on

glaze = ef.Phong("#146a72", specular=0.8, shininess=140, reflectivity=0.035)
gold = ef.Phong("#b8892c", specular=(1, 0.8, 0.4), shininess=40, reflectivity=(0.4, 0.28, 0.08))
teapot = ef.Group(
    [ef.Object(part, glaze) for part in (body, lid, spout, handle)],
    ef.Object(knob, gold),
    rotation=(0, -18, 0),
)

scene = ef.Scene(
    teapot,
    ef.Object(ef.Plane(), ef.Phong("#d9c6aa", shininess=0, reflectivity=0.16)),
    ef.SunLight((0.7, -1, -0.55), color="#fff2e0", intensity=0.85, spread=8),
    ef.SunLight((-0.8, -0.25, 0.45), color="#dce8ff", intensity=0.4, shadows=False),
    ef.SunLight((-0.5, 0.05, -1), intensity=0.25, shadows=False),
    camera=ef.Camera(position=(0, 2.6, 5.6), target=(0.05, 0.62, 0), fov=28),
    ambient=0.16,
    background="#c5cfdc",
)
