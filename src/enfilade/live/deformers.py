"""The deformer step of `live`: compute passes that fill the vertex buffer of meshes that change.

Formulas of one structure and with the same vertex attributes form a family, and share a dispatch.
All rigged meshes share the passes of `rigs.py`. Each runs only when time, or a slider that it
depends on, has changed.
"""

from collections.abc import Iterator

import numpy as np

from enfilade.errors import SceneError
from enfilade.gpu.descriptors import Buffer, Command, Dispatch, Resource, Slice
from enfilade.gpu.shaders import COMMON, constants, generated, shader, wgsl
from enfilade.live.rigs import rig_passes
from enfilade.maths.families import find_families
from enfilade.scene.deformer import VertexFormula
from enfilade.scene.rigged_mesh import RiggedMesh
from enfilade.shading.geometry import PackedMeshes
from enfilade.shading.inputs import Inputs
from enfilade.shading.rows import texture_of

MAX_CELLS = 650_000  # of four vertices each
_LARGEST_BINDING = 128 << 20  # bytes, which all the vertices that change must fit


def deformer_passes(
    meshes: PackedMeshes, vertices: Buffer, inputs: Inputs
) -> Iterator[tuple[Command, set[str]]]:
    """Each command, with the names of the inputs that it depends on."""
    deformed = (m for m in meshes.spans if isinstance(m.deformer, VertexFormula | RiggedMesh))
    count = sum(len(shared.mesh.vertices) for shared in deformed)
    theirs = Slice(vertices, 0, 16 * meshes.rows_per_vertex * count)  # they are packed first
    yield from _formula_passes(meshes, theirs, inputs)
    if theirs.size > _LARGEST_BINDING:
        most = _LARGEST_BINDING // (16 * meshes.rows_per_vertex)
        raise SceneError(f"In `live`, {most:,} of this scene's vertices can move, got {count:,}.")
    rigged = {m: m.deformer for m in meshes.spans if isinstance(m.deformer, RiggedMesh)}
    names = {name for each in rigged.values() for name in each.inputs}
    for command in rig_passes(rigged, meshes, theirs, inputs) if rigged else ():
        yield command, names


def _formula_passes(
    meshes: PackedMeshes, vertices: Slice, inputs: Inputs
) -> Iterator[tuple[Command, set[str]]]:
    deformed = [(m, m.deformer) for m in meshes.spans if isinstance(m.deformer, VertexFormula)]
    count = sum(len(deformer.attributes) for _, deformer in deformed)
    if count > 4 * MAX_CELLS:
        raise SceneError(
            f"In `live`, changing surfaces can have {MAX_CELLS:,} cells, got {count // 4:,}."
        )
    formulas = [[mesh.frame.inward(each.position), each.normal] for mesh, each in deformed]
    for family in find_families(formulas, [each.attributes.tobytes() for _, each in deformed]):
        _, deformer = deformed[family.members[0]]
        firsts = [[meshes.first_vertices[deformed[member][0]]] * 4 for member in family.members]
        rows = np.hstack([firsts, family.rows]).astype(np.float32)
        names = inputs.wgsl_names() | {
            name: f"fetch(attributes, vertex_row + {index}u)"
            for index, name in enumerate(deformer.attribute_names)
        }
        statements, results = family.tape.wgsl(names, "fetch(member_rows, member_row + {}u)".format)
        code = shader(
            wgsl(*COMMON, "live/deform"),
            inputs.declaration(),
            constants(
                VERTEX_COUNT=len(deformer.attributes),
                ATTRIBUTE_COUNT=len(deformer.attribute_names),
                MEMBER_COUNT=len(rows),
                ROWS_PER_MEMBER=rows.shape[1] // 4,
                ROWS_PER_VERTEX=meshes.rows_per_vertex,
            ),
            generated(
                "fn deform(member_row: u32, vertex_row: u32) -> Deformed {",
                *statements,
                f"return Deformed({', '.join(results)}); }}",
            ),
        )
        threads = len(deformer.attributes) * len(rows)
        bound: dict[str, Resource] = {"inputs": inputs.buffer, "vertices": vertices}
        bound["attributes"] = texture_of(deformer.attributes.astype(np.float32))
        dispatch = Dispatch.of(code, threads, member_rows=texture_of(rows), **bound)
        yield dispatch, family.tape.inputs - set(deformer.attribute_names)
