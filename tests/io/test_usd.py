"""USD: text, binary, and USDZ packages."""

import importlib.util
import subprocess
import sys

import numpy as np
import pytest
from pytest import approx

import enfilade as ef
from tests.support.interchange import BLUE, GREEN, RED, archive, box, objects, quarters, value_at
from tests.support.samples import exhibits, photo, write

pytestmark = pytest.mark.skipif(not importlib.util.find_spec("pxr"), reason="needs its extra")

SQUARE = """
    point3f[] points = [(0, 0, 0), (1, 0, 0), (1, 1, 0), (0, 1, 0)]
    int[] faceVertexCounts = [4]
    int[] faceVertexIndices = [0, 1, 2, 3]
"""


def layer(prims, *metadata):
    return "\n".join(["#usda 1.0\n(", *metadata, ")", prims, ""])


def scan(texture):
    """As a phone writes one: a mesh with a texture, here with z up and in half metres."""
    prims = f"""
    def Mesh "sheet" (prepend apiSchemas = ["MaterialBindingAPI"]) {{ {SQUARE}
        texCoord2f[] primvars:map = [(0, 1), (1, 1), (1, 0), (0, 0)] (interpolation = "faceVarying")
        int[] primvars:map:indices = [3, 2, 1, 0]
        color3f[] primvars:displayColor = [(0.1, 0.1, 0.1)]
        rel material:binding = </paint>
        float xformOp:rotateX = 90
        float3 xformOp:scale = (2, 4, 1)
        uniform token[] xformOpOrder = ["xformOp:rotateX", "xformOp:scale"]
    }}
    def Material "paint" {{
        token outputs:surface.connect = </paint/surface.outputs:surface>
        def Shader "surface" {{
            uniform token info:id = "UsdPreviewSurface"
            color3f inputs:diffuseColor.connect = </paint/image.outputs:rgb>
            float inputs:roughness.connect = </paint/image.outputs:b>
            float inputs:metallic = 0.25
            token outputs:surface
        }}
        def Shader "image" {{
            uniform token info:id = "UsdUVTexture"
            asset inputs:file = @{texture}@
            float2 inputs:st.connect = </paint/uvs.outputs:result>
            float4 inputs:scale = (1, 1, 0.5, 1)
            float3 outputs:rgb
            float outputs:b
        }}
        def Shader "uvs" {{
            uniform token info:id = "UsdPrimvarReader_float2"
            token inputs:varname = "map"
            float2 outputs:result
        }}
    }}"""
    return layer(prims, 'upAxis = "Z"', "metersPerUnit = 0.5")


def as_binary(path, text):
    program = "import sys, pxr.Sdf as s; s.Layer.FindOrOpen(sys.argv[1]).Export(sys.argv[2])"
    draft = write(path.with_name("draft.usda"), text)
    subprocess.run([sys.executable, "-c", program, draft, path], check=True)
    draft.unlink()
    return path


@pytest.mark.parametrize("suffix", [".usda", ".usdz"])
def test_units_axes_transforms_and_textures(tmp_path, suffix):
    if suffix == ".usdz":
        crate = as_binary(tmp_path / "a.usdc", scan("0/wood.png")).read_bytes()
        path = archive(tmp_path / "a.usdz", {"scan.usdc": crate, "0/wood.png": quarters()}, 0)
    else:
        path = write(tmp_path / "a.usda", scan(write(tmp_path / "wood.png", quarters()).name))
    model = ef.load(path)
    assert box(model) == approx(np.array([(0, 0, 0), (1, 2, 0)]), abs=1e-6)
    assert value_at(model, (0.75, 1.5, 0)) == approx(GREEN)
    assert value_at(model, (0.25, 0.5, 0), "roughness") == approx([0.5])
    assert value_at(model, (0.25, 0.5, 0), "metallic") == approx([0.25])


def test_references_instances_colours_and_what_is_not_seen(tmp_path):
    colored = f"""def Xform "a" {{\n def Mesh "b" {{ {SQUARE}
        color3f[] primvars:displayColor = [(1, 0, 0), (1, 0, 0), (0, 0, 1), (0, 0, 1)] (
            interpolation = "vertex"
        )
        uniform token orientation = "leftHanded"
    }}\n}}"""
    write(tmp_path / "parts/b.usda", layer(colored, 'defaultPrim = "a"'))
    prims = """
    def Xform "one" (instanceable = true\n references = @parts/b.usda@) {\n}
    def PointInstancer "many" {
        point3f[] positions = [(0, 0, 2), (0, 0, 3), (0, 0, 99)]
        int[] protoIndices = [0, 0, 0]
        int64[] invisibleIds = [2]
        rel prototypes = </many/own>
        def Xform "own" (instanceable = true\n references = @./parts/b.usda@) {\n}
    }
    def Cylinder "rod" {\n double height = 8\n uniform token axis = "X"\n}
    def Sphere "unseen" {\n double radius = 50\n token visibility = "invisible"\n}
    def Cube "guide" {\n double size = 50\n uniform token purpose = "guide"\n}"""
    model = ef.load(write(tmp_path / "a.usd", layer(prims)))
    assert box(model) == approx(np.array([(-4, -1, -1), (4, 1, 3)]))
    sheets = [thing.shape for thing in objects(model) if thing.name == "b"]
    assert (len(sheets), len(set(sheets))) == (3, 1)
    assert sheets[0].normals[0] == approx((0, 0, -1))
    assert value_at(model, (0.5, 0.25, 3)) == approx(np.average([RED, BLUE], 0, (3, 1)))


def test_the_specular_workflow_and_a_texture_that_is_only_its_fallback(tmp_path):
    specular = "int inputs:useSpecularWorkflow = 1\n color3f inputs:specularColor = (1, 0.8, 0.2)"
    text = scan("none").replace(
        "asset inputs:file = @none@", "float4 inputs:fallback = (0, 1, 0, 1)"
    )
    text = text.replace("float inputs:metallic", f"{specular}\n float inputs:metallic")
    (thing,) = objects(ef.load(write(tmp_path / "a.usda", text)))
    assert (thing.material.color, thing.material.metallic) == ((0, 1, 0), 0)
    assert 0.04 * np.array(thing.material.specular_color) == approx((1, 0.8, 0.2))


@pytest.mark.parametrize("is_old_and_hidden", [False, True])
def test_transforms_skeletons_and_blend_shapes_move(tmp_path, is_old_and_hidden):
    identity = "((1, 0, 0, 0), (0, 1, 0, 0), (0, 0, 1, 0), (0, 0, 0, 1))"
    prims = f"""def SkelRoot "root" {{
        float xformOp:rotateZ.timeSamples = {{ 10: 0, 50: 360 }}
        uniform token[] xformOpOrder = ["xformOp:rotateZ"]
        def Skeleton "bones" (prepend apiSchemas = ["SkelBindingAPI"]) {{
            uniform token[] joints = ["a", "a/b"]
            uniform matrix4d[] bindTransforms = [{identity}, {identity}]
            uniform matrix4d[] restTransforms = [{identity}, {identity}]
            rel skel:animationSource = </root/clip>
        }}
        def SkelAnimation "clip" {{
            uniform token[] joints = ["a/b"]
            float3[] translations.timeSamples = {{ 10: [(0, 0, 0)], 50: [(0, 8, 0)] }}
            quatf[] rotations = [(1, 0, 0, 0)]
            half3[] scales = [(1, 1, 1)]
            uniform token[] blendShapes = ["dent"]
            float[] blendShapeWeights.timeSamples = {{ 10: [0], 50: [1] }}
        }}
        def BlendShape "dent" {{
            uniform vector3f[] offsets = [(0, 0, -4)]
            uniform int[] pointIndices = [1]
        }}
        def Mesh "sheet" (prepend apiSchemas = ["SkelBindingAPI"]) {{ {SQUARE}
            rel skel:skeleton = </root/bones>
            int[] primvars:skel:jointIndices = [0, 0, 1, 1] (interpolation = "vertex")
            float[] primvars:skel:jointWeights = [1, 1, 1, 1] (interpolation = "vertex")
            uniform token[] skel:blendShapes = ["dent"]
            rel skel:blendShapeTargets = </root/dent>
        }}
    }}"""
    if is_old_and_hidden:
        prims = prims.replace('(prepend apiSchemas = ["SkelBindingAPI"])', "")
        prims = prims.replace("rel skel:animation", 'token purpose = "guide"\n rel skel:animation')
    text = layer(prims, "startTimeCode = 10", "endTimeCode = 50", "timeCodesPerSecond = 10")
    model = ef.load(write(tmp_path / "a.usda", text))
    assert model.duration == 4
    assert box(model, 1) == approx(np.array([(-3, 0, -1), (0, 1, 0)]), abs=1e-5)


def test_no_layer_outside_the_models_folder_is_read(tmp_path):
    prim = f'def Mesh "a" {{ {SQUARE.replace("1, 1, 0", "9, 9, 9")} }}'
    secret = write(tmp_path / "secret.usda", layer(prim, 'defaultPrim = "a"'))
    prims = f"""def Mesh "own" {{ {SQUARE} }}
    def "b" (references = @../secret.usda@) {{\n}}
    def "c" (payload = @{secret}@) {{\n}}
    def "d" (references = @link.usda@) {{\n}}
    def "e" (variants = {{\n string v = "x"\n }}\n variantSets = "v") {{
        variantSet "v" = {{\n "x" (references = @`"${{UP}}/secret.usda"`@) {{\n}}\n}}
    }}"""
    variables = 'expressionVariables = {\n string UP = ".."\n}'
    path = write(tmp_path / "work/a.usda", layer(prims, f"subLayers = [@{secret}@]", variables))
    (tmp_path / "work/link.usda").symlink_to(secret)
    with pytest.warns(ef.ModelWarning, match="outside the model's folder"):
        assert len(ef.load(path).triangles()) == 2


def test_a_package_uses_no_image_outside_itself(tmp_path):
    path = archive(tmp_path / "a.usdz", {"a.usda": scan(photo(tmp_path / "face.png"))})
    with pytest.warns(ef.ModelWarning, match=r"face\.png' was not found"):
        assert value_at(ef.load(path), (0.5, 0.5, 0)) == approx([0.4 / 0.5, 0.4 / 0.5, 0.4])


def test_a_hidden_binary_models_texture_goes_with_it(tmp_path):
    for name in ("painted surface.png", "harbour.png"):
        photo(tmp_path / name)
    as_binary(tmp_path / "a.usdc", scan("./painted surface.png"))
    write(tmp_path / "museum.toml", '[exhibits."a.usdc"]\nhidden = true')
    assert exhibits(tmp_path) == {"harbour.png"}


def doubling(level):
    halves = (f'def "{name}" (references = </n{level + 1}>) {{\n}}\n' for name in "ab")
    return f'def "n{level}" {{\n{"".join(halves)}}}\n'


DAMAGED = {
    "not USD, or is damaged": b"PXR-USDC\0\x08" + b"\xff" * 99,
    "1,000,000 prims": layer("".join(map(doubling, range(40)))),
    "cycle": layer('def "a" (references = </b>) {\n}\ndef "b" (references = </a>) {\n}'),
    "2,000,000,000 corners": layer(f'def Mesh "a" {{ {SQUARE.replace("[4]", "[2000000000]")} }}'),
}


@pytest.mark.parametrize("message", DAMAGED)
def test_a_damaged_file_is_refused(tmp_path, message):
    with pytest.raises(ef.FileError, match=f"a.usd: .*{message}"):
        ef.load(write(tmp_path / "a.usd", DAMAGED[message]))


def test_a_package_may_not_name_a_path_outside_itself(tmp_path):
    with pytest.raises(ef.FileError, match="outside the archive"):
        ef.load(archive(tmp_path / "a.usdz", {"a.usda": scan("a.png"), "../a.png": quarters()}))
