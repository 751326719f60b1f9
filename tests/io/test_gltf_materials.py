"""glTF's materials and their extensions, held to the formulas of the specification."""

import numpy as np
import pytest
from pytest import approx

import enfilade as ef
from enfilade.maths.expression import lift, substitute
from enfilade.maths.tape import evaluate
from enfilade.scene.materials import DEFAULTS
from enfilade.shading.images import mean_texel
from tests.support.gltf_files import TEXELS, add, card, load, objects, picture, texture
from tests.support.optics import flat_on, light_of

LEVELS = np.array([64, 160, 224, 128])
R, G, B, A = LEVELS / 255
RGB = ((LEVELS[:3] / 255 + 0.055) / 1.055) ** 2.4
MAP = {"index": 1}  # of those levels


def parameters(folder, material, image=None):
    """What the renderers are given, where all of the textures are one texel."""
    document = card() | {"materials": [material]}
    texture(document, LEVELS)
    document["images"][1] = image or document["images"][1]
    found = objects(load(folder, document))[0].material.parameters()
    plain = substitute(
        list(found.values()), lambda n: lift(mean_texel(n.data)) if n.op == "sample" else None
    )
    return DEFAULTS | {name: evaluate(value, {}) for name, value in zip(found, plain, strict=True)}


def extended(**extensions):
    return {"extensions": {f"KHR_materials_{name}": own for name, own in extensions.items()}}


CLEARCOAT = {"clearcoatFactor": 0.5, "clearcoatTexture": MAP, "clearcoatRoughnessFactor": 0.8}
CLEARCOAT |= {"clearcoatRoughnessTexture": MAP, "clearcoatNormalTexture": MAP | {"scale": 2}}
SHEEN = {"sheenColorFactor": (1, 0.5, 1), "sheenColorTexture": MAP}
SHEEN |= {"sheenRoughnessFactor": 0.5, "sheenRoughnessTexture": MAP}
SPECULAR = {"specularFactor": 0.5, "specularTexture": MAP}
SPECULAR |= {"specularColorFactor": (3, 3, 3), "specularColorTexture": MAP}
FILM = {"iridescenceFactor": 1, "iridescenceTexture": MAP, "iridescenceIor": 2}
FILM |= {"iridescenceThicknessMaximum": 600, "iridescenceThicknessTexture": MAP}
BRUSHED = {"anisotropyStrength": 0.5, "anisotropyRotation": -1, "anisotropyTexture": MAP}
CLEAR = {"transmissionFactor": 1, "transmissionTexture": MAP}
VOLUME = {"thicknessFactor": 2, "thicknessTexture": MAP}
VOLUME |= {"attenuationDistance": 4, "attenuationColor": (1, 0.5, 0.25)}
OLD = {"diffuseTexture": MAP, "specularGlossinessTexture": MAP, "glossinessFactor": 0.5}


@pytest.mark.parametrize(
    ("material", "right"),
    [
        (
            extended(clearcoat=CLEARCOAT),
            {"clearcoat": R / 2, "clearcoat_roughness": 0.8 * G}
            | {"clearcoat_normal_map": (4 * R - 2, 4 * G - 2, 2 * B - 1)},
        ),
        (extended(sheen=SHEEN), {"sheen": RGB * (1, 0.5, 1), "sheen_roughness": A / 2}),
        (
            extended(specular=SPECULAR, ior={"ior": 2}),
            {"specular_weight": [A / 2] * 3, "specular_color": 3 * RGB, "ior": 2},
        ),
        (
            extended(iridescence=FILM),
            {"iridescence": R, "iridescence_ior": 2, "iridescence_thickness": 100 + 500 * G},
        ),
        (
            extended(anisotropy=BRUSHED),
            {"anisotropy": B / 2}
            | {"anisotropy_rotation": np.degrees(np.arctan2(2 * G - 1, 2 * R - 1) - 1)},
        ),
        (
            extended(transmission=CLEAR, volume=VOLUME),
            {"transmission": R, "thickness": 2 * G, "absorption": np.log((1, 2, 4)) / 4},
        ),
        (
            extended(emissive_strength={"emissiveStrength": 5})
            | {"emissiveFactor": (1, 1, 0), "emissiveTexture": MAP},
            {"emission": RGB * (5, 5, 0)},
        ),
        (
            extended(pbrSpecularGlossiness=OLD),
            {"color": RGB, "metallic": 0, "specular_color": RGB / 0.04, "roughness": 1 - A / 2},
        ),
        (  # a quarter turn of the image takes its x to the mesh's −v
            {
                "normalTexture": MAP
                | {"extensions": {"KHR_texture_transform": {"rotation": np.pi / 2}}}
            },
            {"normal_map": (2 * G - 1, 1 - 2 * R, 2 * B - 1)},
        ),
    ],
)
def test_each_parameter_is_its_factor_times_its_channel(tmp_path, material, right):
    got = parameters(tmp_path, material)
    for name, value in right.items():
        assert got[name] == approx(np.ravel(value), abs=1e-4), name


def test_missing_maps_leave_grey_plastic(tmp_path):
    material = extended(clearcoat=CLEARCOAT, sheen=SHEEN, iridescence=FILM, transmission=CLEAR)
    material |= {"emissiveFactor": (1, 1, 1), "emissiveTexture": MAP, "alphaMode": "MASK"}
    material["pbrMetallicRoughness"] = {"baseColorTexture": MAP, "metallicRoughnessTexture": MAP}
    with pytest.warns(ef.ModelWarning, match=r"'lost.png' was not found"):
        got = parameters(tmp_path, material, {"uri": "lost.png"})
    assert 0.2 < got["color"].max() < 0.6
    assert (got["roughness"], got["opacity"]) == (1, 1)
    for name in ("metallic", "emission", "clearcoat", "sheen", "iridescence", "transmission"):
        assert not np.any(got[name]), name


def test_any_two_uv_sets_are_read_and_a_third_is_named(tmp_path):
    document = card()
    attributes = document["meshes"][0]["primitives"][0]["attributes"]
    attributes["TEXCOORD_1"] = add(document, np.array([(1, 1), (0, 1), (0, 0), (1, 0)], "<f4"))
    attributes["TEXCOORD_2"] = attributes["TEXCOORD_0"]
    document["materials"][0] = material = {
        "pbrMetallicRoughness": {"baseColorTexture": texture(document, (0, 0, 0, 255))},
        "emissiveFactor": (1, 1, 1),
        "emissiveTexture": {"index": 0, "texCoord": 1},
    }
    material["pbrMetallicRoughness"]["baseColorTexture"]["texCoord"] = 2
    material["occlusionTexture"] = {"index": 0}
    with pytest.warns(ef.ModelWarning, match=r"occlusionTexture was left out: .*TEXCOORD_0"):
        assert picture(tmp_path, document) == approx(TEXELS[:, ::-1, :3] / 255, abs=0.01)


def with_variants():
    document = card()
    for color in ((1, 0, 0, 1), (0, 0, 1, 1)):
        paint = {"pbrMetallicRoughness": {"baseColorFactor": color}}
        document["materials"].append(extended(unlit={}) | paint)
    mappings = [{"material": 1, "variants": [0, 3]}, {"material": 2, "variants": [1]}]
    document["meshes"][0]["primitives"][0] |= extended(variants={"mappings": mappings})
    names = [{"name": name} for name in ("Red", "Blue", "Unmapped", "Ruby")]
    return document | extended(variants={"variants": names})


TOP_RIGHT = {-1: (0, 1, 0), 0: (1, 0, 0), 1: (0, 0, 1), 2: (0, 1, 0), 3: (1, 0, 0)}


def test_a_variant_is_chosen_by_name_or_number(tmp_path):
    for variant, number in ((None, -1), ("Blue", 1), ("Unmapped", 2), (3, 3)):
        model = load(tmp_path, with_variants(), variant=variant)
        assert len(model.triangles()) == 2
        assert light_of(ef.Scene(model, camera=flat_on()), 2)[0, 1] == approx(TOP_RIGHT[number])
    assert model.variants == ("Red", "Blue", "Unmapped", "Ruby")
    with pytest.raises(ef.FileError, match=r"no variant 'Green'. It has: 0 'Red', 1 'Blue'"):
        load(tmp_path, with_variants(), variant="Green")


@pytest.mark.parametrize("renderer", ["live", "path"])
def test_a_variant_is_chosen_by_an_expression(tmp_path, renderer):
    scene = ef.Scene(load(tmp_path, with_variants(), variant=ef.time - 1), camera=flat_on())
    frames = ef.frames(scene, [n + 1 for n in TOP_RIGHT], (8, 8), renderer=renderer, samples=1)
    got = [frame.linear[1, 6] for frame in frames]
    assert np.array(got) == approx(np.array(list(TOP_RIGHT.values())), abs=0.01)
