"""Khronos's sample files, against the figures and pictures that three.js makes of them."""

import numpy as np
import pytest
from pytest import approx

import enfilade as ef
from tests.support.needs import require
from tests.support.three_js import EXPECTED, SAMPLES, our_pictures, score, their_pictures

LOOKS = {name: check for name, check in EXPECTED.get("looks", {}).items() if "marks" not in check}


def test_the_geometry_agrees(subtests):
    require(SAMPLES.is_dir(), "the glTF samples in ../shared/gltf")
    for name, expected in EXPECTED["geometry"].items():
        with subtests.test(name):
            model = ef.load(SAMPLES / name)
            assert (model.duration or 0) == approx(expected["duration"], abs=1e-4)
            for moment in expected["at"]:
                triangles = model.triangles(time=moment["time"])
                edges = triangles[:, 1:] - triangles[:, :1]
                area = np.linalg.norm(np.cross(edges[:, 0], edges[:, 1]), axis=1).sum() / 2
                box = np.array([moment["low"], moment["high"]])
                diagonal = np.linalg.norm(box[1] - box[0])

                assert 0.95 * expected["triangles"] <= len(triangles) <= expected["triangles"]
                assert np.array(ef.Bounds.around(triangles)) == approx(box, abs=0.001 * diagonal)
                assert area == approx(moment["area"], rel=0.002)


@pytest.mark.slow
@pytest.mark.parametrize("name", LOOKS)
def test_the_pictures_agree(name, tmp_path):
    got = score(*our_pictures(name, tmp_path), *their_pictures(name))
    assert got.passes(LOOKS[name]["limit"]), got
