"""The torus against its quartic and closed forms. `test_kinds.py` holds it to its mesh as well."""

import numpy as np
import pytest
from pytest import approx

import enfilade as ef
from enfilade import sdf
from tests.support.optics import dot, from_above, levels_apart, light_of, pixel_directions, unit

SIDE = 41  # odd, so that the middle row and column are exactly in the planes of symmetry


def hit_torus(origins, directions, radius, tube):
    """The least positive root of the textbook's quartic, in float64 from the closest approach."""
    speeds = np.linalg.norm(directions, axis=-1)
    shifts = -dot(origins, directions) / speeds**2
    o, d = origins + shifts[..., None] * directions, unit(directions)
    level, constant = np.array([1, 0, 1]), dot(o, o) + radius**2 - tube**2
    # (s² + constant)² = 4 radius² ρ², and its roots are the eigenvalues of its companion matrix.
    companion = np.zeros((*speeds.shape, 4, 4)) + np.eye(4, k=-1)
    companion[..., 0, 1] = 4 * radius**2 * dot(d * level, d) - 2 * constant
    companion[..., 0, 2] = 8 * radius**2 * dot(o * level, d)
    companion[..., 0, 3] = 4 * radius**2 * dot(o * level, o) - constant**2
    roots = np.linalg.eigvals(companion)
    distances = shifts[..., None] + roots.real / speeds[..., None]
    is_outer = roots.real**2 + constant[..., None] >= 0  # not the lemon inside a fat torus
    return np.where((roots.imag == 0) & (distances > 0) & is_outer, distances, np.inf).min(axis=-1)


# The tube, the torus's tilt and scale, and the camera's place and field of view. The ring is 1.
VIEWS = {
    "plain": (0.3, 40, 1, (0, 0, 4), 45),
    "down the axis": (0.3, 90, 1, (0, 0, 4), 45),
    "edge on": (0.3, 0, 1, (0, 0, 4), 45),
    "skimming its top": (0.3, 0, 1, (0, 0.299, 3), 30),
    "along its inner rim": (0.3, 0, 1, (0.69, 0, 0.1), 90),
    "from its hole": (0.3, 10, 1, (0, 0, 0), 90),
    "from inside its tube": (0.3, 0, 1, (1, 0.1, 0), 120),
    "far away": (0.1, 40, 1, (0, 0, 3000), 0.05),
    "thin": (1e-3, 0, 1, (1, 0, 1), 0.5),
    "thin, and seen across": (1e-4, 0, 1, (0, 0, 3), 0.01),
    "squashed": (0.3, 30, (2, 0.02, 0.5), (0, 0, 4), 45),
    "with no hole": (1, 60, 1, (0, 0, 6), 45),
    "like an apple": (1.6, 70, 1, (0, 0, 7), 45),
}


@pytest.mark.parametrize("name", VIEWS)
def test_rays_meet_it_at_the_first_root_of_its_quartic(name, traversal):
    tube, tilt, scale, eye, fov = VIEWS[name]
    torus = ef.Object(ef.Torus(1, tube), rotation=(tilt, 0, 0), scale=scale)
    scene = ef.Scene(torus, camera=ef.Camera(eye, np.subtract(eye, (0, 0, 1)), fov))
    found = light_of(scene, SIDE, show="depth")[..., 0]

    cos, sin = np.cos(np.radians(tilt)), np.sin(np.radians(tilt))
    inward = np.array([(1, 0, 0), (0, cos, -sin), (0, sin, cos)]) / scale
    rays = np.array(eye) @ inward, pixel_directions(SIDE, SIDE, fov) @ inward
    # Rounding may move a ray sideways by a hair, so it is held between a thinner and a fatter one.
    hair = 1e-6 * (1 + np.abs(rays[0]).max())
    near, far = np.sort([hit_torus(*rays, 1, tube + way * hair) for way in (-1, 1)], axis=0)
    assert np.isfinite(far).sum() > 50
    assert ((found >= near * (1 - 1e-6)) & (found <= far * (1 + 1e-6))).all()


@pytest.mark.parametrize("scale", [1, (30, 1, 0.5)])
def test_it_does_not_shadow_itself_where_it_should_not(scale):
    """A lamp at the eye reaches all that the eye sees."""

    def picture(shadows):
        torus = ef.Object(ef.Torus(0.7, 0.2), scale=scale, rotation=(25, 0, 10))
        lamp = ef.PointLight((0, 0, 2), falloff=False, shadows=shadows)
        return light_of(ef.Scene(torus, lamp, camera=ef.Camera((0, 0, 2), (0, 0, 0))), 96)

    assert picture(True) == approx(picture(False), abs=0.01)


@pytest.mark.parametrize("renderer", ["whitted", "path"])
@pytest.mark.parametrize("tube", [0.02, 0.5, 1.3])
def test_it_lights_a_point_on_its_axis_by_the_band_of_sky_that_it_fills(renderer, tube):
    lamp = ef.Object(ef.Torus(1, tube), ef.Emissive(), position=(0, 2, 0))
    scene = ef.Scene(lamp, ef.Object(ef.Plane(), ef.Diffuse(1)), camera=from_above(0.001, 0.1))
    middle, half = np.arctan2(1, 2), np.arcsin(tube / np.hypot(1, 2))
    expected = np.sin(middle + half) ** 2 - np.sin(max(middle - half, 0)) ** 2
    light = light_of(scene, 8, samples=256, renderer=renderer)
    assert light.mean() == approx(expected, rel=0.01)


def test_its_proportions_follow_time_and_sliders(renderer):
    def picture(shape, **options):
        torus, sun = ef.Object(shape, rotation=(50, 0, 0)), ef.SunLight((1, -1, -1), shadows=False)
        scene = ef.Scene(torus, sun, camera=ef.Camera((0, 0, 3), (0, 0, 0)), ambient=0.1)
        return ef.render(scene, (64, 64), renderer=renderer, samples=1, **options)

    changing = ef.Torus(ef.Slider("radius", 0.9, min=0.1, max=1), 0.05 + ef.time / 100)
    later = picture(changing, time=40, values={"radius": 0.6})
    assert (levels_apart(later, picture(ef.Torus(0.6, 0.45))) > 4).mean() < 0.005


def test_its_mesh_is_the_field_of_the_same_name_and_is_watertight(tmp_path):
    for tube in (0.25, 1.5):
        corners = ef.Object(ef.Torus(1, tube)).triangles()
        assert sdf.torus(1, tube).distance(corners) == approx(0, abs=1e-9)
    ef.export(ef.Torus(1, 0.25), tmp_path / "ring.stl")
    volume = np.linalg.det(ef.load(tmp_path / "ring.stl").triangles()).sum() / 6
    assert volume == approx(2 * np.pi**2 * 0.25**2, rel=0.005)
