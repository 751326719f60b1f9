"""2D light: the time to equal error, against the plain method; and the distance buffer's gain.

The error is the root mean square of the difference from a long run of ours. The plain method is
given a number of rays, and we take as many samples as it needs to have no more error.
"""

import itertools
import math
from collections.abc import Callable, Iterator
from dataclasses import replace

import numpy as np
import plain_light
from measure import Result, median_seconds, require_agreement

import enfilade as ef
from enfilade import flat, museum
from enfilade.flat import spectra
from enfilade.maths.tape import evaluate

SIZE = (240, 135)
COUNTS = (1, 2, 4, 8, 12, *range(16, 129, 16), 192, 256)
SPREAD = 4.0  # degrees, given to the prism's beam: no ray of the plain method could find it else


def ours(
    scene: flat.Scene, samples: int, seed: int = 0, **options: bool
) -> Callable[[], np.ndarray]:
    given = {"positions": samples} if scene.renderer == "gather" else {}
    given |= {"samples": samples, "seed": seed, "progress": False, **options}
    pictures = ef.frames(scene, itertools.repeat(0), SIZE, **given)
    return lambda: next(pictures).linear


def race(name: str, scene: flat.Scene, plain: Callable[[], np.ndarray], rays: int) -> Result:
    truth, theirs = ours(scene, 512, seed=1)(), plain().clip(0)

    def error(picture: np.ndarray) -> float:
        return float(np.sqrt(np.square(picture - truth).mean()))

    def blocks(picture: np.ndarray) -> np.ndarray:
        return ef.Picture(picture.reshape(9, 15, 16, 15, 3).mean(axis=(1, 3))).pixels.astype(int)

    samples = next(n for n in COUNTS if error(ours(scene, n)()) <= error(theirs))
    draw = ours(scene, samples)
    note = f"{samples} samples (error {error(draw()):.4f}) against {rays} ({error(theirs):.4f}). "
    note += require_agreement(np.abs(blocks(truth) - blocks(theirs)).mean(), 4)
    return Result(name, "the plain method", median_seconds(draw, 5), median_seconds(plain, 1), note)


def hello_light(side: int, directions: int) -> Result:
    scene = museum.scene("hello-light")
    discs = np.array([(*o.position, -o.field.distance(np.zeros((1, 2)))[0]) for o in scene.objects])
    lights = [
        np.multiply(o.material.emission, o.material.intensity) * np.ones(3) for o in scene.objects
    ]
    lights = np.array([*lights, scene.ambient])
    return race(
        "hello-light",
        scene,
        lambda: plain_light.among_discs(SIZE, side, directions, discs, lights),
        side * side * directions,
    )


def prism(rays: int) -> Result:
    given = museum.scene("prism")
    (beam,), (thing,) = given.beams, given.objects
    scene = flat.Scene(replace(beam, spread=SPREAD), thing, ambient=given.ambient)
    defaults = {slider.name: slider.default for slider in scene.settings}
    turn = math.radians(defaults["angle"])
    slit = (*beam.position, math.cos(turn), math.sin(turn), beam.width / 2)
    slit += (math.cos(math.radians(SPREAD / 2)),)

    angles = np.radians([30, 150, 270])
    normals = np.column_stack([np.cos(angles), np.sin(angles)])
    inside = -thing.field.distance(np.zeros((1, 2)))[0]
    sides = np.column_stack([normals, normals @ thing.position + inside])

    wavelengths = spectra.sampled_over_band(spectra.WAVELENGTH)[:, 0]
    slope = evaluate(spectra.cauchy_b(thing.material.ior, thing.material.abbe), defaults)
    indices = thing.material.ior + slope * 1e6 * (wavelengths**-2 - spectra.FRAUNHOFER_D**-2)

    def colors(light: spectra.Light, power: float) -> np.ndarray:
        heights = spectra.as_row(light, power, is_spectral=True).xyz
        spectrum = ef.maths.dot(spectra.rgb_basis(spectra.WAVELENGTH), heights)
        return spectra.sampled_over_band(spectra.rgb_response(spectra.WAVELENGTH) * spectrum)

    radiance = beam.power / beam.width / math.radians(SPREAD)
    tables = indices, colors(beam.color, radiance), colors(scene.ambient, 1)
    return race(
        "prism",
        scene,
        lambda: plain_light.through_prism(SIZE, rays // 4, sides, slit, *tables),
        rays,
    )


def distance_buffer(name: str, scene: flat.Scene) -> Result:
    with_it, without = (ours(scene, 32, distance_buffer=flag) for flag in (True, False))
    pixels = [ef.Picture(draw(), scene.display).pixels.astype(int) for draw in (with_it, without)]
    note = require_agreement(np.abs(pixels[0] - pixels[1]).mean(), 1)
    seconds = (median_seconds(draw, 3) for draw in (with_it, without))
    return Result(f"{name} with the distance buffer", "the bare march", *seconds, note)


def results() -> Iterator[Result]:
    yield hello_light(2, 64)  # the counts of the original program
    yield hello_light(4, 256)
    yield prism(4096)
    yield distance_buffer("mandelbrot-light", museum.scene("mandelbrot-light"))
    angles = np.linspace(0, 2 * np.pi, 120, endpoint=False)
    corners = (0.6 + 0.2 * np.sin(7 * angles)) * (np.cos(angles), np.sin(angles))
    flower = flat.Object(flat.polygon(corners.T.tolist()), flat.Emissive())
    yield distance_buffer("A polygon of 120 sides", flat.Scene(flower))
