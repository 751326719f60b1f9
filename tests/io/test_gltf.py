import json
import struct
import warnings

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from pytest import approx

import enfilade as ef
from tests.support.gltf_files import (
    PRIMITIVE,
    SQUARE,
    TEXELS,
    TRIANGLES,
    add,
    card,
    changed,
    load,
    objects,
    picture,
    uri,
)
from tests.support.optics import flat_on, light_of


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


def test_missing_normals_are_flat_and_the_default_material_is_rough_metal(tmp_path):
    document = card()
    del document["meshes"][0]["primitives"][0]["material"]
    model = load(tmp_path, document)
    (thing,) = objects(model)
    assert (thing.shape.normals, thing.sides, model.up) == (None, "front", "y")
    assert (thing.material.color, thing.material.metallic, thing.material.roughness) == (1, 1, 1)


def test_a_normal_of_zero_is_mended_and_unused_vertices_are_dropped(tmp_path):
    document = card()
    primitive = document["meshes"][0]["primitives"][0]
    normals = np.array([(0, 0, 0), (9, 9, 9), (0, 3, 4), (np.nan, 0, 1)], "<f4")
    primitive["attributes"]["NORMAL"] = add(document, normals)
    primitive["indices"] = add(document, np.array([0, 2, 3], "u1"))
    (thing,) = objects(load(tmp_path, document))
    assert thing.shape.normals == approx(np.array([(0, 0, 1), (0, 0.6, 0.8), (0, 0, 1)]))
    assert thing.triangles() == approx(TRIANGLES[1:])


def test_whole_numbers_may_be_written_as_decimals(tmp_path):
    document = json.loads(json.dumps(card()), parse_int=float)
    assert load(tmp_path, document).triangles() == approx(TRIANGLES)


def test_a_hidden_node_hides_all_under_it(tmp_path):
    hidden = {"children": [2], "extensions": {"KHR_node_visibility": {"visible": False}}}
    nodes = [{"mesh": 0, "children": [1]}, hidden, {"mesh": 0}]
    assert load(tmp_path, card() | {"nodes": nodes}).triangles() == approx(TRIANGLES)


def test_an_extension_that_is_not_understood_is_named_wherever_it_is(tmp_path):
    document = changed(card(), ("samplers", 0, "extensions"), {"EXT_odd_sampler": {}})
    with pytest.warns(ef.ModelWarning, match="without EXT_odd_sampler, KHR_materials_dispersion,"):
        load(tmp_path, document | {"extensionsUsed": ["KHR_materials_dispersion"]})


@pytest.mark.parametrize("count", [5, 2000])  # as groups, and merged
def test_instances_are_placed_as_nodes_would_be(tmp_path, count):
    document, dice = card(), np.random.default_rng(0)
    slanted = np.tile(np.array([0.6, 0, 0.8], "<f4"), (4, 1))
    document["meshes"][0]["primitives"][0]["attributes"]["NORMAL"] = add(document, slanted)
    widths = {"translation": 3, "rotation": 4, "scale": 3}  # some of the scales mirror
    rows = {name: dice.normal(size=(count, n)).astype("<f4") for name, n in widths.items()}
    attributes = {name.upper(): add(document, values) for name, values in rows.items()}
    instancing = {"EXT_mesh_gpu_instancing": {"attributes": attributes}}
    parent = {"translation": (1, 2, 3), "scale": (1, 2, 1)}
    model = load(tmp_path, document | {"nodes": [parent | {"mesh": 0, "extensions": instancing}]})
    nodes = [{"mesh": 0} | {name: rows[name][n].tolist() for name in rows} for n in range(5)]
    plain = load(tmp_path, document | {"nodes": [parent | {"children": [1, 2, 3, 4, 5]}, *nodes]})

    def normals(node):
        return np.vstack([part.shape.placed(at).normals for part, at, _ in node.shapes_at()])

    assert len(model.triangles()) == 2 * count
    assert model.triangles()[:10] == approx(plain.triangles(), abs=1e-5)
    assert normals(model)[:20] == approx(normals(plain), abs=1e-5)


def with_lamp(light, **place):
    """Matte white paper, and a lamp under a parent that doubles all lengths."""
    matte = {"KHR_materials_specular": {"specularFactor": 0}}
    paper = {"pbrMetallicRoughness": {"metallicFactor": 0}, "extensions": matte}
    lamp = {"translation": (0, 0, 0.5), "extensions": {"KHR_lights_punctual": {"light": 0}}}
    return card() | {
        "materials": [paper],
        "nodes": [{"mesh": 0}, {"scale": (2, 2, 2), "children": [2]}, lamp | place],
        "scenes": [{"nodes": [0, 1]}],
        "extensions": {"KHR_lights_punctual": {"lights": [light]}},
        "extensionsRequired": ["KHR_lights_punctual"],
    }


@pytest.mark.parametrize("renderer", ["live", "whitted", "path"])
def test_a_spot_lamp_has_gltfs_units_cone_and_range(tmp_path, renderer):
    cone = {"innerConeAngle": 0.5, "outerConeAngle": 0.8}
    model = load(tmp_path, with_lamp({"type": "spot", "intensity": 2, "range": 1.4, "spot": cone}))
    scene = ef.Scene(model, camera=flat_on(), ambient=0, background=0)
    got = light_of(scene, 31, renderer=renderer, samples=16)[..., 0]
    across = (np.arange(31) - 15) * 2 / 31
    distance = np.sqrt(1 + across**2 + across[:, None] ** 2)
    paper = 2 / np.pi / distance**3 * (1 - (distance / 1.4) ** 4)
    angle = np.arccos(1 / distance)
    assert got[angle < 0.47] == approx(paper[angle < 0.47], abs=0.01)
    assert got[angle > 0.83].max() < 1e-4


def test_a_lamp_in_a_glowing_bulb_casts_no_shadows(tmp_path):
    document = with_lamp({"type": "point"}, mesh=1)
    corners = np.array([(-1, -1, -1), (1, -1, 1), (0, 1, 0)], "<f4") / 10
    bulb = {"attributes": {"POSITION": add(document, corners)}, "material": 1}
    document["meshes"].append({"primitives": [bulb]})
    for material, has_shadows in (({}, True), ({"emissiveFactor": (1, 1, 1)}, False)):
        model = load(tmp_path, document | {"materials": [{}, material]})
        assert model.nodes[1].nodes[0].nodes[-1].shadows == has_shadows


def test_cameras_are_found_by_name_and_follow_their_nodes(tmp_path):
    document = card()
    sampler = {
        "input": add(document, np.array([0, 2], "<f4")),
        "output": add(document, np.array([(0, 0, 5), (2, 0, 5)], "<f4")),
    }
    channel = {"sampler": 0, "target": {"node": 1, "path": "translation"}}
    upside_down = {"camera": 0, "name": "Rolled", "rotation": (0, 0, 1, 0), "scale": (3, 3, 3)}
    document |= {
        "cameras": [
            {"type": "orthographic", "name": "Plan", "orthographic": {"xmag": 9, "ymag": 1}},
            {"type": "perspective", "perspective": {"yfov": 2 * np.arctan(1 / 5)}},
        ],
        "nodes": [{"mesh": 0}, {"camera": 1, "name": "Dolly", "children": [2]}, upside_down],
        "scenes": [{"nodes": [0, 1]}],
        "animations": [{"channels": [channel], "samplers": [sampler]}],
    }
    model = load(tmp_path, document)
    cameras, colors = model.cameras, TEXELS[..., :3] / 255

    def seen(camera, time):
        return light_of(ef.Scene(model, camera=camera, background=0), 8, time=time)[2::4, 2::4]

    assert cameras.names == ("Rolled", "Dolly")
    assert cameras[0] is cameras["Plan"] is cameras["Rolled"]
    assert seen(cameras["Plan"], 0) == approx(colors[::-1, ::-1], abs=0.01)
    assert seen(cameras["Dolly"], 1)[:, 0] == approx(colors[:, 1], abs=0.01)
    with pytest.raises(ef.SceneError, match=r"no camera 'Crane'. It has: 0 'Rolled', 1 'Dolly'"):
        cameras["Crane"]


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
