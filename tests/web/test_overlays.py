"""Where the overlays are in each room of the museum, on phones and desktops. No room is drawn."""

from pathlib import Path

import numpy as np
import pytest

import enfilade as ef
from enfilade import museum
from enfilade.arrays import transformed
from enfilade.maths import matrices
from enfilade.maths.operations import to_matrices
from enfilade.maths.tape import evaluate
from enfilade.scene.camera import Pose
from enfilade.scene.motion import setting_values
from enfilade.scene.nodes import leaves
from enfilade.web import page as page_module
from enfilade.web.catalogue import worded
from tests.support.browser import PHONE, PHONE_SIZES

# Whatever paints over the canvas or takes a finger, as left, top, right and bottom.
BOXES = """selector => [...document.querySelectorAll(selector)]
  .filter((each) => each.checkVisibility())
  .map((each) => each.getBoundingClientRect())
  .map(({ left, top, right, bottom }) => [left, top, right, bottom])"""
OVERLAYS, TARGETS = "#hud :is(.panel, button, label, #compass)", "#hud :is(button, input, select)"


@pytest.fixture(scope="module")
def page_file(tmp_path_factory):
    read, entry = page_module._read, Path(__file__).with_name("hud_alone.js").read_text("utf-8")
    layout = {"spaces": [{"moving": True, "size": None}], "start": 0}
    path = tmp_path_factory.mktemp("pages") / "overlays.html"
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(page_module, "_read", lambda name: entry if name == "main.js" else read(name))
        patch.setattr(page_module, "_script", page_module._script.__wrapped__)
        patch.setattr(page_module, "contents_3d", lambda *_: {"layout": layout})
        patch.setattr(page_module, "sections_3d", lambda *_: "")
        ef.publish(museum.scene("museum"), path)
    return path


@pytest.fixture(scope="module")
def arrivals():
    """For each room: its name, its field of view, and its placard's corners as x / z and y / z."""
    scene, found = museum.scene("museum"), []
    values = setting_values(scene.settings, {}) | {"time": 0.0}
    for room in scene.rooms:
        pose = Pose.of(*room.camera.tape().run(values))
        ((placard, outer),) = (e for e in worded(room.nodes) if isinstance(e[0], ef.Placard))
        board, matrix = next(leaves([placard], outer))
        matrix = to_matrices(evaluate(matrices.compose(matrix, board.local_from_mesh), values))
        corners = transformed(matrix, board.shape.silhouette_at(values))
        seen = (corners - pose.position) @ np.transpose(pose.axes())
        found.append((room.name, pose.fov, seen[:, :2] / seen[:, 2:]))
    return found


def covered(page, selector=OVERLAYS):
    size = page.viewport_size
    mask = np.zeros((size["height"], size["width"]), bool)
    for left, top, right, bottom in np.rint(page.evaluate(BOXES, selector)).astype(int).clip(0):
        mask[top:bottom, left:right] = True
    return mask


def assert_targets_are_large_and_on_screen(page):
    boxes, size = np.array(page.evaluate(BOXES, TARGETS)), page.viewport_size
    assert (boxes[:, 2:] - boxes[:, :2]).min() >= 44 and boxes.min() >= 0
    assert (boxes[:, 2:] <= (size["width"], size["height"])).all()


@pytest.mark.parametrize("size", [*PHONE_SIZES, (800, 450), (1366, 650)], ids=str)
def test_no_overlay_hides_the_placard_on_arrival(page_file, arrivals, tab, size):
    is_phone, (width, height) = size in PHONE_SIZES, size
    page = tab(size, **PHONE if is_phone else {}).open(page_file).page
    for space, (name, fov, corners) in enumerate(arrivals):
        fov = page.evaluate("given => arrive(...given)", [space, name, fov])
        points = np.divide(size, 2) + corners * (1, -1) * height / 2 / np.tan(np.radians(fov / 2))
        (left, top), (right, bottom) = np.array([points.min(0), points.max(0)], int)
        assert 0 <= left < right < width and 0 <= top < bottom < height, name
        mask = covered(page)
        assert mask.any() and not mask[top:bottom, left:right].any(), name
        if is_phone:
            assert mask.mean() <= 0.1 and not mask[height // 2 :, : width // 2].any(), name


@pytest.mark.parametrize("size", PHONE_SIZES, ids=str)
def test_on_a_phone_every_control_can_be_opened_and_is_large(page_file, arrivals, tab, size):
    opened = tab(size, **PHONE).open(page_file)
    page, names = opened.page, [name for name, _, _ in arrivals]
    for name, controls, count in (("Seashells", "input", 7), ("Portals", "#keys button", 4)):
        page.evaluate("space => arrive(space, '', 60)", names.index(name))
        assert not page.evaluate(BOXES, controls)
        page.get_by_role("button", name="Adjust").tap()
        assert len(page.evaluate(BOXES, controls)) == count
        assert_targets_are_large_and_on_screen(page)
        assert not covered(page)[size[1] // 2 :, : size[0] // 2].any()  # the walking thumb's
        page.get_by_role("button", name="Adjust").tap()
    page.get_by_role("button", name="Plan").tap()
    assert len(page.evaluate(BOXES, "#plan button")) == len(names)
    assert_targets_are_large_and_on_screen(page)
    assert not (covered(page, "#plan") & covered(page, "#buttons")).any()
    if size == PHONE_SIZES[0]:
        assert not opened.barriers()
