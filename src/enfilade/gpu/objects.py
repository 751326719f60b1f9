"""Descriptors go in, and wgpu's buffers, textures, bind groups and pipelines come out.

Each object is made when it is first needed, and freed with its descriptor.
"""

import math
from contextlib import suppress
from typing import Any
from weakref import WeakKeyDictionary, WeakSet

import numpy as np
import wgpu

from enfilade.arrays import Array
from enfilade.errors import DeviceError
from enfilade.gpu import descriptors as d
from enfilade.gpu import pipelines
from enfilade.gpu.adapters import chosen_adapter, device


class Objects:
    """The GPU objects of one job. Each is freed with its descriptor."""

    def __init__(self) -> None:
        self._device = device()
        self._size = (1, 1)
        self._objects: WeakKeyDictionary[Any, Any] = WeakKeyDictionary()
        self._sized: WeakSet[Any] = WeakSet()  # to be made again when the picture's size changes
        self._making: list[Any] = []
        self._job = next(pipelines.job_numbers)

    def resize(self, size: tuple[int, int]) -> None:
        if size != self._size:
            self._size = size
            for descriptor in self._sized:
                del self._objects[descriptor]
            self._sized.clear()

    def compile_ahead(self, pipeline: d.ComputePipeline | d.RenderPipeline) -> None:
        """For another thread than the one that draws. A fault is left for that one to meet."""
        if chosen_adapter().backend != "OpenGL":  # where only one thread may talk to the driver
            with suppress(DeviceError, wgpu.GPUError):
                pipelines.pipeline(self._device, pipeline, self._job)

    def stand_in(self, view: d.View, native: Any) -> None:
        """Let a texture view that was made elsewhere, a window's, play the part of `view`."""
        self._objects[view] = native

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
                native = pipelines.group_layout(self._device, layout)
                return self._device.create_bind_group(layout=native, entries=entries)
            case d.ComputePipeline() | d.RenderPipeline():
                return pipelines.pipeline(self._device, descriptor, self._job)
        return self._make_bundle(descriptor)

    def _make_texture(self, texture: d.Texture) -> Any:
        zoom = math.ceil(2 ** (texture.mips - 1) / max(self._size))
        size = texture.size or (zoom * self._size[0], zoom * self._size[1], 1)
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
