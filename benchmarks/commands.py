"""A whole command, from a model's file to a PNG, against a pygfx script. Caches are warm."""

import subprocess
import sys
import sysconfig
import tempfile
from collections.abc import Iterator
from pathlib import Path

import numpy as np
from measure import Result, median_seconds
from numpy.typing import NDArray
from PIL import Image

import enfilade as ef
from enfilade.spaces.portal_graph import PortalGraph

ENFILADE = Path(sysconfig.get_path("scripts"), "enfilade")


def timed(picture: Path, *command: object) -> tuple[float, NDArray[np.bool_]]:
    """The seconds, and which pixels show the model: only it is redder than it is blue."""
    words = list(map(str, command))
    seconds = median_seconds(lambda: subprocess.run(words, check=True, capture_output=True), 3)
    pixels = np.asarray(Image.open(picture), float)
    return seconds, pixels[..., 0] > 1.15 * pixels[..., 2]


def results(model: Path) -> Iterator[Result]:
    graph = PortalGraph(ef.open_scene(model), 16 / 9)
    pose = graph.camera(graph.values(0, {}))
    camera, script = (
        (*pose.position, *pose.target, pose.fov),
        Path(__file__).parent / "pygfx_script.py",
    )
    with tempfile.TemporaryDirectory() as folder:
        out = Path(folder, "model.png")
        theirs, their_shape = timed(out, sys.executable, script, model, out, *camera)
        for renderer in ("whitted", "live"):
            ours, shape = timed(out, ENFILADE, "render", model, "-o", out, "--renderer", renderer)
            if (overlap := (shape & their_shape).sum() / (shape | their_shape).sum()) < 0.97:
                raise SystemExit(f"The two models overlap by only {overlap:.1%}.")
            note = f"The models overlap by {overlap:.1%}."
            yield Result(f"Model to PNG, {renderer}", "pygfx", ours, theirs, note)
