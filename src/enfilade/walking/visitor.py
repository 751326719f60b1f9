"""The visitor: a kinematic character controller that walks or flies through a portal graph.

In go a wished-for velocity and the length of a frame; out comes the `view`. Time is cut into short
ticks. In each, gravity is integrated, and the step is taken in parts that are too short to tunnel
through anything. The `Capsule` slides each part along what is in the way, and a part that enters
a portal link goes on from its exit, turned and scaled with the visitor.
"""

from dataclasses import dataclass, replace

import numpy as np

from enfilade.arrays import Array, length, transformed, unit
from enfilade.building.doors import REVEAL
from enfilade.building.room import EYE_HEIGHT
from enfilade.maths.tape import Values
from enfilade.scene.camera import Pose
from enfilade.spaces.portal_links import ON_PLANE, PortalLink
from enfilade.spaces.traversal import Traversal
from enfilade.walking import steering
from enfilade.walking.capsule import HIGHEST_STEP, RADIUS, Capsule, can_emerge

GRAVITY = 9.81
TERMINAL_SPEED = 25.0
SCALES = (1e-3, 1e3)  # that portals can shrink and grow the visitor to
_TICK, _MAX_TICKS, _MAX_SUBSTEPS = 0.05, 20, 100
_RIGHTING, _SETTLING = 5.0, 12.0  # a second: how fast a tilt, and a step's height, die away
_LEAP = (2 * GRAVITY * 1.0) ** 0.5  # the speed to rise 1 m out of a floor, with time to step aside
_AROUND = 3.0  # how far off surfaces are looked for


@dataclass(frozen=True, eq=False)
class _Nearby:
    """The broad phase: the still triangles round an eye, which serve until it has gone some way."""

    space: int
    scale: float
    eye: Array
    triangles: Array


class Visitor:
    """With `is_solid`, surfaces stop the visitor in flight as well as on foot.

    The first pose's `up` stays the visitor's, and gravity pulls against it.
    """

    def __init__(self, graph: Traversal, pose: Pose, *, is_flying: bool, is_solid: bool) -> None:
        self.graph, self.is_flying, self.is_solid = graph, is_flying, is_solid
        self.pose = steering.upright(pose)
        self.roll = 0.0  # radians by which the view is tilted from `pose`
        self.velocity = np.zeros(3)  # of falling, apart from the visitor's own steps
        size = graph.room_size(pose.space)
        self.scale = pose.scale * (1.0 if size is None else min(0.6 * size[1] / EYE_HEIGHT, 1))
        self._bottoms: dict[int, float] = {}
        self._nearby: _Nearby | None = None
        self._last_links: dict[int, PortalLink] = {}

    @property
    def view(self) -> Pose:
        if not self.roll:
            return self.pose
        right, up, _ = self.pose.axes()
        return replace(self.pose, up=np.cos(self.roll) * up + np.sin(self.roll) * right)

    def advance(self, pace: Array, seconds: float, values: Values) -> None:
        """`pace` is in metres a second to the right, up and ahead, for one of the usual size."""
        self.wait(values)
        ticks = min(int(seconds / _TICK) + 1, _MAX_TICKS)
        if not self.is_flying:
            pace = pace * (1, 0, 1)
        for _ in range(ticks):
            self._tick(pace * self.scale, seconds / ticks)

    def wait(self, values: Values) -> None:
        """Let the scene move on to these values. A portal that sweeps over one is crossed too."""
        self._values = values
        eye, last = self.pose.position, self._last_links
        links = self.graph.links(self.pose.space, values)
        self._last_links = {link.number: link for link in links}
        for link in links:
            if (old := last.get(link.number, link)) is not link and not link.faces(eye):
                # As the link sees it, the eye has taken a step.
                start = link.center + link.rotation @ old.to_local(eye)
                step = eye - start
                is_smooth = length(step) < link.half.min() and old.normal @ link.normal > 0.9
                if is_smooth and (t := link.intersect(start, step)) < 1:
                    if self._cross(link, start + t * step):
                        self._move(link.exit_from_entry[:3, :3] @ step * (1 - t))
                    return

    def glide(self, pose: Pose, values: Values) -> None:
        """Go straight to a pose, as in an orbit: through walls, but into any portal on the way."""
        self._values = values
        step = pose.position - self.pose.position
        self.pose = pose.shifted(-step)
        for _ in range(_MAX_SUBSTEPS):
            t, link = self._first_entered(step)
            if not (link and self._cross(link, self.pose.position + t * step)):
                break
            step = link.exit_from_entry[:3, :3] @ step * (1 - t)
        self.pose = self.pose.shifted(step)

    def _tick(self, pace: Array, seconds: float) -> None:
        self.roll *= np.exp(-_RIGHTING * seconds) if abs(self.roll) > 1e-3 else 0.0
        step = steering.walked(self.pose, *pace * seconds).position - self.pose.position
        if self.is_flying:
            self.velocity = np.zeros(3)
        else:
            step = step + self._fall(seconds)
        self._move(step)

    def _fall(self, seconds: float) -> Array:
        """The step that gravity adds in a tick, or the one that keeps the feet on the ground."""
        eye, up, standing = self.pose.position, self.pose.up, EYE_HEIGHT * self.scale
        ground = self._capsule().ground_distance(eye)
        # Where nothing is below, an unseen floor is: as low as the lowest thing.
        unseen = eye @ up - self._bottom()
        above = np.inf if ground is None else min(ground, unseen) - standing
        # One who stands follows the ground down a step; one who falls must reach it.
        before = float(self.velocity @ up)
        level = self.velocity - before * up
        is_standing = abs(before) < 1e-12 * self.scale
        slack = HIGHEST_STEP * self.scale if is_standing else 1e-6
        if (is_standing or before < 0) and above < slack:
            decay = np.exp(-_SETTLING * seconds)
            self.velocity = decay * level
            if length(self.velocity) <= 0.01 * self.scale:
                self.velocity = np.zeros(3)
            rise = -above * (1 - decay) if abs(above) > 1e-4 * self.scale else 0.0
            return self.velocity * seconds + rise * up
        # Otherwise fall, by the trapezoidal rule, which is exact for a constant acceleration.
        after = max(before - GRAVITY * self.scale * seconds, -TERMINAL_SPEED * self.scale)
        self.velocity = level + after * up
        return level * seconds + max((before + after) / 2 * seconds, min(-above, 0)) * up

    def _bottom(self) -> float:
        """The height of the lowest still thing, along the visitor's `up`."""
        space, up = self.pose.space, self.pose.up
        obstacles = self.graph.obstacles(space)
        if up[1] == 1:
            return obstacles.bottom
        if space not in self._bottoms:
            feet = self.pose.position @ up - EYE_HEIGHT * self.scale
            self._bottoms[space] = float((obstacles.fixed @ up).min(initial=feet))
        return self._bottoms[space]

    def _move(self, step: Array) -> None:
        """Take a step in substeps, and go through each portal that one of them enters."""
        for _ in range(_MAX_SUBSTEPS):
            # Shorten the step, and slide it along what is in the way.
            eye = self.pose.position
            wish = substep = step
            if self.is_solid or not self.is_flying:
                capsule = self._capsule()
                longest = min(capsule.longest_step(eye), self.scale)
                wish = step * min(1, longest / max(float(length(step)), 1e-300))
                substep = capsule.slide(eye, wish)

            t, link = self._first_entered(substep)
            if link and self._cross(link, eye + t * substep):
                step = link.exit_from_entry[:3, :3] @ (step - t * wish)
            elif link:  # a portal that is barred is a wall
                self._stop_along(-link.normal)
                if step @ link.normal > -1e-12 * length(step):
                    return
                step = step - link.normal * (step @ link.normal) * (1 + 1e-9)
            else:
                self.pose, step = self.pose.shifted(substep), step - wish
                if length(blocked := wish - substep) > 1e-3 * length(wish):
                    self._stop_along(unit(blocked))
                if not step.any() or length(substep) < 1e-3 * length(wish):
                    return

    def _stop_along(self, direction: Array) -> None:
        self.velocity = self.velocity - direction * max(self.velocity @ direction, 0)

    def _first_entered(self, step: Array) -> tuple[float, PortalLink | None]:
        """The link that a step from the eye enters first, if any, and how far along the step."""
        links = self.graph.links(self.pose.space, self._values)
        hits = [(link.intersect(self.pose.position, step), link) for link in links]
        return min((hit for hit in hits if hit[0] < 1), key=lambda hit: hit[0], default=(1, None))

    def _lets_through(self, link: PortalLink, point: Array) -> bool:
        """Whether one who entered a link at the place nearest to a point could come out."""
        scale = self.scale * link.growth
        if not (SCALES[0] <= scale <= SCALES[1] and self.graph.can_enter(link.to)):
            return False
        if self.is_flying and not self.is_solid:
            return True
        on_entry = point - link.to_local(point)[2] * link.normal
        (there,) = transformed(link.exit_from_entry, on_entry[None])
        if (size := self.graph.room_size(link.to)) is not None:  # whose doors stand in its walls
            limits = size / 2 + (REVEAL, 0, REVEAL) + 1e-6
            if (np.abs(there - size * (0, 0.5, 0)) > limits).any():
                return False
        radius = 2 * link.half.max() * link.growth + scale
        near = self.graph.obstacles(link.to).within(there - radius, there + radius)
        return can_emerge(link.exit, there, near, scale)

    def _cross(self, link: PortalLink, point: Array) -> bool:
        """Come out of a link's exit, from a point of its entry; unless that is barred."""
        if not self._lets_through(link, point):
            return False
        # Carry the view through, and put it just in front of the exit, whatever the rounding.
        view = self.view.shifted(point - self.pose.position).carried(link.exit_from_entry, link.to)
        normal, scale = link.exit[:3, 2], self.scale * link.growth
        lack = ON_PLANE * link.half[1] * link.growth - (view.position - link.exit[:3, 3]) @ normal
        view = view.shifted(lack * normal)

        # The visitor keeps the old up. What the portal has tilted becomes a roll, which dies away.
        self.pose, self.scale = replace(view, up=self.pose.up), scale
        right, up, _ = self.pose.axes()
        roll = float(np.arctan2(view.up @ right, view.up @ up))
        self.roll = roll if abs(roll) > 1e-9 else 0.0
        self.velocity = link.exit_from_entry[:3, :3] @ self.velocity
        if normal @ self.pose.up > 0.7 and not self.is_flying:
            self.velocity = self.velocity + normal * max(_LEAP * scale - self.velocity @ normal, 0)
        self._last_links = {}
        return True

    def _capsule(self) -> Capsule:
        """The body, among the triangles and the portal links that are near it now."""
        space, eye, scale = self.pose.space, self.pose.position, self.scale
        obstacles, near = self.graph.obstacles(space), self._nearby
        if not near or near.space != space or near.scale != scale or length(eye - near.eye) > scale:
            radius = (_AROUND + RADIUS) * scale
            below = eye - TERMINAL_SPEED * _TICK * scale * self.pose.up
            low, high = np.minimum(eye, below) - radius, np.maximum(eye, below) + radius
            near = self._nearby = _Nearby(space, scale, eye, obstacles.within(low, high))
        moving = obstacles.moving_near(eye, _AROUND * scale, self._values)
        links = [
            link
            for link in self.graph.links(space, self._values)
            if link.faces(eye)
            if link.to_local(eye)[2] > _AROUND * scale
            or not link.covers(eye)
            or self._lets_through(link, eye)
        ]
        return Capsule(near.triangles, moving, links, scale, self.pose.up, not self.is_flying)
