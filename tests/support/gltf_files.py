"""A small glTF file, a textured square, for tests to change and load."""

import base64
import copy
import json
from io import BytesIO

import numpy as np
from PIL import Image

import enfilade as ef
from enfilade.scene.nodes import leaves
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


def load(folder, document, **options):
    (folder / "card.gltf").write_text(json.dumps(document), "utf-8-sig")
    return ef.load(folder / "card.gltf", **options)


def picture(folder, document):
    return light_of(ef.Scene(load(folder, document), camera=flat_on(), background=0.5), 2)


PRIMITIVE = ("meshes", 0, "primitives", 0)


def texture(document, texels):
    """Append an image of these RGBA levels, and return a reference to it."""
    Image.fromarray(np.array(texels, "u1", ndmin=3)).save(image := BytesIO(), "PNG")
    document["images"].append({"uri": uri(image.getvalue())})
    document["textures"].append({"source": len(document["images"]) - 1, "sampler": 0})
    return {"index": len(document["textures"]) - 1}


def objects(model):
    return [leaf for leaf, _ in leaves([model]) if isinstance(leaf, ef.Object)]
