import base64
import copy
import json
import struct
import warnings
from io import BytesIO

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from PIL import Image
from pytest import approx

import enfilade as ef
from tests.support.optics import flat_on, light_of

SQUARE = np.array([(-1, -1, 0), (1, -1, 0), (1, 1, 0), (-1, 1, 0)], "<f4")
TRIANGLES = SQUARE[[(0, 1, 2), (0, 2, 3)]]
TEXELS = np.array([[(255, 0, 0, 255), (0, 255, 0, 255)], [(0, 0, 255, 255), (255, 255, 255, 0)]])


def uri(data):
    return "data:application/octet-stream;base64," + base64.b64encode(data).decode()


def add(document, array, **more):
    """Append an array with its own buffer and view, and return its accessor."""
    index = len(document["accessors"])
    document["buffers"].append({"uri": uri(array.tobytes()), "byteLength": array.nbytes})
    document["bufferViews"].append({"buffer": index, "byteLength": array.nbytes})
    kind = {1: "SCALAR", 16: "MAT4"}.get(array[0].size, f"VEC{array[0].size}")
    component = {"f": 5126, "H": 5123, "B": 5121}[array.dtype.char]
    accessor = {"bufferView": index, "componentType": component, "count": len(array), "type": kind}
    document["accessors"].append(accessor | more)
    return index


def card():
    document = {"asset": {"version": "2.0"}, "buffers": [], "bufferViews": [], "accessors": []}
    uvs = np.array([(0, 255), (255, 255), (255, 0), (0, 0)], "u1")
    attributes = {
        "POSITION": add(document, SQUARE),
        "TEXCOORD_0": add(document, uvs, normalized=True),
    }
    indices = add(document, np.array([0, 1, 2, 0, 2, 3], "<u2"))
    Image.fromarray(TEXELS.astype("u1")).save(image := BytesIO(), "PNG")
    material = {"pbrMetallicRoughness": {"baseColorTexture": {"index": 0}}}
    return document | {
        "scenes": [{"nodes": [0]}],
        "nodes": [{"mesh": 0, "name": "card"}],
        "meshes": [{"primitives": [{"attributes": attributes, "indices": indices, "material": 0}]}],
        "materials": [material | {"extensions": {"KHR_materials_unlit": {}}}],
        "textures": [{"source": 0, "sampler": 0}],
        "samplers": [{"magFilter": 9728}],
        "images": [{"uri": uri(image.getvalue())}],
    }


def changed(document, path, value):
    document = owner = copy.deepcopy(document)
    for key in path[:-1]:
        owner = owner[key]
    owner[path[-1]] = value
    return document


def load(folder, document):
    (folder / "card.gltf").write_text(json.dumps(document), "utf-8-sig")
    return ef.load(folder / "card.gltf")


def picture(folder, document):
    return light_of(ef.Scene(load(folder, document), camera=flat_on(), background=0.5), 2)


PRIMITIVE = ("meshes", 0, "primitives", 0)


def test_a_texture_is_upright_and_its_alpha_counts_only_when_asked(tmp_path):
    assert picture(tmp_path, card()) == approx(TEXELS[..., :3] / 255, abs=0.01)
    for mode in ("MASK", "BLEND"):
        document = changed(card(), ("materials", 0, "alphaMode"), mode)
        assert picture(tmp_path, document)[1] == approx(np.array([(0, 0, 1), (0.5,) * 3]), abs=0.01)


def test_a_texture_transform_works_in_gltfs_own_uvs(tmp_path):
    # A quarter turn takes (u, v) to (v, -u); the offset then brings it back onto the image.
    turn = {"KHR_texture_transform": {"rotation": np.pi / 2, "offset": (0, 1)}}
    path = ("materials", 0, "pbrMetallicRoughness", "baseColorTexture", "extensions")
    turned = picture(tmp_path, changed(card(), path, turn))
    assert turned == approx(np.rot90(TEXELS[..., :3], -1) / 255, abs=0.01)


def test_the_hierarchy_is_kept_and_a_shared_mesh_is_instanced(tmp_path):
    quarter_about_y = (0, 0.5**0.5, 0, 0.5**0.5)
    shift = [1, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1, 0, 0, 0, 3, 1]
    nodes = [
        {"name": "arm", "children": [1, 2], "rotation": quarter_about_y, "scale": (2, 2, 2)},
        {"mesh": 0, "matrix": shift},
        {"mesh": 0, "translation": (0, 5, 0)},
    ]
    (arm,) = load(tmp_path, card() | {"nodes": nodes}).nodes
    local = np.concatenate([TRIANGLES + (0, 0, 3), TRIANGLES + (0, 5, 0)])
    assert arm.name == "arm"
    assert arm.triangles() == approx(2 * local[..., ::-1] * (1, 1, -1))
    assert arm.nodes[0].nodes[0].shape is arm.nodes[1].nodes[0].shape


@pytest.mark.parametrize(("mode", "order"), [(5, (0, 1, 3, 2)), (6, (0, 1, 2, 3))])
def test_strips_and_fans_all_face_forwards(tmp_path, mode, order):
    document = card()
    document["meshes"][0]["primitives"][0] |= {
        "mode": mode,
        "indices": add(document, np.array(order, "u1")),
    }
    a, b, c = load(tmp_path, document).triangles().transpose(1, 0, 2)
    assert np.cross(b - a, c - a) == approx(np.array([(0, 0, 4)] * 2))


def test_sparse_morphs_and_skins_give_the_saved_pose(tmp_path):
    document = card()
    sparse = {
        "count": 1,
        "indices": {"bufferView": add(document, np.array([2], "u1")), "componentType": 5121},
        "values": {"bufferView": add(document, np.array([(0, 0, 4)], "<f4"))},
    }
    primitive = document["meshes"][0]["primitives"][0]
    primitive["attributes"]["JOINTS_0"] = add(document, np.zeros((4, 4), "u1"))
    primitive["attributes"]["WEIGHTS_0"] = add(
        document, np.tile(np.array([1, 0, 0, 0], "<f4"), (4, 1))
    )
    primitive["targets"] = [{"POSITION": len(document["accessors"])}]
    document["accessors"].append(
        {"componentType": 5126, "count": 4, "type": "VEC3", "sparse": sparse}
    )
    document["meshes"][0]["weights"] = [0.5]
    document["nodes"] = [{"mesh": 0, "skin": 0, "scale": (9, 9, 9)}, {"translation": (10, 0, 0)}]
    document |= {"skins": [{"joints": [1]}], "scenes": [{"nodes": [0, 1]}]}
    posed = SQUARE + [(10, 0, 0), (10, 0, 0), (10, 0, 2), (10, 0, 0)]
    assert load(tmp_path, document).triangles() == approx(posed[[(0, 1, 2), (0, 2, 3)]])


def test_a_glb_is_read_and_one_cut_short_is_named(tmp_path):
    text = json.dumps(changed(card(), ("buffers", 0), {"byteLength": 48})).encode()
    text += b" " * (-len(text) % 4)
    body = (
        struct.pack("<I4s", len(text), b"JSON")
        + text
        + struct.pack("<I4s", 48, b"BIN")
        + SQUARE.tobytes()
    )
    path = tmp_path / "card.glb"
    path.write_bytes(b"glTF" + struct.pack("<II", 2, 12 + len(body)) + body)
    assert ef.load(path).triangles() == approx(TRIANGLES)
    path.write_bytes(path.read_bytes()[:100])
    with pytest.raises(ef.FileError, match=r"card\.glb, byte 100: the file ends here"):
        ef.load(path)


@pytest.mark.parametrize(
    ("path", "value", "message"),
    [
        (
            ("extensionsRequired",),
            ["EXT_nurbs"],
            "extensionsRequired: it needs EXT_nurbs",
        ),
        (("asset", "version"), "1.0", "asset: this is glTF 1.0"),
        (("nodes", 0, "children"), [0], r"nodes\[0\]: .*its own ancestor"),
        (("nodes", 0, "mesh"), 3, r"nodes\[0\]: it refers to meshes\[3\]"),
        (("accessors", 0, "count"), 2, r"primitives\[0\]: it has 2 positions but 4"),
        (("accessors", 0, "count"), 10**7, r"accessors\[0\]: its 10,000,000 rows do not fit"),
        (("accessors", 0), {"count": 10**7, "type": "VEC3", "componentType": 5126}, "no buffer"),
        (("accessors", 0, "count"), 10**12, "count must be from 1"),
        (("bufferViews", 0, "byteLength"), 999, r"bufferViews\[0\]: it ends at byte 999"),
        (("buffers", 0, "uri"), "gone.bin", r"buffers\[0\]: 'gone.bin' was not found"),
        (("buffers", 0, "uri"), "../private.bin", "outside the model's folder"),
        (("buffers", 2, "uri"), uri(b"\x09\x00" * 6), "it uses vertex 9, but has 4"),
        ((*PRIMITIVE, "attributes"), {}, "'POSITION' is missing"),
    ],
)
def test_a_broken_file_names_the_place(tmp_path, path, value, message):
    (tmp_path / "private.bin").write_bytes(SQUARE.tobytes())
    (tmp_path / "model").mkdir()
    with pytest.raises(ef.FileError, match=f"card.gltf, .*{message}"):
        load(tmp_path / "model", changed(card(), path, value))


def paths(value, path=()):
    if isinstance(value, dict | list):
        for key in value if isinstance(value, dict) else range(len(value)):
            yield (*path, key)
            yield from paths(value[key], (*path, key))


@settings(max_examples=400)
@given(
    st.sampled_from(list(paths(card()))),
    st.sampled_from([None, -1, 0.5, 7, 10**30, "x", [], [[]], {}, True, float("nan")]),
)
def test_any_wrong_value_loads_or_is_a_file_error(tmp_path_factory, path, value):
    with warnings.catch_warnings(action="ignore", category=ef.ModelWarning):
        try:
            assert np.isfinite(
                load(tmp_path_factory.getbasetemp(), changed(card(), path, value)).triangles()
            ).all()
        except ef.FileError as error:
            assert "card.gltf" in str(error)
