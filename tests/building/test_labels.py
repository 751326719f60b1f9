"""Labels, axes and colour bars: where their parts go for an eye, and how they look."""

import pickle
from itertools import combinations

import numpy as np
import pytest
from pytest import approx

import enfilade as ef
from enfilade.arrays import transformed, unit
from enfilade.building.cutouts import HALO, Cutout, rectangle, scan_converted, shapes_of
from enfilade.building.formulas import typeset
from enfilade.building.inks import Inks
from enfilade.building.outlines import signed_area
from enfilade.building.ticks import ticks
from enfilade.extract.eyes import camera_eye
from enfilade.extract.obstacles import Obstacles
from enfilade.maths.operations import to_matrices
from enfilade.maths.table import Table
from enfilade.scene.camera import Pose
from enfilade.scene.color import encoded_srgb
from enfilade.scene.nodes import leaves

CUBE = [(-1, -1, -1), (1, 1, 1)]


class Watched:
    """The lettering of some nodes, as a camera sees it from where it stands or from elsewhere."""

    def __init__(self, nodes, camera):
        scene, self.camera = ef.Scene(nodes), camera
        found = leaves(scene.nodes, eye=camera_eye(scene, camera, 1.6))
        self.parts = [(thing, matrix) for thing, matrix in found if thing.name]
        self.table = Table.of(matrix for _, matrix in self.parts)

    def corners(self, eye=None, time=0.0):
        """The text of each that is shown, and its ink's corners in space and in the picture."""
        eye = np.array(self.camera.position if eye is None else eye, float)
        axes = np.array(Pose(eye, np.array(self.camera.target), np.array(self.camera.up), 1).axes())
        poses = to_matrices(self.table.evaluate({"visitor": eye, "time": time}).reshape(-1, 16))
        for (thing, _), pose in zip(self.parts, poses, strict=True):
            if pose[:3, :3].any():
                low, high = thing.shape.box[:, :2] + [[HALO], [-HALO]]
                points = transformed(pose, np.pad(rectangle(*low, *high)[0], ((0, 0), (0, 1))))
                seen = (points - eye) @ axes.T
                yield (
                    thing.name,
                    points,
                    seen[:, :2] / (1 if self.camera.orthographic else seen[:, 2:]),
                )


def test_scan_conversion_covers_the_area_of_a_shape_and_no_more_where_two_overlap():
    def edges(*polygons):
        return np.concatenate([np.stack([p, np.roll(p, -1, 0)], axis=1) for p in polygons])

    triangle = np.array([(1.3, 2.1), (18.2, 4.4), (7.7, 15.9)])
    assert scan_converted(edges(triangle), (20, 17)).sum() == approx(signed_area(triangle), 1e-3)
    crossed = edges(*rectangle(1, 4, 9, 6.5), *rectangle(4, 1, 6, 9))
    assert scan_converted(crossed, (10, 10)).sum() == approx(20 + 16 - 5)


def test_a_cutout_is_its_letters_and_their_halo_with_the_holes_left_open():
    mesh = Cutout.of(shapes_of(typeset("O"))).mesh
    left, bottom, right, top = typeset("O").ink
    assert mesh.box[:, :2].ravel() == approx(
        [left, bottom, right, top] + HALO * np.array([-1, -1, 1, 1]), abs=0.005
    )
    middle = np.array([left + right, bottom + top, 0]) / 2
    assert np.linalg.norm(mesh.vertices[mesh.faces].mean(axis=1) - middle, axis=1).min() > 0.1


@pytest.mark.parametrize(
    "camera",
    [
        ef.Camera((5, 6, -4), (0, 0, 0)),
        ef.Camera((5, -6, 4), (0, 0, 0), up=(0, 0, 1)),
        ef.Camera((0, 9, 0), (0, 0, 0)),
        ef.Camera((-3, 1, 2), (0, 0, 0), orthographic=True),
    ],
    ids=["above", "z up", "straight down", "orthographic"],
)
def test_a_label_is_level_unstretched_and_in_place_in_any_group(camera):
    label = ef.Label("HH", (1, ef.time, 0), 0.3)
    group = ef.Group(label, position=(0.5, 0, 1), rotation=(0, 0, 90), scale=(-0.5, 2, 7))
    ((*_, (a, b, c, d)),) = Watched(group, camera).corners(time=0.25)
    left, bottom, right, top = typeset("HH").ink
    assert (a[1], b[0]) == approx((b[1], c[0]))
    assert (b[0] - a[0]) / (d[1] - a[1]) == approx((right - left) / (top - bottom), 0.01)

    eye = np.array(camera.position)
    seen = np.array(Pose(eye, np.zeros(3), np.array(camera.up), 1).axes()) @ ((0, -0.5, 1) - eye)
    depth = 1 if camera.orthographic else seen[2]
    assert (a + c) / 2 == approx(seen[:2] / depth, abs=0.01 / depth)
    assert d[1] - a[1] == approx(2 * 0.3 * (top - bottom) / depth, 0.01)


def test_a_label_never_turns_far_from_a_visitor_who_walks_about():
    watched = Watched(ef.Label("H", (3, 1, 0), 0.01), ef.Camera((0, 1.6, 6), (0, 1, 0)))
    for eye in np.random.default_rng(0).uniform((-6, 1, -6), (6, 2, 4), (100, 3)):
        ((_, (a, b, _, d), _),) = watched.corners(eye)
        assert unit(np.cross(b - a, d - a)) @ unit(eye - a) > np.cos(np.radians(27))


@pytest.mark.parametrize(("anchor", "signs"), [("left", (1, 0)), ("top right", (-1, -1))])
def test_an_anchored_label_keeps_off_its_point(anchor, signs):
    camera = ef.Camera((2, 3, 4), (0, 0, 0))
    ((*_, corners),) = Watched(ef.Label("HH", anchor=anchor), camera).corners()
    assert np.sign(corners).mean(axis=0).tolist() == list(signs)


@pytest.mark.parametrize(
    ("span", "most", "texts"),
    [
        ((0, 1), 6, "0 0.2 0.4 0.6 0.8 1.0"),
        ((0.1 + 0.2, 0.7), 7, "0.3 0.4 0.5 0.6 0.7"),
        ((12, -7), 5, "10 5 0 −5"),
        ((0, 3e9), 4, "0 1×10⁹ 2×10⁹ 3×10⁹"),
        ((-1e-5, 1e-5), 3, "−1×10⁻⁵ 0 1×10⁻⁵"),
        ((5_000_003, 5_000_031), 4, "5000010 5000020 5000030"),
    ],
)
def test_ticks_are_round_numbers_in_their_true_places(span, most, texts):
    found = ticks(*span, most)
    assert " ".join(tick.text for tick in found) == texts
    if "×" not in texts:
        values = [float(text.replace("−", "-")) for text in texts.split()]
        assert [span[0] + t.share * (span[1] - span[0]) for t in found] == approx(values)


@pytest.mark.parametrize(
    "axes",
    [
        {"bounds": CUBE},
        {"bounds": [(0, 5), (0, 1), (0, 3)], "labels": ["time (s)", "h", "depth of it"]},
        {"bounds": [(0, 0, 0), (3, 2, 0)], "ranges": [(-1500, 2500), (5e6, 5e6 + 40)]},
    ],
    ids=["cube", "titles", "flat"],
)
def test_the_numbers_of_axes_keep_apart_from_any_side(axes):
    axes = ef.Axes(**axes)
    center, reach = axes.box.center, 2 * np.linalg.norm(axes.box.size)
    watched = Watched(axes, ef.Camera(center + (0, 0, reach), center, 30))
    counts = []
    for way in unit(np.random.default_rng(1).normal(size=(50, 3))):
        boxes = [(c.min(axis=0), c.max(axis=0)) for *_, c in watched.corners(center + reach * way)]
        for (low, high), (other_low, other_high) in combinations(boxes, 2):
            assert (np.minimum(high, other_high) < np.maximum(low, other_low)).any()
        counts.append(len(boxes))
    assert np.median(counts) >= 0.8 * len(watched.parts)


def test_each_number_is_beside_its_coordinate_and_above_the_floor():
    axes = ef.Axes([(10, 0, 30), (14, 3, 34)], None)
    flat_on = Watched(axes, ef.Camera((12, 1.5, 50), (12, 1.5, 32), orthographic=True))
    middles = {int(text): corners.mean(axis=0) for text, _, corners in flat_on.corners()}
    assert sorted(middles) == [0, 1, 2, 3, 10, 11, 12, 13, 14]
    assert [middles[x][0] for x in range(10, 15)] == approx([-2, -1, 0, 1, 2], abs=0.02)
    assert [middles[y][1] for y in range(4)] == approx([-1.5, -0.5, 0.5, 1.5], abs=0.02)
    from_above = Watched(axes, ef.Camera((18, 5, 42), (12, 1.5, 32)))
    assert min(points[:, 1].min() for _, points, _ in from_above.corners()) > 0


def test_a_bar_with_no_position_keeps_to_the_right_of_its_data():
    bars = [ef.ColorBar("magma", (0, 1), name) for name in "ab"]
    box = ef.Object(ef.Box((4, 1, 2)), position=(7, 0, 0))
    watched = Watched([*bars, box], ef.Camera((7, 3, 20), (7, 0, 0), orthographic=True))
    for eye in ((7, 3, 20), (-9, 2, -4), (15, 9, 1)):
        first, second = (corners[:, 0] for *_, corners in watched.corners(eye))
        assert np.hypot(2, 1) < first.min() < first.max() < second.min() < 6


@pytest.mark.slow
def test_a_bar_shows_the_very_colours_of_its_data(renderer):
    values = np.linspace(-1, 3, 100)[::-1] * 0.99 + 0.01
    scene = ef.Scene(
        ef.ColorBar("turbo", (-1, 3), position=(0, 0, 0), size=1),
        ef.Object(
            ef.Rectangle((0.2, 1)),
            ef.Unlit(lambda s: ef.colormap(4 * s.uv.y - 1, "turbo", (-1, 3))),
            position=(-0.3, 0, 0),
        ),
        camera=ef.Camera((0, 0, 9), (0, 0, 0), np.degrees(2 * np.arctan(0.5 / 9))),
    )
    pixels = ef.render(scene, size=(100, 100), renderer=renderer).pixels.astype(int)[2:-2, :, :3]
    assert np.abs(pixels[:, 50] - pixels[:, 20]).max() <= 4
    assert (
        np.abs(pixels[:, 50] - encoded_srgb(ef.colormap(values, "turbo", (-1, 3)))[2:-2]).max() <= 6
    )


@pytest.mark.parametrize(
    "renderer", ["live", "whitted", pytest.param("path", marks=pytest.mark.slow)]
)
def test_a_label_has_the_ink_of_its_glyph_reads_forwards_and_casts_no_shadow(renderer):
    wall = ef.Object(ef.Rectangle(9), ef.Diffuse((0, 0, 1)), position=(0, 0, 2))
    camera = ef.Camera((0, 0, -9), (0, 0, 0), np.degrees(2 * np.arctan(0.5 / 9)))
    scene = ef.Scene(
        ef.Label("L", size=1, color=(1, 0, 0)), wall, ef.SunLight((0.2, 0, 1)), camera=camera
    )
    red, green, blue = ef.render(scene, size=(96, 96), renderer=renderer).linear.transpose(2, 0, 1)
    is_ink = red - green > 0.4
    assert is_ink.mean() == approx(sum(map(signed_area, typeset("L").outline.polygons())), 0.1)
    rows, columns = np.nonzero(is_ink)
    assert np.median(columns) < columns.mean() < 48 < rows.mean()
    assert blue[:, :25].min() == approx(blue[0, 0], 0.02)


@pytest.mark.parametrize(
    ("options", "is_dark"),
    [
        ({}, True),
        ({"background": "white"}, True),
        ({"background": "navy"}, False),
        ({"ambient": 1}, False),
    ],
)
def test_ink_stands_out_from_the_background(options, is_dark):
    eye = camera_eye(ef.Scene(**options), ef.Camera((0, 2, 5), (0, 0, 0)), 1.6)
    assert (Inks.of(None, eye.backdrop).text.data.max() < 0.1) == is_dark


def test_nothing_of_them_is_in_a_walkers_way():
    nodes = ef.Scene(
        ef.Axes(CUBE), ef.Label("wide words", size=1), ef.ColorBar("jet", (0, 1))
    ).nodes
    obstacles = Obstacles(nodes, {"time": 0.0}, np.array([0.3, 0.5, 2]), 5)
    assert not len(obstacles.fixed)
    assert not len(obstacles.moving_near(np.zeros(3), 9, {"time": 0.0}))


def test_they_have_bounds_and_survive_the_way_to_a_worker():
    scene = ef.Scene(ef.Axes(CUBE), ef.Label("$x$"), ef.Label(" "), ef.ColorBar("jet", (0, 0)))
    assert pickle.loads(pickle.dumps(scene)).digest == scene.digest
    assert ef.Scene(ef.Label("a")).digest != ef.Scene(ef.Label("b")).digest
    assert ef.Label("HH", (5, 6, 7)).bounds.center == approx((5, 6, 7), abs=0.01)


@pytest.mark.parametrize(
    ("make", "message"),
    [
        (lambda: ef.Label(3), "Label text must be text"),
        (lambda: ef.Label("a", size=0), "positive"),
        (lambda: ef.Label("a", anchor="centre"), "Did you mean 'center'"),
        (lambda: ef.Axes(5), "Axes bounds must be"),
        (lambda: ef.Axes([(1, 1, 1), (np.nan, 2, 2)]), "finite points"),
        (lambda: ef.Axes(CUBE, "xyz"), "list of three titles"),
        (lambda: ef.Axes(CUBE, ["a", "b", r"$\oops$"]), "no command"),
        (lambda: ef.Axes(CUBE, ranges=[(1, 1), None, None]), "ends that differ"),
        (lambda: ef.ColorBar("magm", (0, 1)), "Did you mean 'magma'"),
        (lambda: ef.ColorBar("magma", (0, ef.time)), "plain, finite"),
    ],
)
def test_mistakes_are_named(make, message):
    with pytest.raises(ef.SceneError, match=message):
        make()


def test_a_render_shows_a_label_level_with_its_camera_and_dark_on_white(renderer):
    camera = ef.Camera((3, -4, 5), (0, 0, 0), up=(0, 0, 1), orthographic=True, height=1)
    scene = ef.Scene(ef.Label("I", (0.3, 0.2, 0), size=0.8), camera=camera, background="white")
    rows, columns = np.nonzero(ef.render(scene, (96, 96), renderer=renderer).linear[..., 0] < 0.3)
    assert np.ptp(rows) + 1 == approx(96 * 0.8 * typeset("I").ink.top, abs=2)
    assert np.ptp(columns) < 8
