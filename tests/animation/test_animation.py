"""Motion against direct arithmetic, in NumPy and on the GPU."""

import json
import struct

import numpy as np
import pytest
from pytest import approx
from scipy.interpolate import CubicHermiteSpline
from scipy.spatial.transform import Rotation, Slerp

import enfilade as ef
from enfilade import animation, maths, museum
from enfilade.maths.operations import to_matrices
from enfilade.maths.tape import evaluate
from enfilade.museum.hoth import rebels, walkers
from enfilade.scene.nodes import leaves
from tests.io.test_gltf import add, card, load
from tests.support.optics import flat_on

TIMES = np.linspace(-1, 9, 201)
DOT = ef.Object(ef.Sphere(0.01))


def over(value, times=TIMES):
    return evaluate(value, {"time": np.reshape(times, (-1, 1))})


def poses(node, times):
    """(objects, times, 4, 4)."""
    shape = len(times), 16
    return np.array(
        [to_matrices(np.broadcast_to(over(m, times), shape)) for _, m in leaves([node])]
    )


@pytest.mark.parametrize("count", [2, 3, 8, 9, 300])
def test_linear_keyframes_are_numpys_interpolation(count):
    random = np.random.default_rng(count)
    times, values = np.sort(random.uniform(0, 8, count)), random.normal(size=count)
    keys = dict(zip(times[::-1], values[::-1], strict=True))
    assert over(animation.keyframes(keys, "linear"))[:, 0] == approx(
        np.interp(TIMES, times, values)
    )
    wrapped = times[0] + (TIMES - times[0]) % np.ptp(times)
    looped = over(animation.keyframes(keys, "linear", loop=True))[:, 0]
    assert looped == approx(np.interp(wrapped, times, values))


@pytest.mark.parametrize("ease", [*animation.EASINGS, "spline", ["in", "step"], lambda t: t * t])
def test_every_easing_passes_through_the_keys(ease):
    value = animation.keyframes({1: (0, 5), 2: (4, 3), 6: (-1, ef.time)}, ease)
    assert over(value, [0, 1, 2, 6, 7]) == approx(
        np.array([(0, 5), (0, 5), (4, 3), (-1, 6), (-1, 7)])
    )


def test_keyframes_move_colour_and_light_things_in_every_renderer(renderer):
    def ball(x, color):
        place = animation.keyframes({0: (x, 0, 0), 1: (x, 0.5, 0), 3: (x, -0.5, 0)}, "linear")
        paint = animation.keyframes({0: 0, 4: color}, "linear")
        return ef.Object(ef.Sphere(0.2), ef.Unlit(paint), position=place)

    sky = animation.keyframes({0: 0, 1: 0.4, 9: 0.4, 10: 1})
    scene = ef.Scene(ball(-0.5, (1, 0, 0)), ball(0.5, (0, 1, 0)), camera=flat_on(), background=sky)
    light = ef.render(scene, (20, 20), renderer=renderer, time=3).linear
    assert light[[15, 15, 5], [5, 15, 5]] == approx(
        np.array([(0.75, 0, 0), (0, 0.75, 0), (0.4,) * 3]), abs=0.002
    )


@pytest.mark.parametrize("closed", [False, True])
def test_a_spline_passes_its_points_at_an_even_speed(closed):
    points = np.array([(0, 0, 0), (1, 0, 0), (4, 2, 1), (3, 5, 0), (-2, 3, -1)])
    path, shares = animation.Spline(points, closed=closed), np.linspace(0, 1, 4001)
    places = over(path.at(ef.time), shares)
    steps = np.diff(places, axis=0) * 4000
    assert np.linalg.norm(steps, axis=1) == approx(path.length, rel=0.01)
    assert over(path.direction(ef.time), shares[1:]) == approx(steps / path.length, abs=0.02)
    assert np.linalg.norm(places[:, None] - points, axis=2).min(axis=0).max() < 0.005


def test_joint_positions_are_a_direct_matrix_product():
    random = np.random.default_rng(1)
    axes, pivots = random.normal(size=(2, 7, 3))
    limb = ef.Group(DOT, position=(1, 2, 3))
    for n, (axis, pivot) in enumerate(zip(axes, pivots, strict=True)):
        limb = animation.joint(limb, angle=(n + 1) * 20 * ef.time, axis=axis, pivot=pivot)
    point = np.array([1.0, 2, 3])
    for n, (axis, pivot) in enumerate(zip(axes, pivots, strict=True)):
        turn = Rotation.from_rotvec(axis / np.linalg.norm(axis) * (n + 1) * 20 * 1.3, degrees=True)
        point = turn.as_matrix() @ (point - pivot) + pivot
    assert poses(limb, [1.3])[0, 0, :3, 3] == approx(point)

    camera = ef.Camera(point + (0, 0, 1), point, orthographic=True, height=0.03)
    scene = ef.Scene(limb, camera=camera, ambient=1, background=0)
    light = ef.render(scene, (9, 9), renderer="live", time=1.3).linear[..., 0]
    assert light[4, 4] > 0.7
    assert light == approx(light[::-1, ::-1], abs=0.21)


@pytest.mark.parametrize("target", [(3, 1, -2), (1, 9, 1), (1, -9, 1), (1, 1, 1)])
def test_look_at_is_a_rotation_that_faces_its_target(target):
    (matrix,) = poses(animation.look_at(DOT, position=(1, 1, 1), target=target), [0])[0]
    way = np.subtract(target, 1)
    assert matrix[:3, :3].T @ matrix[:3, :3] == approx(np.eye(3))
    assert np.linalg.det(matrix) == approx(1)
    assert matrix[:3, 2] @ way == approx(np.linalg.norm(way))
    assert matrix[1, 0] == approx(0)


def test_spawned_things_come_at_their_rate_live_their_time_and_repeat():
    def crowd(**options):
        return animation.spawn(
            lambda life: ef.Group(DOT, position=(life.age, life.random(), 1)), 3, 2, **options
        )

    times = np.arange(0, 40, 0.05)
    places = poses(crowd(), times)[..., :3, 3]
    alive = places[places[..., 2] == 1]
    assert len(alive) / len(times) == approx(3 * 2, rel=0.01)
    _, lives = np.unique(alive[:, 1], return_counts=True)
    assert np.median(lives) == lives.max() == 40
    assert not np.array_equal(places, poses(crowd(seed=1), times)[..., :3, 3])
    first, second = np.sort(poses(crowd(period=5), [1, 6])[..., 1, 3], axis=0).T
    assert first == approx(second)


def test_cameras_orbit_fly_and_tour():
    orbit = animation.orbit((1, 0, 0), 2, 3, seconds=8)
    assert over(orbit.position, [0, 2, 8]) == approx(np.array([(1, 3, 2), (3, 3, 0), (1, 3, 2)]))
    flight = animation.fly(animation.Spline([(0, 0, 0), (0, 0, -8)]), 4)
    assert over(flight.target, [1])[0] == approx((0, 0, -3))
    tour = animation.tour(
        {0: ef.Camera((0, 0, 4), (0, 0, 0)), 2: ef.Camera((4, 0, 0), (0, 0, 0), 30)}
    )
    assert over(maths.vec4(tour.position, tour.fov), [1])[0] == approx((2, 0, 2, 40))


@pytest.mark.parametrize("mode", ["STEP", "LINEAR", "CUBICSPLINE"])
def test_gltf_interpolates_as_its_specification_says(tmp_path, mode):
    random, keys, document = np.random.default_rng(2), np.array([0.5, 1, 2.5, 4], "<f4"), card()
    values = {
        "translation": random.normal(size=(3, 4, 3)),
        "rotation": random.normal(size=(3, 4, 4)),
    }
    values["scale"] = random.uniform(1, 2, (3, 4, 3))
    values["rotation"][1] /= np.linalg.norm(values["rotation"][1], axis=1, keepdims=True)
    samplers, now, times = [], {}, np.linspace(0, 3.99, 50)
    for path, (arriving, at, leaving) in values.items():
        stored = (
            np.stack([arriving, at, leaving], 1).reshape(12, -1) if mode == "CUBICSPLINE" else at
        )
        output = add(document, stored.astype("<f4"))
        samplers.append({"input": add(document, keys), "output": output, "interpolation": mode})
        held = times.clip(keys[0])
        first = np.searchsorted(keys, held, "right") - 1
        if mode == "STEP":
            now[path] = at[first]
        elif mode == "CUBICSPLINE":
            pieces = [
                CubicHermiteSpline(keys[n : n + 2], at[n : n + 2], [leaving[n], arriving[n + 1]])
                for n in range(3)
            ]
            now[path] = np.array([pieces[n](t) for n, t in zip(first, held, strict=True)])
        elif path == "rotation":
            now[path] = Slerp(keys, Rotation.from_quat(at))(held).as_quat()
        else:
            now[path] = np.transpose([np.interp(held, keys, column) for column in at.T])
    channels = [{"sampler": n, "target": {"node": 0, "path": p}} for n, p in enumerate(values)]
    model = load(
        tmp_path, document | {"animations": [{"samplers": samplers, "channels": channels}]}
    )

    (found,) = poses(model, times + 4)
    assert ef.Scene(model).duration == 4
    assert found[:, :3, 3] == approx(now["translation"], abs=1e-5)
    expected = Rotation.from_quat(now["rotation"]).as_matrix() * now["scale"][:, None]
    assert found[:, :3, :3] == approx(expected, abs=1e-4)


def test_the_animated_box_moves_as_its_keyframes_say(models):
    path = models / "box_animated/BoxAnimated.glb"
    data = path.read_bytes()
    (size,) = struct.unpack_from("<I", data, 12)
    document, binary = json.loads(data[20 : 20 + size]), data[28 + size :]

    def keys(wanted, width):
        (clip,) = document["animations"]
        (channel,) = (c for c in clip["channels"] if c["target"]["path"] == wanted)
        for end, columns in (("input", 1), ("output", width)):
            accessor = document["accessors"][clip["samplers"][channel["sampler"]][end]]
            start = document["bufferViews"][accessor["bufferView"]]["byteOffset"] + accessor.get(
                "byteOffset", 0
            )
            yield np.frombuffer(binary, "<f4", accessor["count"] * columns, start).reshape(
                -1, columns
            )

    (when, places), (turning, turns) = keys("translation", 3), keys("rotation", 4)
    times = np.linspace(0, 3.7, 38)
    inner = max(poses(ef.load(path), times), key=lambda matrices: matrices.std(axis=0).sum())
    assert inner[:, 1, 3] == approx(np.interp(times, when[:, 0], places[:, 1]), abs=1e-5)
    turned = Slerp(turning[:, 0], Rotation.from_quat(turns))(times.clip(*turning[:, 0]))
    assert inner[:, :3, :3] == approx(turned.as_matrix(), abs=1e-4)
    assert np.ptp(poses(ef.load(path, animation=None), times), axis=1).max() == 0


def test_a_walkers_feet_do_not_slide_and_three_always_stand():
    times = np.arange(100, 112, 0.02)
    legs = [node for node in walkers.walker(ef.time, rebels.aim).nodes if node.name == "foot"]
    feet = np.array([to_matrices(over(foot.parent_from_local, times)) for foot in legs])
    is_down = feet[..., 1, 3] < 1e-12
    assert is_down.sum(axis=0).min() == 3
    assert np.abs(np.diff(feet, axis=1))[is_down[:, 1:] & is_down[:, :-1]].max() < 1e-6
    shins = walkers.walker(ef.time, rebels.aim).nodes[2::3]
    ankles = [
        to_matrices(over(shin.parent_from_local, times)) @ (0, 0, walkers.BONE, 1) for shin in shins
    ]
    assert ankles == approx(feet @ (0, walkers.ANKLE, 0, 1))


def test_the_battle_loops():
    scene, size = museum.scene("hoth"), (128, 72)
    times = [3, 3 + scene.duration, 4]
    first, again, later = (
        f.pixels.astype(int) for f in ef.frames(scene, times, size, renderer="whitted")
    )
    assert np.abs(again - first).mean() < 0.05 * np.abs(later - first).mean()


def test_the_guns_point_at_a_ship_while_they_fire():
    times = np.arange(0, 8, 0.05)
    firing = times[(over(rebels.aim(ef.time), times)[:, 2] == 1)]
    guns = poses(walkers.jointed(rebels.aim(ef.time), [], [], [DOT]), firing)[0, :, :3, 2]
    ships = np.array([over(rebels.flight(ef.time, n), firing) for n in (0, 1)]) / rebels.RADIUS
    cosines = (ships * guns).sum(axis=2) / np.linalg.norm(ships, axis=2)
    assert len(firing) > 50
    assert cosines.max(axis=0).min() > np.cos(np.radians(3))


def test_a_tour_turns_round_on_the_spot():
    views = {t: ef.Camera((0, 1, 4), (0, 1, z)) for t, z in ((0, 0), (1, 8), (2, 9))}
    target = evaluate(animation.tour(views).target, {"time": np.linspace(0, 2, 41)[:, None]})
    assert np.linalg.norm(target - (0, 1, 4), axis=1).min() > 3
    assert target[[0, 20, 30]] == approx(np.array([(0, 1, 0), (0, 1, 8), (0, 1, 8.5)]))
