"""3MF files, as the specification has them and as slicers write them."""

import json
import zipfile

import numpy as np
import pytest
from pytest import approx

import enfilade as ef
from tests.support.interchange import BLUE, GREEN, RED, archive, box, objects, quarters, value_at

MAIN = "3D/3dmodel.model"
CORNERS = "".join(f'<vertex x="{x}" y="{y}" z="0"/>' for x, y in ((0, 0), (4, 0), (4, 4), (0, 4)))


def square(number=1, own="", first="", second=""):
    """Four units a side. Its first triangle is below the diagonal."""
    faces = f'<triangle v1="0" v2="1" v3="2" {first}/><triangle v1="0" v2="2" v3="3" {second}/>'
    mesh = f"<mesh><vertices>{CORNERS}</vertices><triangles>{faces}</triangles></mesh>"
    return f'<object id="{number}" {own}>{mesh}</object>'


def assembly(number, *components):
    parts = "".join(f"<component {each}/>" for each in components)
    return f'<object id="{number}"><components>{parts}</components></object>'


def part(resources, item='objectid="1"', unit="meter"):
    build = f"<build><item {item}/></build>"
    return f'<model unit="{unit}"><resources>{resources}</resources>{build}</model>'


def load(tmp_path, main, **others):
    members = {MAIN: main} | {name.replace("__", "/"): text for name, text in others.items()}
    return ef.load(archive(tmp_path / "a.3mf", members))


def test_components_of_other_parts_are_placed_in_metres(tmp_path):
    use = 'p:path="/3D/Objects/A%20b.model" objectid="1" transform="1 0 0 0 1 0 0 0 1 {} 0 0"'
    stood_up = 'objectid="1" transform="1 0 0 0 0 1 0 -1 0 0 5 0"'
    link = '<Relationship Target="/3D/main.model" Type="http://example.com/3dmodel"/>'
    members = {
        "_rels/.rels": f"<Relationships>{link}</Relationships>",
        "3D/main.model": part(assembly(1, use.format(0), use.format(6)), stood_up, "inch"),
        "3D/Objects/a b.model": part(square()),
    }
    model = ef.load(archive(tmp_path / "a.3mf", members))
    assert box(model) == approx(np.array([(0, 5, 0), (10, 5, 4)]) * 0.0254)
    assert model.up == "z"
    assert [len(objects(model)), len({thing.shape for thing in objects(model)})] == [2, 1]


def test_materials_colour_groups_and_textures(tmp_path):
    uvs = "".join(f'<m:tex2coord u="{u}" v="{v}"/>' for u, v in ((0, 0), (1, 1), (0, 1)))
    groups = f"""
        <basematerials id="5"><base displaycolor="#000000"/><base displaycolor="#808080FF"/>
        </basematerials>
        <m:colorgroup id="6"><m:color color="#FF0000"/><m:color color="#0000ff"/></m:colorgroup>
        <m:texture2d id="7" path="/3D/a.png"/>
        <m:texture2dgroup id="8" texid="7">{uvs}</m:texture2dgroup>"""
    plain = square(own='pid="5" pindex="1"', second='pid="6" p1="0" p2="0" p3="1"')
    model = load(tmp_path, part(groups + plain))
    assert value_at(model, (3, 1, 0)) == approx([0.2159] * 3, abs=1e-4)
    assert value_at(model, (1, 3, 0)) == approx((0.5, 0, 0.5))
    textured = square(second='pid="8" p1="0" p2="1" p3="2"')
    model = load(tmp_path, part(groups + textured), **{"3D__a.png": quarters()})
    assert value_at(model, (1, 3, 0)) == approx(RED)


def test_a_prusa_project_has_its_filaments_and_no_modifiers(tmp_path):
    volume = '<volume firstid="{0}" lastid="{0}"><metadata key="{1}" value="{2}"/></volume>'
    volumes = volume.format(0, "extruder", 2) + volume.format(1, "volume_type", "SupportBlocker")
    settings = {
        "Metadata__Slic3r_PE_model.config": f'<config><object id="1">{volumes}</object></config>',
        "Metadata__Slic3r_PE.config": '; extruder_colour = #FF0000;""\n'
        "; filament_colour = #FFFFFF;#00FF00\n",
    }
    model = load(tmp_path, part(square()), **settings)
    assert len(model.triangles()) == 1
    assert value_at(model, (3, 1, 0)) == approx(GREEN)


def test_a_bambu_project_has_its_parts_and_its_painting(tmp_path):
    parts = '<part id="1" subtype="normal_part"/><part id="2" subtype="modifier_part"/>'
    own = f'<object id="3"><metadata key="extruder" value="2"/>{parts}</object>'
    settings = {
        "Metadata__model_settings.config": f"<config>{own}</config>",
        "Metadata__project_settings.config": json.dumps(
            {"filament_colour": ["#FF0000", "#00FF00", "#0000FF"]}
        ),
    }
    # The first triangle is cut in four: filaments 1 and 3 at its first two corners, and no paint.
    painted = square(first='paint_color="40C003"', second='paint_color="4"')
    resources = painted + square(2) + assembly(3, 'objectid="1"', 'objectid="2"')
    model = load(tmp_path, part(resources, 'objectid="3"'), **settings)
    assert len(model.triangles()) == 5
    points = [(1, 0.5, 0), (3.8, 0.2, 0), (3.8, 3, 0), (2.5, 1.5, 0), (1, 3, 0)]
    colors = [value_at(model, point) for point in points]
    assert np.array(colors) == approx(np.array([RED, BLUE, GREEN, GREEN, RED]))


def doubling(first):
    uses = ([f'objectid="{n - 1}"'] * 2 for n in range(2, 61))
    return part(
        first + "".join(assembly(n, *use) for n, use in enumerate(uses, 2)), 'objectid="60"'
    )


LAUGHS = '<!DOCTYPE model [<!ENTITY a "aaaa"><!ENTITY b "&a;&a;&a;&a;">]>'
DAMAGED = {
    "contains itself": part(assembly(1, 'objectid="2"') + assembly(2, 'objectid="1"')),
    "100,000 objects": doubling(square()),
    "no triangles": doubling(assembly(1)),
    "line 1: it declares an XML entity": LAUGHS + part(square(own='name="&b;"')),
    "not valid XML": part(square())[:-30],
    "no vertex 9": part(square().replace('v3="3"', 'v3="9"')),
    "vertex 0 is not finite": part(square().replace('x="0"', 'x="nan"')),
    "resource 7, which is not there": part(square(), 'objectid="7"'),
    "12 numbers": part(square(), 'objectid="1" transform="1 0"'),
    "not in the archive": part("", 'objectid="1" p:path="/../../b.model"'),
    "nested 200 deep": "<a>" * 300,
    "would unpack to 40 MB": " " * (40 << 20),
}


@pytest.mark.parametrize("message", DAMAGED)
def test_a_damaged_or_hostile_file_is_refused(tmp_path, message):
    with pytest.raises(ef.FileError, match=f"a.3mf.*{message}"):
        load(tmp_path, DAMAGED[message])


@pytest.mark.parametrize("name", ["../a", "/a", "b/../../a", "..\\a", "C:\\a"])
def test_an_archive_may_not_name_a_path_outside_itself(tmp_path, name):
    with pytest.raises(ef.FileError, match="outside the archive"):
        load(tmp_path, part(square()), **{name: ""})


@pytest.mark.parametrize("compression", [zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED])
def test_any_damaged_byte_gives_a_model_or_a_file_error(tmp_path, compression):
    path = archive(tmp_path / "a.3mf", {MAIN: part(square())}, compression)
    whole, refused = path.read_bytes(), 0
    for place in range(len(whole)):
        path.write_bytes(whole[:place] + bytes([whole[place] ^ 0xA5]) + whole[place + 1 :])
        try:
            assert len(ef.load(path).triangles()) == 2
        except ef.FileError:
            refused += 1
    assert refused > len(whole) / 2
