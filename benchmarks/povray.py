"""Running POV-Ray, and writing our numbers in its language."""

import re
import statistics
import subprocess
import tempfile
import time
from collections.abc import Iterable
from pathlib import Path
from typing import NamedTuple

from measure import require_agreement

import enfilade as ef


class Run(NamedTuple):
    tracing: float  # seconds, by POV-Ray's own clock
    command: float
    agreement: str


def vector(numbers: Iterable[float]) -> str:
    return f"<{','.join(f'{number:.7g}' for number in numbers)}>"


def header(camera: ef.Camera, size: tuple[int, int], ambient: float, background: float) -> str:
    """A negative `right` makes POV-Ray right-handed. Its direction's length sets the angle."""
    focal = 0.5 / float(ef.maths.tan(ef.maths.radians(camera.fov) / 2))
    return (
        f"#version 3.7; global_settings {{ assumed_gamma 1 ambient_light {ambient} }}\n"
        f"background {{ rgb {background} }}\n"
        f"camera {{ location {vector(camera.position)} right -x*{size[0] / size[1]} up y "
        f"direction z*{focal} look_at {vector(camera.target)} }}\n"
    )


def run(source: str, ours: ef.Picture, repeats: int, allowed: float) -> Run:
    """Render without anti-aliasing, on all cores, and check the picture against ours."""
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, "scene.pov").write_text(source)
        width, height = ours.size
        command = [
            "povray",
            "scene.pov",
            "-D",
            "-A",
            f"+W{width}",
            f"+H{height}",
            "+FN",
            "File_Gamma=sRGB",
        ]
        tracing, whole = [], []
        for _ in range(repeats):
            start = time.perf_counter()
            log = subprocess.run(command, cwd=folder, capture_output=True, text=True, check=True)
            whole.append(time.perf_counter() - start)
            tracing.append(float(re.findall(r"Trace Time:.*\(([\d.]+) seconds", log.stderr)[0]))
        error = ef.compare(ours, Path(folder, "scene.png")).error
    return Run(
        statistics.median(tracing), statistics.median(whole), require_agreement(error, allowed)
    )
