"""Which shadow maps each lamp gets: the views from which `live` draws the depth of the casters.

A sun gets *cascades*, orthographic maps of growing size round the visitor, and last one round all
the casters. A spot light, or a lamp that is well outside the casters, gets one perspective map. Any
other lamp gets a cube map. From the lamps and the items' bounds come those views, their resolution,
and which items can receive a shadow at all. `wgsl/shadows.wgsl` reads the maps.
"""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from enfilade import maths
from enfilade.arrays import Array, length
from enfilade.live import views
from enfilade.live.extents import ROOM, Extents, names_in
from enfilade.live.targets import RenderTargets
from enfilade.live.views import Viewpoint
from enfilade.maths.expression import Expr, Scalar, lift
from enfilade.maths.values import symbol, visitor
from enfilade.shading.lights import SUN, Lamp

MAX_LAYERS = 250  # WebGPU allows a texture 256
ANCHOR = symbol("@anchor", 3)  # the centre of the near cascades

_MAX_TRACKED = 4  # casters that fly out of all bounds, and so get a map that moves with them
_TRACKED_RADIUS = 6.4  # that such a map covers, in sizes of the view
_DEPTH = 4000  # of a sun's maps among such casters, in sizes of the view: float32 allows it
_CUBE_TAN = 1.15  # each face sees a little past its edges, so that filtering needs no second face
_MAX_PAIRS = 100_000  # of a caster and an item, that are worth testing for a shadow
_WIDEST_SPOT = np.radians(62)  # half the angle of a cone that one map can serve


@dataclass(frozen=True, eq=False)
class Shadow:
    """A lamp's maps: the six faces of a cube, or cascades from fine to coarse."""

    maps: tuple[Viewpoint, ...]
    is_cube: bool = False
    first_layer: int = 0  # in the texture array that holds all the lamps' maps


class Shadows:
    """`casters` marks the items that cast shadows."""

    def __init__(
        self, extents: Extents, lamps: Sequence[Lamp], casters: Array, targets: RenderTargets
    ) -> None:
        self._extents, self.casters, is_low_quality = extents, casters, targets.is_low_quality
        scene = extents.scene
        self._view_scale = scene.view_scale
        self._casting = [scene.items[index] for index in np.flatnonzero(casters)]
        self.input_names = names_in(*(value for item in self._casting for value in item.motions))
        self.is_indoors = extents.surround_the_eye(casters)
        # These inputs have no range, so nothing bounds what depends on them.
        self._unlimited = {"visitor", *(s.name for s in scene.settings if not s.is_slider)}
        self._bound_casters()

        # The near cascades follow the visitor in steps, and are redrawn only at a step.
        step = scene.view_scale / 4
        self.anchor = maths.round(scene.frame.inward(visitor) / step) * step

        # Give the lamps their maps, the strongest first, while there are layers left.
        self.of_lamp: dict[int, Shadow] = {}
        self.layers = 0
        wanted = [index for index, lamp in enumerate(lamps) if lamp.shadows and casters.any()]
        strengths = extents.over_time([lamps[i].color for i in wanted]).sum(axis=2).max(axis=0)
        for index in (wanted[rank] for rank in np.argsort(-strengths, kind="stable")):
            lamp = lamps[index]
            shadow = self._cascades(lamp) if lamp.kind == SUN else self._perspective_maps(lamp)
            if self.layers + len(shadow.maps) <= MAX_LAYERS:
                self.of_lamp[index] = replace(shadow, first_layer=self.layers)
                self.layers += len(shadow.maps)

        self.size = min(self._resolution(is_low_quality), targets.largest_map)
        # A side of the coarse grid in which soft shadows search for blockers.
        self.edge_cells = 64 if is_low_quality and self.size == 512 else 128
        self.has_one_tap = is_low_quality and self.size > 512
        self.receivers = self._receivers([lamps[index] for index in self.of_lamp])

    def _bound_casters(self) -> None:
        """Find a bounding sphere of the casters, and one for each of the largest that leave it."""
        extents = self._extents
        self._center, self._radius = extents.ball_around(self.casters)
        moves_freely = bool(self.input_names & self._unlimited)
        has_no_bound = moves_freely or any(item.part and item.is_endless for item in self._casting)
        if has_no_bound:
            self._radius += ROOM * self._view_scale

        leaving = np.flatnonzero(self.casters & extents.is_runaway & ~extents.is_endless)
        sizes = length(extents.halves[leaving])
        radii = np.maximum(_TRACKED_RADIUS * self._view_scale, 2 * sizes).tolist()
        largest = np.argsort(-sizes, kind="stable")[:_MAX_TRACKED]
        self._tracked = [(extents.center(leaving[n]), radii[n]) for n in largest]
        self._may_stray = any(item.object.shape.may_stray for item in self._casting)
        self._is_bounded = not (has_no_bound or self._may_stray) and len(leaving) <= _MAX_TRACKED
        self._may_leave = moves_freely or self._may_stray or len(leaving) > 0

    def _resolution(self, is_low_quality: bool) -> int:
        """Maps that are few, seldom drawn, and need no marching can afford more texels."""
        maps = [view for shadow in self.of_lamp.values() for view in shadow.maps]
        changes = self.input_names | names_in(*(cell for view in maps for cell in view.cells()))
        are_redrawn = bool(changes & {"time", "visitor"})
        if self.layers > 60 or (is_low_quality and are_redrawn):
            return 512
        has_fields = any(item.part for item in self._casting)
        return 1024 if self.layers > 8 or are_redrawn or has_fields else 2048

    def _receivers(self, lamps: Sequence[Lamp]) -> Array:
        """Which items a shadow may fall on. Under suns that stand still, many need no lookup."""
        extents, casters, items = self._extents, self.casters, self._extents.scene.items
        are_fixed = all(
            lamp.kind == SUN and lamp.direction.is_constant and lamp.radius.is_constant
            for lamp in lamps
        )
        stay = self._is_bounded and not self._may_leave and not (casters & extents.is_endless).any()
        if not (are_fixed and stay) or len(items) * casters.sum() > _MAX_PAIRS:
            return np.ones(len(items), bool)

        move_freely = [bool(names_in(*item.motions) & self._unlimited) for item in items]
        receivers = np.array(move_freely, bool) | extents.is_endless
        # Sweep each caster's AABB along the light, and find by the slab test which others it meets.
        boxes = extents.swept_boxes
        low = boxes[:, None, 0] - boxes[None, casters, 1]
        high = boxes[:, None, 1] - boxes[None, casters, 0]
        for lamp in lamps:
            spread = float(lamp.radius) + 0.02
            rates = np.append(-lamp.direction.data - spread, lamp.direction.data - spread)
            with np.errstate(all="ignore"):
                times = np.dstack([-low, high]) / rates
            enters = np.where(rates < 0, times, 0).max(axis=2).clip(0)
            leaves = np.where(rates >= 0, np.nan_to_num(times, nan=np.inf), np.inf).min(axis=2)
            receivers |= (enters <= leaves).any(axis=1)
        return receivers

    def _cascades(self, sun: Lamp) -> Shadow:
        axes = views.axes_along(sun.direction)
        depth = max(6 * self._radius, _DEPTH * self._view_scale if self._may_leave else 0)

        def cascade(center: Expr, radius: float) -> Viewpoint:
            start = (center if self._may_leave else self._center) - depth / 2 * sun.direction
            half = radius * (1.05 + sun.radius)
            # Snapping to whole texels keeps the shadows' edges from shimmering as it moves.
            for axis in axes[:2]:
                center -= axis * (maths.dot(axis, center) % (half / 256))
            # These four are a `ShadowMapScale`; see `wgsl/shadow_map_scale.wgsl`.
            penumbra_per_depth = sun.radius * depth / (2 * half)
            max_penumbra = maths.min(sun.radius * radius / half, 0.15)
            reference_depth = maths.dot(center - start, sun.direction) / depth
            scale = (penumbra_per_depth, max_penumbra, 2 * half, reference_depth)
            return replace(views.parallel(center, axes, half, start, depth), scale=scale)

        radii = [1.6 * self._view_scale * 4**level for level in range(3)]
        maps = [cascade(ANCHOR, r) for r in radii if self._tracked or 1.5 * r < self._radius]
        maps[2:2] = [cascade(*sphere) for sphere in self._tracked]  # after the two that are as fine
        maps.append(cascade(lift(self._center), self._radius))
        if self._may_stray:  # a simulation may go anywhere, so a coarse map covers all that is near
            maps.append(cascade(ANCHOR, 2 * self._radius + _TRACKED_RADIUS * self._view_scale))
        return Shadow(tuple(maps))

    def _perspective_maps(self, lamp: Lamp) -> Shadow:
        def frustum(axes: tuple[Expr, ...], tan: Scalar, near: Scalar, blur: float) -> Viewpoint:
            """`tan` is that of half the field of view, and `blur` the widest penumbra."""
            scale = (lamp.radius / (2 * tan * near), blur, 2 * tan, 1)
            return replace(views.perspective(lamp.position, axes, tan, near), scale=scale)

        def frustum_round(center: Expr, radius: float) -> Viewpoint:
            towards = center - lamp.position
            distance = maths.max(maths.length(towards), 1.2 * radius)
            tan = radius * (1.05 + lamp.radius / distance) / maths.sqrt(distance**2 - radius**2)
            axes = views.axes_along(maths.normalize(towards))
            return frustum(axes, tan, (distance - radius) / 4, 0.15)

        # How near the lamp ever comes to the casters' centre, in radii of their bounding sphere.
        positions = self._extents.over_time([lamp.position])[:, 0, :3]
        clearance = length(positions - self._center).min() / self._radius
        moves_freely = names_in(lamp.position) & self._unlimited
        is_outside = clearance > 1.3 and self._is_bounded and not moves_freely
        near = min(self._view_scale, self._radius) / 100

        # A spot light's map covers its cone, unless the casters fill only a part of that.
        if lamp.half_angle is not None:
            half_angle = self._extents.over_time([lamp.half_angle])[:, 0, 0].max()
            is_wider_than_casters = is_outside and clearance * np.sin(half_angle) > 1
            if half_angle < _WIDEST_SPOT and not is_wider_than_casters:
                axes = views.axes_along(lamp.direction)
                return Shadow((frustum(axes, 1.1 * maths.tan(lamp.half_angle), near, 0.08),))
        # From well outside the casters, one map aimed at them is sharper than a cube.
        if is_outside:
            spheres = [*self._tracked, (lift(self._center), self._radius)]
            return Shadow(tuple(frustum_round(*sphere) for sphere in spheres))
        faces = [tuple(map(lift, axes)) for axes in views.CUBE_FACES]
        return Shadow(tuple(frustum(axes, _CUBE_TAN, near, 0.06) for axes in faces), is_cube=True)
