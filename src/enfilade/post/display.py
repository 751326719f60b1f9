"""The passes between linear light and a screen: exposure, display transform, FXAA and overlay.

The display transform is tone mapping followed by sRGB encoding. Its curves are the expressions in
`scene.color.DISPLAYS`.
"""

from enfilade import maths
from enfilade.gpu.shaders import wgsl
from enfilade.maths.expression import lift
from enfilade.post.passes import ImagePass, Look
from enfilade.scene.color import DISPLAYS
from enfilade.scene.effects import PIXEL
from enfilade.scene.scene import Scene

OVERLAY = ImagePass(wgsl("post/overlay"), reads=("color", "overlay"))


def exposure(scene: Look) -> list[ImagePass]:
    """Each stop doubles the light. Only a 3D scene has an exposure."""
    stops = lift(scene.exposure if isinstance(scene, Scene) else 0)
    if stops.is_constant and float(stops) == 0:
        return []
    return [ImagePass(wgsl("post/effect"), {"effect": PIXEL.color * 2**stops})]


def display_transform(scene: Look) -> list[ImagePass]:
    encoded = DISPLAYS[scene.display](PIXEL.color)
    return [ImagePass(wgsl("post/display"), {"display": encoded}, format="rgba8unorm")]


def fxaa(_: Look) -> list[ImagePass]:
    return [ImagePass(wgsl("post/fxaa"), radius=2, format="rgba8unorm")]


def tone_mapping(scene: Look) -> ImagePass:
    """The light that a screen gives off when it displays the picture, for a screen in a scene."""
    light = maths.clamp(PIXEL.color)
    if scene.display != "srgb":  # through the display's curve, and back through sRGB's
        level = DISPLAYS[scene.display](PIXEL.color)
        light = maths.where(level <= 0.04045, level / 12.92, ((level + 0.055) / 1.055) ** 2.4)
    return ImagePass(wgsl("post/effect"), {"effect": light})
