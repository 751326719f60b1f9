"""OFF files, and meshes and scenes from trimesh."""

from io import BytesIO

import numpy as np
import pytest
import trimesh
from PIL import Image
from pytest import approx

import enfilade as ef
from enfilade.scene.mesh import area_vectors
from tests.support.interchange import BLUE, GREEN, RED, box, objects, quarters, value_at
from tests.support.samples import write

ARROW = "0 0 0\n2 1 0\n0 2 0\n1 1 0\n"  # concave, with an area of 1


def load(tmp_path, text):
    return ef.load(write(tmp_path / "a.off", text))


@pytest.mark.parametrize(
    "header", ["OFF\n4 1 0", "OFF4 1 0", "OFF 4 1", "4 1 4", "\ufeff# a\r\nOFF # b\n\n4\t1 0"]
)
def test_every_form_of_header_is_read(tmp_path, header):
    triangles = load(tmp_path, f"{header}\n{ARROW}4 0 1 2 3 # concave\n").triangles()
    assert np.abs(area_vectors(triangles)).sum(axis=0) == approx((0, 0, 1))


@pytest.mark.parametrize("red", ["255 0 0", "255 0 0 255", "1.0 0.0 0.0 1.0", "1 0 0", "255 0 0 0"])
def test_vertices_and_faces_have_colours(tmp_path, red):
    by_vertex = "COFF\n4 1 0\n" + ARROW.replace("\n", f" {red}\n") + "4 0 1 2 3\n"
    for text in (by_vertex, f"OFF\n4 1 0\n{ARROW}4 0 1 2 3 {red}\n"):
        model = load(tmp_path, text)
        assert value_at(model, (1.5, 1, 0)) == approx(RED)
        assert not objects(model)[0].shape.has_alpha


def test_normals_colours_and_uvs_come_in_that_order(tmp_path):
    vertices = ARROW.replace("\n", " 0 3 4 0 0 255 51 0.25 0.5\n")
    mesh = objects(load(tmp_path, f"STCNOFF\n4 1 0\n{vertices}4 0 1 2 3"))[0].shape
    found = np.hstack([mesh.normals, mesh.colors, mesh.uvs])[0]
    assert found == approx((0, 0.6, 0.8, *BLUE, 0.2, 0.25, 0.5))


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("", "line 1: .*begins with 'OFF'"),
        ("OFF BINARY\n", "as text"),
        ("OFF\n2000000000 2000000000 0\n", "16,000,000 triangles"),
        (f"OFF\n9000000 9000000 0\n{ARROW}", "ends after 4 vertices"),
        ("OFF\n0 0 0\n", "no vertices"),
        (f"OFF\n4 1 0\n{ARROW}3 0 1 4", "line 7: there is no vertex 4"),
        (f"OFF\n4 1 0\n{ARROW}2000000000 0 1 2", "line 7: a face needs"),
        ("OFF\n3 1 0\n0 0 0\n1 nan 0\n0 1 0\n3 0 1 2", "line 4: .*not finite"),
    ],
)
def test_a_damaged_file_is_refused(tmp_path, text, message):
    with pytest.raises(ef.FileError, match=message):
        load(tmp_path, text)


def test_a_trimesh_keeps_its_triangles_colours_and_sharp_edges():
    given = trimesh.creation.box((2, 4, 6))
    given.visual.face_colors = np.where(given.face_normals[:, :1] > 0.5, (255, 0, 0), (0, 0, 255))
    model = ef.load(given)
    assert model.triangles() == approx(given.triangles)
    assert value_at(model, (1, 0, 1)) == approx(RED)
    assert value_at(model, (0, 2, 1)) == approx(BLUE)
    assert np.abs(objects(model)[0].shape.normals).max(axis=1) == approx(1)


@pytest.mark.parametrize("is_pbr", [False, True])
def test_a_trimesh_scene_keeps_its_instances_and_textures(is_pbr):
    image, kinds = Image.open(BytesIO(quarters())), trimesh.visual.material
    material = kinds.PBRMaterial(baseColorTexture=image) if is_pbr else kinds.SimpleMaterial(image)
    visual = trimesh.visual.TextureVisuals([(0, 0), (2, 0), (0, 2)], material)
    sheet = trimesh.Trimesh([(0, 0, 0), (2, 0, 0), (0, 2, 0)], [(0, 1, 2)], visual=visual)
    scene = trimesh.Scene({"sheet": sheet})
    moved = trimesh.transformations.translation_matrix((0, 0, 3))
    scene.graph.update("copy", matrix=moved, geometry="sheet")
    model = ef.load(scene)
    assert box(model) == approx(scene.bounds)
    assert len({thing.shape for thing in objects(model)}) == 1
    assert value_at(model, (0.75, 0.75, 3)) == approx(GREEN)
