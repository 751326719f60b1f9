"""The path tracer against what physics knows, and against Mitsuba."""

import signal

import numpy as np
import pytest
from PIL import Image
from pytest import approx

import enfilade as ef
from enfilade import maths, museum, sdf
from enfilade.spaces.portal_graph import PortalGraph
from enfilade.trace.path import PathTracer
from tests.support.needs import require

LOOKING_DOWN = ef.Camera((0, 0.2, 0), (0, 0, 0), 0.5)
FLOOR = ef.Object(ef.Plane(), ef.Diffuse(1))


def traced(scene, size=8, samples=256, **options):
    return ef.render(scene, (size, size), renderer="path", samples=samples, **options).linear


def on_the_floor(*lights, samples=256, **options):
    """What white paper at the origin shows of some lights, with no other bounce."""
    scene = ef.Scene(FLOOR, *lights, camera=LOOKING_DOWN, **{"background": 0} | options)
    return traced(scene, samples=samples, bounces=1).mean(axis=(0, 1))


def furnace(shape, material, sky=1):
    """A ball that fills the picture, out to its rim, under an even sky."""
    camera = ef.Camera((0, 0, 5), (0, 0, 0), orthographic=True, height=1)
    light = traced(
        ef.Scene(ef.Object(shape, material), camera=camera, background=sky), 16, bounces=64
    )
    return light[np.hypot(*np.mgrid[-7.5:8, -7.5:8]) < 7.5]


def even_sky(direction):
    """A function, so that it is sampled as a source."""
    return 1 + 0 * direction


@pytest.mark.parametrize(
    "material",
    [
        ef.Diffuse(1),
        ef.Diffuse(1, opacity=0.4),
        ef.Mirror(1),
        ef.Glass(1.5),
        ef.Toon(1),
        ef.Shaded(lambda s, light: light.color),
        ef.Unlit(1),
        ef.Phong(0.6, shininess=0, reflectivity=0.4),
        ef.Pbr(1, 1, 0),
        ef.Pbr(1, 0, 0),
    ],
    ids=lambda material: type(material).__name__,
)
def test_a_lossless_material_vanishes_in_a_furnace(material):
    assert furnace(ef.Sphere(), material, even_sky).mean() == approx(1, abs=0.006)


@pytest.mark.parametrize(
    ("make", "least"),
    [
        (lambda r: ef.Pbr(1, 1, r), 0.97),
        (lambda r: ef.Pbr(1, 0, r), 0.97),
        (lambda r: ef.Glass(roughness=r), 0.25),
        (lambda r: ef.Phong(1, 1, 2 / r**4, 0.1), 0.4),
        (lambda r: ef.BlinnPhong(1, 1, 2 / r**4), 0.3),
    ],
)
def test_a_rough_material_never_gives_more_than_it_gets(make, least):
    roughness = ef.Slider("roughness", 1, min=0.1, max=1)
    camera = ef.Camera((0, 0, 5), (0, 0, 0), orthographic=True, height=1)
    ball = ef.Object(ef.Sphere(), make(roughness))
    for value in (0.15, 0.5, 1):
        with_sampling, without = (
            traced(
                ef.Scene(ball, camera=camera, background=sky), 12, 512, values={"roughness": value}
            )
            for sky in (even_sky, 1)
        )
        assert least < without[3:9, 3:9].mean() and without.mean() < 1.002 and without.max() < 1.06
        assert with_sampling.mean() == approx(without.mean(), abs=0.006)


@pytest.mark.parametrize(
    "shape",
    [sdf.torus(0.3, 0.15), ef.Seashell.preset("helix", steps=(12, 40))],
    ids=["field", "mesh"],
)
@pytest.mark.slow
def test_fields_and_smoothed_meshes_lose_no_light(shape, traversal):
    assert furnace(shape, ef.Diffuse(1), even_sky).mean() == approx(1, abs=0.015)


@pytest.mark.parametrize(("bounces", "total"), [(1, 0.32), (2, 0.392), (64, 0.5)])
def test_a_glowing_room_sums_every_bounce(bounces, total):
    room = ef.Object(ef.Box(4), ef.Phong(0.6, shininess=0, emission=0.2))
    scene = ef.Scene(room, camera=ef.Camera((0, 0, 1), (0, 0, 0)), background=0)
    assert traced(scene, bounces=bounces).mean() == approx(total, rel=0.005)


def test_a_lamp_in_a_closed_sphere_lights_it_as_an_integrating_sphere():
    room = ef.Object(ef.Sphere(2), ef.Diffuse(0.5))
    scene = ef.Scene(room, ef.PointLight(intensity=4), camera=ef.Camera((0, 0, 1), (0, 0, 0)))
    assert traced(scene, bounces=40).mean() == approx(0.5 / (1 - 0.5), rel=0.005)


def sheet(material, **place):
    return ef.Object(ef.Rectangle(2), material, position=(0, 1, 0), rotation=(90, 0, 0), **place)


UNDER_A_SQUARE = 4 / np.pi * np.arctan(0.5**0.5) * 0.5**0.5  # Lambert's formula, for 2×2 at 1


@pytest.mark.parametrize(
    ("light", "shown"),
    [
        (ef.PointLight((0, 2, 0), intensity=4), 1),
        (ef.PointLight((3, 4, 0), falloff=False), 0.8),
        (ef.SpotLight((0, 2, 0), intensity=4), 1),
        (ef.SpotLight((2, 2, 0), intensity=4), 0),
        (ef.SunLight((0, -3, 4), spread=5), 0.6),
        (ef.Object(ef.Sphere(1), ef.Emissive(1, 4), position=(0, 2, 0)), 1),
        (ef.Object(ef.Sphere(0.002), ef.Emissive(1, 1e6), position=(0, 2, 0)), 1),
        (ef.Object(ef.Sphere(1), ef.Emissive(), position=(0, 2, 0), scale=(1, 1e-3, 1)), 1 / 5),
        (ef.Object(sdf.sphere(1), ef.Emissive(1, 4), position=(0, 2, 0)), 1),
        (ef.Object(ef.Plane(), ef.Emissive(), position=(0, 1, 0), rotation=(180, 0, 0)), 1),
        (sheet(ef.Emissive()), UNDER_A_SQUARE),
        (sheet(ef.Emissive(), scale=(-1, 1, 1)), UNDER_A_SQUARE),
        (sheet(ef.Emissive(), scale=(1, 1, -1)), 0),
        (sheet(ef.Emissive(lambda s: 2 * (s.local.x > 0))), UNDER_A_SQUARE),
        (ef.Object(ef.Box((2, 1, 2)), ef.Emissive(), position=(0, 1.5, 0)), UNDER_A_SQUARE),
    ],
)
def test_each_kind_of_light_gives_its_closed_form(light, shown):
    assert on_the_floor(light) == approx(shown, rel=0.01, abs=1e-6)


def test_hundreds_of_lights_add_up_with_one_shadow_ray_a_hit():
    random = np.random.default_rng(0)
    places = random.uniform((-30, 1, -30), (30, 3, 30), (400, 3))
    colors = random.uniform(0.2, 1, (400, 3))
    each = colors * (places[:, 1] / np.linalg.norm(places, axis=1) ** 3)[:, None]
    lamps = [
        ef.PointLight(place, color) for place, color in zip(places[:200], colors, strict=False)
    ]
    balls = [
        ef.Object(ef.Sphere(0.01), ef.Emissive(color, 1e4), position=place)
        for place, color in zip(places[200:], colors[200:], strict=True)
    ]
    scene = ef.Scene(FLOOR, lamps, balls, camera=LOOKING_DOWN, background=0)
    picture = ef.render(scene, (16, 16), renderer="path", samples=64, bounces=1)
    assert picture.linear.mean(axis=(0, 1)) == approx(each.sum(axis=0), rel=0.015)
    assert picture.stats.rays["shadow"] <= picture.stats.rays["camera"]
    assert picture.linear[..., 0].std() < 0.1 * each[:, 0].sum()


def test_what_casts_no_shadow_lets_lamps_through_but_not_the_sky(traversal):
    roof = ef.Object(ef.Box((1e3, 0.1, 1e3)), position=(0, 1, 0), shadows=False)
    assert on_the_floor(roof, ef.SunLight(), background=even_sky) == approx(1, abs=0.01)


def test_a_pane_passes_the_same_share_of_a_lamp_and_of_the_sky():
    pane = ef.Object(ef.Box((9, 0.1, 9)), ef.Glass(absorption=(0, 1, 5)), position=(0, 1, 0))
    passed = 0.96**2 * np.exp(-0.1 * np.array([0, 1, 5]))
    assert on_the_floor(pane, ef.SunLight()) == approx(passed, rel=0.005)

    up = ef.Scene(pane, camera=ef.Camera((0, 0, 0), (0, 1, 0), 1), background=1)
    for renderer in ("path", "whitted"):
        inside = passed / 0.96**2
        series = 0.96**2 * inside / (1 - (0.04 * inside) ** 2)
        mirrored = 0.04 + 0.04 * inside * series
        light = ef.render(up, (8, 8), renderer=renderer, samples=256).linear.mean(axis=(0, 1))
        assert light == approx(series + mirrored, rel=0.005)


def test_glass_absorbs_on_the_way_to_what_is_inside_it():
    block = ef.Object(ef.Box(2), ef.Glass(1, absorption=(0.5, 1, 2)))
    scene = ef.Scene(
        block,
        ef.Object(ef.Sphere(), ef.Unlit()),
        camera=ef.Camera((0, 0, 5), (0, 0, 0), 0.1),
        background=0,
    )
    assert traced(scene, samples=4)[0, 0] == approx(np.exp(-0.5 * np.array([0.5, 1, 2])), rel=0.012)


def test_a_normal_map_tilts_the_surface():
    floor = ef.Object(ef.Plane(), ef.Pbr(1, 1, 0, normal_map=lambda s: (0.3, 0, 0.954)))
    scene = ef.Scene(floor, camera=LOOKING_DOWN, background=lambda d: maths.max(d, 0))
    assert traced(scene).mean(axis=(0, 1)) == approx((0.572, 0.82, 0), abs=0.01)


def test_ambient_light_counts_only_if_there_is_no_other():
    assert on_the_floor(ambient=0.4) == approx(0.4, rel=1e-4)
    assert on_the_floor(ef.SunLight(intensity=0.1), ambient=0.4) == approx(0.1, rel=1e-4)


@pytest.mark.parametrize("renderer", ["path", "whitted"])
def test_a_lens_blurs_a_point_into_its_circle_of_confusion(renderer):
    def width(focus):
        camera = ef.Camera((0, 0, 2), (0, 0, 0), 20, aperture=0.4, focus=focus)
        edge = ef.Object(ef.Rectangle(10), ef.Unlit(), position=(5, 0, 0))
        scene = ef.Scene(edge, camera=camera, background=0)
        ramp = ef.render(scene, (64, 64), renderer=renderer, samples=64).linear[..., 0].mean(axis=0)
        return (ramp * (1 - ramp)).sum() * 4 * np.tan(np.radians(10)) / 64

    # Across a disc of radius r, the integral of F(1 − F) is 128 r / 45π².
    assert width(None) == 0
    assert width(4) == approx(0.1 * 128 / (45 * np.pi**2), rel=0.03)


def test_a_transparent_background_still_lights_and_is_saved_as_alpha(tmp_path):
    camera = ef.Camera((0, 0, 5), (0, 0, 0), orthographic=True, height=1)
    scene = ef.Scene(ef.Object(ef.Sphere(), ef.Diffuse(0.5)), camera=camera, background=1)
    picture = ef.render(scene, (16, 16), renderer="path", transparent=True, samples=64)
    assert picture.alpha.mean() == approx(np.pi / 4, rel=0.003)
    picture.save(tmp_path / "ball.png")
    saved = np.asarray(Image.open(tmp_path / "ball.png"))
    assert saved[0, 0, 3] == 0 and saved[saved[..., 3] > 0][:, :3] == approx(188, abs=1)
    with pytest.raises(ef.FileError, match="can be transparent"):
        picture.save(tmp_path / "ball.jpg")


def test_a_seed_gives_its_picture_however_it_is_tiled():
    scene = museum.scene("cornell")
    first, again, other = (traced(scene, 32, 8, seed=seed) for seed in (1, 1, 2))
    assert (first == again).all() and (first != other).mean() > 0.5

    graph = PortalGraph(scene, 1, is_physical=True)
    tracer, values = PathTracer(graph, (32, 32), 8, seed=1), graph.values(0, {})
    tracer._tile = 300
    assert tracer.render(values, graph.camera(values), lambda _: None).linear == approx(
        first, rel=1e-4
    )


def test_error_falls_faster_than_by_chance():
    scene = ef.Scene(FLOOR, sheet(ef.Emissive()), camera=LOOKING_DOWN, background=0)
    few, many = (traced(scene, 16, count, bounces=1).std() for count in (16, 256))
    assert many < few / 6  # independent samples would give 4


def test_a_time_limit_ends_the_render():
    picture = ef.render(museum.scene("cornell"), (600, 600), time_limit=1e-3)
    assert picture.stats.notes["samples"] == "1" and picture.linear[-50].any()


@pytest.mark.slow
def test_ctrl_c_keeps_the_picture_so_far():
    graph = PortalGraph(ef.Scene(background=0.25), 1)
    values = graph.values(0, {})
    with pytest.raises(ef.Interrupted) as caught:
        PathTracer(graph, (256, 256), 4096).render(
            values, graph.camera(values), lambda _: signal.raise_signal(signal.SIGINT)
        )
    assert caught.value.picture.linear == approx(0.25)
    assert int(caught.value.picture.stats.notes["samples"]) < 100


@pytest.fixture
def mi():
    from importlib.util import find_spec

    require(find_spec("mitsuba"), "Mitsuba")
    import twins

    return twins.mitsuba("scalar_rgb")


def assert_agree(mi, pair):
    """In the mean of each channel; and block by block, judged by the spread over eight seeds."""
    theirs = pair.theirs(mi, 48)
    runs = np.array(
        [
            [traced(pair.ours, 48, 64, seed=seed) for seed in range(8)],
            [np.array(mi.render(theirs, spp=64, seed=seed)) for seed in range(8)],
        ]
    )
    assert runs[0].mean(axis=(0, 1, 2)) == approx(runs[1].mean(axis=(0, 1, 2)), rel=0.01)
    blocks = runs.reshape(2, 8, 8, 6, 8, 6, 3).mean(axis=(3, 5))
    ours, peer = blocks.mean(axis=1)
    noise = np.sqrt(blocks.var(axis=1, ddof=1).sum(axis=0) / 8) + 0.003 * peer + 1e-5
    scores = (ours - peer) / noise
    assert np.abs(scores).max() < 5 and scores.std() < 1.2


@pytest.mark.parametrize("roughness", [0, 0.35])
@pytest.mark.slow
def test_the_cornell_box_agrees_with_mitsuba(mi, roughness):
    import twins

    assert_agree(mi, twins.cornell(mi, roughness))


@pytest.mark.slow
def test_the_bunny_under_a_sky_agrees_with_mitsuba(mi, models, tmp_path):
    import twins

    bunny = ef.load(models / "bunny" / "stanford-bunny.obj").fitted(2).triangles()
    assert_agree(mi, twins.model_under_sky(mi, bunny, tmp_path))


def test_a_cover_close_to_a_glowing_object_stops_its_light():
    panel = ef.Object(
        ef.Rectangle(1), ef.Emissive(1, 30), position=(0, 3.003, 0), rotation=(90, 0, 0)
    )
    ceiling = ef.Object(ef.Rectangle(20), ef.Diffuse(0), position=(0, 3, 0), rotation=(90, 0, 0))
    assert on_the_floor(panel, ceiling, samples=16).max() == 0
    bulb = ef.Object(ef.Sphere(0.1), ef.Emissive(1, 10_000), position=(0, 10, 0))
    shade = ef.Object(ef.Sphere(0.105), ef.Diffuse(0), position=(0, 10, 0))
    assert on_the_floor(bulb, shade, samples=16).max() == 0


def test_the_default_lights_burn_nothing_out():
    scene = ef.Scene(ef.Object(ef.Sphere(), position=(0, 0.5, 0)), ef.Object(ef.Plane()))
    assert 0.5 < np.percentile(traced(scene, 24, 64), 99) < 0.97


def test_a_model_in_the_studio_is_cut_out():
    picture = ef.render(ef.studio(ef.Object(ef.Sphere())), (24, 24), samples=4, transparent=True)
    assert picture.alpha[12, 12] == 1
    assert picture.alpha[-1, 0] == 0
