import shutil

import numpy as np
import pygame
import pytest
from pytest import approx

import enfilade as ef
from enfilade.scene.camera import Pose
from enfilade.walking import steering
from enfilade.window.events import key_names
from enfilade.window.resolution import Resolution
from tests.interface.test_actions import every_action
from tests.support.desktop import Window, until, virtual_screen
from tests.support.needs import require
from tests.support.products import area_of, product

SCENE = """import enfilade as ef
blue = ef.Slider("blue", 0, min=0, max=1)
scene = ef.Scene(
    ef.Object(ef.Sphere(), ef.Unlit((1, 0, blue))),
    camera=ef.Camera((0, 0, 8), (0, 0, 0)),
    background=0.5,
)
"""
RED, GREEN, MAGENTA = (255, 0, 0), (0, 255, 0), (255, 0, 255)


@pytest.fixture
def display():
    require(shutil.which("Xvfb") and shutil.which("xdotool"), "Xvfb and xdotool")
    with virtual_screen() as name:
        yield name


@pytest.fixture
def window(display, tmp_path):
    (tmp_path / "ball.py").write_text(SCENE)
    with Window(display, tmp_path, "walk", "ball.py") as window:
        until(lambda: ball(window)[2] > 1000, "the ball")
        yield window


def ball(window, color=RED, size=(480, 320)):
    """The ball's centre on screen, and its area."""
    y, x = np.nonzero(np.abs(window.pixels(size) - color).max(axis=-1) < 8)
    return (x.mean(), y.mean(), len(x)) if len(x) else (np.nan, np.nan, 0)


def go_home(window):
    window.do("key", "r")
    until(lambda: ball(window) == approx((239.5, 159.5, 1400), rel=0.05), "the first view")


def test_keys_walk_and_turn(window):
    for keys, moved in [
        ("w", lambda x, y, area: area > 1700),
        ("shift+s", lambda x, y, area: 0 < area < 1000),
        ("a", lambda x, y, area: x > 260),
        ("d", lambda x, y, area: x < 220),
        ("e", lambda x, y, area: y > 175),
        ("q", lambda x, y, area: y < 145),
        ("Left", lambda x, y, area: x > 250),
        ("Up", lambda x, y, area: y > 170),
    ]:
        # Short presses, since on a busy machine a long one could carry the ball out of sight.
        until(lambda k=keys, m=moved: m(*ball(window)) or window.do("key", "--delay", 60, k), keys)
        go_home(window)
    window.do("key", "ctrl+q")
    assert window.process.wait(30) == 0
    how = "straight to the screen" if ef.chosen_adapter().can_present else "by copying frames"
    assert how in window.log.read_text()


def test_sdl_can_name_every_key_in_the_table(monkeypatch):
    monkeypatch.setenv("SDL_VIDEODRIVER", "dummy")
    pygame.display.init()
    names = set()
    for constant, value in vars(pygame).items():
        if constant.startswith(("K_", "KSCAN_")):
            key, scancode = (value, 0) if constant.startswith("K_") else (pygame.K_a, value)
            names.update(key_names(pygame.Event(pygame.KEYDOWN, key=key, scancode=scancode)))
    pygame.display.quit()
    inputs = {name for table in every_action() for action in table for name in action.inputs}
    keys = {name.removeprefix("Control+") for name in inputs if len(name) == 1 or name[0].isupper()}
    assert {"KeyW", "Digit0", "+", "F12"} < keys and keys | {"Enter"} <= names


def test_a_click_captures_the_mouse_and_escape_frees_it(window):
    window.do("click", 1, "sleep", 0.5)
    until(lambda: ball(window)[0] < 220 or window.do("mousemove_relative", 40, 0), "a turn")
    window.do("key", "Escape", "sleep", 0.5)
    go_home(window)
    window.do("mousemove_relative", 100, 0, "sleep", 1)
    assert ball(window)[0] == approx(239.5, abs=1)


def test_sliders_help_screenshots_and_resizing(window, tmp_path):
    window.do(
        "mousemove", 330, 32, "mousedown", 1, "mousemove", 478, 32, "sleep", 0.3, "mouseup", 1
    )
    until(lambda: ball(window, MAGENTA)[2] > 1000, "the slider's effect")

    window.do("key", "h")
    until(lambda: window.pixels()[50:190, 10:15].mean() < 100, "the help")
    window.do("key", "p")
    window.wait_for_text("Saved")
    (shot,) = tmp_path.glob("enfilade-*.png")
    scene, samples = (
        ef.open_scene(tmp_path / "ball.py"),
        8 if ef.chosen_adapter().is_software else None,
    )
    still = ef.render(scene, (480, 320), renderer="live", samples=samples, values={"blue": 1})
    assert ef.compare(still, shot).worst <= 1

    window.do("key", "h", "windowsize", window.id, 800, 640)
    wanted = approx((399.5, 319.5, 5700), rel=0.05)
    until(lambda: ball(window, MAGENTA, (800, 640)) == wanted, "the larger picture")


def test_a_slider_that_sends_a_portal_to_infinity_does_not_end_the_window(display, tmp_path):
    door = "ef.Portal(ef.Opening(1, (4 / (1 - blue), 0, 0)), ef.Opening(1, (0, 0, 20))),"
    (tmp_path / "ball.py").write_text(SCENE.replace("camera=", door + "camera="))
    with Window(display, tmp_path, "walk", "ball.py") as window:
        until(lambda: ball(window)[2] > 1000, "the ball")
        window.do("mousemove", 330, 32, "mousedown", 1, "mousemove", 478, 32)
        window.wait_for_text("not finite")
        window.do("mousemove", 250, 32, "sleep", 0.3, "mouseup", 1, "key", "p")
        window.wait_for_text("Saved")


def test_saving_reloads_and_an_error_keeps_the_last_good_scene(window, tmp_path):
    (tmp_path / "ball.py").write_text(SCENE.replace("Sphere()", "Sphere(-1)"))
    window.wait_for_text("ball.py, line 4: Sphere radius")
    assert ball(window)[2] > 1000

    (tmp_path / "draft").write_text(SCENE.replace("(1, 0, blue)", "(0, 1, blue)"))
    (tmp_path / "draft").replace(tmp_path / "ball.py")  # as many editors save
    until(lambda: ball(window, GREEN)[2] > 1000, "the new colour")
    assert "Traceback" not in window.log.read_text()


def test_a_model_opens_in_orbit(display, tmp_path):
    (tmp_path / "flag.obj").write_text("v -1 0 0\nv 1 0 0\nv 0 2 0\nf 1 2 3\n")

    def area():
        pixels = window.pixels()
        return (pixels[..., 0] > pixels[..., 2] + 30).sum()

    with Window(display, tmp_path, "walk", "flag.obj") as window:
        face_on = until(area, "the model")
        window.do("mousedown", 1, "mousemove", 100, 200, "mouseup", 1)
        until(lambda: 0 < area() < 0.6 * face_on, "the model from the side")
        slanted = area()
        window.do("click", "--repeat", 5, 5)
        until(lambda: 0 < area() < 0.6 * slanted, "the model from farther away")


POSE = Pose(np.array([0.0, 0, 5]), np.zeros(3), np.array([0.0, 1, 0]), 50)


def test_steering():
    assert steering.turned(POSE, 90, 0).target == approx((5, 0, 5))
    assert steering.circled(POSE, 90, 0).position == approx((5, 0, 0))
    looking_up = steering.turned(POSE, 0, 500)
    assert looking_up.axes()[2][1] == approx(np.sin(np.radians(89)))
    assert steering.walked(looking_up, 1, 2, 3).position == approx((1, 2, 2))


def test_only_a_slow_machine_draws_fewer_pixels_and_only_in_motion():
    def settled(seconds, **motion):
        resolution = Resolution()
        for _ in range(20):
            scale = resolution.scale(**motion)
            resolution.record(scale, seconds * (0.25 + 0.75 * scale**2))
        return scale

    assert settled(0.01, is_steered=True, is_animated=True) == 1
    assert settled(0.13, is_steered=True, is_animated=False) == 0.5
    assert settled(0.2, is_steered=False, is_animated=False) == 1


def test_keys_lead_from_the_hall_into_another_room(display, tmp_path):
    with Window(display, tmp_path, "walk") as window:
        # The camera faces the north door, and the walk ends there at any frame rate.
        window.do("keydown", "w")
        window.wait_for_text("Entered Ray tracing")
        window.do("keyup", "w")

        window.do("key", "0")
        window.wait_for_text("Entered Portals")
        until(lambda: rim(window) > 800, "the blue portal")
        before = rim(window)
        until(lambda: rim(window) < 0.8 * before or window.do("key", "Down"), "a smaller one")

        window.do("key", "t")
        window.wait_for_text("Traced ")
        window.do("key", "s")
        until(lambda: "fps" in window.log.read_text().splitlines()[-1], "the live view again")
        assert "Error" not in window.log.read_text()


def rim(window):
    """How much of the blue portal's rim shows, through the filmic curve."""
    return (np.abs(window.pixels() - (45, 154, 221)).max(axis=-1) < 40).sum()


def test_things_in_a_2d_scene_are_dragged_and_turned(display, tmp_path):
    (tmp_path / "bar.py").write_text(
        "from enfilade import flat, sdf\n"
        "bar = flat.Object(sdf.rectangle((1, 0.2)), flat.Material((1, 0, 0)))\n"
        "scene = flat.Scene(bar, flat.Object(sdf.circle(0.1), flat.Material((0, 1, 0)), (-1, 0)))"
    )
    with Window(display, tmp_path, "walk", "bar.py", ready=" samples") as window:
        until(lambda: ball(window)[:2] == approx((239.5, 159.5), abs=1), "the bar")
        window.do("mousemove", 240, 160, "mousedown", 1, "mousemove", 320, 200, "mouseup", 1)
        window.wait_for_text("position=(0.500, -0.250), rotation=0.0")
        window.do("mousemove", 370, 200, "mousedown", 3, "mousemove", 320, 150, "mouseup", 3)
        window.wait_for_text("rotation=90.0")
        window.do("mousemove", 80, 160, "mousedown", 1, "mousemove", 80, 220, "mouseup", 1)
        until(lambda: ball(window, GREEN)[:2] == approx((79.5, 219.5), abs=1), "the disc moved")
        assert tuple(window.pixels()[135, 320]) == RED
        window.do("key", "r")
        until(lambda: ball(window)[:2] == approx((239.5, 159.5), abs=1), "the bar put back")


def test_space_pauses_and_the_keys_scrub(display, tmp_path):
    (tmp_path / "ball.py").write_text(
        SCENE.replace("blue))),", "blue)), position=(ef.time % 2, 0, 0)),")
    )
    with Window(display, tmp_path, "walk", "ball.py") as window:
        window.do("key", "space", "key", "Home")
        until(lambda: ball(window)[0] == approx(239.5, abs=1), "the start")
        window.do("key", "shift+period")
        until(lambda: ball(window)[0] == approx(282.5, abs=1), "the place at one second")
        window.wait_for_text("at rest")
        window.do("key", "space")
        until(lambda: abs(ball(window)[0] - 282.5) > 10, "motion")


def test_a_model_s_variants_are_chosen_by_click_and_by_key(display, tmp_path):
    with Window(display, tmp_path, product(tmp_path, is_animated=False)) as window:
        forwards, back = (("mousemove", x, 35, "click", 1) for x in (440, 315))
        for action, channel in ((forwards, 0), (("key", "plus"), 2), (forwards, 1), (back, 2)):
            window.do(*action)
            until(lambda: area_of(channel, window.pixels()) > 10_000, action)  # noqa: B023
