"""All that is decided about a space before any pass is declared.

A render scene goes in. Out come its lamps, shadow maps, mirrors and probes, the inputs on
which its picture depends, and the range of depths that suits it.
"""

import numpy as np

from enfilade.arrays import Array, length
from enfilade.extract.render_scene import RenderScene
from enfilade.live.area_lights import area_lights
from enfilade.live.contact_shadows import contact_views
from enfilade.live.extents import Extents, names_in
from enfilade.live.lighting import lighting_for
from enfilade.live.plane_shadows import plane_shadows
from enfilade.live.reflections import Reflections
from enfilade.live.shadows import Shadows
from enfilade.live.targets import RenderTargets
from enfilade.maths.expression import lift
from enfilade.shading.fields import Fields
from enfilade.shading.lights import lamps
from enfilade.shading.materials import Materials
from enfilade.spaces.projection import RenderSpace


class Plan:
    def __init__(self, scene: RenderScene, targets: RenderTargets) -> None:
        self.scene, self.targets = scene, targets
        self.extents = extents = Extents(scene)
        self.materials = Materials(scene)
        self.fields = Fields(scene.parts, scene.start)
        self.area_lights = area_lights(extents, self.materials)
        self.lamps = [*self.area_lights.values(), *lamps(scene)]
        self.planes = list(plane_shadows(extents, self.materials))
        self.changes = self._inputs_that_show()

        is_still = not self.changes & {"time", "visitor"}
        self.shadows = Shadows(extents, self.lamps, self._casters(), targets)
        catchers = [
            n for n, use in enumerate(self.materials.uses) if use.material.is_shadow_catcher
        ]
        self.contact_views = contact_views(extents, catchers, self.shadows.casters)
        # Things that reflect the sky also reflect the shadow on an endless catcher.
        self.ground = next((n for n in self.contact_views if scene.items[n].is_plane), None)
        self.reflections = Reflections(extents, self.materials, is_still, targets)
        pairs = zip(self.materials.uses, self.shadows.casters, strict=True)
        are_partial = any(casts and use.material.is_see_through for use, casts in pairs)
        lighting = lighting_for(self.lamps, self.shadows, len(self.planes), are_partial)
        self.lamp_order, self.lighting_code = lighting

        # The near plane is no nearer than it must be, since that costs precision in depth.
        eye, scale, frame = scene.eye, scene.view_scale, scene.frame
        # A large thing, such as all of a room's trim, may have its centre anywhere.
        distances = np.maximum(length(extents.centers - eye), length(extents.halves) / 2)
        nearest = distances[~extents.is_endless].min(initial=scale)
        near = max(float(nearest), scale / 100) / 200
        center, radius = extents.ball_around(np.ones(len(scene.items), bool))
        far = 64 * scale + 2 * (float(length(center - eye)) + radius)
        largest = length(np.abs(extents.centers) + extents.halves)[~extents.is_endless]
        self.blur_distance = 0.25 * min(scale, 4 * radius)  # see `wgsl/transmission.wgsl`
        rounding = 4e-7 * float(largest.max(initial=0))  # a few of float32's smallest steps
        self.space = RenderSpace(frame.origin, frame.unit, near, far, rounding)
        # The camera's target may be any distance ahead, so the scene's size has a say in the pace.
        self.pace = 0.45 * frame.unit * float(np.clip(scale, radius / 30, 4 * radius))

    def _inputs_that_show(self) -> frozenset[str]:
        material_instances = {use.material for use in self.materials.uses}
        return names_in(
            self.scene.ambient,
            *(self.scene.baked_light().layer_weights if self.scene.baked_light else ()),
            self.scene.background,
            self.scene.reflected_background,
            lift(self.scene.fog.distance if self.scene.fog else 0),
            *(value for item in self.scene.items for value in item.motions),
            *(row for lamp in self.lamps for row in lamp.rows()),
            *(value for material in material_instances for value in material.parameters.values()),
        )

    def _casters(self) -> Array:
        """Which items are drawn into shadow maps."""
        uses = self.materials.uses
        casters = np.array([item.object.shadows for item in self.scene.items], bool)
        casters &= ~self.extents.is_inverted_hull
        casters &= np.array([use.material.model != "SHADOW_CATCHER" for use in uses], bool)
        casters[[index for index, *_ in self.planes]] = False
        # A lone emitter casts no shadow in its own light, and need not widen its map.
        casters[list(self.area_lights)] &= len(self.lamps) > 1
        return casters
