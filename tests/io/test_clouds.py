"""Points, lines and splats: in files, in the studio, and on their way out again."""

import numpy as np
import pytest
import trimesh
from pytest import approx
from scipy.spatial import KDTree

import enfilade as ef
from enfilade.arrays import transformed, unit
from enfilade.collection.exhibits import finite
from enfilade.io import clouds
from enfilade.scene.color import encoded_srgb
from enfilade.scene.nodes import has_billboards
from tests.support import gltf_files
from tests.support.gltf_files import SQUARE

RNG = np.random.default_rng(0)
GLOBE = unit(RNG.normal(size=(4000, 3)))
SURVEYED = np.array([512_000.0, 5_403_000, 310])


def ply(folder, vertices, rest="", **columns):
    columns = dict(zip("xyz", np.transpose(vertices), strict=True)) | columns
    table = np.rec.fromarrays(list(columns.values()), [(name, "<f8") for name in columns])
    header = f"ply\nformat binary_little_endian 1.0\n{rest}element vertex {len(table)}\n"
    header += "".join(f"property double {name}\n" for name in columns) + "end_header\n"
    (folder / "scan.ply").write_bytes(header.encode() + table.tobytes())
    return folder / "scan.ply"


def parts(model):
    """For each kind of shape in it: the object, and the ends of its balls or tubes in the model."""
    return {
        type(thing.shape): (thing, transformed(matrix, thing.shape.data.arrays[0]))
        for thing, matrix, _ in model.shapes_at()
        if isinstance(thing.shape, ef.Points | ef.Lines)
    }


SKETCHES = {
    "ply": "ply\nformat ascii 1.0\nelement vertex 4\n"
    + "".join(f"property float {axis}\n" for axis in "xyz")
    + "".join(f"property uchar {channel}\n" for channel in ("red", "green", "blue"))
    + "element edge 2\nproperty int vertex1\nproperty int vertex2\nend_header\n"
    + "-1 -1 0 255 0 0\n1 -1 0 0 128 0\n1 1 0 0 0 255\n-1 1 0 9 9 200\n0 1\n1 2\n",
    "obj": "v -1 -1 0 255 0 0\nv 1 -1 0 0 128 0\nv 1 1 0 0 0 255\nL 1/1 2/1 -1\n"
    + "v -1 1 0 9 9 200\np -1 # the last\n",
    "off": "COFF\n4 3 0\n-1 -1 0 255 0 0\n1 -1 0 0 128 0\n1 1 0 0 0 255\n-1 1 0 9 9 200\n"
    + "2 0 1\n2 1 2\n1 3\n",
}


@pytest.mark.parametrize("newline", ["\n", "\r\n"])
@pytest.mark.parametrize("suffix", SKETCHES)
def test_lines_and_points_have_their_places_and_colours(suffix, newline, tmp_path):
    (path := tmp_path / f"a.{suffix}").write_text(SKETCHES[suffix], "utf-8-sig", newline=newline)
    found = parts(ef.load(path))
    (lines, ends), (dots, centers) = found[ef.Lines], found[ef.Points]
    assert ends == approx(SQUARE[[(0, 1), (1, 2)]])
    assert encoded_srgb(lines.shape.colors)[1].tolist() == [[0, 128, 0], [0, 0, 255]]
    assert centers == approx(SQUARE[3:])
    assert encoded_srgb(dots.shape.colors).tolist() == [[9, 9, 200]]
    assert 0.002 < lines.shape.radius < dots.shape.radius < 0.1

    gold = ef.Pbr("gold")
    for thing, _ in parts(ef.load(path, gold)).values():
        assert (thing.material, thing.shape.colors) == (gold, None)


@pytest.mark.parametrize(
    ("suffix", "old", "new", "message"),
    [
        ("ply", "\n1 2\n", "\n1 4\n", "edge 1: there is no vertex 4"),
        ("ply", "0 128 0\n", "0 128\n", "line 15"),
        ("ply", "float x", "uint packed_position", "compressed"),
        ("obj", "p -1", "p 5", "line 6: .* lists 4"),
        ("obj", "p -1", "p 0", "line 6"),
        ("obj", "2/1 -1", "two", "line 4: 'l' needs"),
        ("obj", "v -1 1 0", "v nan 1 0", "none of its points is finite"),
    ],
)
def test_a_broken_sketch_names_the_place(suffix, old, new, message, tmp_path):
    (path := tmp_path / f"a.{suffix}").write_text(SKETCHES[suffix].replace(old, new))
    with pytest.raises(ef.FileError, match=message):
        ef.load(path)


@pytest.mark.parametrize("header", ["", "OFF\n4 0 0\n"])
def test_vertices_alone_are_a_cloud(header, tmp_path):
    rows = "".join(f"{'' if header else 'v '}{x} {y} {z}\n" for x, y, z in SQUARE)
    (path := tmp_path / ("a.off" if header else "a.obj")).write_text(header + rows)
    assert parts(ef.load(path))[ef.Points][1] == approx(SQUARE)


def test_lines_come_with_a_mesh_and_in_their_material(tmp_path):
    (tmp_path / "a.mtl").write_text("newmtl ink\nKd 0 0 1\n")
    (tmp_path / "a.obj").write_text(f"mtllib a.mtl\nusemtl ink\n{SKETCHES['obj']}f 1 2 3\n")
    model = ef.load(tmp_path / "a.obj")
    assert {type(each.shape) for each in model.nodes} == {ef.Mesh, ef.Lines, ef.Points}
    assert parts(model)[ef.Lines][0].material.color == (0, 0, 1)


@pytest.mark.parametrize(
    ("mode", "used"),
    [
        (0, [3, 0, 1, 2]),
        (1, [(3, 0), (1, 2)]),
        (2, [(3, 0), (0, 1), (1, 2), (2, 3)]),
        (3, [(3, 0), (0, 1), (1, 2)]),
    ],
)
def test_the_modes_of_gltf_are_as_thick_in_any_unit(mode, used, tmp_path):
    colors, radii = np.eye(4, 3, dtype="<f4"), []
    for scale in (1, 1000):
        document = gltf_files.card()
        attributes = {"POSITION": SQUARE / scale, "COLOR_0": colors}
        primitive = {"attributes": {k: gltf_files.add(document, v) for k, v in attributes.items()}}
        primitive["indices"] = gltf_files.add(document, np.array([3, 0, 1, 2], "<u2"))
        document["meshes"][0]["primitives"] = [primitive | {"mode": mode, "material": 0}]
        document["materials"] = [{"pbrMetallicRoughness": {"baseColorFactor": [0.5, 1, 1, 1]}}]
        document["nodes"][0]["scale"] = [scale] * 3
        ((thing, ends),) = parts(gltf_files.load(tmp_path, document)).values()
        assert ends == approx(SQUARE[np.array(used)])
        assert thing.shape.colors == approx(colors[np.array(used)])
        assert (thing.material.color, thing.material.metallic) == ((0.5, 1, 1), 0)
        radii.append(thing.shape.radius * scale)
    assert radii[0] == approx(radii[1])


def test_a_cloud_that_draco_has_compressed(tmp_path):
    import DracoPy

    data = DracoPy.encode(GLOBE.astype("f4"), preserve_order=True)
    document = gltf_files.card()
    view = gltf_files.add(document, np.frombuffer(data, "u1"))
    document["accessors"][view] = {"componentType": 5126, "count": len(GLOBE), "type": "VEC3"}
    draco = {"KHR_draco_mesh_compression": {"bufferView": view, "attributes": {"POSITION": 0}}}
    primitive = {"attributes": {"POSITION": view}, "mode": 0, "extensions": draco}
    document["meshes"][0]["primitives"] = [primitive]
    assert parts(gltf_files.load(tmp_path, document))[ef.Points][1] == approx(GLOBE, abs=1e-3)


def test_the_clouds_and_paths_of_trimesh():
    cloud = trimesh.PointCloud(SQUARE, colors=[(255, 128, 0)] * 4)
    path = trimesh.path.Path3D([trimesh.path.entities.Line([0, 1, 2])], SQUARE, process=False)
    scene = trimesh.Scene([path])
    scene.add_geometry(cloud, transform=trimesh.transformations.translation_matrix((0, 0, 5)))
    found = parts(ef.load(scene))
    assert found[ef.Points][1] == approx(SQUARE + (0, 0, 5))
    assert encoded_srgb(found[ef.Points][0].shape.colors)[0].tolist() == [255, 128, 0]
    assert found[ef.Lines][1] == approx(SQUARE[[(0, 1), (1, 2)]])
    assert list(parts(ef.load(cloud))) == [ef.Points]


@pytest.mark.parametrize("kind", ["random", "grid", "scan lines", "many"])
def test_balls_just_close_the_surface(kind):
    if kind in ("grid", "scan lines"):
        steps = (70, 70) if kind == "grid" else (140, 35)
        flat = np.dstack(np.meshgrid(*(np.linspace(0, 1, n) for n in steps))).reshape(-1, 2)
    else:
        flat = np.random.default_rng(1).random((300_000 if kind == "many" else 5000, 2))
    radius = clouds.covering_radius(np.pad(flat, ((0, 0), (0, 1))))
    gaps, _ = KDTree(flat).query(np.random.default_rng(2).uniform(0.1, 0.9, (2000, 2)))
    assert (gaps < radius).mean() > 0.99
    assert (gaps < radius / 2).mean() < 0.95


def test_the_radius_is_not_swayed_by_strays_repeats_misses_or_a_far_origin(tmp_path):
    clean = parts(ef.load(ply(tmp_path, GLOBE)))[ef.Points][0].shape.radius
    dirty = [GLOBE.repeat(6, axis=0), GLOBE[:40] * 1e4, np.zeros((9000, 3)), [(np.nan,) * 3]]
    thing, centers = parts(ef.load(ply(tmp_path, np.vstack(dirty) + SURVEYED)))[ef.Points]
    assert thing.shape.radius == approx(clouds.covering_radius(GLOBE), 0.03)
    assert thing.shape.radius == approx(clean, 0.25)
    assert centers[:24_000:6] - SURVEYED == approx(GLOBE, abs=1e-6)


def test_a_cloud_that_fills_a_volume_can_be_seen_into():
    cube = np.random.default_rng(1).random((8000, 3))
    assert len(cube) * 4 / 3 * np.pi * clouds.covering_radius(cube) ** 3 < 0.3


def test_more_points_than_can_be_drawn_are_thinned(tmp_path, monkeypatch):
    monkeypatch.setattr(clouds, "MAX_POINTS", 1000)
    with pytest.warns(ef.ModelWarning, match="only 1,000 of its 4,000 points"):
        centers = parts(ef.load(ply(tmp_path, GLOBE[np.argsort(GLOBE[:, 0])])))[ef.Points][1]
    assert (len(centers), centers[:, 0].mean()) == (1000, approx(0, abs=0.06))


@pytest.mark.parametrize("comment", ["", "comment Vertical Axis: z\n"])
def test_splats_show_as_upright_coloured_points_and_say_so(comment, tmp_path):
    ones, is_faint = np.ones(len(GLOBE)), np.arange(len(GLOBE)) % 4 == 0
    harmonics = {
        f"f_dc_{n}": ones * (level / 255 - 0.5) / 0.28209479
        for n, level in enumerate((255, 128, 30))
    }
    scales = {f"scale_{n}": ones * np.log(size) for n, size in enumerate((0.1, 1e-4, 0.1))}
    scales["scale_0"][1] = 20
    path = ply(tmp_path, GLOBE, comment, **harmonics, **scales, opacity=np.where(is_faint, -6, 0))
    with pytest.warns(ef.ModelWarning, match="Gaussian splats are shown as coloured points"):
        model = ef.load(path)
    thing, centers = parts(model)[ef.Points]
    assert centers == approx(GLOBE[~is_faint] * (1 if comment else (1, -1, -1)))
    assert model.up == ("z" if comment else "y")
    assert encoded_srgb(thing.shape.colors[0]).tolist() == [255, 128, 30]
    assert thing.shape.radius[1:] == approx(0.1)  # half opaque, it hides as much as such a ball
    assert thing.shape.radius[0] < 0.3


@pytest.mark.slow
def test_the_studio_stands_a_survey_up_and_frames_it_without_its_strays(tmp_path):
    hill = np.vstack([GLOBE * (50, 50, 10), GLOBE[:5] * 1e4]) + SURVEYED
    with pytest.warns(ef.ModelWarning, match=r"stray points.*\(5\)"):
        scene = ef.studio(ef.load(ply(tmp_path, hill)))
    assert scene.nodes[0].bounds.size == approx((100, 20, 100), abs=12)
    red, _, blue = ef.render(scene, (64, 48), samples=1).pixels.astype(int).transpose(2, 0, 1)
    assert 0.15 < (red > blue + 30).mean() < 0.6


def test_a_scene_on_a_plinth_keeps_its_labels():
    nodes = [ef.Group(ef.Label("a", (1, 0, 0)), position=(0, 5, 0)), ef.Object(ef.Plane())]
    assert has_billboards([finite(nodes)])
    assert finite(nodes).bounds.center == approx((1, 5, 0), abs=0.01)


@pytest.mark.parametrize("suffix", ["glb", "stl"])
@pytest.mark.parametrize(
    ("make", "volume"),
    [
        (lambda: ef.Points(SQUARE, 0.5), 4 * np.pi / 6),
        (lambda: ef.Lines([(0, 0, 0), (0, 3, 4)], 0.5), 5 * np.pi / 4 + np.pi / 6),
        (lambda: ef.Instances(ef.Object(ef.Sphere()), SQUARE), 4 * np.pi / 6),
        (
            lambda: ef.Isosurface(np.linalg.norm(np.indices((41,) * 3) - 20, axis=0), 10, 2),
            np.pi / 6,
        ),
    ],
    ids=["points", "lines", "instances", "isosurface"],
)
def test_data_are_exported_as_solids(make, volume, suffix, tmp_path):
    ef.export(make(), path := tmp_path / f"a.{suffix}")
    assert trimesh.load(path, force="mesh").volume == approx(volume, 0.02)


@pytest.mark.parametrize("shape", [ef.Points, ef.Lines])
def test_very_many_are_exported_as_gltfs_own_and_come_back(shape, tmp_path):
    places = np.random.default_rng(1).random((25_000, *[2] * (shape is ef.Lines), 3))
    thing = ef.Object(shape(places, colors=places), ef.Diffuse(0.5), position=SURVEYED)
    with pytest.warns(ef.ModelWarning, match="labels.*thickness"):
        ef.export(ef.Group(thing, ef.Label("a")), tmp_path / "a.glb")
    back, ends = parts(ef.load(tmp_path / "a.glb"))[shape]
    assert np.abs(ends - SURVEYED - places).max() < 1e-6
    assert np.abs(back.shape.colors - places / 2).max() < 1e-6


def test_a_series_is_exported_as_it_is_at_a_time(tmp_path):
    ground = ef.Heightfield(ef.Series(np.arange(3.0)[:, None, None] * np.eye(2), fps=1))
    ef.export(ground, tmp_path / "a.glb", time=2)
    assert ef.load(tmp_path / "a.glb").bounds.size == approx((1, 2, 1))
