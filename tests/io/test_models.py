"""The sample files against what other loaders found in them, and loading in general."""

import json
import warnings

import numpy as np
import pytest
import trimesh
from pytest import approx

import enfilade as ef
from enfilade.maths.expression import topological_order
from enfilade.scene.nodes import leaves
from tests.support.optics import unit


def objects(model):
    return [leaf for leaf, _ in leaves([model])]


def has_texture(thing):
    return any(
        node.op == "sample" for node in topological_order([thing.material.parameters()["color"]])
    )


def quietly(function, *arguments):
    with warnings.catch_warnings(action="ignore", category=ef.ModelWarning):
        return function(*arguments)


def test_every_sample_matches_what_is_expected_of_it(models, subtests):
    for name, expected in json.loads((models / "expected.json").read_text()).items():
        with subtests.test(name):
            model = quietly(ef.load, models / name)
            triangles, box = model.triangles(), [expected["bbox_min"], expected["bbox_max"]]
            edges = triangles[:, 1:] - triangles[:, :1]
            area = np.linalg.norm(np.cross(edges[:, 0], edges[:, 1]), axis=1).sum() / 2
            least, most = expected.get("area_range", [expected["area"]] * 2)
            diagonal = np.linalg.norm(np.ptp(box, axis=0))
            parts = objects(model)

            assert len(triangles) == expected["triangles"]
            assert np.array(model.bounds) == approx(np.array(box), abs=1e-5 * diagonal)
            assert least * (1 - 1e-4) <= area <= most * (1 + 1e-4)
            assert any(p.shape.uvs is not None for p in parts) == expected["has_uvs"]
            assert any(p.shape.colors is not None for p in parts) == expected["has_vertex_colours"]
            assert any(map(has_texture, parts)) == expected["has_texture"]


@pytest.mark.slow
def test_every_sample_is_framed_and_lit(models, subtests):
    for name in json.loads((models / "expected.json").read_text()):
        with subtests.test(name):
            scene = quietly(ef.open_scene, models / name)
            alone = ef.Scene(scene.nodes[0], camera=scene.camera)
            depths = ef.frames(alone, [0, 1.5][: 1 + bool(scene.duration)], (96, 54), show="depth")
            seen = np.isfinite([depth.linear[..., 0] for depth in depths]).any(axis=0)
            rows, columns = np.nonzero(seen)
            assert not seen[[0, -1]].any() and not seen[:, [0, -1]].any()
            assert max(np.ptp(rows) / 54, np.ptp(columns) / 96) > 0.6  # the rest is for its shadow
            assert ef.render(scene, (96, 54), samples=1).pixels[seen].max(axis=-1).mean() > 30


@pytest.mark.parametrize("name", ["duck/Duck.glb", "ply/suzanne.ply", "teapot/teapot.obj"])
def test_supplied_normals_and_uvs_agree_with_trimesh(models, name):
    (theirs,) = trimesh.load_scene(models / name, process=False).geometry.values()
    (ours,) = (thing.shape for thing in objects(ef.load(models / name)))

    def corners(vertices, normals, uvs):
        return np.hstack([vertices, unit(normals), uvs if ours.uvs is not None else vertices])

    a = corners(ours.vertices, ours.normals, ours.uvs)
    b = corners(theirs.vertices, theirs.vertex_normals, getattr(theirs.visual, "uv", None))
    assert max(np.abs(b - corner).max(axis=1).min() for corner in a[::7]) < 1e-3


def test_the_cornell_box_keeps_its_colours_and_its_lamp(models):
    materials = [
        thing.material for thing in objects(ef.load(models / "cornell/CornellBox-Original.obj"))
    ]
    (lamp,) = (m for m in materials if isinstance(m, ef.Emissive))
    assert np.multiply(lamp.color, lamp.intensity) == approx((17, 12, 4))
    assert {(0.63, 0.065, 0.05), (0.14, 0.45, 0.091)} < {m.color for m in materials}


def test_a_material_replaces_the_files_own_and_its_vertex_colours(models):
    paint = ef.Diffuse("red")
    parts = objects(ef.load(models / "vertex_colours/cube-vertexcol.obj", paint))
    assert {(thing.material, thing.shape.colors) for thing in parts} == {(paint, None)}


@pytest.mark.parametrize(
    ("name", "message"),
    [("absent.obj", "no such file"), ("model.blend", r"must end in one of \.obj")],
)
def test_a_file_that_cannot_be_opened_is_named(tmp_path, name, message):
    with pytest.raises(ef.FileError, match=f"{name}: .*{message}"):
        ef.load(tmp_path / name)
