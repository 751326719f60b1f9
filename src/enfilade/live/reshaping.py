"""Surfaces that change with time or a slider get their vertices from a compute pass."""

import math
from collections.abc import Iterator

import numpy as np

from enfilade.errors import SceneError
from enfilade.gpu.descriptors import WORKGROUP, Buffer, ComputePipeline, Dispatch, Slice
from enfilade.gpu.shaders import COMMON, constants, generated, shader, wgsl
from enfilade.live.program import Step
from enfilade.maths.families import find_families
from enfilade.scene.surfaces import Surface
from enfilade.shading.geometry import Geometry
from enfilade.shading.inputs import Inputs
from enfilade.shading.rows import texture_of

MOST_CELLS = 650_000  # their vertices must fit a storage binding of 128 MB


def reshaping_steps(geometry: Geometry, vertices: Buffer, inputs: Inputs) -> Iterator[Step]:
    surfaces = {s: s.changing for s in geometry.spans if isinstance(s.changing, Surface)}
    count = sum(len(solid.mesh.vertices) for solid in surfaces)
    if count > 4 * MOST_CELLS:
        raise SceneError(
            f"In `live`, changing surfaces can have {MOST_CELLS:,} cells, got {count // 4:,}."
        )
    theirs = Slice(vertices, 0, 16 * geometry.rows_per_vertex * count)  # they are packed first
    solids = list(surfaces)
    records = [
        [s.frame.inward(surface.corner[0]), surface.corner[1]] for s, surface in surfaces.items()
    ]
    for family in find_families(records, [surface.cells for surface in surfaces.values()]):
        across, along = surfaces[solids[family.members[0]]].cells
        firsts = [[geometry.first_vertices[solids[member]]] * 4 for member in family.members]
        rows = np.hstack([firsts, family.rows]).astype(np.float32)
        names = inputs.wgsl_names() | {"@uv": "uv", "@inward": "inward"}
        statements, results = family.tape.wgsl(names, "fetch(own_rows, own + {}u)".format)
        code = shader(
            wgsl(*COMMON, "live/reshape"),
            inputs.declaration(),
            constants(
                ACROSS=across,
                ALONG=along,
                MEMBERS=len(rows),
                ROWS_PER_MEMBER=rows.shape[1] // 4,
                ROWS_PER_VERTEX=geometry.rows_per_vertex,
            ),
            generated(
                "fn corner_of(own: u32, uv: vec2f, inward: vec2f) -> mat2x3f {",
                *statements,
                f"return mat2x3f({', '.join(results)});",
                "}",
            ),
        )
        group = code.bind(inputs=inputs.buffer, own_rows=texture_of(rows), vertices=theirs)
        threads = 4 * across * along * len(rows)
        dispatch = Dispatch(ComputePipeline(code), (group,), math.ceil(threads / WORKGROUP))
        yield Step(dispatch, frozenset(family.tape.inputs))
