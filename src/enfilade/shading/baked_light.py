"""A scene's baked light as shaders take it: the code and the binding of `wgsl/baked_light.wgsl`."""

from enfilade.extract.render_scene import RenderScene
from enfilade.gpu.descriptors import Resource
from enfilade.gpu.shaders import constants, wgsl
from enfilade.shading.rows import texture_of


def baked_light_code(scene: RenderScene) -> str:
    """`baked_irradiance`, which for a scene that has no baked light is its ambient light."""
    if scene.baked_light is None:
        return wgsl("shading/no_baked_light") + constants(HAS_BAKED_LIGHT=False)
    layers = len(scene.baked_light().layer_weights)
    return wgsl("shading/baked_light") + constants(HAS_BAKED_LIGHT=True, BAKED_LAYERS=layers)


def baked_light_bindings(scene: RenderScene) -> dict[str, Resource]:
    return {"baked_rows": texture_of(scene.baked_light().rows)} if scene.baked_light else {}
