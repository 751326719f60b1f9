"""The denoiser: image passes that take the grain out of a path-traced picture.

It follows SVGF (Schied et al., 2017), without its use of earlier frames. Light is divided by the
albedo, so that textures are not blurred, and smoothed by an à-trous wavelet filter (Dammertz et
al., 2010): a few taps, spread ever wider. A tap counts for little across an edge in the normals or
the depth, or across a step in the light that is larger than its noise. As samples are added that
noise goes to zero, and so the picture goes to the plain one.

Direct light has sharp shadows and little noise, and indirect light the opposite. So each is
filtered by itself; and so is the alpha of a caught shadow, if the background is transparent.
"""

from collections.abc import Iterator

from enfilade.gpu.shaders import constants, wgsl
from enfilade.post.passes import ImagePass

# The guides that it reads. Each is a sum over the pixel's samples.
FEATURES = (
    "direct",  # light, and its squared brightness
    "indirect",
    "shadow",  # a caught shadow's alpha, its square, and 1, which counts the samples
    "albedo",  # and 1, for each sample that has features
    "geometry",  # the normal, and the logarithm of the depth
)
# For each signal: how many variances of difference still pass for noise, and the taps' spacings.
# They gave the least error, with the fewest blotches, on four scenes of 16 samples.
# Narrow taps come last too, or a firefly would be left as a lattice of dots.
_SIGNALS = {
    "direct": (4.0, (1, 1, 2, 2, 4, 8, 1, 2, 1)),
    "indirect": (10.0, (1, 2, 1, 4, 8, 4, 16, 2, 1)),
    "shadow": (4.0, (1, 1, 2, 2, 4)),
}


def denoiser(*, has_alpha: bool) -> list[ImagePass]:
    code = wgsl("post/denoise_surface")
    passes = [
        ImagePass(code + constants(IS_ALBEDO=False), {}, ("albedo", "geometry"), "surface"),
        ImagePass(code + constants(IS_ALBEDO=True), {}, ("albedo", "geometry"), "reflectance", 1),
    ]
    for signal in _SIGNALS:
        if has_alpha or signal != "shadow":
            passes += _filtered(signal)
    return passes


def _filtered(signal: str) -> Iterator[ImagePass]:
    tolerance, spacings = _SIGNALS[signal]
    switches = constants(IS_ALPHA=signal == "shadow")
    sums = wgsl("post/denoise_signal").replace("SIGNAL", signal) + switches
    reads = tuple(dict.fromkeys((signal, "shadow", "reflectance")))

    first = sums + wgsl("post/demodulate") + constants(TOLERANCE=tolerance)
    yield ImagePass(first, {}, reads, "signal", radius=1)
    for spacing in spacings:
        code = wgsl("post/a_trous") + switches + constants(SPACING=float(spacing))
        yield ImagePass(code, {}, ("signal", "reflectance", "surface"), "signal", spacing)
    yield ImagePass(sums + wgsl("post/remodulate"), {}, (*reads, "signal", "color"))
