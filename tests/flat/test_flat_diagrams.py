"""Ray diagrams: what is drawn and where, and that the three kinds of file show the same."""

from itertools import combinations
from xml.etree import ElementTree

import numpy as np
import pygame
import pypdfium2
import pytest
from PIL import Image
from pytest import approx

import enfilade as ef
from enfilade import flat, sdf

MM = 96 / 25.4  # pixels


def bench(u, f=0.1, kind=flat.ThinLens, *more, height=0.02):
    return flat.Scene(flat.Arrow((-u, 0), height), kind(f, 0.12), *more)


def layers(scene, size=(1280, 720), **options):
    return flat.diagram(scene, None, size, **options).drawing.layers


def words(drawn):
    return [text.words for text in drawn["labels"]]


def box_of(text):
    corners = np.vstack(text.outline.polygons(0.1))
    return np.array([corners.min(axis=0), corners.max(axis=0)])


def tips(drawn):
    """Of the object, and then of its images."""
    return np.array([head.loops[0][0] for head in drawn["arrows"][1::2]])


def gap(point, line):
    start, steps = line[:-1], np.diff(line, axis=0)
    along = (((point - start) * steps).sum(axis=1) / (steps**2).sum(axis=1)).clip(0, 1)
    return np.hypot(*(start + along[:, None] * steps - point).T).min()


def test_a_sheet_of_paper_can_be_measured_with_a_ruler(tmp_path):
    drawn = flat.diagram(bench(0.25), tmp_path / "a.PDF", "a4").drawing.layers
    assert "10 cm (1 : 2)" in words(drawn)
    assert np.ptp(drawn["scale"][0].points[:, 0]) / MM == approx(50)
    assert np.diff(tips(drawn), axis=0)[0] / MM == approx(np.array([250 + 500 / 3, -100 / 3]) / 2)
    lens = drawn["lenses"][0].points.mean(axis=0)
    foci = sorted((dot.loops[0].mean(axis=0) - lens)[0] / MM for dot in drawn["foci"])
    assert foci == approx([-100, -50, 50, 100])
    with pypdfium2.PdfDocument(tmp_path / "a.PDF") as document:
        assert np.array(document.get_page_size(0)) / 72 * 25.4 == approx((297, 210), abs=0.01)


@pytest.mark.parametrize("kind", [flat.ThinLens, flat.ThinMirror])
def test_three_rays_pass_through_a_real_image(kind):
    drawn = layers(bench(0.25, 0.1, kind))
    assert [gap(tips(drawn)[1], ray.points) for ray in drawn["rays"]] == approx([0] * 3, abs=0.01)
    assert not drawn["virtual-rays"] and not drawn["arrows"][2].dashes


@pytest.mark.parametrize("kind", [flat.ThinLens, flat.ThinMirror])
@pytest.mark.parametrize(("u", "f"), [(0.05, 0.1), (0.2, -0.1)])
def test_three_dashed_rays_pass_through_a_virtual_image(kind, u, f):
    drawn = layers(bench(u, f, kind))
    there = [line for line in drawn["virtual-rays"] if gap(tips(drawn)[1], line.points) < 0.01]
    assert len(there) == 3 and all(line.dashes for line in [*there, drawn["arrows"][2]])


def test_arrowheads_lie_on_the_rays_and_point_the_way_that_light_goes():
    drawn = layers(bench(0.25, 0.1, flat.ThinMirror))
    assert len(drawn["arrowheads"]) == 6
    for head in drawn["arrowheads"]:
        tip, _, notch, _ = head.loops[0]
        segments = (ray.points[n : n + 2] for ray in drawn["rays"] for n in (0, 1))
        start, end = min(segments, key=lambda ends: gap(tip, ends) + gap(notch, ends))
        assert gap(tip, np.array([start, end])) < 0.01 and (end - start) @ (tip - notch) > 0


@pytest.mark.parametrize("scene", [bench(0.1), bench(0.11, height=0.2), bench(0.2, -0.1, height=1)])
def test_rays_that_would_miss_the_lens_give_way_to_others(scene):
    rays = layers(scene)["rays"]
    assert len(rays) >= 2 and all(len(ray.points) == 3 for ray in rays)


def test_a_diagram_follows_the_time_and_the_sliders():
    u = ef.Slider("u", 0.3, min=0.1, max=1)
    arrow = flat.Arrow((-u, 0), 0.01 * ef.time, color=ef.maths.vec3(0, 0, ef.time))
    drawn = layers(flat.Scene(arrow, flat.ThinLens(0.1, 0.12)), "A3", time=2, values={"u": 0.2})
    assert np.diff(tips(drawn), axis=0)[0] / MM == approx((200, -20))  # at 1 : 2
    assert drawn["rays"][0].color.startswith("#0000")


def test_the_question_lies_on_its_answer_and_gives_nothing_away():
    question, answer = (layers(bench(0.05), answers=shown) for shown in (False, True))
    assert "image" in words(answer) and "image" not in words(question)
    assert not question["virtual-rays"] and len(tips(question)) == 1
    for asked, given in zip(question["rays"], answer["rays"], strict=True):
        assert asked.points == approx(given.points[:2])


def test_a_parallel_beam_seems_to_come_from_a_diverging_lens_s_focus():
    drawn = layers(flat.Scene(flat.Beam((-1.5, 0), 0, 0.6), flat.ThinLens(-0.8, 1)), rays=4)
    ends = np.array([line.points[1] for line in drawn["virtual-rays"]])
    assert ends == approx(np.tile((640 - 0.8 * 360, 360), (4, 1)), abs=0.01)


@pytest.mark.slow
def test_angles_follow_snell_s_law_up_to_total_reflection():
    glass = flat.Object(sdf.plane((0, 1)), flat.Glass(1.5))
    scene = flat.Scene(glass, flat.Beam((-1.4, -0.8), 60), flat.Beam((-0.5, -0.7), 35))
    refracted = f"{np.degrees(np.arcsin(1.5 * np.sin(np.radians(30)))):.1f}°"
    assert words(layers(scene, scale=False)) == ["30°", refracted, "55°", "55°"]
    assert words(layers(scene, scale=False, answers=False)) == ["30°", "55°"]
    assert not words(layers(scene, scale=False, angles=False))


@pytest.mark.slow
def test_a_thick_lens_has_its_foci_marked_and_a_mirror_its_back_hatched():
    lens = flat.Object(flat.lens(None, -0.4, 0.1, 0.4), flat.Glass(1.5), (-0.6, 0))
    mirror = flat.Object(flat.curved_mirror(0.3, 0.4, 0.01), flat.Mirror(), (1.2, 0))
    drawn = layers(flat.Scene(flat.Beam((-1.7, 0), 0, 0.1), lens, mirror))
    foci = [(dot.loops[0].mean(axis=0)[0] - 640) / 360 for dot in drawn["foci"]]
    assert foci == approx([-0.65 + 0.1 / 1.5 - 0.8, -0.55 + 0.8, 0.9], abs=1e-4)
    assert len(drawn["axes"]) == 1 and len(drawn["hatching"]) > 8
    assert all(
        line.points[1, 0] > line.points[0, 0] > 640 + 1.16 * 360 for line in drawn["hatching"]
    )


@pytest.mark.parametrize("u", [0.02, 0.05, 0.1, 0.13, 0.2, 0.4, 1.5])
@pytest.mark.parametrize("f", [0.1, -0.1])
def test_labels_stay_on_the_page_and_off_each_other(u, f):
    own = [flat.Label(text, (f, -0.005)) for text in ("here", "and here")]
    boxes = [box_of(text) for text in layers(bench(u, f, flat.ThinLens, own))["labels"]]
    assert len(boxes) >= 6
    assert all((box[0] > 0).all() and (box[1] < (1280, 720)).all() for box in boxes)
    for one, other in combinations(boxes, 2):
        assert (np.minimum(one[1], other[1]) < np.maximum(one[0], other[0])).any()


def test_a_caption_is_wrapped_above_the_figure_and_stays_text(tmp_path):
    caption = r"</svg> & (\) " + r"Use $\frac{1}{u} + \frac{1}{v} = \frac{1}{f}$ très vite. " * 6
    made = flat.diagram(bench(0.25), tmp_path / "a.svg", caption=caption + "\x01")
    lines = made.drawing.layers["caption"]
    assert len(lines) > 1 and all(line.words.count("$") % 2 == 0 for line in lines)
    boxes = np.array([box_of(line) for line in lines])
    assert boxes[..., 0].max() < 1280 and boxes[..., 1].min() > made.drawing.frame[1, 1]
    assert ElementTree.parse(tmp_path / "a.svg").find("{*}title").text == caption
    assert made._repr_svg_() == (tmp_path / "a.svg").read_text("utf-8")
    made.save(tmp_path / "a.pdf")
    with pypdfium2.PdfDocument(tmp_path / "a.pdf") as document:
        assert document.get_metadata_value("Title") == caption


def test_another_reader_shows_the_svg_as_the_png(tmp_path):
    scene = bench(0.05, 0.1, flat.ThinMirror, flat.Label(r"Зеркало $\theta_1$", (0.05, -0.03)))
    flat.diagram(scene, tmp_path / "a.png", (961, 541), grid=True).save(tmp_path / "a.svg")
    pygame.image.save(pygame.image.load(tmp_path / "a.svg"), tmp_path / "svg.png")
    shown, written = (
        np.asarray(Image.open(tmp_path / name).convert("L").reduce(4), float)
        for name in ("svg.png", "a.png")
    )
    assert written.min() < 100 and np.abs(shown - written).max() < 40


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"size": "A44"}, "A4"),
        ({"grid": "yes"}, "grid must be True or False"),
        ({"rays": 0}, "rays must be"),
        ({"caption": "word\n" * 20}, "over half of the page"),
    ],
)
def test_mistakes_are_named_and_leave_no_file(options, message, tmp_path):
    with pytest.raises(ef.SceneError, match=message):
        flat.diagram(bench(0.25), tmp_path / "a.pdf", **options)
    assert not any(tmp_path.iterdir())
