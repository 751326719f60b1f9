"""What Python packs into a page, the page's own modules unpack, in Node.js."""

import json
import subprocess
import zlib
from pathlib import Path

import numpy as np
import pytest
from pytest import approx

from enfilade.gpu.descriptors import Buffer
from enfilade.gpu.shaders import generated, shader
from enfilade.web.archive import Archive
from enfilade.web.compression import base85, compressed
from enfilade.web.shader_text import used_declarations
from tests.support.back_ends import node_command

RANDOM = np.random.default_rng(0)
Y, X = np.mgrid[:150, :200]
LIGHTMAP = np.dstack([X + Y, 400 + X * np.sin(Y / 40), 300 + Y, 0 * X + 8]).astype(np.float16)
LIGHTMAP.view(np.uint16)[:] &= 0xFFF0
FRAMES = (RANDOM.integers(0, 1 << 30, 40_000) + np.arange(10)[:, None]).astype(np.uint32)
VERTICES = np.cumsum(RANDOM.integers(0, 3, (20_001, 3, 4)), axis=0).astype(np.float32)
VERTICES = (VERTICES * np.float32([[1], [-1000], [0]])).reshape(-1, 4)


@pytest.fixture(scope="module")
def unpacked(tmp_path_factory):
    command = node_command(Path(__file__).with_name("unpack.js"), tmp_path_factory.mktemp("node"))

    def run(archive, root):
        texts = json.dumps([archive.index(root), "".join(archive.blobs())])
        return json.loads(subprocess.check_output(command, input=texts, text=True))

    return run


def test_arrays_come_back_bit_for_bit(unpacked):
    arrays = [
        LIGHTMAP,
        VERTICES,
        FRAMES[:3],
        VERTICES[:-1],  # whose last vertex is not whole
        np.dstack([X * Y // 50, X, Y, X + Y]).astype(np.uint8),
        np.arange(3000, dtype=np.int32).reshape(-1, 3)[::-1] << 8,
        np.linspace(-1, 1, 999),
        np.tile(np.float32([np.nan, -0.0, np.inf]), 100),
        RANDOM.integers(0, 256, 1_100_001, np.uint8),  # more than a piece, and not whole words
        np.zeros((500, 4), np.uint32),
        np.zeros((0, 3), np.float32),
        np.array([True]),
    ]
    archive = Archive()
    found = unpacked(archive, {"arrays": list(map(archive.blob, arrays))})["arrays"]
    assert [bytes.fromhex(each) for each in found] == [each.tobytes() for each in arrays]


@pytest.mark.parametrize(
    "array", [LIGHTMAP, VERTICES, FRAMES], ids=["lightmap", "vertices", "frames"]
)
def test_filters_beat_deflate_alone(array):
    assert len(compressed(array)[0]) < 0.6 * len(zlib.compress(array.tobytes(), 9))


def test_the_text_cannot_end_its_element():
    assert not set(base85(RANDOM.bytes(10_000))) & set("<>&\"'$\\")


def test_parts_share_their_entries_and_arrive_by_rank(unpacked):
    def noise():
        return Buffer.of(RANDOM.integers(0, 256, 100_000, np.uint8), "STORAGE")

    archive, common, shared = Archive(), Buffer("UNIFORM", 16), Buffer("UNIFORM", 16)
    parts = {}
    for name, rank in (("unranked", ()), ("far", (1,)), ("near", (0,))):
        code = shader(generated(f"fn {name}() {{}}", f"@compute fn main() {{ {name}(); }}"))
        value = {"common": common, "shared": shared, "own": noise(), "shader": code}
        parts[name] = archive.part(archive.plain(value), *rank)
    root = {"common": archive.plain(common), "parts": list(parts.values())[::-1]}
    found = unpacked(archive, root)["parts"]
    assert all(each["isShared"] for each in found)
    assert [each["reach"] for each in found] == approx([1 / 3, 2 / 3, 1], abs=0.01)
    assert [each["code"].split("(")[0] for each in found] == ["fn near", "fn far", "fn unranked"]


LIBRARY = """
enable f16;
const HAS_FOG = false;
const UNUSED = 2.0;
alias Light = vec3f;
struct Ray { origin: vec3f }
@group(0) @binding(0) var<storage, read_write> found: array<Light>;
@group(0) @binding(1) var<uniform> unread: Ray;
fn fog() -> f32 { return UNUSED; }
fn lit() -> Light { return Light(1.0); }  // and not fog();

@compute @workgroup_size(64)
fn main() {
    found[0] = lit();
    if HAS_FOG {
        found[0] *= fog();
    }
}
"""


def test_a_shader_keeps_only_what_its_entry_point_reaches():
    assert "".join(used_declarations(LIBRARY)).splitlines() == [
        "enable f16;",
        "const HAS_FOG = false;",
        "alias Light = vec3f;",
        "@group(0) @binding(0) var<storage, read_write> found: array<Light>;",
        "fn lit() -> Light { return Light(1.0); }",
        *("@compute @workgroup_size(64)", "fn main() {", "found[0] = lit();"),
        *("if HAS_FOG {", "}", "}"),
    ]


def test_a_shader_with_a_block_comment_is_left_whole():
    code = LIBRARY.replace("fn lit", "/* } // ; */ fn lit")
    assert "".join(used_declarations(code)) == code
