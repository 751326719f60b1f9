"""The interface that every kind of geometry has.

Each exact shape in the list of kinds is held to its own tessellation, in every renderer. So a new
kind is tested here as soon as it is listed.
"""

from dataclasses import fields, replace

import numpy as np
import pytest
from pytest import approx

import enfilade as ef
from enfilade import maths, sdf
from enfilade.arrays import unit
from enfilade.geometry.kind import Kind
from enfilade.geometry.kinds import KINDS, kind_of
from enfilade.gpu.shaders import file_of, parts_of
from enfilade.scene.camera import Pose
from enfilade.spaces.portal_graph import PortalGraph
from enfilade.trace.world import World
from enfilade.walking.visitor import Visitor
from tests.support.optics import from_above, light_of

EXACT = [k.shape() for k in KINDS if k.is_bounded and not (k.has_blas or k.is_implicit)]
each_exact_shape = pytest.mark.parametrize("shape", EXACT, ids=lambda shape: type(shape).__name__)
ASKEW = {"position": (0.1, 0, 0.2), "rotation": (50, 20, 10), "scale": (-1.6, 1.2, 0.9)}
CAMERA = ef.Camera((0, 0, 3), (0, 0, 0), 35)


def tessellated(shape):
    mesh, stretch = shape.mesh, maths.vec3(shape.stretch).data
    return ef.Mesh(mesh.vertices * stretch, mesh.faces, mesh.normals / stretch, mesh.uvs)


def facing(shape, direction):
    """The quarter turn after which most of its front is seen from a direction."""

    def seen(rotation):
        a, b, c = ef.Object(shape, rotation=rotation).triangles().swapaxes(0, 1)
        return (np.cross(b - a, c - a) @ direction).clip(0).sum()

    return max([(90 * n, 0, 0) for n in range(4)] + [(0, 0, 90), (0, 0, -90)], key=seen)


def filling_the_view(shape, material, like):
    """Askew, and as large and central as the shape `like` must be to be 1.6 m across."""
    low, high = ef.Object(like).bounds
    scale = 1.6 / np.subtract(high, low).max()
    centred = ef.Object(shape, material, position=-scale * np.add(low, high) / 2, scale=scale)
    return ef.Group(centred, **ASKEW)


def test_every_kind_is_listed():
    defined = {each for kind in Kind.__subclasses__() for each in (kind, *kind.__subclasses__())}
    assert {type(kind) for kind in KINDS} == defined, "add it to kinds.py"


@each_exact_shape
@pytest.mark.parametrize("factor", [1, 0.4, 0.01])
def test_its_normal_map_and_its_shadows_are_those_of_its_mesh(shape, factor):
    """With its last field changed. A normal map shows the gradients of its uvs."""
    last = fields(shape)[-1].name
    shape = replace(shape, **{last: factor * getattr(shape, last)})
    bumpy = ef.Pbr(1, roughness=1, normal_map=(0.5, 0.3, 0.8))
    suns = [ef.SunLight(direction) for direction in ((-1, -1, -1), (1, 1, -1))]
    exact, meshed = (
        light_of(ef.Scene(filling_the_view(each, bumpy, shape), *suns, camera=CAMERA), 64)
        for each in (shape, tessellated(shape))
    )
    covered = exact.any(axis=2).sum()
    assert covered > 4
    assert (np.abs(exact - meshed).max(axis=2) > 0.05).sum() < 0.1 * covered + 16  # for hairlines


@pytest.mark.parametrize(
    ("shapes", "names"),
    [
        ([ef.Sphere()], {"sphere"}),
        ([ef.Plane(), ef.Box(), ef.Seashell(steps=4)], {"plane", "mesh"}),
        ([sdf.sphere(), ef.Sphere()], {"field", "sphere"}),
    ],
)
def test_a_scene_compiles_only_the_kinds_that_it_has(shapes, names):
    assert {kind_of(shape).name for shape in shapes} == names
    scene = ef.Scene([ef.Object(shape, ef.Emissive()) for shape in shapes])
    world = World(PortalGraph(scene, 1), 0)
    code = world.intersection_code() + world.surface_code() + world.emitter_code()
    files = set(map(file_of, parts_of(code)))
    assert {kind.name for kind in KINDS if f"geometry/wgsl/{kind.name}.wgsl" in files} == names
    assert ("sphere_trace" in code) == ("field" in names)
    assert ("blas_nodes" in code) == ("mesh" in names)


@each_exact_shape
@pytest.mark.parametrize("renderer", ["live", "whitted"])
def test_its_outline_normals_and_uvs_are_those_of_its_mesh(shape, renderer):
    # Sines hide the seams of the uvs.
    paint = ef.Unlit(lambda s: 2 + s.normal + maths.vec3(maths.sin(maths.tau * s.uv), 0) / 2)
    exact, meshed = (
        light_of(ef.Scene(ef.Object(each, paint, **ASKEW), camera=CAMERA, background=0), 48, **how)
        for each, how in ((shape, {"renderer": renderer}), (tessellated(shape), {}))
    )
    assert exact.any(axis=2).mean() > 0.05
    assert (np.abs(exact - meshed).max(axis=2) > 0.04).sum() < 0.05 * exact.any(axis=2).sum()


@each_exact_shape
def test_as_glass_it_refracts_as_its_mesh_does(shape):
    def picture(each):
        glass = ef.Object(each, ef.Glass(), **ASKEW)
        return light_of(ef.Scene(glass, camera=CAMERA, background=lambda d: 1 + d), 48)

    assert (np.abs(picture(shape) - picture(tessellated(shape))).max(axis=2) > 0.05).mean() < 0.03


@each_exact_shape
@pytest.mark.parametrize("renderer", ["whitted", "path"])
def test_as_an_emitter_it_gives_the_light_of_its_mesh(shape, renderer):
    def light(each):
        downwards = ef.Object(each, ef.Emissive(), rotation=facing(shape, (0, -1, 0)))
        lamp = ef.Group(downwards, **ASKEW | {"position": (0.3, 1.2, 0), "rotation": (25, 20, 10)})
        scene = ef.Scene(lamp, ef.Object(ef.Plane(), ef.Diffuse(1)), camera=from_above(0.5, 0.1))
        return light_of(scene, 8, samples=256, renderer=renderer).mean()

    assert light(shape) == approx(light(tessellated(shape)), rel=0.02)
    assert light(shape) > 0.02


@each_exact_shape
@pytest.mark.slow
def test_it_lights_a_room_that_has_none_of_its_kind_through_a_portal(shape):
    lamp = ef.Object(shape, ef.Emissive(), position=(0, 1, -1), rotation=facing(shape, (0, -1, 1)))
    floor, view = ef.Object(ef.Rectangle(0.5), rotation=(-90, 0, 0)), from_above(0.4, 0.1)
    door = ef.Opening(6, (0, 1, -0.3))
    beyond = ef.Opening(6, (0, 1, -0.3), (0, 180, 0), room=ef.Scene(lamp, background=0))
    through, direct = (
        light_of(
            ef.Scene(floor, source, camera=view, background=0), 8, samples=256, renderer="path"
        )
        for source in (ef.Portal(door, beyond), lamp)
    )
    assert direct.mean() > 0.005
    assert through == approx(direct, rel=0.15)  # so it is sampled, and not just met
    assert through.mean() == approx(direct.mean(), rel=0.02)


@each_exact_shape
def test_its_bounds_and_its_exported_file_are_those_of_its_triangles(shape, tmp_path):
    thing = ef.Object(shape, **ASKEW)
    ef.export(thing, tmp_path / "a.glb")
    for node in (thing, ef.load(tmp_path / "a.glb")):
        around = np.array(ef.Bounds.around(node.triangles()))
        assert np.array(thing.bounds) == approx(around, abs=1e-3)


@each_exact_shape
@pytest.mark.slow
def test_half_way_through_a_portal_it_shows_on_both_sides(shape):
    ends = ef.Opening(3, (-1, 0, 0), (0, 90, 0)), ef.Opening(3, (1, 0, 0), (0, -90, 0))
    things = [
        ef.Object(shape, ef.Unlit(), position=(x, 0, 0), rotation=(50, 0, 0)) for x in (-1, 1)
    ]
    cut, whole = (
        light_of(ef.Scene(nodes, camera=ef.Camera((0, 0, 4), (0, 0, 0)), background=0), 64)
        for nodes in ([ef.Portal(*ends), things[0]], things)
    )
    assert cut[:, 16:32].any() and cut[:, 32:48].any()
    assert cut[:, 16:48] == approx(whole[:, 16:48])


@each_exact_shape
def test_it_stops_a_visitor(shape):
    turned = ef.Object(shape, scale=8, rotation=facing(shape, (0, 0, 1)))
    a, b, c = turned.triangles().swapaxes(0, 1)
    squarest = unit(np.cross(b - a, c - a))[:, 2].argmax()
    wall = ef.Group(turned, position=-(a + b + c)[squarest] / 3)  # that triangle is in the way
    graph = PortalGraph(ef.Scene(wall), 1)
    pose = Pose(np.array([0.0, 0, 6]), np.zeros(3), np.array([0.0, 1, 0]), 60)
    visitor = Visitor(graph, pose, is_flying=True, is_solid=True)
    path = []
    for _ in range(8):
        visitor.advance(np.array([0.0, 0, 1]), 1, graph.values(0, {}))
        path.append(visitor.pose.position)
    assert path[0] == approx([0, 0, 5])
    assert np.linalg.norm(path[-1] - (0, 0, -2)) > 1


@pytest.mark.parametrize("renderer", ["whitted", "path"])
@pytest.mark.parametrize("ball", [ef.Sphere(0.5), sdf.sphere(0.5)], ids=["exact", "field"])
def test_an_emissive_ball_lights_the_point_under_it_by_the_inverse_square(ball, renderer):
    lamp = ef.Object(ball, ef.Emissive(), position=(0, 3, 0), scale=2)
    scene = ef.Scene(lamp, ef.Object(ef.Plane(), ef.Diffuse(1)), camera=from_above(0.001))
    assert light_of(scene, 8, samples=256, renderer=renderer).mean() == approx(1 / 9, rel=0.01)
