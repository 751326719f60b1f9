"""Replays a program. It knows nothing of materials, lights or scenes."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any

import numpy as np

from enfilade.arrays import Array
from enfilade.gpu.descriptors import Command, RenderPass
from enfilade.gpu.runner import Runner
from enfilade.live.program import HURRIED, Blending, Program, Step
from enfilade.live.views import camera_inputs
from enfilade.scene.camera import Pose

_WHOLE_PICTURE = np.eye(4)
_BACK, _FRONT = 1, 2


class Player:
    def __init__(self, program: Program) -> None:
        self.program, self.runner = program, Runner()
        self._last: dict[str, Any] | None = None

    def draw(
        self,
        values: Mapping[str, Any],
        pose: Pose,
        size: tuple[int, int],
        *,
        aspect: float | None = None,
        crop: Array = _WHOLE_PICTURE,
        is_hurried: bool = False,
    ) -> None:
        """Draw a frame into the program's picture. `values` has the time and the sliders."""
        program = self.program
        near = min(program.near, pose.distance / program.frame.unit / 20)
        aspect = aspect or size[0] / size[1]
        inputs = {**values, "visitor": pose.position, HURRIED: is_hurried}
        inputs |= camera_inputs(pose, program.frame, aspect, near, program.far, crop)
        (inputs["@anchor"],) = program.anchor.run(inputs)

        last, self._last = self._last, inputs
        changed = {
            n for n, value in inputs.items() if not (last and np.array_equal(value, last[n]))
        }
        due = [s for s in program.steps if not last or s.watches is None or s.watches & changed]
        self.runner.resize(size)
        self.runner.write(program.inputs.buffer, program.inputs.pack(inputs))
        runs = self._sort(program.blending, inputs) if program.blending else []
        self.runner.run(_with_blended(step, runs) for step in due)

    def _sort(self, blending: Blending, inputs: Mapping[str, Any]) -> list[tuple[int, int, int]]:
        """Order the backs and fronts of see-through things; return (batch, first, count) runs."""
        balls, eye = blending.balls.evaluate(inputs), inputs["@eye"]
        centers, radii = balls[:, :3], balls[:, 3]
        if eye[3]:  # d² − r² orders separate balls exactly; d² + r² puts a back behind its contents
            distances, radii = np.square(centers - eye[:3]).sum(axis=1), radii**2
        else:
            distances = -centers @ eye[:3]
        order = np.argsort(-np.concatenate([distances + radii, distances - radii]), kind="stable")
        is_front, which = np.divmod(order, len(balls))
        records = blending.records[which]
        records[:, 2] = np.where(is_front, _FRONT, _BACK)
        self.runner.write(blending.buffer, records)

        batches = blending.batches[which]
        starts = np.flatnonzero(np.diff(batches, prepend=-1))
        counts = np.diff(starts, append=len(batches))
        return list(zip(batches[starts].tolist(), starts.tolist(), counts.tolist(), strict=True))


def _with_blended(step: Step, runs: list[tuple[int, int, int]]) -> Command:
    if not step.blended or not isinstance(step.command, RenderPass):
        return step.command
    draws = [
        replace(draw, first_instance=first, instances=count)
        for batch, first, count in runs
        if (draw := step.blended[batch])
    ]
    return replace(step.command, draws=(*step.command.draws, *draws))
