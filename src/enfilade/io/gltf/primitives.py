"""Reading a glTF primitive: its attributes and indices go in, and a shape comes out.

They are in accessors, or in a Draco stream. Strips, loops and fans become lists. Of the sets of
texture coordinates, the two that its materials need most are kept.
"""

from collections.abc import Iterable

import numpy as np

from enfilade.arrays import Array, finite_rows, length, unit
from enfilade.caching import cached_property
from enfilade.io import clouds
from enfilade.io.gltf.compression import DracoMesh, decode_draco
from enfilade.io.gltf.document import Document, Json
from enfilade.io.gltf.extensions import DRACO, extension
from enfilade.scene.mesh import MAX_TRIANGLES, Mesh, area_vectors
from enfilade.scene.primitives import Primitives

_POINTS, _LINES, _LINE_LOOP, _LINE_STRIP, _TRIANGLES, _STRIP, _FAN = range(7)


class Primitive:
    def __init__(self, document: Document, json: Json, place: str) -> None:
        self.document, self.json, self.place = document, json, place
        self.draco: DracoMesh | None = None

    def _count(self, accessor_index: int) -> int:
        with self.document.entry("accessors", accessor_index) as accessor:
            return max(int(accessor["count"]), 0)

    @cached_property
    def corner_count(self) -> int:
        """What the JSON promises; 0 for a primitive that is left out."""
        with self.document.reading(self.place):
            attributes, mode = self.json["attributes"], self.json.get("mode", _TRIANGLES)
            if "POSITION" not in attributes:
                self.document.source.lack(f"in {self.place}, 'POSITION' is missing")
                return 0
            count = self._count(self.json.get("indices", attributes["POSITION"]))
            if mode < _TRIANGLES:
                return count if count > (mode != _POINTS) else 0
            return count if mode == _TRIANGLES else 3 * max(count - 2, 0)

    @property
    def has_faces(self) -> bool:
        return bool(self.json.get("mode", _TRIANGLES) >= _TRIANGLES)

    def has(self, name: str) -> bool:
        return name in self.json["attributes"]

    def attribute(self, name: str, *widths: int, rows: Array | None = None) -> Array:
        """One row for each vertex, or for each of those in `rows`."""
        index, decoded = self.json["attributes"][name], self._decoded(name)
        return self.document.accessor(index, *widths, decoded=decoded, rows=rows)

    def _decoded(self, name: str) -> Array | None:
        ids = extension(self.json, DRACO)["attributes"] if self.draco else {}
        if self.draco is None or name not in ids:
            return None
        if ids[name] not in self.draco.attributes:
            raise ValueError(f"its Draco data has no {name}")
        return self.draco.attributes[ids[name]]

    @cached_property
    def _vertex_count(self) -> int:
        self.attribute("POSITION", 3, rows=np.zeros(0, int))  # to check that they are all there
        count = self._length("POSITION")
        for name in self.json["attributes"]:
            if not name.startswith("_") and self._length(name) != count:
                raise ValueError(f"it has {count} positions but {self._length(name)} of {name}")
        return count

    def _length(self, name: str) -> int:
        decoded = self._decoded(name)
        return self._count(self.json["attributes"][name]) if decoded is None else len(decoded)

    def mesh(self, uv_sets: tuple[int, ...], *, has_alphas: bool, keeps_vertices: bool) -> Mesh:
        """Primitives may share a long list of vertices. Only those in use are kept, by default."""
        faces, rows = self._faces(), None
        if not (keeps_vertices or self._uses_all_vertices(faces)):
            rows, faces = np.unique(faces, return_inverse=True)
            faces = faces.reshape(-1, 3)

        def read(name: str, *widths: int) -> Array:
            return self.attribute(name, *widths, rows=rows)

        positions, found = read("POSITION", 3).astype(float), {}
        if not (finite := finite_rows(positions)).all():
            vertex = finite.argmin() if rows is None else rows[finite.argmin()]
            raise ValueError(f"vertex {vertex} is not finite")
        if self.has("NORMAL"):  # without them the faces are flat, and tangents are ignored
            found["normals"] = _usable_normals(read("NORMAL", 3), positions, faces)
            if self.has("TANGENT") and (tangents := _finite(read("TANGENT", 4)))[:, :3].any():
                found["tangents"] = _usable_tangents(tangents, found["normals"])
        for name, number in zip(("uvs", "uvs2"), uv_sets, strict=False):
            uvs = _finite(read(f"TEXCOORD_{number}", 2))
            found[name] = uvs * (1.0, -1.0) + (0, 1)  # glTF's v runs down the image
        if self.has("COLOR_0"):
            found["colors"] = _colors(read("COLOR_0", 3, 4), has_alphas)
        return Mesh(positions, faces, **found)

    def points_or_lines(self, *, has_alphas: bool) -> Primitives:
        mode, used = self.json["mode"], self._indices()
        if mode == _LINES:
            used = used[: len(used) // 2 * 2].reshape(-1, 2)
        elif mode != _POINTS:
            used = {_LINE_STRIP: used, _LINE_LOOP: np.append(used, used[:1])}[mode]
            used = clouds.pairs_along(used, np.array([len(used)]))

        def read(name: str, *widths: int) -> Array:
            return self.attribute(name, *widths, rows=used.ravel()).reshape(*used.shape, -1)

        colors = _colors(read("COLOR_0", 3, 4), has_alphas) if self.has("COLOR_0") else None
        make = clouds.points if mode == _POINTS else clouds.segments
        return make(self.document.source, read("POSITION", 3).astype(float), colors)

    def _uses_all_vertices(self, faces: Array) -> bool:
        count = self._vertex_count
        return faces.size >= count and bool(np.bincount(faces.ravel(), minlength=count).all())

    def _indices(self) -> Array:
        count = self._vertex_count
        if self.draco and self.has_faces:
            indices = self.draco.faces.ravel()
        elif "indices" in self.json and not self.draco:
            indices = self.document.accessor(self.json["indices"], 1)[:, 0]
        else:
            indices = np.arange(count)
        if indices.dtype.kind == "f" or indices.min() < 0:
            raise ValueError("its indices must be whole numbers, from 0")
        if indices.max() >= count:
            raise ValueError(f"it uses vertex {indices.max()}, but has {count}")
        return indices.astype(np.int32)

    def _faces(self) -> Array:
        indices = self._indices()
        mode = _TRIANGLES if self.draco else self.json.get("mode", _TRIANGLES)
        if mode == _TRIANGLES:
            if len(indices) % 3:
                raise ValueError(f"its {len(indices)} corners do not make whole triangles")
            return indices.reshape(-1, 3)
        # Every other triangle of a strip has two corners swapped, so that all wind the same way.
        i = np.arange(len(indices) - 2)
        corners = {_STRIP: [i, i + 1 + i % 2, i + 2 - i % 2], _FAN: [i + 1, i + 2, 0 * i]}[mode]
        return indices[np.stack(corners, axis=1)]


def read_primitives(document: Document, meshes: Iterable[int]) -> dict[int, list[Primitive]]:
    """For each of these meshes, its primitives that show anything, decompressed."""
    found = {}
    for index in meshes:
        with document.entry("meshes", index) as mesh:
            numbered = enumerate(mesh.get("primitives", []))
            every = (
                Primitive(document, p, f"meshes[{index}].primitives[{n}]") for n, p in numbered
            )
            found[index] = [primitive for primitive in every if primitive.corner_count]
    primitives = [primitive for each in found.values() for primitive in each]
    # Before any is read: primitives can share accessors, and so a small file can have many.
    corners = sum(each.corner_count * (1 if each.has_faces else 3) for each in primitives)
    if (count := corners // 3) > MAX_TRIANGLES:
        things = (
            "triangles" if all(each.has_faces for each in primitives) else "triangles or points"
        )
        promised = f"{count:,}" if count < 1e15 else "far more"
        problem = f"a model can have {MAX_TRIANGLES:,} {things}, and this promises {promised}."
        raise document.source.error("meshes", problem)
    _decompress(document, primitives)
    return found


def _decompress(document: Document, primitives: list[Primitive]) -> None:
    streams: dict[Primitive, bytes] = {}
    for primitive in primitives:
        with document.reading(primitive.place):
            if draco := extension(primitive.json, DRACO):
                streams[primitive] = document.view_bytes(draco["bufferView"])
    meshes = decode_draco(list(streams.values()), sum(each.corner_count for each in streams))
    for primitive in streams:
        with document.reading(primitive.place):
            primitive.draco = next(meshes)
            if primitive.has_faces and not primitive.draco.faces.size:
                raise ValueError("its Draco data has no triangles")
            if primitive.draco.faces.size > 2 * primitive.corner_count:
                raise ValueError("its Draco data has far more triangles than its accessors say")
            document.decompressed += primitive.draco.faces.nbytes


def _colors(written: Array, has_alphas: bool) -> Array:
    colors = written[..., : 3 + has_alphas]
    is_raw = colors.dtype.kind != "f"  # some omit the `normalized` flag
    return _finite(colors / np.iinfo(colors.dtype).max if is_raw else colors).clip(0, 1)


def _finite(values: Array) -> Array:
    return np.where(np.abs(values) < 1e30, values, 0.0)


def _usable_normals(normals: Array, positions: Array, faces: Array) -> Array:
    """Unit normals. One that is zero or NaN is replaced by the mean of the faces round it."""
    normals = unit(_finite(normals))
    if (is_bad := length(normals) < 0.5).any():
        touching = faces[is_bad[faces].any(axis=1)]
        sums = np.zeros_like(normals)
        np.add.at(sums, touching, area_vectors(positions[touching])[:, None])
        normals[is_bad] = unit(sums[is_bad])
    return normals


def _usable_tangents(tangents: Array, normals: Array) -> Array:
    """Exporters write zeros where a face has no area in uv. Any direction there will do."""
    directions = unit(tangents[:, :3])
    is_bad = length(directions) < 0.5
    directions[is_bad] = unit(np.cross(normals[is_bad], (0.36, 0.48, 0.8)))
    return np.column_stack([directions, np.where(tangents[:, 3] < 0, -1, 1)])
