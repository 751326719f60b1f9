"""A gallery's surfaces. Light that never moves is painted on, and so costs no lamps."""

import numpy as np
from PIL import Image, ImageDraw, ImageFilter

from enfilade import maths, sdf
from enfilade.arrays import transformed
from enfilade.building.room import Room
from enfilade.maths.expression import Expr, Scalar
from enfilade.maths.operations import to_matrices
from enfilade.scene import boxes, motion
from enfilade.scene.materials import SURFACE, Diffuse, Material, Phong, Unlit
from enfilade.scene.texture import Texture

IVORY = "#ebe5d8"
DADO = 1.0  # the height of the panelling
_FOOTPRINTS = 256  # texels a side
_MOST_FOOTPRINTS = 20_000  # triangles


def _corners(room: Room) -> Expr:
    """Less light gets into corners. A surface's own plane is not one of its corners."""
    half = maths.vec3(room.size) / 2
    gaps = half - abs(SURFACE.position - (0, room.size[1] / 2, 0)) + 9 * abs(SURFACE.normal)
    x, y, z = 1 - 0.34 / (1 + 2.0 * maths.max(gaps, 0)) ** 2
    return x * y * z


def _stripe(offset: Expr, half_width: Scalar, footprint: Expr) -> Expr:
    """How much of a pixel a stripe covers, when its middle is `offset` away."""
    blur = footprint + 1e-5
    return maths.clamp(
        (half_width - abs(offset)) / blur + 0.5, 0, maths.min(2 * half_width / blur, 1)
    )


def plaster(room: Room) -> Material:
    """With a pool of light in each bay, as from lamps in the cornice."""
    aside, down = 3.3 * (maths.fract(SURFACE.uv.x) - 0.5), room.size[1] - SURFACE.position.y
    pool = 1 - maths.smoothstep(0.15, 1, aside * aside / (0.12 + 0.7 * down))
    pool *= maths.smoothstep(0.2, 1.1, down) / (1.3 + 0.25 * down * down)
    return Diffuse(maths.vec3(room.walls) * _corners(room) * (0.95 + pool * (1.1, 0.98, 0.78)))


def panelling(room: Room) -> Material:
    """Three sunken panels to a bay, under a rail. They are flat, so a portal can lie on them."""
    s = SURFACE
    across, up = (maths.fract(3 * s.uv.x) - 0.5) * 1.1, s.position.y - 0.55
    blur = maths.vec2(s.footprint.x + s.footprint.z, s.footprint.y)
    inside_x, inside_y = _stripe(maths.vec2(across, up), maths.vec2(0.46, 0.25), blur)
    edge_x, edge_y = _stripe(abs(maths.vec2(across, up)) - (0.445, 0.235), 0.015, blur)
    bevel = inside_y * edge_x * 0.22 + inside_x * edge_y * (0.12 + up)
    under_rail = 0.35 * _stripe(s.position.y - DADO + 0.085, 0.012, blur.y)
    rail = 0.16 * _stripe(s.position.y - DADO + 0.035, 0.035, blur.y)
    shade = 1 - 0.07 * inside_x * inside_y - bevel - under_rail + rail
    return Diffuse(maths.mix(IVORY, maths.vec3(room.walls), 0.3) * _corners(room) * shade)


def ceiling(room: Room) -> Material:
    """It faces away from every lamp but for the light that the floor sends back."""
    shade = _corners(room)
    glow = 0.24 * room.daylight * shade * (1, 0.94, 0.85)
    return Phong(0.8 * shade, shininess=0, emission=glow)


def skylight(room: Room) -> Material:
    s = SURFACE
    pitch = maths.vec2(room.size[0], room.size[2]) / 8
    bars = maths.max(
        *_stripe((s.position.xz + pitch / 2) % pitch - pitch / 2, 0.03, s.footprint.xz)
    )
    sky = maths.vec3(0.97, 1, 1) * room.daylight + (0.02, 0.045, 0.14)
    return Unlit(sky * (1 - 0.72 * bars))


def parquet(room: Room) -> Material:
    """Oak boards. Where they are narrower than a pixel they blend into their mean colour."""
    s = SURFACE
    across = s.position.x / 0.2
    row = maths.floor(across)
    along = s.position.z / 1.6 + maths.fract(0.618 * row)
    tone = maths.mix(maths.random((row, along)), 0.5, maths.clamp(s.footprint.x / 0.15))
    offsets = (maths.fract(maths.vec2(across, along) + 0.5) - 0.5) * (0.2, 1.6)
    seam = maths.max(*_stripe(offsets, 0.003, s.footprint.xz))
    oak = maths.mix((0.32, 0.175, 0.08), (0.46, 0.28, 0.135), tone) * (1 - 0.55 * seam)
    return Phong(oak * floor_shade(room), 0.08, 20)


def floor_shade(room: Room) -> Expr:
    """Darker by the walls, and round whatever stands on the floor."""
    if (contacts := _contact_shadows(room)) is None:
        return _corners(room)
    uv = SURFACE.position.xz / (room.size[0], -room.size[2]) + 0.5
    return _corners(room) * contacts.sample(uv, color=False).r


def _contact_shadows(room: Room) -> Texture | None:
    """The triangles that are still and come near the floor, seen from above and blurred."""
    sheet = Image.new("L", (_FOOTPRINTS, _FOOTPRINTS))
    pen, left = ImageDraw.Draw(sheet), _MOST_FOOTPRINTS
    for thing, matrix in boxes.placed_objects(room.nodes):
        shape = thing.shape
        if not (thing.shadows and matrix.is_constant) or isinstance(shape, sdf.Field) or left < 0:
            continue
        mesh = shape.mesh_at(motion.values_at(shape.expressions()))
        points = transformed(to_matrices(matrix.data), mesh.vertices)
        if points[:, 1].max() > 0.02 and points[:, 1].min() > -0.05:  # neither a rug nor a pit
            low = mesh.faces[points[mesh.faces, 1].min(axis=1) < 0.08][:left]
            left -= len(low)
            texels = (points[:, ::2] / room.size[::2] + 0.5) * _FOOTPRINTS - 0.5
            for corners in texels[low].round().reshape(-1, 6).clip(-1e4, 1e4).tolist():
                pen.polygon(corners, 255)
    if sheet.getbbox() is None:
        return None
    radii = np.outer((0.05, 0.22), _FOOTPRINTS / np.array(room.size[::2])).tolist()
    near, far = (np.asarray(sheet.filter(ImageFilter.GaussianBlur(r))) / 255 for r in radii)
    return Texture((1 - 0.5 * near) * (1 - 0.5 * far), wrap="clamp")
