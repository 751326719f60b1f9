"""A pixel's ray tree: the tracers' recordings of it go in, and it gives its rays and their sum."""

from collections.abc import Callable, Mapping, Sequence
from typing import TYPE_CHECKING, Any

import numpy as np

from enfilade.arrays import Array
from enfilade.building.museum import find_room
from enfilade.caching import cached_property
from enfilade.io.picture import Picture
from enfilade.maths.expression import lift
from enfilade.maths.tape import evaluate
from enfilade.offline.inspection import drawing, listing, notebook
from enfilade.offline.inspection.events import LogReader
from enfilade.offline.inspection.naming import Names
from enfilade.offline.inspection.rays import Ray
from enfilade.post.bloom import bloom
from enfilade.scene import checks
from enfilade.scene.nodes import Group
from enfilade.scene.scene import Scene
from enfilade.spaces.portal_graph import PortalGraph

if TYPE_CHECKING:
    from enfilade.trace.recorder import Recording


def passes_after(graph: PortalGraph, spaces: set[int]) -> tuple[str, ...]:
    """The names of the scene's passes that may change a pixel whose rays are in these spaces."""
    near = spaces | {n for space in spaces for n in graph.neighbours(space)}  # for a portal's edge
    has_effect = any(graph.scenes[space].effect is not None for space in near)
    return ("an effect",) * has_effect + ("bloom",) * bool(bloom(graph.scene))


class RayTree:
    """What `explain` found: a pixel's `rays`, and its `radiance`. Printed, it is a table.

    The rays' light adds up to `traced`. That is the `radiance` too, unless there are `passes`.
    """

    def __init__(
        self,
        graph: PortalGraph,
        values: Mapping[str, Any],
        pixel: tuple[int, int],
        size: tuple[int, int],
        renderer: str,
        recordings: Sequence["Recording"],
        is_denoised: bool = False,
        rendered: Callable[[], Array] | None = None,
    ) -> None:
        self.pixel, self.size, self.renderer = pixel, size, renderer
        self._graph, self._recordings, self._rendered = graph, recordings, rendered
        samples = np.concatenate([each.radiance for each in recordings])
        if renderer == "path":  # whose pictures leave out a sample that has overflowed
            samples = np.nan_to_num(samples, posinf=0, neginf=0)
        self.samples = len(samples)
        gain = 2 ** float(evaluate(lift(graph.scene.exposure), values).item())
        self._share = gain / self.samples
        self.traced: Array = self._share * samples.sum(axis=0, dtype=float)

        reached = {space for each in recordings for space in each.worlds}
        self.passes = ("the denoiser",) * is_denoised + passes_after(graph, reached)

    @cached_property
    def rays(self) -> tuple[Ray, ...]:
        """Sample by sample, in the order in which they were traced."""
        each = self.samples // len(self._recordings)
        reader = LogReader(self._share)
        worlds = {n: world for one in self._recordings for n, world in one.worlds.items()}
        legends = {space: Names(world).legend() for space, world in worlds.items()}
        for number, recording in enumerate(self._recordings):
            reader.read(recording.events.astype(float), legends, recording.lamps, number * each)
        return tuple(reader.rays)

    @cached_property
    def radiance(self) -> Array:
        """The pixel of `Picture.linear`. If there are `passes`, that takes the whole picture."""
        return self._rendered().astype(float) if self.passes and self._rendered else self.traced

    def levels(self, light: Array) -> Array:
        """Colours (..., 3) as this scene displays them, from 0 to 255."""
        shown = Picture(light.reshape(1, -1, 3), self._graph.scene.display).pixels
        return shown.reshape(light.shape)

    def drawn(self, room: Scene | str | None = None, *, radius: float | None = None) -> Group:
        """The rays as arrows, to put in the scene: those in the camera's room, or in another.

        By default their `radius` suits the length of the camera ray.
        """
        space = self.rays[0].space
        if room is not None:
            rooms = self._graph.museum.rooms if self._graph.museum else ()  # the graph has copies
            space = find_room([*rooms, *self._graph.scenes[len(rooms) :]], room, "The room to draw")
        checks.optional(checks.positive("a positive number of metres", fixed=True))(
            radius, "radius"
        )
        return drawing.node_of(self.rays, space, radius)

    def table(self, lines: int = 60) -> str:
        """What each ray brings. To fit so many `lines`, the faintest branches are folded."""
        return listing.as_text(self, checks.whole(4, 1_000_000)(lines, "lines"))

    def __str__(self) -> str:
        return self.table()

    def __repr__(self) -> str:
        return f"<RayTree: {listing.title_of(self)}>"

    def _repr_html_(self) -> str:
        return notebook.as_html(self)
