import dataclasses
import pickle

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from pytest import approx

import enfilade as ef
from enfilade import museum

TRIANGLE = [(0, 0, 0), (1, 0, 0), (0, 1, 0)]


def area(triangles):
    return np.cross(triangles[:, 1] - triangles[:, 0], triangles[:, 2] - triangles[:, 0]) / 2


@pytest.mark.parametrize(
    ("mistake", "message"),
    [
        (lambda: ef.Sphere(-1), "Sphere radius must be a positive number of metres, got -1"),
        (lambda: ef.Box((1, 2)), r"Box size must be positive.*got \(1, 2\)"),
        (lambda: ef.Object(ef.Sphere), r"call it: Sphere\(\)"),
        (lambda: ef.Object(ef.Sphere(), "red"), "must be a material"),
        (lambda: ef.Object(ef.Group()), "placed with Group"),
        (lambda: ef.Object(ef.Box(), position=(0, np.nan, 0)), "Object position must be three"),
        (lambda: ef.Object(ef.Box(), scale=0), "cannot be zero"),
        (lambda: ef.Scene(ef.Sphere()), r"Wrap it: Object\("),
        (lambda: ef.Scene(ef.Camera()), "camera="),
        (lambda: ef.Scene(display="sRGB"), "Did you mean 'srgb'"),
        (lambda: ef.Diffuse("tomatoe"), "Did you mean 'tomato'"),
        (lambda: ef.Diffuse((1, 0)), "Diffuse color must be a colour"),
        (lambda: ef.Diffuse(lambda s: s.uv), "function for Diffuse color"),
        (lambda: ef.Pbr(roughness=2), "from 0 to 1"),
        (lambda: ef.PointLight(intensity=-1), "0 or more"),
        (lambda: ef.SunLight((0, 0, 0)), "points nowhere"),
        (lambda: ef.SpotLight((1, 1, 1), target=(1, 1, 1)), "sits on its target"),
        (lambda: ef.Camera((0, 0, 0), (0, 0, 0)), "sits on its target"),
        (lambda: ef.Camera(fov=180), "between 0 and 180"),
        (lambda: ef.Camera(ef.visitor), "cannot depend on `visitor`"),
        (lambda: ef.Mesh(TRIANGLE, [(0, 1, 3)]), "face 0 uses vertex 3"),
        (lambda: ef.Mesh(TRIANGLE, [(0, 1.5, 2)]), "whole numbers"),
        (lambda: ef.Mesh(TRIANGLE, [(0, 1, 2)], uvs=[(0, 0)]), "3 vertices but 1 uvs"),
        (lambda: ef.Mesh([*TRIANGLE, (np.inf, 0, 0)], [(0, 1, 2)]), "row 3"),
        (lambda: ef.Texture(np.full((2, 2, 3), 200.0)), "floats from 0 to 1"),
        (lambda: ef.Group().bounds, "no bounds"),
        (lambda: ef.render(ef.Scene(), (0, 5)), "width must be a whole number"),
        (lambda: ef.render(ef.Scene(), renderer="witted"), "Did you mean 'whitted'"),
        (lambda: ef.render(museum.scene("cube"), values={"lamb": 1}), "Did you mean 'lamp'"),
        (lambda: ef.render(museum.scene("cube"), values={"lamp": 99}), "from 0 to 30"),
    ],
)
def test_a_mistake_is_reported_where_it_is_made(mistake, message):
    with pytest.raises(ef.SceneError, match=message):
        mistake()


def test_one_name_is_one_slider():
    def ball(value):
        return ef.Object(ef.Sphere(ef.Slider("size", value, min=0.1, max=2)))

    assert len(ef.Scene(ball(1), ball(1)).sliders) == 1
    with pytest.raises(ef.SceneError, match="Two sliders or variables are named 'size'"):
        ef.Scene(ball(1), ball(2))


def test_limits_are_refused_before_the_work_is_done():
    def nest(copies, times):
        node = ef.Object(ef.Box())
        for _ in range(times):
            node = ef.Group([node] * copies)

    with pytest.raises(ef.SceneError, match="1,000,000 objects"):
        nest(2, 60)
    with pytest.raises(ef.SceneError, match="nested 100 deep"):
        nest(1, 2000)


@given(st.tuples(*[st.floats(-360, 360)] * 3))
def test_rotation_is_about_fixed_x_then_y_then_z(degrees):
    points = np.array(TRIANGLE) + 0.5
    turned = ef.Object(ef.Mesh(points, [(0, 1, 2)]), rotation=degrees, scale=2, position=(1, 2, 3))
    points = 2 * points
    for axis, angle in zip(np.eye(3), np.radians(degrees), strict=True):  # Rodrigues' formula
        along = np.outer(points @ axis, axis)
        points = along + np.cos(angle) * (points - along) + np.sin(angle) * np.cross(axis, points)
    assert turned.triangles()[0] == approx(points + np.array([1, 2, 3]))


def test_groups_compose_and_follow_time():
    arm = ef.Group(ef.Object(ef.Box(0.2), position=(1, 0, 0)), rotation=(0, 90 * ef.time, 0))
    held = ef.Group(arm, position=(0, 5, 0), scale=2)
    assert held.triangles(time=1).mean(axis=(0, 1)) == approx((0, 5, -2))
    assert held.bounds.center == approx((2, 5, 0))


@pytest.mark.parametrize(
    ("shape", "size", "volume"),
    [
        (ef.Box((1, 2, 3)), (1, 2, 3), 6),
        (ef.Sphere(2), (4, 4, 4), 32 / 3 * np.pi),
        (ef.Cylinder(1, 3), (2, 3, 2), 3 * np.pi),
        (ef.Cone(1, 3), (2, 3, 2), np.pi),
    ],
)
@pytest.mark.parametrize("scale", [1, (-1, 1, 1)])
def test_solids_are_centred_closed_and_face_outwards(shape, size, volume, scale):
    thing = ef.Object(shape, scale=scale)
    assert thing.bounds.size == approx(size)
    assert thing.bounds.center == approx((0, 0, 0))
    assert np.linalg.det(thing.triangles()).sum() / 6 == approx(volume, rel=2e-3)
    assert area(thing.triangles()).sum(axis=0) == approx((0, 0, 0), abs=1e-9)


def test_fitted_centres_and_scales_whatever_the_offset():
    box = ef.Object(ef.Box((1e-3, 4e-3, 2e-3)), position=(1e6, 0, -3e5)).fitted(2).bounds
    assert np.array(box) == approx(np.array([(-0.25, -1, -0.5), (0.25, 1, 0.5)]), abs=1e-6)


@given(st.lists(st.floats(0.2, 2), min_size=4, max_size=20), st.booleans())
def test_a_concave_polygon_keeps_its_area_and_winding(radii, flipped):
    angles = np.linspace(0, 2 * np.pi, len(radii), endpoint=False) * (-1 if flipped else 1)
    x, z = radii * np.cos(angles), radii * np.sin(angles)
    shoelace = (z * np.roll(x, -1) - x * np.roll(z, -1)).sum() / 2
    mesh = ef.Mesh(np.stack([x, 0 * x, z], axis=1), [range(len(radii))])
    areas = area(ef.Object(mesh).triangles())[:, 1]
    assert len(areas) == len(radii) - 2
    assert (areas * np.sign(shoelace)).clip(0).sum() == approx(abs(shoelace))


def loose(shape):
    """A shape's triangles with no normals and no shared vertices, as in an STL file."""
    points = ef.Object(shape).triangles().reshape(-1, 3)
    return ef.Mesh(points, np.arange(len(points)).reshape(-1, 3))


def test_smoothing_rounds_a_cylinders_wall_and_keeps_its_rims():
    mesh = loose(ef.Cylinder(1, 2)).smoothed()
    on_cap = np.abs(mesh.normals[:, 1]) > 0.5
    assert mesh.normals[on_cap] == approx(mesh.vertices[on_cap].round(9) * (0, 1, 0), abs=1e-6)
    assert mesh.normals[~on_cap] == approx(mesh.vertices[~on_cap] * (1, 0, 1), abs=1e-5)
    assert (~on_cap).sum() == 2 * 96


def test_smoothing_keeps_a_45_degree_bevel_unless_told_otherwise():
    ring = [(np.cos(a), y, np.sin(a)) for a in np.arange(8) * np.pi / 4 for y in (0, 1)]
    prism = ef.Mesh(ring, [np.array([0, 1, 3, 2]) + 2 * n & 15 for n in range(8)])
    assert len(prism.smoothed().vertices) == 32
    assert len(prism.smoothed(50).vertices) == 16


def test_a_scene_is_immutable_and_does_not_follow_its_inputs():
    vertices, position = np.array(TRIANGLE, float), [1, 2, 3]
    thing = ef.Object(ef.Mesh(vertices, [(0, 1, 2)]), position=position)
    vertices[:], position[0] = 9, 9
    assert thing.bounds.low == approx((1, 2, 3))
    with pytest.raises(dataclasses.FrozenInstanceError):
        thing.position = (0, 0, 0)


def test_the_digest_follows_the_content():
    def build(speed=1, texel=0.5, most=2):
        paint = ef.Phong(ef.Texture(np.full((2, 2), texel)), ef.Slider("s", 1, min=0, max=most))
        return ef.Scene(ef.Object(loose(ef.Box()), paint, rotation=(0, speed * ef.time, 0)))

    same = {build().digest, build().digest, pickle.loads(pickle.dumps(build())).digest}
    assert len(same) == 1
    assert len(same | {build(speed=2).digest, build(texel=1).digest, build(most=3).digest}) == 4


def test_a_pickled_scene_draws_the_same(renderer):
    scene = museum.scene("cube")
    copy = pickle.loads(pickle.dumps(scene))
    first, second = (ef.render(s, (32, 18), renderer=renderer, time=1) for s in (scene, copy))
    assert np.array_equal(first.linear, second.linear)
