"""The last passes of a frame, for callers that do not use `post` themselves."""

from types import SimpleNamespace

from enfilade.gpu.descriptors import RenderPass, View
from enfilade.post.display import OVERLAY, display_transform
from enfilade.post.draws import draw_passes
from enfilade.shading.inputs import Inputs


def displaying(picture: View, display: str, target: View) -> RenderPass:
    passes = display_transform(SimpleNamespace(display=display))
    return draw_passes(passes, Inputs.of(()), target, color=picture)[0]


def presentation(displayed: View, overlay: View, target: View) -> RenderPass:
    return draw_passes([OVERLAY], Inputs.of(()), target, color=displayed, overlay=overlay)[0]
