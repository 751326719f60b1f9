"""Shapes as STL and GLB files, for other programs and for 3D printers.

Every shape is tessellated as it is at one moment, welded so that a solid is watertight, and moved
into place. For GLB, materials that are formulas are baked into textures or vertex colours. Very
many points or lines become glTF's own, which have no thickness.
"""

import os
import warnings
from collections.abc import Iterator
from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np

from enfilade.arrays import Array, number_rows, transformed, unit
from enfilade.errors import FileError, ModelWarning, SceneError
from enfilade.files import check_writable, write_file
from enfilade.geometry.kinds import kind_of
from enfilade.io.gltf.baking import Baker
from enfilade.io.gltf.writer import GlbWriter
from enfilade.io.source import CLAY
from enfilade.maths import matrices
from enfilade.maths.expression import Expr, all_with_inputs, lift
from enfilade.maths.operations import to_matrices
from enfilade.maths.tape import evaluate
from enfilade.scene import checks, motion
from enfilade.scene.instances import Copies, shown
from enfilade.scene.materials import SURFACE, ShadowCatcher
from enfilade.scene.mesh import Mesh, Shape, area_vectors, wound
from enfilade.scene.nodes import Node, Object, has_billboards, leaves
from enfilade.scene.origins import origin_of
from enfilade.scene.primitives import Lines, Points
from enfilade.scene.tubes import Tubes
from enfilade.sdf.paint import mixed_parameters

_MOST_TUBES = 20_000  # balls or tubes of one shape that a GLB file has as triangles
_MOST_COPIED = 2_000_000  # triangles, beyond which instances are of a shape's simplest mesh


class _Part(NamedTuple):
    thing: Object
    scene_from_mesh: Expr
    models: frozenset[str]  # of shading; only a painted field can have several
    parameters: dict[str, Expr]

    @property
    def expressions(self) -> list[Expr]:
        return [self.scene_from_mesh, *self.thing.shape.expressions(), *self.parameters.values()]


def export(
    thing: Shape | Node,
    path: str | os.PathLike[str],
    *,
    detail: int = 128,
    time: float | None = None,
    values: dict[str, float] | None = None,
) -> None:
    """Write a shape, an object or a group as .stl or .glb. A solid's mesh is watertight.

    A field is meshed with `detail` cells along its longest side. A GLB file keeps colours,
    textures and patterns, as they are at `time`. One `ModelWarning` names what the file lacks.
    """
    path = checks.file_name(path, "export's path")
    if path.suffix.lower() not in (".stl", ".glb"):
        raise FileError(f"Cannot write {path}: its name must end in .stl or .glb.")
    node = Object(thing) if isinstance(thing, Shape) else thing
    checks.instance(Node, "a shape, an Object or a Group")(node, "What is exported")
    detail = checks.whole(4, 512)(detail, "detail")
    checks.optional(checks.Numbers("a number of seconds", fixed=True))(time, "time")
    checks.optional(checks.instance(dict, "a dict of sliders' values"))(values, "values")
    check_writable(path, origin_of(node).files)

    lacks = ["labels, axes and colour bars"] if has_billboards([node]) else []
    parts = []
    for leaf, matrix in leaves([node], eye=None):
        if not isinstance(leaf, Object):
            lacks.append("lamps")
        elif isinstance(leaf.material, ShadowCatcher):
            lacks.append("shadow catchers")
        elif not leaf.shape.has_mesh:
            lacks.append("endless planes")
        else:
            parts.append(_part(leaf, matrix))
    used = [value for part in parts for value in part.expressions]
    if time is None and motion.depend_on_time(used):
        lacks.append("motion (it is as at time 0)")
    inputs = motion.values_at(used, time or 0.0, values)
    # What is scaled to nothing, such as a variant that is not worn, is not there.
    parts = [p for p in parts if to_matrices(evaluate(p.scene_from_mesh, inputs))[:3, :3].any()]
    if not parts:
        raise SceneError("There is nothing to export: it holds no shape, or only endless planes.")
    write = _glb if path.suffix.lower() == ".glb" else _stl
    data = write(parts, inputs, detail, lacks)
    write_file(path, data)
    if lacks:
        notice = f"{path} could not keep: {'; '.join(dict.fromkeys(lacks))}."
        warnings.warn(notice, ModelWarning, stacklevel=3)


def _part(thing: Object, scene_from_local: Expr) -> _Part:
    models, given = mixed_parameters(kind_of(thing.shape).paint(thing.shape), thing.material)
    on_surface = all_with_inputs(list(given.values()), {"@p": SURFACE.local})
    matrix = matrices.compose(scene_from_local, thing.local_from_mesh)
    return _Part(thing, matrix, models, dict(zip(given, on_surface, strict=True)))


def _stl(parts: list[_Part], inputs: dict[str, Any], detail: int, lacks: list[str]) -> bytes:
    import trimesh

    triangles = []
    for part in parts:
        shape, material = part.thing.shape, part.thing.material
        mesh = _welded(_tessellated(shape, inputs, detail))
        mesh = mesh.placed(to_matrices(evaluate(part.scene_from_mesh, inputs)))
        triangles.append(mesh.vertices[mesh.faces])
        is_painted = any(entry is not None for entry in kind_of(shape).paint(shape))
        if is_painted or mesh.colors is not None or material not in (CLAY, Object.material):
            lacks.append("colours and textures (a .glb file can)")
    corners = np.concatenate(triangles).reshape(-1, 3)
    faces = np.arange(len(corners)).reshape(-1, 3)
    return trimesh.Trimesh(corners, faces, process=False).export(file_type="stl")


def _glb(parts: list[_Part], inputs: dict[str, Any], detail: int, lacks: list[str]) -> bytes:
    writer = GlbWriter()
    for part in parts:
        thing, is_implicit = part.thing, kind_of(part.thing.shape).is_implicit
        if isinstance(thing.shape, Points | Lines):
            tubes = thing.shape.tubes_at(inputs)
            if tubes.is_shown.sum() > _MOST_TUBES:
                _add_bare(writer, part, tubes, inputs, lacks)
                continue
        mesh = _welded(_tessellated(thing.shape, inputs, detail))
        if is_implicit and _input_names(part) & {"s.uv", "s.uv2"}:
            mesh = _with_triplanar_uvs(mesh)
        local = to_matrices(evaluate(thing.local_from_mesh, inputs))
        matrix = to_matrices(evaluate(part.scene_from_mesh, inputs))
        mesh = replace(mesh, faces=wound(mesh.faces, matrix))
        baker = Baker(mesh, local, matrix, inputs)
        model = next(iter(part.models)) if len(part.models) == 1 else "DIFFUSE"
        placed = replace(mesh.placed(matrix), faces=mesh.faces)
        given = dict(part.parameters)
        if "thickness" in given:  # it is in the object's units, and the mesh in the scene's
            given["thickness"] *= float(
                np.linalg.norm(matrix[:3, :3]) / np.linalg.norm(local[:3, :3])
            )
        writer.add(thing, placed, model, given, baker, is_implicit)
        lacks += _beyond_gltf(part, baker)
        if mesh.colors is not None and model == "EMISSIVE":
            lacks.append("the vertex colours of an Emissive object")
    lacks += writer.lacks
    return writer.encoded()


def _tessellated(shape: Shape, inputs: dict[str, Any], detail: int) -> Mesh:
    if not isinstance(shape, Copies):
        return shape.mesh_at(inputs, detail)
    original, rows = shape.original.shape, shown(shape.placements.at(inputs))
    mesh = original.mesh_at(inputs, detail)
    if len(rows) * len(mesh.faces) > _MOST_COPIED:
        mesh = original.low_poly or mesh
    return shape.joined(mesh, rows, inputs)


def _add_bare(
    writer: GlbWriter, part: _Part, tubes: Tubes, inputs: dict[str, Any], lacks: list[str]
) -> None:
    """As glTF's points or lines, in their colours alone."""
    matrix = to_matrices(evaluate(part.scene_from_mesh, inputs))
    ends, colors = tubes.ends[tubes.is_shown], tubes.colors[tubes.is_shown][..., :3]
    local = ends.reshape(-1, 3)
    paint, placed = part.parameters.get("color", lift(1)), transformed(matrix, local)
    known = inputs | {"s.local": local, "s.position": placed}
    lacks.append("the thickness and the shading of so many points or lines")
    if {given.name for given in paint.inputs} <= known.keys():
        colors = colors.reshape(-1, 3) * evaluate(paint, known)
    else:
        lacks.append("the textures of points and lines")
    writer.add_bare(part.thing.name, placed.reshape(ends.shape), colors.reshape(-1, 3).clip(0, 1))


def _beyond_gltf(part: _Part, baker: Baker) -> Iterator[str]:
    if len(part.models) > 1:
        yield "several kinds of material on one field (it has their colours)"
    if part.models & {"TOON", "SHADED"}:
        yield "the shading of Toon and Shaded (it has their colours)"
    if baker.constant(part.parameters.get("reflectivity", lift(0))).any():
        yield "reflectivity"
    if _input_names(part) & {"s.view", "s.reflected", "visitor"}:
        yield "colours that change with the view"


def _input_names(part: _Part) -> set[str]:
    return {given.name for value in part.parameters.values() for given in value.inputs}


def _welded(mesh: Mesh) -> Mesh:
    """With normals, without faces that have no area, and with the seams of rounding closed."""
    grain = 1e-6 * (np.ptp(mesh.box, axis=0).max() or 1)
    points: Array = mesh.vertices
    # Two points a hair apart can fall in different cells of one grid, but seldom of two.
    for shift in (0.31, 0.81):
        kept, place = number_rows(*np.floor((points - mesh.box[0]) / grain + shift).T)
        points = points[kept][place]
    corners = place[mesh.faces]
    faces = mesh.faces[(corners != np.roll(corners, 1, axis=1)).all(axis=1)]
    if not len(faces):
        raise SceneError("There is nothing to export: none of this shape's faces has any area.")
    vertex_of = faces.ravel()
    flat = unit(area_vectors(points[faces])).repeat(3, axis=0)
    normals = flat if mesh.normals is None else unit(mesh.normals[vertex_of])
    normals = np.where(normals.any(axis=1, keepdims=True), normals, flat)
    # Corners at one place are merged if their normals are alike to about 3°, and all else is equal.
    carried = {name: rows[vertex_of] for name, rows in mesh.attributes.items() if name != "normals"}
    likeness = np.hstack([np.round(normals * 20 + 0.31), *carried.values()])
    kept, merged = number_rows(*likeness.T, place[vertex_of])
    others = {name: rows[kept] for name, rows in carried.items()}
    return Mesh(points[vertex_of[kept]], merged.reshape(-1, 3), normals[kept], **others)


def _with_triplanar_uvs(mesh: Mesh) -> Mesh:
    """A field's texture is projected along the axis that each face faces most, as in WGSL."""
    assert mesh.normals is not None
    outward = mesh.face_vectors().repeat(3, axis=0)
    axis = np.abs(outward).argmax(axis=1)
    side = np.sign(outward[np.arange(len(axis)), axis])
    x, y, z = mesh.vertices[mesh.faces.ravel()].T
    uvs = np.choose(axis, [(-side * z, y), (x, -side * z), (side * x, y)]).T
    kept, faces = number_rows(mesh.faces.ravel(), axis, side)
    source = mesh.faces.ravel()[kept]
    return Mesh(mesh.vertices[source], faces.reshape(-1, 3), mesh.normals[source], uvs[kept])
