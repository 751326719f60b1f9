"""Reading USD's geometry: a mesh or a simple solid goes in, and polygons come out.

A *primvar* has one value for the whole mesh, for each face, for each vertex or for each corner, as
its *interpolation* says. A subdivision surface is shown as its control mesh.
"""

from typing import Any

import numpy as np
from pxr import UsdGeom

from enfilade.arrays import Array
from enfilade.io.interchange.description import Indexed, MeshData

SOLIDS = ("Cube", "Sphere", "Cylinder", "Cone", "Capsule", "Plane")
_UV_TYPES = ("texCoord2f[]", "texCoord2d[]", "texCoord2h[]", "float2[]")
_AXES = {"X": (2, 0, 1), "Y": (1, 2, 0), "Z": (0, 1, 2)}  # which take z to each axis


def mesh_of(prim: Any, subsets: list[Any], time: Any) -> MeshData:
    """Its first slot is for the faces that are in none of the `subsets`."""
    given = UsdGeom.Mesh(prim)
    points = np.array(given.GetPointsAttr().Get(time) or [], float).reshape(-1, 3)
    counts = _integers(given.GetFaceVertexCountsAttr(), time)
    indices = _integers(given.GetFaceVertexIndicesAttr(), time)
    if counts.min(initial=0) < 0 or counts.sum() != len(indices):
        raise ValueError(f"its faces have {counts.sum():,} corners, but {len(indices):,} indices")
    corners = np.arange(len(indices))
    if given.GetOrientationAttr().Get() == "leftHanded":  # each face's corners, backwards
        corners = (2 * np.cumsum(counts) - counts - 1).repeat(counts) - corners
    mesh = MeshData(Indexed(points, indices[corners]), counts, slots=np.zeros(len(counts), int))
    _add_primvars(mesh, prim, corners, time)
    for slot, subset in enumerate(subsets, 1):
        mesh.slots[_integers(subset.GetIndicesAttr(), time)] = slot  # type: ignore[index]
    mesh.slots[_integers(given.GetHoleIndicesAttr(), time)] = -1  # type: ignore[index]
    return mesh


def solid_of(prim: Any, time: Any) -> MeshData:
    from trimesh import creation

    def get(name: str) -> Any:
        return prim.GetAttribute(name).Get(time)

    match prim.GetTypeName():
        case "Cube":
            solid = creation.box([get("size")] * 3)
        case "Sphere":
            solid = creation.icosphere(4, get("radius"))
        case "Cylinder":
            solid = creation.cylinder(get("radius"), get("height"), 64)
        case "Cone":
            solid = creation.cone(get("radius"), get("height"), 64)
        case "Capsule":
            solid = creation.capsule(get("height"), get("radius"))
        case _:
            size = (
                (get("length"), get("width"))
                if get("axis") == "Y"
                else (get("width"), get("length"))
            )
            solid = creation.box((*size, 1))
            solid.update_faces(solid.face_normals[:, 2] > 0.5)
    points = (solid.vertices - solid.bounds.mean(axis=0))[:, _AXES[get("axis") or "Z"]]
    mesh = MeshData(
        Indexed(np.array(points), np.array(solid.faces).ravel()), np.full(len(solid.faces), 3)
    )
    _add_primvars(mesh, prim, np.arange(solid.faces.size), time)
    return mesh


def _add_primvars(mesh: MeshData, prim: Any, corners: Array, time: Any) -> None:
    """Normals, uvs and colours. One that does not fit the mesh is ignored, as USD's viewers do."""
    rows_by_interpolation = {
        "constant": np.zeros_like(corners),
        "uniform": np.arange(len(mesh.counts)).repeat(mesh.counts),
        "vertex": mesh.positions.rows,
        "varying": mesh.positions.rows,
        "faceVarying": corners,
    }

    def indexed(values: Any, interpolation: str, width: int) -> Indexed | None:
        rows = rows_by_interpolation.get(interpolation)
        table = np.array([] if values is None else values, float).reshape(-1, width)
        return (
            Indexed(table, rows) if rows is not None and rows.max(initial=0) < len(table) else None
        )

    def primvar(given: Any, width: int) -> Indexed | None:
        return (
            indexed(given.ComputeFlattened(time), given.GetInterpolation(), width)
            if given
            else None
        )

    primvars = {
        p.GetPrimvarName(): p for p in UsdGeom.PrimvarsAPI(prim).FindPrimvarsWithInheritance()
    }
    mesh.normals = primvar(primvars.get("normals"), 3)
    if mesh.normals is None and (points := UsdGeom.PointBased(prim)):
        mesh.normals = indexed(
            points.GetNormalsAttr().Get(time), points.GetNormalsInterpolation(), 3
        )
    for name in sorted(primvars, key=lambda name: name != "st"):
        if str(primvars[name].GetTypeName()) in _UV_TYPES and (uvs := primvar(primvars[name], 2)):
            mesh.uv_sets[name] = uvs
    # A material may read colours of another name, which then have the greater detail.
    tables = (primvar(p, 3) for p in primvars.values() if str(p.GetTypeName()) == "color3f[]")
    mesh.colors = max(filter(None, tables), key=lambda table: len(table.values), default=None)
    if mesh.colors and (alphas := primvar(primvars.get("displayOpacity"), 1)):
        columns = [table.values[table.rows] for table in (mesh.colors, alphas)]
        mesh.colors = Indexed(np.hstack(columns).clip(0, 1), np.arange(len(corners)))


def _integers(attribute: Any, time: Any) -> Array:
    return np.array(attribute.Get(time) or [], np.int64)
