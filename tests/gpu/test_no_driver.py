"""On a machine with no graphics driver, all works but `live`."""

import sys

import av
import numpy as np
import pytest

import enfilade as ef
from tests.support.programs import output_of, python, without_drivers

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="other systems always have one")

SCENE = """
import numpy as np
import enfilade as ef
from enfilade import sdf

paint = ef.Diffuse(ef.Texture(np.linspace(0, 1, 48).reshape(4, 4, 3)))
scene = ef.Scene(
    ef.Object(sdf.sphere(0.4), paint, position=(0, 0, -1)),
    ef.Portal(ef.Opening(1, (0.5, 0, 0)), ef.Opening(1, (0, 0, -3))),
    camera=ef.Camera((0, 0.2, 2), (0, 0, 0)),
    effect=lambda pixel: pixel.color.zyx,
)
"""


@pytest.fixture
def bare(tmp_path):
    (tmp_path / "things.py").write_text(SCENE)
    return without_drivers(tmp_path)


@pytest.mark.slow
def test_the_tracers_draw_what_they_do_elsewhere_and_live_says_what_it_needs(
    tmp_path, bare, monkeypatch
):
    program = """
        import numpy as np
        from things import scene

        print(ef.adapters())
        for renderer in ("whitted", "path"):
            np.save(renderer, ef.render(scene, (24, 16), renderer=renderer, samples=2).linear)
        print(grey(0.5, "live"))
    """
    adapters, refusal = output_of(tmp_path, program, **bare)
    assert adapters == "[]" and "No graphics adapter" in refusal and "whitted" in refusal

    monkeypatch.setenv("ENFILADE_TRAVERSAL", "cpu")
    exec(SCENE, made := {})
    for renderer in ("whitted", "path"):
        here = ef.render(made["scene"], (24, 16), renderer=renderer, samples=2).linear
        assert here.std() > 0.01 and (np.load(tmp_path / f"{renderer}.npy") == here).all()


@pytest.mark.slow
def test_the_command_renders_and_films(tmp_path, bare):
    def run(words):
        return python(tmp_path, "-m", "enfilade", *words.split(), "--size=24x16", **bare)

    done = run("render things.py --renderer path --samples 2 -o still.png")
    assert (done.returncode, done.stderr) == (0, "") and (tmp_path / "still.png").is_file()
    done = run("film things.py --renderer whitted --seconds 1 --fps 3 -o film.mp4")
    assert (done.returncode, done.stderr) == (0, "")
    with av.open(tmp_path / "film.mp4") as film:
        assert [frame.width for frame in film.decode()] == [24] * 3
    done = run("render things.py --renderer live")
    assert done.returncode == 1 and done.stderr.startswith("Error: No graphics adapter")


@pytest.mark.slow
def test_a_cluster_needs_none_either(tmp_path, bare):
    program = """
        from distributed import Client

        if __name__ == "__main__":
            with Client(n_workers=1, dashboard_address=None) as client:
                print(grey(0.5, "whitted", client=client))
    """
    assert output_of(tmp_path, program, **bare) == ["0.5"]
