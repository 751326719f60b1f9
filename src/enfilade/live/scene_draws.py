"""The draws of a space's things, as one viewer sees them: the camera, a flat mirror or a probe.

Opaque things come first, in any order. Shadow catchers darken those. The see-through things follow,
sorted where `ordering.py` finds that exact, and otherwise in the layers of `peeling.py`.
"""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from typing import NamedTuple

from enfilade.gpu.descriptors import Bindings, Bundle, Draw, Slice, View
from enfilade.live.batches import Batch, Batches
from enfilade.live.ordering import MAX_LAYERS
from enfilade.live.peeling import BACKDROP_MIPS, INTERACTIVE_LAYERS, Peeling
from enfilade.live.pipelines import Pipelines
from enfilade.live.plan import Plan
from enfilade.live.program import BlendedDraws, PeeledPasses, ViewDraw, ViewPass
from enfilade.live.reflections import PlanarReflection, ReflectionProbe, Reflector
from enfilade.live.solids import Solid
from enfilade.live.targets import SHADOW_FORMAT


class Viewer(NamedTuple):
    reflector: Reflector | None  # None for the camera
    view: Slice
    outline_depths: View  # of the outlined things, from this view


class SceneDraws:
    """The compiler fills in `reflected` and `contacts`, as it declares the passes behind them."""

    def __init__(
        self,
        plan: Plan,
        batches: Batches,
        pipelines: Pipelines,
        clusters: Sequence[Sequence[Batch]],
    ) -> None:
        self._plan, self._batches, self._pipelines = plan, batches, pipelines
        self._clusters = {batch: n for n, cluster in enumerate(clusters) for batch in cluster}
        self.no_depths = plan.targets.pooled(SHADOW_FORMAT, 1, 1, 0)
        self.reflected: dict[Reflector | None, Bindings] = {None: {}}
        self.contacts: dict[int | None, Bindings] = {}  # by the catcher's item
        self.cluster_of: dict[Draw, int] = {}  # of every draw that has been made

    def opaque(self, viewer: Viewer) -> dict[Batch, Draw]:
        solid = (batch for batch in self._batches.all if batch.has_solid_parts)
        return {b: self._draw(b, viewer, {}, False) for b in solid if self._is_seen(b, viewer)}

    def see_through(
        self, viewer: Viewer, onto: ViewPass
    ) -> tuple[tuple[ViewDraw, ...], PeeledPasses | None]:
        """The draws that follow the opaque ones, and any passes that follow those."""
        batches, ordering = self._batches, self._batches.ordering
        catchers = (b for b in batches.all if b.use.material.model == "SHADOW_CATCHER")
        draws = tuple(
            self._draw(b, viewer, self.contacts.get(b.catcher, {}), True) for b in catchers
        )
        seen = [batch for batch in batches.blended if self._is_seen(batch, viewer)]
        if not seen:
            return draws, None
        clear = [batch for batch in seen if batch.reads_backdrop]
        if not clear and (ordering.is_fixed if viewer.reflector else ordering.can_sort):
            return (*draws, *self._sorted(viewer, {})), None

        mips = BACKDROP_MIPS if any(batch.is_rough for batch in clear) else int(bool(clear))
        peel, shade = partial(self._peel, seen, viewer), partial(self._layer, seen, viewer)
        closed = [batch for batch in clear if batch.solid is Solid.CLOSED]
        backs = partial(self._back_faces, closed, viewer) if closed else None
        peeling = Peeling(self._plan.targets, onto, peel, backs, shade, mips)
        reflector = viewer.reflector
        is_minor = isinstance(reflector, ReflectionProbe) or (reflector and reflector.is_faint)
        # Each solid is two surfaces in one layer, and hides much of what is wrong behind it.
        are_solid = all(batch.is_all_solid for batch in seen)
        least = (1 if is_minor else 2) if are_solid else INTERACTIVE_LAYERS
        few = many = peeling.passes(min(ordering.layers, least), ordering.layers)
        if ordering.layers > least and not is_minor:
            many = peeling.passes(min(ordering.layers, MAX_LAYERS), ordering.layers)
        clusters = None if viewer.reflector else tuple(sorted({self._clusters[b] for b in seen}))
        return draws, PeeledPasses(clusters, many, few)

    def _peel(self, seen: list[Batch], viewer: Viewer, bindings: Bindings, tags: bool) -> Bundle:
        bindings, is_reflection = bindings | {"view": viewer.view}, viewer.reflector is not None
        draw = self._pipelines.peel_draw
        return Bundle(tuple(self._noted(b, draw(b, bindings, is_reflection, tags)) for b in seen))

    def _back_faces(
        self, closed: list[Batch], viewer: Viewer, bindings: Bindings, is_peeled: bool
    ) -> Bundle:
        bindings, draw = bindings | {"view": viewer.view}, self._pipelines.back_face_draw
        return Bundle(tuple(self._noted(b, draw(b, bindings, is_peeled)) for b in closed))

    def _layer(
        self, seen: list[Batch], viewer: Viewer, bindings: Bindings, takes_rest: bool
    ) -> tuple[ViewDraw, ...]:
        """A layer that takes all the rest is sorted, which only the camera's view can be."""
        if takes_rest and not viewer.reflector:
            return self._sorted(viewer, bindings)
        return (Bundle(tuple(self._draw(batch, viewer, bindings, True) for batch in seen)),)

    def _sorted(self, viewer: Viewer, bindings: Bindings) -> tuple[Bundle, BlendedDraws]:
        """Copies are too many to sort, and come first."""
        blended, blending = self._batches.blended, self._batches.blending
        seen = (batch for batch in blended if self._is_seen(batch, viewer))
        draws = {batch: self._draw(batch, viewer, bindings, True) for batch in seen}
        copies = tuple(draws.pop(batch) for batch in list(draws) if "copies" in batch.tables)
        for batch, draw in draws.items():
            assert blending
            buffers = *draw.vertices[:-1], blending.buffer
            draws[batch] = self._noted(batch, replace(draw, vertices=buffers))
        return Bundle(copies), BlendedDraws(tuple(map(draws.get, blended)))

    def _is_seen(self, batch: Batch, viewer: Viewer) -> bool:
        """Nothing is reflected in itself, nor in the shared probe, which may be inside it."""
        reflector, reflections = viewer.reflector, self._plan.reflections
        if isinstance(reflector, ReflectionProbe) and (
            batch.is_inverted_hull or reflector.contents.issuperset(batch.items)
        ):
            return False
        if reflector is reflections.shared:
            return reflections.shared.is_in_the_open or batch.surroundings not in reflections.probes
        return reflector is None or batch.surroundings is not reflector

    def _draw(self, batch: Batch, viewer: Viewer, more: Bindings, is_blended: bool) -> Draw:
        # Probes do not show in probes, nor mirrors in mirrors: the graph may have no cycle.
        source, reflector, reflections = (
            batch.surroundings,
            viewer.reflector,
            self._plan.reflections,
        )
        if (
            source
            and reflector
            and (isinstance(reflector, ReflectionProbe) or isinstance(source, PlanarReflection))
        ):
            source = reflections.sky if reflector is reflections.shared else reflections.shared
        depths = viewer.outline_depths if batch.use.material.is_outlined else self.no_depths
        bindings: Bindings = {"view": viewer.view, "outline_depths": depths}
        bindings |= self.reflected[source] | more
        if source is reflections.sky:
            bindings |= self.contacts.get(self._plan.ground, {})
        draw = self._pipelines.scene_draw(batch, bindings, source, is_blended, reflector)
        return self._noted(batch, draw)

    def _noted(self, batch: Batch, draw: Draw) -> Draw:
        self.cluster_of[draw] = self._clusters[batch]
        return draw
