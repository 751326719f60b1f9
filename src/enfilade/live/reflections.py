"""What each shiny item reflects in `live`. A rasteriser cannot follow a ray, so it draws ahead.

A flat mirror gets a *planar reflection*: the scene drawn from the camera's mirror image, which is
exact. A curved one gets a *reflection probe*: a cube map drawn from its centre. Whatever is left
reflects a probe of the background alone, as do a lone object and the parts of a model. From the
items' bounds and materials comes `of_item`, the choice for each; `wgsl/reflect_mirror.wgsl` and
`wgsl/reflect_probe.wgsl` read the pictures.
"""

from dataclasses import dataclass

import numpy as np

from enfilade import maths
from enfilade.live import views
from enfilade.live.extents import Extents, area_vector, names_in
from enfilade.live.parts import Parts
from enfilade.live.targets import RenderTargets
from enfilade.live.views import Viewpoint
from enfilade.maths import matrices
from enfilade.maths.expression import Expr, lift
from enfilade.shading.material_instances import MaterialInstance
from enfilade.shading.materials import Materials

MAX_MIRRORS = 4
OWN_PROBES = {"still": 8, "moving": 2}  # for the largest objects; the rest share one more
MIRROR_MARGIN = 0.1  # of the screen round a view: a rough mirror's blur reads that far
_CROWD = 32
_HORIZON = 1e5  # times the size of the view


@dataclass(frozen=True, eq=False)
class PlanarReflection:
    view: Viewpoint
    is_faint: bool  # as plastic's is
    # Three rows: its centre and half its thickness, half of one side and how far its blur reaches
    # across the screen, and half of the other side and whether it is faint.
    slab: tuple[Expr, ...]


@dataclass(frozen=True, eq=False)
class ReflectionProbe:
    center: Expr
    radius: float  # of the one object that it serves; 0 if it is shared
    size: int = 128
    is_in_the_open: bool = False  # and not inside the objects that use it
    taps: int = 12  # with which it is blurred: 3 do for mirrors, and 24 for a sky with a sun in it
    contents: frozenset[int] = frozenset()  # the items inside its glass, which it leaves out


Reflector = PlanarReflection | ReflectionProbe


class Reflections:
    def __init__(
        self, extents: Extents, materials: Materials, is_still: bool, targets: RenderTargets
    ) -> None:
        self._extents = extents
        self._materials = [use.material for use in materials.uses]
        self.sky = ReflectionProbe(
            maths.vec3(0), 0, self._sky_size(targets.is_low_quality), taps=24
        )
        self.shared = self.sky  # also serves for reflections within reflections
        self.of_item: dict[int, Reflector] = {}
        self.mirrors: list[PlanarReflection] = []
        self.lenses: set[int] = (
            set()
        )  # glass balls that a slow player draws from their probes alone

        # Mirrors and probes are few, so the largest items choose first.
        sizes = np.where(extents.is_endless, np.inf, np.median(extents.halves, axis=1))
        curved, parts = [], Parts(extents, self._materials)
        is_alone = sum(not material.is_shadow_catcher for material in self._materials) == 1
        is_alone &= not extents.scene.has_openings
        for index in np.argsort(-sizes, kind="stable").tolist():
            material = self._materials[index]
            if not material.is_reflective:
                continue
            self.of_item[index] = self.sky
            roughness = material.fixed("roughness") if material.model == "PBR" else 0
            if roughness is None or roughness > 0.4:
                continue
            item = extents.scene.items[index]
            axis = item.kind.flat_axis(item.object.shape, extents.halves[index])
            is_plastic = material.model == "PBR" and (material.fixed("metallic") or 0) <= 0.3
            is_glass, is_flat = material.model == "GLASS", axis is not None
            is_plastic &= is_flat or not (material.is_transmissive and material.is_solid)
            if is_alone or (not is_glass and (is_plastic or not is_flat) and index in parts):
                continue
            # Panes of glass are too many and too faint for a mirror each, but a lake is not.
            is_pane = is_glass and not item.is_plane
            if axis is not None and not is_pane and len(self.mirrors) < MAX_MIRRORS:
                self.mirrors.append(self._mirror(index, axis, is_plastic or is_glass))
                self.of_item[index] = self.mirrors[-1]
            elif not (extents.is_endless[index] or is_plastic or (is_flat and is_glass)):
                curved.append(index)
        self.probes = self._probes(curved, is_still, targets)
        # Indoors there is no sky to reflect. What is left sees the room as from the camera.
        left = [index for index, source in self.of_item.items() if source is self.sky]
        if left and extents.surround_the_eye():
            if self.shared is self.sky:
                self.shared = ReflectionProbe(lift(extents.scene.eye), 0, is_in_the_open=True)
                self.probes.insert(0, self.shared)
            self.of_item |= dict.fromkeys(left, self.shared)

    def is_sharp(self, probe: ReflectionProbe) -> bool:
        """Whether anything shows it brightly and clearly enough to make out a portal."""
        users = (self._materials[n] for n, source in self.of_item.items() if source is probe)
        # The glass that shares the room's own probe is flat, and refracts what is on the screen.
        return any(_shows_detail(m) and not (probe.is_in_the_open and m.is_solid) for m in users)

    def _sky_size(self, is_low_quality: bool) -> int:
        background = self._extents.scene.reflected_background
        if background.is_constant:
            return 8
        is_redrawn = is_low_quality and bool(names_in(background) & {"time", "visitor"})
        return 256 if any(map(_may_be_glossy, self._materials)) and not is_redrawn else 128

    def _probes(
        self, curved: list[int], is_still: bool, targets: RenderTargets
    ) -> list[ReflectionProbe]:
        """The first few items get a probe each, and the rest share one."""
        extents, materials = self._extents, self._materials
        bright = [index for index in curved if not _is_faint(materials[index])]
        if len(bright) > _CROWD:  # then only those that stand out deserve a probe
            sizes = extents.halves[bright].mean(axis=1)
            bright = np.array(bright)[sizes > 2 * np.median(sizes)].tolist()
        is_cheap = targets.is_low_quality and not is_still
        size = 128 if is_cheap else 512 if is_still and len(bright) <= 4 else 256
        size = min(size, targets.largest_drawn)
        probes = []
        for index in bright[: OWN_PROBES["still" if is_still else "moving"]]:
            radius = float(extents.halves[index].mean())
            is_rough = "roughness" in materials[index].parameters or not is_cheap
            contents = self._inside(index) if materials[index].is_solid else frozenset()
            taps = 12 if is_rough else 3
            probe = ReflectionProbe(extents.center(index), radius, size, False, taps, contents)
            probes.append(probe)
            self.of_item[index] = probe
            if targets.is_low_quality and self._is_glass_ball(index) and not contents:
                self.lenses.add(index)
        rest = [index for index in curved if self.of_item[index] is self.sky]
        if rest or len(probes) > 1:
            self.shared = ReflectionProbe(lift(extents.centers[rest or curved].mean(axis=0)), 0)
            self.of_item |= dict.fromkeys(rest, self.shared)
            probes.insert(0, self.shared)
        return probes

    def _is_glass_ball(self, index: int) -> bool:
        halves, shape = self._extents.halves[index], self._extents.scene.items[index].object.shape
        is_round = shape.is_ball and halves.min() > 0.95 * halves.max()
        return is_round and self._materials[index].model == "GLASS"

    def _inside(self, index: int) -> frozenset[int]:
        """The smaller items whose centres are well within its box."""
        extents = self._extents
        mesh_from_render = np.linalg.pinv(extents.matrices[index, :3, :3])
        offsets = (extents.centers - extents.centers[index]) @ mesh_from_render.T
        is_inside = (np.abs(offsets) < 0.8 * extents.mesh_halves[index]).all(axis=1)
        is_inside &= extents.halves.max(axis=1) < 2 * extents.halves[index].max()
        return frozenset(np.flatnonzero(is_inside & ~extents.is_endless).tolist()) - {index}

    def _mirror(self, index: int, axis: int, is_faint: bool) -> PlanarReflection:
        extents = self._extents
        item, (thin, u, v) = extents.scene.items[index], np.roll(np.eye(3), -axis, axis=0)
        normal = maths.normalize(area_vector(item, u, v))
        across = matrices.transform_vector(item.render_from_mesh, thin)
        half = abs(maths.dot(across, normal)) * extents.mesh_halves[index, axis]
        center, scale = extents.center(index), extents.scene.view_scale
        sides = [
            maths.normalize(matrices.transform_vector(item.render_from_mesh, way))
            * _HORIZON
            * scale
            if item.is_plane
            else matrices.transform_vector(item.render_from_mesh, way * extents.mesh_halves[index])
            for way in (u, v)
        ]
        blur = MIRROR_MARGIN * (self._materials[index].fixed("roughness") != 0)
        slab = maths.vec4(center, half), maths.vec4(sides[0], blur), maths.vec4(sides[1], is_faint)
        return PlanarReflection(views.mirrored(normal, center, half, 1e-5 * scale), is_faint, slab)


def _is_faint(material: MaterialInstance) -> bool:
    return "reflectivity" in material.parameters and (material.fixed("reflectivity") or 1) < 0.15


def _shows_detail(material: MaterialInstance) -> bool:
    is_plastic = material.model == "PBR" and material.fixed("metallic") == 0
    is_dull = _is_faint(material) or (is_plastic and not material.is_solid)
    return not is_dull and (material.fixed("roughness") or 0) <= 0.2


def _may_be_glossy(material: MaterialInstance) -> bool:
    is_glossy = (material.fixed("roughness") or 0) < 0.25 or "clearcoat" in material.parameters
    return material.is_reflective and is_glossy


def is_chrome(material: MaterialInstance) -> bool:
    """Whether its reflection is both bright and sharp."""
    roughness, is_metal = material.fixed("roughness"), material.fixed("metallic") != 0
    return roughness is not None and roughness < 0.08 and (is_metal or material.model == "MIRROR")
