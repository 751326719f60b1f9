"""The user's screen effect as an image pass: an expression that gives each pixel a new colour."""

from enfilade.gpu.shaders import wgsl
from enfilade.post.passes import ImagePass, Look


def screen_effect(scene: Look) -> list[ImagePass]:
    if scene.effect is None:
        return []
    return [ImagePass(wgsl("post/effect"), {"effect": scene.effect}, ("color", "direction"))]
