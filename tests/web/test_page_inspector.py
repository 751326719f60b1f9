"""The pixel inspector in a real browser, held to `ef.explain` for the same pixels."""

import numpy as np
import pytest
from pytest import approx

import enfilade as ef
from enfilade.arrays import length, unit
from enfilade.offline.inspection.drawing import FAINT, PATHS
from enfilade.offline.inspection.listing import MAX_LINES, lines_of, sum_label, title_of
from tests.support.browser import Tab

pytestmark = pytest.mark.slow

POINTS, DENSITY, SIZE = (750, 340), 0.4, (300, 136)  # few pixels are quickly drawn
MIRROR, GLASS, SHADOW, PORTAL = (262, 196), (491, 176), (192, 243), (132, 150)
MIDDLE, BEHIND = (375, 170), (212, 201)
HOSTILE = '<img src=x onerror="alert(1)"> & __proto__'


def scene():
    far = ef.Scene(
        ef.Object(ef.Box((30, 30, 0.2)), ef.Diffuse("#40c060"), position=(0, 0, -3), name="wall"),
        ef.PointLight((0, 2, -1), falloff=False),
        name="beyond",
    )
    return ef.Scene(
        ef.Object(ef.Box((16, 0.2, 9)), ef.Diffuse("#8794ad"), position=(0, -0.1, 0), name="floor"),
        ef.Object(ef.Sphere(0.8), ef.Glass(1.5), position=(2.2, 0.9, 0)),
        ef.Object(ef.Sphere(0.8), ef.Mirror(), position=(-2.2, 0.8, 0), name=HOSTILE),
        ef.Portal(ef.Opening(2, (-5, 1.1, -1)), ef.Opening(2, (0, 1, 0), (0, 180, 0), far)),
        ef.PointLight((ef.Slider("x", 2, min=-6, max=2), 5, -2), falloff=False),
        camera=ef.Camera((0, 3, 8), (0, 1, 0), fov=45),
        background="#283145",
        exposure=0.5,
    )


@pytest.fixture(scope="module")
def opened(browser, tmp_path_factory):
    ef.publish(scene(), path := tmp_path_factory.mktemp("inspector") / "page.html")
    return Tab(browser, POINTS, has_touch=True, device_scale_factor=DENSITY).open(path, "time=0")


@pytest.fixture
def page(opened):
    page = opened.page
    page.focus("#view")
    page.keyboard.press("i")
    page.wait_for_selector("#inspector")
    yield page
    page.get_by_role("button", name="Stop inspecting").tap()
    page.wait_for_selector("#inspector", state="hidden")
    assert not page.locator("#rays *").count() and not opened.errors


def rows_of(page):
    """Each row's words, and then any numbers."""
    return page.eval_on_selector_all(
        "#inspector :is(tbody, tfoot) tr",
        """rows => rows.map((row) => [
            (row.querySelector("bdi") ?? row.cells[0]).textContent,
            ...[...row.querySelectorAll("td[title]")].map((cell) => +cell.title)])""",
    )


def settle(page):
    page.evaluate(
        "new Promise(requestAnimationFrame).then(() => new Promise(requestAnimationFrame))"
    )
    page.wait_for_selector('#inspector [aria-busy="false"]')


def slide(page, value):
    script = "(input, value) => { input.value = value; input.dispatchEvent(new Event('input')); }"
    page.eval_on_selector("#sliders input", script, value)


def explained(page, point, **options):
    """What `explain` finds at a point, once the panel lists that pixel too."""
    pixel = [int(DENSITY * each) for each in point]
    tree = ef.explain(scene(), pixel, SIZE, **options)
    page.get_by_text(title_of(tree)).wait_for()
    settle(page)
    return tree


def check(page, point, **options):
    """The panel must list what `explain` does. Returns its words."""
    tree = explained(page, point, samples=1, **options)
    wanted = [(line.text, line.light) for line in lines_of(tree.rays, MAX_LINES, FAINT)]
    wanted.append((sum_label(tree), tree.traced))
    rows = rows_of(page)
    assert [words for words, *_ in rows] == [words for words, _ in wanted]
    for (_, *found), (_, light) in zip(rows, wanted, strict=True):
        assert found == approx([] if light is None else light.tolist(), rel=0.01, abs=1e-4)
    return "\n".join(words for words, *_ in rows)


def drawn(page, style):
    """For each stroke of a style: whether it is dashed, and its two ends on the screen."""
    return page.eval_on_selector_all(
        f'#rays [data-style="{style}"]',
        r"""paths => paths.map((path) => [path.matches(".dashed"),
            ...path.getAttribute("d").split(/[ML,]/).slice(1, 5).map(Number)])""",
    )


def test_clicks_and_taps_list_what_explain_does(page, opened):
    page.touchscreen.tap(*GLASS)
    assert "refraction hits floor" in check(page, GLASS)
    page.mouse.click(*MIRROR)
    assert f"camera ray hits {HOSTILE}\nreflection hits" in check(page, MIRROR)
    assert not page.locator("#inspector img").count()
    page.touchscreen.tap(*PORTAL)
    assert "enters a portal to beyond\nbeyond, it hits wall" in check(page, PORTAL)

    for button in page.locator("#inspector button").all():
        assert min(button.bounding_box()[side] for side in ("width", "height")) >= 44
    page.get_by_role("button", name="beyond, it hits wall").tap()
    assert "normal (0, 0, 1)" in page.inner_text("#inspector")
    assert not opened.barriers()


def test_a_blocked_ray_is_traced_again_when_a_slider_moves(page):
    page.mouse.click(*SHADOW)
    assert f"point light: blocked by {HOSTILE}" in check(page, SHADOW)
    assert not drawn(page, "shadow")
    assert any(stroke[1:3] == approx(SHADOW, abs=2) for stroke in drawn(page, "blocked"))
    slide(page, -6)
    assert "shadow ray arrives" in check(page, SHADOW, values={"x": -6})
    assert drawn(page, "shadow") and not drawn(page, "blocked")
    slide(page, 2)


def test_a_ray_is_dashed_just_where_a_ball_hides_it(page):
    page.mouse.click(*BEHIND)
    check(page, BEHIND)
    before, hidden, after = sorted(drawn(page, "shadow"), key=lambda stroke: stroke[1])
    assert [before[0], hidden[0], after[0]] == [False, True, False]
    # The lines of sight to both its ends graze the ball.
    forward = unit(np.array([0, -2, -8]))
    up, scale = np.cross((1, 0, 0), forward), np.tan(np.radians(22.5)) / 170
    for x, y in (hidden[1:3], hidden[3:5]):
        sight = unit(forward + scale * ((x - 375) * np.array([1, 0, 0]) + (170 - y) * up))
        assert length(np.cross(sight, (-2.2, 0.8 - 3, -8))) == approx(0.8, abs=0.03)

    # The rays stay in the scene: from elsewhere the camera ray is no longer a dot.
    assert all(length(np.subtract(s[1:3], s[3:5])) < 1 for s in drawn(page, "camera"))
    page.keyboard.down("d")
    ray = """document.querySelector('#rays [data-style="camera"]')"""
    page.wait_for_function(f"() => {ray}?.getBBox().width > 100")
    page.keyboard.up("d")
    page.get_by_role("button", name="Reset").tap()


def test_the_keyboard_follows_paths_through_the_middle_pixel(page):
    page.keyboard.press("Shift+Enter")
    tree = explained(page, MIDDLE, renderer="path", samples=PATHS)
    # Rounding decides which of these nearly equal paths are unfolded, so their sums are compared.
    (*rows, (_, *whole)), found = rows_of(page), []
    for words, *light in rows:
        found += [np.zeros(3)] if words.startswith("camera ray") else []
        found[-1] += light or 0
    wanted = [sum(ray.light for ray in tree.rays if ray.sample == n) for n in range(PATHS)]
    assert np.array(found) == approx(np.array(wanted), rel=0.05)  # its photons are its own
    assert whole == approx(tree.traced.tolist(), rel=0.02)
    assert len(drawn(page, "bounce")) >= PATHS / 2

    page.get_by_role("button", name="Paths").press("Enter")
    check(page, MIDDLE)


def test_a_click_is_answered_while_the_picture_is_traced(page):
    page.keyboard.press("t")
    page.get_by_text("Traced").wait_for()
    page.mouse.click(*MIRROR)
    check(page, MIRROR)
    assert "64 samples" not in page.inner_text("#traced")
    page.keyboard.press("t")
