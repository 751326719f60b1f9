import struct

import numpy as np
import pytest
import trimesh
from pytest import approx

import enfilade as ef

CORNERS = [(0, 0, 0), (1, 0, 0), (1, 1, 0), (0, 1, 0), (2, 0, 1)]
FACES = [(0, 1, 2, 3), (1, 4, 2)]


def ply(kind, faces=FACES, corners=CORNERS):
    header = (
        f"ply\nformat {kind} 1.0\ncomment café\nelement vertex {len(corners)}\n"
        + "".join(f"property float {axis}\n" for axis in "xyz")
        + "".join(f"property uchar {channel}\n" for channel in ("red", "green", "blue"))
        + f"element face {len(faces)}\nproperty list uchar int vertex_indices\nend_header\n"
    )
    rows = [("3f3B", (*corner, 255, 128, 0)) for corner in corners]
    rows += [(f"B{len(face)}i", (len(face), *face)) for face in faces]
    if kind == "ascii":
        return (header + "".join(" ".join(map(str, row)) + "\n" for _, row in rows)).encode()
    order = "<" if "little" in kind else ">"
    return header.encode() + b"".join(struct.pack(order + form, *row) for form, row in rows)


def load(folder, name, data):
    (folder / name).write_bytes(data)
    return ef.load(folder / name)


@pytest.mark.parametrize(
    "data",
    [
        ply("ascii"),
        b"\xef\xbb\xbf" + ply("ascii").replace(b"\n", b"\r\n"),
        ply("binary_little_endian"),
        ply("binary_big_endian"),
        ply("binary_big_endian", [(0, 1, 2), (0, 2, 3), (1, 4, 2)]),
    ],
    ids=["ascii", "windows", "little", "big", "all triangles"],
)
def test_ply_in_every_form_with_mixed_faces(tmp_path, data):
    model = load(tmp_path, "model.PLY", data)
    assert model.triangles() == approx(np.array(CORNERS)[[(0, 1, 2), (0, 2, 3), (1, 4, 2)]])
    assert model.nodes[0].shape.colors[0] == approx((1, 0.2158605, 0))


@pytest.mark.parametrize(
    ("data", "message"),
    [
        (ply("ascii")[:-9], "face 1: the file ends here"),
        (ply("binary_little_endian")[:-3], "face 1: the file ends here"),
        (
            ply("binary_little_endian").replace(b"vertex 5", b"vertex 9999999999"),
            "vertex 7: the file ends",
        ),
        (ply("ascii", [(0, 1, 2), (0, 1, 8)]), "face 1: there is no vertex 8"),
        (ply("ascii", [], []), "no vertices"),
        (
            ply("ascii", corners=[*CORNERS[:4], (np.nan, 0, 0)]),
            "vertex 4: its position is not finite",
        ),
        (ply("ascii").replace(b"1 1 0 ", b"1 one 0 "), "line 16"),
        (ply("ascii").replace(b"float y", b"real y"), "line 6: cannot understand"),
        (b"hello", "begins with 'ply'"),
    ],
    ids=range(9),
)
def test_a_broken_ply_names_the_place(tmp_path, data, message):
    with pytest.raises(ef.FileError, match=f"model.ply, .*{message}"):
        load(tmp_path, "model.ply", data)


BALL = trimesh.creation.icosphere(2)
BINARY_STL = BALL.export(file_type="stl")
TEXT_STL = BALL.export(file_type="stl_ascii").encode()


@pytest.mark.parametrize(
    "data",
    [
        BINARY_STL,
        b"solid" + BINARY_STL[5:],
        TEXT_STL,
        b"\xef\xbb\xbf" + TEXT_STL.upper().replace(b"\n", b"\r\n"),
    ],
    ids=["binary", "binary that says solid", "text", "windows"],
)
def test_stl_from_another_writer_is_read_and_smoothed(tmp_path, data):
    model = load(tmp_path, "ball.STL", data)
    assert model.triangles() == approx(BALL.triangles, abs=1e-6)
    mesh = model.nodes[0].shape
    assert len(mesh.vertices) == len(BALL.vertices)
    assert mesh.normals == approx(mesh.vertices, abs=0.04)


@pytest.mark.parametrize(
    ("data", "message"),
    [
        (BINARY_STL[:1000], "triangle 19: the file ends here"),
        (BINARY_STL[:80] + b"\xff" * 4 + BINARY_STL[84:], "promises 4,294,967,295"),
        (TEXT_STL[: TEXT_STL.rindex(b"facet normal")], "cut short"),
        (TEXT_STL.replace(b"vertex", b"vertex 1", 1), "line 4: a vertex needs three numbers"),
        (b"", "no triangles"),
    ],
    ids=range(5),
)
def test_a_broken_stl_names_the_place(tmp_path, data, message):
    with pytest.raises(ef.FileError, match=f"ball.stl.*{message}"):
        load(tmp_path, "ball.stl", data)


@pytest.mark.parametrize(
    ("header", "spares", "colors"),
    [
        (b"COLOR=\0\xff\0\xff", (31, 0x8000), [(1, 0, 0), (0, 1, 0)]),
        (b"COLOR=\0\xff\0\xff", (0, 0), [(0, 1, 0), (0, 1, 0)]),
        (b"VisCAM", (0x8000 | 31, 0x8000 | 31 << 10), [(0, 0, 1), (1, 0, 0)]),
        (b"plain", (0x2020, 0x2020), None),
    ],
)
def test_an_stl_files_colours_are_read_in_both_conventions(tmp_path, header, spares, colors):
    triangles = np.array([[(0, 0, 0), (1, 0, 0), (0, 1, 0)], [(1, 0, 0), (1, 1, 0), (0, 1, 0)]])
    facets = (struct.pack("<12x9fH", *t.ravel(), s) for t, s in zip(triangles, spares, strict=True))
    (tmp_path / "a.stl").write_bytes(struct.pack("<80sI", header, 2) + b"".join(facets))
    mesh = next(ef.load(tmp_path / "a.stl").shapes_at())[0].shape
    found = None if mesh.colors is None else mesh.colors[mesh.faces].mean(axis=1).tolist()
    assert found == (colors and list(map(list, colors)))
