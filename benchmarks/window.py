"""The real window, on a virtual screen: how soon it shows the hall, and its rate in each room.

The start is timed until the screen has a picture, against a pygfx script that shows one cube. The
rates are those that the window prints, while a key is held to turn round, and then at rest.
"""

import os
import re
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import numpy as np
from measure import Result
from PIL import ImageGrab

from enfilade import museum

WALK = [sys.executable, "-m", "enfilade", "walk", "--size", "853x480"]
CUBE = """
import pygfx as gfx
from rendercanvas.glfw import RenderCanvas, loop
canvas, scene = RenderCanvas(size=(853, 480)), gfx.Scene()
cube = gfx.Mesh(gfx.box_geometry(), gfx.MeshPhongMaterial(color="#ffd0a0"))
scene.add(cube, gfx.AmbientLight(intensity=3), gfx.DirectionalLight())
renderer, camera = gfx.WgpuRenderer(canvas), gfx.PerspectiveCamera(50)
camera.local.z = 1.5
canvas.request_draw(lambda: renderer.render(scene, camera))
loop.run()
"""
PATIENCE = 120  # seconds


@contextmanager
def running(command: list[str], **options: object) -> Iterator[subprocess.Popen]:
    with subprocess.Popen(command, stderr=subprocess.DEVNULL, **options) as process:
        try:
            yield process
        finally:
            process.terminate()


def seconds_until_shown(command: list[str], env: dict[str, str]) -> tuple[float, float]:
    """Until the screen is not black, and until a twentieth of it is in a warm colour."""
    start, first = time.perf_counter(), 0.0
    with running(command, env=env, stdout=subprocess.DEVNULL) as process:
        while process.poll() is None and time.perf_counter() < start + PATIENCE:
            time.sleep(0.05)
            screen = np.asarray(ImageGrab.grab(xdisplay=env["DISPLAY"]))[::8, ::8].astype(int)
            first = first or screen.any() * (time.perf_counter() - start)
            if (screen[..., 0] > screen[..., 2] + 20).mean() > 0.05:
                return first, time.perf_counter() - start
    raise SystemExit(f"{command} showed no picture.")


def start(env: dict[str, str]) -> Result:
    with tempfile.TemporaryDirectory() as folder:
        cold = seconds_until_shown(WALK, env | {"XDG_CACHE_HOME": folder})
    commands = WALK, [sys.executable, "-c", CUBE]
    runs = [[seconds_until_shown(command, env)[1] for command in commands] for _ in range(4)]
    ours, theirs = map(statistics.median, zip(*runs[1:], strict=True))
    note = "With cold caches it shows something after {:.1f} s, and the hall after {:.1f} s."
    return Result("From `enfilade` to the hall", "a pygfx cube", ours, theirs, note.format(*cold))


def rates(env: dict[str, str]) -> Iterator[str]:
    def press(*words: str) -> None:
        subprocess.run(["xdotool", *words], env=env, check=True)

    def report_after(seconds: float) -> str:
        time.sleep(seconds)
        return re.findall(r"(?m)^.* fps.*$", log.read_text("utf-8"))[-1]

    with tempfile.TemporaryDirectory() as folder:
        log = Path(folder, "log.txt")
        with log.open("w") as file, running(WALK, env=env, stdout=file):
            press("mousemove", "450", "250")
            time.sleep(45)  # in which it prepares all the rooms
            for room in museum.scene("museum").rooms:
                standing = report_after(4.5)
                press("keydown", "Left")
                turning = report_after(4.5)
                press("keyup", "Left", "key", "Next")
                yield f"{room.name}: turning, {turning}; standing, {standing}."


def results() -> Iterator[Result | str]:
    screen = ["Xvfb", "-displayfd", "1", "-noreset", "-screen", "0", "900x520x24"]
    with running(screen, stdout=subprocess.PIPE) as server:
        env = os.environ | {"DISPLAY": f":{int(server.stdout.readline())}"}
        yield start(env)
        yield from rates(env)
