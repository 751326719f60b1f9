"""Panoramas: their files, and the light that they give in each renderer."""

import numpy as np
import pytest
from pytest import approx

import enfilade as ef

LIGHT = np.exp(np.random.default_rng(0).uniform(-3, 12, (6, 12, 1))) * (1, 0.8, 0.6)
LIGHT[2] = 5  # a run, for the file to pack


def write_radiance(path, light, *, packed=True, line_end=b"\n"):
    mantissas, powers = np.frexp(light.max(axis=2, keepdims=True))
    pixels = np.dstack([light * mantissas * 256 / light.max(axis=2, keepdims=True), powers + 128])
    rows = []
    for row in pixels.astype(np.uint8):
        runs = (bytes([128 + len(c), c[0]] if not np.ptp(c) else [len(c), *c]) for c in row.T)
        rows.append(bytes([2, 2, 0, len(row)]) + b"".join(runs) if packed else row.tobytes())
    lines = [b"#?RADIANCE", b"FORMAT=32-bit_rle_rgbe", b"", b"-Y %d +X %d" % light.shape[:2], b""]
    path.write_bytes(line_end.join(lines) + b"".join(rows))


@pytest.mark.parametrize("options", [{}, {"packed": False}, {"line_end": b"\r\n"}])
def test_a_radiance_file_is_read(tmp_path, options):
    write_radiance(tmp_path / "Ciel d'été.HDR", LIGHT, **options)
    scene = ef.Scene(background=str(tmp_path / "Ciel d'été.HDR"))
    assert scene.environment.pixels == approx(LIGHT, rel=0.014)


def test_files_that_mitsuba_wrote_are_read(tmp_path):
    mi = pytest.importorskip("mitsuba")
    mi.set_variant("scalar_rgb")
    for name in ("sky.hdr", "sky.exr"):
        mi.Bitmap(LIGHT.astype(np.float32)).write(str(tmp_path / name))
        assert ef.Environment(tmp_path / name).pixels == approx(LIGHT, rel=0.014)


def test_a_damaged_file_is_named(tmp_path):
    write_radiance(path := tmp_path / "sky.hdr", LIGHT)
    whole = path.read_bytes()
    for data, words in [
        (whole[:-9], "cut short or damaged at row 6 of 6"),
        (whole.replace(b"-Y 6 +X 12", b"-Y 99999 +X 99999"), "may have"),
        (b"hello", "not a Radiance picture"),
    ]:
        path.write_bytes(data)
        with pytest.raises(ef.FileError, match=f"sky.hdr: .*{words}"):
            ef.Environment(path)


@pytest.mark.parametrize("renderer", ["live", "whitted", "path"])
def test_the_middle_is_north_until_it_is_turned(renderer):
    panorama = np.zeros((8, 16, 3))
    panorama[:, 6:10, 0], panorama[:, 10:14, 1], panorama[:2, :, 2] = 1, 2, 3

    def seen(direction, **options):
        scene = ef.Scene(
            camera=ef.Camera((0, 0, 0), direction, 1),
            background=ef.Environment(panorama, **options),
        )
        return ef.render(scene, (1, 1), renderer=renderer, samples=1).linear[0, 0]

    assert seen((0, 0, -1)) == approx((1, 0, 0), abs=0.01)
    assert seen((1, 0, 0), intensity=0.5) == approx((0, 1, 0), abs=0.01)
    assert seen((0, 5, 1)) == approx((0, 0, 3), abs=0.01)
    assert seen((-1, 0, 0), rotation=90) == approx((1, 0, 0), abs=0.01)


def test_ambient_light_stands_in_for_a_panorama():
    panorama = np.full((32, 64, 3), 0.2)
    panorama[6:14, 8:20] = (6, 3, 1)
    ball, camera = ef.Object(ef.Sphere(), ef.Diffuse(0.8)), ef.Camera((0, 0, 3), (0, 0, 0), 14)
    scene = ef.Scene(ball, camera=camera, background=ef.Environment(panorama, rotation=60))
    path, *others = (
        ef.render(scene, (12, 12), renderer=r, samples=128).linear
        for r in ("path", "whitted", "live")
    )
    for light in others:
        assert np.abs(light - path).mean() < 0.06 * path.mean()
