"""The wireframe, uv and BVH views, on shapes whose lines fall on known pixels."""

import numpy as np
from pytest import approx

import enfilade as ef
from tests.support.optics import flat_on, from_above, light_of

SIZE = 40  # pixels, for 2 m


def test_a_wireframe_has_a_line_along_each_edge_and_no_others(traversal):
    corners = [(-0.775, -0.775, 0), (0.775, -0.775, 0), (0.775, 0.775, 0), (-0.775, 0.775, 0)]
    square = ef.Object(
        ef.Mesh(np.divide(corners, (2, 1, 1)), [(0, 1, 2), (0, 2, 3)]), scale=(2, 1, 1)
    )
    light = ef.render(ef.Scene(square, camera=flat_on()), (SIZE, SIZE), show="wireframe").linear
    assert np.array_equal(light[5:35, 5:35, 0] < 0.3, np.eye(30, dtype=bool)[::-1])
    assert light[20, 4, 0] < 0.7 * light[20, 8, 0]  # half of an outer edge's line is on the square


def test_the_uv_view_holds_the_coordinates():
    ramp = (np.arange(9) + 0.5) / 9
    uvs = light_of(ef.Scene(ef.Object(ef.Rectangle(2)), camera=flat_on()), show="uv")
    assert uvs[..., :2] == approx(np.dstack(np.meshgrid(ramp, ramp[::-1])), abs=1e-6)
    floor = ef.Object(ef.Plane(), position=(100, 0, 0), scale=2)
    uvs = light_of(ef.Scene(floor, camera=from_above()), show="uv")
    assert uvs[..., :2] == approx(np.dstack(np.meshgrid(ramp - 50.5, 0.5 - ramp)), abs=1e-4)


def test_the_bvh_view_draws_a_things_box_and_those_within(traversal):
    ball = ef.Object(ef.Sphere(0.775))
    light = ef.render(ef.Scene(ball, camera=flat_on()), (SIZE, SIZE), show="bvh").linear
    expected = np.zeros((SIZE, SIZE), bool)
    expected[4:36, 4:36], expected[5:35, 5:35] = True, False
    assert np.array_equal(light[..., 0] > 2 * light[..., 2], expected)

    # Two heaps of points, at opposite corners: their boxes reach the middle of the picture.
    # Each is deeper than it is wide, and so is split in depth.
    heap = np.indices((2, 2, 2)).reshape(3, -1).T * (0.675, 0.675, 0.8) + 0.075
    cloud = ef.Scene(ef.Object(ef.Points([*heap, *-heap], 0.05)), camera=flat_on())
    light = ef.render(cloud, (SIZE, SIZE), show="bvh").linear
    is_colored = np.ptp(light, axis=2) > 0.15
    assert is_colored[19, 24:32].all() and is_colored[20, 8:16].all()
    assert not is_colored[8:16, 8:16].any()
