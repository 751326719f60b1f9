"""A folder as a museum."""

import pickle
import unicodedata

import numpy as np
import pytest
from PIL import Image
from pytest import approx
from skimage import data

import enfilade as ef
from enfilade.collection.exhibits import PLINTH, model_on_plinth
from enfilade.collection.manifest import Label
from enfilade.scene.nodes import leaves
from tests.support.samples import placards

TRIANGLE = "v 0 0 0\nv 500 0 0\nv 0 900 0\nvt 0 0\nf 1/1 2/1 3/1\n"
BALL = "import enfilade as ef\nscene = ef.Scene(ef.Object(ef.Plane()), ef.Object(ef.Sphere(40)))\n"


@pytest.fixture
def folder(tmp_path):
    def with_files(**files):
        for name, text in files.items():
            path = tmp_path / "my work" / name
            path.parent.mkdir(parents=True, exist_ok=True)
            if text is None:
                Image.new("RGB", (8, 4), "red").save(path)
            else:
                path.write_bytes(text.encode())
        return tmp_path / "my work"

    return lambda files: with_files(**files)


def titles(museum):
    return {room.name: sorted(each.title for each in placards(room)) for room in museum.rooms}


def test_subfolders_are_rooms_and_more_come_as_they_fill(folder):
    files = {f"studies/part_{n}.OBJ": TRIANGLE for n in range(1, 11)} | {
        "a-view.PNG": None,
        ".hidden/b.png": None,
    }
    museum = ef.open_scene(folder(files))
    parts = [f"Part {n}" for n in range(1, 11)]
    assert titles(museum) == {
        "My work": ["A view"],
        "Studies": parts[:5],
        "Studies 2": sorted(parts[5:]),
    }
    model = next(
        leaf for leaf in museum.rooms[1].nodes[0].nodes[0].nodes if isinstance(leaf, ef.Group)
    )
    assert (model.bounds.low[1], model.bounds.size[1]) == approx((0.92, 1.35), abs=0.01)


def test_a_models_textures_are_not_hung(folder):
    files = {
        "a.obj": "mtllib a.mtl\nusemtl m\n" + TRIANGLE,
        "a.mtl": "newmtl m\nmap_Kd Skin.png\nbump my hills.png",
    }
    pictures = dict.fromkeys(
        ["skin.png", "my hills.png", "kin.png", "textures/spare.png", "a_normal.png"]
    )
    with pytest.warns(ef.ModelWarning, match="a_normal.png, textures/spare.png. It seems"):
        assert titles(ef.open_scene(folder(files | pictures))) == {"My work": ["A", "Kin"]}


def test_a_photograph_hangs_upright(folder):
    exif = Image.Exif()
    exif[0x0112] = 6  # it is to be turned clockwise
    image = Image.new("RGB", (80, 40), "blue")
    image.paste("red", (0, 0, 40, 40))
    image.save(folder({"notes.txt": ""}) / "photo.jpg", exif=exif)
    things = (leaf for leaf, _ in leaves(ef.open_scene(folder({})).rooms[0].nodes))
    things = (thing for thing in things if isinstance(thing, ef.Object))
    (sheet,) = (t for t in things if isinstance(getattr(t.material, "color", 0), ef.Texture))
    assert sheet.shape.size == approx((0.8, 1.6))
    assert sheet.material.color.pixels[[5, 75], 20, :3].argmax(axis=1).tolist() == [0, 2]


def test_the_manifest_labels_orders_and_paints_however_it_was_typed(folder):
    name = unicodedata.normalize("NFD", "été.obj")
    toml = """\ufefftitle = "Œuvre"
        order = ["Z"]
        rooms.z = {walls = "red", title = "First"}
        [exhibits.'Z\\ÉTÉ.obj']
        title = "Summer"
        credit = "Me"
        [exhibits."z/b.png"]
        hidden = true""".replace("\n", "\r\n")
    museum = ef.open_scene(
        folder({"Museum.toml": toml, "a/a.png": None, f"z/{name}": TRIANGLE, "z/b.png": None})
    )
    assert [room.name for room in museum.rooms] == ["Œuvre", "First", "A"]
    assert museum.rooms[1].walls == (1, 0, 0)
    assert [(each.title, each.credit) for each in placards(museum.rooms[1])] == [("Summer", "Me")]


@pytest.mark.parametrize(
    ("toml", "words"),
    [
        ("titel = 'x'", "museum.toml: It has no key 'titel'. Did you mean 'title'"),
        ("[exhibits.'a.png']\ncaptoin = ''", "a.png.*Did you mean 'caption'"),
        ("[exhibits.a.png]", "needs quotes"),
        ("title = 3", "title must be text"),
        ("walls = 'rde'", "walls"),
        ("\ntitle = ", "line 2|end of document"),
    ],
)
def test_a_mistake_in_the_manifest_is_named(folder, toml, words):
    with pytest.raises(ef.FileError, match=words):
        ef.open_scene(folder({"museum.toml": toml, "a.png": None}))


def test_a_broken_file_costs_only_itself(folder):
    files = {"good.obj": TRIANGLE, "bad.obj": "f 1 2 3", "bad.png": "no", "bad.py": "1 / 0"}
    with pytest.warns(ef.ModelWarning) as caught:
        museum = ef.open_scene(folder(files | {"museum.toml": "order = ['bad.py', 'godo.obj']"}))
    assert titles(museum) == {"My work": ["Good"]}
    said = "\n".join(str(warning.message) for warning in caught)
    assert all(
        words in said for words in ("bad.obj", "bad.png", "bad.py, line 1", "mean 'good.obj'")
    )


def test_a_program_runs_only_if_it_is_listed(folder, tmp_path):
    files = {"trap.py": f"open({str(tmp_path / 'ran')!r}, 'w')", "ball.py": BALL}
    with pytest.raises(ef.FileError, match="list them in"):
        ef.open_scene(folder(files))
    files["light.py"] = "from enfilade.museum.prism import scene"
    files["room.py"] = "import enfilade as ef\nscene = ef.Room()"
    museum = ef.open_scene(
        folder(files | {"museum.toml": "order = ['ball.py', 'light.py', 'room.py']"})
    )
    assert titles(museum) == {"My work": ["Ball", "Light"], "Room": []}
    assert not (tmp_path / "ran").exists()


@pytest.mark.filterwarnings("ignore::enfilade.ModelWarning")
@pytest.mark.slow
def test_the_sample_models_all_get_a_plinth_and_no_texture_is_hung(models):
    museum = ef.open_scene(models)
    shown = {each.file for room in museum.rooms for each in placards(room)}
    assert shown == {
        p.name
        for p in models.rglob("*")
        if p.suffix.lower() in (".obj", ".glb", ".gltf", ".stl", ".ply")
    }
    assert 0.2 < np.median(ef.render(museum, (64, 36), renderer="live").linear) < 0.6


@pytest.mark.parametrize("table", ["rooms", "exhibits"])
def test_a_hidden_folder_is_left_out_whole(folder, table):
    files = {"map.png": None, "Private/a.png": None, "Private/deeper/b.png": None}
    top = folder(files | {"museum.toml": f"[{table}.private]\nhidden = true"})
    assert titles(ef.open_scene(top)) == {"My work": ["Map"]}
    (top / "museum.toml").write_text(f"[{table}.privat]\nhidden = true")
    with pytest.raises(ef.FileError, match=r"hides 'privat'.*Did you mean 'private'"):
        ef.open_scene(top)


def test_a_series_of_pictures_hangs_from_left_to_right(folder):
    top = folder({f"boat {n}.png": None for n in (1, 2, 10, 11)} | {"phone.HEIC": "?"})
    with pytest.warns(ef.ModelWarning, match="phone.HEIC"):
        (room,) = ef.open_scene(top).rooms
    hung = {card.title: node.bounds.center for node in room.nodes for card in placards(node)}
    bearings = [np.arctan2(hung[f"Boat {n}"][0], -hung[f"Boat {n}"][2]) for n in (1, 2, 10, 11)]
    assert bearings == sorted(bearings)


def test_a_gallery_keeps_its_photographs_compressed_and_faithful(tmp_path):
    photograph = data.astronaut().repeat(2, 0).repeat(2, 1)
    Image.fromarray(photograph).save(tmp_path / "a.png")
    museum = ef.open_scene(tmp_path)
    assert len(pickle.dumps(museum)) < photograph.nbytes / 4
    things = (leaf for leaf, _ in leaves(museum.rooms[0].nodes) if isinstance(leaf, ef.Object))
    paints = (getattr(thing.material, "color", 0) for thing in things)
    (hung,) = (paint for paint in paints if isinstance(paint, ef.Texture))
    assert np.abs(hung.pixels[..., :3] - photograph.astype(int)).mean() < 2


def test_a_models_lamp_is_left_out_and_its_clip_stays_on_the_plinth():
    walker = ef.Group(ef.Object(ef.Box(2)), position=(40 * (ef.time % 30), 0, 0), duration=30)
    plinth = model_on_plinth(ef.Group(walker, ef.SunLight()), Label(title="A"), "a.glb", 0)
    assert all(isinstance(leaf, ef.Object) for leaf, _ in leaves([plinth]))
    for seconds in (0, 11.1, 29.9, 47):
        points = plinth.triangles(seconds).reshape(-1, 3)
        on_top = points[points[:, 1] > PLINTH[1] + 0.001]
        assert on_top[:, 0].min() == pytest.approx(-0.65, abs=0.01)
        assert on_top[:, 0].max() == pytest.approx(0.65, abs=0.01)
