"""Every shader as Metal and Direct3D get it, translated by naga as wgpu does."""

import json
import re
import shutil
import subprocess
from pathlib import Path

import numpy as np
import pytest

import enfilade as ef
from enfilade import flat, maths, museum, sdf
from enfilade.bake import cache, plan
from enfilade.bake.lit_graph import LitGraph
from enfilade.geometry.kinds import KINDS
from enfilade.gpu import descriptors as d
from enfilade.gpu.dispatching import in_parts
from enfilade.gpu.runner import Runner
from enfilade.live import peeling, stencil_portals
from enfilade.live.targets import RenderTargets
from enfilade.post.chain import Scope
from enfilade.post.display import OVERLAY
from enfilade.post.draws import ScreenChain, draw_passes
from enfilade.shading.inputs import Inputs
from enfilade.web.archive import Archive
from enfilade.web.contents import contents_3d
from tests.animation.test_rigs import creature
from tests.support.gltf_files import load
from tests.support.needs import require

MADE_OF_DATA = [kind for kind in KINDS if kind.has_blas or kind.is_implicit]
ROOT = Path(__file__).parents[2]
GRADIENT = re.compile(r"\b(dd[xy](_fine|_coarse)?|fwidth)\(|\.Sample(Cmp|Bias)?\(")


def translated(shaders):
    require(shutil.which("node") and (ROOT / "node_modules/naga-wasm").is_dir(), "`npm install`")
    command = ["node", ROOT / "tests/gpu/translate.js"]
    done = subprocess.run(command, input=json.dumps(shaders).encode(), capture_output=True)
    assert not done.returncode, done.stderr.decode()
    return json.loads(done.stdout)


def block_at(code, start):
    """From an opening brace to the one that closes it."""
    depth = 0
    for brace in re.compile("[{}]").finditer(code, start):
        depth += 1 if brace[0] == "{" else -1
        if not depth:
            return code[start : brace.end()]


def gradients_in_loops(hlsl):
    """The functions with a loop that takes a derivative, itself or by a call: FXC's error X3511."""
    takers, guilty = set(), []

    def takes_one(code):
        return GRADIENT.search(code) or takers & set(re.findall(r"(\w+)\(", code))

    # HLSL defines each function before its callers.
    for head in re.finditer(r"(?m)^\w\S* (\w+)\(.*\s*\{$", hlsl):
        body = block_at(hlsl, head.end() - 1)
        if takes_one(body):
            takers.add(head[1])
        loops = re.finditer(r"\b(while|for) ?\(.*\{", body)
        if any(takes_one(block_at(body, loop.end() - 1)) for loop in loops):
            guilty.append(head[1])
    return guilty


def odds_and_ends():
    """What the museum lacks: above all, textures that are looked up for each lamp or sample."""
    image = ef.Texture(np.linspace(0, 1, 48).reshape(4, 4, 3))
    materials = [
        ef.Shaded(lambda s, light: light.color * image.sample(s.uv).xyz),
        ef.Diffuse(lambda s: image.sample(s.uv).xyz * maths.floor(4 * s.uv.x)),
        ef.Toon(image),
        ef.Glass(),
        ef.Pbr(transmission=1),
    ]
    return ef.Scene(
        *(ef.Object(ef.Sphere(), each, position=(n, 0, 0)) for n, each in enumerate(materials)),
        ef.Object(ef.Rectangle(), ef.Glass(), position=(0, -2, 0)),
        ef.Object(sdf.sphere(0.4), materials[0], position=(0, 1, 0)),
        *(ef.Object(kind.shape(), ef.Emissive()) for kind in KINDS if kind not in MADE_OF_DATA),
        ef.Object(ef.Points(np.eye(3)), ef.Emissive()),
        ef.Object(ef.Lines(np.eye(3)), ef.Diffuse(image, opacity=0.5)),
        ef.Instances(ef.Object(ef.Box(), ef.Phong(shading="gouraud")), np.eye(3), colors="red"),
        ef.PointLight((0, 3, 2), radius=0.3),
        ef.Portal(ef.Opening(1, position=(0, 2, 0)), ef.Opening(1, position=(2, 2, 0))),
        background=ef.Environment(np.pad(np.full((1, 1, 3), 999.0), ((8, 23), (9, 54), (0, 0)))),
        ambient=0.1,
        effect=lambda pixel: pixel.sample(pixel.normal.xy) / pixel.depth,
        bloom=0.1,
        fog=ef.Fog(1, 9),
    )


def product_shot(folder):
    """A rigged model, glass with every layer and too many textures, and a shadow catcher."""
    images = [ef.Texture(np.full((2, 2, 3), n / 20)) for n in range(12)]
    layers = {"clearcoat": 1, "sheen": 0.5, "iridescence": 1, "anisotropy": 0.5, "thickness": 1}
    glass = ef.Pbr(
        lambda s: sum(i.sample(s.uv).xyz for i in images), 0, 0.3, transmission=1, **layers
    )
    return ef.Scene(
        load(folder, creature().document),
        ef.Object(ef.Torus(), glass),
        ef.Object(ef.Plane(), ef.ShadowCatcher(), position=(0, -2, 0)),
    )


@pytest.fixture(scope="module")
def shaders(tmp_path_factory):
    """Of every pipeline that is described for some scenes. Nothing is compiled or drawn."""
    found = {}

    def noting(describe, complete):
        def noted(self, shader, *rest, **named):
            found[complete(shader).code] = None
            describe(self, shader, *rest, **named)

        return noted

    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("ENFILADE_TRAVERSAL", "gpu")
        patch.setattr(Runner, "run", lambda *_: None)
        for kind, complete in ((d.ComputePipeline, in_parts), (d.RenderPipeline, lambda s: s)):
            patch.setattr(kind, "__init__", noting(kind.__init__, complete))

        for made in (stencil_portals._pipelines, peeling._forgetting, peeling._backdrop_pipeline):
            made.cache_clear()  # or earlier tests would have described them
        product = product_shot(tmp_path_factory.mktemp("model"))
        names = ("teapot", "cornell", "portals", "seashells", "julia", "flatland")
        for scene in (odds_and_ends(), product, *map(museum.scene, names)):
            for renderer in ("live", "whitted", "path"):
                ef.render(
                    scene, (8, 8), renderer=renderer, samples=None if renderer == "live" else 1
                )
        for show in ("wireframe", "bvh"):
            ef.render(odds_and_ends(), (8, 8), show=show)
        ef.raycast(odds_and_ends(), (0, 0, 5), (0, 0, -1))
        for renderer in ("whitted", "path"):
            ef.explain(odds_and_ends(), (4, 4), (8, 8), renderer=renderer, samples=1)
        for scene in (odds_and_ends(), ef.Museum([ef.Room(name="Hall")])):
            contents_3d(LitGraph(scene, 16 / 9, {}), {"time": 0}, Archive())
        folder = tmp_path_factory.mktemp("cache")
        patch.setattr(cache.ON_DISK, "folder", lambda: folder)
        patch.setattr(plan, "CELLS_BESIDE_LIGHTMAP", 200)
        patch.delenv("ENFILADE_BAKE")
        baked = ef.Scene(ef.Object(ef.Box()), background=1, ambient="bounced")
        ef.render(baked, (8, 8), renderer="live")
        ef.render(baked, (8, 8), renderer="whitted", samples=1)
        ef.render(baked, (8, 8), renderer="path", samples=1, denoise=True, transparent=True)
        ef.render(museum.scene("prism"), (8, 8), samples=1)
        disc = flat.Scene(
            flat.Object(sdf.circle(0.2), flat.Emissive(1)), flat.ThinLens(1, 1), flat.Label("a")
        )
        ef.render(disc, (8, 8), renderer="gather", samples=1, distance_buffer=True)
        ef.render(disc, (8, 8), show="normal")
        nested = (flat.Object(sdf.circle(radius), flat.Glass(1.5)) for radius in (0.2, 0.4))
        ef.render(flat.Scene(*nested, ambient=1), (8, 8), renderer="gather", samples=1)
        flat.measure(
            flat.Scene(flat.Object(sdf.circle(0.2)), ambient=1), flat.Detector(), samples=1
        )
        view = RenderTargets.of(1).picture
        ScreenChain.of(disc, view, view, Scope.DISPLAY, Scope.ALIASED)
        ScreenChain.of(ef.Scene(bloom=0.1, exposure=1), view, view)
        draw_passes([OVERLAY], Inputs.of(()), view, color=view, overlay=view)
    return list(found)


@pytest.mark.slow
def test_all_shaders_translate_and_take_no_derivative_in_a_loop(shaders):
    package = Path(ef.__file__).parent
    files = {path.relative_to(package).as_posix() for path in package.rglob("*.wgsl")}
    used = set(re.findall(r"(?m)^//# (\S+)$", "\n".join(shaders)))
    assert files - used == {"cpu/wgsl/standard.wgsl"}, "add a scene that uses these"

    for result in translated(shaders):
        assert "error" not in result, result["error"]
        assert "metal_stdlib" in result["msl"]
        assert not gradients_in_loops(result["hlsl"])


@pytest.mark.parametrize(
    ("call", "guilty"),
    [
        ("dpdx(x)", ["paint"]),
        ("textureSample(image, filtering, vec2f(x)).x", ["paint"]),
        ("textureSampleLevel(image, filtering, vec2f(x), 0.0).x", []),
    ],
)
def test_the_check_finds_a_derivative_that_a_loop_reaches_by_a_call(call, guilty):
    source = f"""
        @group(0) @binding(0) var image: texture_2d<f32>;
        @group(0) @binding(1) var filtering: sampler;
        fn inner(x: f32) -> f32 {{ return {call}; }}
        @fragment fn paint(@builtin(position) at: vec4f) -> @location(0) vec4f {{
            var sum = fwidth(at.x);
            for (var i = 0.0; i < at.y; i += 1.0) {{ sum += inner(sum); }}
            return vec4f(sum);
        }}"""
    right, wrong = translated([source, source.replace("return vec4f", "return vec3f")])
    assert gradients_in_loops(right["hlsl"]) == guilty
    assert "error" in wrong
