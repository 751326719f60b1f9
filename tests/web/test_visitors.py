"""A page as its visitors meet it: by touch, by keyboard, in an article, and without WebGPU."""

import base64
from io import BytesIO

import numpy as np
import pytest
from PIL import Image
from playwright.sync_api import expect
from pytest import approx

import enfilade as ef
from enfilade import flat, sdf
from tests.support.browser import PHONE, PHONE_SIZES
from tests.support.desktop import until

FEW_PIXELS = {"device_scale_factor": 0.2}
# Counts what is sent to the GPU. Once `delay` is set, the GPU is that many milliseconds slow.
WATCH_GPU = """const { submit, onSubmittedWorkDone } = GPUQueue.prototype;
Object.assign(window, { submitted: 0, delay: 0 });
GPUQueue.prototype.submit = function (work) { submitted++; submit.call(this, work); };
GPUQueue.prototype.onSubmittedWorkDone = function () {
  return onSubmittedWorkDone.call(this).then(() => new Promise((go) => setTimeout(go, delay)));
};"""
expect.set_options(timeout=60_000)


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    return tmp_path_factory.mktemp("pages")


@pytest.fixture(scope="module")
def suite(folder):
    """A museum of two spaces that are quick to draw, in one of which something moves."""
    lift, glow = ef.Variable("lift", 1), ef.Slider("glow", 0.5, min=0, max=1)
    paint = ef.Unlit((1, glow, ef.Choice("tint", ["None", "Blue"])))
    box = ef.Object(ef.Box(0.5), paint, position=(0, lift, -2), rotation=(0, 30 * ef.time, 0))
    words = "It turns.\n\n" * 12
    placard = ef.Placard("A box", words, controls="Up raises it.", position=(-2, 0, -2))
    keys = [ef.Key("up", {lift: lift + 0.1}, "raise it")]
    rooms = [
        ef.Room(box, placard, name="Hall", size=(8, 4, 40), keys=keys),
        ef.Room(name="Salle d'été", size=(6, 4, 6)),
    ]
    ef.publish(ef.Museum(rooms, name="Two rooms"), folder / "suite.html")
    return folder / "suite.html"


@pytest.fixture(scope="module")
def plank(folder):
    """Wide, and always moving a little."""
    box = ef.Object(
        ef.Box((6, 1, 0.1)), ef.Unlit((1, 0, 0)), position=(0, ef.maths.sin(ef.time) / 9, 0)
    )
    ef.publish(ef.Scene(box, background=0, name="A plank"), folder / "plank.html")
    return folder / "plank.html"


def red_box(opened):
    """The left, top, right and bottom of what is red, in points."""
    pixels = opened.pixels()
    y, x = np.nonzero(np.abs(pixels - (255, 0, 0)).max(axis=-1) < 40)
    box = np.array([x.min(), y.min(), x.max() + 1, y.max() + 1] if len(x) else [0] * 4)
    return box * opened.page.viewport_size["width"] / pixels.shape[1]


def marker(page):
    """The visitor's place on the minimap, and their heading."""
    style = "document.getElementById('minimap').style"
    return page.evaluate(f"['x', 'y', 'heading'].map((n) => +{style}.getPropertyValue('--' + n))")


def assert_moves(page, key):
    before = marker(page)
    page.keyboard.down(key)
    until(lambda: marker(page) != before, f"{key} to move the view")
    page.keyboard.up(key)


def test_the_keyboard_and_a_screen_reader_reach_everything(suite, tab):
    opened = tab((800, 450), reduced_motion="reduce", **FEW_PIXELS).open(suite, "")
    page, press = opened.page, opened.page.keyboard.press
    pause, glow = page.get_by_role("button", name="Pause"), page.get_by_role("slider", name="glow")
    expect(pause).to_have_attribute("aria-pressed", "true")
    expect(page.get_by_role("slider", name="time")).to_have_value("0")
    expect(page.locator("#hint")).to_contain_text("W A S D")
    assert not opened.barriers()

    # Tab goes from the view to the sliders, as the placards say.
    press("Tab"), press("+")
    expect(glow).to_have_attribute("aria-valuetext", "0.525")
    press("Space")  # which takes away the time's slider, and leaves the focus
    expect(pause).to_have_attribute("aria-pressed", "false")
    expect(glow).to_be_focused()
    assert_moves(page, "w"), press("Space")

    # After the mouse has worked a control, the keys are the view's again.
    glow.click()
    assert_moves(page, "ArrowLeft")
    page.get_by_role("combobox", name="tint").click(), press("ArrowDown"), press("Enter")
    expect(page.locator("#view")).to_be_focused()
    page.get_by_role("button", name="Hall").click()
    assert_moves(page, "ArrowLeft"), page.wait_for_timeout(200)
    turned = marker(page)
    press("Space"), expect(pause).to_have_attribute("aria-pressed", "false"), press("Space")
    assert marker(page) == turned

    page.mouse.move(400, 250)
    for _ in range(4):
        page.mouse.wheel(0, -300)
    expect(page.locator("#pace")).to_have_text("Pace ×4")
    press("r")
    expect(page.locator("#pace")).to_be_hidden()
    expect(page.get_by_role("combobox", name="tint")).to_have_value("0")

    text = page.get_by_role("button", name="Text")
    text.press("Enter")
    (
        expect(page.locator("main")).to_be_focused(),
        expect(text).to_have_attribute("aria-expanded", "true"),
    )
    assert "Up raises it." in page.locator("main").aria_snapshot() and not opened.barriers()
    top = page.evaluate(scrolled := "document.querySelector('main').scrollTop")
    # Chromium drops a scroll that comes before it has painted the panel.
    until(lambda: press("ArrowDown") or page.evaluate(scrolled) > top, "scrolling")
    press("Escape")
    (
        expect(page.locator("#view")).to_be_focused(),
        expect(page.locator("#room")).to_have_text("Hall"),
    )

    for link, room, notice in (
        ("room=2", "Salle", ""),
        ("room=Attic", "Salle", "Attic"),
        ("", "Hall", ""),
    ):
        page.evaluate("link => { location.hash = link }", link)
        expect(page.locator("#room")).to_contain_text(room)
        expect(page.locator("#notice")).to_have_text(
            notice and f"There is no room called “{notice}”."
        )
    assert not opened.errors


def test_a_model_fits_a_phone_and_sharpens_when_it_is_left_alone(plank, tab):
    opened = tab(PHONE_SIZES[0], device_scale_factor=0.5, **PHONE)
    opened.page.add_init_script(WATCH_GPU)
    page = opened.open(plank, "").page
    left, _, right, _ = red_box(opened)
    assert left > 10 and right < 380 and right - left > 280
    expect(page.locator("#hint")).to_contain_text("pinch")

    def width():
        return page.evaluate("document.getElementById('view').width")

    page.evaluate("delay = 150")
    opened.touch("touchStart", (200, 400))
    xs = iter(np.tile([220, 200], 9999).tolist())
    until(lambda: opened.touch("touchMove", (next(xs), 400)) or width() < 150, "fewer pixels")
    opened.touch("touchEnd")
    until(lambda: width() == 195, "all the pixels")
    drawn = page.evaluate("submitted")
    until(lambda: page.evaluate("submitted") > drawn + 2, "it to go on moving")
    assert width() == 195


def test_the_plane_fits_a_phone_and_follows_two_fingers(folder, tab):
    disc = flat.Object(sdf.circle(0.2), flat.Emissive((1, 0, 0)), (1.5, 0))
    ef.publish(flat.Scene(disc), folder / "plane.html")
    opened = tab(PHONE_SIZES[0], device_scale_factor=0.25, **PHONE).open(folder / "plane.html", "")
    metre = 390 / (2 * 16 / 9)

    def shows(x, y, radius):
        box = approx([x - radius, y - radius, x + radius, y + radius], abs=8)
        until(lambda: red_box(opened) == box, f"the disc at {x}, {y}")

    shows(195 + 1.5 * metre, 332, 0.2 * metre)
    opened.swipe([(300, 500)], [(300 - 1.5 * metre, 500)])
    shows(195, 332, 0.2 * metre)
    opened.swipe([(145, 432), (245, 432)], [(95, 432), (295, 432)])
    shows(195, 232, 0.4 * metre)
    opened.page.get_by_role("button", name="Reset").tap()
    shows(195 + 1.5 * metre, 332, 0.2 * metre)


def test_a_reader_scrolls_past_a_frame_until_they_enter(plank, tab):
    article = plank.with_name("article.html")
    frame = '<iframe src="plank.html" width="380" height="500"></iframe>'
    head = (
        '<meta name="viewport" content="width=device-width"><body style="margin:0;height:4000px">'
    )
    article.write_text(head + frame)
    opened = tab(PHONE_SIZES[0], has_touch=True, **FEW_PIXELS)
    page = opened.page
    page.add_init_script(WATCH_GPU), page.goto(article.as_uri())
    player = page.frames[1]
    opened.settle(player)
    assert player.title() == "A plank"
    assert "plank" in player.get_attribute("meta[name=description]", "content")

    def wheel():
        page.mouse.move(200, 300), page.mouse.wheel(0, 60)

    def finger():
        opened.swipe([(200, 340)], [(200, 280)]), page.wait_for_timeout(300)

    def keys():
        page.keyboard.press("ArrowDown")

    def is_back_at_rest():
        page.evaluate("scrollTo(0, 0)"), page.wait_for_timeout(150)
        return not page.evaluate("scrollY")

    def assert_scrolled_by(*gestures):
        for gesture in gestures:
            gesture()
            until(lambda: page.evaluate("scrollY") > 0, f"{gesture.__name__} to scroll")
            until(is_back_at_rest, "the top")

    assert_scrolled_by(wheel, keys, finger)
    player.get_by_role("button", name="Explore").tap()
    expect(player.locator("#buttons")).to_be_visible()
    wheel(), keys(), page.keyboard.press("End"), finger()
    assert page.evaluate("scrollY") == 0
    page.keyboard.press("Escape")
    assert_scrolled_by(keys, wheel, finger)
    page.keyboard.press("Enter")
    player.get_by_role("button", name="Leave").tap()
    assert_scrolled_by(finger)

    def is_drawing():
        before = player.evaluate("submitted")
        page.wait_for_timeout(400)
        return player.evaluate("submitted") > before

    page.evaluate("scrollTo(0, 2000)")
    until(lambda: not is_drawing(), "it to stop")
    assert not is_drawing()
    page.evaluate("scrollTo(0, 0)")
    until(is_drawing, "it to go on")


def test_without_webgpu_every_exhibit_is_shown_and_links_lead_to_rooms(tmp_path, tab):
    work = tmp_path / "work"
    (work / "Back room").mkdir(parents=True)
    colors = {"Blue sky": (0, 0, 255), "Green field": (0, 255, 0)}
    for name, place in zip(colors, (work, work / "Back room"), strict=True):
        Image.new("RGB", (60, 90), colors[name]).save(place / f"{name}.png")
    ef.export(ef.Object(ef.Box(), ef.Unlit((1, 0, 0))), work / "Back room" / "Red box.glb")
    ef.publish(work, path := tmp_path / "work.html")

    for has_scripts, link in ((False, "Back+room"), (True, "back_ROOM")):
        opened = tab(PHONE_SIZES[0], java_script_enabled=has_scripts)
        page = opened.page
        page.add_init_script("delete Navigator.prototype.gpu")
        page.goto(f"{path.as_uri()}#room={link}")
        expect(page.get_by_role("heading", name="Back room")).to_be_in_viewport()
        expect(page.locator("h1")).not_to_be_in_viewport()
    shown = {}
    for figure in page.locator("figure").all():
        data = base64.b64decode(figure.locator("img").get_attribute("src").partition(",")[2])
        shown[figure.locator("h3").inner_text()] = np.asarray(Image.open(BytesIO(data)), int)
    assert shown.keys() == {*colors, "Red box"}
    for name, color in colors.items():
        assert shown[name].shape == (90, 60, 3) and np.abs(shown[name] - color).max() < 5
    red, green, _ = np.moveaxis(shown["Red box"], -1, 0)
    is_red = red > green + 120
    assert is_red.mean() > 0.2 and not (is_red[[0, -1]].any() or is_red[:, [0, -1]].any())
    assert not opened.barriers()
    page.get_by_role("link", name="Back room").click()
    expect(page.get_by_role("heading", name="Back room")).to_be_in_viewport()
    page.evaluate("location.hash = 'room=Attic'")
    expect(page.locator("#notice")).to_contain_text("no room called “Attic”")
