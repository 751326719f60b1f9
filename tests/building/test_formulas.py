"""Text and TeX as outlines."""

import numpy as np
import pytest
from PIL import Image, ImageDraw, ImageFont
from pytest import approx

import enfilade as ef
from enfilade.building.fonts import font_file
from enfilade.building.formulas import typeset
from enfilade.building.outlines import Outline, Pen, signed_area


def area(outline):
    return sum(map(signed_area, outline.polygons(1e-5)))


def middles(text):
    return np.array([np.concatenate(shape.polygons()).mean(0) for shape in typeset(text).shapes])


def test_words_have_the_ink_and_the_extent_that_freetype_gives_them():
    sheet = Image.new("L", (3000, 600))
    font = ImageFont.truetype(font_file("Regular"), 400)
    ImageDraw.Draw(sheet).text((100, 400), "Bright glass 8", 255, font, anchor="ls")
    left, top, right, bottom = (np.array(sheet.getbbox()) - (100, 400, 100, 400)) / 400
    text = typeset("Bright glass 8")
    assert area(text.outline) == approx(np.sum(sheet) / 255 / 400**2, rel=0.02)
    assert text.ink == approx((left, -bottom, right, -top), abs=0.015)


def test_a_quadratic_curve_encloses_two_thirds_of_its_triangle_whichever_way_it_runs():
    for start, end in ((-1, 1), (1, -1)):
        pen = Pen()
        pen.moveTo((start, 0))
        pen.qCurveTo((0, 3), (end, 0))
        assert area(pen.outline()) == approx(2, rel=1e-4)
        assert area(pen.outline().reversed()) == approx(-2, rel=1e-4)
    assert area(Outline.polygon((0, 0), (0, 2), (3, 0)).placed(5, 5, 2)) == approx(12)


def test_a_fraction_has_its_bar_between_its_parts_and_scripts_are_raised_and_lowered():
    assert np.argsort(-middles(r"$\frac{a}{b}$")[:, 1]).tolist() == [0, 2, 1]
    assert middles("$x^2$")[1, 1] > middles("$x2$")[1, 1] > middles("$x_2$")[1, 1]
    assert typeset(r"$$\frac{a}{b}$$").ink.top > typeset(r"$\frac{a}{b}$").ink.top


@pytest.mark.parametrize(
    ("text", "count"),
    [(r"\$x\$", 3), ("5$", 2), ("$5 or $6", 6), ("$x$", 1), (r"$\$5$", 2), ("$50%$", 3)],
)
def test_dollars_that_fence_no_formula_are_drawn(text, count):
    assert len(typeset(text).shapes) == count


def test_spaces_beside_a_formula_are_kept():
    space = typeset("l l").width - typeset("ll").width
    assert typeset("l $x$ l").width - typeset("l$x$l").width == approx(2 * space, abs=0.01)


def test_a_line_that_starts_in_hebrew_has_its_formula_on_the_left():
    formula = area(typeset("$x$").outline)
    assert area(typeset("\u05d0 $x$").shapes[0]) == approx(formula)
    assert area(typeset("a $x$").shapes[-1]) == approx(formula)


def test_tall_lines_keep_clear_of_each_other():
    tall = r"$$\int_0^1$$"
    one, two = typeset(tall), typeset(f"{tall}\r\n{tall}")
    assert two.last_baseline + one.ink.top < one.ink.bottom
    assert typeset("wide line\ni", "right").shapes[-1].polygons()[0].min(0)[0] > 3


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        (r"$\thetta$", r"no command \\thetta"),
        ("$\theta$", "backslashes"),
        (r"$\frac{a}$", "lacks an argument"),
        ("$x^$", "nothing follows"),
        ("${a$", "not closed"),
        (r"$\left( a$", "needs a"),
        ("$\\text{\u5317}$", "outside"),
        ("$" + "{" * 900 + "}" * 900 + "$", "too deeply"),
        (r"$\newcommand{\a}{\a\a}\a$", "define"),
    ],
    ids=lambda value: ascii(value[:12]),
)
def test_a_bad_formula_is_a_short_error(text, cause):
    with pytest.raises(ef.SceneError, match=cause) as caught:
        typeset(text)
    assert len(str(caught.value)) < 170
