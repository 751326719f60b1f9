"""`load`: a model file of any known format goes in, and a group of objects comes out.

The reader is chosen by the file's suffix. What all formats share is done here: the limits on size,
the wording of errors and warnings, and replacing the materials. To add a format, write a function
from a `Source` to a `Group`, and list it in `READERS`. If the format has cameras or says which way
is up, that group is a `Model`.
"""

import os
import warnings
from collections.abc import Callable
from dataclasses import replace
from functools import cache, partial
from numbers import Integral
from pathlib import Path
from typing import Any

import numpy as np

from enfilade.arrays import Array
from enfilade.errors import FileError, ModelWarning, SceneError
from enfilade.io import clouds, interchange
from enfilade.io.gltf.nodes import read_gltf
from enfilade.io.obj import read_obj
from enfilade.io.off import read_off
from enfilade.io.ply import read_ply
from enfilade.io.source import LARGEST_FILE, Choice, Source, is_solid
from enfilade.io.stl import read_stl
from enfilade.maths.expression import Expr
from enfilade.paths import FileRead, locate, opening, recording_reads
from enfilade.scene import checks
from enfilade.scene.materials import Material
from enfilade.scene.mesh import Mesh, Shape
from enfilade.scene.model import Model, number_of
from enfilade.scene.nodes import Group, Object, leaves
from enfilade.scene.origins import made_from
from enfilade.scene.primitives import Lines, Points, Primitives

READERS: dict[str, Callable[[Source], Group]] = {
    ".obj": read_obj,
    ".gltf": read_gltf,
    ".glb": read_gltf,
    ".stl": read_stl,
    ".ply": read_ply,
    ".off": read_off,
    ".3mf": interchange.read_3mf,
    ".fbx": interchange.read_fbx,
    ".dae": interchange.read_collada,
    **dict.fromkeys((".usdz", ".usd", ".usda", ".usdc"), interchange.read_usd),
}
_MAX_RADIUS = 1e18  # so that the square of a length is still a float32


def load(
    source: Any = None,
    material: Material | None = None,
    *,
    animation: Choice = 0,
    variant: Choice = None,
    path: str | os.PathLike[str] | None = None,
) -> Model:
    """Read a glTF, OBJ, FBX, COLLADA, USD, 3MF, STL, PLY or OFF file, or a trimesh geometry.

    A `material` replaces the file's materials and vertex colours. What the file names but does
    not have, such as a texture, is reported in one `ModelWarning`. The model plays its `animation`
    of that number or name, over and over; with None it keeps its saved pose. It wears its `variant`
    of that number or name, or else its usual materials. Either number may be an expression, such
    as a slider. `path` is another name for `source`.
    """
    source = path if source is None else source
    checks.optional(checks.instance(Material, "a material"))(material, "load's material")
    choice = checks.instance(Integral | str | Expr | None, "a number, a name or None")
    choice(animation, "load's animation")
    choice(variant, "load's variant")
    read: Callable[[Source], Group]
    if isinstance(source, str | os.PathLike):
        file, read = locate(source), _read_file
    elif interchange.is_trimesh(source):
        file, read = Path(type(source).__name__), partial(interchange.read_trimesh, source)
    else:
        wanted = "the name of a model file, or a trimesh mesh or scene"
        raise SceneError(f"load takes {wanted}, got {checks.shown(source)}.")
    context = Source(file, wants_materials=material is None, animation=animation, variant=variant)
    try:
        # What overflows is caught when the mesh is checked.
        with np.errstate(all="ignore"), recording_reads() as reads:
            model = _finished(read(context), context, material)
    except OSError as error:
        raise FileError(f"{error.filename or file}: {error.strerror}.") from None
    except SceneError as error:
        raise context.error("", str(error)) from None
    if context.lacks:
        warnings.warn(f"{file}: {'; '.join(context.lacks)}.", ModelWarning, stacklevel=3)
    # Each mesh remembers the files, in case it is taken out. A texture knows who named it.
    files = frozenset(FileRead(read.file) for read in reads)
    for shape in {leaf.shape for leaf, _ in leaves([model]) if isinstance(leaf, Object)}:
        made_from(shape, files)
    return model


def _read_file(source: Source) -> Group:
    reader = READERS.get(source.path.suffix.lower())
    if reader is None:
        raise source.error("", f"a model's name must end in one of {', '.join(READERS)}.")
    if not source.path.is_file():
        raise source.error("", "it is not a file." if source.path.exists() else "no such file.")
    if source.path.stat().st_size > LARGEST_FILE:
        raise source.error("", f"a model file can be {LARGEST_FILE >> 30} GB, and no more.")
    opening(source.path)
    return reader(source)


def _finished(group: Group, source: Source, material: Material | None) -> Model:
    """What a reader made: checked, named after its file, and in the material that was asked for."""
    _check_geometry(group, source)
    read = group if isinstance(group, Model) else Model()
    if shapes := clouds.sized(group):
        group = _with_objects(group, lambda it: replace(it, shape=shapes.get(it.shape, it.shape)))
    if not isinstance(source.variant, Expr | None):
        number_of(source.variant, read.variants, "variant")
    if not isinstance(source.animation, Expr) and source.animation:
        number_of(source.animation, read.animations, "animation")
    if material is not None:
        group = _with_objects(group, partial(_with_material, material))
    return Model(
        group.nodes,
        name=source.path.stem,
        duration=group.duration,
        cameras=read.cameras,
        animations=read.animations,
        variants=read.variants,
        up=read.up,
    )


def _check_geometry(group: Group, source: Source) -> None:
    """Each shape is measured once, however many instances it has."""
    extents: dict[Shape, Array] = {}
    for thing, matrix, values in group.shapes_at():
        if thing.shape not in extents:
            shape = thing.shape
            is_loose = isinstance(shape, Primitives)
            points = (
                shape.silhouette_at(values) if is_loose else shape.mesh_at(values).used_vertices
            )
            extents[shape] = np.append(np.abs(points).max(axis=0), [1])
        if not (np.abs(matrix) @ extents[thing.shape]).max() < _MAX_RADIUS:
            raise source.error("", f"it reaches more than {_MAX_RADIUS:.0e} m from the origin.")
    if not any(isinstance(s, Primitives) or s.deformer or _has_area(s.mesh) for s in extents):
        raise source.error("", "all its triangles are lines or points, so nothing to draw.")


def _has_area(mesh: Mesh) -> bool:
    # The first few faces nearly always settle it, which spares a look at them all.
    corners = (mesh.vertices[faces].swapaxes(0, 1) for faces in (mesh.faces[:99], mesh.faces))
    return any(np.cross(b - a, c - a).any() for a, b, c in corners)


def _with_material(material: Material, thing: Object) -> Object:
    shape, sides = thing.shape.uncolored, "both" if is_solid(material) else thing.sides
    if isinstance(shape, Points | Lines):
        shape = replace(shape, colors=None)
    return replace(thing, shape=shape, material=material, sides=sides)


def _with_objects(group: Group, change: Callable[[Object], Object]) -> Group:
    """What was shared in it is still shared."""

    @cache
    def changed(node: Any) -> Any:
        if not isinstance(node, Group):
            return change(node) if isinstance(node, Object) else node
        nodes = map(changed, node.nodes)
        return Group(nodes, matrix=node.matrix, name=node.name, duration=node.duration)

    return changed(group)
