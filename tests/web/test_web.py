"""Published pages, in real Chromium."""

import html
from pathlib import Path

import numpy as np
import pytest
from PIL import Image
from pytest import approx

import enfilade as ef
from enfilade import flat, museum, sdf
from enfilade.interface.actions import When
from enfilade.interface.keymap import Keymaps
from enfilade.spaces.portal_graph import PortalGraph
from tests.support.desktop import until
from tests.support.products import HOSTILE, area_of, product

NASTY = '</script><img src=x onerror="alert(1)"> <!-- $index ${title} & é Ω'
COARSE = {"size": (800, 450), "device_scale_factor": 0.25}  # a desktop's layout, with few pixels


@pytest.fixture(scope="module")
def rooms(tmp_path_factory):
    ball = ef.Object(
        ef.Sphere(), ef.Unlit((1, 0, ef.Slider(NASTY, 0, min=0, max=1))), position=(1, 1.6, 0)
    )
    label = ef.Placard(NASTY, "A red ball.", position=(-2, 0, 0))
    both = (
        ef.Room(ball, label, name="Hall", size=(6, 4, 6)),
        ef.Room(name="Salle d'été", size=(6, 4, 6)),
    )
    path = tmp_path_factory.mktemp("pages") / "two rooms.html"
    ef.publish(ef.Museum(both, plan=[["Salle d'été"], ["Hall"]]), path, title=NASTY)
    return path


def middle_of(color, pixels):
    y, x = np.nonzero(np.abs(pixels - color).max(axis=-1) < 8)
    return (x.mean(), y.mean(), len(x)) if len(x) else None


# Each of the museum's rooms is here. Scenes that are much like others are left out, to save time.
LEFT_OUT = {"museum", "cornell", "lenses", "raindrop", "reflection-2d", "rgb-lights", "teapot"}
LEFT_OUT |= {"portal-light", "reflections", "shapes-2d"}


@pytest.mark.parametrize("name", [name for name in museum.names() if name not in LEFT_OUT])
def test_a_page_matches_the_live_still(name, tab, tmp_path, monkeypatch):
    monkeypatch.setattr(
        "enfilade.web.page.sections_3d", lambda *_: ""
    )  # which are slow, and tested below
    scene, size = museum.scene(name), (128, 72)
    ef.publish(scene, path := tmp_path / "page.html")
    renderer = None if isinstance(scene, flat.Scene) else "live"
    still = ef.render(scene, size, time=1.5, renderer=renderer).pixels
    assert np.abs(tab(size).open(path, "time=1.5&hud=0").pixels() - still).mean() < 3


@pytest.mark.slow
def test_the_museum_s_page_is_small_and_names_no_folder(tmp_path, monkeypatch):
    monkeypatch.setattr("enfilade.web.page.sections_3d", lambda *_: "")
    ef.publish(museum.scene("museum"), path := tmp_path / "page.html")
    assert path.stat().st_size < 10_500_000  # and its stills are under 1 MB
    text = path.read_text("utf-8")
    assert str(Path(ef.__file__).parent) not in text and str(tmp_path) not in text


def test_a_photograph_keeps_its_colours(tab, tmp_path):
    noise = np.random.default_rng(0).integers(0, 256, (12, 12, 3), np.uint8)
    photo = ef.Texture(Image.fromarray(noise).resize((400, 400), Image.Resampling.BICUBIC))
    scene = ef.Scene(
        ef.Object(ef.Rectangle(), ef.Unlit(photo)), camera=ef.Camera((0, 0, 0.6), (0, 0, 0))
    )
    ef.publish(scene, tmp_path / "photo.html")
    still = ef.render(scene, (480, 270), renderer="live").pixels
    assert np.abs(tab().open(tmp_path / "photo.html").pixels() - still).mean() < 1.5


def test_keys_walk_through_a_door_and_the_link_follows(rooms, tab):
    page = tab(**COARSE).open(rooms, "").page
    page.keyboard.down("w")
    page.wait_for_selector("body[data-space='1']", state="attached")
    page.keyboard.up("w")
    assert page.inner_text("#room") == "Salle d'été"
    assert page.get_attribute("[aria-current]", "title") == "Salle d'été"
    again = tab(**COARSE).open(rooms, page.url.partition("#")[2]).page
    assert again.inner_text("#room") == "Salle d'été"
    again.click("#plan button[title=Hall]")
    again.wait_for_selector("body[data-space='0']", state="attached")


def test_sliders_work_and_users_text_stays_text(rooms, tab):
    opened = tab(**COARSE).open(rooms, "time=0")
    page = opened.page
    assert page.title() == page.text_content("h3") == page.text_content("#sliders span") == NASTY
    assert "A red ball." in page.locator("main").aria_snapshot()
    assert page.locator("img").count() == 2
    assert middle_of((255, 0, 0), opened.pixels())
    page.fill("#sliders input", "1")
    page.wait_for_timeout(300)
    assert middle_of((255, 0, 255), opened.settle().pixels())


def test_a_click_captures_the_mouse_and_a_finger_walks(rooms, tab):
    page = tab(has_touch=True, **COARSE).open(rooms, "hud=0").page
    page.mouse.click(400, 225)
    page.wait_for_selector("#view:focus")
    page.wait_for_timeout(300)
    assert page.evaluate("document.pointerLockElement?.id") == "view"
    page.keyboard.press("Escape")
    page.wait_for_timeout(300)
    assert page.evaluate("document.pointerLockElement") is None

    touches = page.context.new_cdp_session(page)
    for kind, y in (("touchStart", 200), ("touchMove", 120)):
        touches.send("Input.dispatchTouchEvent", {"type": kind, "touchPoints": [{"x": 90, "y": y}]})
    page.wait_for_selector("body[data-space='1']", state="attached")
    assert "room=Salle" in page.url


def test_a_slider_may_be_named_like_a_part_of_javascript(tab, tmp_path):
    red, blue = (ef.Slider(name, 0, min=0, max=1) for name in ("constructor", "__proto__"))
    ball = ef.Object(ef.Sphere(), ef.Unlit((red, 0, blue)))
    ef.publish(ef.Scene(ball, background=0), tmp_path / "a.html")
    opened = tab(**COARSE).open(tmp_path / "a.html", "time=0")
    for slider in opened.page.locator("#sliders input").all()[:2]:
        slider.fill("1")
    opened.page.wait_for_timeout(300)
    assert middle_of((255, 0, 255), opened.settle().pixels())


def test_the_page_takes_each_key_that_its_help_names(tab, tmp_path):
    red = ef.Slider("red", 0.5, min=0, max=1)
    scene = ef.Scene(
        ef.Object(ef.Box(), ef.Unlit((red, 0, 0))), camera=ef.Camera((0, 0, 4), (0, 0, 0))
    )
    ef.publish(scene, tmp_path / "a.html")
    opened = tab(**COARSE).open(tmp_path / "a.html", "time=2")
    page, keymaps = opened.page, Keymaps(When.PAGE | When.WITH_GROUND, PortalGraph(scene, 1))

    def shows(slider, text):
        page.wait_for_selector(f"#value-{slider}:text-is('{text}')")

    page.keyboard.press("Shift+Period"), shows(1, "3")
    page.keyboard.press("Home"), shows(1, "0")
    page.focus("#sliders input"), page.keyboard.press("-"), shows(0, "0.475")
    page.focus("#view")
    page.evaluate(
        "addEventListener('keydown', (event) => { window.taken = event.defaultPrevented })"
    )
    for is_orbiting in (False, True):
        rows = keymaps.get(0, is_orbiting, True).help
        page.wait_for_selector(f"#help dd:text-is('{rows[0].text}')", state="attached")
        assert page.locator("#help dt").all_text_contents() == [row.label for row in rows]
        keys = [name for row in rows for name in row.inputs if len(name) == 1 or name[0].isupper()]
        for key in (*keys, "p", "Tab"):  # the last two are the window's alone
            if key not in "oit":
                page.keyboard.press(key)
                assert page.evaluate("taken") == (key in keys), key
        page.focus("#view")
        page.keyboard.press("o")
    opened.settle()


def test_two_fingers_pinch(tab, tmp_path):
    ef.publish(ef.Scene(ef.Object(ef.Sphere(), ef.Unlit((1, 0, 0)))), tmp_path / "a.html")
    opened = tab((160, 90), has_touch=True).open(tmp_path / "a.html")
    before = middle_of((255, 0, 0), opened.pixels())
    touches = opened.page.context.new_cdp_session(opened.page)
    for kind, half in (("touchStart", 60), ("touchMove", 30)):
        points = [{"x": 80 + side * half, "y": 45, "id": side + 1} for side in (-1, 1)]
        touches.send("Input.dispatchTouchEvent", {"type": kind, "touchPoints": points})
    opened.page.wait_for_timeout(500)
    assert middle_of((255, 0, 0), opened.settle().pixels())[2] == approx(before[2] / 4, rel=0.25)


def test_a_key_puts_a_portal_under_the_crosshair(tab, tmp_path):
    place = ef.Variable("place", (9, 9, 9))
    mark = ef.Object(ef.Sphere(0.2), ef.Unlit((1, 0, 0)), position=place)
    portal = ef.Portal(ef.Opening(1, place), ef.Opening(1, (0, 9, 0)))
    wall = ef.Object(ef.Rectangle(9), ef.Unlit((0, 0, 1)))
    key = ef.Key("z", {place: ef.crosshair.position}, "put it here")
    ef.publish(
        ef.Scene(
            wall,
            mark,
            portal,
            camera=ef.Camera((0, 0, 4), (0, 0, 0)),
            keys=[key],
            background=(0, 1, 0),
        ),
        tmp_path / "a.html",
    )
    opened = tab().open(tmp_path / "a.html")
    opened.page.keyboard.press("z")
    opened.page.wait_for_timeout(300)
    assert middle_of((0, 255, 0), opened.settle().pixels())[:2] == approx((239.5, 134.5), abs=1)


def test_things_in_the_plane_are_dragged(tab, tmp_path):
    ef.publish(
        flat.Scene(flat.Object(sdf.circle(0.2), flat.Emissive((1, 0, 0)))), tmp_path / "a.html"
    )
    opened = tab((160, 90)).open(tmp_path / "a.html")
    mouse = opened.page.mouse
    mouse.move(80, 45), mouse.down(), mouse.move(110, 30), mouse.up()
    opened.page.wait_for_timeout(300)
    assert middle_of((255, 0, 0), opened.settle().pixels())[:2] == approx((109.5, 29.5), abs=1)


@pytest.mark.parametrize("has_scripts", [True, False])
def test_without_webgpu_it_shows_stills_and_says_why(rooms, tab, has_scripts):
    page = tab(java_script_enabled=has_scripts).page
    page.add_init_script("delete Navigator.prototype.gpu")
    page.goto(rooms.as_uri())
    assert ("this browser does not have" if has_scripts else "needs scripts") in page.inner_text(
        "#why"
    )
    assert page.locator("h2").all_inner_texts() == ["Hall", "Salle d'été"]
    assert all(image.bounding_box()["width"] > 400 for image in page.locator("img").all())


def test_in_a_notebook_a_scene_is_a_player_in_a_frame_over_a_still(tab, tmp_path):
    scene = ef.Scene(ef.Object(ef.Sphere(), ef.Unlit((1, 0, 0))))
    assert scene._repr_png_().startswith(b"\x89PNG")
    (tmp_path / "a.html").write_text(f'<body style="margin:0">{scene._repr_html_()}', "utf-8")
    opened = tab()
    opened.page.goto((tmp_path / "a.html").as_uri())
    assert html.unescape(opened.page.get_attribute("img", "src")).startswith("data:image/webp")
    before = middle_of((255, 0, 0), opened.settle(frame := opened.page.frames[1]).pixels())[2]
    opened.page.mouse.click(240, 135)
    opened.page.mouse.wheel(0, 300)
    opened.page.wait_for_timeout(500)
    assert middle_of((255, 0, 0), opened.settle(frame).pixels())[2] < 0.7 * before


def test_a_model_s_clips_and_variants_are_menus(tab, tmp_path):
    ef.publish(product(tmp_path), tmp_path / "a.html", variant="Red")
    shown = tab(**COARSE).open(tmp_path / "a.html", "time=0")
    labels = shown.page.locator("option").all_text_contents()
    assert set(labels) == {"Nod", "Leap", "Default", "Red", HOSTILE}
    before = area_of(0, shown.pixels())
    assert before > 400
    shown.page.select_option("select[name=variant]", label=HOSTILE)
    until(lambda: area_of(2, shown.pixels()) == approx(before, rel=0.1), "the blue variant")
    shown.page.select_option("select[name=animation]", label="Leap")
    until(lambda: 0 < area_of(2, shown.pixels()) < before / 4, "room for the leap")
