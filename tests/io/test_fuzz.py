"""Damaged files load, or are refused with our own error. FUZZ_ROUNDS=20000 looks much harder."""

import base64
import json
import os
import random
import re
import struct
import warnings

import numpy as np
import pytest
from PIL import Image

import enfilade as ef
from enfilade.spaces.portal_graph import PortalGraph

ROUNDS = int(os.environ.get("FUZZ_ROUNDS", 150))
ODD_WORDS = '0 -1 1 3 255 65536 2147483648 99999999999999999999 1e38 1e-45 1e999 nan x / \\ # [ "'
ODD_VALUES = [
    None,
    True,
    -1,
    0,
    1,
    2,
    7,
    0.5,
    47e6,
    47_000_000,
    1e308,
    "",
    "x",
    [],
    [0],
    [0, 0],
    {},
]

OBJ = """mtllib a.mtl
o one
v 0 0 0 1 0 0
v 1 0 0
v 1 1 0
v 0 1 0.5
vt 0 0
vt 1 1
vn 0 0 1
usemtl wood
f 1/1/1 2/2/1 3/1/1 4/2/1
g two
usemtl glass
f -1 -2 -4
l 1 2/1 -1
p 3 4
"""
MTL = """newmtl wood
Kd 0.5 0.4 0.1
Ks 0.2 0.2 0.2
Ns 30
d 0.9
Ke 0 0 0
map_Kd -s 2 2 1 -o 0.5 0 -clamp on a.png
bump -bm 1 a.png
newmtl glass
illum 7
Ni 1.5
Pr 0.3
"""
PLY = """ply
format {} 1.0
element vertex 3
property float x
property float y
property float z
property uchar red
property uchar green
property uchar blue
element face 1
property list uchar int vertex_indices
end_header
"""
CORNERS = np.array([(0, 0, 0), (1, 0, 0), (0, 1, 0.5)], "<f4")
FACET = (
    "facet normal 0 0 1\nouter loop\nvertex 0 0 0\nvertex 1 0 0\nvertex 0 1 1\nendloop\nendfacet"
)
TOML = """title = "T"
walls = "#7f9a8c"
order = ["a.png"]
[exhibits."a.png"]
caption = "c"
turn = 90
hidden = false
[exhibits."a.obj"]
up = "z"
turn = 5
"""


def gltf():
    parts = [CORNERS, CORNERS[:, :2], np.array([0, 1, 2], "<u4"), np.array([0, 1, 2], "<f4")]
    data = b"".join(part.tobytes() for part in parts) + np.eye(4, dtype="<f4").tobytes()
    shapes = [
        (0, 3, "VEC3"),
        (36, 3, "VEC2"),
        (60, 3, "SCALAR"),
        (72, 3, "SCALAR"),
        (84, 1, "MAT4"),
    ]
    accessors = [
        {"bufferView": 0, "byteOffset": at, "count": n, "type": kind, "componentType": 5126}
        for at, n, kind in shapes
    ]
    accessors[2]["componentType"] = 5125
    places = {"bufferView": 0, "byteOffset": 60, "componentType": 5125}
    sparse = {"count": 2, "indices": places, "values": {"bufferView": 0}}
    accessors.append({"count": 3, "type": "VEC3", "componentType": 5126, "sparse": sparse})
    attributes = {"POSITION": 0, "NORMAL": 0, "TEXCOORD_0": 1, "COLOR_0": 0}
    primitive = {"attributes": attributes, "indices": 2, "material": 0, "mode": 4}
    moved = {"KHR_texture_transform": {"scale": [2, 2], "rotation": 1}}
    paint = {"baseColorFactor": [1, 1, 1, 1], "baseColorTexture": {"index": 0, "extensions": moved}}
    channel = {"sampler": 0, "target": {"node": 1, "path": "translation"}}
    return {
        "asset": {"version": "2.0"},
        "scene": 0,
        "scenes": [{"nodes": [0]}],
        "nodes": [
            {"children": [1, 2], "rotation": [0, 0, 0, 1], "scale": [1, 2, 1]},
            {"mesh": 0, "translation": [0, 1, 0], "weights": [0.5]},
            {"mesh": 1, "skin": 0, "matrix": np.eye(4).ravel().tolist()},
        ],
        "skins": [{"joints": [0], "inverseBindMatrices": 4}],
        "meshes": [
            {"primitives": [primitive | {"targets": [{"POSITION": 5}]}]},
            {"primitives": [{"attributes": {"POSITION": 5}, "mode": 5}]},
        ],
        "materials": [
            {"pbrMetallicRoughness": paint, "alphaMode": "MASK", "normalTexture": {"index": 0}}
        ],
        "textures": [{"source": 0, "sampler": 0}],
        "samplers": [{"wrapS": 33648, "magFilter": 9728}],
        "images": [{"uri": "a.png"}],
        "animations": [{"channels": [channel], "samplers": [{"input": 3, "output": 0}]}],
        "accessors": accessors,
        "bufferViews": [{"buffer": 0, "byteLength": len(data)}],
        "buffers": [{"uri": f"data:;base64,{base64.b64encode(data).decode()}"}],
    }


def gltf_with_extensions():
    document, image = gltf(), {"index": 0, "texCoord": 0}
    layers = {
        "ior": {"ior": 1.4},
        "specular": {"specularFactor": 1, "specularColorFactor": [1, 2, 1]},
        "clearcoat": {"clearcoatFactor": 1, "clearcoatNormalTexture": image | {"scale": 2}},
        "sheen": {"sheenColorFactor": [1, 1, 1], "sheenRoughnessFactor": 0.5},
        "iridescence": {"iridescenceFactor": 1, "iridescenceThicknessMaximum": 500},
        "anisotropy": {"anisotropyStrength": 1, "anisotropyRotation": 1},
        "transmission": {"transmissionFactor": 1, "transmissionTexture": image},
        "volume": {"thicknessFactor": 1, "attenuationDistance": 2, "attenuationColor": [1, 0, 0]},
    }
    spot = {"type": "spot", "intensity": 2, "range": 9, "spot": {"outerConeAngle": 1}}
    variants = {"mappings": [{"material": 0, "variants": [0]}]}
    instances = {"attributes": {"TRANSLATION": 0, "SCALE": 5}}
    document["materials"].append({"extensions": {f"KHR_materials_{n}": layers[n] for n in layers}})
    document["meshes"][0]["primitives"][0]["material"] = 1
    document["meshes"][1]["primitives"][0]["extensions"] = {"KHR_materials_variants": variants}
    document["nodes"][0] |= {"camera": 0, "extensions": {"KHR_lights_punctual": {"light": 0}}}
    document["nodes"][1] |= {"camera": 1, "extensions": {"EXT_mesh_gpu_instancing": instances}}
    return document | {
        "cameras": [
            {"type": "perspective", "perspective": {"yfov": 1}},
            {"type": "orthographic", "orthographic": {"ymag": 1}},
        ],
        "extensionsUsed": ["KHR_lights_punctual"],
        "extensions": {
            "KHR_lights_punctual": {"lights": [spot]},
            "KHR_materials_variants": {"variants": [{"name": "one"}]},
        },
    }


def gltf_with_lines():
    document = gltf_with_extensions()
    for mode, mesh in enumerate(document["meshes"]):
        mesh["primitives"][0]["mode"] = 2 * mode
    return document


def cloud(names, rest, rows):
    properties = "".join(f"property float {name}\n" for name in f"x y z {names}".split())
    return f"ply\nformat ascii 1.0\nelement vertex 3\n{properties}{rest}end_header\n{rows}".encode()


def glb():
    text = json.dumps(gltf()).encode()
    return struct.pack("<4sIII4s", b"glTF", 2, 20 + len(text), len(text), b"JSON") + text


SAMPLES = {
    "a.obj": OBJ.encode(),
    "a.mtl": MTL.encode(),
    "a.gltf": json.dumps(gltf()).encode(),
    "extended.gltf": json.dumps(gltf_with_extensions()).encode(),
    "a.glb": glb(),
    "lines.gltf": json.dumps(gltf_with_lines()).encode(),
    "lines.ply": cloud(
        "",
        "element edge 1\nproperty int vertex1\nproperty int vertex2\n",
        "0 0 0\n1 0 0\n0 1 1\n0 1\n",
    ),
    "splats.ply": cloud(
        "f_dc_0 f_dc_1 f_dc_2 opacity scale_0 scale_1",
        "",
        "".join(f"{n} 0 1 1 0 1 2 -2 -3\n" for n in range(3)),
    ),
    "text.ply": (PLY.format("ascii") + "0 0 0 9 9 9\n1 0 0 9 9 9\n0 1 1 9 9 9\n3 0 1 2\n").encode(),
    "binary.ply": PLY.format("binary_little_endian").encode()
    + b"".join(corner.tobytes() + b"abc" for corner in CORNERS)
    + struct.pack("<B3i", 3, 0, 1, 2),
    "text.stl": f"solid a\n{FACET}\nendsolid a\n".encode(),
    "binary.stl": bytes(80) + struct.pack("<I12x", 1) + CORNERS.tobytes() + bytes(2),
    "a.hdr": b"#?RADIANCE\n\n-Y 2 +X 8\n" + (bytes([2, 2, 0, 8]) + bytes([136, 128]) * 4) * 2,
    "museum.toml": TOML.encode(),
}


def damaged(data, dice):
    """Cut short, or with a byte, a word or a line changed."""
    at, how = dice.randrange(len(data) + 1), dice.randrange(5)
    if how < 2:
        return data[:at] + dice.randbytes(1) + data[at + 1 :] if how else data[:at]
    pieces = data.splitlines(keepends=True) if how == 2 else re.split(rb"([\w.-]+)", data)
    if pieces:
        others = [b"", *pieces] if how == 2 else ODD_WORDS.encode().split()
        pieces[dice.randrange(len(pieces))] = dice.choice(others)
    return b"".join(pieces)


def with_odd_value(data, dice):
    """Still JSON, but with one value anywhere in it replaced or removed."""
    slots = []

    def note(owner):
        for key in owner if isinstance(owner, dict) else range(len(owner)):
            slots.append((owner, key))
            if isinstance(owner[key], dict | list):
                note(owner[key])

    note(document := json.loads(data))
    owner, key = dice.choice(slots)
    owner[key] = dice.choice(ODD_VALUES)
    if dice.random() < 0.2:
        del owner[key]
    return json.dumps(document).encode()


def use(path):
    if path.suffix == ".hdr":
        return ef.Environment(path)
    source = {".toml": path.parent, ".mtl": path.with_suffix(".obj")}.get(path.suffix, path)
    with warnings.catch_warnings():
        warnings.simplefilter("ignore", ef.ModelWarning)
        return PortalGraph(ef.open_scene(source), 1).render_scene(0)


@pytest.mark.parametrize("name", SAMPLES)
def test_a_damaged_file_is_read_or_refused(name, tmp_path):
    Image.new("RGB", (2, 2), "blue").save(tmp_path / "a.png")
    for each in ("a.obj", "a.mtl", name):
        (tmp_path / each).write_bytes(SAMPLES[each])
    use(path := tmp_path / name)
    refusals = 0
    for seed in range(rounds := ROUNDS // (5 if name == "museum.toml" else 1)):
        dice, data = random.Random(seed), SAMPLES[name]
        for _ in range(dice.randint(1, 3)):
            data = (with_odd_value if path.suffix == ".gltf" else damaged)(data, dice)
        path.write_bytes(data)
        try:
            use(path)
        except ef.EnfiladeError as error:
            assert len(str(error)) < 500, data
            refusals += 1
    assert 0 < refusals < rounds
