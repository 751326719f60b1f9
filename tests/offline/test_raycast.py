import numpy as np
import pytest
from pytest import approx

import enfilade as ef
from enfilade import sdf


def test_spheres_against_the_quadratic_formula(traversal):
    rng = np.random.default_rng(0)
    count = 140_000 if traversal == "cpu" else 2000  # more than are listed at once
    centres = np.array([(0, 0, 0), (1.5, 0.3, -1)]) + (5000, 0, 0)
    balls = [ef.Object(ef.Sphere(0.8), position=tuple(centre)) for centre in centres]
    origins = rng.uniform(-2, 2, (count, 3)) + centres[0]
    directions = rng.normal(size=(count, 3))
    hits = ef.raycast(ef.Scene(balls), origins, directions)

    unit = directions / np.linalg.norm(directions, axis=1, keepdims=True)
    offsets = origins - centres[:, None]
    half_b, c = (offsets * unit).sum(-1), (offsets**2).sum(-1) - 0.64
    root = np.sqrt(np.maximum(half_b**2 - c, 0))
    t = np.where(c > 0, -half_b - root, -half_b + root)
    t = np.where((root > 0) & (t > 0), t, np.inf)
    sure = ((np.abs(half_b**2 - c) > 1e-3) & (np.abs(c) > 1e-3)).all(axis=0)  # not grazing
    distance, which = t.min(axis=0), t.argmin(axis=0)
    hit, miss = sure & np.isfinite(distance), sure & np.isinf(distance)
    assert hit.sum() > count / 20 and (hits.hit[sure] == hit[sure]).all()
    assert np.abs(hits.distance[hit] - distance[hit]).max() < 1e-4
    points = origins[hit] + distance[hit, None] * unit[hit]
    assert np.abs(hits.position[hit] - points).max() < 1e-4
    is_outside = c[which, range(count)][hit] > 0
    normals = (points - centres[which[hit]]) / np.where(is_outside, 0.8, -0.8)[:, None]
    assert np.abs(hits.normal[hit] - normals).max() < 1e-3 and (hits.front[hit] == is_outside).all()
    assert list(hits.object[hit]) == [balls[n] for n in which[hit]]
    assert set(hits.object[miss]) == {None} and not hits.normal[miss].any()
    assert np.isinf(hits.distance[miss]).all() and np.isnan(hits.position[miss]).all()


def test_meshes_fields_planes_time_and_sliders():
    lift = ef.Slider("lift", 0, min=0, max=5)
    box = ef.Object(ef.Box(1), position=(0, ef.time, 0))
    bead = ef.Object(sdf.sphere(0.5), position=(3, lift, 0))
    floor = ef.Object(ef.Plane(), position=(0, -1, 0))
    origins = [(0, 10, 0), (3, 10, 0), (6, 10, 0)]
    hits = ef.raycast(ef.Scene(box, bead, floor), origins, (0, -7, 0), 2, values={"lift": 4})
    assert hits.distance == approx([7.5, 5.5, 11], abs=1e-3)
    assert list(hits.object) == [box, bead, floor]
    assert hits.normal == approx(np.array([(0, 1, 0)] * 3), abs=1e-3)


def test_it_follows_portals_and_measures_in_the_first_space():
    target = ef.Object(ef.Sphere(1), position=(107, 0, 0))
    far = ef.Scene(target, name="far")
    portal = ef.Portal(ef.Opening(2), ef.Opening(4, (100, 0, 0), (0, 90, 0), far))
    behind = ef.Object(ef.Box((9, 9, 1)), position=(0, 0, -3.5))
    scene = ef.Scene(portal, behind)
    hits = ef.raycast(scene, [(0, 0, 5), (2, 0, 5), (0.9, 0, 5)], (0, 0, -1))
    assert hits.distance == approx([5 + 6 / 2, 8, np.inf], abs=1e-3)
    assert list(hits.object) == [target, behind, None] and list(hits.room) == [far, scene, None]
    assert hits.position[0] == approx((106, 0, 0), abs=1e-3) and list(hits.portals) == [1, 0, 1]
    assert hits.normal[0] == approx((-1, 0, 0), abs=1e-4)


def test_a_thing_halfway_through_a_portal_is_itself_and_an_endless_corridor_ends():
    rod = ef.Object(ef.Box((0.2, 0.2, 1)), position=(0.5, 0, 0))
    scene = ef.Scene(ef.Portal(ef.Opening(2), ef.Opening(2, (0, 0, 6), (0, 180, 0))), rod)
    hits = ef.raycast(scene, (0, 0, 3), [(0.5, 0, -2.5), (0.5, 0, 2.5), (0, 0, -1)])
    assert list(hits.object) == [rod, rod, None] and hits.portals[2] > 60


def test_shapes_of_arrays():
    ball = ef.Object(ef.Sphere(1))
    assert ef.raycast(ball, (0, 0, 3), (0, 0, -1e-300)).distance == approx([2])
    assert ef.raycast(ball, np.zeros((0, 3)), np.zeros((0, 3))).position.shape == (0, 3)
    grid = ef.raycast(ball, (0, 0, 0), np.ones((4, 5, 3), int))
    assert grid.normal.shape == (4, 5, 3) and grid.distance == approx(np.ones((4, 5)))
    assert not ef.raycast(ef.Scene(), (0, 0, 0), (1, 0, 0)).hit.any()


@pytest.mark.parametrize(
    ("origins", "directions", "message"),
    [
        ([(0, 0)], [(0, 0, 1)], r"origins must be an \(n, 3\) array .* shape \(1, 2\)"),
        ([(0, 0, 0)], "north", "directions must be"),
        ([(0, 0, 0), (0, 0)], (0, 0, 1), "origins must be"),
        (np.zeros((2, 3)), np.ones((3, 3)), "as many origins as directions"),
        ([(0, 0, 0), (0, np.nan, 0)], (0, 0, 1), "finite, but number 1"),
        ((0, 0, 0), [(0, 0, 1), (0, 0, 0)], "cannot be zero, but number 1"),
    ],
)
def test_mistakes(origins, directions, message):
    with pytest.raises(ef.SceneError, match=message):
        ef.raycast(ef.Object(ef.Sphere()), origins, directions)


@pytest.mark.parametrize("count", [40, 400])  # a few copies are made in another way
def test_it_says_which_point_or_copy_was_hit(count):
    places = np.column_stack([np.arange(count), np.zeros((count, 2))])
    places[3] = np.nan
    cube = ef.Object(ef.Box(0.5))
    cloud = ef.Object(ef.Points(places + (0, 3, 0), radius=0.3))
    scene = ef.Scene(ef.Object(ef.Cone(), position=(0, 9, 0)), cloud, ef.Instances(cube, places))
    hits = ef.raycast(scene, [(17, 0, 5), (31, 3, 5), (0, 9, 5), (0, 20, 5)], (0, 0, -1))
    assert hits.distance[:2] == approx([4.75, 4.7]) and list(hits.object[:2]) == [cube, cloud]
    assert list(hits.index) == [17, 31, -1, -1]
