"""Someone who walks or flies through a portal graph."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np

from enfilade.arrays import Array, length, transformed, unit
from enfilade.building.doors import REVEAL
from enfilade.building.room import EYE_HEIGHT, Room
from enfilade.scene.camera import Pose
from enfilade.spaces.portal_graph import PortalGraph
from enfilade.spaces.portal_links import ON_PLANE, PortalLink
from enfilade.walking import steering
from enfilade.walking.body import HIGHEST_STEP, RADIUS, Body, can_emerge

GRAVITY = 9.81
FASTEST_FALL = 25.0
SCALES = (1e-3, 1e3)  # that portals can shrink and grow the visitor to
_TICK, _MOST_TICKS, _MOST_STRIDES = 0.05, 20, 100
_RIGHTING, _SETTLING = 5.0, 12.0  # a second: how fast a tilt, and a step's height, die away
_LEAP = (2 * GRAVITY * 1.0) ** 0.5  # the speed to rise 1 m out of a floor, with time to step aside
_AROUND = 3.0  # how far off surfaces are looked for


class _Nearby(NamedTuple):
    """The still triangles round an eye, which serve until it has gone some way."""

    space: int
    scale: float
    eye: Array
    triangles: Array


class Visitor:
    """With `is_solid`, surfaces stop the visitor in flight as well as on foot.

    The first pose's `up` stays the visitor's, and gravity pulls against it.
    """

    def __init__(self, graph: PortalGraph, pose: Pose, *, is_flying: bool, is_solid: bool) -> None:
        self.graph, self.is_flying, self.is_solid = graph, is_flying, is_solid
        self.pose = steering.upright(pose)
        self.roll = 0.0  # radians by which the view is tilted from `pose`
        self.velocity = np.zeros(3)  # of falling, apart from the visitor's own steps
        room = graph.scenes[pose.space]
        self.scale = min(0.6 * room.size[1] / EYE_HEIGHT, 1) if isinstance(room, Room) else 1.0
        self.scale *= pose.scale
        self._bottoms: dict[int, float] = {}
        self._nearby: _Nearby | None = None
        self._last_links: dict[int, PortalLink] = {}

    @property
    def view(self) -> Pose:
        if not self.roll:
            return self.pose
        right, up, _ = self.pose.axes()
        return replace(self.pose, up=np.cos(self.roll) * up + np.sin(self.roll) * right)

    def advance(self, pace: Array, seconds: float, values: Mapping[str, Any]) -> None:
        """`pace` is in metres a second to the right, up and ahead, for one of the usual size."""
        self.wait(values)
        ticks = min(int(seconds / _TICK) + 1, _MOST_TICKS)
        if not self.is_flying:
            pace = pace * (1, 0, 1)
        for _ in range(ticks):
            self._tick(pace * self.scale, seconds / ticks)

    def wait(self, values: Mapping[str, Any]) -> None:
        """Let the scene move on to these values."""
        self._values = values
        self._meet_moving_links()

    def glide(self, pose: Pose, values: Mapping[str, Any]) -> None:
        """Go straight to a pose, as in an orbit: through walls, but into any portal on the way."""
        self._values = values
        step = pose.position - self.pose.position
        self.pose = steering.shifted(pose, -step)
        for _ in range(_MOST_STRIDES):
            eye, links = self.pose.position, self._links()
            shares = [link.met(eye, step) for link in links]
            if (share := min(shares, default=1)) >= 1:
                break
            link = links[shares.index(share)]
            if not self._cross(link, eye + share * step):
                break
            step = link.onward[:3, :3] @ step * (1 - share)
        self.pose = steering.shifted(self.pose, step)

    def _tick(self, pace: Array, seconds: float) -> None:
        self.roll *= np.exp(-_RIGHTING * seconds) if abs(self.roll) > 1e-3 else 0.0
        step = steering.walked(self.pose, *pace * seconds).position - self.pose.position
        if self.is_flying:
            self.velocity = np.zeros(3)
        else:
            step += self._fall(seconds)
        self._move(step)

    def _fall(self, seconds: float) -> Array:
        eye, up, standing = self.pose.position, self.pose.up, EYE_HEIGHT * self.scale
        ground = self._body().ground(eye)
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
        after = max(before - GRAVITY * self.scale * seconds, -FASTEST_FALL * self.scale)
        self.velocity = level + after * up
        return level * seconds + max((before + after) / 2 * seconds, min(-above, 0)) * up

    def _bottom(self) -> float:
        """The height of the lowest still thing, along the visitor's `up`."""
        space, up = self.pose.space, self.pose.up
        if space not in self._bottoms:
            obstacles = self.graph.obstacles(space)
            ground = self.pose.position @ up - EYE_HEIGHT * self.scale
            lowest = obstacles.bottom if up[1] == 1 else (obstacles.fixed @ up).min(initial=ground)
            self._bottoms[space] = float(lowest)
        return self._bottoms[space]

    def _move(self, step: Array) -> None:
        """Go on stride by stride, and through each portal that one of them crosses."""
        for _ in range(_MOST_STRIDES):
            eye, links = self.pose.position, self._links()
            wish = stride = step
            if self.is_solid or not self.is_flying:
                body = self._body()
                longest = min(body.longest_stride(eye), self.scale)
                wish = step * min(1, longest / max(float(length(step)), 1e-300))
                stride = body.stride(eye, wish)
            shares = [link.met(eye, stride) for link in links]
            if (share := min(shares, default=1)) < 1:
                link = links[shares.index(share)]
                if self._cross(link, eye + share * stride):
                    step = link.onward[:3, :3] @ (step - share * wish)
                    continue
                # A portal that is barred is a wall.
                normal = link.normal
                self.velocity -= normal * min(self.velocity @ normal, 0)
                if step @ normal > -1e-12 * length(step):
                    return
                step = step - normal * (step @ normal) * (1 + 1e-9)
                continue
            self.pose = steering.shifted(self.pose, stride)
            if length(blocked := wish - stride) > 1e-3 * length(wish):
                self.velocity -= unit(blocked) * max(self.velocity @ unit(blocked), 0)
            step = step - wish
            if not step.any() or length(stride) < 1e-3 * length(wish):
                return

    def _lets_through(self, link: PortalLink, point: Array) -> bool:
        """Whether one who entered a link at the place nearest to a point could come out."""
        scale = self.scale * link.growth
        if not SCALES[0] <= scale <= SCALES[1] or link.to in self.graph.closed:
            return False
        if self.is_flying and not self.is_solid:
            return True
        there = transformed(link.onward, point - link.inward(point)[2:] * link.normal[None])[0]
        room = self.graph.scenes[link.to]
        if isinstance(room, Room):  # whose doors stand in its walls
            limits = np.divide(room.size, 2) + (REVEAL + 1e-6, 1e-6, REVEAL + 1e-6)
            if (np.abs(there - (0, room.size[1] / 2, 0)) > limits).any():
                return False
        reach = 2 * link.half.max() * link.growth + scale
        near = self.graph.obstacles(link.to).within(there - reach, there + reach)
        return can_emerge(link.exit, there, near, scale)

    def _cross(self, link: PortalLink, point: Array) -> bool:
        """Come out of the other opening, from a point of this one; unless that is barred."""
        if not self._lets_through(link, point):
            return False
        view = steering.shifted(self.view, point - self.pose.position).carried(link.onward, link.to)
        normal, scale = link.exit[:3, 2], self.scale * link.growth
        lack = ON_PLANE * link.half[1] * link.growth - (view.position - link.exit[:3, 3]) @ normal
        view = steering.shifted(view, lack * normal)

        self.pose, self.scale = replace(view, up=self.pose.up), scale
        right, up, _ = self.pose.axes()
        roll = float(np.arctan2(view.up @ right, view.up @ up))
        self.roll = roll if abs(roll) > 1e-9 else 0.0
        self.velocity = link.onward[:3, :3] @ self.velocity
        if normal @ self.pose.up > 0.7 and not self.is_flying:
            self.velocity += normal * max(_LEAP * scale - self.velocity @ normal, 0)
        self._last_links = {}
        return True

    def _meet_moving_links(self) -> None:
        """A portal that sweeps over the visitor is crossed too."""
        eye, last = self.pose.position, self._last_links
        links = self.graph.links(self.pose.space, self._values)
        self._last_links = {link.number: link for link in links}
        for link in links:
            if (old := last.get(link.number, link)) is not link and not link.faces(eye):
                start = link.center + link.place[:3, :3] @ old.inward(eye)
                is_smooth = length(eye - start) < link.half.min() and old.normal @ link.normal > 0.9
                if is_smooth and (share := link.met(start, eye - start)) < 1:
                    if self._cross(link, start + share * (eye - start)):
                        self._move(link.onward[:3, :3] @ (eye - start) * (1 - share))
                    return

    def _links(self) -> list[PortalLink]:
        links = self.graph.links(self.pose.space, self._values)
        return [link for link in links if link.faces(self.pose.position)]

    def _body(self) -> Body:
        space, eye, scale = self.pose.space, self.pose.position, self.scale
        obstacles = self.graph.obstacles(space)
        known = self._nearby
        has_strayed = known and length(eye - known.eye) > scale
        if not known or has_strayed or (known.space, known.scale) != (space, scale):
            reach = (_AROUND + RADIUS) * scale
            fall = -FASTEST_FALL * _TICK * scale * self.pose.up
            triangles = obstacles.within(eye - reach + fall.clip(max=0), eye + reach + fall.clip(0))
            known = self._nearby = _Nearby(space, scale, eye, triangles)
        moving = obstacles.moving_near(eye, _AROUND * scale, {**self._values, "visitor": eye})
        links = [
            link
            for link in self._links()
            if link.inward(eye)[2] > _AROUND * scale
            or not link.covers(eye)
            or self._lets_through(link, eye)
        ]
        return Body(known.triangles, moving, links, scale, self.pose.up, not self.is_flying)
