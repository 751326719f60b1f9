"""A million triangles, from an OBJ file to a PNG with default settings: time and peak memory."""

import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

LIMIT = 1.5e9  # bytes


def knobbly_ring(around: int = 1000, across: int = 500) -> tuple[NDArray[Any], ...]:
    """The vertices, uvs and faces of a torus of 2 × around × across triangles."""
    u, v = np.meshgrid(np.arange(around) / around, np.arange(across) / across, indexing="ij")
    a, b = 2 * np.pi * u, 2 * np.pi * v
    tube = 0.4 + 0.03 * np.sin(24 * a) * np.sin(10 * b)
    radius = 1 + tube * np.cos(b)
    points = np.stack([radius * np.cos(a), tube * np.sin(b), -radius * np.sin(a)], axis=-1)
    p = np.arange(around * across).reshape(around, across)
    q, r, s = np.roll(p, -1, 0), np.roll(p, (-1, -1), (0, 1)), np.roll(p, -1, 1)
    faces = np.stack([p, q, r, p, r, s], axis=-1).reshape(-1, 3)
    return points.reshape(-1, 3), np.stack([u, v], axis=-1).reshape(-1, 2), faces


def write_knobbly_ring(path: Path, *sides: int) -> None:
    points, uvs, faces = knobbly_ring(*sides)
    with path.open("w") as file:
        np.savetxt(file, points, "v %.6f %.6f %.6f")
        np.savetxt(file, uvs, "vt %.5f %.5f")
        np.savetxt(file, 1 + faces.repeat(2, axis=1), "f %d/%d %d/%d %d/%d")


def report() -> str:
    with tempfile.TemporaryDirectory() as folder:
        model = Path(folder, "ring.obj")
        subprocess.run([sys.executable, __file__, model], check=True)  # keeps this process small
        start = time.perf_counter()
        command = [
            sys.executable,
            "-m",
            "enfilade",
            "render",
            model,
            "-o",
            Path(folder, "ring.png"),
        ]
        child = subprocess.Popen(command, stdout=subprocess.DEVNULL)
        _, status, usage = os.wait4(child.pid, 0)
    if status:
        raise SystemExit("The million triangles did not render.")
    peak = usage.ru_maxrss * (1 if sys.platform == "darwin" else 1024)
    return (
        f"A million triangles, file to PNG: {time.perf_counter() - start:.1f} s and "
        f"{peak / 1e9:.2f} GB, {peak / LIMIT:.0%} of the {LIMIT / 1e9} GB allowed."
    )


if __name__ == "__main__":
    write_knobbly_ring(Path(sys.argv[1]))
