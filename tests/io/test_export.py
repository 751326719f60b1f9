"""What is exported looks the same when it is read back, or says what it lacks."""

import numpy as np
import pytest
import trimesh
from pytest import approx

import enfilade as ef
from enfilade import maths, sdf
from enfilade.io.gltf.baking import Baker
from enfilade.io.gltf.document import Document
from enfilade.io.source import Source
from tests.support.samples import albedo, model, photo

NOISE = np.random.default_rng(0).integers(0, 256, (4, 6, 3), np.uint8)
TEXTURE = ef.Texture(NOISE)
SHEET = ef.Rectangle(2)
CORNERS = [(-1, -1, 0), (3, -1, 0), (-1, 3, 0)]
THINGS = {
    "dark": ef.Object(SHEET, ef.Phong((0.003, 0.01, 0.5))),
    "texture": ef.Object(ef.Box(2), ef.Diffuse(TEXTURE), rotation=(20, 30, 0)),
    "tiled": ef.Object(SHEET, ef.Pbr(ef.Texture(NOISE, repeat=(2, 3), offset=0.2, wrap="mirror"))),
    "tinted": ef.Object(SHEET, ef.Unlit(lambda s: TEXTURE.sample(s.uv.yx).bgr * (1, 0.5, 0.2))),
    "two tilings": ef.Object(
        SHEET, ef.Pbr(ef.Texture(NOISE, repeat=2), normal_map=ef.Texture(NOISE, repeat=(3, -1)))
    ),
    "turned": ef.Object(
        SHEET, ef.Unlit(lambda s: TEXTURE.sample(maths.rotate(s.uv * (1, 2), 0.6)))
    ),
    "sheared": ef.Object(SHEET, ef.Unlit(lambda s: TEXTURE.sample(s.uv + s.uv.y * 0.4))),
    "mirrored": ef.Object(ef.Sphere(1.5), ef.Phong(TEXTURE), scale=(-1, 1, 1)),
    "vertices": ef.Object(ef.Mesh(CORNERS, [(0, 1, 2)], colors=np.eye(3)), ef.Diffuse(0.5)),
    "pattern": ef.Object(ef.Box(2), ef.Phong(lambda s: 0.5 + maths.sin(4 * s.local) / 2)),
    "field": ef.Object(sdf.box(3, rounding=0.1), ef.Diffuse(TEXTURE), rotation=(0, 90, 0)),
    "sign": ef.Sign("I", (2, 2)),
}


@pytest.mark.parametrize("name", THINGS)
def test_a_glb_file_keeps_colours_textures_and_patterns(tmp_path, name):
    ef.export(THINGS[name], tmp_path / "a.glb", detail=24)
    original, copy = (albedo(node, size=64) for node in (THINGS[name], ef.load(tmp_path / "a.glb")))
    assert np.abs(copy - original).mean() < 0.01
    assert name != "dark" or copy == approx(original, rel=1e-4)


def test_another_reader_finds_the_same_texture_and_material(tmp_path):
    material = ef.Pbr(TEXTURE, 0.25, 0.75, emission=(4, 2, 0), opacity=1, normal_map=TEXTURE)
    ef.export(ef.Object(SHEET, material, name="Sheet"), tmp_path / "a.glb")
    mesh = trimesh.load_scene(tmp_path / "a.glb", process=False).geometry["Sheet"]
    theirs = mesh.visual.material
    assert (np.asarray(theirs.baseColorTexture) == NOISE).all()
    assert (np.asarray(theirs.normalTexture) == NOISE).all()
    assert (theirs.metallicFactor, theirs.roughnessFactor) == (0.25, 0.75)
    assert mesh.visual.uv == approx(mesh.vertices[:, :2] / 2 + 0.5)
    assert next(ef.load(tmp_path / "a.glb").shapes_at())[0].material.emission == approx((4, 2, 0))


@pytest.mark.parametrize(
    "material",
    [
        ef.Glass(1.33, (0.9, 1, 0.9)),
        ef.Glass(absorption=(2, 0, 0.5)),
        ef.Mirror(),
        ef.Unlit("red", opacity=0.3),
        ef.Unlit(ef.Texture(np.dstack([NOISE, NOISE[..., 0]]))),
        ef.Unlit(1, opacity=lambda s: s.local.x > 0.1),
    ],
)
@pytest.mark.slow
def test_glass_mirrors_and_opacity_look_the_same(tmp_path, material):
    thing = ef.Object(ef.Box(), material)
    ef.export(thing, tmp_path / "a.glb")
    views = {"camera": ef.Camera((0.5, 0.6, 1.4), (0, 0, 0)), "background": lambda d: 0.5 + d / 2}
    a, b = (ef.render(ef.Scene(n, **views), (16, 16)) for n in (thing, ef.load(tmp_path / "a.glb")))
    assert ef.compare(a, b).error < 2


@pytest.mark.parametrize(
    ("nodes", "suffix", "words"),
    [
        (ef.Object(SHEET, ef.Phong("red")), ".stl", "colours"),
        (THINGS["vertices"], ".STL", "colours"),
        (ef.Object(THINGS["vertices"].shape, ef.Emissive()), ".glb", "vertex colours"),
        (ef.PointLight((0, 1, 0)), ".glb", "lamps"),
        (ef.Object(ef.Plane()), ".glb", "planes"),
        (ef.Object(SHEET, ef.ShadowCatcher()), ".glb", "shadow catchers"),
        (ef.Object(SHEET, rotation=(0, ef.time, 0)), ".glb", "motion"),
        (ef.Object(SHEET, ef.Toon()), ".glb", "Toon"),
        (ef.Object(SHEET, ef.Phong(reflectivity=0.5)), ".glb", "reflectivity"),
        (ef.Object(SHEET, ef.Unlit(lambda s: s.view.z)), ".glb", "change with the view"),
    ],
)
def test_what_cannot_be_kept_is_named(tmp_path, nodes, suffix, words):
    with pytest.warns(ef.ModelWarning, match=f"could not keep.*{words}"):
        ef.export(ef.Group(ef.Object(ef.Box()), nodes), tmp_path / f"a{suffix}")


def test_a_materials_time_and_sliders_count(tmp_path):
    paint = ef.Diffuse((ef.Slider("red", 0, min=0, max=1), ef.time / 10, 0))
    ef.export(ef.Object(SHEET, paint), tmp_path / "a.glb", time=2, values={"red": 0.7})
    assert albedo(ef.load(tmp_path / "a.glb"))[4, 4] == approx((0.7, 0.2, 0))


def test_a_model_is_not_exported_over_its_own_file(tmp_path):
    path = model(tmp_path / "a.glb", photo(tmp_path / "a.png").read_bytes())
    before, loaded = path.read_bytes(), ef.load(path)
    mesh = next(loaded.shapes_at())[0].shape
    for thing in (loaded, loaded.fitted(), mesh, mesh.smoothed()):
        with pytest.raises(ef.FileError, match="own files"):
            ef.export(thing, path)
    assert path.read_bytes() == before


def test_a_highlight_keeps_its_tint_or_its_absence(tmp_path):
    balls = [ef.Object(ef.Sphere(), ef.Phong(0.1, tint)) for tint in ((1, 0.5, 0), 0)]
    ef.export(ef.Group(balls), tmp_path / "a.glb")
    materials = Document(Source(tmp_path / "a.glb")).json["materials"]
    gold, matte = (each["extensions"]["KHR_materials_specular"] for each in materials)
    assert np.divide(gold["specularColorFactor"], gold["specularColorFactor"][0]) == approx(
        (1, 0.5, 0)
    )
    assert (gold["specularFactor"], matte["specularFactor"]) == (1, 0)


def exported(tmp_path, thing, **options):
    ef.export(thing, tmp_path / "a.glb", **options)
    return next(ef.load(tmp_path / "a.glb").shapes_at())[0]


def at_corners(thing):
    """Each parameter of its material, at the corners of its triangles."""
    mesh = thing.shape.mesh
    baker = Baker(mesh.smoothed(0), np.eye(4), np.eye(4), {})
    faces = mesh.smoothed(0).faces
    return {name: baker.at_vertices(v)[faces] for name, v in thing.material.parameters().items()}


UVS = [(0.1, 0.1), (0.9, 0.4), (0.3, 0.85)]
TRIANGLE = ef.Mesh(CORNERS, [(0, 1, 2)], uvs=UVS, uvs2=np.subtract(1, UVS))
LAYERS = {
    "ior": 1.7,
    "specular_color": (2, 1, 0.5),
    "clearcoat": 0.8,
    "clearcoat_roughness": 0.3,
    "sheen": (0.2, 0.4, 0.6),
    "sheen_roughness": 0.25,
    "iridescence": 0.6,
    "iridescence_ior": 1.6,
    "iridescence_thickness": 250,
    "anisotropy": 0.7,
    "anisotropy_rotation": 40,
    "transmission": 0.9,
    "thickness": 0.2,
    "absorption": (90, 3, 0),
}
MAPS = {
    **dict.fromkeys(("clearcoat", "clearcoat_roughness", "sheen", "sheen_roughness"), TEXTURE),
    **dict.fromkeys(("iridescence", "anisotropy", "transmission", "specular_color"), TEXTURE),
    "iridescence_thickness": lambda s: 100 + 500 * TEXTURE.sample(s.uv, color=False).g,
    "thickness": lambda s: 3 * TEXTURE.sample(s.uv2, color=False).b,
    "normal_map": ef.Texture(NOISE, repeat=(3, -1)),
}


@pytest.mark.parametrize("given", [LAYERS, LAYERS | MAPS], ids=["numbers", "maps"])
def test_a_glb_file_keeps_every_layer(tmp_path, given):
    thing = ef.Object(TRIANGLE, ef.Pbr(specular=0.5, **given))
    original, copy = at_corners(thing), at_corners(exported(tmp_path, thing))
    for name, values in original.items():
        assert copy[name] == approx(values, abs=0.012 * np.abs(values).max()), name


def test_a_solids_thickness_is_scaled_with_it(tmp_path):
    thing = ef.Object(ef.Box(5), ef.Pbr(transmission=1, thickness=0.5), scale=3)
    assert exported(tmp_path, thing).material.thickness == approx(1.5)


@pytest.mark.parametrize("sides", ["front", "both"])
def test_a_glb_file_keeps_sides_vertex_alpha_and_tangents(tmp_path, sides):
    colors, tangents = np.c_[np.eye(3), (0.2, 0.6, 1)], [(0, 1, 0, -1)] * 3
    mesh = ef.Mesh(CORNERS, [(0, 1, 2)], uvs=UVS, colors=colors, tangents=tangents)
    thing = ef.Object(mesh, ef.Pbr(normal_map=TEXTURE), sides=sides, rotation=(0, 0, 90))
    copy = exported(tmp_path, thing)
    assert copy.sides == sides
    assert copy.shape.colors[copy.shape.faces[0]] == approx(colors)
    assert copy.shape.tangents == approx(np.array([(-1, 0, 0, -1)] * 3), abs=1e-6)
