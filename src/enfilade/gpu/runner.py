"""Makes the GPU objects that descriptors stand for, and runs commands on them."""

import json
import math
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from functools import lru_cache
from typing import Any
from weakref import WeakKeyDictionary, WeakSet

import numpy as np
import wgpu

from enfilade.arrays import Array
from enfilade.errors import DeviceError
from enfilade.gpu import descriptors as d
from enfilade.gpu.adapters import chosen_adapter, device
from enfilade.gpu.shaders import locate

_TEXELS = {"rgba16float": np.float16, "rgba8unorm": np.uint8}


@contextmanager
def device_errors() -> Iterator[None]:
    try:
        yield
    except wgpu.GPUError as error:
        reason = " ".join(str(error).split())
        if "device is lost" in reason:
            problem = "was lost: its driver reset it, or it was unplugged. Start again"
            raise DeviceError(f"{chosen_adapter()} {problem}.") from None
        raise DeviceError(f"{chosen_adapter()} refused the job: {reason}") from None


class Runner:
    """The GPU objects of one job. Each is freed with its descriptor."""

    def __init__(self) -> None:
        self._device = device()
        self._size = (1, 1)
        self._objects: WeakKeyDictionary[Any, Any] = WeakKeyDictionary()
        self._sized: WeakSet[Any] = WeakSet()  # to be made again when the picture's size changes
        self._making: list[Any] = []
        self._staging: Any = None

    def resize(self, size: tuple[int, int]) -> None:
        if size != self._size:
            self._size = size
            for descriptor in self._sized:
                del self._objects[descriptor]
            self._sized.clear()

    def stand_in(self, view: d.View, native: Any) -> None:
        """Let a texture view that was made elsewhere, a window's, play the part of `view`."""
        self._objects[view] = native

    @device_errors()
    def write(self, buffer: d.Buffer, data: Array) -> None:
        self._device.queue.write_buffer(self._get(buffer), 0, data)

    @device_errors()
    def write_texture(self, texture: d.Texture, texels: Array) -> None:
        """Replace the first rows of a texture with an array of (rows, width, 4)."""
        self._upload(self._get(texture), texels, 0)

    @device_errors()
    def run(self, commands: Iterable[d.Command]) -> None:
        encoder = self._device.create_command_encoder()
        for command in commands:
            if isinstance(command, d.RenderPass):
                self._render(encoder, command)
            elif isinstance(command, d.Dispatch):
                self._dispatch(encoder, command)
            else:
                texture = self._get(command.texture)
                source = {"buffer": self._get(command.buffer), "bytes_per_row": 16 * texture.width}
                extent = (texture.width, command.rows, 1)
                encoder.copy_buffer_to_texture(source, {"texture": texture}, extent)
        self._device.queue.submit([encoder.finish()])

    @device_errors()
    def wait(self) -> None:
        self._device.queue.on_submitted_work_done_sync()

    @contextmanager
    def reading(self, buffer: d.Buffer, size: int) -> Iterator[memoryview]:
        """Wait for the GPU, and lend the start of a buffer without copying it again."""
        with device_errors():
            encoder = self._device.create_command_encoder()
            encoder.copy_buffer_to_buffer(self._get(buffer), 0, self._stage(size), 0, size)
        with self._mapped(encoder, size) as data:
            yield data

    def read_texture(self, texture: d.Texture) -> Array:
        """(height, width, 4): wait for the GPU, and copy a texture's texels."""
        with device_errors():
            native, kind = self._get(texture), np.dtype(_TEXELS[texture.format])
            row = 256 * math.ceil(native.width * 4 * kind.itemsize / 256)  # bytes, as WebGPU asks
            target = {"buffer": self._stage(row * native.height), "bytes_per_row": row}
            encoder = self._device.create_command_encoder()
            encoder.copy_texture_to_buffer({"texture": native}, target, native.size)
        with self._mapped(encoder, row * native.height) as data:
            return np.frombuffer(data, kind).reshape(native.height, -1, 4)[:, : native.width].copy()

    def _stage(self, size: int) -> Any:
        if self._staging is None or self._staging.size < size:
            self._staging = self._device.create_buffer(size=size, usage="MAP_READ|COPY_DST")
        return self._staging

    @contextmanager
    def _mapped(self, encoder: Any, size: int) -> Iterator[memoryview]:
        try:
            with device_errors():
                self._device.queue.submit([encoder.finish()])
                self._staging.map_sync("READ", 0, size)
        except RuntimeError as error:
            raise DeviceError(f"{chosen_adapter()} stopped answering: {error}") from None
        try:
            yield self._staging.read_mapped(copy=False)
        finally:
            self._staging.unmap()

    # Commands.

    def _dispatch(self, encoder: Any, dispatch: d.Dispatch) -> None:
        compute = encoder.begin_compute_pass()
        compute.set_pipeline(self._get(dispatch.pipeline))
        for index, group in enumerate(dispatch.groups):
            compute.set_bind_group(index, self._get(group))
        compute.dispatch_workgroups(dispatch.workgroups)
        compute.end()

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
                render.execute_bundles([self._get(draw)])
        if step.scissor and step.resolve:  # Mesa's OpenGL driver would resolve only that part
            render.set_scissor_rect(0, 0, *self._size)
        render.end()

    def _draw(self, encoder: Any, draw: d.Draw) -> None:
        encoder.set_pipeline(self._get(draw.pipeline))
        for index, group in enumerate(draw.groups):
            encoder.set_bind_group(index, self._get(group))
        for slot, buffer in enumerate(draw.vertices):
            encoder.set_vertex_buffer(slot, self._get(buffer))
        if draw.indices is None:
            encoder.draw(draw.count, draw.instances, draw.first, draw.first_instance)
        else:
            encoder.set_index_buffer(self._get(draw.indices), "uint32")
            encoder.draw_indexed(draw.count, draw.instances, draw.first, 0, draw.first_instance)

    # Objects.

    def _get(self, descriptor: Any) -> Any:
        if descriptor not in self._objects:
            self._making.append(descriptor)
            try:
                self._objects[descriptor] = self._make(descriptor)
            finally:
                self._making.pop()
        if descriptor in self._sized:  # then so is whatever is being made from it
            self._sized.update(self._making)
        return self._objects[descriptor]

    def _make(self, descriptor: Any) -> Any:
        match descriptor:
            case d.Buffer(usage, size, data):
                buffer = self._device.create_buffer(size=size, usage=f"{usage}|COPY_DST")
                if data is not None and data.size:
                    self._device.queue.write_buffer(buffer, 0, np.ascontiguousarray(data))
                return buffer
            case d.Slice(buffer, offset, size):
                return {"buffer": self._get(buffer), "offset": offset, "size": size}
            case d.Texture():
                return self._make_texture(descriptor)
            case d.View(texture, dimension, layer, mip):
                part: dict[str, int] = {}
                if layer is not None:
                    part |= {"base_array_layer": layer, "array_layer_count": 1}
                if mip is not None:
                    part |= {"base_mip_level": mip, "mip_level_count": 1}
                return self._get(texture).create_view(dimension=dimension, **part)
            case d.Sampler(options):
                # At a horizon one pixel spans a tiled image many times, and Mesa would visit all.
                is_tiled = "repeat" in options.get("address_mode_u", "")
                plain = {"max_anisotropy": 1} if is_tiled and chosen_adapter().is_software else {}
                return self._device.create_sampler(**options | plain)
            case d.BindGroup(layout, resources):
                entries = [
                    {"binding": entry["binding"], "resource": self._get(resource)}
                    for entry, resource in zip(layout, resources, strict=True)
                ]
                native = _group_layout(json.dumps(layout))
                return self._device.create_bind_group(layout=native, entries=entries)
            case d.ComputePipeline(shader):
                return _pipeline(shader.code, json.dumps([shader.layouts, None]))
            case d.RenderPipeline(shader, targets, buffers, depth_stencil, samples):
                state = [targets, buffers, depth_stencil, samples]
                return _pipeline(shader.code, json.dumps([shader.layouts, state]))
        return self._make_bundle(descriptor)

    def _make_texture(self, texture: d.Texture) -> Any:
        size = texture.size or (*self._size, 1)
        if max(size) > (most := self._device.limits["max-texture-dimension-2d"]):
            raise DeviceError(
                f"{chosen_adapter()} holds images of up to {most:,} pixels a side, "
                f"but this job needs one of {size[0]:,}×{size[1]:,}."
            )
        native = self._device.create_texture(
            size=size,
            format=texture.format,
            usage=texture.usage,
            mip_level_count=texture.mips,
            sample_count=texture.samples,
        )
        for mip, texels in enumerate(texture.data):
            self._upload(native, texels, mip)
        if texture.size is None:
            self._sized.add(texture)
        return native

    def _upload(self, native: Any, texels: Array, mip: int) -> None:
        layers = np.ascontiguousarray(texels).reshape(-1, *texels.shape[-3:])
        for index, layer in enumerate(layers):
            self._device.queue.write_texture(
                {"texture": native, "mip_level": mip, "origin": (0, 0, index)},
                layer,
                {"bytes_per_row": layer[0].nbytes},
                (layer.shape[1], layer.shape[0], 1),
            )

    def _make_bundle(self, bundle: d.Bundle) -> Any:
        pipeline = bundle.draws[0].pipeline
        encoder = self._device.create_render_bundle_encoder(
            color_formats=[target["format"] for target in pipeline.targets],
            depth_stencil_format=pipeline.depth_stencil and pipeline.depth_stencil["format"],
            sample_count=pipeline.samples,
        )
        for draw in bundle.draws:
            self._draw(encoder, draw)
        return encoder.finish()


# Compiling is the slow part of a small render, so pipelines outlive the job that made them.


@lru_cache(maxsize=256)
def _group_layout(entries: str) -> Any:
    return device().create_bind_group_layout(entries=json.loads(entries))


@lru_cache(maxsize=128)
def _pipeline(code: str, description: str) -> Any:
    layouts, state = json.loads(description)
    try:
        module = device().create_shader_module(code=code)
    except wgpu.GPUError as error:
        raise DeviceError(f"A shader did not compile: {locate(code, str(error))}") from None
    groups = [_group_layout(json.dumps(layout)) for layout in layouts]
    layout = device().create_pipeline_layout(bind_group_layouts=groups)
    if state is None:
        compute = {"module": module, "entry_point": "main"}
        return device().create_compute_pipeline(layout=layout, compute=compute)
    targets, buffers, depth_stencil, samples = state
    fragment = {"module": module, "entry_point": "fragment", "targets": targets}
    return device().create_render_pipeline(
        layout=layout,
        vertex={"module": module, "entry_point": "vertex", "buffers": buffers},
        fragment=fragment if "@fragment" in code else None,
        depth_stencil=depth_stencil,
        multisample={"count": samples},
    )
