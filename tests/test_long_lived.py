"""Enfilade inside a program that goes on: its memory, forks, threads and missing consoles."""

import gc
import sys
import weakref
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
from pytest import approx

import enfilade as ef
from enfilade import disk_cache, flat, maths, sdf
from enfilade.cpu import jit
from enfilade.offline.job import RenderJob
from enfilade.trace import ray_scheduler
from tests.support.programs import output_of

on_linux = pytest.mark.skipif(sys.platform != "linux", reason="it forks, or reads /proc")


@on_linux
@pytest.mark.parametrize("renderer", ["live", "whitted"])
@pytest.mark.slow
def test_memory_is_flat_as_scenes_come_and_go(tmp_path, renderer):
    program = f"""
        for n in range(28):
            grey(0.5, {renderer!r}, shader=n)
            print(int(open("/proc/self/statm").read().split()[1]) * os.sysconf("SC_PAGESIZE"))
    """
    megabytes = [int(n) / 2**20 for n in output_of(tmp_path, program, ENFILADE_TRAVERSAL="gpu")]
    assert (megabytes[-1] - megabytes[11]) / 16 < 1


@on_linux
@pytest.mark.slow
def test_a_forked_child_traces_refuses_live_and_exits(tmp_path):
    program = """
        import multiprocessing, signal

        pictures = ef.frames(ef.Object(ef.Box()), [0, 1], (8, 8), renderer="live")
        next(pictures)
        grey(0.5, "path", shape=ef.Box())
        if not (child := os.fork()):
            signal.alarm(100)
            print(grey(0.25, "whitted", shape=ef.Box()), grey(0.25, "path"))
            print(grey(0.25, "live"))
            try:
                next(pictures)
            except ef.DeviceError as error:
                print(error)
            sys.exit(7)
        print(os.waitstatus_to_exitcode(os.waitpid(child, 0)[1]), flush=True)
        with multiprocessing.get_context("fork").Pool(1) as pool:
            print(pool.apply_async(grey, (0.75, "whitted")).get(100))
        print(grey(0.5, "live"))
    """
    traced, *refusals, status, pooled, parent = output_of(tmp_path, program)
    assert (traced, status, pooled, parent) == ("0.25 0.25", "7", "0.75", "0.5")
    assert ["spawn" in line for line in refusals] == [True, True]


@on_linux
@pytest.mark.slow
def test_a_fork_before_any_picture_may_draw_and_so_may_one_amid_another_threads(tmp_path):
    program = """
        import itertools, signal, threading, time

        def fork(renderer):
            if not (child := os.fork()):
                signal.alarm(100)
                print(grey(0.25, renderer), flush=True)
                os._exit(0)
            os.waitpid(child, 0)

        def compile_without_end():
            for n in itertools.takewhile(lambda _: not done, itertools.count()):
                grey(0.5, "whitted", shader=n)

        fork("live")
        grey(0.5, "whitted")
        done = False
        threading.Thread(target=compile_without_end).start()
        for _ in range(4):
            time.sleep(0.05)
            fork("whitted")
        done = True
    """
    assert output_of(tmp_path, program, XDG_CACHE_HOME=tmp_path) == ["0.25"] * 5


@pytest.mark.parametrize(
    "loss",
    [
        "sys.stdout = sys.stderr = None",
        "sys.stdout.close(); sys.stderr.close()",
        "sys.stdout = sys.stderr = io.StringIO()",
        "os.closerange(0, 3)",
    ],
)
@pytest.mark.slow
def test_no_console_is_needed(tmp_path, loss):
    program = f"""
        import io, pathlib
        from enfilade.offline import progress

        progress._DELAY = 0
        {loss}
        greys = [grey(0.5, "live", progress=wanted) for wanted in (True, None)]
        pathlib.Path("greys").write_text(str(greys))
        os._exit(0)
    """
    output_of(tmp_path, program, FORCE_COLOR=1, TERM="xterm")
    assert (tmp_path / "greys").read_text() == "[0.5, 0.5]"


def middle(value, renderer="whitted"):
    paint = ef.Unlit(lambda s: value + 1e-4 * maths.sin(s.local))
    scene = ef.Scene(ef.Object(ef.Sphere(), paint))
    return ef.render(scene, (41, 41), renderer=renderer, samples=1).linear[20, 20, 0]


@pytest.mark.slow
def test_threads_render_at_once(traversal):
    values = [(n % 3 + 1) / 4 for n in range(18)]
    with ThreadPoolExecutor(6) as pool:
        found = pool.map(middle, values, ["live"] * 3 + ["whitted", "path", "live"] * 5)
    assert list(found) == approx(values, abs=0.002)


@pytest.fixture
def afresh(monkeypatch, tmp_path):
    """Renders a grey with no machine code in memory, and with its cache in some folder."""
    monkeypatch.setenv("ENFILADE_TRAVERSAL", "cpu")
    monkeypatch.chdir(tmp_path)

    def rendered(folder):
        monkeypatch.setattr(disk_cache, "user_cache_path", lambda _: folder)
        jit.kernel.cache_clear()
        return middle(0.5)

    return rendered


def test_the_cache_stays_small_and_loses_what_a_killed_writer_left(afresh, tmp_path, monkeypatch):
    (folder := tmp_path / "shaders").mkdir()
    for name in (".enfilade-0.draft", ".enfilade-0.lock", "old.gz"):
        (folder / name).touch()
    monkeypatch.setattr(jit.ON_DISK, "most", 2)
    assert afresh(tmp_path) == approx(0.5, abs=0.002)
    assert [path.suffix for path in folder.iterdir()] == [".gz"] * 2
    assert not (folder / "old.gz").exists()


def test_the_cache_may_have_nowhere_to_be(afresh, tmp_path):
    (tmp_path / "file").touch()
    for folder in (tmp_path / "file/cache", type(tmp_path)("~/.cache")):
        assert afresh(folder) == approx(0.5, abs=0.002)
    assert [path.name for path in tmp_path.iterdir()] == ["file"]


@pytest.mark.parametrize("renderer", ["live", "whitted", "path", "gather", "scatter"])
def test_a_scene_is_freed_at_once_and_not_by_the_collector_of_cycles(renderer):
    """Big arrays do not set the collector off, so hundreds of them could wait for it."""
    if renderer in ("gather", "scatter"):
        part = flat.Object(sdf.circle(0.2), flat.Emissive(1))
        scene = flat.Scene(part)
    else:
        part = ef.Texture(np.full((2, 2, 3), 0.5))
        portal = ef.Portal(ef.Opening(1, (2, 0, 0)), ef.Opening(1, (0, 0, -3)))
        waves = ef.Heightfield(ef.Series(np.arange(8.0).reshape(2, 2, 2)))
        scene = ef.Scene(*(ef.Object(s, ef.Diffuse(part)) for s in (ef.Sphere(), waves)), portal)
    ef.render(scene, (8, 8), renderer=renderer, samples=1)  # imports leave cycles of their own
    gc.collect()
    gc.disable()
    try:
        ef.render(scene, (8, 8), renderer=renderer, samples=1)
        watched = weakref.ref(part)
        del scene, part
        assert watched() is None
    finally:
        gc.enable()


@pytest.mark.parametrize("renderer", ["whitted", "path"])
@pytest.mark.slow
def test_a_traced_tour_lets_go_of_the_rooms_behind_it(monkeypatch, renderer):
    rooms = [ef.Room(name=str(n), size=(4, 3, 4)) for n in range(7)]
    scene = ef.Museum(rooms, plan=[[room.name for room in rooms]], portal_depth=1)
    options = {"size": (8, 8), "renderer": renderer, "samples": 1, "bounces": 2, "tour": True}
    times = np.linspace(0, RenderJob(scene, (8, 8), {"tour": True}).duration, 12)
    kept = [picture.linear for picture in ef.frames(scene, times, **options)]

    monkeypatch.setattr(ray_scheduler, "_MAX_UNSEEN", 0)
    worlds = weakref.WeakSet()
    make = ray_scheduler.World
    monkeypatch.setattr(
        ray_scheduler, "World", lambda *given: (w := make(*given), worlds.add(w))[0]
    )
    counts = []
    for picture, earlier in zip(ef.frames(scene, times, **options), kept, strict=True):
        assert picture.linear == approx(earlier)
        counts.append(len(worlds))
    assert min(np.diff(counts)) < 0


@on_linux
@pytest.mark.slow
def test_a_forked_child_can_film_after_its_parent_has(tmp_path):
    program = """
        import multiprocessing

        def filmed(name):
            return ef.film(ef.Object(ef.Sphere()), name, (320, 180), seconds=0.1, samples=1).frames

        filmed("parent.mp4")
        with multiprocessing.get_context("fork").Pool(1) as pool:
            print(pool.apply_async(filmed, ["child.mp4"]).get(100))
    """
    assert output_of(tmp_path, program) == ["3"]


@pytest.mark.slow
def test_a_thread_may_render_and_publish_after_the_main_one_has_ended(tmp_path):
    program = """
        import threading

        def later():
            threading.main_thread().join()
            print(grey(0.25, "whitted", size=65, shape=ef.Box()))
            ef.publish(ef.Object(ef.Sphere(), ef.Unlit(1)), "page.html")

        threading.Thread(target=later).start()
    """
    assert output_of(tmp_path, program) == ["0.25"]
    assert (tmp_path / "page.html").exists()
