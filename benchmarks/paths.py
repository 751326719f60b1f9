"""Path tracing against Mitsuba 3's `llvm_ad_rgb`: time at equal samples, and to equal error.

The error is the mean squared difference between two seeds, as displayed (clamped, square root), so
that a few bright pixels do not decide it. It is taken to fall as one over the time.
"""

import itertools
import tempfile
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

import numpy as np
import twins
from measure import Result, median_seconds, require_agreement
from million import knobbly_ring
from numpy.typing import NDArray

import enfilade as ef

SIZE, SAMPLES = 256, 64
SAMPLERS = ("independent", "ldsampler", "multijitter")
Picture = Callable[[int], NDArray[np.float32]]


def ours(scene: ef.Scene) -> Picture:
    """Each seed's scene is compiled once, as the peer's is loaded once."""
    options = {"renderer": "path", "samples": SAMPLES, "bounces": twins.BOUNCES, "progress": False}
    films = [ef.frames(scene, itertools.repeat(0), (SIZE, SIZE), seed=n, **options) for n in (0, 1)]
    return lambda seed: next(films[seed]).linear


def measured(picture: Picture) -> tuple[float, float, NDArray[np.float32]]:
    """The seconds, the squared error, and the picture in blocks of 16×16."""
    seconds = median_seconds(lambda: picture(0), 3)
    a, b = (np.sqrt(picture(seed).clip(0, 1)) for seed in (0, 1))
    return seconds, float(np.square(a - b).mean() / 2), a.reshape(16, 16, -1, 16, 3).mean((1, 3))


def scenes(mi: Any, bunny: Path, folder: Path) -> Iterator[tuple[str, twins.Twins]]:
    yield "Cornell box", twins.cornell(mi)
    triangles = ef.load(bunny).fitted(2).triangles()
    yield "Bunny and balls under a lamp", twins.model_with_balls(mi, triangles, folder)
    points, _, faces = knobbly_ring()
    ring = ef.Object(ef.Mesh(points, faces), rotation=(50, 0, 0))
    for name, model in (("Bunny", ef.load(bunny)), ("A million triangles", ring)):
        yield f"{name} under a sky", twins.model_under_sky(mi, model.fitted(2).triangles(), folder)


def results(bunny: Path) -> Iterator[Result]:
    mi = twins.mitsuba("llvm_ad_rgb")
    with tempfile.TemporaryDirectory() as folder:
        for name, pair in scenes(mi, bunny, Path(folder)):
            seconds, error, blocks = measured(ours(pair.ours))
            peers = {}
            for sampler in SAMPLERS:
                scene = pair.theirs(mi, SIZE, sampler)
                peers[sampler] = measured(
                    lambda seed, s=scene: np.array(mi.render(s, spp=SAMPLES, seed=seed))
                )
            note = require_agreement(255 * np.abs(blocks - peers["independent"][2]).mean(), 1.5)
            yield Result(
                f"{name}, equal samples", "Mitsuba", seconds, peers["independent"][0], note
            )
            best = min(peers, key=lambda sampler: peers[sampler][0] * peers[sampler][1])
            needed = peers[best][0] * peers[best][1] / error
            yield Result(f"{name}, equal error", "Mitsuba", seconds, needed, f"It used {best}.")
