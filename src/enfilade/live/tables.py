"""The layout of the animated table: where instances, lamps, planes and the passes' views are.

A plan goes in. Out come the table, and the bindings by which shaders find each part of it.
"""

from collections.abc import Sequence

from enfilade.arrays import length
from enfilade.gpu.descriptors import Resource, Slice
from enfilade.live import views
from enfilade.live.animation import AnimatedTable
from enfilade.live.plan import Plan
from enfilade.live.program import GraphCommand, Upload
from enfilade.live.reflections import Reflector
from enfilade.live.views import ROWS_PER_VIEW, Viewpoint
from enfilade.maths.matrices import IDENTITY
from enfilade.maths.table import Layout, Table
from enfilade.shading.baked_light import baked_light_bindings
from enfilade.shading.geometry import local_rows
from enfilade.shading.inputs import Inputs, panorama
from enfilade.shading.lights import ROWS_PER_LAMP
from enfilade.shading.rows import texture_of

ROWS_PER_ITEM = 6  # as in `wgsl/instances.wgsl`
_FAR = 100  # times the size of the view: from there on, float32's steps may begin to show


class Tables:
    def __init__(self, plan: Plan, inputs: Inputs) -> None:
        layout = Layout()
        for item in plan.scene.items:
            layout.add(item.render_from_mesh, *local_rows(item))
        if any(item.copies for item in plan.scene.items):  # see `wgsl/copies.wgsl`
            originals = (item.original if item.copies else None for item in plan.scene.items)
            layout.add(*(each.render_from_mesh if each else IDENTITY for each in originals))

        first_lamp = layout.align(ROWS_PER_VIEW)
        for index in plan.lamp_order:
            shadow = plan.shadows.of_lamp.get(index)
            layout.add(*plan.lamps[index].rows(shadow.first_layer if shadow else 0))

        first_plane = layout.align(ROWS_PER_VIEW)
        for _, *rows in plan.planes:
            layout.add(*rows)

        first_occluder = layout.align(ROWS_PER_VIEW)
        layout.add(*plan.scene.moving_balls)

        self._first_map = layout.align(ROWS_PER_VIEW)
        for shadow in plan.shadows.of_lamp.values():
            for layer, view in enumerate(shadow.maps, shadow.first_layer):
                view.add_to(layout, layer)

        self._first_views: dict[Reflector | Viewpoint, int] = {}
        for view in plan.contact_views.values():
            self._first_views[view] = view.add_to(layout, layer=0)
        for mirror in plan.reflections.mirrors:
            self._first_views[mirror] = mirror.view.add_to(layout)
        for probe in (plan.reflections.sky, *plan.reflections.probes):
            self._first_views[probe] = layout.align(ROWS_PER_VIEW)
            for axes in views.CUBE_FACES:
                face = views.perspective(probe.center, axes, 1, plan.space.near)
                face.add_to(layout, radius=probe.radius)

        self.table = Table.of(layout.cells)
        animated = AnimatedTable(self.table, inputs)
        self._buffer = buffer = animated.buffer

        # Far from the origin, float32 would round a position away before the camera's is
        # subtracted from it. There the host fills the table in, in float64.
        is_far = length(plan.space.origin) > _FAR * plan.scene.view_scale * plan.space.unit
        on_host: Sequence[GraphCommand] = Upload(self.table, buffer), animated.copy
        self.commands = on_host if is_far else animated.commands()
        self.bindings: dict[str, Resource] = {
            **panorama(plan.scene),
            **baked_light_bindings(plan.scene),
            "inputs": inputs.buffer,
            "table": animated.rows,
            "material_rows": texture_of(plan.materials.rows),
            "field_rows": texture_of(plan.fields.rows),
            "lamps": Slice(buffer, 16 * first_lamp, 16 * ROWS_PER_LAMP * max(len(plan.lamps), 1)),
            "planes": Slice(buffer, 16 * first_plane, 32 * max(len(plan.planes), 1)),
            "occluders": Slice(
                buffer, 16 * first_occluder, 16 * max(len(plan.scene.moving_balls), 1)
            ),
            "maps": views.bound(buffer, self._first_map, max(plan.shadows.layers, 1)),
        }

    def shadow_view(self, layer: int) -> Slice:
        return views.bound(self._buffer, self._first_map + layer * ROWS_PER_VIEW)

    def view_of(self, viewer: Reflector | Viewpoint, face: int = 0) -> Slice:
        return views.bound(self._buffer, self._first_views[viewer] + face * ROWS_PER_VIEW)
