"""The ray tracer against NumPy and closed forms."""

import numpy as np
import pytest
from pytest import approx

import enfilade as ef
from enfilade import maths, museum
from tests.support import optics
from tests.support.optics import dot, flat_on, from_above, interior, light_of, middle, unit

AHEAD = ef.Camera((0, 0, 0), (0, 0, -1), fov=60)


def assert_matches(picture, light, labels):
    """Within 1/255 of a raw display of `light`, away from where the labels change."""
    away = interior(labels)
    assert away.mean() > 0.85
    assert np.abs(picture.pixels - 255 * light.clip(0, 1))[away].max() <= 1


def test_spheres_matches_the_formulas(traversal):
    balls = [
        ((0, 0, -20), 4, (1.00, 0.32, 0.36), 128),
        ((5, -1, -15), 2, (0.90, 0.76, 0.46), 128),
        ((5, 0, -25), 3, (0.65, 0.77, 0.97), 128),
        ((-5.5, 0, -15), 3, (0.90, 0.90, 0.90), 128),
        ((0, -10004, -20), 10000, (0.2, 0.2, 0.2), 0),
    ]
    rays = optics.pixel_directions(640, 480, 30)
    distances = np.array([optics.hit_sphere(0, rays, *ball[:2]) for ball in balls])
    light, labels = np.ones(rays.shape), np.full(rays.shape[:2], -1)
    for index, (center, radius, color, shininess) in enumerate(balls):
        here = (distances.argmin(axis=0) == index) & np.isfinite(distances[index])
        point = rays[here] * distances[index, here, None]
        normal, to_light = (point - center) / radius, unit(np.array([0, 20, 0]) - point)
        start = point + 1e-4 * normal
        lit = np.all([np.isinf(optics.hit_sphere(start, to_light, *b[:2])) for b in balls], axis=0)
        direct = optics.phong(color, 0.7, shininess, normal, to_light, -rays[here])
        light[here], labels[here] = 0.1 * np.array(color) + lit[:, None] * direct, 2 * index + lit
    assert_matches(ef.render(museum.scene("spheres"), (640, 480), samples=1), light, labels)


def test_triangle_matches_the_formulas(traversal):
    corners = np.array([(0, 1, -2), (-1.9, -1, -2), (1.6, -0.5, -2)])
    normals = np.array([(0, 0.6, 1), (-0.4, -0.4, 1), (0.4, -0.4, 1)])
    rays = optics.pixel_directions(640, 480, 90)
    distance, u, v = optics.hit_triangle(np.zeros(3), rays, *corners)
    weights, seen = np.stack([1 - u - v, u, v], axis=-1), np.isfinite(distance)
    to_light = unit(np.array([1, 3, 1]) - weights @ corners)
    direct = optics.phong((0.5, 0.5, 0), 0.7, 100, unit(weights @ normals), to_light, -rays)
    light = np.where(seen[..., None], direct + np.array([0.05, 0.05, 0]), 1)
    assert_matches(ef.render(museum.scene("triangle"), (640, 480), samples=1), light, seen)


def test_the_tree_finds_what_brute_force_finds(traversal):
    random = np.random.default_rng(0)
    points = random.normal(size=(60, 1, 3)) * 0.5 + random.normal(size=(60, 3, 3)) * 0.2
    soup = ef.Mesh(points.reshape(-1, 3), np.arange(180).reshape(-1, 3))
    places = random.uniform((-3, -3, -9), (3, 3, -5), (40, 3))
    meshes = ef.Group(
        ef.Object(
            soup,
            position=p,
            rotation=random.uniform(0, 360, 3),
            scale=random.uniform(0.3, 1.2, 3) * (1, -1, 1),
        )
        for p in places[:10]
    )
    scene = ef.Scene(
        meshes, [ef.Object(ef.Sphere(0.3), position=p) for p in places[10:]], camera=AHEAD
    )
    rays = optics.pixel_directions(64, 64, 60)
    nearest = np.min(
        [optics.hit_triangle(np.zeros(3), rays, *corners)[0] for corners in meshes.triangles()]
        + [optics.hit_sphere(0, rays, place, 0.3) for place in places[10:]],
        axis=0,
    )
    assert 0.1 < np.isfinite(nearest).mean() < 0.9
    assert np.isclose(light_of(scene, 64, show="depth")[..., 0], nearest, rtol=1e-4).mean() > 0.999


def test_no_ray_slips_through_the_edges_and_corners_of_a_mesh(traversal):
    # The pixels' centres fall exactly on this grid's vertices and edges.
    x, y = np.meshgrid(*[np.arange(-1.5, 66) / 32 - 1] * 2)
    index = np.arange(x.size).reshape(x.shape)[::2, ::2]
    quads = np.stack([index[:-1, :-1], index[:-1, 1:], index[1:, 1:], index[1:, :-1]], axis=-1)
    sheet = ef.Mesh(np.stack([x, y, np.sin(9 * x * y)], -1).reshape(-1, 3), quads.reshape(-1, 4))
    assert np.isfinite(
        light_of(ef.Scene(ef.Object(sheet), camera=flat_on()), 64, show="depth")
    ).all()

    shell = ef.Object(ef.Sphere().mesh, ef.Unlit(0), rotation=(10, 20, 30))
    assert not light_of(ef.Scene(shell, camera=AHEAD, background=1), 256, samples=4).any()


def test_instances_cost_no_triangles_and_a_tree_keeps_rays_cheap(traversal):
    ball = ef.Sphere().mesh
    scene = ef.Scene(ef.Object(ball, position=(3 * (n % 30), 3 * (n // 30), 0)) for n in range(900))
    cost = ef.render(scene, (64, 64), show="cost")
    assert cost.stats.notes["triangles"] == f"{len(ball.faces):,}"
    assert cost.stats.notes["traversal"] == {"cpu": "CPU threads", "gpu": "shader"}[traversal]
    assert 10 < cost.linear.mean() < 150


def test_a_shader_that_runs_out_of_steps_says_so(monkeypatch):
    monkeypatch.setenv("ENFILADE_TRAVERSAL", "gpu")
    pile = ef.Mesh([(-1, -1, 0), (1, -1, 0), (-1, 1, 0)], np.tile((0, 1, 2), (70_000, 1)))
    with pytest.raises(ef.SceneError, match="tens of thousands of overlapping"):
        light_of(ef.Scene(ef.Object(pile), camera=flat_on()), 2)


def square_lamp_share(x0, x1, z0, z1, height):
    """Lambert's form factor from a point on the floor to a rectangle above it."""

    def corner(x, z):
        a, b = np.hypot(x, height), np.hypot(z, height)
        return (x / a * np.arctan(z / a) + z / b * np.arctan(x / b)) / (2 * np.pi)

    return corner(x1, z1) - corner(x0, z1) - corner(x1, z0) + corner(x0, z0)


def test_an_area_light_and_its_penumbra_follow_the_form_factor(traversal):
    panel = ef.Object(ef.Rectangle(2), ef.Emissive(1, 3), position=(0, 2, 0), rotation=(90, 0, 0))
    # Half way up, a sheet covers x > 0. From the floor at x it hides the panel beyond -x.
    sheet = ef.Object(ef.Rectangle(20), position=(10, 1, 0), rotation=(90, 0, 0))
    scene = ef.Scene(ef.Object(ef.Plane(), ef.Diffuse(1)), panel, sheet, camera=from_above(0.1))
    x = (np.arange(30) + 0.5) / 10 - 1.5
    expected = 3 * square_lamp_share(-1 - x, np.clip(-x, -1, 1) - x, -1, 1, 2)
    assert light_of(scene, (30, 1), samples=256)[0, :, 0] == approx(expected, abs=0.006)


def test_an_endless_glowing_ceiling_is_a_furnace():
    sky = ef.Object(ef.Plane(), ef.Emissive(1, 2), position=(0, 1, 0), rotation=(180, 0, 0))
    scene = ef.Scene(ef.Object(ef.Plane(), ef.Diffuse(0.5)), sky, camera=from_above())
    assert light_of(scene, samples=16).mean() == approx(1, rel=0.01)


@pytest.mark.parametrize("bounces", [1, 2, 5])
def test_facing_mirrors_sum_one_term_for_each_bounce(bounces):
    wall = ef.Phong(0.2, shininess=0, reflectivity=(0.5, 0.25, 0))
    walls = [ef.Object(ef.Rectangle(9), wall, position=(0, 0, z)) for z in (-1, 9)]
    light = middle(ef.Scene(walls, camera=flat_on(), ambient=1), bounces=bounces)
    assert light == approx([0.2 * sum(k**n for n in range(bounces)) for k in (0.5, 0.25, 0)])


def test_a_glass_slab_shifts_rays_by_snell_and_passes_what_fresnel_leaves(traversal):
    incident, ior, thickness = np.radians(50), 1.5, 0.6
    refracted = np.arcsin(np.sin(incident) / ior)
    ratios = [f(incident - refracted) / f(incident + refracted) for f in (np.sin, np.tan)]
    reflected = np.mean(np.square(ratios))
    slab = ef.Object(ef.Box((6, 6, thickness)), ef.Glass(ior), rotation=(0, 50, 0))
    ruler = ef.Unlit(lambda s: maths.vec3(1, s.position.x + 5, 0))
    scene = ef.Scene(
        slab, ef.Object(ef.Rectangle(9), ruler, position=(0, 0, -4)), camera=flat_on(), background=0
    )

    once = middle(scene, bounces=2)
    shift = thickness * np.sin(incident - refracted) / np.cos(refracted)
    assert once[0] == approx((1 - reflected) ** 2, rel=1e-4)
    assert 5 - once[1] / once[0] == approx(shift, rel=1e-3)
    assert middle(scene, bounces=12)[0] == approx((1 - reflected) / (1 + reflected), abs=1e-4)


def test_glass_neither_makes_nor_loses_light():
    scene = ef.Scene(ef.Object(ef.Sphere(), ef.Glass()), background=1)
    assert light_of(scene, 24, bounces=64) == approx(1, abs=0.01)


def test_shadows_of_see_through_things_multiply(traversal):
    def sheet(height):
        return ef.Object(
            ef.Rectangle(9), ef.Diffuse(opacity=0.5), position=(0, height, 0), rotation=(90, 0, 0)
        )

    pane = ef.Object(ef.Box((9, 0.1, 9)), ef.Glass(1.5, (1, 0.5, 0)), position=(0, 3, 0))
    floor = ef.Object(ef.Plane(), ef.Diffuse(1))
    scene = ef.Scene(floor, sheet(1), sheet(2), pane, ef.SunLight(), camera=from_above())
    assert middle(scene) == approx(0.25 * 0.96**2 * np.array([1, 0.5, 0]), abs=1e-4)


def test_the_debug_views_hold_the_quantities_themselves():
    ball = ef.Object(ef.Sphere(1), ef.Phong((0.1, 0.2, 0.3)), position=(0, 0, -3))
    scene, rays = ef.Scene(ball, camera=AHEAD), optics.pixel_directions(33, 33, 60)
    depth = optics.hit_sphere(0, rays, (0, 0, -3), 1)
    seen = np.isfinite(depth)[..., None]
    normals = np.where(seen, rays * np.where(seen, depth[..., None], 0) + (0, 0, 3), 0)
    views = {view: ef.render(scene, (33, 33), show=view) for view in ("depth", "normal", "albedo")}
    assert views["depth"].linear[..., 0] == approx(depth, rel=1e-5)
    assert views["normal"].linear == approx(normals, abs=1e-4)
    assert views["albedo"].linear == approx(seen * np.array([0.1, 0.2, 0.3]))
    assert dot(normals, rays)[16, 16] == approx(-1)
    assert views["normal"].pixels[16, 16].tolist() == [128, 128, 255]
    assert views["depth"].pixels[[16, 0], [16, 0], 0].tolist() == [255, 0]


def test_stats_count_the_rays():
    floor = ef.Object(ef.Plane(), ef.Phong(reflectivity=0.5))
    lamps = [ef.SunLight(), ef.PointLight((0, 1, 0)), ef.SunLight(shadows=False)]
    stats = ef.render(ef.Scene(floor, lamps, camera=from_above()), (10, 5), samples=2).stats
    assert stats.rays == {"camera": 100, "secondary": 100, "shadow": 200}


def test_a_seed_fixes_the_picture():
    first, again, other = (light_of(museum.scene("soft-shadows"), 32, seed=s) for s in (1, 1, 2))
    assert np.array_equal(first, again)
    assert not np.array_equal(first, other)


def test_default_sampling_is_near_the_converged_picture_for_far_fewer_rays():
    scene = museum.scene("teapot")
    default, converged = (ef.render(scene, (160, 90), samples=n) for n in (None, 128))
    assert ef.compare(default, converged).error < 0.3
    assert default.stats.rays["camera"] < 12 * 160 * 90


def test_glass_that_stands_on_the_floor_is_not_speckled(traversal):
    def picture(lift):
        block = ef.Object(ef.Box(), ef.Glass(), position=(0, 0.5 + lift, 0))
        scene = ef.Scene(
            ef.Object(ef.Plane()),
            block,
            ef.SunLight(),
            camera=ef.Camera((0, 3, 2), (0, 0.4, 0)),
            background=0.2,
        )
        return ef.render(scene, (64, 64), samples=1)

    assert ef.compare(picture(0), picture(1e-3)).error < 0.1


def test_a_full_wave_of_soft_shadows_fits_a_gpus_long_queues(monkeypatch):
    lamp, camera = ef.PointLight((0, 3, 0), radius=0.3), ef.Camera((0, 2, 0.1), (0, 0, 0))
    scene = ef.Scene(ef.Object(ef.Plane()), lamp, camera=camera)
    monkeypatch.setenv("ENFILADE_TRAVERSAL", "cpu")
    expected = ef.render(scene, (256, 256), samples=8).linear
    monkeypatch.setenv("ENFILADE_TRAVERSAL", "gpu")
    monkeypatch.setattr("enfilade.gpu.adapters.Adapter.is_software", False)
    monkeypatch.setattr("enfilade.trace.tiles._FIRST_RAYS", 1 << 19)
    assert np.allclose(ef.render(scene, (256, 256), samples=8).linear, expected, atol=1e-4)
