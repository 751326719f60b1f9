"""Shapes from arrays, each held to the same thing made of ordinary objects, or a closed form."""

import numpy as np
import pytest
from pytest import approx
from scipy.spatial.transform import Rotation

import enfilade as ef
from enfilade import sdf
from enfilade.extract.obstacles import Obstacles
from tests.support.optics import flat_on, from_above, levels_apart, light_of

RANDOM = np.random.default_rng(5)
PLACES, COLORS = RANDOM.uniform(-0.8, 0.8, (70, 3)), RANDOM.uniform(0.1, 1, (70, 3))
RADII = RANDOM.uniform(0.05, 0.2, 70)
ASKEW = {"position": (0.1, 0, 0.2), "rotation": (50, 20, 10), "scale": (-1.1, 1.2, 0.7)}
CAMERA = ef.Camera((1, 2, 4), (0, 0, 0), 40)
FLOOR = ef.Object(ef.Plane(), position=(0, -1.6, 0))
SUN = ef.SunLight((-1, -3, -1))


def picture(*nodes, camera=CAMERA, size=96, **options):
    scene = ef.Scene(*nodes, SUN, camera=camera, ambient=0.2, background=0.1)
    return ef.render(scene, (size, size), **options)


def assert_alike(ours, theirs, renderer="whitted", share=0.004, **options):
    """`live` draws ordinary spheres as triangles, and so differs a little more."""
    a, b, empty = (picture(FLOOR, *n, renderer=renderer, **options) for n in (ours, theirs, []))
    assert (levels_apart(a, empty) > 20).mean() > 0.02
    assert (levels_apart(a, b) > 20).mean() < share * (8 if renderer == "live" else 1)


def test_points_are_spheres(renderer):
    points = ef.Object(ef.Points(PLACES.astype("f4"), RADII, COLORS), ef.Phong(1), **ASKEW)
    each = zip(PLACES, RADII, COLORS, strict=True)
    spheres = [ef.Object(ef.Sphere(r), ef.Phong(c), position=p) for p, r, c in each]
    assert_alike([points], [ef.Group(spheres, **ASKEW)], renderer, samples=4)


def test_the_adapter_traces_what_the_processor_does(monkeypatch):
    things = [
        ef.Object(ef.Points(PLACES[:9], 0.2)),
        ef.Object(ef.Lines(PLACES[:9], RADII[:9] / 2), ef.Diffuse(opacity=0.5)),
        ef.Object(ef.Arrows(PLACES[:9], PLACES[9:18], 0.05), ef.Emissive(2)),
    ]
    pictures = []
    for traversal in ("cpu", "gpu"):
        monkeypatch.setenv("ENFILADE_TRAVERSAL", traversal)
        pictures.append(picture(things, size=32, samples=1))
    assert (levels_apart(*pictures) > 3).mean() < 0.01


def capsule(start, end, radii):
    """The union of many balls along it, which is what a round tube is."""
    steps = np.linspace(0, 1, 120)[:, None]
    return ef.Points(start + steps * (end - start), np.interp(steps[:, 0], (0, 1), radii))


def test_lines_are_swept_balls(renderer):
    points, radii = PLACES[:6], np.array([0.1, 0.1, 0.3, 0.05, 0.2, 0.15])
    lines = ef.Object(ef.Lines(points, radii, closed=True), **ASKEW)
    pairs = ((n, (n + 1) % 6) for n in range(6))
    swept = [ef.Object(capsule(points[a], points[b], radii[[a, b]])) for a, b in pairs]
    assert_alike([lines], [ef.Group(swept, **ASKEW)], renderer, samples=4)


def test_an_arrow_is_a_cylinder_and_a_cone(renderer):
    arrows = ef.Arrows([(0, -1, 0), (1, 0, 0)], [(0, 2, 0), (0, 0, 0)], 0.12)
    parts = [
        ef.Object(ef.Cylinder(0.12, 1.16), position=(0, -0.42, 0)),
        ef.Object(ef.Cone(0.312, 0.84), position=(0, 0.58, 0)),
    ]
    assert_alike([ef.Object(arrows, **ASKEW)], [ef.Group(parts, **ASKEW)], renderer, samples=4)
    assert ef.Object(arrows).bounds.size == approx((0.624, 2, 0.624))


@pytest.mark.parametrize("direction", [(0, 0, 1), (0, 0, -1), (1e-4, 0, 1), (1, 0, 0)])
def test_a_tube_is_seen_end_on_and_from_far_away(renderer, direction):
    line = ef.Lines(np.outer([-1, 1], direction), 0.5)
    camera = ef.Camera((0, 0, 1000), (0, 0, 0), 2 * np.degrees(np.arctan(2 / 1000)))
    scene = ef.Scene(ef.Object(line, ef.Unlit(1)), camera=camera, background=0)
    area = 16 * light_of(scene, 64, renderer=renderer, samples=4).mean()
    assert area == approx(np.pi / 4 + 2 * direction[0], rel=0.02)


def test_a_see_through_line_has_no_seams_at_its_joints(renderer):
    x = np.linspace(-0.8, 0.8, 30)
    line = ef.Lines(np.column_stack([x, 0.3 * np.abs(x), 0 * x]), 0.15)
    scene = ef.Scene(ef.Object(line, ef.Unlit(1, opacity=0.5)), camera=flat_on(), background=0)
    light = light_of(scene, 64, renderer=renderer)[..., 0]
    covered = light[light > 0]
    assert len(covered) > 400
    assert (np.abs(covered - 0.75) < 0.01).mean() > 0.98  # its front and its back


def test_a_lines_u_goes_by_its_length_and_colours_blend_along_it(renderer):
    points = [(-1, 0, 0), (-0.5, 0, 0), (1, 0, 0)]
    by_u = ef.Object(ef.Lines(points, 0.3), ef.Unlit(lambda s: s.uv.x))
    by_color = ef.Object(ef.Lines(points, 0.3, np.outer([0, 0.25, 1], (1, 1, 1))), ef.Unlit(1))
    for thing in (by_u, by_color):
        row = light_of(ef.Scene(thing, camera=flat_on()), 9, renderer=renderer)[4, :, 0]
        assert row == approx((np.arange(9) + 0.5) / 9, abs=0.003)


def test_lines_of_any_lengths_and_a_nan_that_breaks_one():
    a, b = PLACES[:5], PLACES[5:8]
    apart = [ef.Object(ef.Lines(a, 0.05, "red")), ef.Object(ef.Lines(b, 0.05, "blue"))]
    listed = ef.Lines([a, b], 0.05, ["red", "blue"])
    broken = ef.Lines([*a, (np.nan,) * 3, *b], 0.05, ["red"] * 6 + ["blue"] * 3)
    for lines in (listed, broken):
        assert_alike([ef.Object(lines)], apart, share=1e-9, samples=1)


@pytest.mark.parametrize("renderer", ["whitted", "path"])
@pytest.mark.parametrize(
    "shape",
    [
        ef.Points([(0, 2, 0), (1, 3, 0)], [0.5, 0.2]),
        ef.Lines([(-1, 2, 0), (0.5, 2.5, 0)], [0.5, 0.2]),
        ef.Arrows((0.3, 3, 0), (0, -2, 0.5), 0.15),
    ],
    ids=lambda shape: type(shape).__name__,
)
def test_they_give_as_much_light_as_their_meshes(shape, renderer):
    def floor_light(lamp):
        lamp = ef.Object(lamp, ef.Emissive(5), scale=(1.2, 1, 0.8))
        scene = ef.Scene(ef.Object(ef.Plane()), lamp, camera=from_above(), ambient=0, background=0)
        return light_of(scene, 8, renderer=renderer, samples=256).mean()

    assert floor_light(shape) == approx(floor_light(shape.mesh), rel=0.03)


NODE = ef.Group(
    ef.Object(ef.Box((0.3, 0.1, 0.2)), ef.Diffuse(1), rotation=(0, 40 * ef.time, 0)),
    ef.Object(ef.Sphere(0.07), ef.Diffuse(1), position=(0, 0.1, 0)),
    ef.Object(sdf.torus(0.1, 0.03), ef.Diffuse(1), position=(0.2, 0, 0)),
    ef.Object(ef.Lines([(0, 0, 0), (0, 0, 0.3)], 0.03), ef.Diffuse(1)),
)
ANGLES, SCALES = RANDOM.uniform(0, 360, (70, 3)), RANDOM.uniform(0.6, 1.3, (70, 3))


def test_instances_are_groups(renderer):
    scales = SCALES * (-1, 1, 1)
    ours = ef.Instances(NODE, PLACES, ANGLES, scales, **ASKEW)
    each = zip(PLACES, ANGLES, scales, strict=True)
    theirs = ef.Group(
        [ef.Group(NODE, position=p, rotation=r, scale=s) for p, r, s in each], **ASKEW
    )
    assert_alike([ours], [theirs], renderer, share=0.002, time=1.0, samples=1)


def test_each_copy_has_its_colour_even_on_a_mesh_that_has_its_own(renderer):
    square = ef.Rectangle(0.5).mesh
    painted = ef.Mesh(square.vertices, square.faces, colors=np.full((4, 3), 0.5))
    shapes = painted, ef.Sphere(0.4), sdf.box(0.7), ef.Points((0, 0, 0), 0.4)
    node = ef.Group(
        ef.Object(s, ef.Unlit(1), position=(0, 1.5 - n, 0)) for n, s in enumerate(shapes)
    )
    copies = ef.Instances(
        node, np.outer(np.arange(4) - 1.5, (1, 0, 0)), scales=(0.9, 1, 1), colors=COLORS[:4]
    )
    light = light_of(ef.Scene(copies, camera=flat_on(4)), 4, renderer=renderer)
    assert light == approx(np.multiply.outer([0.5, 1, 1, 1], COLORS[:4]), abs=0.003)


def test_rotations_may_be_angles_quaternions_or_matrices():
    turns = Rotation.from_euler("xyz", ANGLES, degrees=True)
    box = ef.Object(ef.Box((1, 2, 3)))
    expected = (
        np.einsum("nij,tcj->ntci", turns.as_matrix(), box.triangles()) + PLACES[:, None, None]
    )
    for given in (ANGLES, 2 * turns.as_quat(), turns.as_matrix()):
        assert ef.Instances(box, PLACES, given).triangles() == approx(
            expected.reshape(-1, 3, 3), abs=1e-5
        )


def test_instances_of_instances_and_of_lamps():
    box, row = ef.Object(ef.Box(0.1), ef.Diffuse(1)), np.outer(np.arange(9), (0.12, 0, 0))
    inner = ef.Instances(box, row, colors=COLORS[:9], rotation=(0, 0, 30))
    nested = ef.Instances(inner, PLACES[:9], ANGLES[:9])
    plain = [
        ef.Group(inner, position=p, rotation=r) for p, r in zip(PLACES, ANGLES[:9], strict=False)
    ]
    assert_alike([nested], plain, samples=1)

    dark = ef.Object(ef.Plane(), ef.Diffuse(0.1), position=(0, -1.5, 0))
    lamps = ef.Instances(ef.Group(ef.PointLight((0, -0.5, 0), intensity=4)), PLACES[:3])
    plain = [ef.PointLight(p - (0, 0.5, 0), intensity=4) for p in PLACES[:3]]
    lit, expected, unlit = (picture(dark, *n, samples=1) for n in ([lamps], plain, []))
    assert levels_apart(lit, expected).max() <= 1 < 20 < levels_apart(lit, unlit).max()


def test_glowing_copies_light_the_floor_as_objects_do():
    lamp, places = ef.Object(ef.Box(0.1), ef.Emissive(20)), PLACES + (0, 2, 0)
    copies = ef.Instances(lamp, places, ANGLES, SCALES)
    each = zip(places, ANGLES, SCALES, strict=True)
    groups = [ef.Group(lamp, position=p, rotation=r, scale=s) for p, r, s in each]
    for renderer in ("whitted", "path"):
        scenes = (ef.Scene(ef.Object(ef.Plane()), n, camera=from_above()) for n in (copies, groups))
        ours, theirs = (light_of(s, 8, renderer=renderer, samples=128).mean() for s in scenes)
        assert ours == approx(theirs, rel=0.03)


def test_survey_coordinates_keep_their_digits(renderer):
    def scene_at(origin):
        cloud = ef.Object(ef.Points(PLACES + origin, 0.1))
        boxes = ef.Instances(ef.Object(ef.Box(0.2)), origin - PLACES, ANGLES)
        camera = ef.Camera(np.add((1, 2, 4), origin), origin, 40)
        return picture(cloud, boxes, camera=camera, renderer=renderer)

    near, far = scene_at(np.zeros(3)), scene_at(np.array([5e5, 300, 4e6]))
    assert (levels_apart(near, far) > 20).mean() < 0.004


def test_they_show_through_a_portal_and_in_a_mirror():
    things = [ef.Object(ef.Points(PLACES, 0.1, COLORS)), ef.Object(ef.Lines(PLACES[:9], 0.04))]
    things += [ef.Instances(ef.Object(ef.Box(0.2)), -PLACES, ANGLES)]
    beyond = ef.Scene(things, ef.SunLight((0, -1, 1), shadows=False), ambient=0.3, background=0.2)
    portal = ef.Portal(
        ef.Opening(2, position=(-1, 0, 0)), ef.Opening(2, position=(0, 0, -0.3), room=beyond)
    )
    mirror = ef.Object(ef.Rectangle(2), ef.Mirror(), position=(1.1, 0, 0))
    near = ef.Group(things, position=(1.5, 0, 1), scale=0.5)
    camera = ef.Camera((0, 0, 5), (0, 0, 0), 50)
    live, traced = (
        picture(portal, mirror, near, camera=camera, size=128, renderer=r)
        for r in ("live", "whitted")
    )
    assert traced.pixels[44:84, 20:60].std() > 10
    assert (levels_apart(live, traced) > 40).mean() < 0.02


def test_a_heightfield_lies_like_a_map():
    heights = np.add.outer([0.0, 0.1, 0.2], [0.0, 1, 2, 3])  # rises to the right, and to the front
    heights[0, 0] = np.nan
    land = ef.Object(ef.Heightfield(heights, (6, 2)))
    assert np.array(land.bounds) == approx(np.array([(-3, 0.1, -1), (3, 3.2, 1)]))
    scene = ef.Scene(land, camera=from_above(1, altitude=10))
    assert light_of(scene, show="depth")[4, 4, 0] == approx(10 - 1.6)
    normal = np.array([-0.5, 1, -0.1])
    assert light_of(scene, show="normal")[4, 4] == approx(normal / np.linalg.norm(normal), abs=1e-5)
    areas = np.cross(*np.diff(land.triangles(), axis=1).swapaxes(0, 1)) / 2
    assert areas[:, 1].sum() == approx(10)  # all but the cell with the NaN, and facing up


@pytest.mark.parametrize("sign", [1, -1, 1e-20])
def test_an_isosurface_faces_out_whichever_way_its_values_go(sign):
    x, y, z = np.meshgrid(*(np.linspace(-h, h, 40) for h in (1, 2, 3)), indexing="ij")
    ball = ef.Isosurface(sign * np.sqrt(x * x + y * y + z * z), sign * 0.9, (2, 4, 6))
    assert np.linalg.det(ef.Object(ball).triangles()).sum() / 6 == approx(
        4 / 3 * np.pi * 0.9**3, rel=0.02
    )
    assert (ball.mesh.normals * ball.mesh.vertices).sum(axis=1) == approx(0.9, abs=0.01)


def test_a_visitor_walks_through_data_but_not_through_columns():
    columns = ef.Instances(ef.Object(ef.Box((0.2, 3, 0.2))), PLACES * (9, 0, 9))
    cloud = ef.Object(ef.Points(PLACES))
    assert len(Obstacles([columns, cloud], {"time": 0}, np.zeros(3), 5).fixed) == 70 * 12


@pytest.mark.parametrize(
    ("make", "message"),
    [
        (
            lambda: ef.Points(PLACES.T),
            r"Points positions must be an \(n, 3\).*\(3, 70\)\. Transpose",
        ),
        (lambda: ef.Points(np.zeros((0, 3))), r"got shape \(0, 3\)"),
        (lambda: ef.Points([(0, 0, 0), (1, 2)]), "Points positions must be"),
        (lambda: ef.Points(PLACES * np.nan), "all NaN"),
        (lambda: ef.Points(PLACES, RADII[:5]), r"radius .* shape \(70,\), got shape \(5,\)"),
        (lambda: ef.Points(PLACES, -1), "radius must be positive"),
        (lambda: ef.Points(PLACES, ef.time), "cannot be an expression"),
        (lambda: ef.Points(PLACES, 0.1, RADII), r"colormap\(values\)"),
        (lambda: ef.Points(PLACES, 0.1, "tomatto"), "Did you mean"),
        (lambda: ef.Lines(PLACES[:1]), "two or more points"),
        (lambda: ef.Arrows(PLACES, PLACES[:9]), r"vectors must be an \(70, 3\)"),
        (lambda: ef.Instances(ef.Box(), PLACES), "must be a node"),
        (lambda: ef.Instances(FLOOR, PLACES), "endless"),
        (lambda: ef.Instances(NODE, PLACES, ANGLES[:, :2]), "degrees.*quaternions"),
        (lambda: ef.Instances(NODE, np.zeros((300_000, 3))), "1,000,000 objects"),
        (lambda: ef.Heightfield(RADII, 1), "2D array"),
        (lambda: ef.Heightfield(PLACES * np.nan, 1), "all holes"),
        (lambda: ef.Heightfield(PLACES, (1, 2, 3)), "width and depth"),
        (lambda: ef.Isosurface(np.indices((3, 3, 3))[0], 5, 1), "0 and 2, got 5"),
        (lambda: ef.Isosurface(np.broadcast_to(0.0, (999,) * 3), 0, 1), "134,217,728 numbers"),
    ],
)
def test_bad_arrays_are_refused(make, message):
    with pytest.raises(ef.SceneError, match=message):
        make()


def test_arrays_are_copied_and_integer_colours_are_srgb():
    places = PLACES.copy()
    points = ef.Points(places, colors=np.full((70, 4), (188, 0, 255, 255), np.uint8))
    places[:] = 0
    assert np.array_equal(points.positions, PLACES)
    assert points.colors[0] == approx((0.5, 0, 1), abs=0.004)
