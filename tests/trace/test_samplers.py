"""Pearson's chi-square test of each sampler against its pdf, on the real shader."""

from dataclasses import replace
from types import SimpleNamespace
from unittest import mock

import numpy as np
import pytest
from pytest import approx

import enfilade as ef
from enfilade import maths, sdf
from enfilade.spaces.portal_graph import PortalGraph
from enfilade.trace.path import PathTracer

COUNT, BINS = 1 << 18, 16  # as a grid over the sphere, COUNT is 512 a side
MAIN = "@compute @workgroup_size(64)\nfn main(@builtin(global_invocation_id) id"
HARNESS = """
%s: vec3u) {
    let bits = vec3u(hash(3u * id.x + 1u), hash(3u * id.x + 2u), hash(3u * id.x + 3u));
    let u = vec3f(bits >> vec3u(8u)) / 16777216.0;
    let given = sample_cap((vec2f(f32(id.x >> 9u), f32(id.x & 511u)) + u.xy) / 512.0, -1.0);
    var drawn: vec3f;
    var claimed: f32;
    var pdf: f32;
    %s
    radiance[id.x] = select(vec4f(drawn, claimed), vec4f(pdf), job.seed == 1u);
}
"""


def run(scene, body):
    """Directions that the body has `drawn`, with their `claimed` pdfs; and the `pdf` of a
    direction `given` in each cell of a fine grid.
    """
    graph = PortalGraph(scene, 1, is_physical=True)
    tiles = SimpleNamespace(threads=1, slots=COUNT)
    with mock.patch("enfilade.trace.path.tiles_for", return_value=tiles):
        tracer = PathTracer(graph, (COUNT, 1), 1)
    values = graph.values(0, {})
    tracer._scheduler.begin(tracer._job, values, graph.camera(values), 1)
    wavefront, queues = tracer._scheduler.wavefront(0), tracer._scheduler.queues[0]
    shader = wavefront._kernels.shade
    code = shader.code.replace(MAIN, "fn shade(id") + HARNESS % (MAIN, body)
    dispatch = wavefront._dispatch(replace(shader, code=code), COUNT // 64)
    results = []
    for seed in (0, 1):
        tracer._job["seed"] = seed
        wavefront.write_job(tracer._job)
        queues.runner.run([dispatch])
        queues.parked()
        results.append(queues.finish(COUNT).astype(float))
    return results[0][:, :3], results[0][:, 3], results[1][:, 0]


def misfit(drawn, claimed, pdf):
    """How many standard deviations the chi-square statistic is above its mean."""
    x, y, z = drawn[claimed > 0].T
    places = (1 - z) / 2, np.arctan2(y, x) / (2 * np.pi) + 0.5
    seen = np.histogram2d(*np.clip(places, 0, 1), BINS, [(0, 1)] * 2)[0].ravel()
    cells = pdf.reshape(BINS, 512 // BINS, BINS, -1).swapaxes(1, 2).reshape(BINS**2, -1) * 4 * np.pi
    expected = cells.sum(axis=1)
    # The expectation is itself an estimate, though a stratified one.
    doubt = np.square(np.diff(cells, axis=1)).sum(axis=1) / 2
    is_full = expected > 20
    assert is_full.sum() > 5
    assert seen[~is_full].sum() == approx(expected[~is_full].sum(), rel=0.15, abs=60)
    statistic = (np.square(seen - expected) / (expected + doubt + 1e-9))[is_full].sum()
    return (statistic - is_full.sum()) / np.sqrt(2 * is_full.sum())


@pytest.mark.parametrize(
    ("sampler", "pdf"),
    [
        ("sample_cap(u.xy, -0.3)", "cap_pdf(-0.3) * f32(given.z > -0.3)"),
        ("sample_visible_normal(0.5, wo, u.xy)", "visible_normal_pdf(0.5, wo, given) * is_above"),
        # Nine tenths of GGX's microfacets have a slope of less than three alphas: sin² is 9/13.
        (
            "sample_truncated_ggx(vec2f(0.5), u.xy)",
            "ggx_distribution(0.5, given.z, sin2) * given.z / 0.9 * f32(sin2 < 0.6923) * is_above",
        ),
    ],
    ids=["cap", "visible normal", "truncated GGX"],
)
def test_a_warp_follows_its_pdf(sampler, pdf):
    body = f"""
        let wo = vec3f(0.8, 0.0, 0.6);
        let sin2 = dot(given.xy, given.xy);
        let is_above = f32(given.z > 0.0);
        drawn = {sampler};
        claimed = 1.0;
        pdf = {pdf};
    """
    assert misfit(*run(ef.Scene(ef.Object(ef.Sphere()), background=1), body)) < 4


TILT = (0.3, 0.2, 0.9)
BSDF = """
    var s: Surface;
    s.front = %s;
    s.normal = vec3f(0.0, 0.0, 1.0);
    s.view = vec3f(%f, %f, %f);
    s.dx = Differentials(vec3f(1.0, 0.0, 0.0), vec3f(0.0), vec2f(1.0, 0.0));
    s.dy = Differentials(vec3f(0.0, 1.0, 0.0), vec3f(0.0), vec2f(0.0, 1.0));
    let m = material_of(0u, load_instance(0u).material_row, s);
    let frame = specular_frame(m, s.normal);
    let b = bsdf_of(m, s, frame);
    let view = s.view * frame;
    let found = sample_bsdf(b, view, u);
    drawn = found.direction;
    claimed = found.pdf * f32(max_component(found.value) > 0.0);
    pdf = evaluate_bsdf(b, view, given).pdf;
"""


def scattering(material, degrees, front="true"):
    angle = np.radians(degrees)
    scene = ef.Scene(ef.Object(ef.Sphere(), material), background=1)
    return run(scene, BSDF % (front, 0.8 * np.sin(angle), 0.6 * np.sin(angle), np.cos(angle)))


@pytest.mark.parametrize(
    ("material", "degrees", "front"),
    [
        (ef.Diffuse(), 30, "true"),
        (ef.Pbr(0.8, 1, 0.5), 20, "true"),
        (ef.Pbr(0.8, 1, 0.8), 80, "true"),
        (ef.Pbr((0.8, 0.1, 0.1), 0, 0.4), 60, "true"),
        (ef.Phong(0.3, 0.9, 8, 0.3), 45, "true"),
        (ef.Glass(roughness=0.7), 50, "true"),
        (ef.Glass(roughness=0.6), 35, "false"),
        (ef.Pbr(0.1, 0, 0.5, ior=2.4, specular=(1, 0.5, 0.2)), 60, "true"),
        (
            ef.Pbr(0.02, 0, 0.9, clearcoat=1, clearcoat_roughness=0.4, clearcoat_normal_map=TILT),
            60,
            "true",
        ),
        (ef.Pbr(0.1, 0, 0.6, sheen=1, sheen_roughness=0.4), 75, "true"),
        (ef.Pbr(0.1, 0, 0.5, iridescence=1, iridescence_ior=2), 40, "true"),
        (ef.Pbr(0.9, 1, 0.4, anisotropy=0.8, anisotropy_rotation=20), 50, "true"),
        (ef.Pbr(0.9, 0.2, 0.6, transmission=0.8), 55, "true"),
        (ef.Pbr(0.9, 0.2, 0.8, transmission=0.8, thickness=1), 50, "true"),
        (ef.Pbr(0.9, 0.2, 0.6, transmission=0.8, thickness=1), 35, "false"),
    ],
)
def test_a_material_scatters_by_its_pdf(material, degrees, front):
    assert misfit(*scattering(material, degrees, front)) < 4


def test_the_test_sees_a_wrong_pdf():
    drawn, claimed, _ = scattering(ef.Pbr(0.8, 1, 0.5), 20)
    assert misfit(drawn, claimed, scattering(ef.Pbr(0.8, 1, 0.51), 20)[2]) > 8


def test_the_sky_is_sampled_by_its_pdf():
    panorama = np.random.default_rng(0).uniform(0, 1, (9, 20, 3)) ** 6
    body = """
        let found = sample_sky(load_source_block(OWN_BLOCK), u.xy);
        drawn = found.direction;
        claimed = found.pdf / sky_hit_pdf(drawn);
        pdf = sky_hit_pdf(given);
    """
    for sky in (ef.Environment(panorama, rotation=40), lambda d: maths.exp(2 * d)):
        drawn, ratios, pdf = run(ef.Scene(background=sky), body)
        assert np.median(ratios) == approx(1, rel=1e-4)
        assert misfit(drawn, ratios, pdf) < 4


EMITTER = """
    let emitter = load_emitter(OWN_BLOCK, 0u);
    let found = sample_emitter(emitter, vec3f(0.0), u.xy);
    drawn = found.direction;
    claimed = found.pdf;
    let start = vec4f(0.0, 0.0, 0.0, 1.0) * emitter.mesh_from_render;
    let heading = vec4f(given, 0.0) * emitter.mesh_from_render;
    let is_sheet = emitter.face_count > 0u;
    let t = select(1.0, -start.z / heading.z, is_sheet);
    let on_sheet = t > 0.0 && all(abs(start + t * heading).xy < vec2f(0.5));
    let radius = select(1.0, sqrt(3.0), !emitter.is_plain);  // a field is sampled as a ball
    let in_cone = 1.0 - dot(unit(heading), unit(-start)) < cone_depth(start, radius);
    let normal = select(-unit(heading), vec3f(0.0, 0.0, 1.0), is_sheet);
    let is_met = select(in_cone, on_sheet, is_sheet);
    pdf = select(0.0, emitter_pdf(emitter, vec3f(0.0), given, t, normal), is_met);
"""


@pytest.mark.parametrize("shape", [ef.Rectangle(2), ef.Sphere(0.9), sdf.sphere(0.5)])
def test_an_emitter_is_sampled_by_its_pdf(shape):
    place = {"position": (0.5, 0.2, -1.4), "rotation": (15, -20, 30), "scale": (1.5, 0.8, 1)}
    assert misfit(*run(ef.Scene(ef.Object(shape, ef.Emissive(), **place)), EMITTER)) < 4


def test_the_tree_of_lights_picks_each_by_its_probability():
    places = np.random.default_rng(0).uniform(-3, 3, (21, 3))
    balls = [
        ef.Object(ef.Sphere(0.1), ef.Emissive(1, n + 1), position=p) for n, p in enumerate(places)
    ]
    body = """
        let tree = load_source_block(OWN_BLOCK).emitter_tree;
        drawn.x = f32(sample_light_tree(tree, vec3f(1.0), u.x).leaf);
        pdf = light_tree_pmf(tree, vec3f(1.0), id.x & 31u);
    """
    drawn, _, pmfs = run(ef.Scene(balls), body)
    seen, expected = np.bincount(drawn[:, 0].astype(int), minlength=32), COUNT * pmfs[:32]
    assert (expected > 0).sum() == 21 and not seen[expected == 0].any()
    assert (np.square(seen - expected)[:21] / expected[:21]).sum() < 52  # exceeded once in 10,000
