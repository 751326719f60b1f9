"""The render graph (or frame graph: Yuriy O'Donnell, 2017), from which a view's work is derived.

Passes go in, in any order. What each reads and writes is found from its commands' bind groups,
vertex buffers and attachments. Out come tasks, with all that a player would have had to decide:

- *Order.* A pass comes after those that write what it reads. One that nothing reads is dropped.
- *Staleness.* A pass is run again when one of its inputs changes, or an input of an image it reads.
- *Culling.* A pass is needed only while a cluster that shows its result is in view.
- *Aliasing.* Transient attachments, which live only within a pass, share their memory.
"""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from graphlib import TopologicalSorter
from itertools import count
from typing import Any, TypeAlias

from enfilade.gpu import descriptors as d
from enfilade.live.program import (
    Blending,
    GraphCommand,
    PeeledPasses,
    Playback,
    PortalDraw,
    Program,
    Task,
    Upload,
    ViewPass,
)
from enfilade.live.targets import RenderTargets

Memory: TypeAlias = d.Buffer | d.Texture
_EVERY_VIEW = "@view"  # stands among a pass's inputs for a value that is new in every view


@dataclass(frozen=True, eq=False)
class _Pass:
    commands: tuple[GraphCommand, ...]
    inputs: frozenset[str]
    can_wait: bool
    mirror: int | None
    has_transients: bool
    reads: tuple[Memory, ...]  # that it has not itself written first


class RenderGraph:
    def __init__(self, targets: RenderTargets) -> None:
        self._targets = targets
        self._writers: defaultdict[Memory, list[_Pass]] = defaultdict(list)
        self._images: set[Memory] = set()  # the textures that are rendered to
        self._transients: list[d.View] = []  # of the pass that is being put together

    def transient(self, format: str, side: int | None = None, samples: int = 1) -> d.View:
        """An attachment for the next pass alone: a square, or else as large as the picture."""
        pool = (self._targets.pooled(format, side, samples, slot) for slot in count())
        self._transients.append(next(view for view in pool if view not in self._transients))
        return self._transients[-1]

    def add(
        self,
        commands: Iterable[GraphCommand],
        inputs: Iterable[str] = (),
        can_wait: bool = False,
        mirror: int | None = None,
    ) -> None:
        """Declare a pass. A buffer or the table holds the numbers of all the scene's objects, so
        the pass names the `inputs` (the time, sliders and so on) of those that it uses.
        """
        commands, inputs = tuple(commands), frozenset(inputs)
        reads: dict[Memory, None] = {}
        # Depth peeling's images are shared, but carry nothing from one pass to another.
        peeling = (command for command in commands if isinstance(command, PeeledPasses))
        writes = {memory for command in _flattened(peeling) for memory in _writes(command)}
        for command in _flattened(commands):
            reads |= {memory: None for memory in _reads(command) if memory not in writes}
            writes.update(_writes(command))
            self._images.update(_attachments(command))
        # What is as large as the picture belongs to one view, and is lost when that is resized.
        if any(isinstance(memory, d.Texture) and memory.size is None for memory in writes):
            inputs |= {_EVERY_VIEW}
        added = _Pass(commands, inputs, can_wait, mirror, bool(self._transients), tuple(reads))
        for memory in writes:
            self._writers[memory].append(added)
        self._transients = []

    def compile(
        self, outputs: Sequence[Sequence[GraphCommand]], cluster_of: Mapping[d.Draw, int]
    ) -> list[tuple[Task, ...]]:
        """For each list of passes that draw into the picture: the tasks that they need, and then
        their own. `cluster_of` has those of their draws that are of no account when culled.
        """
        # Walk back from the outputs, noting the clusters that need each pass. None is "always".
        needs: list[set[_Pass]] = [set() for _ in outputs]
        clusters: defaultdict[_Pass, set[int | None]] = defaultdict(set)
        for needed, output in zip(needs, outputs, strict=True):
            uses = {(read, cluster_of.get(x)) for x in draws_in(output) for read in _reads(x)}
            own = {memory for command in _flattened(output) for memory in _writes(command)}
            for memory, cluster in (use for use in uses if use[0] not in own):
                for writer in self._writers_of([memory]):
                    needed.add(writer)
                    clusters[writer].add(cluster)
        passes = dict.fromkeys(each for writers in self._writers.values() for each in writers)
        sources = {each: self._writers_of(each.reads, but=each) for each in passes}
        order = list(TopologicalSorter(sources).static_order())
        for each in reversed(order):
            for source in sources[each]:
                clusters[source] |= clusters[each]
            for needed in needs:
                needed.update(sources[each] if each in needed else ())

        # Walk forward, handing each image's inputs on to the passes that read it.
        inputs: dict[_Pass, frozenset[str]] = {}
        for each in order:
            writers = self._writers_of((m for m in each.reads if m in self._images), but=each)
            inputs[each] = each.inputs.union(*(inputs[writer] for writer in writers))

        numbers = count()
        tasks = [(p, task) for p in order for task in _tasks(p, inputs[p], clusters[p], numbers)]
        return [
            (*(task for each, task in tasks if each in needed), Task(next(numbers), tuple(output)))
            for needed, output in zip(needs, outputs, strict=True)
        ]

    def _writers_of(self, reads: Iterable[Memory], but: _Pass | None = None) -> list[_Pass]:
        return [each for read in reads for each in self._writers.get(read, ()) if each is not but]


def _tasks(
    each: _Pass, inputs: frozenset[str], clusters: set[int | None], numbers: Iterator[int]
) -> list[Task]:
    """A pass that can wait is cut into its commands, unless a transient must last between them."""
    stale_on = None if _EVERY_VIEW in inputs else tuple(sorted(inputs))
    needed_by = None if None in clusters else tuple(sorted(n for n in clusters if n is not None))
    is_cut = each.can_wait and not each.has_transients
    parts = [(command,) for command in each.commands] if is_cut else [each.commands]
    traits = stale_on, needed_by, each.can_wait, each.mirror
    return [Task(next(numbers), part, *traits) for part in parts]


def draws_in(items: Iterable[Any]) -> Iterator[d.Draw]:
    """Every draw among some passes, bundles and placeholders."""
    for item in _flattened(items):
        if isinstance(item, d.Draw | PortalDraw):
            yield item if isinstance(item, d.Draw) else item.draw
        else:
            yield from draws_in(getattr(item, "draws", ()))


def pipelines_in(program: Program) -> list[d.ComputePipeline | d.RenderPipeline]:
    """Those of a camera's view, in the order of their first use."""
    commands = [command for task in program.schedules[0][0].before for command in task.commands]
    uses = ([c] if isinstance(c, d.Dispatch) else draws_in([c]) for c in commands)
    return list(dict.fromkeys(use.pipeline for each in uses for use in each))


def _flattened(items: Iterable[Any]) -> Iterator[Any]:
    for item in items:
        yield from (*item.passes, *item.interactive) if isinstance(item, PeeledPasses) else [item]


def _reads(command: GraphCommand | d.Draw) -> Iterator[Memory]:
    if isinstance(command, d.Copy):
        yield command.buffer
    if isinstance(command, d.Dispatch):
        yield from _bound(command.groups, is_writable=False)
    for draw in draws_in([command]):
        yield from (*draw.vertices, *_bound(draw.groups, is_writable=False))
        yield from [draw.indices] if draw.indices else []


def _writes(command: GraphCommand) -> Iterator[Memory]:
    match command:
        case d.Copy(texture=memory) | Upload(buffer=memory) | Blending(buffer=memory):
            yield memory
        case Playback(target=target):
            yield target.buffer if isinstance(target, d.Slice) else target
        case d.Dispatch(groups=groups):
            yield from _bound(groups, is_writable=True)
    yield from _attachments(command)


def _attachments(command: GraphCommand) -> list[d.Texture]:
    target = command.attachments if isinstance(command, ViewPass) else command
    if not isinstance(target, d.RenderPass):
        return []
    return [view.texture for view in (target.color, target.resolve, target.depth) if view]


def _bound(groups: Iterable[d.BindGroup], *, is_writable: bool) -> Iterator[Memory]:
    for group in groups:
        for entry, resource in zip(group.layout, group.resources, strict=True):
            if (entry.get("buffer") == {"type": "storage"}) == is_writable:
                match resource:
                    case d.View(texture=memory) | d.Slice(buffer=memory) | (d.Buffer() as memory):
                        yield memory
