"""A room's procedural materials: plaster, panelling, ceiling, skylight and parquet.

Static lighting is faked in the materials, and so costs no lamps: ambient occlusion in corners,
pools of light on the walls, and contact shadows on the floor. Patterns are antialiased
analytically, by box-filtering them over the pixel's footprint.
"""

from dataclasses import replace

import numpy as np
from PIL import Image, ImageDraw, ImageFilter

from enfilade import maths
from enfilade.arrays import transformed
from enfilade.building.room import Room
from enfilade.extract import bounding_boxes
from enfilade.geometry.kinds import kind_of
from enfilade.maths.expression import Expr, Scalar
from enfilade.maths.operations import to_matrices
from enfilade.scene import motion
from enfilade.scene.materials import SURFACE, Diffuse, Emissive, Material, Pbr, Phong, Unlit
from enfilade.scene.texture import Texture

IVORY = "#ebe5d8"
DADO = 1.0  # the height of the panelling
BAY = 3.3  # about how far apart the pools of light on a wall are
_MAP_SIZE = 256  # texels a side
_MAX_CASTERS = 20_000  # triangles


def _stripe(offset: Expr, half_width: Scalar, footprint: Expr) -> Expr:
    """A box-filtered stripe: how much of a pixel it covers, when its middle is `offset` away."""
    blur = footprint + 1e-5
    limit = maths.min(2 * half_width / blur, 1)  # a stripe thinner than the pixel cannot fill it
    return maths.clamp((half_width - abs(offset)) / blur + 0.5, 0, limit)


class RoomMaterials:
    """With `is_physical`, for the path tracer, no shade is painted on and the skylight shines."""

    def __init__(self, room: Room, is_physical: bool) -> None:
        self._room, self._is_physical = room, is_physical
        # Ambient occlusion. A surface's own plane makes no corner, so it counts as 9 m away.
        half = maths.vec3(room.size) / 2
        gaps = half - abs(SURFACE.position - (0, room.size[1] / 2, 0)) + 9 * abs(SURFACE.normal)
        x, y, z = 1 - 0.34 / (1 + 2.0 * maths.max(gaps, 0)) ** 2
        self._ao: Scalar = 1.0 if is_physical else x * y * z

    def plaster(self) -> Material:
        """With a pool of light in each bay, as from lamps in the cornice."""
        s, paint = SURFACE, maths.vec3(self._room.walls)
        aside = BAY * (maths.fract(s.uv.x) - 0.5)
        down = self._room.size[1] - s.position.y
        pool = 1 - maths.smoothstep(0.15, 1, aside * aside / (0.12 + 0.7 * down))
        pool *= maths.smoothstep(0.2, 1.1, down) / (1.3 + 0.25 * down * down) * (1.1, 0.98, 0.78)
        if self._is_physical:
            return Phong(0.95 * paint, shininess=0, emission=0.6 * paint * pool)
        return Diffuse(paint * self._ao * (0.95 + pool))

    def panelling(self) -> Material:
        """Three sunken panels to a bay, under a rail. It is flat, so a portal can lie on it."""
        s = SURFACE
        place = maths.vec2((maths.fract(3 * s.uv.x) - 0.5) * 1.1, s.position.y - 0.55)
        blur = maths.vec2(s.footprint.x + s.footprint.z, s.footprint.y)
        inside_x, inside_y = _stripe(place, maths.vec2(0.46, 0.25), blur)
        edge_x, edge_y = _stripe(abs(place) - (0.445, 0.235), 0.015, blur)
        bevel = inside_y * edge_x * 0.22 + inside_x * edge_y * (0.12 + place.y)
        under_rail = 0.35 * _stripe(s.position.y - DADO + 0.085, 0.012, blur.y)
        rail = 0.16 * _stripe(s.position.y - DADO + 0.035, 0.035, blur.y)
        shade = 1 - 0.07 * inside_x * inside_y - bevel - under_rail + rail
        return Diffuse(maths.mix(IVORY, maths.vec3(self._room.walls), 0.3) * self._ao * shade)

    def ceiling(self) -> Material:
        """It faces away from the suns, and glows with the light that the floor would send back."""
        bounce = maths.vec3(0.24, 0.226, 0.204) * self._room.daylight * self._ao
        return Phong(0.8 * self._ao, shininess=0, emission=0 if self._is_physical else bounce)

    def skylight(self) -> Material:
        s, (width, height, depth) = SURFACE, self._room.size
        sky = maths.vec3(0.97, 1, 1) * self._room.daylight + (0.02, 0.045, 0.14)
        if self._is_physical:  # brighter, the more wall there is to light
            return Emissive(sky, 2.1 + 2.4 * height * (1 / width + 1 / depth))
        pitch = maths.vec2(width, depth) / 8
        offsets = (s.position.xz + pitch / 2) % pitch - pitch / 2
        return Unlit(sky * (1 - 0.72 * maths.max(*_stripe(offsets, 0.03, s.footprint.xz))))

    def floor(self) -> Material:
        """Darker by the walls, and round whatever stands on it."""
        room, shade = self._room, self._ao
        floor = room.floor or _parquet()
        if self._is_physical or not isinstance(floor, Diffuse | Phong | Pbr):
            return floor
        if contacts := _contact_shadows(room):
            uv = SURFACE.position.xz / (room.size[0], -room.size[2]) + 0.5
            shade *= contacts.sample(uv, color=False).r
        given = floor.parameters()
        return replace(floor, color=given["color"] * shade, opacity=given.get("opacity"))


def _parquet() -> Material:
    """Oak boards. Where they are narrower than a pixel they blend into their mean colour."""
    s = SURFACE
    across = s.position.x / 0.2
    row = maths.floor(across)
    along = s.position.z / 1.6 + maths.fract(0.618 * row)  # the golden ratio staggers the joints
    tone = maths.mix(maths.random((row, along)), 0.5, maths.clamp(s.footprint.x / 0.15))
    offsets = (maths.fract(maths.vec2(across, along) + 0.5) - 0.5) * (0.2, 1.6)
    seam = maths.max(*_stripe(offsets, 0.003, s.footprint.xz))
    oak = maths.mix((0.32, 0.175, 0.08), (0.46, 0.28, 0.135), tone) * (1 - 0.55 * seam)
    return Phong(oak, 0.08, 20)


def _contact_shadows(room: Room) -> Texture | None:
    """The triangles that are still and come near the floor, seen from above and blurred."""
    sheet = Image.new("L", (_MAP_SIZE, _MAP_SIZE))
    pen = ImageDraw.Draw(sheet)
    budget = _MAX_CASTERS
    for thing, matrix in bounding_boxes.placed_objects(room.nodes):
        shape, casts = thing.shape, thing.shadows and matrix.is_constant
        if not casts or kind_of(shape).is_implicit or budget < 0:  # meshing a field is slow
            continue
        mesh = shape.mesh_at(motion.values_at(shape.expressions()))
        points = transformed(to_matrices(matrix.data), mesh.vertices)
        if points[:, 1].max() > 0.02 and points[:, 1].min() > -0.05:  # neither a rug nor a pit
            low = mesh.faces[points[mesh.faces, 1].min(axis=1) < 0.08][:budget]
            budget -= len(low)
            texels = (points[:, ::2] / room.size[::2] + 0.5) * _MAP_SIZE - 0.5
            for corners in texels[low].round().reshape(-1, 6).clip(-1e4, 1e4).tolist():
                pen.polygon(corners, 255)
    if sheet.getbbox() is None:
        return None
    radii = np.outer((0.05, 0.22), _MAP_SIZE / np.array(room.size[::2])).tolist()
    near, far = (np.asarray(sheet.filter(ImageFilter.GaussianBlur(r))) / 255 for r in radii)
    return Texture((1 - 0.5 * near) * (1 - 0.5 * far), wrap="clamp")
