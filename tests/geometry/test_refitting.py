"""A deformed mesh's BVH is refitted, and rays find in it what they find in one built afresh."""

import numpy as np
import pytest
from pytest import approx

import enfilade as ef
from enfilade import maths
from enfilade.trace import acceleration, bvh
from enfilade.trace.layout import LEAF, NOTHING
from tests.support.optics import light_of

CAMERA = ef.Camera((0.3, 1.5, 2.5), (0, 0, 0))


def ripples(time):
    def point(u, v):
        return u, 0.15 * maths.sin(5 * u + time) * maths.cos(4 * v - time), -v

    return ef.Surface(point, u=(-1, 1), v=(-1, 1), steps=24)


def vortex(time):
    """Its middle turns faster than its rim, which smears every group of faces into a spiral."""

    def point(u, v):
        x, z = maths.rotate(maths.vec2(u, v), time * maths.sqrt(u * u + v * v))
        return x, 0.1 * u, z

    return ef.Surface(point, u=(-1, 1), v=(-1, 1), steps=48)


def scene_of(shape):
    thing = ef.Object(shape, ef.Diffuse(0.8))
    return ef.Scene(thing, ef.SunLight((1, -0.5, 0)), camera=CAMERA, ambient=0.1)


@pytest.fixture
def builds(monkeypatch):
    """The number of primitives in each BVH that has been built."""
    counts, build = [], bvh.build
    monkeypatch.setattr(bvh, "build", lambda b, *rest: counts.append(len(b)) or build(b, *rest))
    return counts


def test_every_refitted_box_is_the_tightest_round_what_is_below_it():
    random = np.random.default_rng(0)
    lows = random.uniform(-1, 1, (2, 300, 3)).astype(np.float32)
    before, after = np.concatenate([lows, lows + np.float32(0.1)], axis=2)
    tree = bvh.build(before, 4, first_node=5, first_leaf=9).refitted(after)

    def below(link):
        if link >= LEAF:
            return tree.leaves[link - LEAF - 9].tolist()
        found = []
        for child, sides in zip(tree.links[link - 5], tree.nodes[link - 5, :6].T, strict=True):
            if child != NOTHING:
                found += (own := below(child))
                assert (sides[0::2] == after[own, :3].min(axis=0)).all()
                assert (sides[1::2] == after[own, 3:].max(axis=0)).all()
        return found

    assert set(below(tree.root)) == set(range(300))
    assert (tree.sah_cost(after) > 3 * bvh.build(after, 4).sah_cost(after)).all()


@pytest.mark.parametrize("renderer", ["whitted", "path"])
def test_a_refitted_tree_gives_the_picture_of_a_rebuilt_one(renderer, builds, monkeypatch):
    scene = scene_of(ripples(ef.time))
    refitted = light_of(scene, 40, time=2, renderer=renderer)
    assert len(builds) == 1
    monkeypatch.setattr(acceleration, "MAX_DEGRADED", 0)
    assert refitted == approx(light_of(scene, 40, time=2, renderer=renderer), abs=1e-6)
    assert len(builds) == 3


def test_a_deformed_mesh_is_where_one_made_in_that_form_is():
    moving, still = (scene_of(ripples(time)) for time in (ef.time, 2))
    depths = [light_of(scene, 40, time=2, show="depth") for scene in (moving, still)]
    assert np.isfinite(depths[0]).mean() > 0.2
    assert depths[0] == approx(depths[1], rel=1e-5)


def test_a_tree_that_degrades_is_rebuilt_and_no_frame_depends_on_the_last(builds):
    # The cost of each ray tells which tree it went through, and not only what it found.
    scene, options = scene_of(vortex(ef.time)), {"size": (32, 32), "show": "cost"}
    first, smeared, again = ef.frames(scene, [0.05, 9, 0.05], **options)
    assert len(builds) == 2
    assert (first.linear == again.linear).all()
    assert (smeared.linear == ef.render(scene, time=9, **options).linear).all()
