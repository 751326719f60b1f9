import unicodedata

import numpy as np
import pytest
from PIL import Image
from pytest import approx

import enfilade as ef
from tests.support.optics import flat_on, light_of
from tests.support.samples import FRONT, model

SQUARE = """mtllib paint pot.mtl
o card
v -1 -1 0
v 1 -1 0
v 1 1 0
v -1 1 0
vt 0 0
vt 1 0
vt 1 1
vt 0 1
usemtl café crème
f 1/1 2/2 3/3 4/4
"""
PAINT = "newmtl café crème\nKd 1 1 0.5\nmap_Kd -s 1 1 -clamp on été.png\n"
TEXELS = np.array([[(255, 0, 0), (0, 255, 0)], [(0, 0, 255), (255, 255, 255)]], np.uint8)


def write(folder, obj=SQUARE, mtl=PAINT, encoding="utf-8", image="été.png"):
    (folder / "card.obj").write_bytes(obj.encode(encoding))
    (folder / "paint pot.mtl").write_bytes(mtl.encode(encoding))
    (folder / image).parent.mkdir(exist_ok=True)
    Image.fromarray(TEXELS).save(folder / image)
    return folder / "card.obj"


def both(change):
    return {"obj": change(SQUARE), "mtl": change(PAINT)}


@pytest.mark.parametrize(
    "saved_as",
    [
        {},
        both(lambda text: text.replace("\n", "\r\n")),
        both(lambda text: text.replace("\n", "\r")),
        both(lambda text: text.replace("\n", "  # note\n\n").replace("\nv ", "\n\tv\t")),
        both(lambda text: text.rstrip()),
        {"encoding": "utf-8-sig"},
        {"encoding": "latin-1", "mtl": PAINT.replace("été", "ete"), "image": "ete.png"},
        {"obj": SQUARE.replace("2/2 ", "2/2 \\\n ")},
        {"obj": SQUARE.replace("1/1 2/2 3/3 4/4", "-4/-4 -3/-3 -2/-2 -1/-1") + "v 9 9 9\n"},
        {"obj": SQUARE.replace("paint pot.mtl", "PAINT POT.MTL")},
        {"obj": SQUARE.replace("\nv ", "\nV ").replace("\nf ", "\nF ").replace("usemtl", "USEMTL")},
        {"obj": SQUARE.replace("café crème", unicodedata.normalize("NFD", "Café Crème"))},
        {"mtl": PAINT.replace("été.png", r"C:\Users\me\ÉTÉ.PNG")},
        {"mtl": PAINT.replace("été.png", r".\maps\été.png"), "image": "maps/été.png"},
        {"mtl": PAINT.replace("été.png", '"été.png"').replace("map_Kd", "MAP_KD")},
        {"image": unicodedata.normalize("NFD", "été.png")},
    ],
)
def test_a_file_as_people_save_it_looks_the_same(tmp_path, saved_as):
    scene = ef.Scene(ef.load(write(tmp_path, **saved_as)), camera=flat_on(), ambient=1)
    assert light_of(scene, 2) == approx(TEXELS / 255 * (1, 1, 0.5), abs=0.01)


def test_a_missing_texture_is_one_warning_and_the_uvs_stay(tmp_path):
    path = write(tmp_path, SQUARE + "o again\nf 1/1 2/2 3/3\n", image="other.png")
    with pytest.warns(ef.ModelWarning, match="card.obj: texture 'été.png' was not found") as caught:
        model = ef.load(path)
    assert len(caught) == 1
    assert all(thing.shape.uvs is not None for thing in model.nodes)
    assert [thing.name for thing in model.nodes] == ["card", "again"]


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("v 1 1 0", "v 1 1", "line 5: 'v' needs three numbers"),
        ("v 1 1 0", "v 1,5 1 0", "line 5: 'v' needs three numbers, got '1,5 1 0'"),
        ("v 1 1 0", "v nan 1 0", "line 5: this vertex is not finite"),
        ("3/3", "7/3", "line 12: there is no vertex 7; the file lists 4"),
        ("3/3", "0/3", "line 12: there is no vertex 0"),
        ("3/3", "-9/3", "line 12: there is no vertex -9"),
        ("3/3", "3/5", "line 12: there is no uv 5"),
        ("3/3", "99999999999/3", "line 12: 'f' needs"),
        (" 3/3 4/4", "", "line 12: 'f' needs three or more corners"),
        ("\nf ", "\nl 99 ", "line .* not there"),
    ],
)
def test_a_broken_file_names_the_line(tmp_path, old, new, message):
    with pytest.raises(ef.FileError, match=f"card.obj.*{message}"):
        ef.load(write(tmp_path, SQUARE.replace(old, new)))


def test_a_broken_material_names_its_own_file(tmp_path):
    with pytest.raises(ef.FileError, match=r"paint pot\.mtl, line 2: Kd needs numbers"):
        ef.load(write(tmp_path, mtl=PAINT.replace("1 1 0.5", "red")))


def test_utf16_is_refused_by_name(tmp_path):
    with pytest.raises(ef.FileError, match="UTF-8"):
        ef.load(write(tmp_path, encoding="utf-16"))


@pytest.mark.parametrize(
    ("lines", "opacity"), [("d 0.25", 0.25), ("Tr 0.25", 0.75), ("Tr 1", 1), ("d 1\nTr 0.5", 1)]
)
def test_opacity_is_read_as_exporters_mean_it(tmp_path, lines, opacity):
    (card,) = ef.load(write(tmp_path, mtl=PAINT + lines)).nodes
    assert card.material.opacity == opacity


@pytest.mark.parametrize(
    ("first", "second", "bend", "is_smooth"),
    [
        ("", "", 20, True),
        ("s off", "", 20, False),
        ("s 1", "s 2", 20, False),
        ("s 1", "s 0", 20, False),
        ("", "", 100, False),
        ("s 7", "", 100, True),
    ],
)
def test_smoothing_groups_decide_which_edges_are_sharp(tmp_path, first, second, bend, is_smooth):
    x, z = np.cos(np.radians(bend)), np.sin(np.radians(bend))
    text = f"v 0 0 0\nv 0 1 0\nv -1 0 0\nv {x} 0 {z}\n{first}\nf 1 2 3\n{second}\nf 2 1 4\n"
    (tmp_path / "a.obj").write_text(text)
    mesh = next(ef.load(tmp_path / "a.obj").shapes_at())[0].shape
    assert len(mesh.vertices) == (4 if is_smooth else 6)


def test_a_height_map_tilts_the_normal_away_from_its_slope(tmp_path):
    rows, columns = np.mgrid[:64, :64]
    Image.fromarray((2 * columns + 63 - rows).astype(np.uint8)).save(tmp_path / "hills.png")
    model(tmp_path / "a.obj")
    (tmp_path / "a.mtl").write_text("newmtl a\nbump -bm 50 hills.png")
    scene = ef.Scene(ef.load(tmp_path / "a.obj"), camera=FRONT)
    normal = ef.render(scene, (33, 33), show="normal").linear[16, 16]
    assert -normal[:2] / normal[2] == approx(np.array([128, 64]) / 255 * 0.5, abs=0.01)


def test_lines_and_curves_that_are_not_drawn_are_named(tmp_path):
    (tmp_path / "a.obj").write_text("v 0 0 0\nv 1 0 0\nv 0 1 0\nf 1 2 3\nl 1 2\ncurv 0 1 1 2")
    with pytest.warns(ef.ModelWarning, match="lines.*curves"):
        ef.load(tmp_path / "a.obj")
