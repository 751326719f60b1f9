import numpy as np
import pytest
import trimesh
from pytest import approx

import enfilade as ef
from enfilade import maths, sdf
from tests.support import optics
from tests.support.optics import flat_on, from_above, interior, levels_apart, light_of, middle

POINTS = np.random.default_rng(0).uniform(-2, 2, (300, 3))
FLOOR = ef.Object(ef.Plane(), ef.Diffuse(1))


@pytest.mark.parametrize(
    ("field", "shape"),
    [
        (sdf.sphere(0.7), ef.Sphere(0.7)),
        (sdf.box((1, 2, 0.5)), ef.Box((1, 2, 0.5))),
        (sdf.cylinder(0.6, 1.5), ef.Cylinder(0.6, 1.5)),
        (sdf.cone(0.8, 2), ef.Cone(0.8, 2)),
        (sdf.rectangle((1, 2)).extruded(0.5), ef.Box((1, 2, 0.5))),
        (sdf.polygon([(1, 1), (1, -1), (-1, -1), (-1, 1)]).extruded(2), ef.Box(2)),
        (sdf.regular_polygon(4, 0.5**0.5).rotated(45).extruded(1), ef.Box(1)),
    ],
    ids=range(7),
)
def test_a_primitive_gives_the_distance_to_the_same_mesh(field, shape):
    thing = ef.Object(shape, position=(0.2, 0.1, 0), rotation=(10, 20, 30), scale=1.3)
    field = field.scaled(1.3).rotated((10, 20, 30)).moved((0.2, 0.1, 0))
    triangles = thing.triangles()
    normals = np.cross(triangles[:, 1] - triangles[:, 0], triangles[:, 2] - triangles[:, 0])
    for point in POINTS[:25] / 1.5:
        nearest = trimesh.triangles.closest_point(triangles, np.tile(point, (len(triangles), 1)))
        is_inside = (optics.dot(point - triangles[:, 0], normals) < 0).all()  # they are all convex
        expected = np.linalg.norm(nearest - point, axis=1).min() * (-1 if is_inside else 1)
        assert field.distance(point) == approx(expected, abs=2e-3)


def test_operations_follow_their_formulas():
    a, b = sdf.sphere(1), sdf.cylinder(0.4)
    to_a, to_b = np.linalg.norm(POINTS, axis=1) - 1, np.hypot(*POINTS.T[::2]) - 0.4
    for field, expected in [
        (a | b, np.minimum(to_a, to_b)),
        (a & b, np.maximum(to_a, to_b)),
        (a - b, np.maximum(to_a, -to_b)),
        (a.rounded(0.2), to_a - 0.2),
        (a.onion(0.1), np.abs(to_a) - 0.1),
        (sdf.torus(1, 0.3), np.hypot(to_b - 0.6, POINTS[:, 1]) - 0.3),
        (a.moved((1, 0, 0)).mirrored("x"), a.distance(np.abs(POINTS) - (1, 0, 0))),
        (a.displaced(lambda p: p.x / 9), to_a - POINTS[:, 0] / 9),
        (sdf.field(lambda p: maths.length(p) - 1, ((-1, -1, -1), (1, 1, 1))), to_a),
    ]:
        assert field.distance(POINTS) == approx(expected, abs=1e-5)  # cutters grow by a hair
    fillet = a.union(b, smooth=0.4).distance(POINTS) - np.minimum(to_a, to_b)
    assert (fillet < -1e-12).tolist() == (np.abs(to_a - to_b) < 0.4).tolist()


@pytest.mark.parametrize("count", [None, (2, 1, 3)])
def test_a_repeated_lopsided_thing_is_the_union_of_its_copies(count):
    thing = sdf.capsule((0, 0, 0), (0.5, 0.1, 0.3), 0.1).moved((0.1, 0, 0.2))
    places = [np.arange(n) - (n - 1) / 2 for n in (count or (9, 1, 9))[::2]]
    copies = sdf.union(thing.moved((x, 0, 0.8 * z)) for x in places[0] for z in places[1])
    assert thing.repeated((1, 0, 0.8), count).distance(POINTS) == approx(copies.distance(POINTS))


def test_twisting_and_bending_move_points_as_stated():
    assert sdf.box((2, 4, 0.2)).twisted(90).distance([(0, 1, -0.9), (0.9, 0, 0)]) == approx(-0.1)
    # A rod along x, bent by a quarter turn in 2 m, lies on a circle of radius 4/π.
    arc = 4 / np.pi * np.array([(np.sin(a), 1 - np.cos(a), 0) for a in np.linspace(-1.5, 1.5, 9)])
    assert sdf.capsule((-2, 0, 0), (2, 0, 0), 0.1).bent(45).distance(arc) == approx(-0.1)


def test_fractal_estimates_know_inside_from_outside():
    inside, outside = [(0, 0), (-1, 0), (-0.12, 0.75)], np.array([(0.5, 0), (-2.1, 0), (0, 1.2)])
    assert (sdf.mandelbrot().distance(inside) < 0).all()
    ratios = sdf.mandelbrot().distance(outside[1:2]) / 0.1
    assert (sdf.mandelbrot().distance(outside) > 0).all() and 0.25 <= ratios[0] <= 1.01
    assert np.sign(sdf.mandelbulb().distance([(0.1, 0.2, 0), (1.2, 0, 0)])).tolist() == [-1, 1]


@pytest.mark.parametrize(
    ("mistake", "message"),
    [
        (lambda: sdf.circle() | sdf.sphere(), "Extrude or revolve"),
        (lambda: ef.Object(sdf.circle()), "no depth"),
        (lambda: sdf.sphere().moved((1, 2)), "3 numbers for a 3D field"),
        (lambda: sdf.sphere() - ef.Sphere(), "another field"),
        (lambda: sdf.field(lambda p: p), "must be one number"),
        (lambda: sdf.field(lambda p: p.x if p.y > 0 else p.z), "maths.where"),
        (lambda: sdf.field(lambda p: maths.sqrt(p.x)), "has no value at"),
        (lambda: maths.loop(lambda x: maths.vec3(x), 0, 5), "starts as a number"),
        (lambda: ef.Object(sdf.cylinder()).triangles(), "endless field has no mesh"),
    ],
)
def test_a_mistake_says_what_to_do(mistake, message):
    with pytest.raises(ef.SceneError, match=message):
        mistake()


def among_meshes(shape, material):
    return ef.Scene(
        ef.Object(shape, material, position=(0, 0.6, 0), scale=(1, 1.1, 0.8)),
        ef.Object(
            ef.Box((2, 0.2, 0.2)), ef.Diffuse("gold"), position=(0, 0.9, 0.25), rotation=(0, 20, 10)
        ),
        ef.Object(ef.Plane(), ef.Phong(0.6, shininess=0, reflectivity=0.3)),
        ef.PointLight((-2, 4, 3), intensity=20),
        camera=ef.Camera((0, 1.5, 3), (0, 0.4, 0), 40),
        ambient=0.15,
        background=0.4,
    )


@pytest.mark.parametrize(
    "material",
    [
        ef.Phong("teal", 0.5, 30),
        ef.Mirror(0.8),
        ef.Glass(),
        ef.Diffuse(opacity=0.5),
        ef.Toon("red"),
        ef.Emissive(1, 0.8),
    ],
    ids=lambda material: type(material).__name__,
)
@pytest.mark.slow
def test_a_field_sphere_looks_like_a_sphere(renderer, material):
    field, exact = (
        ef.render(among_meshes(ball, material), (160, 120), renderer=renderer, samples=4)
        for ball in (sdf.sphere(0.5), ef.Sphere(0.5))
    )
    assert ef.compare(field, exact).error < 0.5
    assert (levels_apart(field, exact) > 3).mean() < 0.05


def test_a_steep_function_is_marched_without_holes(renderer):
    def depth_of(field):
        paint = ef.Unlit(lambda s: abs(s.position.z))
        return light_of(ef.Scene(ef.Object(field, paint), camera=flat_on()), 48, renderer=renderer)

    steep = sdf.field(lambda p: 40 * (maths.dot(p, p) ** 3 - 0.8**6), ((-1, -1, -1), (1, 1, 1)))
    assert (np.abs(depth_of(steep) - depth_of(ef.Sphere(0.8))) > 0.02).mean() < 0.01


def test_parts_keep_their_materials_and_blend_where_they_blend(renderer):
    red, blue = ef.Unlit((1, 0, 0)), ef.Diffuse((0, 0, 1))
    left, right = (sdf.sphere(0.5).moved((x, 0, 0)) for x in (-0.5, 0.5))

    def row(field):
        scene = ef.Scene(ef.Object(field, ef.Unlit((0, 1, 0))), camera=flat_on(), ambient=1)
        return light_of(scene, 5, renderer=renderer)[2, 1:4]

    assert row(left.painted(red) | right)[::2] == approx(np.array([(1, 0, 0), (0, 1, 0)]))
    blend = row(left.painted(red).union(right.painted(blue), smooth=0.3))
    assert blend == approx(np.array([(1, 0, 0), (0.5, 0, 0.5), (0, 0, 1)]), abs=0.01)
    bitten = sdf.box(1.8).painted(red) - sdf.sphere(0.3).moved((0, 0, 0.9)).painted(blue)
    assert row(bitten)[:2] == approx(np.array([(1, 0, 0), (0, 0, 1)]))


def test_an_endless_field_casts_endless_shadows(renderer):
    bars = sdf.cylinder(0.25).rotated((90, 0, 0)).repeated((1, 0, 0)).moved((0, 2, 0))
    scene = ef.Scene(FLOOR, ef.Object(bars), ef.SunLight(), camera=from_above(4.5, 1))
    assert light_of(scene, renderer=renderer)[4, :, 0] == approx([0, 1] * 4 + [0], abs=0.02)


@pytest.mark.slow
def test_a_union_of_a_thousand_is_drawn_part_by_part(renderer):
    places = np.random.default_rng(0).uniform(-1, 1, (1000, 3))
    field = sdf.sphere(0.05).moved(places[0])
    for number, place in enumerate(places[1:], start=1):
        field |= (sdf.box(0.08) if number % 2 else sdf.sphere(0.05)).moved(place)
    shapes = [ef.Box(0.08) if number % 2 else ef.Sphere(0.05) for number in range(1000)]
    separate = [
        ef.Object(shape, position=place) for shape, place in zip(shapes, places, strict=True)
    ]
    a, b = (
        ef.render(
            ef.Scene(
                nodes,
                ef.SunLight((0, -1, -2), shadows=False),
                camera=ef.Camera((1, 1, 4), (0, 0, 0)),
            ),
            (128, 128),
            renderer=renderer,
            samples=1,
        )
        for nodes in (ef.Object(field), separate)
    )
    assert (levels_apart(a, b) > 12).mean() < 0.05


def test_loops_that_fit_a_shader_are_right_and_longer_ones_are_refused(renderer):
    def counting(outer):
        def tally(s):
            start = 0 * s.position.x
            return (
                maths.loop(lambda n: maths.loop(lambda m: m + 1, n, 230), start, outer)
                / 230
                / outer
            )

        return ef.Scene(ef.Object(ef.Rectangle(9), ef.Unlit(tally)), camera=flat_on())

    assert light_of(counting(230), 8, renderer=renderer, samples=None) == approx(1)
    with pytest.raises(ef.SceneError, match="loop only 55,000 times"):
        middle(counting(300), renderer=renderer)

    def slab(iterations):
        set_of = ef.Object(sdf.mandelbrot(iterations).extruded(0.2), ef.Unlit(1))
        return ef.Scene(set_of, camera=flat_on(), background=0)

    x, y = np.meshgrid(*[(np.arange(40) + 0.5) / 20 - 1] * 2)
    z = np.zeros(x.shape, complex)
    for _ in range(300):
        z = np.where(np.abs(z) > 2, z, z * z + x - 1j * y)
    inside = np.abs(z) <= 2
    drawn = light_of(slab(300), 40, renderer=renderer)[..., 0] > 0
    assert drawn[inside].all() and not drawn[~inside & interior(inside, 3)].mean() > 0.02
    with pytest.raises(ef.SceneError, match=r"Use \d+ iterations or fewer"):
        middle(slab(5000), renderer=renderer)


def test_the_tracer_notices_when_the_driver_cuts_a_loop_short():
    # Each part fits the limit, but a ray that passes by all of them may not.
    def slow(p):
        return maths.loop(lambda d: d * 1.0, 0.004 + 0 * p.x, 300)

    fog = sdf.union(sdf.field(slow, ((-1, -1, z), (1, 1, z + 1))) for z in range(-9, 0))
    scene = ef.Scene(
        ef.Object(fog, ef.Unlit(0)),
        ef.Object(sdf.sphere(2), ef.Unlit(1), position=(0, 0, -20)),
        camera=flat_on(0.1),
        background=0,
    )
    try:
        assert light_of(scene, 64) == approx(1)
    except ef.SceneError as error:
        assert "more iterations of a shader's loops" in str(error)


def test_a_vista_shows_its_field_with_true_parallax(renderer):
    pane = ef.Object(
        ef.Rectangle(20),
        sdf.vista(sdf.sphere(1), (1, 0, 0), position=(1, 0, -4), scale=0.8, fog=(0, 0, 1)),
    )
    for eye in np.array([(0, 0, 3), (2, 0.5, 1)]):
        scene = ef.Scene(pane, camera=ef.Camera(eye, eye - (0, 0, 1), 60))
        seen = light_of(scene, 64, renderer=renderer)[..., 0] > 0.01
        there = np.isfinite(
            optics.hit_sphere(eye, optics.pixel_directions(64, 64, 60), (1, 0, -4), 0.8)
        )
        assert there.sum() > 100 and (seen == there)[interior(there)].all()


@pytest.mark.parametrize("suffix", [".stl", ".GLB"])
@pytest.mark.parametrize(
    ("shape", "volume"),
    [
        (sdf.sphere(1) - sdf.cylinder(0.6), 4 / 3 * np.pi * 0.8**3),
        (sdf.box(1) | sdf.box(1).moved((0.5, 0.5, 0)), 1.75),
        (
            sdf.field(
                lambda p: maths.dot(maths.sin(3 * p), maths.cos(3 * p.yzx)), ((-1,) * 3, (1,) * 3)
            ),
            4,
        ),
        (
            ef.Seashell(coil_radius=1, coil_angle=360, height=0, tube_radius=0.3),
            2 * np.pi**2 * 0.09,
        ),
        (ef.Cone(1, 3), np.pi),
        (
            ef.Surface(
                lambda u, v: (
                    maths.cos(v) * maths.sin(u),
                    maths.cos(u),
                    -maths.sin(v) * maths.sin(u),
                ),
                u=(0, np.pi),
                v=(0, 2 * np.pi),
            ),
            4 / 3 * np.pi,
        ),
        (
            ef.Surface(
                lambda u, v: (
                    maths.cos(v) * maths.sin(u),
                    maths.cos(u),
                    maths.sin(v) * maths.sin(u),
                ),
                u=(0, np.pi),
                v=(0, 2 * np.pi),
            ),
            4 / 3 * np.pi,
        ),
        (ef.Sphere(1), 4 / 3 * np.pi),
    ],
    ids=[
        "bead",
        "boxes",
        "gyroid",
        "torus",
        "cone",
        "globe",
        "globe inside out",
        "sphere",
    ],
)
def test_a_solid_exports_watertight(tmp_path, shape, volume, suffix):
    path = tmp_path / f"solid{suffix}"
    ef.export(shape, path, detail=64)
    corners = trimesh.load_mesh(path, process=False).triangles.reshape(-1, 3)
    vertices, faces = np.unique(corners, axis=0, return_inverse=True)
    mesh = trimesh.Trimesh(vertices, faces.reshape(-1, 3), process=False)
    assert mesh.is_watertight and mesh.is_winding_consistent
    assert mesh.volume == approx(volume, rel=0.015)
    assert len(ef.load(path).triangles()) == len(mesh.faces)


def test_a_sheet_thinner_than_a_cell_exports_whole(tmp_path):
    ef.export(sdf.box((2, 0.005, 2)), tmp_path / "sheet.stl", detail=64)
    mesh = trimesh.load_mesh(tmp_path / "sheet.stl")
    assert mesh.is_watertight
    assert (2 - 2 * 2 / 64) ** 2 * 0.005 < mesh.volume <= 0.02  # each edge may lose one cell


def test_a_function_that_is_flat_at_its_surface_is_met_there(renderer):
    def seen(field):
        scene = ef.Scene(ef.Object(field, ef.Unlit(1)), camera=from_above(3, 3), background=0)
        return light_of(scene, 64, renderer=renderer).mean()

    cubed = sdf.field(lambda p: (maths.length(p) - 1) ** 3, ((-2, -2, -2), (2, 2, 2)))
    assert seen(cubed - sdf.cylinder(0.3)) == approx(
        seen(sdf.sphere(1) - sdf.cylinder(0.3)), rel=0.01
    )


@pytest.mark.parametrize(
    "ring",
    [
        sdf.box(1) - sdf.cylinder(0.3, 1),
        sdf.cylinder(0.5, 0.3).moved((0, -0.1, 0))
        - sdf.cylinder(0.3, 0.2).moved((0, -0.05, 0))
        - sdf.cylinder(0.3, 0.2).moved((0, -0.15, 0)),
    ],
    ids=["box", "two cuts"],
)
def test_a_flush_cut_goes_right_through_but_a_thin_sheet_stops_every_ray(renderer, ring):
    def seen(field):
        scene = ef.Scene(ef.Object(field, ef.Unlit(1)), camera=from_above(1, 3), background=0)
        return light_of(scene, 15, renderer=renderer)[5:10, 5:10]

    assert not seen(ring).any()
    assert seen(sdf.box((2, 0.001, 2)).rotated((20, 0, 10))).all()


@pytest.mark.parametrize(
    "field",
    [
        sdf.ellipsoid((1, 0.4, 0.6)).rounded(0.1),
        (sdf.box(1) & sdf.box(0.9)).rotated((0, 35, 45)).rounded(0.4),
        sdf.sphere(0.2).moved((1, 0, 0)).warped(lambda p: (abs(p.x), p.y, p.z)),
        sdf.sphere(0.5).warped(lambda p: p / 5),
        sdf.sphere(0.2).warped(lambda p: (p + 0.5) % 1 - 0.5),
    ],
    ids=["stretched", "sharp", "folded", "magnified", "periodic"],
)
def test_nothing_is_lost_outside_a_fields_box(field):
    points = np.random.default_rng(1).uniform(-3, 3, (200_000, 3))
    inside = points[field.distance(points) < 0]
    assert (
        len(inside) and ((field.whole.low.data <= inside) & (inside <= field.whole.high.data)).all()
    )


def test_copies_that_overlap_are_whole():
    ring = sdf.torus(1, 0.02)
    copies = sdf.union(ring.moved((x, 0, 0)) for x in (-0.75, -0.25, 0.25, 0.75))
    assert ring.repeated(0.5, (4, 1, 1)).distance(POINTS) == approx(copies.distance(POINTS))


def test_a_shallow_function_at_a_tiny_scale_is_found_and_measured(renderer):
    speck = sdf.field(lambda p: maths.dot(p, p) - 1e-8, ((-2e-4,) * 3, (2e-4,) * 3))
    assert np.array(speck.bounds) == approx(np.outer([-1, 1], [1e-4] * 3), rel=0.01)
    a, b = (
        ef.render(ef.studio(ef.Object(s)), (64, 64), renderer=renderer, samples=4)
        for s in (speck, ef.Sphere(1e-4))
    )
    assert ef.compare(a, b).error < 2


def test_a_painted_field_exports_its_colours(tmp_path):
    ef.export(
        sdf.sphere().painted(ef.Diffuse((1, 0, 0))) | sdf.box().moved((2, 0, 0)),
        tmp_path / "a.glb",
        detail=24,
    )
    mesh = next(ef.load(tmp_path / "a.glb").shapes_at())[0].shape
    assert mesh.colors == approx(np.where(mesh.vertices[:, :1] < 1, (1, 0, 0), 0.8), abs=0.01)
