import errno
from pathlib import Path

import numpy as np
import OpenEXR
import pytest
from PIL import Image
from pytest import approx

import enfilade as ef
from enfilade.maths.tape import record
from enfilade.maths.values import symbol
from enfilade.scene.color import TONE_CURVES
from tests.support.optics import srgb

RAMP = np.linspace(0, 1.5, 32 * 48 * 3, dtype=np.float32).reshape(32, 48, 3)


def test_displays():
    assert np.abs(ef.Picture(RAMP).pixels - 255 * srgb(RAMP.clip(0, 1))).max() <= 0.5001
    assert np.abs(ef.Picture(RAMP, "raw").pixels - 255 * RAMP.clip(0, 1)).max() <= 0.5001
    black, grey, white, bright = ef.Picture(
        np.repeat([0, 0.18, 1, 4], 3).reshape(1, 4, 3), "filmic"
    ).pixels[0, :, 0]
    assert (black, grey) == approx((0, 255 * srgb(0.18)), abs=4)
    assert grey < white < bright < 255


@pytest.mark.parametrize("display", TONE_CURVES)
def test_the_compiled_display_is_the_curve_in_numpy(display):
    light = np.random.default_rng(0).lognormal(-2, 2, (601, 503, 3)).astype(np.float32)
    (toned,) = record([TONE_CURVES[display](symbol("light", 3))]).run({"light": light})
    assert np.abs(ef.Picture(light, display).pixels - 255 * srgb(toned.clip(0, 1))).max() < 0.51


@pytest.mark.parametrize(
    ("name", "error"), [("é a.PNG", 0), ("a.ppm", 0), ("a.jpg", 2), ("a.webp", 2)]
)
def test_a_saved_picture_reads_back(tmp_path, name, error):
    picture = ef.Picture(RAMP)
    picture.save(tmp_path / name)
    with Image.open(tmp_path / name) as image:
        assert np.abs(np.asarray(image, float) - picture.pixels).mean() <= error
    assert [path.name for path in tmp_path.iterdir()] == [name]


def test_exr_keeps_the_linear_values(tmp_path):
    ef.Picture(RAMP).save(tmp_path / "a.exr")
    assert np.array_equal(OpenEXR.File(str(tmp_path / "a.exr")).channels()["RGB"].pixels, RAMP)
    assert ef.compare(ef.Picture(RAMP, "raw"), tmp_path / "a.exr").worst == 0


def test_a_full_disk_leaves_the_old_file(tmp_path, monkeypatch):
    def fail_half_way(path, data):
        path.write_text("half")
        raise OSError(errno.ENOSPC, "No space left on device")

    (tmp_path / "a.png").write_text("old")
    monkeypatch.setattr(Path, "write_bytes", fail_half_way)
    with pytest.raises(ef.FileError, match=r"a\.png: No space left"):
        ef.Picture(RAMP).save(tmp_path / "a.png")
    assert {path.name: path.read_text() for path in tmp_path.iterdir()} == {"a.png": "old"}


def test_compare_measures_a_students_ppm_and_shows_where(tmp_path):
    (tmp_path / "mine.ppm").write_text("P3\n# mine\n2 2\n255\n0 0 0  0 0 0\n0 0 0  30 30 60\n")
    result = ef.compare(ef.Picture(np.zeros((2, 2, 3))), tmp_path / "mine.ppm")
    assert (result.error, result.worst, result.rms) == approx((10, 60, np.sqrt(5400 / 12)))
    assert result.difference.pixels.any(axis=-1).tolist() == [[False, False], [False, True]]
    with pytest.raises(ef.SceneError, match="48×32 and 2×2"):
        ef.compare(ef.Picture(RAMP), tmp_path / "mine.ppm")
    with pytest.raises(ef.FileError, match=r"gone\.png: No such file"):
        ef.compare(ef.Picture(RAMP), tmp_path / "gone.png")


def test_a_picture_shows_itself_in_a_notebook():
    assert ef.Picture(RAMP)._repr_png_().startswith(b"\x89PNG")
