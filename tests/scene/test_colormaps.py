"""Colour maps, against the levels that Matplotlib publishes for them."""

import subprocess
import sys

import numpy as np
import pytest
from pytest import approx

import enfilade as ef
from enfilade.maths.tape import evaluate
from enfilade.scene.color import encoded_srgb


def levels(*arguments, **options):
    return [
        "#{:02x}{:02x}{:02x}".format(*c) for c in encoded_srgb(ef.colormap(*arguments, **options))
    ]


def test_colours_are_linear_light_that_shows_as_the_published_levels():
    assert levels([3, 5, 7]) == ["#440154", "#21918c", "#fde725"]
    assert levels([3, 7], "Viridis_r") == levels([3, 7], range=(7, 3)) == ["#fde725", "#440154"]
    assert levels(np.arange(10), "tab10")[:3] == ["#1f77b4", "#ff7f0e", "#2ca02c"]
    assert levels([0, 1, 2], ["black", "#ff0000"]) == ["#000000", "#800000", "#ff0000"]


def test_what_is_missing_is_grey_and_does_not_stretch_the_range():
    expected = ["#440154", "#fde725", "#999999", "#fde725", "#440154"]
    assert levels([1, 2, np.nan, np.inf, -np.inf]) == expected
    assert levels(np.ma.masked_equal([1, 2, -9999], -9999)) == expected[:3]
    assert levels([np.nan]) == ["#999999"]


def test_ranges_that_are_empty_partly_given_or_far_from_zero():
    assert levels([4, 4]) == levels([0.0] * 2) == levels([4, 4], range=(4, 4)) == ["#21918c"] * 2
    assert levels([5, 10], range=(0, None)) == ["#21918c", "#fde725"]
    assert levels(1_700_000_000 + np.arange(3)) == levels([0, 1, 2])
    assert levels(np.array([0, 255], np.uint8), range=(255, 0)) == ["#fde725", "#440154"]
    assert ef.colormap(np.zeros((4, 5))).shape == (4, 5, 3)
    assert ef.colormap([]).shape == (0, 3)


@pytest.mark.parametrize("name", ["magma", "Set1", "coolwarm_r"])
def test_an_expression_has_the_colours_of_an_array(name, capsys):
    values = np.linspace(-3, 9, 101)
    found = evaluate(ef.colormap(ef.time, name, (-2, 7.3)), {"time": values[:, None]})
    assert found == approx(ef.colormap(values, name, (-2, 7.3)), abs=1e-6)
    assert not capsys.readouterr().err


def test_a_series_has_one_range_for_all_its_frames():
    frames = [[np.nan, np.nan], [2, 3], [3, 4]]
    colors = ef.colormap(ef.Series(frames, fps=1), "magma")
    assert colors.at(1.5) == approx(ef.colormap([2, 3], "magma", (2, 4)))
    running = ef.colormap(ef.Series(iter(frames), fps=1), range=(0, 10))
    assert running.at(2) == approx(ef.colormap([0.3, 0.4], range=(0, 1)))


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (([1], "virdis"), "Did you mean 'viridis'"),
        (([1], "qqqqq"), "Try viridis"),
        (([1j],), "abs"),
        ((["a"],), "real numbers"),
        (([1], "jet", 3), r"\(low, high\)"),
        (([1], "jet", (0, np.nan)), "finite"),
        ((ef.visitor,), "Pick one"),
    ],
)
def test_mistakes_are_named(arguments, message):
    with pytest.raises(ef.SceneError, match=message):
        ef.colormap(*arguments)


def test_the_libraries_are_imported_only_when_they_are_used():
    code = "import enfilade, sys; enfilade.Label('a'); print({'cmap', 'ziamath'} & {*sys.modules})"
    assert subprocess.check_output([sys.executable, "-c", code], text=True).endswith("set()\n")
