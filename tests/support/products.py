"""A glTF file with two clips, two variants and a camera: a square that is green unless chosen."""

import json

import numpy as np

from tests.support import gltf_files

HOSTILE = '</option></select><img src=x onerror="alert(1)"> & é'


def product(folder, is_animated=True):
    document = gltf_files.card()
    unlit = {"KHR_materials_unlit": {}}
    document["materials"] = [
        {"pbrMetallicRoughness": {"baseColorFactor": [*color, 1]}, "extensions": unlit}
        for color in ((0, 0.5, 0), (0.5, 0, 0), (0, 0, 0.5))
    ]
    mappings = [{"material": number + 1, "variants": [number]} for number in range(2)]
    primitive = document["meshes"][0]["primitives"][0]
    primitive["extensions"] = {"KHR_materials_variants": {"mappings": mappings}}
    variants = [{"name": "Red"}, {"name": HOSTILE}]
    document["extensions"] = {"KHR_materials_variants": {"variants": variants}}
    document["cameras"] = [{"name": "Close", "type": "perspective"}]
    document["cameras"][0]["perspective"] = {"yfov": 0.5, "znear": 0.1}
    document["nodes"].append({"camera": 0, "name": "Close", "translation": [0, 0, 2]})
    document["scenes"][0]["nodes"].append(1)
    if is_animated:
        times = gltf_files.add(document, np.array([0, 0.75], "<f4"), min=[0], max=[0.75])
        document["animations"] = []
        for name, end in (("Nod", (0, 0.1, 0)), ("Leap", (0, 9, 0))):
            places = gltf_files.add(document, np.array([(0, 0, 0), end], "<f4"))
            channels = [{"sampler": 0, "target": {"node": 0, "path": "translation"}}]
            samplers = [{"input": times, "output": places}]
            document["animations"].append(
                {"name": name, "channels": channels, "samplers": samplers}
            )
    path = folder / "product.gltf"
    path.write_text(json.dumps(document))
    return path


def area_of(channel, pixels):
    """How many pixels have the square's colour: red, green or blue."""
    pixels = np.asarray(pixels, int)
    return int((np.abs(pixels - 188 * np.eye(3)[channel]).max(axis=-1) < 8).sum())
