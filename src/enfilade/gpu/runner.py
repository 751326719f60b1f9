"""Running a list of commands on the GPU, and reading buffers and textures back.

Render passes, compute dispatches and copies are recorded into a command encoder, and submitted in
parts that are short enough for any driver's watchdog.
"""

import math
import time
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from dataclasses import replace
from typing import Any
from weakref import WeakKeyDictionary

import numpy as np
from numpy.typing import DTypeLike

from enfilade.arrays import Array
from enfilade.gpu import descriptors as d
from enfilade.gpu import dispatching
from enfilade.gpu.adapters import check_not_lost, chosen_adapter, device_errors
from enfilade.gpu.dispatching import Timing
from enfilade.gpu.objects import Objects

MAX_PASSES = 256  # in one submission: Metal loses the device above about 1,360
_TEXELS = {"rgba16float": np.float16, "rgba8unorm": np.uint8}


# The last bind group of every dispatch says that it is whole, or which part it is.
_LAYOUT = [{"binding": 0, "visibility": 4, "buffer": {"type": "uniform"}}]
_PART_BUFFER = d.Buffer("UNIFORM", 16)
_PART = d.BindGroup(_LAYOUT, (_PART_BUFFER,))
_WHOLE = d.BindGroup(_LAYOUT, (d.Buffer.of(dispatching.WHOLE, "UNIFORM"),))


class Runner(Objects):
    def __init__(self) -> None:
        super().__init__()
        self.band_pixels: int | None = None  # the most that a slow pass draws in one submission
        self._staging: Any = None
        self._timings: WeakKeyDictionary[d.ComputePipeline, Timing] = WeakKeyDictionary()
        # The submission that is being recorded: its passes, and how long its dispatches will take.
        self._encoder: Any = None
        self._compute_pass: Any = None  # left open, so that dispatches in a row can share it
        self._passes, self._seconds = 0, 0.0

    def write(self, buffer: d.Buffer, data: Array, offset: int = 0) -> None:
        with device_errors(self._device):
            self._device.queue.write_buffer(self._get(buffer), offset, data)

    def write_texture(self, texture: d.Texture, texels: Array) -> None:
        """Replace the first rows of a texture with an array of (rows, width, 4)."""
        with device_errors(self._device):
            self._upload(self._get(texture), texels, 0)

    def run(self, commands: Iterable[d.Command]) -> None:
        timed: set[d.ComputePipeline] = set()
        with self._submitting():
            for command in commands:
                if isinstance(command, d.RenderPass):
                    self._render_in_bands(command)
                elif isinstance(command, d.Dispatch):
                    self._dispatch(command, timed)
                else:
                    texture = self._get(command.texture)
                    row = 16 * texture.width  # bytes
                    source = {"buffer": self._get(command.buffer), "bytes_per_row": row}
                    extent = (texture.width, command.rows, 1)
                    self._record().copy_buffer_to_texture(source, {"texture": texture}, extent)

    def wait(self) -> None:
        with device_errors(self._device):
            self._device.create_command_encoder().finish()  # this finds out if it is lost
            check_not_lost(self._device)
            self._device.queue.on_submitted_work_done_sync()

    def read(self, buffer: d.Buffer, dtype: DTypeLike, count: int) -> Array:
        """Wait for the GPU, and copy the first items of a buffer."""
        size = count * np.dtype(dtype).itemsize
        with self._submitting():
            self._record().copy_buffer_to_buffer(self._get(buffer), 0, self._stage(size), 0, size)
        return self._mapped(size).view(dtype)

    def read_texture(self, texture: d.Texture) -> Array:
        """(height, width, 4): wait for the GPU, and copy a texture's texels."""
        with self._submitting():
            native, kind = self._get(texture), np.dtype(_TEXELS[texture.format])
            row = 256 * math.ceil(native.width * 4 * kind.itemsize / 256)  # bytes, as WebGPU asks
            target = {"buffer": self._stage(row * native.height), "bytes_per_row": row}
            self._record().copy_texture_to_buffer({"texture": native}, target, native.size)
        texels = self._mapped(row * native.height).view(kind).reshape(native.height, -1, 4)
        return np.ascontiguousarray(texels[:, : native.width])

    def _stage(self, size: int) -> Any:
        if self._staging is None or self._staging.size < size:
            self._staging = self._device.create_buffer(size=size, usage="MAP_READ|COPY_DST")
        return self._staging

    def _mapped(self, size: int) -> Array:
        # The buffer is set aside, so that one left half mapped by Ctrl-C is not used again.
        staging, self._staging = self._staging, None
        with device_errors(self._device):
            staging.map_sync("READ", 0, size)
            data = np.frombuffer(staging.read_mapped(copy=False), np.uint8).copy()
            staging.unmap()
        self._staging = staging
        return data

    # Submissions.

    @contextmanager
    def _submitting(self) -> Iterator[None]:
        with device_errors(self._device):
            try:
                yield
                self._submit()
            finally:
                self._encoder = self._compute_pass = None

    def _record(self, seconds: float = 0.0, *, is_dispatch: bool = False) -> Any:
        """The encoder for one more pass, which is expected to take some `seconds`."""
        if not is_dispatch:
            self._end_compute_pass()
        if self._passes >= MAX_PASSES or self._seconds + seconds > dispatching.PART_SECONDS:
            self._submit()
        if self._encoder is None:
            self._encoder = self._device.create_command_encoder()
            self._passes, self._seconds = 0, 0.0
        self._passes += 1
        self._seconds += seconds
        return self._encoder

    def _end_compute_pass(self) -> None:
        if self._compute_pass is not None:
            self._compute_pass.end()
            self._compute_pass = None

    def _submit(self) -> None:
        self._end_compute_pass()
        if self._encoder is not None:
            encoder, self._encoder = self._encoder, None
            recorded = encoder.finish()
            check_not_lost(self._device)
            self._device.queue.submit([recorded])

    # Commands.

    def _dispatch(self, dispatch: d.Dispatch, timed: set[d.ComputePipeline]) -> None:
        """`timed` has the pipelines that were timed since the host last changed their inputs."""
        pipeline, total = dispatch.pipeline, dispatch.workgroups
        timing = self._timings.get(pipeline)
        # Only the device knows an indirect dispatch's size, so its caller must keep it short.
        if isinstance(total, d.Buffer) or total <= dispatching.BLOCK:
            return self._compute(dispatch, _WHOLE, total)
        if timing and pipeline in timed and total <= timing.next_size:
            return self._compute(
                dispatch, _WHOLE, total, timing.seconds * total / timing.workgroups
            )

        done, end = 0, dispatching.padded(total)
        count = dispatching.trial_size(total, timing)
        while done < end:
            self._submit()
            self.write(_PART_BUFFER, dispatching.part_from(done, total))
            self._compute(dispatch, _PART, count)
            start = time.perf_counter()
            self._submit()
            done += count
            if done < end:  # the last part is left to run while Python goes on
                self.wait()
                timing = self._timings[pipeline] = Timing(count, time.perf_counter() - start)
                count = min(timing.next_size, end - done)
        timed.add(pipeline)

    def _compute(
        self, dispatch: d.Dispatch, part: d.BindGroup, count: int | d.Buffer, seconds: float = 0.0
    ) -> None:
        encoder = self._record(seconds, is_dispatch=True)
        compute = self._compute_pass = self._compute_pass or encoder.begin_compute_pass()
        compute.set_pipeline(self._get(dispatch.pipeline))
        for index, group in enumerate((*dispatch.groups, part)):
            compute.set_bind_group(index, self._get(group))
        if isinstance(count, d.Buffer):
            compute.dispatch_workgroups_indirect(self._get(count), 0)
        else:
            compute.dispatch_workgroups(count)

    def _render_in_bands(self, step: d.RenderPass) -> None:
        target = step.color or step.depth
        if not (self.band_pixels and target and _is_slow(step)):
            return self._render(self._record(), step)
        size = (target.texture.size or self._size)[:2]
        left, top, width, height = step.scissor or (0, 0, *(n >> (target.mip or 0) for n in size))
        rows = max(self.band_pixels // max(width, 1), 1)
        for first in range(0, max(height, 1), rows):
            # Clearing and resolving ignore the scissor, so each is done once.
            band = replace(
                step,
                clear=step.clear if first == 0 else None,
                resolve=step.resolve if first + rows >= height else None,
                scissor=(left, top + first, width, min(rows, height - first)),
            )
            self._render(self._record(), band)
            self._submit()

    def _render(self, encoder: Any, step: d.RenderPass) -> None:
        load = "load" if step.clear is None else "clear"
        colors, depth = [], None
        if step.color:
            resolve = self._get(step.resolve) if step.resolve else None
            color = {"view": self._get(step.color), "resolve_target": resolve, "load_op": load}
            colors = [color | {"store_op": "store", "clear_value": step.clear or (0, 0, 0, 0)}]
        if step.depth:
            depth = {"view": self._get(step.depth), "depth_clear_value": 1.0}
            depth |= {"depth_load_op": load, "depth_store_op": "store"}
            if "stencil" in step.depth.texture.format:
                depth |= {"stencil_load_op": load, "stencil_store_op": "store"}
        render = encoder.begin_render_pass(color_attachments=colors, depth_stencil_attachment=depth)
        if step.scissor:
            render.set_scissor_rect(*step.scissor)
        can_bundle = True
        for draw in step.draws:
            if isinstance(draw, d.Reference):
                render.set_stencil_reference(draw.value)
                # On OpenGL, wgpu puts the reference back to 0 for each pipeline in a bundle.
                can_bundle = chosen_adapter().backend != "OpenGL"
            elif isinstance(draw, d.Draw):
                self._draw(render, draw)
            elif not can_bundle:
                for part in draw.draws:
                    self._draw(render, part)
            elif draw.draws:
                # wgpu gives the driver the stencil's reference along with a pipeline, but not with
                # one in a bundle. Without this, Vulkan's reference would be undefined.
                render.set_pipeline(self._get(draw.draws[0].pipeline))
                render.execute_bundles([self._get(draw)])
        if step.scissor and step.resolve:  # Mesa's OpenGL driver would resolve only that part
            render.set_scissor_rect(0, 0, *(step.resolve.texture.size or self._size)[:2])
        render.end()


def _is_slow(step: d.RenderPass) -> bool:
    draws = (part for each in step.draws for part in getattr(each, "draws", (each,)))
    return any(isinstance(draw, d.Draw) and draw.pipeline.is_slow for draw in draws)
