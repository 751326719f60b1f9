"""2D light in things that nest, are very thin, very long or endless; and on either processor."""

import os
import subprocess
import sys
from itertools import pairwise

import numpy as np
import pytest
from pytest import approx

import enfilade as ef
from enfilade import flat, maths, museum, sdf
from enfilade.interface.arranging import Arrangement
from tests.flat.test_flat_contacts import (
    BLACK,
    GLASS,
    SLAB_REFLECTS,
    Placing,
    block,
    heading,
    reflectance,
)

RAY = flat.Beam((-2, 0), width=0, power=1)


def passed(*indices):
    """What is left of a ray that goes straight through media of these indices."""
    return np.prod([1 - reflectance(a, b) for a, b in pairwise(indices)])


def hung(scene, size=(32, 32), samples=4, **options):
    """As `live` draws it on a wall: by fixed commands, as a page does."""
    wall = ef.Object(ef.Rectangle(2), ef.Unlit(flat.Screen(scene, size, samples)))
    room = ef.Scene(wall, camera=ef.Camera((0, 0, 3), (0, 0, 0), orthographic=True, height=2))
    return ef.render(room, size, renderer="live", samples=1, **options).linear


# Nesting.

GROWING = ef.Slider("radius", 0.2, min=0.1, max=1)


@pytest.mark.parametrize(
    "shape", [{"field": sdf.circle(GROWING)}, {"field": sdf.circle(1), "scale": GROWING}]
)
def test_the_inner_medium_counts_at_every_value_of_a_slider(shape):
    fixed = flat.Object(sdf.circle(0.5), flat.Glass(2))
    scene = flat.Scene(flat.Object(material=flat.Glass(1.2), **shape), fixed, RAY)
    for radius, media in ((0.2, (2, 1.2, 2)), (0.49, (2, 1.2, 2)), (0.51, (1.2, 2, 1.2))):
        (ray,) = flat.trace(scene, 1, values={"radius": radius})
        assert ray.powers[-1] == approx(passed(1, *media, 1), abs=1e-4)


@pytest.mark.slow
def test_the_inner_medium_counts_at_every_time_in_pictures_too():
    """Light that comes straight in has n times the radiance."""
    growing = flat.Object(sdf.circle(0.3 + 0.6 * ef.time), flat.Glass(1.2))
    scene = flat.Scene(growing, flat.Object(sdf.circle(0.45), flat.Glass(1.6)), ambient=0.5)
    for time, index in ((0, 1.2), (1, 1.6)):
        for found in (ef.render(scene, (32, 32), time=time).linear, hung(scene, time=time)):
            assert found[15:17, 15:17].mean() == approx(0.5 * index, rel=0.03)


def test_a_medium_with_a_larger_box_can_be_the_inner_one():
    """The box of a field that is turned is that of its own box, turned."""
    inner = flat.Object(sdf.circle(0.45).rotated(45), flat.Glass(2))
    (ray,) = flat.trace(flat.Scene(flat.Object(sdf.circle(0.5), flat.Glass(1.2)), inner, RAY), 1)
    assert ray.powers[-1] == approx(passed(1, 1.2, 2, 1.2, 1), abs=1e-4)


@pytest.mark.parametrize("angle", [0, 10, 25, 70])
def test_of_two_overlapping_media_of_one_size_the_first_counts(angle):
    first, second = block(GLASS, (0, -1), (1, 1)), block(flat.Glass(2), (0.5, -1), (1.5, 1))
    (ray,) = flat.trace(Placing(angle).scene(first, second, RAY), 1)
    changes = ray.points[1:][np.diff(ray.powers) < -1e-3]
    assert np.hypot(*changes.T) == approx([0, 1, 1.5], abs=1e-4)


def test_endless_media_nest_with_each_other_and_hold_finite_ones():
    oil, water = (
        flat.Object(sdf.plane((-1, 0)), flat.Glass(index), (x, 0))
        for index, x in ((1.5, 0), (1.2, 0.1))
    )
    (ray,) = flat.trace(flat.Scene(oil, water, block(flat.Glass(2), (1, -40), (90, 40)), RAY), 1)
    assert ray.powers[-1] == approx(passed(1, 1.5, 1.2, 2, 1.2), abs=1e-4)


def test_a_thing_can_grow_from_nothing():
    scene = flat.Scene(flat.Object(sdf.circle(0.5), flat.Emissive(), (0.1, 0), scale=ef.time))
    before, after = (ef.render(scene, (5, 5), time=time, samples=4).linear for time in (0, 1))
    assert (before.max(), after[2, 2, 0]) == (0, 1)


# Thin things.


@pytest.mark.parametrize("thickness", [1e-4, 1e-5, 1e-6, 1e-9])
@pytest.mark.slow
def test_a_film_of_any_thickness_has_two_faces(thickness):
    half = thickness / 2
    slanting = heading(25) * np.array([-half - 1j, half - 1j, half + 1j, 1j - half])
    films = [
        flat.Object(sdf.rectangle((thickness, 2)), GLASS),
        flat.Object(flat.polygon([(z.real, z.imag) for z in slanting]), GLASS, rotation=-25),
    ]
    for film, placing in zip(
        films * 2, [Placing()] * 2 + [Placing(73, 1, (3, 1))] * 2, strict=True
    ):
        ((_, way, power),) = placing.rays(film, flat.Beam((-0.5, 0), 40, 0))
        assert way == approx(heading(40), abs=0.002)
        assert power == approx((1 - reflectance(1, 1.5, 40)) ** 2, abs=0.001)
        beam = flat.Beam((-1, 0), width=1, power=1)
        assert placing.watts(film, beam, at=(1, 0), length=2) == approx(
            1 - SLAB_REFLECTS, abs=0.004
        )


def test_a_soap_bubble_has_four_faces_and_a_foil_lets_nothing_through():
    bubble = flat.Object(sdf.circle(0.5).onion(2.5e-7), flat.Glass(1.33))
    ((_, way, power),) = Placing().rays(bubble, flat.Beam((-1, 0.25), 0, 0))
    assert (way, power) == approx((1, (1 - reflectance(1, 1.33, 30)) ** 4), abs=0.001)
    foil = flat.Object(sdf.rectangle((1e-8, 2)), flat.Mirror(), rotation=20)
    assert Placing().watts(foil, flat.Beam((-1, 0), width=1), at=(1, 0)) == 0


def test_a_cut_that_is_flush_leaves_no_film():
    slit = flat.Object(sdf.rectangle((0.2, 2)) - sdf.rectangle((0.2, 0.1)), BLACK)
    beam = flat.Beam((-1, 0), width=0.5, power=1)
    assert Placing(20).watts(slit, beam, at=(1, 0)) == approx(0.2, abs=0.001)


def test_a_lens_that_is_cut_from_a_vast_circle_has_two_faces():
    face = sdf.circle(200).moved((199.9, 0)) & sdf.rectangle((0.4, 1))
    rays = Placing(20).rays(flat.Object(face, GLASS), flat.Beam((-1, 0), width=0.8), count=20)
    assert [power for *_, power in rays] == approx([0.96**2] * 20, abs=1e-4)
    assert [way for _, way, _ in rays] == approx([1] * 20, abs=0.004)


# Long paths.


def fibre(length=3.6, width=0.001):
    """Light at 30° to its axis bounces about 2,000 times."""
    return flat.Object(sdf.rectangle((length, width)), GLASS)


@pytest.mark.slow
def test_a_long_fibre_delivers_its_light():
    scene = flat.Scene(fibre(), flat.Beam((-1.79, 0), 30, 0, power=1))
    (ray,) = flat.trace(scene, 1)
    assert len(ray.points) == approx(3.59 * np.tan(np.pi / 6) / 0.001, rel=0.02)
    assert ray.points[-1, 0] == approx(1.8, abs=1e-4)
    back = reflectance(1.5, 1, 30)
    beyond = flat.Detector((1.81, 0))
    assert flat.measure(scene, beyond, samples=1).total == approx(1 / (1 + back), abs=0.01)
    assert flat.measure(scene, beyond, samples=1, bounces=200).total == 0


@pytest.mark.slow
def test_pictures_show_light_all_along_a_fibre(traversal):
    """A column of pixels holds power / cos θ, over 2π × a pixel's height."""

    def quarters(light):
        return light[..., 0].sum(axis=0).reshape(4, 8).mean(axis=1)

    guide = flat.Object(sdf.rectangle((2.4, 0.001)), GLASS, (0, 0.03))
    scene = flat.Scene(guide, block(BLACK, (1.2, -1), (2, 1)), flat.Beam((-1.1, 0.03), 30, 0))
    expected = 0.1 / np.cos(np.pi / 6) / (2 * np.pi * 2 / 32)
    found = ef.render(scene, (32, 32), samples=1).linear
    assert quarters(found) == approx(expected, rel=0.05)
    if traversal == "gpu":
        assert quarters(hung(scene, samples=1)) == approx(expected, rel=0.05)


def test_gather_sees_through_a_long_fibre():
    """In uniform light, what leaves a lossless light pipe is as bright as all the rest."""
    pipe = [block(flat.Mirror(), (0, y), (30, y + 0.1)) for y in (0.02, -0.12)]
    found = ef.render(flat.Scene(pipe, ambient=1, height=0.04), (4, 4), samples=256).linear
    assert found.mean() == approx(1, abs=0.04)


@pytest.mark.slow
def test_a_cavity_keeps_light_until_it_is_absorbed():
    """Few paths last so long, so one batch is off by about 3%: it takes several."""
    mirrors = [block(flat.Mirror(0.998), (x, -1), (x + 0.1, 1)) for x in (-0.6, 0.5)]
    scene = flat.Scene(mirrors, flat.Beam((-0.4, 0), width=0.5, power=1), flat.Detector())
    assert flat.measure(scene, samples=6).total == approx(1 / 0.002, rel=0.04)
    middle = ef.render(scene, (8, 8), samples=6).linear[3:5, 3:5].mean()
    assert middle == approx(1 / 0.002 / (2 * np.pi * 0.5), rel=0.04)


def test_light_that_is_trapped_for_good_is_given_up():
    table = flat.Object(sdf.circle(0.8).onion(0.05), flat.Mirror())
    scene = flat.Scene(table, flat.Beam((0, 0.3), 0, 0))
    assert len(flat.trace(scene, 1)[0].directions) == 201
    assert len(flat.trace(scene, 1, bounces=1000)[0].directions) == 1001


# Endless things.


@pytest.mark.parametrize("distance", [100, 3000])
def test_a_ray_finds_an_endless_mirror_far_away(distance):
    floor = flat.Object(sdf.plane((0, 1)), flat.Mirror())
    angle = np.degrees(np.arctan(1 / distance))
    (ray,) = flat.trace(flat.Scene(floor, flat.Beam((0, 1), -angle, 0)), 1)
    assert ray.points[1] == approx((distance, 0), rel=0.005, abs=0.01)
    assert ray.directions[1] == approx((1, 1 / distance), rel=0.01)


@pytest.mark.parametrize(("method", "samples"), [("gather", 256), ("scatter", 48)])
@pytest.mark.parametrize("is_lamp", [True, False])
def test_an_endless_floor_fills_half_of_the_sky(method, samples, is_lamp):
    floor = flat.Object(sdf.plane((0, 1)), flat.Emissive() if is_lamp else BLACK, (0, -6))
    scene = flat.Scene(floor, ambient=0 if is_lamp else 1)
    found = ef.render(scene, (8, 8), renderer=method, samples=samples).linear
    assert found.mean() == approx(0.5, abs=0.004)


@pytest.mark.parametrize(("method", "samples"), [("gather", 256), ("scatter", 64)])
def test_an_endless_row_of_lamps_is_as_bright_in_both_renderers(method, samples):
    """From afar, a ray at θ to the normal meets one of the discs with a chance of 2r / cos θ."""
    row = flat.Object(sdf.circle(0.1).repeated((1, 0)), flat.Emissive(), (0, -4))
    angles = (np.arange(1000) + 0.5) * np.pi / 2000
    found = ef.render(flat.Scene(row), (8, 8), renderer=method, samples=samples).linear
    assert found.mean() == approx(np.minimum(0.2 / np.cos(angles), 1).mean() / 2, rel=0.03)


# Machine code and the adapter.


@pytest.mark.parametrize(
    ("name", "options"),
    [
        ("hello-light", {}),
        ("shapes-2d", {"distance_buffer": True}),
        ("shapes-2d", {"show": "distance"}),
        ("shapes-2d", {"show": "normal"}),
        ("reflection-2d", {"renderer": "gather"}),
        ("reflection-2d", {"renderer": "scatter"}),
        ("prism", {}),
    ],
)
@pytest.mark.slow
def test_machine_code_and_the_adapter_give_one_picture(name, options, monkeypatch):
    pictures = []
    for route in ("cpu", "gpu"):
        monkeypatch.setenv("ENFILADE_TRAVERSAL", route)
        pictures.append(ef.render(museum.scene(name), (31, 20), samples=8, **options))
    ours, theirs = pictures
    assert ours.stats.notes["adapter"] != theirs.stats.notes["adapter"]
    # Rounding sends an odd ray another way, and picks the nearest edge where two are as near.
    assert np.isclose(ours.linear, theirs.linear, rtol=0.01, atol=0.002).mean() > 0.96


def test_a_thing_that_can_be_dragged_is_turned_as_exactly_as_one_that_cannot():
    wall = flat.Object(sdf.rectangle((0.6, 1.6)), BLACK, maths.rotate((-0.3, 0), np.pi / 6), 30)
    scene = Arrangement(flat.Scene(wall, flat.Beam((0, 0), 30, 0.8, power=2))).scene()
    assert hung(scene)[11:14, 21:25].mean() == approx(2 / (2 * np.pi * 0.8), rel=0.02)


WITHOUT_A_DRIVER = """
import sys
import enfilade as ef
from enfilade import flat, sdf

lamp = flat.Scene(flat.Object(sdf.circle(0.5), flat.Emissive()), flat.Detector((1, 0), length=2))
for options in ({}, {"renderer": "scatter"}, {"distance_buffer": True}, {"show": "distance"}):
    print(ef.render(lamp, (3, 3), samples=16, **options).linear[1, 1, 0])
print(flat.measure(lamp, samples=2).total, len(flat.trace(lamp)))
flat.diagram(lamp, sys.argv[1])
wall = ef.Object(ef.Rectangle(20), ef.Unlit(flat.Screen(lamp, (16, 16))))
print(ef.render(ef.Scene(wall, camera=ef.Camera((0, 0, 1), (0, 0, 0))), (3, 3)).linear[1, 1, 0])
"""


@pytest.mark.slow
def test_all_of_it_works_with_no_graphics_driver(tmp_path):
    lists = ("VK_ICD_FILENAMES", "VK_DRIVER_FILES", "__EGL_VENDOR_LIBRARY_FILENAMES")
    settings = os.environ | dict.fromkeys(lists, "/nonexistent") | {"ENFILADE_TRAVERSAL": "auto"}
    settings.pop("ENFILADE_ADAPTER", None)
    command = [sys.executable, "-c", WITHOUT_A_DRIVER, tmp_path / "rays.svg"]
    done = subprocess.run(command, env=settings, capture_output=True, text=True, check=False)
    assert done.returncode == 0, done.stderr
    numbers = list(map(float, done.stdout.split()))
    assert numbers == approx([1, 1, 1, -0.5, np.pi / 2, 9, 1], rel=0.02)
    assert (tmp_path / "rays.svg").stat().st_size > 500
