"""`ambient="bounced"` is held to closed forms and to the path tracer, on coarse grids."""

import time

import numpy as np
import pytest

import enfilade as ef
from enfilade.bake import baker, cache, plan
from enfilade.bake.lit_graph import LitGraph
from enfilade.gpu.adapters import has_adapter
from enfilade.scene.panoramas import panorama_directions

SIZE = (48, 32)
WHITE = ef.Diffuse(0.75)
CAMERA = ef.Camera((1.2, 1.5, 2.8), (0.2, 1.1, -3), fov=70)
RENDERERS = ["whitted", "live"] if has_adapter() else ["whitted"]


@pytest.fixture(autouse=True)
def bakes(baking, monkeypatch, tmp_path):
    """The spaces that have been baked, into an empty cache."""
    monkeypatch.setattr(cache.ON_DISK, "folder", lambda: tmp_path / "light")
    monkeypatch.setattr(plan, "CELLS", 1200)
    monkeypatch.setattr(plan, "CELLS_BESIDE_LIGHTMAP", 600)
    monkeypatch.setattr(plan, "TEXELS", 12_000)
    done, bake = [], baker.bake
    monkeypatch.setattr(baker, "bake", lambda *given: done.append(given[1]) or bake(*given))
    return done


def block(size, position, material=WHITE, **placement):
    return ef.Object(ef.Box(size), material, position=position, **placement)


def shell(paints=(WHITE, WHITE), rest=WHITE):
    """A closed room, 8 m by 3 m by 6 m."""
    return [
        *(block((8, 0.1, 6), (0, y, 0), rest) for y in (-0.05, 3.05)),
        *(block((8, 3, 0.1), (0, 1.5, z), rest) for z in (-3.05, 3.05)),
        *(block((0.1, 3, 6), (x, 1.5, 0), p) for x, p in zip((-4.05, 4.05), paints, strict=True)),
    ]


def bounced(*nodes, camera=CAMERA, **options):
    return ef.Scene(*nodes, camera=camera, ambient="bounced", **options)


def uplight(intensity=8):
    return ef.SpotLight(
        (-2, 1, -1), target=(-2, 3, -1), angle=110, intensity=intensity, falloff=True
    )


def levels_from_path(scene, samples=128, **options):
    """For each renderer, the mean difference of blocks of pixels, which have little grain."""

    def shown(**more):
        light = ef.render(scene, SIZE, **options, **more).linear.clip(0, 1)
        return ef.Picture(light.reshape(8, 4, 12, 4, 3).mean(axis=(1, 3))).pixels.astype(int)

    truth = shown(renderer="path", samples=samples)
    return [np.abs(shown(renderer=renderer) - truth).mean() for renderer in RENDERERS]


def test_a_partitioned_room_agrees_with_the_path_tracer():
    paints = ef.Diffuse((0.75, 0.12, 0.1)), ef.Diffuse((0.12, 0.6, 0.15))
    scene = bounced(shell(paints), block((0.05, 3, 3.5), (0, 1.5, -1.25)), uplight())
    assert max(levels_from_path(scene)) < 6


@pytest.mark.slow
def test_a_glowing_room_sums_its_bounces_on_a_moving_thing_too():
    glowing = ef.Phong(0.5, specular=0, shininess=0, emission=0.2)
    mover = block(1, (ef.time, 1.2, 0), ef.Diffuse(1), shadows=False)
    scene = bounced(shell((glowing, glowing), glowing), mover)
    for renderer in RENDERERS:
        light = ef.render(scene, SIZE, renderer=renderer, time=0.6).linear
        assert light == pytest.approx(0.2 / (1 - 0.5), rel=0.06)


@pytest.mark.parametrize("wall", [ef.Rectangle((9, 3.2)), ef.Box((9, 3.2, 0.01))])
def test_no_light_leaks_through_a_thin_wall(wall):
    partition = ef.Object(wall, WHITE, position=(-1, 1.5, 0), rotation=(0, 70, 0))
    lamp = ef.PointLight((-3, 2, 0), intensity=2, falloff=True)

    def light(x, renderer):
        camera = ef.Camera((x, 1.5, 0), (-1, 1.5, 0), fov=100)
        scene = bounced(shell(), partition, lamp, camera=camera)
        return ef.render(scene, (96, 64), renderer=renderer).linear

    for renderer in RENDERERS:
        assert np.quantile(light(2, renderer), 0.995) < 0.005 * light(-3.5, renderer).mean()


@pytest.mark.slow
def test_light_spills_through_a_portal():
    lit = ef.Scene(shell(), ef.PointLight((0, 2, 0), intensity=12, falloff=True))
    ends = (ef.Opening((2, 2.4), position=(0, 1.2, -2.99), room=room) for room in (None, lit))
    camera = ef.Camera((3, 1.5, -2), (-2, 0.5, 2))
    scene = bounced(shell(), ef.Portal(*ends), background=0, camera=camera)
    assert ef.render(scene, SIZE).pixels.mean() > 40
    assert max(levels_from_path(scene)) < 6


@pytest.mark.slow
def test_sliders_of_lamps_are_followed_without_baking_again(bakes):
    left, right = ef.Slider("left", 0, min=0, max=8), ef.Slider("right", 1, min=0, max=1)
    scene = bounced(shell(), uplight(left), ef.PointLight((3, 2, 0), (1, 0.5, 0.2), right))
    for values in ({"left": 5, "right": 0}, {"left": 1, "right": 0.3}):
        assert max(levels_from_path(scene, values=values)) < 6
    assert len(bakes) == 1


@pytest.mark.slow
def test_a_bake_depends_on_walls_and_their_sliders_but_not_on_the_view(bakes):
    paint = ef.Diffuse(ef.Slider("paint", 0.7, min=0, max=1))
    nodes = shell(rest=paint), uplight()
    light, _ = (frame.linear for frame in ef.frames(bounced(*nodes), [0, 1], SIZE))
    ef.render(bounced(*nodes, camera=ef.Camera((0, 1, 0), (1, 1, 0)), exposure=1), SIZE)
    assert len(bakes) == 1
    dark = ef.render(bounced(*nodes), SIZE, values={"paint": 0.35}).linear
    assert len(bakes) == 2
    assert np.median(dark) < 0.3 * np.median(light)  # it would be 0.5 with the old light


@pytest.mark.slow
def test_a_slider_next_door_is_followed(bakes):
    lamp = ef.PointLight((0, 2, 0), intensity=ef.Slider("lamp", 1, min=0, max=20))
    ends = (
        ef.Opening((2, 2.4), (0, 1.2, -2.99), room=room) for room in (None, ef.Scene(shell(), lamp))
    )
    scene = bounced(
        shell(), ef.Portal(*ends), background=0, camera=ef.Camera((3, 1.5, -2), (-2, 0.5, 2))
    )
    for renderer in RENDERERS:
        dim, bright = (
            ef.render(scene, SIZE, renderer=renderer, values={"lamp": v}).linear for v in (2, 10)
        )
        assert bright.mean() == pytest.approx(5 * dim.mean(), rel=0.01) and dim.mean() > 0.005
    assert len(bakes) == 1


def test_a_changing_pattern_is_baked_once_and_stays_out_of_the_walls_shaders(bakes):
    """Following it would put its whole formula, many times over, into each lookup of the light."""
    flicker = ef.Unlit(lambda s: 1 + ef.maths.sin(9 * s.position.x + ef.time))
    graph = LitGraph(bounced(shell(), block(1, (0, 1, 0), flicker)), 1, {})
    (weight,) = graph.render_scene(0).baked_light().layer_weights
    assert weight.is_constant


@pytest.mark.slow
def test_a_damaged_cache_is_baked_anew(bakes, tmp_path):
    scene = bounced(block(1, (0, 0, 0)), background=1)
    first = ef.render(scene, SIZE).linear
    (kept,) = tmp_path.rglob("*.gz")
    kept.write_bytes(kept.read_bytes()[:100])
    assert np.array_equal(ef.render(scene, SIZE).linear, first)
    assert len(bakes) == 2


@pytest.mark.slow
def test_a_panorama_is_occluded_by_default():
    directions = panorama_directions(64, 128)
    sun = directions @ (0.6, 0.64, 0.48) > np.cos(0.08)
    sky = ef.Environment((0.4 + 60 * sun)[..., None] * np.ones(3))
    table = block((2, 0.1, 2), (0, 0.5, 0)), block((8, 0.1, 8), (0, -0.05, 0))
    scene = ef.Scene(table, background=sky, camera=ef.Camera((0, 0.3, 2), (0, 0, 0)))
    assert max(levels_from_path(scene)) < 4


def test_a_scene_with_nothing_still_has_the_light_of_its_sky():
    scene = bounced(block(1, (ef.time, 1.2, 0), ef.Diffuse(0.5)), background=0.8)
    assert ef.render(scene, SIZE).linear.min() == pytest.approx(0.4, rel=0.02)


@pytest.mark.skipif(not has_adapter(), reason="needs a graphics driver")
def test_the_window_draws_at_once_and_takes_the_light_when_it_is_baked(bakes):
    from enfilade.window.viewport import Viewport

    scene = bounced(shell(), uplight())
    graph = LitGraph(scene, 1.5, {}, waits=False)
    viewport, values = Viewport(graph), graph.values(0, {})
    pose = graph.camera(values)
    viewport.update(values, pose, SIZE, is_steered=False, is_paused=False)
    assert not bakes
    deadline = time.monotonic() + 120
    while not viewport.preloader.relightings and time.monotonic() < deadline:
        viewport.preloader.work(0, values, 0.05)
        time.sleep(0.02)
    shown = viewport.final_light(values, pose, SIZE)
    viewport.preloader.close()
    assert np.median(shown / ef.render(scene, SIZE).linear) == pytest.approx(1, rel=0.03)


def test_a_museum_takes_only_bounced():
    with pytest.raises(ef.SceneError, match="bounced"):
        ef.Museum(ef.Room(name="A"), ambient=0.3)
