"""The textures that hold shadow maps, probes and drawn images, and the passes that finish them.

Those are full-screen passes: they find a soft shadow's edges, prefilter a probe for rough surfaces,
and make mipmaps. Each function gives commands, which `compiler.py` adds to the render graph.
"""

from collections.abc import Iterator, Sequence

from enfilade.gpu.descriptors import (
    Bundle,
    Draw,
    RenderPass,
    RenderPipeline,
    Resource,
    Sampler,
    Texture,
    View,
)
from enfilade.gpu.shaders import COMMON, constants, shader, wgsl
from enfilade.live.reflections import ReflectionProbe
from enfilade.live.render_graph import RenderGraph
from enfilade.live.shadows import Shadows
from enfilade.live.targets import DRAWN_AND_READ, LIGHT_FORMAT, SHADOW_FORMAT
from enfilade.shading.images import Drawn
from enfilade.shading.lights import Lamp

_LINEAR = {"mag_filter": "linear", "min_filter": "linear"}
_COMPARING = Sampler(_LINEAR | {"compare": "less-equal"})
SMOOTH = Sampler(_LINEAR | {"mipmap_filter": "linear"})


def _image(size: int, layers: int = 1, mips: int = 1) -> Texture:
    return Texture(LIGHT_FORMAT, DRAWN_AND_READ, (size, size, layers), mips)


def _screen_pass(code: str, target: View, **resources: Resource) -> RenderPass:
    """Run a fragment shader at every texel of the target."""
    compiled = shader(wgsl(*COMMON, "live/view", "post/full_screen"), code)
    groups = tuple(compiled.bind(group, **resources) for group in range(2))
    return RenderPass((Draw(RenderPipeline(compiled, [{"format": LIGHT_FORMAT}]), groups),), target)


class ShadowPasses:
    def __init__(self, shadows: Shadows, lamps: Sequence[Lamp]) -> None:
        # Mesa's OpenGL driver reads zeros from an array of one layer, or of a multiple of six.
        spare = 1 if shadows.layers % 6 == 0 else 0
        layers = max(shadows.layers + spare, 2)
        size = shadows.size if shadows.layers else 1
        self._maps = Texture(SHADOW_FORMAT, DRAWN_AND_READ, (size, size, layers))
        self._cells = cells = shadows.edge_cells
        self._edges = _image(cells if any(lamp.is_soft for lamp in lamps) else 1, layers)
        self.bindings: dict[str, Resource] = {
            "shadow_maps": View(self._maps, "2d-array"),
            "shadow_sampler": _COMPARING,
            "outline_sampler": _COMPARING,
            "shadow_edges": View(self._edges, "2d-array"),
            "edge_sampler": SMOOTH,
        }

    def of(
        self, graph: RenderGraph, layer: int, view: Resource, draws: Sequence[Draw], is_soft: bool
    ) -> Iterator[RenderPass]:
        yield RenderPass((Bundle(tuple(draws)),), depth=View(self._maps, layer=layer))
        if is_soft:
            find = wgsl("live/find_edges") + constants(EDGE_CELLS=self._cells)
            across, down = (
                wgsl("live/spread_edges") + constants(EDGE_CELLS=self._cells, IS_ACROSS=is_across)
                for is_across in (True, False)
            )
            found, spread = (graph.transient(LIGHT_FORMAT, self._cells) for _ in range(2))
            depths = self.bindings["shadow_maps"]
            yield _screen_pass(find, found, view=view, shadow_depths=depths)
            yield _screen_pass(across, spread, view=view, cells=found)
            yield _screen_pass(down, View(self._edges, layer=layer), view=view, cells=spread)


class ProbePasses:
    def __init__(self, probe: ReflectionProbe, faces: Sequence[Resource]) -> None:
        self._faces = faces
        self._taps = 12 if probe.serves_rough else 3
        self._cube = _image(probe.size, layers=6, mips=probe.size.bit_length() - 2)  # down to 4×4
        self.bindings: dict[str, Resource] = {
            "probe_image": View(self._cube, "cube"),
            "probe": faces[0],
        }

    def copy_face(self, face: int, image: View) -> RenderPass:
        """A face is not drawn in place, as Mesa's Vulkan driver resolves only into layer 0."""
        return blit(image, View(self._cube, layer=face, mip=0))

    def prefilter(self) -> Iterator[RenderPass]:
        """Each mip level is a blurred copy of the one before, for ever rougher surfaces."""
        blur = wgsl("live/blur_probe") + constants(TAPS=self._taps)
        for mip in range(1, self._cube.mips):
            sources: dict[str, Resource] = {
                "sharper": View(self._cube, "cube", mip=mip - 1),
                "smooth_sampler": SMOOTH,
            }
            for face, view in enumerate(self._faces):
                target = View(self._cube, layer=face, mip=mip)
                yield _screen_pass(blur, target, view=view, **sources)


def blit(source: View, target: View) -> RenderPass:
    code = shader(wgsl("post/full_screen", "live/blit"))
    pipeline = RenderPipeline(code, [{"format": LIGHT_FORMAT}])
    return RenderPass((Draw(pipeline, (code.bind(source=source),)),), target)


def drawn_image(drawn: Drawn) -> View:
    mips = max(min(drawn.size).bit_length() - 3, 1)  # down to about 8 texels a side
    return View(Texture(LIGHT_FORMAT, DRAWN_AND_READ, (*drawn.size, 1), mips))


def downsample(image: Texture) -> Iterator[RenderPass]:
    """Passes that make each of a texture's mipmaps from the one before."""
    code = shader(wgsl("post/full_screen", "live/downsample"))
    pipeline = RenderPipeline(code, [{"format": LIGHT_FORMAT}])
    for mip in range(1, image.mips):
        group = code.bind(larger=View(image, mip=mip - 1), smooth_sampler=SMOOTH)
        yield RenderPass((Draw(pipeline, (group,)),), View(image, mip=mip))
