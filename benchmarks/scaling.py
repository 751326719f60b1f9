"""Ten times the work should take at most 12 times as long. Each job is a whole command."""

import os
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterator
from pathlib import Path

import psutil
from million import write_knobbly_ring

Job = Callable[[Path, int], list[str]]  # makes its files in a folder, and gives the command's words


def models(folder: Path, count: int) -> list[str]:
    (folder / "work").mkdir()
    for number in range(count):
        write_knobbly_ring(
            folder / f"work/ring-{number}.obj", 60 + number % 7, 30 + number // 7 % 7
        )
    return ["publish", "work", "-o", "work.html"]


def frames(folder: Path, count: int) -> list[str]:
    return ["film", "cube", "--renderer=live", "--size=640x360", f"--seconds={count / 30}"]


def objects(folder: Path, count: int) -> list[str]:
    (folder / "many.py").write_text(
        "import enfilade as ef\n"
        "scene = ef.Scene(ef.Object(ef.Box(), position=(n % 100 * 2, 0, n // 100 * 2), "
        f"rotation=(0, n, 0)) for n in range({count}))"
    )
    return ["render", "many.py", "--size=640x360"]


def rooms(folder: Path, count: int) -> list[str]:
    (folder / "rooms.py").write_text(
        "import enfilade as ef\n"
        "ball = lambda n: ef.Object(ef.Sphere(0.5 + n / 999), position=(0, 1, 0))\n"
        f"scene = ef.Museum(ef.Room(ball(n), name=f'Room {{n}}') for n in range({count}))"
    )
    return ["publish", "rooms.py"]


def triangles(folder: Path, count: int) -> list[str]:
    write_knobbly_ring(folder / "ring.obj", round(count**0.5), round(count**0.5 / 2))
    return ["render", "ring.obj", "--size=640x360"]


def cost(job: Job, count: int) -> tuple[float, float]:
    """Seconds, and the most megabytes that were seen in use."""
    with tempfile.TemporaryDirectory() as folder:
        command = [sys.executable, "-m", "enfilade", *job(Path(folder), count)]
        env = os.environ | {"ENFILADE_BAKE": "off"}  # which takes 10 s a room, and is then cached
        start, peak = time.perf_counter(), 0
        child = psutil.Popen(command, cwd=folder, env=env, stdout=subprocess.DEVNULL)
        while child.poll() is None:
            peak = max(peak, child.memory_info().rss)
            time.sleep(0.02)
        if child.returncode:
            raise SystemExit(f"{command} failed.")
        return time.perf_counter() - start, peak / 1e6


def results() -> Iterator[str]:
    for job, count in (
        (models, 20),
        (rooms, 5),
        (frames, 30),
        (objects, 2000),
        (triangles, 100_000),
    ):
        cost(job, count)  # to warm the caches
        (short, small), (long, large) = cost(job, count), cost(job, 10 * count)
        yield (
            f"From {count:,} {job.__name__} to {10 * count:,}: {short:.1f} s to {long:.1f} s "
            f"({long / short:.1f}×), and {small:.0f} MB to {large:.0f} MB."
        )
