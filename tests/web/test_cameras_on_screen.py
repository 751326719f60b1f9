"""Cameras among portals, in the real page and the real window."""

import shutil

import numpy as np
import pytest

import enfilade as ef
from enfilade import maths
from tests.support.browser import Tab
from tests.support.desktop import Window, until, virtual_screen
from tests.support.needs import require

SIZE = (96, 64)
# The wall at the exit is green from afar, and blue for an eye that has come out and up to it.
SCENE = """import enfilade as ef
z = 2 - ef.maths.min(2 * ef.time, 4)
is_near = ef.visitor.z > 0.9
wall = ef.Object(ef.Rectangle(9), ef.Unlit((0, 1 - is_near, is_near)), position=(0, 0, 2))
far = ef.Scene(wall, background=0)
portal = ef.Portal(ef.Opening(2), ef.Opening(1, room=far))
scene = ef.Scene(portal, camera=ef.Camera((0, 0, z), (0, 0, z - 1)), background=(1, 0, 0))
"""


def through_a_portal():
    things = [ef.Object(ef.Box(0.3), position=(x, 0, 2), rotation=(0, 30, 0)) for x in (-0.4, 0.5)]
    portal = ef.Portal(ef.Opening(2), ef.Opening(1, rotation=(0, 0, 20), room=ef.Scene(things)))
    return ef.Scene(portal, camera=ef.Camera((0, 0, 1 - ef.time), (0, 0, -9)), background=0)


def isometric():
    things = ef.Object(ef.Plane(), rotation=(90, 0, 0)), ef.Object(ef.Box(2), ef.Diffuse("teal"))
    camera = ef.Camera((2, -2, 1.5), (0, 0, 0), up=(0, 0, 1), orthographic=True, height=7)
    return ef.Scene(things, camera=camera)


def far_away():
    box = ef.Object(ef.Box(), position=(3e7 + 0.4 * maths.sin(ef.time), 0, 0))
    return ef.Scene(box, camera=ef.Camera((3e7, 1, 3), (3e7, 0, 0)))


@pytest.mark.parametrize("make", [through_a_portal, isometric, far_away])
def test_a_page_shows_what_a_still_does(browser, tmp_path, make):
    ef.publish(scene := make(), path := tmp_path / "page.html")
    still = ef.render(scene, SIZE, time=1.5, renderer="live").pixels
    tab = Tab(browser, SIZE)
    shown = tab.open(path, "time=1.5&hud=0").pixels()
    tab.page.context.close()
    assert still.std() > 10 and np.abs(shown - still).mean() < 1


@pytest.mark.slow
def test_the_window_follows_the_camera_through_and_the_visitor_backs_out(tmp_path):
    require(shutil.which("Xvfb") and shutil.which("xdotool"), "Xvfb and xdotool")
    (tmp_path / "through.py").write_text(SCENE)
    with virtual_screen() as display, Window(display, tmp_path, "walk", "through.py") as window:

        def shows(color, x):
            return np.abs(window.pixels()[160, x] - color).max() < 8

        until(lambda: shows((0, 0, 255), 240), "the wall from near by")
        until(lambda: shows((255, 0, 0), 30) or window.do("key", "--delay", 200, "shift+s"), "red")
