"""Single-sided things are not seen from behind, but light meets both of their sides."""

import numpy as np
import pytest
from pytest import approx

import enfilade as ef
from enfilade import maths, sdf
from tests.support.optics import flat_on, from_above, light_of

RED, GREEN = ef.Unlit((1, 0, 0)), ef.Unlit((0, 1, 0))
RENDERERS = ["live", "whitted", "path"]


def inside_out(shape):
    return ef.Mesh(shape.mesh.vertices, shape.mesh.faces[:, ::-1])


def cards(**more):
    """At x = ±0.25 and ±0.75. The first and the third face +z."""
    turns, scales = (0, 180, 0, 0), (1, 1, (-1, 1, 1), (1, 1, -1))
    return [
        ef.Object(
            ef.Rectangle(0.4), RED, position=(x, 0, 0), rotation=(0, turn, 0), scale=scale, **more
        )
        for x, turn, scale in zip(np.arange(-0.75, 1, 0.5), turns, scales, strict=True)
    ]


@pytest.mark.parametrize("scale", [1, 1 + ef.time])  # the second could mirror, for all one knows
def test_only_fronts_are_seen_whatever_mirrors_the_matrix(renderer, scale):
    def row(sides):
        scene = ef.Scene(ef.Group(cards(sides=sides), scale=scale), camera=flat_on(), background=0)
        return light_of(scene, 20, renderer=renderer)[10, 2::5, 0]

    assert row("front") == approx([1, 0, 1, 0])
    assert row("both") == approx(1)


def test_a_mirror_shows_the_fronts_that_face_it(renderer):
    mirror = ef.Object(ef.Rectangle(4), ef.Mirror(), position=(0, 0, -1))
    behind_the_camera = ef.Group(cards(sides="front"), position=(0, 0, 9))
    scene = ef.Scene(mirror, behind_the_camera, camera=flat_on(), background=0, ambient=0)
    assert light_of(scene, 16, renderer=renderer)[8, 2::4, 0] == approx([0, 1, 0, 1], abs=0.02)


def test_a_shiny_ball_shows_the_fronts_that_face_it(renderer):
    def middle(turn):
        wall = ef.Object(
            ef.Rectangle(40), RED, position=(0, 0, 9), rotation=(0, turn, 0), sides="front"
        )
        scene = ef.Scene(wall, ef.Object(ef.Sphere(), ef.Mirror()), camera=flat_on(), background=0)
        return light_of(scene, renderer=renderer)[4, 4, 0]

    assert [middle(0), middle(180)] == approx([0, 1], abs=0.02)


@pytest.mark.parametrize(
    ("shape", "rotation", "position"),
    [
        (ef.Sphere(6), 0, 0),
        (ef.Disk(2), (0, 180, 0), 0),
        (ef.Plane(), (-90, 0, 0), 0),
        (ef.Torus(20, 6), (90, 0, 0), (20, 0, 0)),
        (sdf.sphere(6), 0, 0),
    ],
)
def test_exact_shapes_and_fields_are_seen_through_from_behind(renderer, shape, rotation, position):
    def middle(sides):
        place = {"rotation": maths.vec3(rotation), "position": maths.vec3(position)}
        thing = ef.Object(shape, RED, sides=sides, **place)
        beyond = ef.Object(ef.Sphere(4), GREEN, position=(0, 0, -20), sides="front")
        scene = ef.Scene(thing, beyond, camera=ef.Camera((0, 0, 4), (0, 0, 0)), background=0)
        return light_of(scene, 3, renderer=renderer)[1, 1]

    assert middle("front") == approx((0, 1, 0))
    assert middle("both") == approx((1, 0, 0))


@pytest.mark.parametrize("shape", [ef.Torus(2, 0.5), sdf.torus(2, 0.5)])
def test_from_inside_a_shape_its_next_front_is_seen(renderer, shape):
    camera = ef.Camera((0, 0, 2), (0, 0, 0))
    by_depth = ef.Unlit(lambda s: maths.vec3(-s.position.z))
    scene = ef.Scene(ef.Object(shape, by_depth, sides="front"), camera=camera, background=0)
    assert light_of(scene, 33, renderer=renderer)[16, 16] == approx(1.5, abs=0.02)


@pytest.mark.parametrize("renderer", RENDERERS)
def test_a_roof_casts_a_shadow_whichever_way_it_faces(renderer):
    roof = [
        ef.Object(ef.Rectangle(), position=(-0.5, 1, z), rotation=(180 * z, 0, 0), sides="front")
        for z in (-0.5, 0.5)
    ]
    floor, sun = ef.Object(ef.Plane(), ef.Diffuse(1)), ef.SunLight((0, -1, 0), intensity=1)
    scene = ef.Scene(roof, floor, sun, camera=from_above(), ambient=0, background=0)
    light = light_of(scene, 4, renderer=renderer, bounces=1)
    assert light[1:3, 1::2, 0] == approx(np.array([[0, 1], [0, 1]]), abs=0.03)


def test_a_roof_keeps_off_the_sky_as_a_two_sided_one_does():
    def under(sides):
        roof = ef.Object(ef.Disk(1), position=(0, 1, 0), rotation=(-90, 0, 0), sides=sides)
        scene = ef.Scene(roof, ef.Object(ef.Plane()), camera=from_above(0.1), background=1)
        return light_of(scene, 2, renderer="path", samples=64)

    assert under("front") == approx(under("both"))


@pytest.mark.parametrize("renderer", RENDERERS)
def test_an_outline_shell_leaves_its_model_as_it_was(renderer):
    material = ef.Phong(0.5, 0, reflectivity=0.5)

    def picture(*shell):
        model, sun = ef.Object(ef.Box(1), material), ef.SunLight((0.3, -0.4, -1))
        scene = ef.Scene(model, *shell, sun, camera=flat_on(), background=0.5, ambient=0.5)
        return light_of(scene, 8, renderer=renderer, samples=4)

    shell = ef.Object(inside_out(ef.Box()), ef.Diffuse(0), scale=1.5, sides="front")
    outlined = picture(shell)
    assert outlined[3:5, 3:5] == approx(picture()[3:5, 3:5], abs=0.02)
    assert outlined[3:5, 3:5].min() > 0.3
    assert outlined[4, :2, 0] == approx([0.5, 0], abs=0.01)


def test_a_mirror_shows_the_outline_too(renderer):
    shell = ef.Object(inside_out(ef.Box()), GREEN, scale=1.5, sides="front")
    model = ef.Group(ef.Object(ef.Box(), RED), shell, position=(0, 0, 9))
    mirror = ef.Object(ef.Rectangle(4), ef.Mirror())
    light = light_of(ef.Scene(model, mirror, camera=flat_on(), background=0), 8, renderer=renderer)
    assert light[4, [1, 4]] == approx(np.array([(0, 1, 0), (1, 0, 0)]), abs=0.02)


@pytest.mark.parametrize("eye", [0.9, 5])
def test_a_single_sided_room_keeps_its_light_in(eye):
    """Seen from inside, or through its near wall."""
    room = ef.Object(inside_out(ef.Box()), ef.Diffuse(0.5), scale=2, sides="front")
    camera = ef.Camera((0, 0, eye), (0, 0, 0), fov=1)
    lamp, sun = ef.PointLight((0, 0, 0), intensity=1), ef.SunLight((0, -1, -1), intensity=5)
    scene = ef.Scene(room, lamp, sun, camera=camera, background=1)
    direct, whole = (light_of(scene, 2, renderer="path", samples=64, bounces=n) for n in (1, 8))
    assert direct.mean() == approx(0.5, abs=0.02)
    assert 0.7 < whole.mean() < 0.9


@pytest.mark.parametrize("material", [ef.Glass(), ef.Pbr(1, 0, 0, transmission=1, thickness=1)])
def test_rays_find_their_way_out_of_a_clear_solid(material):
    def picture(sides):
        ball = ef.Object(ef.Sphere().mesh, material, sides=sides)
        card = ef.Object(ef.Rectangle(9), ef.Unlit(lambda s: s.position.x + 5), position=(0, 0, -3))
        return light_of(ef.Scene(ball, card, camera=flat_on()))

    assert picture("front") == approx(picture("both"))


def test_a_roof_beyond_a_portal_casts_its_shadow_through_it():
    def floor(*roofs):
        hole = ef.Opening((1, 1), position=(0, 1, 0), rotation=(90, 0, 0))
        well = ef.Opening((1, 1), position=(50, 0, 0), rotation=(-90, 0, 0))
        lamp = ef.SpotLight((50, 2, 0), intensity=9, angle=10)
        things = (
            ef.Object(ef.Rectangle(), rotation=(-90, 0, 0)),
            ef.Portal(hole, well),
            lamp,
            *roofs,
        )
        scene = ef.Scene(things, camera=from_above(0.1), ambient=0)
        return light_of(scene, 2, renderer="path", samples=16, bounces=1).mean()

    roof = ef.Object(ef.Rectangle(), position=(50, 1, 0), rotation=(-90, 0, 0), sides="front")
    assert floor() > 0.3
    assert floor(roof) == 0


def test_debug_views_cull_too(traversal):
    scene = ef.Scene(cards(sides="front"), camera=flat_on())
    assert light_of(scene, 20, show="depth")[10, 2::5, 0] == approx([5, np.inf, 5, np.inf])


def test_sides_are_checked():
    with pytest.raises(ef.SceneError, match="sides"):
        ef.Object(ef.Box(), sides="back")
