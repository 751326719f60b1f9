"""COLLADA files."""

import numpy as np
import pytest
from pytest import approx

import enfilade as ef
from tests.support.interchange import GREEN, box, objects, quarters, value_at
from tests.support.samples import write

IDENTITY = "1 0 0 0 0 1 0 0 0 0 1 0 0 0 0 1"


def source(name, numbers, *parameters, kind="float"):
    named = "".join(f'<param name="{each}"/>' for each in parameters)
    accessor = f"<technique_common><accessor>{named}</accessor></technique_common>"
    return f'<source id="{name}"><{kind}_array>{numbers}</{kind}_array>{accessor}</source>'


def inputs(**sources):
    return "".join(
        f'<input semantic="{semantic}" source="#{name}" offset="{offset}"/>'
        for offset, (semantic, name) in enumerate(sources.items())
    )


SQUARE = f"""<library_geometries><geometry id="square"><mesh>
    {source("xyz", "0 0 0 1,0 0 0 1 1 0 0 1 0", *"XYZ")}{source("uv", "0 0 1 0 1 1 0 1", *"ST")}
    <vertices id="points">{inputs(POSITION="xyz")}</vertices>
    <polylist material="skin">{inputs(VERTEX="points", TEXCOORD="uv")}
        <vcount>4</vcount><p>0 0 1 1 2 2 3 3</p></polylist>
</mesh></geometry></library_geometries>"""
PAINT = """<library_images><image id="picture"><init_from>maps/a%20b.png</init_from></image>
</library_images>
<library_effects><effect id="effect"><profile_COMMON><technique><lambert>
    <diffuse><texture texture="picture" texcoord="UV"/></diffuse>
    <transparent opaque="RGB_ZERO"><color>1 1 1 1</color></transparent>
    <transparency><float>0.25</float></transparency>
</lambert></technique></profile_COMMON></effect></library_effects>
<library_materials><material id="paint"><instance_effect url="#effect"/></material>
</library_materials>"""
BARE = '<instance_geometry url="#square"/>'
PAINTED = """<instance_geometry url="#square"><bind_material><technique_common>
    <instance_material symbol="skin" target="#paint"/></technique_common></bind_material>
</instance_geometry>"""


def document(nodes, *libraries):
    scenes = f"<library_visual_scenes><visual_scene>{nodes}</visual_scene></library_visual_scenes>"
    namespace = "http://www.collada.org/2005/11/COLLADASchema"
    return f'<COLLADA xmlns="{namespace}">{"".join(libraries)}{SQUARE}{scenes}</COLLADA>'


def load(tmp_path, *parts):
    return ef.load(write(tmp_path / "a.dae", document(*parts)))


def test_units_axes_transforms_instances_and_textures(tmp_path):
    write(tmp_path / "Maps/a b.png", quarters())
    asset = '<asset><unit meter="0.5"/><up_axis>Z_UP</up_axis></asset>'
    sheet = f'<node id="sheet"><rotate>1 0 0 90</rotate><scale>2 4 1</scale>{PAINTED}</node>'
    copy = '<node><translate>0 6 0</translate><instance_node url="#sheet"/></node>'
    model = load(tmp_path, copy + sheet, asset, PAINT)
    assert box(model) == approx(np.array([(0, 0, -3), (1, 2, 0)]))
    assert len({thing.shape for thing in objects(model)}) == 1
    assert value_at(model, (0.75, 1.5, -3)) == approx(GREEN)
    assert value_at(model, (0.75, 1.5, 0), "opacity") == approx([0.75])


def test_a_missing_texture_leaves_grey(tmp_path):
    with pytest.warns(ef.ModelWarning, match="'maps/a b.png' was not found"):
        model = load(tmp_path, f"<node>{PAINTED}</node>", PAINT)
    assert value_at(model, (0.5, 0.2, 0)) == approx([0.4] * 3)


def test_a_joint_that_turns_once_carries_its_skin_round(tmp_path):
    skin = f"""<library_controllers><controller id="rig"><skin source="#square">
        {source("names", "arm", "JOINT", kind="Name")}{source("binds", IDENTITY, "TRANSFORM")}
        {source("weights", "1", "WEIGHT")}
        <joints>{inputs(JOINT="names", INV_BIND_MATRIX="binds")}</joints>
        <vertex_weights>{inputs(JOINT="names", WEIGHT="weights")}
            <vcount>1 1 1 1</vcount><v>{"0 " * 8}</v></vertex_weights>
    </skin></controller></library_controllers>"""
    turn = f"""<library_animations><animation>
        {source("times", "0 4", "TIME")}{source("angles", "0 360", "ANGLE")}
        <sampler id="keys">{inputs(INPUT="times", OUTPUT="angles")}</sampler>
        <channel source="#keys" target="joint/spin.ANGLE"/>
    </animation></library_animations>"""
    joint = '<node id="joint" sid="arm"><rotate sid="spin">0 0 1 0</rotate></node>'
    model = load(tmp_path, f'{joint}<node><instance_controller url="#rig"/></node>', skin, turn)
    assert model.duration == 4
    assert box(model, 1) == approx(np.array([(-1, 0, 0), (0, 1, 0)]), abs=1e-5)


def test_a_stepped_key_holds_until_the_next(tmp_path):
    hop = f"""<library_animations><animation>
        {source("times", "0 2 4", "TIME")}{source("places", "0 6 8", "X")}
        {source("modes", "STEP LINEAR LINEAR", "INTERPOLATION", kind="Name")}
        <sampler id="keys">{inputs(INPUT="times", OUTPUT="places", INTERPOLATION="modes")}</sampler>
        <channel source="#keys" target="a/place.X"/>
    </animation></library_animations>"""
    model = load(
        tmp_path, f'<node id="a"><translate sid="place">0 0 0</translate>{BARE}</node>', hop
    )
    assert [box(model, time)[0, 0] for time in (1.9, 2, 3)] == approx([0, 6, 7])


DOUBLINGS = "".join(
    f'<node id="n{n}">' + f'<instance_node url="#n{n + 1}"/>' * 2 + "</node>" for n in range(50)
)
DAMAGED = {
    "'a' contains itself": document(f'<node id="a">{BARE}<instance_node url="#a"/></node>'),
    "100,000 objects": document(f'{DOUBLINGS}<node id="n50">{BARE}</node>'),
    "XML entity": '<!DOCTYPE a [<!ENTITY b SYSTEM "b.txt">]>' + document("&b;"),
    "'b.dae#square' is not in the file": document(f"<node>{BARE.replace('#', 'b.dae#')}</node>"),
    "16,000,000 triangles": document(f"<node>{BARE}</node>").replace(">4<", ">2000000000<"),
}


@pytest.mark.parametrize("message", DAMAGED)
def test_a_damaged_or_hostile_file_is_refused(tmp_path, message):
    with pytest.raises(ef.FileError, match=f"a.dae.*{message}"):
        ef.load(write(tmp_path / "a.dae", DAMAGED[message]))
