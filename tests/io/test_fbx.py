"""FBX files. The library reads their binary form and their text alike, so these are text."""

import base64
import importlib.util

import numpy as np
import pytest
from pytest import approx

import enfilade as ef
from tests.support.interchange import GREEN, box, objects, quarters, value_at
from tests.support.samples import exhibits, photo, write

HAS_UFBX, HAS_ASSIMP = (bool(importlib.util.find_spec(name)) for name in ("ufbx", "assimp_py"))
needs_library = pytest.mark.skipif(not (HAS_UFBX or HAS_ASSIMP), reason="needs its extra")
SECOND = 46_186_158_000  # of FBX's ticks
KINDS = {int: "int", float: "Number", tuple: "Vector", np.int64: "KTime"}


def array(name, *numbers):
    return f"{name}: *{len(numbers)} {{\n a: {','.join(map(str, numbers))}\n}}\n"


def properties(**values):
    rows = (
        f'P: "{name.replace("_", " ")}", "{KINDS[type(value)]}", "", "A",{str(value).strip("()")}\n'
        for name, value in values.items()
    )
    return f"Properties70:  {{\n{''.join(rows)}}}\n"


def thing(kind, number, subtype="", body=""):
    return f'{kind}: {number}, "{kind}::{kind}{number}", "{subtype}" {{\n{body}}}\n'


LAYER = 'LayerElement:  {\nType: "LayerElement%s"\nTypedIndex: 0\n}\n'
SQUARE = thing(
    "Geometry",
    1,
    "Mesh",
    array("Vertices", 0, 0, 0, 1, 0, 0, 1, 1, 0, 0, 1, 0)
    + array("PolygonVertexIndex", 0, 1, 2, -4)
    + 'LayerElementUV: 0 {\nMappingInformationType: "ByPolygonVertex"\n'
    + f'ReferenceInformationType: "Direct"\n{array("UV", 0, 0, 1, 0, 1, 1, 0, 1)}}}\n'
    + 'LayerElementMaterial: 0 {\nMappingInformationType: "AllSame"\n'
    + f'ReferenceInformationType: "IndexToDirect"\n{array("Materials", 0)}}}\n'
    + f"Layer: 0 {{\n{LAYER % 'UV'}{LAYER % 'Material'}}}\n",
)


def document(things, links, **settings):
    """A link is a child's number, its parent's, and perhaps the property that it drives."""
    rows = (
        f'C: "O{"OP"[len(to)]}",{a},{b}' + "".join(f', "{t}"' for t in to) for a, b, *to in links
    )
    axes = {
        "UpAxis": 1,
        "FrontAxis": 2,
        "FrontAxisSign": 1,
        "CoordAxis": 0,
        "UnitScaleFactor": 100.0,
    }
    return "\n".join(
        [
            "; FBX 7.4.0 project file\nFBXHeaderExtension:  {\nFBXVersion: 7400\n}",
            f"GlobalSettings:  {{\n{properties(**axes | settings)}}}",
            f"Objects:  {{\n{SQUARE}{''.join(things)}}}\nConnections:  {{",
            *rows,
            "}\n",
        ]
    )


def textured(name, content=b""):
    file = f'RelativeFilename: "{name}"\n'
    held = f'Content: , "{base64.b64encode(content).decode()}"\n' * bool(content)
    things = [
        thing("Model", 2, "Mesh", properties(Lcl_Rotation=(90, 0, 0), Lcl_Scaling=(2, 4, 1))),
        thing("Model", 3, "Mesh", properties(GeometricTranslation=(0, 6, 0))),
        thing("Material", 4, body='ShadingModel: "lambert"\n' + properties(Opacity=0.75)),
        thing("Texture", 5, body=file),
        thing("Video", 6, "Clip", file + held),
    ]
    links = [(2, 0), (3, 0), (1, 2), (1, 3), (4, 2), (4, 3), (5, 4, "DiffuseColor"), (6, 5)]
    return document(things, links, UpAxis=2, FrontAxis=1, FrontAxisSign=-1, UnitScaleFactor=50.0)


@needs_library
@pytest.mark.parametrize("is_embedded", [False, True])
def test_units_axes_transforms_instances_and_textures(tmp_path, is_embedded):
    write(tmp_path / ("unused.png" if is_embedded else "textures/Wood.png"), quarters())
    text = textured("C:\\Users\\me\\wood.png", quarters() * is_embedded)
    model = ef.load(write(tmp_path / "a.fbx", text))
    assert box(model) == approx(np.array([(0, 0, -3.5), (1, 2, 0)]))
    assert len({thing.shape for thing in objects(model)}) == 1
    assert value_at(model, (0.75, 1.5, 0)) == approx(GREEN)
    assert value_at(model, (0.75, 1.5, 0), "opacity") == approx([0.75])


@pytest.mark.skipif(not HAS_UFBX, reason="needs ufbx")
def test_a_take_moves_a_bone_and_a_blend_shape(tmp_path):
    def curve(number, end):
        times, values = array("KeyTime", 0, 2 * SECOND), array("KeyValueFloat", 0, end)
        linear = array("KeyAttrFlags", 4) + array("KeyAttrDataFloat", 0, 0, 0, 0)
        return thing(
            "AnimationCurve", number, body=times + values + linear + array("KeyAttrRefCount", 2)
        )

    rest = "".join(array(name, *np.eye(4).ravel()) for name in ("Transform", "TransformLink"))
    things = [
        thing("Model", 2, "Mesh"),
        thing("Model", 3, "LimbNode"),
        thing("Deformer", 4, "Skin"),
        thing("Deformer", 5, "Cluster", array("Indexes", 2, 3) + array("Weights", 1, 1) + rest),
        thing("Deformer", 6, "BlendShape"),
        thing("Deformer", 7, "BlendShapeChannel", array("FullWeights", 100)),
        thing("Geometry", 8, "Shape", array("Indexes", 0) + array("Vertices", 0, 0, -8)),
        thing("AnimationStack", 9),
        thing("AnimationStack", 10, body=properties(LocalStop=np.int64(2 * SECOND))),
        thing("AnimationLayer", 11),
        *(thing("AnimationCurveNode", number) for number in (12, 13)),
        *(curve(14, 6), curve(15, 100)),
    ]
    links = [(2, 0), (3, 0), (1, 2), (4, 1), (5, 4), (3, 5), (6, 1), (7, 6), (8, 7), (11, 10)]
    links += [(12, 11), (12, 3, "Lcl Translation"), (14, 12, "d|Y")]
    links += [(13, 11), (13, 7, "DeformPercent"), (15, 13, "d|DeformPercent")]
    model = ef.load(write(tmp_path / "a.fbx", document(things, links)))
    assert (model.animations, model.duration) == (("AnimationStack10",), 2)
    assert box(model, 0.5) == approx(np.array([(0, 0, -2), (1, 2.5, 0)]), abs=1e-5)


@needs_library
@pytest.mark.parametrize(
    "content", [b"Kaydara FBX Binary  \0\x1a\0" + b"\xff" * 99, textured("")[:420]]
)
def test_a_damaged_file_is_refused(tmp_path, content):
    with pytest.raises(ef.FileError, match=r"a\.fbx: .*damaged"):
        ef.load(write(tmp_path / "a.fbx", content))


def test_a_missing_extra_is_named_and_does_not_stop_a_museum(tmp_path, monkeypatch):
    monkeypatch.setattr(importlib.util, "find_spec", lambda _: None)
    for name in ("wood.png", "harbour.png"):
        photo(tmp_path / name)
    write(tmp_path / "a.fbx", textured("wood.png"))
    write(tmp_path / "b.usdz", "")
    with pytest.warns(ef.ModelWarning, match=r'pip install "enfilade\[(fbx|usd)\]"') as caught:
        assert exhibits(tmp_path) == {"harbour.png"}
    assert len(caught) == 2
