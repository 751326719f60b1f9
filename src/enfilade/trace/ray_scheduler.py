"""Rays from space to space. Each space has a wavefront of its own, made when a ray gets there.

So a room's shaders hold only that room's materials, and one that is not seen costs nothing.
"""

import threading
import time
from collections import Counter, defaultdict
from collections.abc import Callable, Iterator, Mapping
from dataclasses import replace
from functools import cache, partial
from typing import Any

import numpy as np

from enfilade.arrays import Array, length, transformed, unit
from enfilade.cpu.runner import CpuRunner
from enfilade.cpu.threads import share_out
from enfilade.gpu.adapters import chosen_adapter
from enfilade.gpu.runner import Runner
from enfilade.io.picture import Stats
from enfilade.scene.camera import Pose
from enfilade.shading.rows import as_texels, rows_texture
from enfilade.spaces import portal_rays
from enfilade.spaces.portal_graph import PortalGraph
from enfilade.trace.kernels import Kernels, Method
from enfilade.trace.layout import ARRIVED, AT_PORTAL, PORTAL_SHADOW_RAY
from enfilade.trace.queues import Workspace
from enfilade.trace.sources import Block, Sources
from enfilade.trace.wavefront import Wavefront
from enfilade.trace.world import World

_LEAST = (127 - 32) << 10  # as `least` in `shortened`, in path.wgsl
_MOST_UNSEEN = 8  # spaces that are kept although the last picture did not t_max them


class RayScheduler:
    """Each thread that traces has a workspace of its own, with queues of the same lengths."""

    def __init__(
        self,
        graph: PortalGraph,
        first: World,
        method: Method,
        threads: int,
        slots: int,
        shadow_rays: int,
        *,
        has_stacks: bool = False,
    ) -> None:
        self._graph, self._method = graph, method
        self.workspaces = [
            Workspace(slots, shadow_rays, has_stacks=has_stacks, has_portals=first.link_count > 0)
            for _ in range(threads)
        ]
        self.runner = CpuRunner() if method.is_on_cpu else Runner()
        self.preparing = 0.0  # seconds
        # None of these refers to `self`, or the queues would have to wait for Python's collector.
        self._world = world = cache(lambda n: first if n == first.space else World(graph, n))
        self._block = block = cache(lambda space: Block(world(space)))
        self._sources = cache(lambda space: Sources(graph, space, block))
        self._wavefronts: dict[int, list[Wavefront]] = {}
        self._blocks: dict[int, Array] = {}  # of the spaces that have been moved for this picture
        self._lock = threading.Lock()

    def begin(self, values: Mapping[str, Any], pose: Pose) -> Pose:
        """Start a picture. Returns the pose, off the plane of any link by what float32 can tell."""
        self._values, self._visitors = values, self._graph.visitors(pose, values)
        self._space = pose.space
        self._links = cache(partial(self._graph.links, values=values))
        self._forget_spaces_left_behind()
        self._blocks = {}
        self._prepared: set[int] = set()
        frame = self._graph.render_scene(pose.space).frame
        for link in self._links(pose.space):
            lack = portal_rays.margin(link.center, link.half, frame) - link.inward(pose.position)[2]
            if lack > 0 and link.faces(pose.position) and link.covers(pose.position):
                step = lack * link.normal
                pose = replace(pose, position=pose.position + step, target=pose.target + step)
        return pose

    def _forget_spaces_left_behind(self) -> None:
        """Or a film would keep every room of a gallery. Spaces refer to each other, so all go."""
        if self._world.cache_info().currsize > len(self._blocks) + _MOST_UNSEEN:
            for made in (self._world, self._block, self._sources):
                made.cache_clear()
            self._wavefronts.clear()

    def _moved(self, space: int) -> Array:
        """Bring a world up to date. For the path tracer, return its block of sources."""
        if space in self._blocks:
            return self._blocks[space]
        world = self._world(space)
        # Bounced light can come from a room that is out of sight.
        visitor = self._visitors.get(space, world.render_scene.start["visitor"])
        values = {**self._values, "visitor": visitor}
        world.update(
            values, portal_rays.rows(self._links(space), world.link_count, world.render_scene.frame)
        )
        block = self._block(space).rows(values) if self._method.is_path else np.zeros(0)
        return self._blocks.setdefault(space, block)

    def _prepare(self, space: int) -> None:
        start, world = time.perf_counter(), self._world(space)
        self._moved(space)
        world.upload(self.runner)
        light_code = ""
        if self._method.is_path:
            sources = self._sources(space)
            table = sources.table({n: self._moved(n) for n in sources.spaces}, self._links)
            view = world.views.setdefault("sources", rows_texture(len(table)))
            self.runner.write_texture(view.texture, as_texels(table))
            light_code = sources.code
        if space not in self._wavefronts:
            kernels = Kernels(world, self._method, light_code, self.workspaces[0].has_stacks)
            self._wavefronts[space] = [Wavefront(kernels, w, self.runner) for w in self.workspaces]
        self.preparing += time.perf_counter() - start
        self._prepared.add(space)

    def wavefront(self, space: int, thread: int = 0) -> Wavefront:
        with self._lock:
            if space not in self._prepared:
                self._prepare(space)
            return self._wavefronts[space][thread]

    def stats(self, start: float, **notes: str) -> Stats:
        """What has been counted since a picture was begun, which is then forgotten."""
        rays = sum((workspace.rays for workspace in self.workspaces), Counter[str]())
        seconds = {"prepare": self.preparing, "trace": time.perf_counter() - start - self.preparing}
        self.preparing = 0
        for workspace in self.workspaces:
            workspace.rays.clear()
        where = {"adapter": "none", "traversal": "CPU threads"}
        if not self._method.is_on_cpu:
            where = {"adapter": str(chosen_adapter()), "traversal": "shader"}
        return Stats(dict(rays), seconds, where | self._world(self._space).notes() | notes)

    def trace(
        self, job: Array, pixels: Array, samples: int, take: Callable[[slice, Array], None]
    ) -> None:
        """Trace some pixels, a part at a time, on all threads.

        `take` is given each part, and (pixels, samples, 4): what its camera rays have collected.
        """
        job["sample_count"] = samples
        most = self.wavefront(self._space).most_rays(int(job["soft_rays"][0])) // samples

        def work(thread: int, part: slice) -> None:
            take(part, self._trace(thread, job.copy(), pixels[part], samples))

        share_out(len(pixels), most, len(self.workspaces), work)

    def _trace(self, thread: int, job: Array, pixels: Array, samples: int) -> Array:
        space, count = self._space, samples * len(pixels)
        leavers = self.wavefront(space, thread).start(job, pixels, count)
        waiting: defaultdict[tuple[int, bool], list[Array]] = defaultdict(list)
        while True:
            for to, rays in self._carried(leavers, space):
                is_scout = rays["state"] & PORTAL_SHADOW_RAY > 0
                for kind in np.unique(is_scout).tolist():
                    waiting[to, kind].append(rays[is_scout == kind])
            # Scouts start no other rays, so they wait to go all together.
            due = [key for key in waiting if key[0] != ARRIVED]
            if not due:
                break
            space, are_scouts = min(due, key=lambda key: (key[1], -sum(map(len, waiting[key]))))
            rays = np.concatenate(waiting.pop((space, are_scouts)))
            leavers = self.wavefront(space, thread).resume(job, rays, are_scouts)

        light = self.wavefront(space, thread).collect(count)
        if arrived := waiting[ARRIVED, True]:
            scouts = np.concatenate(arrived)
            for channel in range(3):
                light[:, channel] += np.bincount(
                    scouts["slot"], scouts["throughput"][:, channel], count
                )
        return light.reshape(-1, samples, 4)

    def _carried(self, leavers: Array, space: int) -> Iterator[tuple[int, Array]]:
        """Rays by the space that they go to, in its render space."""
        places = leavers["route"] >> 16
        for place in np.flatnonzero(np.bincount(places)).tolist():
            rays = leavers[places == place]
            if place < AT_PORTAL:  # a scout that is setting out or done, or a ray from a stack
                yield place, rays
                continue
            link = self._links(space)[place - AT_PORTAL]
            here, there = (self._graph.render_scene(n).frame for n in (space, link.to))
            matrix = portal_rays.onward(link, here, there)
            margin = portal_rays.margin(link.exit[:3, 3], link.half * link.growth, there)
            matrix[:3, 3] += margin / there.unit * link.exit[:3, 2]
            scale = float(length(matrix[:3, 0]))
            rays["origin"] = transformed(matrix, rays["origin"])
            rays["direction"] = unit(rays["direction"] @ matrix[:3, :3].T)
            rays["width"] *= scale
            rays["t_max"] = np.where(rays["t_max"] < 1e29, rays["t_max"] * np.float64(scale), 1e30)
            rays["route"] = rays["route"] & 0xFFFF | link.to << 16
            if self._method.show == "depth":  # which is measured in the visitor's own metres
                rays["throughput"] /= scale
            if self._method.is_path and scale != 1:
                # `behind` is a float cut short; see `shortened` in path.wgsl.
                paths = rays["state"] & PORTAL_SHADOW_RAY == 0
                behind = ((rays["behind"][paths].astype("i4") + _LEAST) << 13).view("f4")
                scaled = ((behind * np.float32(scale)).view("i4") >> 13) - _LEAST
                rays["behind"][paths] = scaled.clip(1, 65535)
            yield link.to, rays
