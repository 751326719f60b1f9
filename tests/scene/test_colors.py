"""Colour profiles, and arrays of whole numbers."""

import struct

import numpy as np
import OpenEXR
import pytest
from PIL import ExifTags, Image, PngImagePlugin
from pytest import approx

import enfilade as ef
from enfilade.maths.colors import linear_from_srgb
from enfilade.scene.nodes import leaves
from tests.support.samples import FRONT, albedo, model, photo

LEVELS = (200, 90, 60)
LIGHT = linear_from_srgb(np.array(LEVELS) / 255)
# The matrices to linear sRGB that follow from CSS Color 4's definitions of the two spaces.
FROM_P3 = np.array([(1.22494, -0.22494, 0), (-0.04206, 1.04206, 0), (-0.01964, -0.07864, 1.09827)])
FROM_ADOBE = np.array([(1.39836, -0.39836, 0), (0, 1, 0), (0, -0.04293, 1.04293)])
P3 = (0.68, 0.32, 0.265, 0.69, 0.15, 0.06, 0.3127, 0.329)


def icc(space, tags):
    """A display profile of ICC version 4. Each tag is a type and some fixed-point numbers."""

    def fixed(numbers):
        return np.round(np.multiply(numbers, 65536)).astype(">i4").tobytes()

    white = (0.9642, 1, 0.8249)
    tags = {b"wtpt": (b"XYZ \0\0\0\0", white)} | tags
    table, body = struct.pack(">I", len(tags)), b""
    for name, (kind, numbers) in tags.items():
        data = kind + fixed(numbers)
        table += struct.pack(">4sII", name, 132 + 12 * len(tags) + len(body), len(data))
        body += data
    size = 128 + len(table + body)
    head = struct.pack(">I4xI4s4s4s12x4s28x", size, 4 << 24, b"mntr", space, b"XYZ ", b"acsp")
    return (head + fixed(white)).ljust(128, b"\0") + table + body


SRGB_CURVE = b"para\0\0\0\0\0\3\0\0", (2.4, 1 / 1.055, 0.055 / 1.055, 1 / 12.92, 0.04045)
P3_UNDER_D50 = (0.5151, 0.2412, -0.0011), (0.292, 0.6922, 0.0419), (0.1571, 0.0666, 0.7841)
P3_PROFILE = icc(
    b"RGB ",
    {c + b"TRC": SRGB_CURVE for c in (b"r", b"g", b"b")}
    | {
        c + b"XYZ": (b"XYZ \0\0\0\0", v)
        for c, v in zip((b"r", b"g", b"b"), P3_UNDER_D50, strict=True)
    },
)


def chunk(name, data):
    info = PngImagePlugin.PngInfo()
    info.add(name, data)
    return {"pnginfo": info}


def adobe_exif():
    exif = Image.Exif()
    exif[ExifTags.IFD.Exif] = {ExifTags.IFD.Interop: {1: "R03"}}
    return {"exif": exif, "quality": 100}


def seen(color, renderer="whitted"):
    scene = ef.Scene(ef.Object(ef.Rectangle(2), ef.Unlit(color)), camera=FRONT)
    return ef.render(scene, (4, 4), renderer=renderer).linear[2, 2]


@pytest.mark.parametrize(
    ("name", "options", "light"),
    [
        *((f"a.{s}", {"icc_profile": P3_PROFILE}, FROM_P3 @ LIGHT) for s in ("png", "tif")),
        ("a.webp", {"icc_profile": P3_PROFILE, "lossless": True}, FROM_P3 @ LIGHT),
        ("a.jpg", {"icc_profile": P3_PROFILE, "quality": 100}, FROM_P3 @ LIGHT),
        ("a.jpg", adobe_exif(), FROM_ADOBE @ (np.array(LEVELS) / 255) ** 2.2),
        ("a.png", chunk(b"cICP", bytes([12, 13, 0, 1])), FROM_P3 @ LIGHT),
        ("a.png", chunk(b"gAMA", struct.pack(">I", 100_000)), np.array(LEVELS) / 255),
        ("a.png", chunk(b"gAMA", struct.pack(">I", 45_455)), LIGHT),
        (
            "a.png",
            chunk(b"cHRM", np.round(np.roll(P3, 2) * 1e5).astype(">u4").tobytes()),
            FROM_P3 @ LIGHT,
        ),
    ],
)
def test_a_textures_profile_is_honoured(tmp_path, name, options, light):
    texture = ef.Texture(photo(tmp_path / name, LEVELS, **options))
    assert seen(texture) == approx(light, rel=0.02, abs=0.003)  # about a level of 255


@pytest.mark.parametrize(("curve", "level", "light"), [(16, 130, 101.9 / 203), (18, 128, 0.317)])
def test_an_hdr_curve_is_honoured(tmp_path, curve, level, light):
    """PQ's 0.508 is 100 candelas a square metre, and HLG's 0.5 is a twelfth of its peak."""
    path = photo(tmp_path / "a.png", (level,) * 3, **chunk(b"cICP", bytes([9, curve, 0, 1])))
    assert seen(ef.Texture(path)) == approx([light] * 3, rel=0.02)


def test_wherever_an_image_gives_colours(tmp_path):
    path, right = photo(tmp_path / "a/a.png", LEVELS, icc_profile=P3_PROFILE), FROM_P3 @ LIGHT
    with Image.open(path) as image:
        assert seen(ef.Texture(image), "live") == approx(right, abs=0.005)
    assert ef.Environment(path).pixels[0, 0] == approx(right, abs=0.005)
    assert albedo(ef.load(model(tmp_path / "a.obj", "a/a.png")))[4, 4] == approx(right, abs=0.005)
    assert ef.compare(path, ef.Picture(np.broadcast_to(right, (9, 12, 3)))).worst <= 1
    paints = (
        getattr(getattr(leaf, "material", 0), "color", 0)
        for leaf, _ in leaves(ef.open_scene(path.parent).rooms[0].nodes)
    )
    (hung,) = (paint for paint in paints if isinstance(paint, ef.Texture))
    assert seen(hung) == approx(right, abs=0.005)


def test_but_not_where_it_gives_numbers_nor_in_gltf_which_forbids_it(tmp_path):
    path = photo(tmp_path / "a.png", LEVELS, icc_profile=P3_PROFILE)
    numbers = seen(lambda s: ef.Texture(path).sample(s.uv, color=False))
    assert numbers == approx(np.array(LEVELS) / 255, abs=0.002)
    assert albedo(ef.load(model(tmp_path / "a.glb", "a.png")))[4, 4] == approx(LIGHT, abs=0.002)


def test_a_grey_profile_keeps_the_alpha(tmp_path):
    linear_grey = icc(b"GRAY", {b"kTRC": (b"para" + bytes(8), [1])})
    Image.new("LA", (4, 4), (128, 51)).save(tmp_path / "a.png", icc_profile=linear_grey)
    texel = ef.Texture(tmp_path / "a.png").sample((0.5, 0.5))
    assert seen(texel.rga) == approx((0.502, 0.502, 0.2), abs=0.005)


def test_a_damaged_profile_is_named_and_taken_for_srgb(tmp_path):
    with pytest.warns(ef.ModelWarning, match="a.png: its colour profile is damaged"):
        texture = ef.Texture(photo(tmp_path / "a.png", LEVELS, icc_profile=P3_PROFILE[:90]))
    assert seen(texture) == approx(LIGHT, abs=0.002)


def test_an_exr_files_primaries_are_honoured(tmp_path):
    pixels = {"RGB": np.full((2, 4, 3), 10 * LIGHT, np.float32)}
    OpenEXR.File({"chromaticities": P3}, pixels).write(str(tmp_path / "a.exr"))
    assert ef.Environment(tmp_path / "a.exr").pixels[0, 0] == approx(10 * FROM_P3 @ LIGHT, rel=1e-3)


@pytest.mark.parametrize("kind", [np.uint8, np.uint16, np.int32, np.int64])
def test_an_array_of_integers_holds_srgb_levels(kind):
    image = np.full((3, 3, 3), np.multiply(LEVELS, 257 if kind is np.uint16 else 1), kind)
    opaque = np.full((3, 1), 65535 if kind is np.uint16 else 255, kind)
    for colors in (image[0], np.hstack([image[0], opaque])):
        assert ef.Mesh(np.eye(3), [(0, 1, 2)], colors=colors).colors[0] == approx(LIGHT, abs=1e-6)
    assert seen(ef.Texture(image)) == approx(LIGHT, abs=0.002)
    if kind is not np.int64:  # which Pillow does not take
        assert ef.Texture(Image.fromarray(image[..., 0])).pixels[0, 0, 0] == LEVELS[0]
    assert ef.Environment(image).pixels[0, 0] == approx(LIGHT, abs=1e-6)
    assert ef.Picture(image).pixels[0, 0].tolist() == list(LEVELS)


def test_one_pixel_of_an_image_is_a_colour():
    pixel = np.array(LEVELS, np.uint8)
    assert ef.Unlit(pixel).color == ef.Phong(tuple(pixel)).color == approx(LIGHT)
    assert ef.PointLight((0, 0, 0), color=pixel).color == approx(LIGHT)
    assert ef.Scene(background=pixel).background == approx(LIGHT)


def test_small_whole_numbers_are_still_light():
    primaries = [(1, 0, 0), (0, 1, 0), (0, 0, 1)]
    assert (ef.Mesh(np.eye(3), [(0, 1, 2)], colors=primaries).colors == np.eye(3)).all()
    assert ef.Environment(np.full((2, 4, 3), 2)).pixels.max() == 2
    assert ef.Emissive((17, 12, 4)).color == (17, 12, 4)
