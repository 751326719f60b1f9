"""`enfilade publish museum` with cold caches, against the same command of an earlier commit."""

import os
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from pathlib import Path

from measure import Result

CLONE, RELEASED = Path(__file__).parents[1], "5e264d8"


def cost(source: Path) -> tuple[float, float]:
    """Seconds, and the page's megabytes."""
    with tempfile.TemporaryDirectory() as folder:
        env = os.environ | {"PYTHONPATH": str(source), "XDG_CACHE_HOME": folder}
        command, start = (
            [sys.executable, "-m", "enfilade", "publish", "museum"],
            time.perf_counter(),
        )
        subprocess.run(command, cwd=folder, env=env, check=True, capture_output=True)
        return time.perf_counter() - start, Path(folder, "museum.html").stat().st_size / 1e6


def results() -> Iterator[Result]:
    with tempfile.TemporaryDirectory() as folder:
        archive = subprocess.check_output(["git", "archive", RELEASED, "src"], cwd=CLONE)
        subprocess.run(["tar", "-x"], input=archive, cwd=folder, check=True)
        (ours, size), (theirs, their_size) = cost(CLONE / "src"), cost(Path(folder, "src"))
    note = f"The pages have {size:.1f} and {their_size:.1f} MB."
    yield Result("Publishing the museum", RELEASED, ours, theirs, note)
