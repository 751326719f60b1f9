import os
import re
import subprocess
import sys

import numpy as np
import pytest
from PIL import Image

import enfilade as ef
from enfilade import museum
from tests.support.needs import require


@pytest.fixture
def run(tmp_path):
    def run(*arguments, **environment):
        env = {k: v for k, v in os.environ.items() if "DISPLAY" not in k} | environment
        command = [sys.executable, "-m", "enfilade", *map(str, arguments)]
        return subprocess.run(
            command, cwd=tmp_path, env=env, capture_output=True, text=True, timeout=120
        )

    return run


def assert_short_error(result, pattern):
    assert result.returncode == 1
    assert re.fullmatch(f"Error: .*{pattern}.*\n", result.stderr), result.stderr


def test_render_passes_its_options_on_and_prints_stats(run, tmp_path):
    options = [
        "--size",
        "64X36",
        "--samples",
        2,
        "--time",
        1.5,
        "--set",
        "lamp angle=20",
        "--stats",
    ]
    result = run("render", "Cube", "-o", "out.png", *options)
    assert (result.returncode, result.stderr) == (0, "")
    assert re.search(r"camera rays +4,608", result.stdout)
    expected = ef.render(
        museum.scene("cube"), (64, 36), samples=2, time=1.5, values={"lamp angle": 20}
    )
    assert ef.compare(expected, tmp_path / "out.png").worst == 0


def test_list_names_each_scene_first(run):
    names = [line.split()[0] for line in run("list").stdout.splitlines()]
    assert names == museum.names()
    assert {"spheres", "triangle", "cube", "teapot", "soft-shadows", "reflections"} <= set(names)


def test_a_scene_file_finds_its_neighbours_from_any_folder(run, tmp_path):
    folder = tmp_path / "my scènes"
    folder.mkdir()
    (folder / "paints.py").write_text("import enfilade as ef\nred = ef.Unlit((1, 0, 0))\n")
    (folder / "t.obj").write_text("v -1 -1 0\nv 1 -1 0\nv 0 1 0\nf 1 2 3\n")
    script = "import enfilade as ef, paints\r\nscene = ef.Scene(ef.load('t.obj', paints.red))\r\n"
    script += "ef.walk(scene)"
    (folder / "A.PY").write_bytes(script.encode("utf-8-sig"))
    (tmp_path / "A.png").write_text("precious")
    assert run("render", folder / "A.PY", "--size", "9x9").returncode == 0
    assert (tmp_path / "A.png").read_text() == "precious"
    assert np.asarray(Image.open(tmp_path / "A-2.png").convert("RGB"))[4, 4].tolist() == [255, 0, 0]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (
            "import enfilade as ef\n\nef.Sphere(-1)",
            "s.py, line 3: Sphere radius must be a positive",
        ),
        ("import enfilade as ef\nef.Sphere(size=1)", "s.py, line 2: Sphere has no option 'size'"),
        ("\nscene = (", "s.py, line 2: SyntaxError"),
        ("x = 1", "s.py defines no `scene`"),
    ],
)
def test_a_mistake_in_a_scene_file_names_its_line(run, tmp_path, text, message):
    (tmp_path / "s.py").write_text(text)
    assert_short_error(run("render", "s.py", "-o", "out.png"), message)
    assert not (tmp_path / "out.png").exists()


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("render tepot", "Did you mean 'teapot'"),
        ("render gone.obj", "gone.obj: no such file"),
        ("render cube --size big", "--size must be"),
        ("render cube --set lamp", "--set takes a name and a number"),
        ("render cube -o out.gif", r"must end in one of \.png"),
        ("render cube -o nowhere/out.png", "there is no folder nowhere"),
        ("render cube --renderer live --show depth", "'whitted'"),
    ],
)
@pytest.mark.slow
def test_bad_arguments_get_a_short_error(run, arguments, message):
    assert_short_error(run(*arguments.split()), message)


def test_a_missing_texture_is_one_line(run, models):
    result = run("render", models / "texture_options/texture-options-issue-85.obj", "--size", "8x8")
    assert result.returncode == 0
    assert re.fullmatch(r"Warning: .*texture 'diffuse\.jpg' was not found.*\n", result.stderr)


@pytest.mark.slow
def test_without_a_display_walk_offers_a_page(run, tmp_path):
    require(sys.platform == "linux", "Linux, where the display can be taken away")
    (tmp_path / "cube.html").write_text("mine")
    assert re.search("no display.*\nWrote cube-2.html", run("walk", "cube").stdout)
    assert (tmp_path / "cube.html").read_text() == "mine"
    opened = run("walk", "cube", "--browser", BROWSER="echo", TMPDIR=str(tmp_path)).stdout
    assert opened.count(next(tmp_path.glob("*/scene.html")).as_uri()) == 2


@pytest.mark.slow
def test_a_new_museum_and_a_copied_scene_work_and_replace_nothing(run, tmp_path):
    assert run("new", "mön musée").returncode == run("copy", "hoth").returncode == 0
    assert_short_error(run("new", "mön musée"), "there already")
    assert ef.open_scene(tmp_path / "my_hoth/scene.py").name == "Hoth"
    options = ["--size=32x18", "--renderer=live", "--seconds=0.1", "--fps=20/1"]
    result = run("film", "mön musée/", *options)
    assert (result.stderr, result.stdout.split(" (")[0]) == (
        "",
        "Wrote mön musée.mp4 and mön musée-cover.jpg",
    )


def test_without_an_adapter_the_error_names_what_to_install(run):
    require(sys.platform == "linux", "Linux, where drivers can be hidden")
    hidden = dict.fromkeys(
        ("VK_ICD_FILENAMES", "VK_DRIVER_FILES", "__EGL_VENDOR_LIBRARY_FILENAMES"), "/none"
    )
    for command in (["render", "cube", "--renderer=live"], ["doctor"]):
        assert_short_error(run(*command, **hidden), "mesa-vulkan-drivers")


def test_doctor_names_the_adapter(run):
    result = run("doctor")
    assert result.returncode == 0
    assert f"Chosen  {ef.chosen_adapter()}" in result.stdout


def test_a_long_render_shows_its_progress(capsys, monkeypatch):
    monkeypatch.setattr("enfilade.offline.progress._DELAY", 0)
    monkeypatch.setenv("FORCE_COLOR", "1")
    monkeypatch.setenv("TERM", "xterm")
    ef.render(museum.scene("spheres"), (64, 64), progress=True)
    assert re.search("Rendering.*100%", capsys.readouterr().err)


def test_ctrl_c_saves_the_path_traced_picture_so_far(tmp_path):
    scene = """import os, signal, threading, enfilade as ef
from enfilade.trace import path
signal.signal(signal.SIGINT, signal.default_int_handler)  # the tests may have begun with it ignored
sums, calls = path._sums, []
def noted(samples):
    calls.append(threading.Timer(0, os.kill, [os.getpid(), signal.SIGINT]))
    if len(calls) == 3:
        calls[0].start()
    return sums(samples)
path._sums = noted
scene = ef.Scene(background=0.5)
"""
    (tmp_path / "grey.py").write_text(scene)
    words = ["render", "grey.py", "--renderer", "path", "--samples", "60000", "--size", "256x256"]
    done = subprocess.run(
        [sys.executable, "-m", "enfilade", *words], cwd=tmp_path, capture_output=True, text=True
    )
    assert done.returncode == 130 and "Traceback" not in done.stderr
    assert "samples" in done.stdout and "60,000" not in done.stdout
    assert (np.asarray(Image.open(tmp_path / "grey.png")) == 188).all()


def test_a_lost_device_is_one_line_and_harms_no_file(run, tmp_path):
    (tmp_path / "old.png").write_bytes(b"old")
    (tmp_path / "lose.py").write_text(
        "import enfilade as ef\nfrom enfilade.gpu.adapters import device\n"
        "device().destroy()\nscene = ef.Scene(ef.Object(ef.Box()))"
    )
    assert_short_error(run("render", "lose.py", "--renderer=live", "-o", "old.png"), "was lost")
    assert (tmp_path / "old.png").read_bytes() == b"old"


def test_ctrl_c_while_the_package_is_imported_is_quiet(tmp_path):
    (tmp_path / "numpy.py").write_text("raise KeyboardInterrupt")
    command = [sys.executable, "-c", "from _enfilade_command import main; main()"]
    result = subprocess.run(command, cwd=tmp_path, capture_output=True)
    assert (result.returncode, result.stderr) == (130, b"")


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("v 0 0 0\nv 1 0 0\nv 2 0 0\nf 1 2 3", "lines or points"),
        ("v 0 0 0\nv 1e25 0 0\nv 0 1 0\nf 1 2 3", "from the origin"),
    ],
)
def test_a_model_that_cannot_be_seen_is_refused(run, tmp_path, text, words):
    (tmp_path / "a.obj").write_text(text)
    assert_short_error(run("render", "a.obj"), f"a.obj.*{words}")


@pytest.mark.slow
def test_compare_finds_a_pixel_and_explain_says_why(run, tmp_path):
    options = ["--size", "40x30", "--samples", 1]
    assert run("render", "spheres", "-o", "ours.pfm", *options).returncode == 0
    header, numbers = (data := (tmp_path / "ours.pfm").read_bytes())[:14], data[14:]
    light = np.frombuffer(numbers, "<f4").reshape(30, 40, 3)[::-1].copy()
    red, light[17, 20] = light[17, 20, 0], 0
    (tmp_path / "mine.pfm").write_bytes(header + light[::-1].tobytes())

    result = run("compare", "ours.pfm", "mine.pfm", "--display", "raw", "-o", "where.png")
    assert result.returncode == 0 and "pixel (20, 17)" in result.stdout
    assert f"worst {round(255 * red)}/255" in result.stdout
    assert np.argwhere(np.any(Image.open(tmp_path / "where.png"), axis=2)).tolist() == [[17, 20]]
    assert run("compare", "ours.pfm", "mine.pfm", "--tolerance", 3).returncode == 1
    assert_short_error(run("compare", "ours.pfm", "mine.pfm", "-o", "mine.pfm"), "would be lost")
    assert_short_error(run("compare", "ours.pfm", "none.png"), "none.png")

    table = run("explain", "spheres", 20, 17, *options).stdout
    assert "shadow ray arrives" in table and table.splitlines()[-1].split()[0] == f"{red:.4f}"
