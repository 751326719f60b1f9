"""A `Series` shows, in every verb, the picture that its frame would as a plain array."""

import itertools
import shutil
import subprocess
import sys
import tracemalloc

import numpy as np
import pytest
from PIL import Image

import enfilade as ef
from enfilade.scene import frame_sources
from tests.support.browser import CHROMIUM, Tab, chromium
from tests.support.desktop import Window, until, virtual_screen
from tests.support.needs import require
from tests.support.optics import from_above, levels_apart, light_of

START = np.random.default_rng(2).uniform(-0.4, 0.4, (80, 3))
GRID = np.indices((12, 12, 12)) / 5.5 - 1
SHEET = ef.Heightfield(np.zeros((4, 4)), 0.9).mesh
SIZE = (32, 24)


def swarm(n):
    places = START * (1 + 0.2 * np.sin(n)) + (0, 0.05 * n, 0)
    places[: 10 * (n % 4)] = np.nan
    return places


def waves(n):
    heights = 0.2 * np.sin(3 * GRID[0, :, :, 0] + n) * GRID[1, :, :, 0]
    heights[: n % 3] = np.nan
    return heights


def everything(series):
    """Each thing that can be a series. `series` makes one of a function of a number."""
    tints = series(lambda n: np.roll(np.abs(START) * 2, n, axis=1))
    checks = series(lambda n: np.indices((4, 4, 3)).sum(axis=0) % (n + 2) / (n + 1.0))
    sheet = series(lambda n: SHEET.vertices + np.outer(np.sin(np.arange(16) + n), (0, 0.1, 0)))
    shapes = [
        ef.Points(series(swarm), series(lambda n: 0.04 + 0.004 * n), tints),
        ef.Lines(series(lambda n: swarm(n)[25:40]), 0.03),
        ef.Arrows(START[:9], series(lambda n: np.roll(START, n, axis=0)[:9]), 0.03),
        ef.Heightfield(series(waves), 0.9),
        ef.Isosurface(series(lambda n: np.linalg.norm(GRID, axis=0) - 0.15 * n), 0.2, 0.9),
        ef.Mesh(sheet, SHEET.faces),
    ]
    nodes = [ef.Object(shape) for shape in shapes]
    nodes += [ef.Instances(ef.Object(ef.Box(0.1)), series(swarm), series(lambda n: (9 * n, 0, 0)))]
    nodes += [ef.Object(ef.Box(0.7), ef.Diffuse(ef.Texture(checks, smooth=False)))]
    placed = (
        ef.Group(node, position=(n % 4 - 1.5, 0.6 - n // 4 * 1.2, 0))
        for n, node in enumerate(nodes)
    )
    camera = ef.Camera((0, 2, 4), (0, 0, 0), 36)
    return ef.Scene(placed, ef.SunLight((-1, -2, -2), shadows=False), camera=camera, ambient=0.2)


def running(function):
    return ef.Series(map(function, itertools.count()), fps=10)


def test_a_simulation_is_not_run_ahead_of_the_picture_in_hand():
    asked = []
    points = ef.Points(ef.Series(lambda n: asked.append(n) or swarm(n), fps=1), 0.1)
    scene = ef.Scene(ef.Object(points), camera=ef.Camera((0, 0, 3), (0, 0, 0)), ambient=0.2)
    pictures = ef.frames(scene, [50, 51, 52], SIZE, renderer="live")
    assert [max(asked) for _ in pictures] == [50, 51, 52]


@pytest.mark.slow
@pytest.mark.parametrize("renderer", ["live", "whitted", "path"])
def test_any_frame_is_that_of_plain_arrays(renderer):
    options = {"size": (160, 90), "renderer": renderer, "samples": 1}
    pictures = list(ef.frames(everything(running), [0.35, 0.0, 0.5, 0.3], **options))
    assert np.array_equal(pictures[0].pixels, pictures[3].pixels)
    assert (levels_apart(pictures[0], pictures[2]) > 20).mean() > 0.05
    for number, picture in zip((3, 0, 5), pictures, strict=False):
        plain = ef.render(everything(lambda function, n=number: function(n)), **options)
        assert (levels_apart(picture, plain) > 20).mean() < 0.004


def test_an_array_a_function_and_an_iterator_give_the_same_frames():
    def in_place():
        state = np.zeros(2)
        for _ in range(5):
            yield state
            state += 1

    frames = np.outer(range(5), (1, 1))
    sources = frames, list(frames), lambda n: frames[n % 5], in_place()
    for series in (ef.Series(source, fps=100) for source in sources):
        assert [series.at(t)[0] for t in (0.04, 0.019, 0.07, 0, 0.29)] == [4, 1, 2, 0, 4]
        assert series.map(np.sum).at(0.03) == 6
    assert ef.Series(frames).at(-0.01)[0] == 4
    assert ef.Series(in_place()).at(-1)[0] == 0


def test_a_scene_lasts_as_long_as_its_arrays():
    thing = ef.Object(ef.Points(ef.Series([START] * 6, fps=4)))
    assert ef.Scene(thing).duration == 1.5
    assert ef.Scene(thing, duration=1).duration == 1
    assert ef.Scene(thing, ef.Object(ef.Points(running(swarm)))).duration is None


def test_a_smoothed_mesh_has_the_normals_of_each_frame():
    ball = ef.Sphere().mesh
    stretched = ef.Series(lambda n: ball.vertices * (1, 1 + n, 1), fps=1)
    mesh = ef.Mesh(stretched, ball.faces).smoothed().mesh_at({"time": 1})
    expected = mesh.vertices * (1, 1 / 4, 1)
    assert (mesh.normals * expected).sum(axis=1) == pytest.approx(
        np.linalg.norm(expected, axis=1), rel=0.002
    )


def test_what_strays_far_from_its_first_frames_still_casts_a_shadow(renderer):
    ball = ef.Object(ef.Points(running(lambda n: (3 * (n > 50), 1, 0)), 0.4))
    camera = ef.Camera((3, 0.5, 0), (3, 0, 0), 140, up=(0, 0, -1))
    scene = ef.Scene(ef.Object(ef.Plane()), ball, ef.SunLight((0, -1, 0)), camera=camera, ambient=0)
    before, after = (light_of(scene, renderer=renderer, time=t)[4, 4, 0] for t in (0, 6))
    assert before > 0.5
    assert after < 0.01


def test_the_picture_does_not_depend_on_what_was_drawn_before():
    def scene():
        return ef.Scene(ef.Object(ef.Points(running(swarm), 0.1)))  # which is framed for us

    used = scene()
    ef.render(used, SIZE, time=9)
    assert np.array_equal(*(ef.render(each, SIZE, time=1).pixels for each in (used, scene())))


def test_a_long_run_takes_flat_memory_and_then_forgets_its_oldest_frames(monkeypatch):
    monkeypatch.setattr(frame_sources, "MAX_KEPT_BYTES", 20 << 20)
    monkeypatch.setattr(frame_sources, "_FILE_BYTES", 4 << 20)
    series = running(lambda n: np.full(1 << 15, n))  # of 256 kB each
    tracemalloc.start()
    assert series.at(20)[0] == 200
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 2 << 20
    assert series.at(15)[0] == 150
    with pytest.raises(ef.SceneError, match="Frame 10 of a Series is gone"):
        series.at(1)


@pytest.mark.parametrize(
    ("frame", "message"),
    [
        (lambda n: START[: 80 - n // 3], r"frame 3 .*shape \(79, 3\), but began as \(80, 3\).*NaN"),
        (lambda n: None if n == 3 else START, "frame 3 .*Points positions must be .* got None"),
        (lambda n: START * (1 // (3 - n)), r"frame 3 .*test_series.py, line \d+: ZeroDivision"),
    ],
)
def test_a_bad_frame_is_reported_when_it_is_drawn(frame, message):
    for series in (running(frame), ef.Series(frame, fps=10)):
        scene = ef.Scene(ef.Object(ef.Points(series, 0.1)))
        ef.render(scene, SIZE, time=0.2)
        for _ in range(2):
            with pytest.raises(ef.SceneError, match=message):
                ef.render(scene, SIZE, time=0.3)


def test_bad_sources_are_refused():
    def simulation():
        yield START

    for source, message in [
        (simulation, r"Series\(simulation\(\)\)"),
        (3, "needs an array of frames"),
        ([], "needs an array of frames"),
        (iter([]), "gave no frames"),
        (START.T, r"Each frame of Points positions .* got shape \(80,\)"),
    ]:
        with pytest.raises(ef.SceneError, match=message):
            ef.Points(ef.Series(source))


def test_a_frame_with_nothing_in_it_is_empty(renderer):
    hidden = ef.Series([START * np.nan, START], fps=1)
    empty = ef.Series([0 * GRID[0], GRID[0]], fps=1)
    things = ef.Object(ef.Points(hidden, 0.1)), ef.Object(ef.Isosurface(empty, 0.5, 1))
    things += (
        ef.Instances(ef.Object(ef.Box(0.1)), hidden),
        ef.Object(ef.Mesh(hidden, [(0, 1, 2)])),
    )
    scene = ef.Scene(things, camera=from_above(altitude=3), ambient=1, background=0)
    first, second = ef.frames(scene, [0, 1], SIZE, renderer=renderer)
    assert not first.linear.any()
    assert second.linear.mean() > 0.05


@pytest.mark.slow
def test_the_command_names_the_users_line(tmp_path):
    (tmp_path / "flock.py").write_text(
        "import enfilade as ef\n"
        "import numpy as np\n"
        "def flock():\n"
        "    for n in range(3):\n"
        "        yield np.eye(3) * n\n"
        "    yield nowhere\n"
        "scene = ef.Scene(ef.Object(ef.Points(ef.Series(flock()))))\n"
    )
    words = ["film", "flock.py", "-o", "flock.gif", "--size", "32x24"]
    run = subprocess.run(
        [sys.executable, "-m", "enfilade", *words], cwd=tmp_path, capture_output=True, text=True
    )
    assert run.returncode
    assert "Traceback" not in run.stderr
    assert "flock.py, line 6: NameError" in " ".join(run.stderr.split())
    assert not (tmp_path / "flock.gif").exists()


def drifting(turn_at, stop_at=None):
    """Runs that are the same at first, for longer than a series looks ahead."""

    def simulation():
        for n in itertools.count():
            if n == stop_at:
                raise RuntimeError("power cut")
            yield START + 0.01 * (n if n < turn_at else -n)

    return ef.Scene(ef.Object(ef.Points(ef.Series(simulation(), fps=2), 0.1)))


def frames_in(folder):
    return np.array([Image.open(path) for path in sorted(folder.glob("*.png"))])


def test_a_film_resumes_only_the_frames_that_this_run_would_make(tmp_path):
    options = {"size": SIZE, "fps": 2, "seconds": 6, "samples": 1}
    for name in ("resumed", "whole"):
        (tmp_path / name).mkdir()
    with pytest.raises(ef.SceneError, match="power cut"):
        ef.film(drifting(turn_at=99, stop_at=10), tmp_path / "resumed/f.png", **options)
    assert ef.film(drifting(turn_at=7), tmp_path / "resumed/f.png", **options).resumed == 7
    ef.film(drifting(turn_at=7), tmp_path / "whole/f.png", **options)
    assert np.array_equal(frames_in(tmp_path / "resumed"), frames_in(tmp_path / "whole"))


@pytest.mark.slow
def test_a_cluster_shows_the_one_run(tmp_path):
    distributed = pytest.importorskip("distributed")
    unseeded = np.random.default_rng()
    series = running(lambda _: unseeded.uniform(-1, 1, (20, 3)))
    paint = ef.Texture(running(lambda _: unseeded.random((2, 2, 3))))
    scene = ef.Scene(ef.Object(ef.Points(series.map(lambda p: 2 * p), 0.3), ef.Diffuse(paint)))
    options = {"size": SIZE, "fps": 2, "seconds": 4, "samples": 4, "shutter": 0.3}
    for name in ("here", "there"):
        (tmp_path / name).mkdir()
    with distributed.Client(processes=False, dashboard_address=None) as client:
        ef.film(scene, tmp_path / "there/f.png", client=client, **options)
    ef.film(scene, tmp_path / "here/f.png", **options)
    assert np.array_equal(frames_in(tmp_path / "here"), frames_in(tmp_path / "there"))


@pytest.fixture
def browser():
    require(CHROMIUM, "Chromium")
    with chromium() as started:
        yield started


def test_a_page_plays_the_frames_and_starts_again(browser, tmp_path):
    scene = everything(lambda function: ef.Series(map(function, range(6)), fps=10))
    ef.publish(scene, tmp_path / "page.html")
    tab, times = Tab(browser, (320, 180)), (0.5, 0.1, 60.3)
    for time, still in zip(
        times, ef.frames(scene, times, (320, 180), renderer="live"), strict=True
    ):
        tab.open(tmp_path / "page.html", f"time={time}&hud=0")
        tab.page.wait_for_timeout(500)
        assert (np.abs(tab.settle().pixels() - still.pixels).max(axis=2) > 30).mean() < 0.01


def test_a_page_refuses_a_recording_that_is_too_large_and_says_what_would_fit(tmp_path):
    asked = []

    def crowd(n):
        asked.append(n)
        return np.full((50_000, 3), n, np.float32) + np.resize(START, (50_000, 3))

    scene = ef.Scene(ef.Object(ef.Points(running(crowd))), duration=100)
    with pytest.raises(ef.SceneError, match=r"100 s of a Series would take 572 MB.*duration=40"):
        ef.publish(scene, tmp_path / "page.html")
    assert max(asked) < 30
    assert not list(tmp_path.iterdir())


@pytest.fixture
def display():
    require(shutil.which("Xvfb") and shutil.which("xdotool"), "Xvfb and xdotool")
    with virtual_screen() as name:
        yield name


def test_the_window_waits_for_a_slow_simulation_and_goes_back(display, tmp_path):
    (tmp_path / "slow.py").write_text(
        "import itertools, time\n"
        "import enfilade as ef\n"
        "def simulation():\n"
        "    for n in itertools.count():\n"
        "        time.sleep(0.1 * (n > 60))\n"  # three times slower than the clock
        "        print('frame', n, flush=True)\n"
        "        yield (1, 0, 0) if n == 0 else (0, 1, 0) if n < 70 else (0, 0, 1)\n"
        "ball = ef.Points((0, 0, 0), 1, ef.Series(simulation()))\n"
        "scene = ef.Scene(ef.Object(ball, ef.Unlit(1)))\n"
    )
    with Window(display, tmp_path, "walk", "slow.py") as window:
        window.wait_for_text("frame 100")
        window.do("key", "space")
        until(lambda: window.pixels()[200, 240].tolist() == [0, 0, 255], "a late frame")
        window.do("key", "Home")
        until(lambda: window.pixels()[200, 240].tolist() == [255, 0, 0], "the first frame")
        log = window.log.read_text()
    assert log.count("frame 0\n") == 1
    assert "frame 160" not in log  # a clock that did not wait would ask for ever more
