import struct

import numpy as np
import pytest
from PIL import Image

import enfilade as ef
from enfilade.scene.radiance_files import read_linear

LIGHT = np.arange(18, dtype=np.float32).reshape(2, 3, 3) / 4
BOTTOM_UP = [*LIGHT[1].flat, *LIGHT[0].flat]
LITTLE, BIG = struct.pack("<18f", *BOTTOM_UP), struct.pack(">18f", *BOTTOM_UP)


def read(tmp_path, data):
    (tmp_path / "é.PFM").write_bytes(data)
    return read_linear(tmp_path / "é.PFM")


def test_the_bytes_that_are_written(tmp_path):
    ef.Picture(LIGHT).save(tmp_path / "a.pfm", exhibit=False)
    assert (tmp_path / "a.pfm").read_bytes() == b"PF\n3 2\n-1.0\n" + LITTLE
    with pytest.raises(ef.FileError, match="transparent"):
        ef.Picture(LIGHT, alpha=np.ones((2, 3))).save(tmp_path / "b.pfm")


@pytest.mark.parametrize(
    ("data", "scale"),
    [
        (b"PF\n3 2\n-1.0\n" + LITTLE, 1),
        (b"PF\n3\n2\n1\n" + BIG, 1),
        (b"PF 3 2 -2.5e0\n" + LITTLE + b"\n", 2.5),
        (b"PF\r\n3 2\r\n0.500000\r\n" + BIG, 0.5),
        (b"PF\n# by hand\n3 2 \n-1.0 \n" + LITTLE, 1),
    ],
    ids=["little", "big", "scaled", "crlf", "untidy"],
)
def test_headers_as_programs_write_them(tmp_path, data, scale):
    assert np.array_equal(read(tmp_path, data), LIGHT * scale)


def test_a_first_float_that_begins_like_white_space(tmp_path):
    number = b"\n \x80?"
    assert read(tmp_path, b"Pf\n1 1\n-1\n" + number)[0, 0, 0] == struct.unpack("<f", number)[0]


def test_a_grey_file_by_pillow(tmp_path):
    Image.fromarray(LIGHT[..., 0]).save(tmp_path / "grey.pfm")
    assert np.array_equal(read_linear(tmp_path / "grey.pfm"), LIGHT[..., [0, 0, 0]])


@pytest.mark.parametrize(
    ("data", "message"),
    [
        (b"", "not a PFM"),
        (b"P6\n3 2\n255\n" + LITTLE, "not a PFM"),
        (b"PF\n-3 2\n-1\n" + LITTLE, "not a PFM"),
        (b"PF\n0 2\n-1\n", "0×2"),
        (b"PF\n999999 999999\n-1\n" + LITTLE, "may have"),
        (b"PF\n3 2\n0\n" + LITTLE, "scale"),
        (b"PF\n3 2\nnan\n" + LITTLE, "scale"),
        (b"PF\n3 2\n-1\n" + LITTLE[:-1], "need 72 bytes, and it has 71"),
        (b"PF\n3 2\n-1\n" + struct.pack("<18d", *BOTTOM_UP), "32-bit floats"),
    ],
    ids=range(9),
)
def test_bad_files(tmp_path, data, message):
    with pytest.raises(ef.FileError, match=f"é.PFM: .*{message}"):
        read(tmp_path, data)


def test_compare_finds_the_pixel_even_beyond_white(tmp_path):
    other = LIGHT.copy()
    other[1, 2, 0] += 3
    ef.Picture(other).save(tmp_path / "other.pfm")
    result = ef.compare(ef.Picture(LIGHT), tmp_path / "other.pfm")
    assert (result.worst, result.worst_at, result.worst_linear) == (0, (2, 1), 3)

    ef.Picture(LIGHT, "raw").save(tmp_path / "raw.ppm")
    files = tmp_path / "other.pfm", tmp_path / "raw.ppm"
    assert ef.compare(*files, display="raw").worst == 0 and ef.compare(*files).worst > 50
    assert ef.compare(*files).worst_linear is None


def test_a_panorama_and_a_film_s_frames(tmp_path):
    ef.Picture(np.full((4, 8, 3), 3.0)).save(sky := tmp_path / "sky.PFM")
    assert (ef.Environment(sky).pixels == 3).all()
    scene = ef.Scene(background=str(sky))
    made = ef.film(scene, tmp_path / "shot.pfm", (4, 3), seconds=2, fps=1, samples=1)
    assert made.frames == 2 and np.allclose(read_linear(tmp_path / "shot-0001.pfm"), 3, rtol=1e-3)
    with pytest.raises(ef.FileError, match="transparent"):
        ef.film(scene, tmp_path / "other.pfm", (4, 3), transparent=True)
