"""Shaders as machine code, against NumPy and against the same shaders on the adapter."""

import threading

import numpy as np
import pytest
from pytest import approx

import enfilade as ef
from enfilade import disk_cache, maths, museum, sdf
from enfilade.cpu import jit
from enfilade.cpu.runner import CpuRunner
from enfilade.cpu.threads import parallel_for
from enfilade.gpu.descriptors import Buffer, ComputePipeline, Dispatch
from enfilade.gpu.runner import Runner
from enfilade.gpu.shaders import COMMON, generated, shader, wgsl
from tests.support import random_wgsl

MAIN = """
@group(0) @binding(0) var<storage, read_write> rows: array<vec4f>;
@compute @workgroup_size(64)
fn main(@builtin(global_invocation_id) id: vec3u) {
    if id.x < arrayLength(&rows) {
        let x = rows[id.x];
        rows[id.x] = %s;
    }
}
"""
RANDOM = np.random.default_rng(0).uniform(-1, 1, (4000, 4)).astype(np.float32)


def on_cpu(expression, inputs, functions="", runner=CpuRunner, is_vectorised=False):
    """An expression of the vec4 `x`, for each row of the inputs."""
    rows = np.pad(inputs, ((0, 0), (0, 4 - inputs.shape[1]))).astype(np.float32)
    buffer, runner = Buffer.of(rows, "STORAGE|COPY_SRC"), runner()
    code = shader(wgsl(*COMMON), functions, generated(MAIN % expression))
    pipeline = ComputePipeline(code, is_vectorised)
    runner.run([Dispatch(pipeline, (code.bind(rows=buffer),), -(-len(rows) // 64))])
    return runner.read(buffer, np.float32, rows.nbytes // 4).reshape(-1, 4)


def test_sines_and_arctangents_are_as_good_as_float32():
    angles = (100 * RANDOM).astype(float)
    assert on_cpu("sin(x)", angles) == approx(np.sin(angles), abs=4e-7)
    assert on_cpu("cos(x)", angles) == approx(np.cos(angles), abs=4e-7)
    assert on_cpu("atan2(x, x.yzwx)", angles) == approx(
        np.arctan2(angles, np.roll(angles, -1, 1)), abs=5e-7
    )
    assert np.abs(on_cpu("sin(x)", 1e30 * RANDOM)).max() <= 1.000001


@pytest.mark.parametrize(
    "body",
    [
        "return vec4f(vec4i(x * 9.0) / vec4i(2, -3, 4, 5) % 3) - vec4f(vec4u(x * 9.0));",
        "let n = u32(x.x * 99.0); return vec4f(vec4u(1u << n, 7u / (n & 1u), ~n >> 9u, n - 1u));",
        "var m = mat2x2f(x.x, x.y, x.z, x.w); m = transpose(m) * m; return vec4f(x.xy * m, m[1]);",
        "var v = x; for (var i = 0; ; i++) { if v.x > 3 || i > 5 { break; } v.x += 1; } return v;",
        "var v = x; let p = &v; if x.x > 0 && length(x) > 1 { (*p).z = 2; return v; } return -v;",
        "var v = x; v[1] = 3; v.b += 1; if x.x > 0 { return v; } else { return 7 * v; }",
        "var a = array<vec3f, 2>(vec3f(1, 2, 3), vec3f(4)); return vec4f(a[u32(x.x + 1)], 0);",
        "let m = mat2x2f(x.xy, x.zw); return vec4f(m[u32(x.x + 1)], x.xy);",
        "var v = x; for (var i = 0; i < 9; i++) { if v.x > 1 { i += 2; } v.x += 0.4; } return v;",
        "var v = x; for (var i = 0; i < 9; i++) { v *= 2; if v.x > 2 { return v; } } return x;",
        "var v = x; while v.y < 4 { v.y += 1; if v.x < 0 { continue; } v.z *= 2; } return v;",
        "var a: array<vec4f, 40>; a[u32(9 * x.x + 9)] = x; a[3] += 1; return a[u32(x.y + 3)];",
        "var k = 1.0; var v = x; while v.x < 1 { v += k; k = 0.25; } return v * k;",
        "return tanh(x) + sinh(x) * cosh(x) + trunc(9.0 * x) + sign(x);",
        "let m = mat2x2f(x.xy, x.zw); var v = x; let p = &v; p.x = (m + m - m * m)[1].y; return v;",
        "let a = -2.0; return vec4f(f32(u32(a)), f32(-1 >> u32(x.x + 1)), 7 / 2, 7.5 % 2);",
        "return vec4f(refract(normalize(x.xyz), vec3f(0, 1, 0), 1.3), smoothstep(-0.5, 0.5, x.w));",
    ],
)
def test_the_language_means_what_it_does_on_the_adapter(body):
    own = generated(f"fn own(x: vec4f) -> vec4f {{ {body} }}")
    ours, theirs = (on_cpu("own(x)", RANDOM, own, runner) for runner in (CpuRunner, Runner))
    assert ours == approx(theirs, rel=1e-5, abs=1e-4)
    assert on_cpu("own(x)", RANDOM, own, is_vectorised=True) == approx(theirs, rel=1e-5, abs=1e-4)


def test_a_loops_test_may_move_its_counter_in_some_threads_only():
    own = generated("""
        fn skip(i: ptr<function, i32>, x: f32) -> bool { *i += i32(x > 0); return *i < 6; }
        fn turns(x: f32) -> f32 {
            var count = 0.0;
            for (var i = 0; skip(&i, x); i++) { count += 1; }
            return count;
        }""")
    found = on_cpu("vec4f(turns(x.x))", RANDOM, own, is_vectorised=True)
    assert (found[:, 0] == np.where(RANDOM[:, 0] > 0, 3, 6)).all()


@pytest.mark.parametrize("is_vectorised", [False, True])
def test_no_index_reaches_outside_a_buffer(is_vectorised):
    found = on_cpu("rows[4000000000u - id.x]", RANDOM[:9], is_vectorised=is_vectorised)
    assert (found == RANDOM[8]).all()


@pytest.mark.parametrize(
    ("name", "renderer"), [("path-tracing", "path"), ("portal-light", "path"), ("hoth", "whitted")]
)
@pytest.mark.slow
def test_a_large_job_is_shaded_in_gangs_to_the_same_picture(name, renderer, monkeypatch):
    def picture():
        return ef.render(museum.scene(name), (64, 36), samples=4, renderer=renderer)

    one_by_one, asked, kernel = picture(), [], jit.kernel
    monkeypatch.setattr(f"enfilade.trace.{renderer}.LARGE_JOB", 0)
    monkeypatch.setattr(jit, "kernel", lambda *given: asked.append(given[2]) or kernel(*given))
    assert ef.compare(picture(), one_by_one).error < 0.05
    assert any(asked)


@pytest.mark.parametrize(
    ("name", "options"),
    [
        ("seashells", {"renderer": "whitted"}),
        ("gallery", {"renderer": "whitted"}),
        ("hoth", {"renderer": "whitted"}),
        ("portals", {"renderer": "whitted", "show": "normal"}),
        ("cornell", {"renderer": "path"}),
        ("portal-light", {"renderer": "path"}),
        ("prism", {"renderer": "scatter"}),
        ("reflection-2d", {"renderer": "scatter"}),
    ],
)
@pytest.mark.slow
def test_a_scene_is_traced_alike_on_the_processor_and_the_adapter(name, options, monkeypatch):
    pictures = []
    for place in ("cpu", "gpu"):
        monkeypatch.setenv("ENFILADE_TRAVERSAL", place)
        pictures.append(ef.render(museum.scene(name), (64, 36), samples=4, **options).pixels)
    assert pictures[0].std() > 10
    assert np.abs(pictures[0].astype(int) - pictures[1]).mean() < 0.5


def test_a_damaged_or_unwritable_cache_costs_only_time(tmp_path, monkeypatch):
    monkeypatch.setattr(disk_cache, "user_cache_path", lambda _: tmp_path / "cache")

    def doubles():
        jit.kernel.cache_clear()
        return (on_cpu("x + x", RANDOM) == 2 * RANDOM).all()

    assert doubles()
    (kept,) = tmp_path.rglob("*.gz")
    whole = kept.read_bytes()
    for damaged in (b"", whole[:50], whole[:80] + bytes(20) + whole[100:]):
        kept.write_bytes(damaged)
        assert doubles() and len(kept.read_bytes()) == len(whole)
    monkeypatch.setattr(disk_cache, "user_cache_path", lambda _: kept)
    assert doubles()


def test_threads_do_each_part_once_and_pass_on_an_error():
    done, lock = np.zeros(10_000, int), threading.Lock()

    def work(thread, part):
        with lock:
            done[part] += 1

    parallel_for(len(done), 300, 5, work)
    assert (done == 1).all()
    with pytest.raises(ZeroDivisionError):
        parallel_for(len(done), 300, 5, lambda thread, part: 1 / (part.start - 900))


def test_a_ray_that_starts_inside_a_thin_sheet_comes_to_an_end():
    def sheets(p):
        return maths.dot(maths.sin(40 * p), maths.cos(40 * p.yzx)) ** 3 + 0.01

    scene = ef.Scene(ef.Object(sdf.field(sheets, bounds=((-1, -1, -1), (1, 1, 1)))))
    assert np.isfinite(ef.render(scene, (8, 8), renderer="path", samples=256).linear).all()


@pytest.mark.parametrize("seed", range(24))
def test_a_random_program_means_what_it_does_on_the_adapter(seed):
    own = generated(random_wgsl.PRELUDE, random_wgsl.Writer(seed).function("own"))
    bits = np.random.default_rng(seed).integers(0, 2**32, (256, 4), np.uint32)
    bits[::2] >>= np.uint32(29)  # small numbers meet more of the edge cases
    halves = [(bits >> shift & 0xFFFF).astype(np.float32) for shift in (0, 16)]
    given = "vec4u(x) | (vec4u(rows[id.x + 256u]) << vec4u(16u))"
    for shift in (0, 16):  # half of the result at a time, which a float holds exactly
        call = f"select(x, vec4f((own({given}) >> vec4u({shift}u)) & vec4u(65535u)), id.x < 256u)"
        ours, theirs = (on_cpu(call, np.vstack(halves), own, each) for each in (CpuRunner, Runner))
        assert (ours == theirs).all()
        assert (on_cpu(call, np.vstack(halves), own, is_vectorised=True) == theirs).all()


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("switch 1 { default { } }", "switch 1"),
        ("loop { continuing { break if true; } }", "continuing"),
        ("let a = vec3(1, 2, 3);", "`vec3`"),
        ("if x.x > 0 { let a = modf(x.x); }", "`modf`"),
        ("let a = firstLeadingBit(i32(x.x));", "with a sign"),
        ("let a = determinant(mat2x2f(x.xy, x.zw));", "of this size"),
        ("} var<workgroup> a: f32; fn b() {", "`a`"),
        ("let a = x.xyz.w;", "`.w` of a vector of 3"),
        ("if x > vec4f(0) { }", "not one bool"),
        ("let a = missing(x);", "`missing`, which is not declared"),
        ("other(x, x);", "do not fit"),
        ("} fn own() {", "a second `own`"),
        ("} struct A { @size(16) a: f32 } fn b() {", "@size"),
    ],
)
def test_what_is_outside_the_subset_is_refused_by_its_line(text, words):
    own = generated(
        "fn own(x: vec4f) -> vec4f { other(x); return x; }", "fn other(x: vec4f) {", text, "}"
    )
    with pytest.raises(ef.DeviceError, match=f"^generated code:3: .*{words}"):
        on_cpu("own(x)", RANDOM[:1], own)


def test_a_buffer_that_is_shorter_than_one_element_is_refused():
    code = shader(generated((MAIN % "x").replace("array<vec4f>", "array<array<vec4f, 9>>")))
    short = Buffer.of(np.zeros(4, np.float32), "STORAGE")
    for runner in (CpuRunner(), Runner()):
        with pytest.raises(ef.DeviceError):
            runner.run([Dispatch(ComputePipeline(code), (code.bind(rows=short),), 1)])


def test_a_variable_is_zero_each_time_that_it_is_declared():
    body = "var a: array<vec4f, 40>; var b: f32; a[39] += x; b += 1.0; sum += a[39] * b;"
    own = f"fn own(x: vec4f) -> vec4f {{ var sum: vec4f; for (var n = 0; n < 2; n++) {{ {body} }}"
    assert (on_cpu("own(x)", RANDOM, generated(own, "return sum; }")) == 2 * RANDOM).all()
