"""Films, on this machine and on a real cluster."""

import json
import subprocess
import sys
from contextlib import ExitStack
from itertools import pairwise

import av
import numpy as np
import pytest
from PIL import Image, ImageSequence
from pytest import approx

import enfilade as ef
from enfilade import museum
from enfilade.extract.obstacles import closest_points
from enfilade.offline.job import RenderJob
from enfilade.spaces.portal_graph import PortalGraph
from enfilade.walking.tour import Tour
from tests.support.desktop import until
from tests.support.optics import flat_on

SIZE = (48, 32)


def spinning(color="teal"):
    box = ef.Object(ef.Box(), ef.Phong(color), rotation=(20, 90 * ef.time, 0))
    return ef.Scene(box, ef.Object(ef.Plane(), position=(0, -1, 0)), duration=1)


def decoded(path):
    with av.open(path) as container:
        return np.array(
            [frame.to_ndarray(format="rgb24") for frame in container.decode(video=0)], int
        )


def pixels(folder):
    return [np.asarray(Image.open(path)) for path in sorted(folder.glob("*.png"))]


@pytest.mark.parametrize(
    "options",
    [{"renderer": "live"}, {}, {"renderer": "path", "samples": 4, "shutter": 0.1}],
    ids=str,
)
def test_a_frame_rendered_alone_equals_that_frame_of_the_film(tmp_path, options):
    made = ef.film(spinning(), tmp_path / "f##.png", SIZE, fps=4, **options)
    assert [path.name for path in sorted(tmp_path.iterdir())] == [f"f0{n}.png" for n in range(4)]
    assert made.frames == 4
    assert np.array_equal(
        pixels(tmp_path)[3], ef.render(spinning(), SIZE, time=0.75, **options).pixels
    )


@pytest.mark.parametrize("suffix", ["mp4", "webm", "gif"])
def test_a_grey_card_and_colour_bars_survive(tmp_path, suffix):
    colors = [0.18, 0, 1, *(0.6 * np.array(list(np.ndindex(2, 2, 2))[1:6]))]
    bars = [
        ef.Object(ef.Rectangle((1, 2)), ef.Unlit(c), position=(n - 3.5, 0, 0))
        for n, c in enumerate(colors)
    ]
    scene, path = ef.Scene(bars, camera=flat_on()), tmp_path / f"bärs: 1.{suffix}"
    made = ef.film(scene, path, (128, 32), seconds=0.5, fps=10, renderer="live")
    still, frames = ef.render(scene, (128, 32), renderer="live").pixels, decoded(path)
    assert frames.shape == (5, 32, 128, 3)
    assert np.abs(frames[:, 16, 8::16] - still[16, 8::16]).max() <= 3
    assert ef.compare(ef.render(scene, (128, 32)), made.cover).error < 6
    if suffix == "gif":
        with Image.open(path) as gif:
            assert [frame.info["duration"] for frame in ImageSequence.Iterator(gif)] == [100] * 5
        return
    with av.open(path) as container:
        video = container.streams.video[0].codec_context
        assert (video.colorspace, video.color_primaries, video.color_trc, video.color_range) == (
            1,
            1,
            13,
            1,
        )
        assert (video.pix_fmt, container.duration) == ("yuv420p", 500_000)
    assert suffix != "mp4" or path.read_bytes().index(b"moov") < path.read_bytes().index(b"mdat")


def test_an_odd_size_is_padded_with_a_notice(tmp_path):
    with pytest.warns(UserWarning, match="padded to 34×22"):
        ef.film(spinning(), tmp_path / "odd.mp4", (33, 21), fps=2)
    assert decoded(tmp_path / "odd.mp4").shape == (2, 22, 34, 3)


def test_an_interrupted_film_resumes_but_not_with_another_scene(tmp_path, monkeypatch):
    drawn, picture, path = [], RenderJob.picture, tmp_path / "film.mp4"

    def until_the_fourth(job, time, *rest):
        drawn.append(time)
        if len(drawn) in (4, 6):
            raise KeyboardInterrupt
        return picture(job, time, *rest)

    monkeypatch.setattr(RenderJob, "picture", until_the_fourth)
    path.write_bytes(b"the last film")
    for color in ("teal", "red"):
        with pytest.raises(KeyboardInterrupt):
            ef.film(spinning(color), path, SIZE, fps=5)
    assert path.read_bytes() == b"the last film"
    with pytest.warns(UserWarning, match="another version"):
        assert ef.film(spinning("red"), path, SIZE, fps=5).resumed == 1
    assert ef.film(spinning(), path, SIZE, fps=5).resumed == 3
    assert drawn == approx([0, 0.2, 0.4, 0.6, 0, 0.2, 0.2, 0.4, 0.6, 0.8, 0.6, 0.8])
    assert sorted(each.name for each in tmp_path.iterdir()) == ["film-cover.jpg", "film.mp4"]
    ef.film(spinning(), tmp_path / "whole.mp4", SIZE, fps=5)
    assert np.array_equal(decoded(path), decoded(tmp_path / "whole.mp4"))


@pytest.mark.parametrize(
    ("name", "options", "words"),
    [
        ("a.avi", {}, "must end in"),
        ("no/a.mp4", {}, "no folder"),
        ("a.mp4", {"fps": 0}, "fps must be"),
        ("a.mp4", {"seconds": 1e9}, "1,000,000 frames"),
        ("a.mp4", {"transparent": True}, "transparent"),
        ("a.mp4", {"tour": True}, "Museum"),
        ("a.mp4", {"sample": 4}, "samples"),
    ],
)
def test_mistakes_are_named_and_leave_nothing(tmp_path, name, options, words):
    with pytest.raises(ef.EnfiladeError, match=words):
        ef.film(spinning(), tmp_path / name, SIZE, **options)
    assert not list(tmp_path.iterdir())


@pytest.mark.slow
def test_the_tour_walks_through_the_doors_to_every_room_and_into_nothing():
    graph = PortalGraph(museum.scene("museum"), 16 / 9)
    values = graph.values(0, {})
    tour = Tour(graph, values)
    steps = [tour.pose({"time": time}) for time in np.arange(0, tour.seconds, 0.1)]
    assert {pose.space for pose in steps} == set(range(len(graph.museum.rooms)))
    for here, there in pairwise(steps):
        if here.space != there.space:
            (link,) = (g for g in graph.links(here.space, values) if g.to == there.space)
            assert link.faces(here.position) and link.covers(here.position, 0.3)
            here = here.carried(link.exit_from_entry, link.to)
        assert np.linalg.norm(here.position - there.position) < 0.25
        assert here.axes()[2] @ there.axes()[2] > np.cos(np.radians(15))
        waist = there.position - (0, 0.7, 0)
        near = graph.obstacles(there.space).within(waist - 0.3, waist + 0.3)
        assert (
            np.linalg.norm(closest_points(waist[None], near) - waist, axis=-1).min(initial=1) > 0.15
        )


@pytest.fixture
def cluster(tmp_path):
    """The address of a scheduler on loopback, and its two workers."""
    note = tmp_path / "scheduler.json"
    with ExitStack() as stack:

        def start(*words):
            command = [sys.executable, "-m", "dask", *words, "--host=127.0.0.1", "--no-dashboard"]
            process = subprocess.Popen(command, cwd=tmp_path, stderr=subprocess.DEVNULL)
            stack.enter_context(process)
            stack.callback(process.kill)
            return process

        start(
            "scheduler", "--port=0", "--dashboard-address=127.0.0.1:0", f"--scheduler-file={note}"
        )
        address = json.loads(until(lambda: note.exists() and note.read_text(), "the scheduler"))[
            "address"
        ]
        yield address, [start("worker", address, "--no-nanny", "--nthreads=1") for _ in range(2)]


@pytest.mark.slow
def test_a_cluster_that_loses_a_worker_gives_the_local_pictures(cluster, tmp_path, monkeypatch):
    address, workers = cluster
    Image.new("RGB", (4, 4), "teal").save(paint := tmp_path / "paint.png")
    scene, files = spinning(ef.Texture(paint)), ef.offline.cluster.ClusterJob.files
    paint.unlink()

    def with_a_death(*arguments):
        for done, frame in enumerate(files(*arguments)):
            if done == 2:
                workers[0].kill()
            yield frame

    monkeypatch.setattr(ef.offline.cluster.ClusterJob, "files", with_a_death)
    for folder in ("here", "there"):
        (tmp_path / folder).mkdir()
    ef.film(scene, tmp_path / "here/f.png", SIZE, fps=16)
    with ef.connect(address) as client:
        client.wait_for_workers(2, timeout=60)
        ef.film(scene, tmp_path / "there/f.png", SIZE, fps=16, client=client)
        assert workers[0].wait(10) and workers[1].poll() is None
        assert np.array_equal(pixels(tmp_path / "there"), pixels(tmp_path / "here"))

        for subject, options in (
            (scene, {}),
            (scene, {"renderer": "path", "samples": 2}),
            (museum.scene("hello-light"), {}),
        ):
            local, shared = (
                ef.render(subject, (24, 150), client=c, **options) for c in (None, client)
            )
            assert ef.compare(local, shared).worst <= 1

        workers[1].kill()
        monkeypatch.setattr(ef.offline.cluster, "WORKER_TIMEOUT", 1)
        with pytest.raises(ef.DeviceError, match="no workers"):
            ef.render(scene, SIZE, client=client)
