"""Draco, meshopt and KTX2: what their own encoders write is read, and damage is refused."""

import os
import struct
import sys

import DracoPy
import meshopt
import numpy as np
import pytest
from pytest import approx

import enfilade as ef
from enfilade.io.isolation import isolated_map
from tests.support.gltf_files import (
    SQUARE,
    TEXELS,
    TRIANGLES,
    add,
    card,
    changed,
    load,
    picture,
    uri,
)
from tests.support.needs import require
from tests.support.three_js import SAMPLES


def add_bytes(document, data):
    """Append a buffer and a view of it, which have the same index."""
    return add(document, np.frombuffer(data, "u1"))


def with_meshopt(name="EXT_meshopt_compression", **changes):
    document = card()
    data = meshopt.encode_gltf_buffer(meshopt.encode_filter_exp(SQUARE, 12), "ATTRIBUTES")
    layout = {"buffer": add_bytes(document, data), "byteLength": len(data), "byteStride": 12}
    layout |= {"count": 4, "mode": "ATTRIBUTES", "filter": "EXPONENTIAL"}
    document["buffers"][0] = {"byteLength": 48, "extensions": {name: {"fallback": True}}}
    document["bufferViews"][0]["extensions"] = {name: layout | changes}
    return document | {"extensionsRequired": [name]}


@pytest.mark.parametrize("name", ["EXT_meshopt_compression", "KHR_meshopt_compression"])
def test_meshopt_is_read(tmp_path, name):
    assert load(tmp_path, with_meshopt(name)).triangles() == approx(TRIANGLES)


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"count": 10**9}, "promise 11.2 GB, but compressed data can hold 1 GB"),
        ({"count": 10**7}, "compressed bytes cannot hold 120,000,000"),
        ({"byteLength": 9}, "meshopt data is damaged"),
        ({"byteStride": 13}, "meshopt data is damaged"),
        ({"mode": "TRIANGLES"}, "meshopt data is damaged"),
        ({"filter": "QUATERNION"}, "meshopt data is damaged"),
    ],
)
def test_damaged_meshopt_is_refused(tmp_path, changes, message):
    with pytest.raises(ef.FileError, match=f"bufferViews.*{message}"):
        load(tmp_path, with_meshopt(**changes))


def with_draco(damage=lambda data: data):
    document = card()
    uvs = (SQUARE[:, :2] * (1, -1) + 1) / 2
    data = DracoPy.encode(SQUARE, np.array([(0, 1, 2), (0, 2, 3)]), tex_coord=uvs.astype(float))
    ids = {each["attribute_type"]: each["unique_id"] for each in DracoPy.decode(data).attributes}
    kinds = DracoPy.AttributeType
    attributes = {"POSITION": ids[kinds.POSITION], "TEXCOORD_0": ids[kinds.TEX_COORD]}
    document["accessors"][1]["componentType"] = 5126
    for accessor in document["accessors"]:
        del accessor["bufferView"]
    draco = {"bufferView": add_bytes(document, damage(data)), "attributes": attributes}
    document["meshes"][0]["primitives"][0]["extensions"] = {"KHR_draco_mesh_compression": draco}
    return document


def test_draco_is_read(tmp_path):
    assert picture(tmp_path, with_draco()) == approx(TEXELS[..., :3] / 255, abs=0.01)


@pytest.mark.parametrize(
    "damage",
    [
        lambda data: data[:30],
        # After the header come the numbers of vertices and faces: here 2²⁸ of each.
        lambda data: data[:12] + b"\x80\x80\x80\x80\x01" * 2 + data[14:],
    ],
)
def test_damaged_draco_is_refused(tmp_path, damage):
    with pytest.raises(ef.FileError, match=r"primitives\[0\]: its Draco data is damaged"):
        load(tmp_path, with_draco(damage))


@pytest.mark.skipif(sys.platform != "linux", reason="other systems have fewer limits")
@pytest.mark.parametrize(
    ("function", "argument", "message"),
    [(os._exit, 1, "crashed"), (bytearray, 1 << 30, "memory"), (sum, range(10**15), "out of time")],
)
def test_a_decoder_that_goes_wrong_ends_only_its_own_process(function, argument, message):
    with pytest.raises(ValueError, match=message):
        next(isolated_map(function, [argument], seconds=0.5, memory=1 << 28))


def ktx2_header(width, height, decompressed=0):
    numbers = struct.pack("<9I32x3Q", 0, 1, width, height, 0, 0, 1, 1, 2, 104, 0, decompressed)
    return b"\xabKTX 20\xbb\r\n\x1a\n" + numbers


@pytest.mark.parametrize(
    ("data", "message"),
    [
        (ktx2_header(1 << 20, 1 << 20), "can be 16,384 a side"),
        (ktx2_header(4, 4, 1 << 31), "promises more bytes than its pixels need"),
        (ktx2_header(4, 4)[:90], "ends inside its header"),
    ],
)
def test_a_ktx2_header_is_checked_first(data, message):
    with pytest.raises(ef.FileError, match=message):
        ef.Texture(data)


def test_images_that_promise_too_much_together_are_refused(tmp_path):
    images = [{"uri": uri(ktx2_header(16384, 16384 - n))} for n in range(9)]
    with pytest.raises(ef.FileError, match=r"images: they have 2,415,.* and can have 2,147,"):
        load(tmp_path, card() | {"images": images})


def test_without_the_extra_the_fallback_is_used_or_the_extra_is_named(tmp_path, monkeypatch):
    monkeypatch.setitem(sys.modules, "opengl_basisu", None)
    document = card()
    document["images"].append({"uri": uri(ktx2_header(4, 4))})
    document["textures"][0]["extensions"] = {"KHR_texture_basisu": {"source": 1}}
    assert picture(tmp_path, document) == approx(TEXELS[..., :3] / 255, abs=0.01)
    with pytest.raises(ef.FileError, match=r"images\[1\]: .*enfilade\[ktx2\]"):
        load(tmp_path, changed(document, ("textures", 0, "source"), None))


def test_a_damaged_ktx2_file_is_read_or_refused():
    require(SAMPLES.is_dir(), "the glTF samples in ../shared/gltf")
    dice, refusals = np.random.default_rng(0), 0
    for path in sorted(SAMPLES.glob("*/*.ktx2")):
        for _ in range(15):
            data = bytearray(path.read_bytes())
            data[dice.integers(12, 400)] = dice.integers(256)
            try:
                ef.Texture(bytes(data))
            except ef.FileError:
                refusals += 1
    assert 0 < refusals < 60
