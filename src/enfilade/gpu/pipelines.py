"""A cache of compiled pipelines. A pipeline's descriptor goes in, and wgpu's object comes out.

Compiling is the slow part of a small render, so pipelines outlive the job that made them. Each
holds megabytes of the driver's memory, so only those of the last few jobs are kept.
"""

import itertools
import json
from functools import lru_cache
from typing import Any

import wgpu

from enfilade.errors import DeviceError
from enfilade.gpu import descriptors as d
from enfilade.gpu.dead_branches import without_dead_branches
from enfilade.gpu.dispatching import in_parts
from enfilade.gpu.shaders import locate

_JOBS_KEPT, _MAX_KEPT = 8, 128
job_numbers = itertools.count()
_kept: dict[tuple[Any, ...], tuple[int, Any]] = {}  # with the last job of each, the oldest first


def pipeline(device: Any, wanted: d.ComputePipeline | d.RenderPipeline, job: int) -> Any:
    state = None
    if isinstance(wanted, d.RenderPipeline):
        state = [wanted.targets, wanted.buffers, wanted.depth_stencil, wanted.samples]
        state.append(wanted.primitive)
    key = device, wanted.shader.code, json.dumps(state)
    kept = _kept.pop(key, None)
    native = kept[1] if kept else _compiled(device, wanted)
    _kept[key] = job, native
    for old, (last_job, _) in _kept.copy().items():  # another thread may be adding one
        if last_job <= job - _JOBS_KEPT or len(_kept) > _MAX_KEPT:
            _kept.pop(old, None)
    return native


def group_layout(device: Any, entries: list[d.Json]) -> Any:
    return _group_layout(device, json.dumps(entries))


@lru_cache(maxsize=256)
def _group_layout(device: Any, entries: str) -> Any:
    return device.create_bind_group_layout(entries=json.loads(entries))


def _compiled(device: Any, wanted: d.ComputePipeline | d.RenderPipeline) -> Any:
    shader = in_parts(wanted.shader) if isinstance(wanted, d.ComputePipeline) else wanted.shader
    try:
        module = device.create_shader_module(code=without_dead_branches(shader.code))
    except wgpu.GPUError as error:
        if "device is lost" in str(error):
            raise
        raise DeviceError(f"A shader did not compile: {locate(shader.code, str(error))}") from None
    groups = [group_layout(device, layout) for layout in shader.layouts]
    layout = device.create_pipeline_layout(bind_group_layouts=groups)
    if isinstance(wanted, d.ComputePipeline):
        compute = {"module": module, "entry_point": "main"}
        return device.create_compute_pipeline(layout=layout, compute=compute)
    fragment = {"module": module, "entry_point": "fragment", "targets": wanted.targets}
    return device.create_render_pipeline(
        layout=layout,
        vertex={"module": module, "entry_point": "vertex", "buffers": wanted.buffers},
        fragment=fragment if "@fragment" in shader.code else None,
        primitive=wanted.primitive,
        depth_stencil=wanted.depth_stencil,
        multisample={"count": wanted.samples},
    )
