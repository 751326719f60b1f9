"""The studio: its light, its framing and its options."""

import av
import numpy as np
import pytest
from PIL import Image
from pytest import approx
from typer.testing import CliRunner

import enfilade as ef
from enfilade import cli
from enfilade.interface.startup import start_up
from enfilade.spaces.portal_graph import PortalGraph
from tests.support.products import HOSTILE, area_of, product

RED = (192, 48, 32)
BALL = ef.Object(ef.Sphere(), ef.Diffuse("#c03020"))


def on_screen(scene, points, aspect, **values):
    """Where points are in the picture, from −1 to 1."""
    pose = PortalGraph(scene, aspect).camera({"time": 0} | values)
    seen = (points.reshape(-1, 3) - pose.position) @ np.array(pose.axes()).T
    return seen[:, :2] / seen[:, 2:] / pose.tan_half_fov / (aspect, 1)


@pytest.mark.slow
@pytest.mark.parametrize("renderer", ["live", "whitted", "path"])
def test_a_cut_out_has_true_colours_a_whole_shadow_and_no_fringe(renderer):
    scene, size = ef.studio(BALL), (25, 35)
    cut = ef.render(scene, size, renderer=renderer, transparent=True)
    rgba = cut.stored_pixels().astype(int)
    is_red = rgba[..., 0] > rgba[..., 1] + 60
    y, x = (round(each.mean()) for each in np.nonzero(is_red))
    assert rgba[y, x] == approx((*RED, 255), abs=8)
    below = np.nonzero(is_red[:, x])[0].max() + 1
    assert 0.05 < cut.alpha[below, x] < 0.9 and rgba[below, x, :3].max() < 10
    assert max(cut.alpha[[0, -1]].max(), cut.alpha[:, [0, -1]].max()) < 0.015
    # The upper edge is as red as what is inside it, however little of a pixel it covers.
    edge = rgba[:y][(cut.alpha[:y] > 0.2) & (cut.alpha[:y] < 0.8)]
    assert len(edge) and edge[:, 0].min() > 120 and edge[:, 1].max() < 70
    over = cut.linear + (1 - cut.alpha[..., None]) * scene.backdrop
    whole = ef.render(scene, size, renderer=renderer)
    assert np.abs(over - whole.linear).mean() < 0.004


@pytest.mark.parametrize(("color", "levels"), [("#c03020", RED), ("#808080", (128,) * 3)])
def test_matte_pbr_shows_its_own_colour(color, levels):
    card = ef.Object(ef.Rectangle(), ef.Pbr(color, roughness=1))
    assert ef.render(ef.studio(card), (9, 9)).pixels[4, 4].tolist() == approx(levels, abs=8)


def test_chrome_reflects_soft_boxes_that_the_camera_never_sees(renderer):
    chrome = ef.Object(ef.Sphere(), ef.Pbr(1, metallic=1, roughness=0))
    light = ef.render(ef.studio(chrome, floor=False), (32, 32), renderer=renderer).linear[..., 1]
    assert np.ptp(light[[0, -1]]) < 1e-3 and light.min() < 0.25 and (light > 1.5).sum() > 10


@pytest.mark.parametrize("aspect", [0.5, 2])
@pytest.mark.parametrize("size", [(1, 1, 1), (1, 0.02, 1), (0.1, 2, 0.1), (0.1, 0.1, 2)])
def test_a_whole_turn_stays_in_the_frame_and_fills_it(size, aspect):
    scene = ef.studio(ef.Object(ef.Box(size), position=(5, 0, 3)), turntable=2)
    turn = np.array([scene.nodes[0].triangles(time) for time in np.linspace(0, 2, 41)])
    places = on_screen(scene, turn, aspect)
    assert np.abs(places).max() < 0.9 and np.ptp(places, axis=0).max() > 1.3
    assert scene.duration == 2 and turn[0] == approx(turn[-1])


def test_a_long_animation_is_framed_to_its_end():
    walker = ef.Group(BALL, position=(ef.time % 40, 0, 0), duration=40)
    assert np.abs(on_screen(ef.studio(walker), walker.triangles(39.9), 1)).max() < 0.9


def test_each_clip_in_a_menu_is_framed_as_it_is_alone(tmp_path):
    path = product(tmp_path)
    viewer = start_up(path)
    menus = {each.name: each.labels for each in viewer.scene.sliders}
    assert menus == {"animation": ("Nod", "Leap"), "variant": ("Default", "Red", HOSTILE)}
    assert not ef.open_scene(path).sliders
    for number, name in enumerate(menus["animation"]):
        alone, corners = ef.open_scene(path, animation=name), ef.load(path).triangles()
        chosen = on_screen(viewer.scene, corners, 1, animation=number, variant=0)
        assert chosen == approx(on_screen(alone, corners, 1), abs=0.1)


def test_a_panorama_lights_the_model_which_keeps_its_shadow():
    blue = np.full((4, 8, 3), (0.0, 0.0, 0.5))
    ball = ef.Object(ef.Sphere(), ef.Diffuse(0.5))
    picture = ef.render(ef.studio(ball, environment=blue), (24, 24), transparent=True)
    assert picture.linear[10, 12] == approx((0, 0, 0.5 * 0.54), abs=0.01)
    assert picture.alpha[picture.linear[..., 2] == 0].max() > 0.2


def test_a_lamp_in_physical_units_does_not_burn_the_model_out():
    def middle(intensity):
        lamp = ef.PointLight((2, 2, 4), (0, 1, 0), intensity)
        ball = ef.Object(ef.Sphere(), ef.Diffuse(0.4))
        return ef.render(ef.studio(ef.Group(ball, lamp)), (9, 9), samples=1).linear[4, 4]

    red, green, _ = middle(50_000)
    assert red + 0.3 < green < 0.8 and middle(0)[0] == approx(middle(0)[1])


def test_a_file_says_which_way_is_up_even_inside_a_group():
    lying = ef.Object(ef.Box((1, 1, 3)), position=(0, 0, 1.5))
    for up, height in ((None, 3), ("y", 1), ("z", 3)):
        model = ef.Group(ef.Model(lying, up=up), scale=2)
        assert ef.studio(model).nodes[0].bounds.size[1] == approx(2 * height)


def test_the_neutral_display_has_khronos_s_values():
    light = np.array([[(0.54, 0.24, 0.14), (0.04, 0.04, 0.04), (2.04, 0.54, 0.14)]])
    # A peak of 2 becomes 1 − 0.24² / 1.48, and keeps 1 / (0.15 × 1.039 + 1) of its colour.
    bright = 0.961 * (0.865 * np.array([2, 0.5, 0.1]) / 2 + 0.135)
    expected = np.array([[(0.5, 0.2, 0.1), (0.01, 0.01, 0.01), bright]])
    assert ef.compare(ef.Picture(light, "neutral"), ef.Picture(expected)).worst <= 1


@pytest.mark.parametrize("renderer", ["live", "whitted", "path"])
def test_exposure_is_in_stops_and_follows_time(renderer):
    scene = ef.Scene(background=0.1, exposure=ef.time - 1)
    pictures = ef.frames(scene, [0, 3], (2, 2), renderer=renderer, samples=1)
    assert [each.linear.mean() for each in pictures] == approx([0.05, 0.4], rel=0.002)


def test_an_effect_leaves_no_fringe_on_a_cut_out():
    scene = ef.Scene(ef.Object(ef.Sphere(), ef.Unlit(0.75)), effect=lambda pixel: 1 - pixel.color)
    picture = ef.render(scene, (12, 12), transparent=True)
    assert picture.linear[..., 0] == approx(0.25 * picture.alpha, abs=1e-4)


def test_a_choice_takes_a_label_or_its_number():
    scene = ef.Scene(background=ef.Choice("shade", ["Dark", "Mid", "Bright"], "Mid") / 4)
    values = ({}, {"shade": "Bright"}, {"shade": 0})
    assert [ef.render(scene, (1, 1), values=each).linear.max() for each in values] == [0.25, 0.5, 0]
    for wrong in ("Loud", 1.5, 3):
        with pytest.raises(ef.SceneError, match="Dark, Mid, Bright"):
            ef.render(scene, (1, 1), values={"shade": wrong})


@pytest.fixture
def run(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    return lambda line: CliRunner().invoke(cli.app, line.split(), catch_exceptions=False)


def test_the_command_chooses_a_variant_and_a_camera(run, tmp_path):
    product(tmp_path)
    run("render product.gltf --size 8x8 --variant Red --camera 0 --animation none -o a.png")
    assert area_of(0, Image.open("a.png")) == 64


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("render product.gltf --animation Run", "Nod.*Leap"),
        ("publish product.gltf --variant 7", "Red"),
        ("product.gltf --camera Far", "Close"),
        ("film product.gltf --turntable -1", "turntable"),
        ("render cube --environment a.hdr", "'environment' is only for a model"),
        ("publish . --variant Red", "'variant' is only for a model"),
        ("film prism --exposure 1", "2D scene"),
    ],
)
def test_an_option_that_cannot_apply_is_refused(run, tmp_path, line, message):
    product(tmp_path)
    with pytest.raises(ef.EnfiladeError, match=message):
        run(line)


def test_a_film_is_the_animation_or_else_one_whole_turn(run, tmp_path):
    product(tmp_path)
    assert "(3 frames)" in run("film product.gltf --size 8x8 --fps 4 --samples 1").output
    path = product(tmp_path, is_animated=False)
    run("film product.gltf --size 24x24 --seconds 1.9 --fps 4 --samples 1 -o turn.png")
    turning = ef.open_scene(path, turntable=8)
    eighths = ef.frames(turning, range(8), (24, 24), samples=1)
    for picture, frame in zip(eighths, sorted(tmp_path.glob("turn*")), strict=True):
        assert ef.compare(picture, frame).error < 0.1


def test_a_transparent_film_is_webm_with_alpha(run, tmp_path, renderer):
    path = product(tmp_path)
    run(f"film product.gltf --size 32x32 --fps 2 --transparent --renderer {renderer}")
    decoder = av.CodecContext.create("libvpx-vp9", "r")  # FFmpeg's own drops the alpha
    with av.open("product.webm") as video:
        first = decoder.decode(next(video.demux()))[0].to_ndarray(format="rgba")
    still = ef.render(ef.open_scene(path), (32, 32), renderer=renderer, transparent=True)
    assert np.abs(first[..., 3] / 255 - still.alpha).mean() < 0.01


@pytest.mark.parametrize("rotation", [(0, 180, 0), (90, 0, 0), (0, -90, 0)])
def test_a_single_sided_sheet_is_seen_from_its_front(rotation):
    sheet = ef.Object(ef.Rectangle(), sides="front", rotation=rotation)
    a, b, c = sheet.triangles()[0]
    assert (
        np.cross(b - a, c - a) @ PortalGraph(ef.studio(sheet), 1).camera({"time": 0}).position > 0
    )
