"""Which things make caustics of a space's lamps, and the photons that are aimed at them.

A path from the eye cannot find a lamp by way of a mirror or a lens, since a lamp is only a point.
So that light is traced from the other end, as photons (Henrik Wann Jensen, 1996). A *caster* is a
mirror or a *lens*: smooth glass that is not a flat pane. A lens stops a lamp's shadow rays, since
photons bring that light; a pane bends none, and lets them through.
"""

from collections.abc import Sequence
from functools import cache, partial

import numpy as np

from enfilade.arrays import Array, length, unit
from enfilade.extract.render_scene import RenderScene
from enfilade.geometry.items import RenderItem
from enfilade.maths.expression import with_inputs
from enfilade.maths.matrices import IDENTITY
from enfilade.maths.operations import to_matrices
from enfilade.maths.tape import evaluate
from enfilade.scene.environment import BLURRED, SEEN
from enfilade.shading.lights import SUN, Lamp, lamps, placed_lamp
from enfilade.shading.material_instances import MaterialInstance

_MAX_TARGETS = 16  # balls at which photons are aimed; more casters than that share them
_STEPS = 1.1673039782614187 ** -np.arange(1.0, 5)  # Martin Roberts's even sequence, in 4 dimensions
_SMOOTHEST_FROSTING = 0.045  # as in `is_frosted`


class Casters:
    """`instances` are all the casters, and `lenses` those of them that refract.

    `lamps` send the photons: the scene's own, and the small suns of its panorama.
    `sky_without_photons` is the rest of the sky's light.
    """

    def __init__(
        self, items: Sequence[RenderItem], materials: Sequence[MaterialInstance], scene: RenderScene
    ) -> None:
        self.lenses: list[int] = []
        self.instances: list[int] = []
        self.lamps: list[Lamp] = []
        self.sky_without_photons = scene.sky_light
        pairs = enumerate(zip(items, materials, strict=True))
        if not (smooth := [n for n, pair in pairs if _is_specular(*pair)]):
            return
        self.lamps = [lamp for lamp in lamps(scene) if lamp.shadows]
        if scene.environment and not scene.sky_lamps and not scene.fog and scene.environment.lamps:
            self.lamps += [placed_lamp(sun, IDENTITY, 1) for sun in scene.environment.lamps]
            self.sky_without_photons = with_inputs(scene.sky_light, {SEEN.data.name: BLURRED})

        bulbs = [lamp.position for lamp in self.lamps if lamp.kind != SUN]
        points = np.array([(*evaluate(at, scene.start), 1) for at in bulbs]).reshape(-1, 4)
        is_lens = cache(partial(_is_lens, points, scene))  # copies are all one item
        for n in smooth if self.lamps else ():
            if materials[n].is_solid:
                if not is_lens(items[n], materials[n]):
                    continue
                self.lenses.append(n)
            self.instances.append(n)


def _is_lens(
    bulbs: Array, scene: RenderScene, item: RenderItem, material: MaterialInstance
) -> bool:
    """The glass round a bulb would leave all its light to photons, which blur shadows."""
    matrix = to_matrices(evaluate(item.render_from_mesh, scene.start))
    local = (bulbs @ np.linalg.pinv(matrix).T)[:, :3]
    holds_lamp = ((item.box[0] < local) & (local < item.box[1])).all(axis=1).any()
    return not (holds_lamp or _is_pane(item, material, matrix))


def _is_specular(item: RenderItem, material: MaterialInstance) -> bool:
    if item.is_plane or item.is_endless or not item.object.shadows:
        return False
    if material.is_solid:
        return (material.fixed("roughness") or 0) <= _SMOOTHEST_FROSTING
    return "MIRROR" in material.models or "reflectivity" in material.parameters


def _is_pane(item: RenderItem, material: MaterialInstance, matrix: Array) -> bool:
    """Whether nearly all its area is in parallel faces."""
    shared = item.render_mesh
    if shared is None or shared.deformer or "normal_map" in material.parameters:
        return False
    vectors = shared.mesh.face_vectors() @ np.linalg.pinv(matrix[:3, :3])
    areas = length(vectors)
    is_parallel = np.abs(unit(vectors) @ unit(vectors[areas.argmax()])) > 0.9999
    return bool(areas[is_parallel].sum() > 0.7 * areas.sum())


def bounding_balls(boxes: Array, matrices: Array) -> Array:
    """(n, 4): a centre and a radius for each box, where its matrix puts it."""
    centers = np.einsum("nij,nj->ni", matrices[:, :3, :3], boxes.mean(axis=1)) + matrices[:, :3, 3]
    halves = np.einsum("nij,nj->ni", np.abs(matrices[:, :3, :3]), np.ptp(boxes, axis=1) / 2)
    return np.column_stack([centers, length(halves)])


def enclosing_ball(balls: Array) -> Array:
    low, high = (balls[:, :3] - balls[:, 3:]).min(0), (balls[:, :3] + balls[:, 3:]).max(0)
    center = (low + high) / 2
    return np.append(center, [(length(balls[:, :3] - center) + balls[:, 3]).max()])


def _merged(balls: Array) -> Array:
    """A few balls that hold them all, by halving the largest group along its longest side."""
    groups = [balls]
    while len(groups) < min(len(balls), _MAX_TARGETS):
        groups.sort(key=len)
        group = groups.pop()
        order = np.argsort(group[:, np.ptp(group[:, :3], axis=0).argmax()])
        groups += np.array_split(group[order], 2)
    return np.array([enclosing_ball(group) for group in groups])


def emit_photons(rows: Array, casters: Array, scene: Array, count: int, seed: int) -> Array:
    """(at most `count`, 2, 4): each photon's origin and lamp; its direction and its *measure*.

    `rows` are the lamps', `casters` their balls, and `scene` one round everything. A measure is
    the solid angle that the photon stands for, or for a sun the area.
    """
    targets = _merged(casters)
    beams = [_Beams(lamp, targets, scene) for lamp in rows]
    # A faint beam still gets a fair number, so photons go by the square root of its power.
    shares = np.sqrt([each.powers for each in beams])
    counts = (count * shares / max(shares.sum(), 1e-300)).astype(int)
    random = np.random.default_rng(seed)
    sent = [each.photons(n, counts[n], random) for n, each in enumerate(beams) if counts[n].any()]
    return np.concatenate([np.zeros((0, 2, 4)), *sent]).astype(np.float32)


class _Beams:
    """One lamp's light towards each target: a cone of directions, or for a sun a cylinder."""

    def __init__(self, lamp: Array, targets: Array, scene: Array) -> None:
        (self.position, self.direction, color), (self.radius, kind, falloff) = (
            lamp[:3, :3],
            lamp[:3, 3],
        )
        self.is_sun, self.centers, self.scene = kind == SUN, targets[:, :3], scene
        if self.is_sun:
            self.axes = np.broadcast_to(self.direction, self.centers.shape)
            self.radii = targets[:, 3]
            self.measures = brightness = np.pi * self.radii**2
        else:
            distances = length(self.centers - self.position) + 1e-30
            self.axes = np.where(
                distances[:, None] > 1e-20, unit(self.centers - self.position), (0, 1, 0)
            )
            sines = (targets[:, 3] + self.radius) / distances
            self.cosines = np.where(sines < 1, np.sqrt((1 - sines**2).clip(0)), -1)
            self.measures = 2 * np.pi * (1 - self.cosines)
            # A spot light sends nothing to a target that is outside its cone.
            angles = np.arccos(np.clip([self.axes @ self.direction, self.cosines], -1, 1))
            is_lit = angles[0] - angles[1] <= np.arccos(np.clip(lamp[3, 0], -1, 1))
            brightness = self.measures * is_lit * (1 if falloff else distances**2)
        self.powers = brightness * color.clip(0).sum()

    def photons(self, number: int, counts: Array, random: np.random.Generator) -> Array:
        which = np.repeat(np.arange(len(counts)), counts)
        u = (random.random(4) + np.arange(len(which))[:, None] * _STEPS) % 1
        across = unit(np.cross(self.axes, (0.36, 0.48, 0.8)))
        plane = (across + 1j * np.cross(self.axes, across))[which]  # turns as a complex number does
        outward = (plane * np.exp(2j * np.pi * u[:, 1:2])).real
        on_lamp = (plane * np.exp(2j * np.pi * u[:, 3:])).real * self.radius * np.sqrt(u[:, 2:3])

        # Beams can overlap, so a photon's density is summed over all that could have sent it.
        densities = counts / self.measures.clip(1e-300)
        if self.is_sun:
            directions = unit(self.direction + on_lamp)
            through = self.centers[which] + outward * self.radii[which, None] * np.sqrt(u[:, :1])
            origins = through - 2 * self.scene[3] * directions
            offsets = (length(np.cross(through - center, directions)) for center in self.centers)
            is_inside = np.stack(list(offsets), axis=1) <= self.radii
        else:
            cosines = 1 - u[:, :1] * (1 - self.cosines[which, None])
            directions = cosines * self.axes[which] + np.sqrt((1 - cosines**2).clip(0)) * outward
            origins = self.position + on_lamp
            is_inside = directions @ self.axes.T >= self.cosines
        is_inside[np.arange(len(u)), which] = True
        ends = np.stack([np.full(len(u), number), 1 / (is_inside @ densities)], axis=1)
        return np.dstack([np.stack([origins, directions], axis=1), ends])
