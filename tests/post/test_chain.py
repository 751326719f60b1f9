"""A pass that is added to the chain follows every renderer. Here it is a separable box blur."""

import numpy as np
import pytest
from pytest import approx
from scipy.ndimage import uniform_filter

import enfilade as ef
from enfilade import flat
from enfilade.gpu.descriptors import Texture, View
from enfilade.gpu.runner import Runner
from enfilade.gpu.shaders import generated
from enfilade.post.chain import CHAIN, Scope
from enfilade.post.draws import ScreenChain
from enfilade.post.passes import ImagePass
from enfilade.post.tiles import spans
from enfilade.spaces.portal_graph import PortalGraph
from enfilade.window.viewport import Viewport
from tests.support.browser import CHROMIUM, Tab, chromium
from tests.support.needs import require
from tests.support.optics import flat_on

SIZE = (30, 22)
RADIUS = 2
SPOTS = ef.Scene(
    ef.Object(ef.Sphere(0.6), ef.Unlit((1, 0.2, 0)), position=(-0.9, 0.6, 0)),
    ef.Object(ef.Sphere(0.4), ef.Unlit((0, 0.5, 2)), position=(0.2, -0.3, 0)),
    camera=flat_on(),
    background=0.1,
)
LAMP = flat.Scene(flat.Object(ef.sdf.circle(0.3), flat.Emissive((1, 0.5, 2)), position=(0.3, 0.6)))
GLOW = flat.Scene(ambient=0.2, effect=lambda pixel: ef.maths.step(0.5, pixel.uv.x) * pixel.color)


def box_blur(_scene):
    def along(step, source, target):
        code = f"""
            fn apply(pixel: Pixel) -> vec4f {{
                var sum = vec4f(0.0);
                for (var n = -{RADIUS}; n <= {RADIUS}; n++) {{
                    sum += load_{source}(pixel.index + n * vec2i{step});
                }}
                return sum / {2 * RADIUS + 1}.0;
            }}"""
        return ImagePass(generated(code), reads=(source,), writes=target, radius=RADIUS)

    return [along((1, 0), "color", "across"), along((0, 1), "across", "color")]


def blurred(image):
    return uniform_filter(image, 2 * RADIUS + 1, mode="nearest", axes=(0, 1))


@pytest.fixture
def add_blur(monkeypatch):
    """It also makes tiles and bands far smaller than the picture."""
    monkeypatch.setattr("enfilade.live.stills._LARGEST_TILE", 12)
    monkeypatch.setattr("enfilade.post.dispatches.BAND_PIXELS", 1)
    monkeypatch.setattr("enfilade.offline.cluster.BAND_ROWS", 5)
    before = CHAIN.copy()
    yield lambda scope: CHAIN.insert(0, (scope, box_blur))
    CHAIN[:] = before


@pytest.mark.parametrize("scope", [Scope.SPACE, Scope.PICTURE])
@pytest.mark.parametrize("name", ["live", "whitted", "path", "gather", "scatter"])
def test_a_new_pass_reads_its_neighbours_across_tiles_and_bands(add_blur, name, scope):
    scene = LAMP if name in ("gather", "scatter") else SPOTS
    sharp = ef.render(scene, SIZE, renderer=name, samples=2).linear
    add_blur(scope)
    assert np.abs(sharp - blurred(sharp)).max() > 0.3
    light = ef.render(scene, SIZE, renderer=name, samples=2).linear
    assert light == approx(blurred(sharp), abs=0.005 if name == "live" else 1e-5)


def test_it_blurs_alpha_too_and_leaves_debug_views_alone(add_blur, traversal):
    sharp = ef.render(SPOTS, SIZE, samples=2, transparent=True)
    normals = ef.render(SPOTS, SIZE, show="normal").linear
    add_blur(Scope.PICTURE)
    picture = ef.render(SPOTS, SIZE, samples=2, transparent=True)
    assert picture.linear == approx(blurred(sharp.linear), abs=1e-5)
    assert picture.alpha == approx(blurred(sharp.alpha), abs=1e-5)
    assert np.array_equal(ef.render(SPOTS, SIZE, show="normal").linear, normals)


def test_a_cluster_leaves_no_seams_between_its_bands(add_blur):
    from distributed import Client

    def effect(pixel):
        return pixel.color * pixel.uv.y - pixel.direction.z

    sharp = ef.render(SPOTS, SIZE, samples=1).linear
    add_blur(Scope.PICTURE)
    scene = ef.Scene(SPOTS.nodes, camera=flat_on(), background=0.1, effect=effect)
    with Client(processes=False, n_workers=1, dashboard_address=None) as client:
        light = ef.render(scene, SIZE, samples=1, client=client).linear
    v = 1 - (np.arange(SIZE[1]) + 0.5) / SIZE[1]
    assert light == approx(blurred(sharp) * v[:, None, None] + 1, abs=1e-5)


@pytest.mark.parametrize("display", ["srgb", "filmic", "raw"])
def test_the_window_draws_it_before_the_display_transform(add_blur, display):
    add_blur(Scope.PICTURE)
    texels = np.random.default_rng(0).random((*SIZE[::-1], 4)).astype(np.float16)
    color = Texture("rgba16float", "TEXTURE_BINDING|COPY_DST", (*SIZE, 1), data=(texels,))
    screen = Texture("rgba8unorm", "RENDER_ATTACHMENT|COPY_SRC", (*SIZE, 1))
    runner = Runner()
    runner.run(ScreenChain.of(ef.Scene(display=display), View(color), View(screen)).commands)
    expected = ef.Picture(blurred(texels[..., :3].astype(float)), display).pixels.astype(int)
    assert runner.read_texture(screen)[..., :3] == approx(expected, abs=1)


@pytest.mark.parametrize("is_traced", [False, True])
def test_the_window_saves_a_picture_that_has_been_through_it_once(add_blur, is_traced):
    def screenshot():
        graph = PortalGraph(SPOTS, SIZE[0] / SIZE[1])
        viewport, values = Viewport(graph), graph.values(0, {})
        pose = graph.camera(values)
        for _ in range(3 * is_traced):
            viewport.trace(values, pose, SIZE, is_path=False)
        return viewport.final_light(values, pose, SIZE).astype(float)

    sharp = screenshot()
    add_blur(Scope.PICTURE)
    assert screenshot() == approx(blurred(sharp), abs=0.005)


@pytest.mark.parametrize("scene", [SPOTS, GLOW], ids=["3D", "2D"])
@pytest.mark.slow
def test_a_page_shows_what_the_still_does(add_blur, scene, tmp_path):
    require(CHROMIUM, "Chromium")
    add_blur(Scope.SPACE)
    add_blur(Scope.PICTURE)
    ef.publish(scene, page := tmp_path / "page.html")
    still = ef.render(scene, (90, 66), renderer="live" if scene is SPOTS else None).pixels
    with chromium() as browser:
        assert np.abs(Tab(browser, (90, 66)).open(page).pixels() - still).mean() < 1


@pytest.mark.parametrize(("length", "longest", "apron"), [(1, 4, 2), (23, 5, 0), (23, 5, 3)])
def test_tiles_keep_each_pixel_once_with_its_neighbours(length, longest, apron):
    found = spans(length, longest, apron)
    assert [n for span in found for n in span.computed[span.kept_in_tile]] == list(range(length))
    for computed, kept, _ in found:
        assert 0 <= computed.start <= max(kept.start - apron, 0)
        assert length >= computed.stop >= min(kept.stop + apron, length)
