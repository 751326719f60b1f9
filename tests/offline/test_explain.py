"""`explain`: held to `render`, and to optics that can be worked out by hand."""

from collections import Counter
from xml.etree import ElementTree

import numpy as np
import pytest
from pytest import approx

import enfilade as ef
from enfilade import flat, museum
from enfilade.offline.inspection.listing import lines_of
from enfilade.trace import recorder

SIZE, MIDDLE = (21, 15), (10, 7)
AHEAD = ef.Camera((0, 0, 5), (0, 0, 0), fov=30)


def wall(z, material, size=40, **more):
    return ef.Object(ef.Rectangle(size), material, position=(0, 0, z), **more)


def through_a_portal(*nodes, **options):
    """The camera looks into an opening that leads to one twice as large, facing a far wall."""
    far = ef.Scene(
        ef.Object(ef.Box((0.2, 30, 30)), ef.Diffuse(0.8), position=(106.1, 0, 0), name="far wall"),
        ef.PointLight((103, 0, 0), intensity=4, radius=0.3),
        ef.Object(ef.Sphere(0.3), ef.Emissive(5), position=(104, 1, 1)),
        name="beyond",
        background=0.3,
    )
    portal = ef.Portal(ef.Opening(2), ef.Opening(4, (100, 0, 0), (0, 90, 0), far))
    return ef.Scene(portal, *nodes, camera=AHEAD, ambient=0.1, background=0.2, **options)


def everything(**options):
    """Each way in which the kernels add light to a pixel."""
    return through_a_portal(
        ef.Object(ef.Plane(), ef.Pbr(0.6, roughness=0.3, clearcoat=1), position=(0, -1, 0)),
        ef.Object(ef.Sphere(0.5), ef.Glass(1.5), position=(0.9, -0.3, 1.5)),
        ef.Object(ef.Sphere(0.4), ef.Diffuse("red", opacity=0.5), position=(-1, 0, 1 + ef.time)),
        ef.Object(ef.Sphere(0.2), ef.Emissive(6), position=(-1, 1, 1)),
        ef.PointLight((1, 3, 3), intensity=9, radius=0.3),
        ef.SunLight((1, -1, -1), intensity=0.3, shadows=False),
        fog=ef.Fog(0.4, 60),
        portal_depth=2,
        **options,
    )


def assert_is_rendered(scene, pixels, size=SIZE, **options):
    picture, trees = ef.render(scene, size, **options).linear, []
    for x, y in pixels:
        trees.append(tree := ef.explain(scene, (x, y), size, **options))
        assert tree.radiance == approx(picture[y, x], rel=2e-4, abs=2e-6)
        assert sum(ray.light for ray in tree.rays) == approx(tree.traced, rel=2e-4, abs=2e-6)
        assert Counter(ray.kind for ray in tree.rays)["camera"] == tree.samples
    return trees


def test_a_lit_point_by_the_textbook():
    ball = ef.Object(ef.Sphere(1), ef.Diffuse((0.8, 0.4, 0.2)))
    lit, hidden = ef.PointLight((3, 0, 5), falloff=False), ef.PointLight((0, 6, 7), falloff=False)
    # The wide plate's box is entered first, but the bead is nearer.
    bead = ef.Object(ef.Sphere(0.5), position=(0, 2, 3), name="bead")
    plate = ef.Object(ef.Mesh([(-9, 0, 9), (9, 0, 9), (0, 9, 0)], [(0, 1, 2)]))
    behind = ef.PointLight((0, 0, -9))
    scene = ef.Scene(ball, plate, bead, lit, hidden, behind, camera=AHEAD, ambient=0.1)
    tree = ef.explain(scene, MIDDLE, SIZE, samples=1)

    camera, arriving, blocked = tree.rays
    assert (camera.kind, camera.parent, camera.object) == ("camera", None, ball)
    assert camera.ends == approx(np.array([(0, 0, 5), (0, 0, 1)]), abs=1e-5)
    assert (*camera.normal, camera.distance, *camera.weight) == approx((0, 0, 1, 4, 1, 1, 1))
    assert list(camera.terms) == ["ambient", "point light 3 is behind the surface"]
    assert camera.light == approx((0.08, 0.04, 0.02))
    assert (arriving.parent, arriving.lamp, arriving.blocked) == (camera, lit, False)
    assert arriving.end == approx((3, 0, 5), abs=1e-3)
    assert arriving.light == approx(0.8 * np.array((0.8, 0.4, 0.2)), rel=1e-4)  # n·l is 4/5
    assert (blocked.lamp, blocked.blocked, blocked.object) == (hidden, True, bead)
    assert blocked.distance == approx(8**0.5 - 0.5, abs=1e-3) and not blocked.light.any()
    assert blocked.unblocked == approx(0.5**0.5 * np.array((0.8, 0.4, 0.2)), rel=1e-4)
    assert tree.radiance == approx((0.72, 0.36, 0.18), rel=1e-4)
    assert "point light 2: blocked by bead" in str(tree)


def test_glass_splits_rays_by_snell_and_fresnel():
    scene = ef.Scene(ef.Object(ef.Sphere(1), ef.Glass(1.5)), camera=AHEAD, background=1)
    rays = ef.explain(scene, MIDDLE, SIZE, samples=1).rays
    weights = {child.kind: child.weight[0] for child in rays[0].children}
    assert weights == approx({"reflection": 0.04, "refraction": 0.96}, rel=1e-4)

    rays = ef.explain(scene, (14, 6), SIZE, samples=1).rays
    assert len(rays) > 6
    for ray in rays[1:]:
        parent = ray.parent
        assert ray.start == approx(parent.end, abs=1e-4) and ray in parent.children
        before, after = (
            np.linalg.norm(np.cross(r.direction, parent.normal)) for r in (parent, ray)
        )
        ratio = 1 if ray.kind == "reflection" else 1.5 if parent.front else 1 / 1.5
        assert before / after == approx(ratio, rel=1e-4)
        assert (ray.direction @ parent.normal > 0) == (ray.kind == "reflection")


def test_a_shadow_ray_is_dimmed_by_what_is_see_through_and_stopped_behind_it():
    veil = wall(7, ef.Diffuse(opacity=0.25))
    lamp = ef.PointLight((0, 0, 9), falloff=False)
    nodes = [wall(0, ef.Diffuse(1)), veil, lamp]
    _, shadow = ef.explain(ef.Scene(nodes, camera=AHEAD), MIDDLE, SIZE, samples=1).rays
    assert (shadow.unblocked[0], shadow.light[0]) == approx((1, 0.75), rel=1e-4)
    nodes.append(door := wall(8, ef.Diffuse()))
    _, shadow = ef.explain(ef.Scene(nodes, camera=AHEAD), MIDDLE, SIZE, samples=1).rays
    assert (shadow.object, shadow.distance) == (door, approx(8, abs=1e-2))


def test_a_ray_goes_on_in_the_coordinates_beyond_a_portal():
    camera, beyond, *shadows = ef.explain(through_a_portal(), MIDDLE, SIZE, samples=1).rays
    assert (camera.outcome, camera.distance, camera.object) == ("portal", approx(5), None)
    assert (beyond.kind, beyond.parent, beyond.room) == ("portal", camera, "beyond")
    assert beyond.ends == approx(np.array([(100, 0, 0), (106, 0, 0)]), abs=1e-3)
    assert {ray.source for ray in shadows} == {"point light", "an emitter"}


@pytest.mark.slow
def test_a_path_s_shadow_rays_cross_portals():
    scene = through_a_portal(ef.Object(ef.Sphere(0.3), position=(0, 0, -2)), wall(6, ef.Diffuse()))
    scene = scene._changed(camera=ef.Camera((0, 0, 5), (0, 0, 6), fov=5))
    (tree,) = assert_is_rendered(scene, [MIDDLE], renderer="path", samples=64)
    arrivals = [ray for ray in tree.rays if ray.lamp and ray.outcome == "arrived"]
    far = [ray for ray in arrivals if ray.parent.kind == "shadow"]
    assert far and {(ray.room, ray.parent.room, ray.parent.outcome) for ray in far} == {
        ("beyond", "", "portal")
    }
    assert all(np.linalg.norm(ray.end - (103, 0, 0)) < 0.31 for ray in far)
    assert "point light through a portal" in tree.table(500)


@pytest.mark.slow
@pytest.mark.parametrize("renderer", ["whitted", "path"])
def test_the_rays_add_up_to_the_rendered_pixel(renderer):
    pixels = [MIDDLE, (15, 9), (4, 7), (10, 14), (0, 0)]
    options = {"renderer": renderer, "samples": 70, "seed": 3, "bounces": 5, "time": 0.2}
    trees = assert_is_rendered(everything(exposure=0.5), pixels, **options)
    kinds = {ray.kind for tree in trees for ray in tree.rays}
    assert kinds >= {"camera", "reflection", "refraction", "transmission", "portal", "shadow"}
    assert ("bounce" in kinds) == (renderer == "path")


@pytest.mark.slow
@pytest.mark.parametrize("renderer", ["whitted", "path"])
def test_the_adapter_records_its_rays_too(renderer, monkeypatch):
    monkeypatch.setenv("ENFILADE_TRAVERSAL", "gpu")
    portal = ef.Portal(ef.Opening(2), ef.Opening(2, (9, 0, 0)))
    ball = ef.Object(ef.Sphere(1), ef.Toon("teal"), position=(9, 0, 3))
    scene = ef.Scene(portal, ball, ef.PointLight((9, 1, 1)), camera=AHEAD, background=0.2)
    (tree,) = assert_is_rendered(scene, [MIDDLE], renderer=renderer, samples=8)
    assert {(ray.kind, ray.outcome) for ray in tree.rays} >= {
        ("portal", "hit"),
        ("shadow", "arrived"),
    }


@pytest.mark.slow
def test_adaptive_sampling_gives_the_pixel_its_own_round():
    # A rough metal is noisy under a striped sky. Too many pixels show it for all to get 128.
    scene = ef.Scene(
        ef.Object(ef.Sphere(0.8), ef.Pbr(0.9, metallic=1, roughness=0.4)),
        camera=AHEAD,
        background=lambda direction: ef.maths.where(ef.maths.sin(40 * direction.z) > 0.9, 4, 0.01),
        backdrop=0,
    )
    pixels = [(0, 0), (30, 6), (30, 10), (30, 30), (44, 44), (30, 59)]
    samples = sorted({tree.samples for tree in assert_is_rendered(scene, pixels, (60, 60))})
    assert samples[:2] == [4, 16] and 16 < samples[2] < 128


@pytest.mark.slow
@pytest.mark.parametrize("renderer", ["whitted", "path"])
def test_a_shutter_a_lens_a_shadow_catcher_and_no_background(renderer):
    scene = ef.Scene(
        ef.Object(ef.Sphere(0.5), position=(4 * ef.time, 0, 0)),
        ef.Object(ef.Plane(), ef.ShadowCatcher(), position=(0, -0.5, 0)),
        ef.SunLight((0, -1, 0.5)),
        ef.SunLight((1, -1, 0), shadows=False),
        camera=ef.Camera((0, 1, 5), (0, 0, 0), fov=30, aperture=0.2),
        background=0.5,
    )
    options = {"renderer": renderer, "samples": 8, "shutter": 0.3}
    assert_is_rendered(scene, [(12, 7), (10, 10)], **options)
    (tree,) = assert_is_rendered(scene, [(12, 7)], transparent=True, **options)
    assert [ray.sample for ray in tree.rays if ray.kind == "camera"] == list(range(8))


def test_passes_that_mix_pixels_are_in_the_radiance_and_named():
    scene = ef.Scene(ef.Object(ef.Sphere(0.5), ef.Unlit(20)), camera=AHEAD, background=0, bloom=0.5)
    (tree,) = assert_is_rendered(scene, [(15, 7)], samples=1)
    assert not tree.traced.any() and tree.radiance.min() > 0.01
    assert tree.passes == ("bloom",) and "Sum, before bloom" in str(tree)


@pytest.mark.slow
def test_the_default_path_tracer_is_denoised():
    (tree,) = assert_is_rendered(museum.scene("cornell"), [MIDDLE])
    assert tree.passes == ("the denoiser",) and tree.traced != approx(tree.radiance, rel=1e-4)


def test_a_full_log_is_tried_again_with_fewer_samples_or_refused(monkeypatch):
    scene = museum.scene("spheres")
    whole = ef.explain(scene, MIDDLE, SIZE, samples=16)
    monkeypatch.setattr(recorder, "MAX_EVENTS", 20)
    parts = ef.explain(scene, MIDDLE, SIZE, samples=16)
    assert str(parts) == str(whole) and len(parts.rays) == 32
    monkeypatch.setattr(recorder, "MAX_EVENTS", 2)
    with pytest.raises(ef.SceneError, match="too many to explain"):
        ef.explain(scene, MIDDLE, SIZE, samples=16)


@pytest.mark.parametrize("most", [4, 9, 30, 1000])
@pytest.mark.parametrize("samples", [1, 12])
def test_a_table_of_any_length_adds_up(most, samples):
    tree = ef.explain(museum.scene("reflections"), (50, 40), (80, 60), samples=samples)
    lines = lines_of(tree.rays, most)
    assert len(lines) <= most
    assert sum(line.light for line in lines if line.light is not None) == approx(tree.traced)


def test_a_notebook_gets_a_diagram_and_names_stay_text():
    name = '<script>"&'
    scene = ef.Scene(ef.Object(ef.Sphere(), ef.Mirror(), name=name), camera=AHEAD, background=1)
    html = ef.explain(scene, (12, 7), SIZE, samples=1)._repr_html_()
    page = ElementTree.fromstring(html.replace("&ensp;", " "))
    assert len(page.findall(".//polyline")) == 3  # the camera ray, its normal and its reflection
    assert f"camera ray hits {name}" in "".join(page.itertext()) and not page.findall(".//script")


@pytest.mark.parametrize(
    ("pixel", "options", "message"),
    [
        ((21, 0), {}, "21×15, the pixel's x must be a whole number from 0 to 20"),
        ((0, -1), {}, "pixel's y"),
        ((1.5, 2), {}, "whole number"),
        (7, {}, r"must be \(x, y\)"),
        (MIDDLE, {"renderer": "live"}, "traces no rays"),
        (MIDDLE, {"show": "depth"}, "debug view"),
        (MIDDLE, {"time_limit": 1}, "Give `samples`"),
        (MIDDLE, {"sample": 1}, "samples"),
    ],
)
def test_mistakes(pixel, options, message):
    with pytest.raises(ef.SceneError, match=message):
        ef.explain(ef.Object(ef.Sphere()), pixel, SIZE, **options)


def test_a_2d_scene_is_refused():
    with pytest.raises(ef.SceneError, match="only for 3D"):
        ef.explain(flat.Scene(flat.Beam((0, 0))), MIDDLE, SIZE)


def test_points_and_copies_are_named_by_their_numbers():
    cloud = ef.Object(ef.Points([(5, 5, 0), (0, 0, 0)], radius=1), name="cloud")
    post = ef.Object(ef.Box(0.5), name="post")
    posts = ef.Instances(post, [(9, 0, 0), (-9, 0, 0), (0, 2, 3)])
    scene = ef.Scene(cloud, posts, ef.PointLight((0, 4, 5)), camera=AHEAD, ambient=0.1)
    (tree,) = assert_is_rendered(scene, [MIDDLE], samples=1)
    assert [(ray.object, ray.index) for ray in tree.rays] == [(cloud, 1), (post, 2)]
    assert "hits cloud [1]" in str(tree) and "blocked by post [2]" in str(tree)


def test_drawn_rays_lie_where_they_were_traced_in_each_room():
    tree = ef.explain(through_a_portal(), MIDDLE, SIZE, samples=1)
    low, high = tree.drawn(radius=0.01).bounds
    assert (*low, *high) == approx((0, 0, 0, 0, 0, 5), abs=0.05)
    low, high = tree.drawn("beyond", radius=0.01).bounds
    assert (low[0], high[0]) == approx((100, 106), abs=0.05)
    with pytest.raises(ef.SceneError, match="no such room"):
        tree.drawn("attic")
