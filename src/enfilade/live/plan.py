"""All that is decided about a stage before any pass is laid down."""

import numpy as np

from enfilade.arrays import Array, length
from enfilade.live.batches import Batches
from enfilade.live.extents import Extents, names_in
from enfilade.live.lighting import lighting_for
from enfilade.live.panels import panels
from enfilade.live.planes import plane_shadows
from enfilade.live.reflections import Reflections
from enfilade.live.shadows import Shadows
from enfilade.scene.stage import Stage
from enfilade.shading.fields import Fields
from enfilade.shading.lights import lamps
from enfilade.shading.materials import Materials


class Plan:
    def __init__(self, stage: Stage, is_thrifty: bool, largest_map: int) -> None:
        self.stage, self.is_thrifty, self.largest_map = stage, is_thrifty, largest_map
        self.extents = extents = Extents(stage)
        self.materials, self.fields = Materials(stage), Fields(stage.parts, stage.start)
        self.panels = panels(extents, self.materials)
        self.lamps = [*self.panels.values(), *lamps(stage)]
        self.planes = list(plane_shadows(extents, self.materials))
        self.changes = self._inputs_that_show()

        casters = self._casters()
        is_still = not self.changes & {"time", "visitor"}
        self.shadows = Shadows(extents, self.lamps, casters, is_thrifty, largest_map)
        self.reflections = Reflections(extents, self.materials, is_still, is_thrifty)
        self.batches = Batches(
            extents, self.materials, self.fields, self.reflections, self.panels, self.shadows
        )
        are_partial = any(b.casts_shadows and b.use.finish.is_see_through for b in self.batches.all)
        self.lighting = lighting_for(self.lamps, self.shadows, len(self.planes), are_partial)

        # The near plane is no nearer than it must be, since that costs precision in depth.
        nearest = length(extents.centers[~extents.is_endless] - stage.eye).min(initial=stage.reach)
        self.near = max(float(nearest), stage.reach / 100) / 200
        center, radius = extents.ball_around(np.ones(len(stage.items), bool))
        self.far = 64 * stage.reach + 2 * (float(length(center - stage.eye)) + radius)
        largest = length(np.abs(extents.centers) + extents.halves)[~extents.is_endless]
        self.rounding = 4e-7 * float(largest.max(initial=0))  # a few of float32's smallest steps
        # The camera's target may be any distance ahead, so the scene's size has a say in the pace.
        self.pace = 0.45 * stage.frame.unit * float(np.clip(stage.reach, radius / 30, 4 * radius))

    def _inputs_that_show(self) -> frozenset[str]:
        finishes = {use.finish for use in self.materials.uses}
        return names_in(
            self.stage.ambient,
            self.stage.background,
            *(value for item in self.stage.items for value in item.motions),
            *(row for lamp in self.lamps for row in lamp.rows()),
            *(value for finish in finishes for value in finish.parameters.values()),
        )

    def _casters(self) -> Array:
        """Which items are drawn into shadow maps."""
        casters = np.array([item.object.shadows for item in self.stage.items], bool)
        casters[[index for index, *_ in self.planes]] = False
        # A lone glowing object casts no shadow in its own light, and need not widen its map.
        casters[list(self.panels)] &= len(self.lamps) > 1
        return casters
