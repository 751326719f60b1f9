"""Plain NumPy optics, written from the formulas and sharing no code with the renderers."""

import numpy as np

import enfilade as ef


def unit(v):
    return v / np.linalg.norm(v, axis=-1, keepdims=True)


def dot(a, b):
    return np.sum(a * b, axis=-1)


def pixel_directions(width, height, fov):
    """Through each pixel's centre, for a camera that looks along -z."""
    x, y = np.meshgrid(np.arange(width) + 0.5, np.arange(height) + 0.5)
    half = np.tan(np.radians(fov) / 2)
    across, up = (2 * x / width - 1) * half * width / height, (1 - 2 * y / height) * half
    return unit(np.stack([across, up, -np.ones_like(x)], axis=-1))


def hit_sphere(origin, direction, center, radius):
    offset = origin - np.array(center, float)
    b = dot(offset, direction)
    square = b * b - dot(offset, offset) + radius**2
    distance = -b - np.sqrt(np.abs(square))
    return np.where((square > 0) & (distance > 0), distance, np.inf)


def hit_triangle(origin, direction, a, b, c):
    """Möller and Trumbore: the distance, and the weights of b and c."""
    p, q = np.cross(direction, c - a), np.cross(origin - a, b - a)
    det = dot(p, b - a)
    u, v, t = dot(p, origin - a) / det, dot(q, direction) / det, dot(q, c - a) / det
    return np.where((u >= 0) & (v >= 0) & (u + v <= 1) & (t > 0), t, np.inf), u, v


def phong(color, specular, shininess, normal, to_light, to_eye):
    cosine = dot(normal, to_light)
    mirrored = 2 * cosine[..., None] * normal - to_light
    shine = specular * dot(mirrored, to_eye).clip(0) ** shininess * (cosine > 0) * (shininess > 0)
    return np.array(color) * cosine.clip(0)[..., None] + shine[..., None]


def interior(labels, margin=1):
    """Where all the pixels within the margin have the same label."""
    padded = np.pad(labels, margin, mode="edge")
    windows = np.lib.stride_tricks.sliding_window_view(padded, (2 * margin + 1,) * 2)
    return (windows == labels[..., None, None]).all(axis=(-1, -2))


def srgb(linear):
    return np.where(linear <= 0.0031308, 12.92 * linear, 1.055 * linear ** (1 / 2.4) - 0.055)


def flat_on(height=2.0):
    """An orthographic camera on the z axis that shows so many metres."""
    return ef.Camera((0, 0, 5), (0, 0, 0), orthographic=True, height=height)


def from_above(height=2.0, altitude=0.5):
    """An orthographic camera that looks down on the floor, with -z at the top."""
    return ef.Camera((0, altitude, 0), (0, 0, 0), up=(0, 0, -1), orthographic=True, height=height)


def light_of(scene, size=9, **options):
    """The linear picture, sampled at pixels' centres unless told otherwise."""
    size = (size, size) if isinstance(size, int) else size
    return ef.render(scene, size, **{"samples": 1} | options).linear


def middle(scene, **options):
    return light_of(scene, **options)[4, 4]


def levels_apart(a, b):
    return np.abs(a.pixels.astype(int) - b.pixels).max(axis=-1)
