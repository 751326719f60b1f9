"""A page and a window show bloom, fog, a panorama's sun and an effect's guides as a still does."""

import numpy as np
import pytest

import enfilade as ef
from enfilade import flat, maths
from enfilade.spaces.portal_graph import PortalGraph
from enfilade.window.viewport import Viewport
from tests.support.browser import CHROMIUM, Tab, chromium
from tests.support.needs import require

SIZE = (96, 64)
LAMP = flat.Object(ef.sdf.circle(0.1), flat.Emissive(0.9), position=(0.3, 0.4))
PLANE = flat.Scene(LAMP, bloom=0.6, effect=lambda pixel: pixel.sample((9, 0)))


def misty():
    def effect(pixel):
        tint = maths.vec3(1, 1 + pixel.normal.x / 2, maths.clamp(pixel.sample((3, 0)).depth / 6))
        return pixel.sample((0, 2.5)) * tint

    sky = np.full((32, 64, 3), 0.1)
    sky[8, 10] = 400
    beyond = ef.Scene(background=1, camera=ef.Camera((0, 0, 1), (0, 0, 0)))
    return ef.Scene(
        ef.Object(ef.Sphere(), ef.Pbr(0.8, 0, 0.3), position=(0.6, 0.5, 0)),
        ef.Object(ef.Plane(), ef.Diffuse(0.5)),
        ef.Portal(ef.Opening(1, position=(-0.8, 0.7, 0)), ef.Opening(1, room=beyond)),
        camera=ef.Camera((0, 1, 3), (0, 0.5, 0)),
        background=ef.Environment(sky),
        ambient=0.1,
        fog=ef.Fog((0.3, 0.2, 0.1), 8),
        bloom=0.3,
        effect=effect,
        display="filmic",
    )


@pytest.mark.slow
def test_the_page(tmp_path):
    require(CHROMIUM, "Chromium")
    with chromium() as browser:
        for scene, renderer in ((misty(), "live"), (PLANE, None)):
            ef.publish(scene, page := tmp_path / f"{renderer}.html")
            still = ef.render(scene, SIZE, renderer=renderer).pixels
            assert np.abs(Tab(browser, SIZE).open(page).pixels() - still).mean() < 1.5


@pytest.mark.slow
def test_the_window_in_motion_and_traced():
    graph = PortalGraph(misty(), SIZE[0] / SIZE[1])
    viewport, values = Viewport(graph), graph.values(0, {})
    pose, still = graph.camera(values), ef.render(graph.scene, SIZE).pixels.astype(int)
    viewport.preloader.need(1)
    viewport.draw_frame(values, pose, SIZE, SIZE[0] / SIZE[1], is_interactive=True)
    for steps in (0, 12):
        for _ in range(steps):
            viewport.trace(values, pose, SIZE, is_path=False)
        shown = viewport.runner.read_texture(viewport.shown.texture)[..., :3]
        assert np.abs(shown - still).mean() < 3
