"""The conventions that hold in every renderer."""

import numpy as np
import pytest
from pytest import approx

import enfilade as ef
from enfilade import maths, museum
from tests.support import optics
from tests.support.optics import flat_on, from_above, levels_apart, light_of, middle

FLOOR = ef.Object(ef.Plane(), ef.Diffuse(1))
HALF_FLOAT = 2e-3  # `live` keeps light in 16-bit floats


def card(material, **place):
    return ef.Object(ef.Rectangle(2), material, **place)


@pytest.mark.parametrize(
    ("lamp", "expected"),
    [
        (ef.PointLight((0, 1, 0)), 1),
        (ef.PointLight((0, 2, 0), (1, 0.5, 0), 2), (0.5, 0.25, 0)),
        (ef.PointLight((3, 4, 0), falloff=False), 0.8),
        (ef.PointLight((0, -1, 0)), 0),
        (ef.SunLight(), 1),
        (ef.SunLight((0, -3, 4), spread=10), 0.6),
        (ef.SpotLight((0, 2, 0), intensity=2), 0.5),
        (ef.SpotLight((0, 2, 0), target=(5, 0, 0)), 0),
        (ef.Group(ef.SpotLight((0, 0, -1), direction=(0, 0, 1)), rotation=(90, 0, 0)), 1),
        (ef.Object(ef.Sphere(0.5), ef.Emissive(1, 8), position=(0, 2, 0)), 8 * (0.5 / 2) ** 2),
        (
            ef.Object(
                ef.Rectangle(0.1),
                ef.Emissive(1, 100 * np.pi),
                position=(0, 2, 0),
                rotation=(90, 0, 0),
            ),
            0.25,
        ),
        (ef.Object(ef.Rectangle(), ef.Emissive(), position=(0, 2, 0), rotation=(-90, 0, 0)), 0),
    ],
    ids=range(12),
)
def test_white_paper_shows_the_stated_light(renderer, lamp, expected):
    scene = ef.Scene(FLOOR, lamp, camera=from_above(0.01))
    assert middle(scene, renderer=renderer, samples=16) == approx(np.ones(3) * expected, abs=0.005)


def test_highlights_follow_phong_blinn_and_ggx(renderer):
    to_light, alpha = np.array([0.6, 0, 0.8]), 0.6**2
    cos_half = optics.unit(to_light + (0, 0, 1))[2]
    facets = alpha**2 / (np.pi * (cos_half**2 * (alpha**2 - 1) + 1) ** 2)
    masking = 2 / (1 + np.sqrt(1 + alpha**2 * 0.75**2))
    # Seen head on, a microfacet of slope t sends light out at twice its angle, if that gets out.
    cdf = (np.arange(10_000) + 0.5) / 10_000
    slopes2 = (alpha**2 * cdf / (1 - cdf))[cdf < 1 / (1 + alpha**2)]
    albedo = (2 / (1 + np.sqrt(1 + alpha**2 * 4 * slopes2 / (1 - slopes2) ** 2))).sum() / len(cdf)
    second_bounces = 1 + 0.5 * (1 / albedo - 1)
    for material, expected in [
        (ef.Phong(0.25, 0.5, 3), 0.2 + 0.5 * 0.8**3),
        (ef.BlinnPhong(0.25, 0.5, 3), 0.2 + 0.5 * cos_half**3),
        (ef.Phong(0.25, 0.5, 0), 0.2),
        (ef.Pbr(0.5, 1, 0.6), np.pi * 0.5 * facets * masking / 4 * second_bounces),
    ]:
        scene = ef.Scene(card(material), ef.SunLight(-to_light), camera=flat_on())
        assert middle(scene, renderer=renderer) == approx(expected, abs=HALF_FLOAT)


@pytest.mark.parametrize("scale", [1, (-1, 1, 1)])
def test_surfaces_have_two_sides_but_emitters_shine_from_one(renderer, scale):
    def seen(material, turn):
        flat = ef.Mesh([(-1, -1, 0), (1, -1, 0), (0, 1, 0)], [(0, 1, 2)])
        thing = ef.Object(flat, material, rotation=(0, turn, 0), scale=scale)
        return middle(
            ef.Scene(thing, ef.SunLight((0, 0, -1)), camera=flat_on()), renderer=renderer
        )[0]

    assert [seen(ef.Diffuse(0.5), turn) for turn in (0, 180)] == approx([0.5, 0.5])
    assert [seen(ef.Emissive(0.5, 4), turn) for turn in (0, 180)] == approx([2, 0])


def test_colours_are_decoded_and_encoded_once(renderer):
    def shown(display):
        scene = ef.Scene(card(ef.Unlit("#4080c0")), camera=flat_on(), display=display)
        return ef.render(scene, (2, 2), renderer=renderer).pixels[0, 0].tolist()

    assert shown("srgb") == [0x40, 0x80, 0xC0]
    assert shown("raw") == [13, 55, 134]


def test_one_sample_is_the_centre_and_more_are_a_box_filter(renderer):
    covers_a_quarter = ef.Scene(
        card(ef.Unlit(1), position=(-1.5, 0, 0)), camera=flat_on(), background=0
    )
    values = [
        light_of(covers_a_quarter, 1, renderer=renderer, samples=n).item(0) for n in (1, 16, None)
    ]
    assert values == approx([0, 0.25, 0.25])


def test_textures_are_upright_and_wrap_as_asked(renderer):
    texels = np.array([[0.0, 0.25], [0.5, 1.0]])
    for wrap, mode in (("repeat", "wrap"), ("clamp", "edge"), ("mirror", "symmetric")):
        paint = ef.Unlit(ef.Texture(texels, repeat=2, wrap=wrap, smooth=False))
        light = light_of(ef.Scene(card(paint), camera=flat_on()), 12, renderer=renderer)
        assert light[1::3, 1::3, 0] == approx(np.pad(texels, ((2, 0), (0, 2)), mode), abs=0.005)


def test_a_distant_pattern_fades_to_its_mean_in_linear_light(renderer):
    checks = (np.indices((64, 64)).sum(axis=0) % 2 * 255).astype(np.uint8)
    floor = ef.Object(ef.Plane(), ef.Unlit(ef.Texture(checks, repeat=7.3)))
    scene = ef.Scene(floor, camera=ef.Camera((0, 1, 0), (0.3, 0, -1), 40))
    assert light_of(scene, 32, renderer=renderer) == approx(0.5, abs=0.01)


def test_a_normal_map_tilts_along_u_and_v(renderer):
    tilt = optics.unit(np.array([0.3, 0.5, 1]))
    paint = ef.Phong(1, shininess=0, normal_map=ef.Texture(np.tile(tilt / 2 + 0.5, (2, 2, 1))))
    suns = [
        ef.SunLight(-way, color, shadows=False)
        for way, color in [
            (np.array([0.6, 0, 0.8]), (1, 0, 0)),
            (np.array([0, 0.6, 0.8]), (0, 1, 0)),
        ]
    ]
    light = middle(ef.Scene(card(paint), suns, camera=flat_on()), renderer=renderer)
    assert light[:2] == approx(0.6 * tilt[:2] + 0.8 * tilt[2], abs=0.01)


def test_vertex_colours_multiply_the_material(renderer):
    mesh = ef.Mesh([(-1, -1, 0), (1, -1, 0), (0, 2, 0)], [(0, 1, 2)], colors=np.eye(3))
    scene = ef.Scene(ef.Object(mesh, ef.Unlit((0.3, 0.6, 0.9))), camera=flat_on())
    assert middle(scene, renderer=renderer) == approx((0.1, 0.2, 0.3), abs=HALF_FLOAT)


def test_a_function_sees_the_surface_in_the_stated_spaces(renderer):
    for function, expected in [
        (lambda s: s.position, (0.5, 0.25, 2)),
        (lambda s: abs(s.local), (1, 0, 0)),
        (lambda s: maths.vec3(s.uv, s.normal.z * s.view.z), (0.25, 0.5, 1)),
    ]:
        ball = ef.Object(
            ef.Sphere(1), ef.Unlit(function), position=(0.5, 0.25, 0), rotation=(0, 90, 0), scale=2
        )
        camera = ef.Camera((0.5, 0.25, 9), (0.5, 0.25, 0))
        assert middle(ef.Scene(ball, camera=camera), renderer=renderer) == approx(
            expected, abs=0.01
        )


@pytest.mark.parametrize("order", [1, -1])
def test_see_through_layers_blend_from_back_to_front(renderer, order):
    layers = [
        card(ef.Unlit(color, opacity=0.5), position=(0, 0, -z)) for z, color in enumerate(np.eye(3))
    ]
    scene = ef.Scene(layers[::order], camera=flat_on(), background=0)
    assert middle(scene, renderer=renderer) == approx((0.5, 0.25, 0.125), abs=HALF_FLOAT)


@pytest.mark.parametrize(
    "lamp",
    [
        ef.SunLight(),
        ef.SunLight(spread=5),
        ef.PointLight((0, 9, 0), falloff=False),
        ef.PointLight((0, 1.6, 0), falloff=False, radius=0.02),
        ef.SpotLight((0, 1.6, 0), falloff=False, angle=110),
        ef.Object(ef.Sphere(0.1), ef.Emissive(1, 900), position=(0, 3, 0)),
    ],
    ids=["sun", "soft sun", "far point", "near point", "spot", "emissive"],
)
def test_every_light_casts_shadows_unless_the_object_says_no(renderer, lamp):
    def floor_under(*things):
        return light_of(ef.Scene(FLOOR, lamp, *things, camera=from_above(3)), renderer=renderer)[
            4, :, 0
        ]

    def tile(**options):
        return ef.Object(ef.Box((0.4, 0.1, 2)), position=(0, 1, 0), **options)

    bare, shaded = floor_under(), floor_under(tile())
    assert bare.min() > 0.4
    assert shaded[4] == approx(0, abs=0.01)
    assert shaded[[0, 1, 7, 8]] == approx(bare[[0, 1, 7, 8]], abs=0.01)
    assert floor_under(tile(shadows=False)) == approx(bare, abs=0.01)


def test_holes_and_thin_paint_let_light_through(renderer):
    paint = ef.Diffuse(
        opacity=lambda s: maths.where(s.position.x > 0.5, 1, 0.5 * (s.position.x > -0.5))
    )
    screen = ef.Object(ef.Rectangle(4), paint, position=(0, 1, 0), rotation=(90, 0, 0))
    scene = ef.Scene(FLOOR, screen, ef.SunLight(), camera=from_above(3))
    assert light_of(scene, 3, renderer=renderer)[1, :, 0] == approx((1, 0.5, 0), abs=0.02)


def test_a_flat_mirror_shows_what_is_before_it_and_not_what_is_behind(renderer):
    def scene(*things):
        return ef.Scene(things, camera=ef.Camera((1, 2, 5), (0, 0, 0)), background=0.25)

    def box(y):
        return ef.Object(ef.Box(), ef.Unlit((1, 0, 0)), position=(0, y, 0))

    hidden = ef.Object(ef.Box(), ef.Unlit((0, 1, 0)), position=(1, -0.6, 1.5))
    mirrored = scene(box(1), hidden, ef.Object(ef.Plane(), ef.Mirror()))
    a, b = (
        ef.render(s, (64, 64), renderer=renderer, samples=1)
        for s in (mirrored, scene(box(1), box(-1)))
    )
    assert (levels_apart(a, b) > 1).mean() < 0.002


def test_time_sliders_and_the_visitor_drive_the_picture(renderer):
    level = ef.Slider('a "level" */', 0.25, min=0, max=1)
    mover = card(
        ef.Unlit((level, ef.time / 8, ef.visitor.z / 10)), position=(4 - 2 * ef.time, 0, 0)
    )
    scene = ef.Scene(mover, camera=flat_on(), background=(0, 0, level))
    assert middle(scene, renderer=renderer) == approx((0, 0, 0.25))
    assert middle(scene, renderer=renderer, time=2, values={'a "level" */': 1}) == approx(
        (1, 0.25, 0.5)
    )


def test_a_frame_of_a_series_equals_that_frame_alone(renderer):
    scene = museum.scene("cube")
    *_, last = ef.frames(scene, [0, 3, 1.5], (48, 27), renderer=renderer)
    assert np.array_equal(
        last.linear, ef.render(scene, (48, 27), renderer=renderer, time=1.5).linear
    )


@pytest.mark.parametrize(("scale", "offset"), [(1e-9, 0), (1e9, 0), (1, 1e7), (1e-3, -1e5)])
def test_any_scale_and_offset_give_the_same_picture(renderer, scale, offset):
    def picture(scale, offset):
        cone = ef.Cone().mesh
        mesh = ef.Mesh(cone.vertices * scale + offset, cone.faces, cone.normals)
        return ef.render(ef.studio(ef.Object(mesh)), (64, 48), renderer=renderer, samples=4)

    assert ef.compare(picture(scale, offset), picture(1, 0)).error < 0.3


def test_a_lamp_far_from_the_origin_keeps_its_strength(renderer):
    place = np.array([3e6, 1e6, -2e6])
    spinning = ef.Object(ef.Box(1e-3), ef.Diffuse(1), position=place, rotation=(0, 0, 90 * ef.time))
    lamp = ef.PointLight(place + (0, 0, 2.5e-3), intensity=2e-6)
    scene = ef.Scene(spinning, lamp, camera=ef.Camera(place + (0, 0, 3e-3), place))
    assert middle(scene, renderer=renderer, time=0.3) == approx(0.5, abs=0.005)


@pytest.mark.parametrize("size", [(64, 24), (24, 64)])
@pytest.mark.parametrize("camera", [None, ef.Camera(orthographic=True)])
def test_a_bare_scene_is_framed_and_lit(renderer, size, camera):
    scene = ef.Scene(
        ef.Object(ef.Box((3, 1, 2)), ef.Diffuse((0.8, 0, 0)), position=(40, 7, 0)), camera=camera
    )
    red, green, _ = ef.render(scene, size, renderer=renderer, samples=1).pixels.transpose(2, 0, 1)
    rows, columns = np.nonzero(green == 0)
    assert 0.7 < max(np.ptp(columns) / size[0], np.ptp(rows) / size[1]) < 0.9
    assert red[rows, columns].min() > 100


def test_awkward_scenes_still_draw(renderer):
    assert light_of(ef.Scene(background=0.5), renderer=renderer) == approx(0.5)
    ceiling = card(ef.Unlit(1), position=(0, 1, 0), rotation=(90, 0, 0))
    gone = ef.Object(ef.Sphere(), ef.Mirror(), scale=ef.time)
    sliver = ef.Object(ef.Mesh([(0, 0.5, 0)] * 3, [(0, 1, 2)]))
    straight_up = ef.Scene(ceiling, gone, sliver, camera=ef.Camera((0, 0, 0), (0, 1, 0)))
    assert light_of(straight_up, renderer=renderer) == approx(1)


def test_a_position_that_is_not_finite_is_an_error(renderer):
    scene = ef.Scene(ef.Object(ef.Box(), position=(1 / ef.time, 0, 0)))
    with pytest.raises(ef.SceneError, match="At time 0 a position, size or light is not finite"):
        light_of(scene, renderer=renderer)


def test_a_smaller_flat_thing_shows_on_top_of_what_it_lies_on(renderer):
    def flat(size, color):
        return ef.Object(ef.Rectangle(size), ef.Diffuse(color), rotation=(-90, 0, 0))

    things = [flat(1, (1, 0, 0)), flat(4, (0, 1, 0)), ef.Object(ef.Plane(), ef.Diffuse((0, 0, 1)))]
    room = ef.Group(things, ef.SunLight(), rotation=(7, 20, 4))
    light = light_of(
        ef.Scene(room, camera=ef.Camera((1, 2, 3), (0, 0, 0), 5)), 48, renderer=renderer
    )
    assert light == approx(np.broadcast_to((1, 0, 0), light.shape), abs=0.01)


def test_a_background_alone_lights_the_scene(renderer):
    scene = ef.Scene(FLOOR, camera=from_above(), background=(0.2, 0.4, 0.8))
    assert middle(scene, renderer=renderer) == approx((0.2, 0.4, 0.8), abs=HALF_FLOAT)


def test_an_endless_plane_shades_all_that_is_behind_it(renderer):
    water = ef.Object(ef.Plane(), ef.Diffuse(opacity=0.75), position=(0, 1, 0))
    scene = ef.Scene(
        FLOOR,
        water,
        ef.Object(ef.Box(0.1), position=(0, 2, 9)),
        ef.SunLight(),
        camera=from_above(50),
    )
    assert light_of(scene, renderer=renderer) == approx(0.25, abs=HALF_FLOAT)


def test_shadows_follow_two_sliders_at_once_and_outlast_a_falling_ball(renderer):
    out, turn = ef.Slider("out", 0, min=0, max=9), ef.Slider("turn", 0, min=0, max=360)
    arm = ef.Group(
        ef.Object(ef.Box(), position=(out, 2, 0)), rotation=(0, turn, 0), position=(8, 0, 0)
    )
    falling = ef.Object(ef.Sphere(), position=(5, 2 - 4.9 * ef.time**2, 0))
    scene = ef.Scene(FLOOR, arm, falling, ef.SunLight(), camera=from_above(3, 1))
    light = light_of(scene, renderer=renderer, time=0.3, values={"out": 8, "turn": 180})
    assert light[4, [0, 4], 0] == approx((1, 0), abs=0.01)


def test_a_long_glowing_tube_lights_the_floor_all_along_it(renderer):
    tube = ef.Object(
        ef.Cylinder(0.03, 8), ef.Emissive(1, 10), position=(0, 0.5, 0), rotation=(0, 0, 90)
    )
    light = light_of(
        ef.Scene(FLOOR, tube, camera=from_above(0.01, 0.1)), 3, renderer=renderer, samples=64
    )
    beside = ef.Scene(FLOOR, ef.Group(tube, position=(2, 0, 0)), camera=from_above(0.01, 0.1))
    assert light.mean() == approx(10 * 0.03 / 0.5, rel=0.15)
    assert light_of(beside, 3, renderer=renderer, samples=64).mean() == approx(0.6, rel=0.3)
