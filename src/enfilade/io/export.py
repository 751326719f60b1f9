"""Shapes as files for other programs, and for 3D printers."""

import os
from pathlib import Path
from typing import Any

import numpy as np

from enfilade.arrays import Array, number_rows, transformed, unit
from enfilade.errors import FileError, SceneError
from enfilade.io.files import check_writable, replacing
from enfilade.maths.tape import evaluate
from enfilade.scene import checks
from enfilade.scene.materials import Material
from enfilade.scene.mesh import Mesh, Shape
from enfilade.scene.nodes import Node, Object
from enfilade.sdf.fields import Field
from enfilade.sdf.paint import mixed_parameters


def export(
    thing: Shape | Node,
    path: str | os.PathLike[str],
    *,
    detail: int = 128,
    time: float = 0.0,
    values: dict[str, float] | None = None,
) -> None:
    """Write a shape, an object or a group as .stl or .glb. A solid's mesh is watertight.

    A field is meshed with `detail` cells along its longest side. A GLB file gets the plain
    colours of objects and of a field's paint. Endless planes are left out.
    """
    import trimesh

    path = Path(path).expanduser()
    if path.suffix.lower() not in (".stl", ".glb"):
        raise FileError(f"Cannot write {path}: its name must end in .stl or .glb.")
    check_writable(path)
    node = Object(thing) if isinstance(thing, Shape) else thing
    checks.instance(Node, "a shape, an Object or a Group")(node, "What is exported")
    detail = checks.whole(4, 512)(detail, "detail")

    scene = trimesh.Scene()
    is_glb = path.suffix.lower() == ".glb"
    for part, matrix, inputs in node.shapes_at(time, values):
        mesh = _sealed(part.shape.mesh_at(inputs, detail))
        points = transformed(matrix, mesh.vertices)
        winding = 1 if np.linalg.det(matrix) >= 0 else -1  # a mirroring reverses it
        faces = mesh.faces[:, ::winding]
        normals = None
        if mesh.normals is not None:
            normals = unit(mesh.normals @ np.linalg.pinv(matrix[:3, :3]))
        made = trimesh.Trimesh(points, faces, vertex_normals=normals, process=False)
        if is_glb:
            colors = _paint(part, mesh, inputs)
            if colors is None:
                made.visual = trimesh.visual.TextureVisuals(material=_gltf_material(part.material))
            else:
                made.visual = trimesh.visual.ColorVisuals(made, vertex_colors=colors)
        scene.add_geometry(made, geom_name=part.name or None)
    if not scene.geometry:
        raise SceneError("There is nothing to export: an endless plane has no mesh.")
    data = scene.export(file_type="glb") if is_glb else scene.to_mesh().export(file_type="stl")
    with replacing(path) as draft:
        draft.write_bytes(data)


def _sealed(mesh: Mesh) -> Mesh:
    """Close the seams that rounding leaves in a surface, and drop the faces that have no area."""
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
    if mesh.normals is None:
        return Mesh(points[faces].reshape(-1, 3), np.arange(faces.size).reshape(-1, 3))
    # Vertices at one place are merged if their normals are alike to about 3°.
    kept, merged = number_rows(*np.round(mesh.normals * 20 + 0.31).T, place)
    return Mesh(points[kept], merged[faces], mesh.normals[kept])


def _paint(thing: Object, mesh: Mesh, values: dict[str, Any]) -> Array | None:
    """The colour at each vertex of a painted field, if it is made of plain colours."""
    field = thing.shape
    if not isinstance(field, Field) or not any(part.is_painted for part in field.parts):
        return None
    color = mixed_parameters(field.whole.paint, thing.material)[1]["color"]
    if not {given.name for given in color.inputs} <= {"@p", *values}:
        return None
    colors = np.ones((len(mesh.vertices), 4))
    for start in range(0, len(colors), 4096):
        some = slice(start, start + 4096)
        colors[some, :3] = evaluate(color, values | {"@p": mesh.vertices[some]})
    return (colors.clip(0, 1) * 255).round().astype(np.uint8)


def _gltf_material(material: Material) -> Any:
    from trimesh.visual.material import PBRMaterial

    fixed = {name: value.data for name, value in material.parameters().items() if value.is_constant}
    return PBRMaterial(
        baseColorFactor=np.append(fixed.get("color", np.full(3, 0.8)).clip(0, 1), 1),
        metallicFactor=float(fixed.get("metallic", [0])[0]),
        roughnessFactor=float(fixed.get("roughness", [0.6])[0]),
        doubleSided=True,
    )
