"""The pixel inspector: with no window, by its strokes; and in a real one, by its pixels."""

import shutil

import numpy as np
import pytest
from PIL import Image
from pytest import approx

import enfilade as ef
from enfilade.live.targets import RenderTargets
from enfilade.offline.inspection.drawing import COLORS
from enfilade.scene.camera import Pose
from enfilade.spaces.portal_graph import PortalGraph
from enfilade.window.inspector import Inspector, Question
from enfilade.window.preloader import Preloader
from tests.support.desktop import Window, until, virtual_screen
from tests.support.needs import require

SIZE = (201, 101)


def pose(position, target, space=0, height=None):
    return Pose(np.array(position, float), np.array(target, float), np.eye(3)[1], 90, height, space)


@pytest.fixture(scope="module")
def strokes():
    """A ray from z = 5 enters a portal at z = 0, comes out at x = 100, and ends at x = 106."""
    far = ef.Scene(ef.Object(ef.Box((0.2, 9, 9)), ef.Unlit(), position=(106.1, 0, 0)))
    portal = ef.Portal(ef.Opening(2), ef.Opening(2, (100, 0, 0), (0, 90, 0), far))
    post = ef.Object(ef.Box((0.01, 4, 1)), ef.Unlit(), position=(1, 0, 2.5))
    glass = ef.Object(ef.Box((0.01, 4, 0.5)), ef.Glass(), position=(1, 0, 4))
    graph, values = PortalGraph(ef.Scene(portal, post, glass), 2), {"time": 0.0}
    preloader = Preloader(graph, RenderTargets.of(1))
    preloader.need(0), preloader.need(1)
    inspector = Inspector(graph, preloader)
    inspector.question = Question(pose((0, 0, 5), (0, 0, 0)), (100, 50), SIZE, False)

    def strokes(eye, kind):
        """Rows of where each begins and ends across the screen, and whether it is in sight."""
        until(lambda: not inspector.update(values, eye, SIZE), "the rays")
        shown = inspector.shown
        wanted = [each.ray.kind == kind and each.style != "normal" for each in shown.segments]
        own = [each for each in shown.strokes if wanted[each.segment]]
        return np.array([(s.start[0] - 100.5, s.end[0] - 100.5, s.is_seen) for s in own])

    yield strokes
    inspector.close(), preloader.close()


@pytest.mark.slow
def test_a_post_hides_a_ray_and_glass_does_not(strokes):
    # From 5 m away a metre is 10.1 pixels, and the post, which is 1 m nearer, covers 1.25 m.
    wanted = np.array([(-2.5, -0.625, 1), (-0.625, 0.625, 0), (0.625, 2.5, 1)]) * (10.1, 10.1, 1)
    assert strokes(pose((5, 0, 2.5), (0, 0, 2.5)), "camera") == approx(wanted, abs=0.4)
    wanted = np.array([(-2.5, -0.5, 1), (-0.5, 0.5, 0), (0.5, 2.5, 1)]) * (10.1, 10.1, 1)
    assert strokes(pose((5, 0, 2.5), (0, 0, 2.5), height=10), "camera") == approx(wanted, abs=0.4)


@pytest.mark.slow
def test_a_ray_beyond_a_portal_shows_only_in_its_opening_or_in_its_own_space(strokes):
    # From (-2, 0, 2) it starts 45° to the right, and is cut off by the opening's edge, at x = -1.
    assert strokes(pose((-2, 0, 2), (-2, 0, 0)), "portal") == approx(
        np.array([(50.5, 25.25, 1)]), abs=0.4
    )
    assert len(strokes(pose((-2, 0, -2), (0, 0, -2)), "portal")) == 0
    inside = pose((103, 0, 5), (103, 0, 0), space=1)
    assert strokes(inside, "portal") == approx(np.array([(-30.3, 30.3, 1)]), abs=0.4)


SCENE = """import enfilade as ef
x = ef.Slider("x", 3, min=-3, max=3)
scene = ef.Scene(
    ef.Object(ef.Sphere(1), ef.Diffuse((0, 0, 1)), name="the ball", position=(2, -1, 0)),
    ef.PointLight((2 + x, -1, 3), falloff=False),
    camera=ef.Camera((0, 0, 8), (0, 0, 0)),
    background=0,
)
"""


@pytest.mark.slow
def test_a_click_draws_and_lists_rays_which_follow_a_slider(tmp_path):
    require(shutil.which("Xvfb") and shutil.which("xdotool"), "Xvfb and xdotool")
    (tmp_path / "ball.py").write_text(SCENE)

    def shadow_ray(pixels):
        """The columns that it is drawn in, below the panel."""
        is_yellow = np.abs(pixels[170:, :, :3] - COLORS["shadow"]).max(axis=-1) < 12
        return np.flatnonzero(is_yellow.any(axis=0))

    with virtual_screen() as display, Window(display, tmp_path, "walk", "ball.py") as window:
        window.do("key", "i", "mousemove", 330, 205, "click", 1)
        window.wait_for_text("Sum: the pixel")
        tree = ef.explain(ef.open_scene(tmp_path / "ball.py"), (330, 205), (480, 320), samples=1)
        assert str(tree) in window.log.read_text() and "hits the ball" in str(tree)
        until(lambda: shadow_ray(window.pixels()).max(initial=0) > 450, "the shadow ray")

        window.do("key", "p")
        window.wait_for_text("Saved")
        (shot,) = tmp_path.glob("enfilade-*.png")
        assert shadow_ray(np.asarray(Image.open(shot), int)).max() > 450

        window.do("key", "--delay", 20, *["minus"] * 40)
        until(lambda: shadow_ray(window.pixels()).min(initial=480) < 200, "the lamp move")
        window.do("key", "Escape")
        until(lambda: not len(shadow_ray(window.pixels())), "the rays go")
