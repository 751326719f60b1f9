"""What each shiny object reflects. A rasteriser cannot follow a ray, so it takes pictures first.

A flat mirror gets a picture from the mirrored camera, which is exact. A curved one gets a *probe*:
a cube of pictures from its centre. Whatever is left reflects only the background.
"""

from dataclasses import dataclass

import numpy as np

from enfilade import maths
from enfilade.live import views
from enfilade.live.extents import Extents
from enfilade.live.views import Viewpoint
from enfilade.maths import matrices
from enfilade.maths.expression import Expr, lift
from enfilade.scene.mesh import Mesh
from enfilade.scene.shapes import Box, Cylinder, Rectangle
from enfilade.shading.finishes import Finish
from enfilade.shading.materials import Materials

MOST_MIRRORS = 4
OWN_PROBES = {"still": 8, "moving": 2}  # for the largest objects; the rest share one more


@dataclass(frozen=True, eq=False)
class FlatMirror:
    view: Viewpoint


@dataclass(frozen=True, eq=False)
class Probe:
    center: Expr
    radius: float  # of the one object that it serves; 0 if it is shared
    size: int = 128
    is_in_the_open: bool = False  # and not inside the objects that use it
    serves_rough: bool = True  # and so needs its blurred levels to be smooth


class Reflections:
    def __init__(
        self, extents: Extents, materials: Materials, is_still: bool, is_thrifty: bool
    ) -> None:
        self._extents, self._is_thrifty = extents, is_thrifty
        self.sky = Probe(maths.vec3(0), 0)
        self.shared = self.sky  # also serves for reflections within reflections
        self.of_item: dict[int, FlatMirror | Probe] = {}
        self.mirrors: list[FlatMirror] = []
        self.lenses: set[int] = set()  # glass that is drawn solid, showing its probe refracted

        finishes = [use.finish for use in materials.uses]
        sizes = np.where(extents.is_endless, np.inf, np.median(extents.halves, axis=1))
        curved = []
        for index in np.argsort(-sizes, kind="stable").tolist():
            finish = finishes[index]
            if not finish.is_reflective:
                continue
            self.of_item[index] = self.sky
            roughness = finish.fixed("roughness") if finish.model == "PBR" else 0
            if roughness is None or roughness > 0.4:
                continue
            axis = self._thin_axis(index)
            if axis is not None and finish.model != "GLASS" and len(self.mirrors) < MOST_MIRRORS:
                self.mirrors.append(self._mirror(index, axis))
                self.of_item[index] = self.mirrors[-1]
            elif not extents.is_endless[index] and (axis is None or finish.model != "GLASS"):
                is_plastic = finish.model == "PBR" and (finish.fixed("metallic") or 0) <= 0.3
                if not is_plastic:
                    curved.append(index)
        self.probes = self._probes(curved, finishes, is_still)
        # Indoors there is no sky to reflect. What is left sees the room as from the camera.
        left = [index for index, source in self.of_item.items() if source is self.sky]
        if left and extents.surround_the_eye():
            if self.shared is self.sky:
                self.shared = Probe(lift(extents.stage.eye), 0, is_in_the_open=True)
                self.probes.insert(0, self.shared)
            self.of_item |= dict.fromkeys(left, self.shared)

    def _probes(self, curved: list[int], finishes: list[Finish], is_still: bool) -> list[Probe]:
        extents = self._extents
        bright = [index for index in curved if not _is_faint(finishes[index])]
        probes = []
        for index in bright[: OWN_PROBES["still" if is_still else "moving"]]:
            radius = float(extents.halves[index].mean())
            size = 512 if is_still and len(bright) <= 4 else 256
            if self._is_thrifty and not is_still:
                size //= 2
            is_rough = "roughness" in finishes[index].parameters or is_still or not self._is_thrifty
            probes.append(Probe(extents.center(index), radius, size, serves_rough=is_rough))
            self.of_item[index] = probes[-1]
            if finishes[index].model == "GLASS" and self._is_solid_lens(index):
                self.lenses.add(index)
        rest = [index for index in curved if self.of_item[index] is self.sky]
        if rest or len(probes) > 1:
            self.shared = Probe(lift(extents.centers[rest or curved].mean(axis=0)), 0)
            self.of_item |= dict.fromkeys(rest, self.shared)
            probes.insert(0, self.shared)
        return probes

    def _is_solid_lens(self, index: int) -> bool:
        """Round glass bends what is behind it. A case with something inside must stay clear."""
        extents = self._extents
        item = extents.stage.items[index]
        if item.solid and len(item.solid.mesh.faces) < 100:
            return False
        inward = np.linalg.pinv(extents.matrices[index, :3, :3])
        offsets = (extents.centers[~extents.is_endless] - extents.centers[index]) @ inward.T
        return int((np.abs(offsets) < 0.8 * extents.mesh_halves[index]).all(axis=1).sum()) <= 1

    def _thin_axis(self, index: int) -> int | None:
        item, halves = self._extents.stage.items[index], self._extents.halves[index]
        if item.is_plane:
            return 1
        axis, shape = int(halves.argmin()), item.object.shape
        is_slab = isinstance(shape, Box | Rectangle) or (isinstance(shape, Cylinder) and axis == 1)
        if not (is_slab or isinstance(shape, Mesh)):
            return None
        thinness = 0.15 if is_slab else 1e-3
        return axis if halves[axis] < thinness * np.median(halves) else None

    def _mirror(self, index: int, axis: int) -> FlatMirror:
        extents = self._extents
        matrix = extents.stage.items[index].render_from_mesh
        across, u, v = (matrices.move_vector(matrix, e) for e in np.roll(np.eye(3), -axis, axis=0))
        normal = maths.normalize(maths.cross(u, v))
        half = abs(maths.dot(across, normal)) * extents.mesh_halves[index, axis]
        margin = 1e-5 * extents.stage.reach
        return FlatMirror(views.mirrored(normal, extents.center(index), half, margin))


def _is_faint(finish: Finish) -> bool:
    return "reflectivity" in finish.parameters and (finish.fixed("reflectivity") or 1) < 0.15
