"""The interface that every kind of geometry has."""

import pytest

import enfilade as ef
from enfilade import sdf
from enfilade.geometry.kinds import KINDS, kind_of
from enfilade.gpu.shaders import file_of, parts_of
from enfilade.spaces.portal_graph import PortalGraph
from enfilade.trace.world import World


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
