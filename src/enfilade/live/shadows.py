"""Shadow maps: pictures of depth from each lamp. What is deeper than the picture is in shadow."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from enfilade import maths
from enfilade.arrays import Array, length
from enfilade.live import views
from enfilade.live.extents import ROOM, Extents, names_in
from enfilade.live.views import Viewpoint
from enfilade.maths.expression import Expr, Scalar, lift
from enfilade.maths.values import symbol, visitor
from enfilade.shading.lights import SUN, Lamp

MOST_LAYERS = 250  # WebGPU allows a texture 256
ANCHOR = symbol("@anchor", 3)

_MOST_FOLLOWED = 4  # runaways that get maps to themselves
_ESCORT = 6.4  # the radius that such a map covers, in sizes of the view
_DEPTH = 4000  # of the sun's maps among things that roam, in sizes of the view: float32 allows it
_CUBE_TAN = 1.15  # each face sees a little past its edges, so that blurring needs no second face
_MOST_PAIRS = 100_000  # of a caster and an item, that are worth testing for a shadow
_WIDEST_SPOT = np.radians(62)  # half the angle of a cone that one map can serve


@dataclass(frozen=True, eq=False)
class Shadow:
    """A lamp's maps: a cube of six, or a series in which the first that holds a point serves."""

    maps: tuple[Viewpoint, ...]
    is_cube: bool = False
    first_layer: int = 0


class Shadows:
    def __init__(
        self,
        extents: Extents,
        lamps: Sequence[Lamp],
        casters: Array,
        is_low_quality: bool,
        largest: int,
    ) -> None:
        self._extents = extents
        render_scene = extents.render_scene
        self._center, self._radius = extents.ball_around(casters)
        self.is_indoors = extents.surround_the_eye(casters)
        casting = [item for item, casts in zip(render_scene.items, casters, strict=True) if casts]
        self.watches = names_in(*(value for item in casting for value in item.motions))
        # No ball fits round an endless field, or round what follows the visitor or a variable.
        self._untamed = {"visitor", *(s.name for s in render_scene.settings if not s.is_slider)}
        has_endless_field = any(item.part and item.is_endless for item in casting)
        is_wild = has_endless_field or bool(self.watches & self._untamed)
        if is_wild:
            self._radius += ROOM * render_scene.view_scale
        # Nor does one fit round a runaway. The largest of those take maps along with them.
        runaways = np.flatnonzero(casters & extents.is_runaway & ~extents.is_endless)
        sizes = length(extents.halves[runaways])
        self._followed = [
            (
                extents.center(runaways[n]),
                max(_ESCORT * render_scene.view_scale, 2 * float(sizes[n])),
            )
            for n in np.argsort(-sizes, kind="stable")[:_MOST_FOLLOWED]
        ]
        self._is_bounded = not is_wild and len(runaways) <= _MOST_FOLLOWED
        self._roam = bool(len(runaways) or self.watches & self._untamed)

        # The nearer maps of the sun follow the visitor in steps, and are redrawn only at a step.
        step = render_scene.view_scale / 4
        self.anchor = maths.round(render_scene.frame.inward(visitor) / step) * step

        self.of_lamp: dict[int, Shadow] = {}
        self.layers = 0
        wanted = [index for index, lamp in enumerate(lamps) if lamp.shadows and casters.any()]
        strengths = extents.over_time([lamps[i].color for i in wanted]).sum(axis=2).max(axis=0)
        for index in (wanted[place] for place in np.argsort(-strengths, kind="stable")):
            lamp = lamps[index]
            shadow = self._sun(lamp) if lamp.kind == SUN else self._lamp(lamp)
            if self.layers + len(shadow.maps) <= MOST_LAYERS:
                self.of_lamp[index] = replace(shadow, first_layer=self.layers)
                self.layers += len(shadow.maps)

        maps = [view for shadow in self.of_lamp.values() for view in shadow.maps]
        changes = self.watches | names_in(*(cell for view in maps for cell in view.cells()))
        self.follow_visitor = ANCHOR.data.name in changes
        # Maps that are seldom drawn, and need no marching, can afford more pixels.
        are_redrawn = bool(changes & {"time", "visitor"})
        if self.layers > 60 or (is_low_quality and are_redrawn):
            self.size = 512
        elif self.layers > 8 or are_redrawn or any(item.part for item in casting):
            self.size = 1024
        else:
            self.size = 2048
        self.size = min(self.size, largest)
        # A side, of the coarse map of edges that goes with a soft shadow.
        self.edge_cells = 64 if is_low_quality and self.size == 512 else 128
        self.casters = casters
        self.receivers = self._receivers([lamps[index] for index in self.of_lamp])

    def _receivers(self, lamps: Sequence[Lamp]) -> Array:
        """Which items a shadow may fall on. Under suns that stand still, many need no lookup."""
        extents, items = self._extents, self._extents.render_scene.items
        boxes, casters = extents.swept_boxes(), self.casters
        are_fixed = all(
            lamp.kind == SUN and lamp.direction.is_constant and lamp.radius.is_constant
            for lamp in lamps
        )
        roams = np.array([bool(names_in(*item.motions) & self._untamed) for item in items], bool)
        is_known = self._is_bounded and not self._roam and not (casters & extents.is_endless).any()
        if not (are_fixed and is_known) or len(items) * casters.sum() > _MOST_PAIRS:
            return np.ones(len(items), bool)

        receivers = roams | extents.is_endless
        # A caster's box slides along the light. For how long does it overlap each other box?
        low = boxes[:, None, 0] - boxes[None, casters, 1]
        high = boxes[:, None, 1] - boxes[None, casters, 0]
        for lamp in lamps:
            spread = float(lamp.radius) + 0.02
            slowest, fastest = lamp.direction.data - spread, lamp.direction.data + spread
            with np.errstate(all="ignore"):
                limits, rates = np.dstack([-low, high]), np.append(-fastest, slowest)
                times = limits / rates
            first = np.where(rates < 0, times, 0).max(axis=2).clip(0)
            last = np.where(rates >= 0, np.nan_to_num(times, nan=np.inf), np.inf).min(axis=2)
            receivers |= (first <= last).any(axis=1)
        return receivers

    def _sun(self, lamp: Lamp) -> Shadow:
        axes = views.axes_along(lamp.direction)
        reach = self._extents.render_scene.view_scale
        depth = max(6 * self._radius, _DEPTH * reach if self._roam else 0)

        def beam(center: Expr, radius: float) -> Viewpoint:
            start = (center if self._roam else self._center) - depth / 2 * lamp.direction
            half = radius * (1.05 + lamp.radius)
            # Moving by whole texels keeps the shadows' edges from crawling.
            for axis in axes[:2]:
                center -= axis * (maths.dot(axis, center) % (half / 256))
            widest = maths.min(lamp.radius * radius / half, 0.15)
            middle = maths.dot(center - start, lamp.direction) / depth
            lens = (lamp.radius * depth / (2 * half), widest, 2 * half, middle)
            return replace(views.parallel(center, axes, half, start, depth), lens=lens)

        nearer = [1.6 * reach * 4**step for step in range(3)]
        maps = [beam(ANCHOR, r) for r in nearer if self._followed or 1.5 * r < self._radius]
        maps[2:2] = [beam(*ball) for ball in self._followed]  # after the two that are as sharp
        return Shadow((*maps, beam(lift(self._center), self._radius)))

    def _lamp(self, lamp: Lamp) -> Shadow:
        def view(
            axes: tuple[Expr, ...], tan_half: Scalar, near: Scalar, widest: float
        ) -> Viewpoint:
            lens = (lamp.radius / (2 * tan_half * near), widest, 2 * tan_half, 1)
            return replace(views.perspective(lamp.position, axes, tan_half, near), lens=lens)

        # From well outside all that casts shadows, one map aimed at it is sharper than a cube.
        places = self._extents.over_time([lamp.position])[:, 0, :3]
        clearance = length(places - self._center).min() / self._radius
        roams = names_in(lamp.position) & self._untamed
        is_outside = clearance > 1.3 and self._is_bounded and not roams
        near = min(self._extents.render_scene.view_scale, self._radius) / 100
        if lamp.half_angle is not None:
            half_angle = self._extents.over_time([lamp.half_angle])[:, 0, 0].max()
            is_wider_than_casters = is_outside and clearance * np.sin(half_angle) > 1
            if half_angle < _WIDEST_SPOT and not is_wider_than_casters:
                axes = views.axes_along(lamp.direction)
                return Shadow((view(axes, 1.1 * maths.tan(lamp.half_angle), near, 0.08),))

        def aimed(center: Expr, radius: float) -> Viewpoint:
            towards = center - lamp.position
            distance = maths.max(maths.length(towards), 1.2 * radius)
            half = radius * (1.05 + lamp.radius / distance)
            tan_half = half / maths.sqrt(distance**2 - radius**2)
            axes = views.axes_along(maths.normalize(towards))
            return view(axes, tan_half, (distance - radius) / 4, 0.15)

        if is_outside:
            balls = [*self._followed, (lift(self._center), self._radius)]
            return Shadow(tuple(aimed(*ball) for ball in balls))
        faces = [tuple(map(lift, axes)) for axes in views.CUBE_FACES]
        return Shadow(tuple(view(axes, _CUBE_TAN, near, 0.06) for axes in faces), is_cube=True)
