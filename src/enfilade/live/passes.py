"""The textures that hold shadow maps, probes and drawn images, and the passes that finish them.

Those are full-screen passes: they find a soft shadow's edges, prefilter a probe for rough surfaces,
and make mipmaps. Each function gives commands, which `compiler.py` adds to the render graph.
"""

from collections.abc import Iterator, Sequence
from dataclasses import replace

from enfilade.gpu.descriptors import Bundle, Draw, RenderPass, Resource, Sampler, Texture, View
from enfilade.gpu.shaders import constants, wgsl
from enfilade.live.reflections import ReflectionProbe
from enfilade.live.render_graph import RenderGraph
from enfilade.live.shadows import Shadows
from enfilade.live.targets import DRAWN_AND_READ, LIGHT_FORMAT, SHADOW_FORMAT
from enfilade.post.draws import full_screen_pass
from enfilade.shading.images import shrunk
from enfilade.shading.lights import Lamp

_LINEAR = {"mag_filter": "linear", "min_filter": "linear"}
_COMPARING = Sampler(_LINEAR | {"compare": "less-equal"})
SMOOTH = Sampler(_LINEAR | {"mipmap_filter": "linear"})


def _image(size: int, layers: int = 1, mips: int = 1) -> Texture:
    return Texture(LIGHT_FORMAT, DRAWN_AND_READ, (size, size, layers), mips)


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
            size = constants(EDGE_CELLS=self._cells)
            find, spread = wgsl("live/find_edges") + size, wgsl("live/spread_edges") + size
            across, down = spread + constants(IS_ACROSS=True), spread + constants(IS_ACROSS=False)
            found, in_rows = (graph.transient(LIGHT_FORMAT, self._cells) for _ in range(2))
            yield full_screen_pass(find, found, view=view, **self.bindings)
            yield full_screen_pass(across, in_rows, view=view, cells=found)
            yield full_screen_pass(down, View(self._edges, layer=layer), view=view, cells=in_rows)


def probe_cube(probe: ReflectionProbe) -> Texture:
    return _image(probe.size, layers=6, mips=probe.size.bit_length() - 2)  # down to 4×4


def prefilter(
    probe: ReflectionProbe, cube: Texture, faces: Sequence[Resource]
) -> Iterator[RenderPass]:
    """Each mip level is a blurred copy of the one before, for ever rougher surfaces."""
    for mip in range(1, cube.mips):
        # The small levels are blurred the most, and can afford the most taps.
        taps = probe.taps * (3 if probe.taps > 3 and probe.size >> mip <= 32 else 1)
        blur = wgsl("live/blur_probe") + constants(TAPS=taps, PROBE_SIDE=float(probe.size))
        sharper = View(cube, "cube", mip=mip - 1)
        for face, view in enumerate(faces):
            target = View(cube, layer=face, mip=mip)
            yield full_screen_pass(blur, target, view=view, sharper=sharper, smooth_sampler=SMOOTH)


def shrunk_panorama(panorama: View, side: int) -> View:
    """One whose texels are no finer than a probe's, which could otherwise miss a small sun."""
    (texels,), size = panorama.texture.data, (3 * side, 3 * side // 2)
    if texels.shape[1] <= 4 * side:
        return panorama
    return View(replace(panorama.texture, size=(*size, 1), data=(shrunk(texels, size),)))


def blit(source: View, target: View) -> RenderPass:
    return full_screen_pass(wgsl("live/blit"), target, source=source, smooth_sampler=SMOOTH)


def drawn_image(size: Sequence[int]) -> View:
    mips = max(min(size).bit_length() - 3, 1)  # down to about 8 texels a side
    return View(Texture(LIGHT_FORMAT, DRAWN_AND_READ, (size[0], size[1], 1), mips))


def downsample(image: Texture) -> Iterator[RenderPass]:
    """Passes that make each of a texture's mipmaps from the one before."""
    for mip in range(1, image.mips):
        yield blit(View(image, mip=mip - 1), View(image, mip=mip))
