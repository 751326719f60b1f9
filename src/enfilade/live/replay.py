"""One program as it is replayed: what it has yet to redo, and the draws for one view of it."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any

import numpy as np

from enfilade.arrays import Array
from enfilade.gpu.descriptors import Bundle, Command, Draw, RenderPass
from enfilade.gpu.runner import Runner
from enfilade.live import culling
from enfilade.live.program import Program, Step
from enfilade.live.view_tree import Sight

_BACK, _FRONT = 1, 2  # as in instances.wgsl
_PASSES_A_SCREEN = 120  # in a hurry, a view redraws its share of so many in a frame
_FEWEST_PASSES = 0.34
_FINEST = 4.5  # pixels: in a hurry, triangles narrower than this give way to coarser ones


class Replay:
    def __init__(self, program: Program, runner: Runner) -> None:
        self.program, self._runner = program, runner
        self._stale = set(program.steps)
        self._drawn: set[Step] = set()  # passes that have left an older picture in their maps
        self._next = 0
        self._saved = 0.0  # the part of a pass that earlier frames had no use for
        self._packed = np.full(program.inputs.buffer.size // 4, np.nan, np.float32)
        self._exact: dict[str, list[float]] = {}  # what the host's table was last worked out for
        self._runs: list[tuple[int, int, int]] = []

    def begin_frame(self, values: Mapping[str, Any]) -> None:
        """`values` has the time, the settings and this space's visitor."""
        (anchor,) = self.program.anchor.run(values)
        self._values = {**values, "@anchor": anchor}
        self._boxes = culling.boxes_at(self.program.bounds, values)

    def look(self, sight: Sight) -> None:
        """Give the GPU the inputs of a view."""
        inputs = self._values | sight.lens.inputs()
        packed = self.program.inputs.pack(inputs)
        changed = self.program.inputs.names_where(packed != self._packed)
        if host := self.program.host_table:
            # It sees changes that are too small for the float32 inputs.
            exact = {name: np.ravel(inputs[name]).tolist() for name in host.watches}
            if moved := {name for name in exact if exact[name] != self._exact.get(name)}:
                self._exact, changed = exact, changed | moved
                rows = np.nan_to_num(host.table.evaluate(inputs)).clip(-3e38, 3e38)
                self._runner.write(host.buffer, rows.astype(np.float32))
        if changed:
            self._packed = packed
            self._runner.write(self.program.inputs.buffer, packed)
            steps = self.program.steps
            self._stale.update(step for step in steps if step.watches and step.watches & changed)
            self._sort(inputs)

    def choose(self, sight: Sight, height: int | None) -> dict[int, bool]:
        """The clusters in a view; and, given a picture's `height`, whether each may be coarse."""
        lens = sight.lens
        is_seen = culling.are_inside(self._boxes, np.vstack([sight.planes(), lens.matrix[2]]))
        is_coarse = np.zeros(len(is_seen), bool)
        if height:
            spans = culling.distances(self._boxes, lens.eye[:3]) if lens.eye[3] else 1
            pixel = 2 * spans / (height * np.linalg.norm(lens.matrix[1, :3]))
            is_coarse = self.program.bounds.grains < _FINEST * pixel
        return dict(zip(np.flatnonzero(is_seen).tolist(), is_coarse[is_seen].tolist(), strict=True))

    def preparations(
        self, chosen: Mapping[int, bool], scissor: tuple[int, ...] | None, share: float = 1.0
    ) -> list[Command]:
        """The steps that are due and needed. Those that run for every view are scissored.

        A view that is a small `share` of the screen redraws its maps a few passes at a time.
        """
        steps = self.program.steps
        due = [
            number
            for number, step in enumerate(steps)
            if (step.watches is None or step in self._stale)
            and (step.serves is None or any(cluster in chosen for cluster in step.serves))
        ]
        if share < 1:
            can_wait = [n for n in due if steps[n] in self._drawn]
            turn = [n for n in can_wait if n >= self._next] or can_wait
            # A view of a quarter of the screen may have them all, and a smaller one its part.
            self._saved += max(share * min(4 * len(can_wait), _PASSES_A_SCREEN), _FEWEST_PASSES)
            turn = turn[: int(self._saved)]
            self._saved %= 1
            self._next = turn[-1] + 1 if turn else self._next
            due = sorted(set(due) - set(can_wait) | set(turn))
        for step in (steps[number] for number in due):
            self._stale.discard(step)
            if step.can_wait:
                self._drawn.add(step)
        return [self._command(steps[number], scissor) for number in due]

    def solids(self, chosen: Mapping[int, bool]) -> list[Bundle | Draw]:
        bundles = (self.program.clusters[n].solids[is_coarse] for n, is_coarse in chosen.items())
        return [*bundles, *self.program.sky]

    def outlined(self, chosen: Mapping[int, bool]) -> tuple[Bundle, ...]:
        bundles = (self.program.clusters[n].outlined[is_coarse] for n, is_coarse in chosen.items())
        return tuple(bundle for bundle in bundles if bundle.draws)

    def blended(self, draws: tuple[Draw | None, ...]) -> list[Draw]:
        return [
            replace(draw, first_instance=first, instances=count)
            for batch, first, count in self._runs
            if draws and (draw := draws[batch])
        ]

    def _command(self, step: Step, scissor: tuple[int, ...] | None) -> Command:
        is_for_every_view = step.watches is None
        if not isinstance(step.command, RenderPass) or not (is_for_every_view or step.blended):
            return step.command
        draws = (*step.command.draws, *self.blended(step.blended))
        return replace(step.command, draws=draws, scissor=scissor if is_for_every_view else None)

    def _sort(self, inputs: Mapping[str, Any]) -> None:
        """Order the backs and fronts of see-through things into (batch, first, count) runs."""
        if not (blending := self.program.blending):
            return
        balls, eye = blending.balls.evaluate(inputs), inputs["@eye"]
        centers, radii = balls[:, :3], balls[:, 3]
        distances: Array
        if eye[3]:  # d² − r² orders separate balls exactly; d² + r² puts a back behind its contents
            distances, radii = np.square(centers - eye[:3]).sum(axis=1), radii**2
        else:
            distances = -centers @ eye[:3]
        order = np.argsort(-np.concatenate([distances + radii, distances - radii]), kind="stable")
        is_front, which = np.divmod(order, len(balls))
        records = blending.records[which]
        records[:, 2] = np.where(is_front, _FRONT, _BACK)
        self._runner.write(blending.buffer, records)

        batches = blending.batches[which]
        starts = np.flatnonzero(np.diff(batches, prepend=-1))
        counts = np.diff(starts, append=len(batches))
        runs = zip(batches[starts].tolist(), starts.tolist(), counts.tolist(), strict=True)
        self._runs = list(runs)
