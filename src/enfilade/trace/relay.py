"""Rays from space to space. Each space has a wavefront of its own, made when a ray gets there.

So a room's shaders hold only that room's materials, and one that is not seen costs nothing.
"""

import time
from collections import defaultdict
from collections.abc import Iterator, Mapping
from dataclasses import replace
from typing import Any

import numpy as np

from enfilade.arrays import Array, length, transformed, unit
from enfilade.building.gates import THRESHOLD, Gate
from enfilade.building.suite import Suite
from enfilade.maths.operations import to_matrices
from enfilade.scene.camera import Pose
from enfilade.scene.items import Frame
from enfilade.trace.layout import AT_GATE
from enfilade.trace.queues import Workspace
from enfilade.trace.wavefront import Wavefront
from enfilade.trace.world import World


class Relay:
    def __init__(self, suite: Suite, first: World, workspace: Workspace, show: str | None) -> None:
        self._suite, self._workspace, self._show = suite, workspace, show
        self._worlds, self._on_cpu = {first.space: first}, first.traverses_on_cpu
        self._wavefronts: dict[int, Wavefront] = {}
        self._gates: dict[int, list[Gate]] = {}  # of the spaces that are up to date

    def begin(self, values: Mapping[str, Any], pose: Pose) -> Pose:
        """Start a picture. Returns the pose, off the plane of any gate by what float32 can tell."""
        self._values, self._visitors = values, self._suite.visitors(pose, values)
        self._space = pose.space
        self._gates.clear()
        frame = self.wavefront(pose.space).world.stage.frame
        for gate in self._gates[pose.space]:
            lack = _margin(gate.center, gate.half, frame) - gate.inward(pose.position)[2]
            if lack > 0 and gate.faces(pose.position) and gate.covers(pose.position):
                step = lack * gate.normal
                pose = replace(pose, position=pose.position + step, target=pose.target + step)
        return pose

    def wavefront(self, space: int) -> Wavefront:
        start, workspace = time.perf_counter(), self._workspace
        if space not in self._wavefronts:
            world = self._worlds.get(space) or World(self._suite, space, self._on_cpu)
            self._wavefronts[space] = Wavefront(world, workspace, self._show)
            workspace.seconds["prepare"] += time.perf_counter() - start
        wavefront = self._wavefronts[space]
        if space not in self._gates:
            world = wavefront.world
            gates = self._gates[space] = self._suite.gates(space, self._values)
            rows = np.array([_rows(gate, world.stage.frame) for gate in gates])
            world.update(workspace.runner, {**self._values, "visitor": self._visitors[space]}, rows)
        return wavefront

    def trace(self, job: Array, pixels: Array, samples: int) -> Array:
        """(samples, pixels, 4): the light along each camera ray of these pixels, and a zero."""
        space, count = self._space, samples * len(pixels)
        job["sample_count"] = samples
        leavers = self.wavefront(space).start(job, pixels, count)
        waiting: defaultdict[int, list[Array]] = defaultdict(list)
        while True:
            for to, rays in self._carried(leavers, space):
                waiting[to].append(rays)
            if not waiting:
                return self._workspace.collect(samples, count)
            space = next(iter(waiting))
            leavers = self.wavefront(space).resume(job, np.concatenate(waiting.pop(space)))

    def _carried(self, leavers: Array, space: int) -> Iterator[tuple[int, Array]]:
        """Rays by the space that they go to, in its render space."""
        places = leavers["route"] >> 16
        for place in np.flatnonzero(np.bincount(places)).tolist():
            rays = leavers[places == place]
            if place < AT_GATE:  # it had been waiting on a stack, in another space
                yield place, rays
                continue
            gate = self._gates[space][place - AT_GATE]
            here, there = (self._suite.stage(n).frame for n in (space, gate.to))
            inward, outward = (
                to_matrices(m.data) for m in (there.inner_from_outer, here.outer_from_inner)
            )
            matrix = inward @ gate.onward @ outward
            # Start just off the exit, and so off the wall on which it lies.
            margin = _margin(gate.exit[:3, 3], gate.half * gate.growth, there)
            matrix[:3, 3] += margin / there.unit * gate.exit[:3, 2]
            scale = float(length(matrix[:3, 0]))
            rays["origin"] = transformed(matrix, rays["origin"])
            rays["direction"] = unit(rays["direction"] @ matrix[:3, :3].T)
            rays["width"] *= scale
            rays["route"] = rays["route"] & 0xFFFF | gate.to << 16
            if self._show == "depth":  # which is measured in the visitor's own metres
                rays["throughput"] /= scale
            yield gate.to, rays


def _margin(center: Array, half: Array, frame: Frame) -> float:
    return float(2e-5 * half.max() + 2e-6 * np.abs(center - frame.origin).max())


def _rows(gate: Gate, frame: Frame) -> Array:
    """As portals.wgsl reads it: the matrix to the gate's own space, its haze, and a tolerance."""
    sizes = np.append(gate.half, THRESHOLD * gate.half.min())
    axes = (gate.place[:3, :3] * frame.unit / sizes).T
    inward = np.column_stack([axes, -axes @ frame.inward(gate.center)])
    tolerance = _margin(gate.center, gate.half, frame) / 2 / sizes[2]
    return np.vstack([inward, np.append(gate.haze, tolerance)])
