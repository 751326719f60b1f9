"""A scene's baked light for shaders: what `baked_light.wgsl` and `lightmap.wgsl` need."""

import numpy as np

from enfilade.extract.baked_light import Grid
from enfilade.extract.render_scene import RenderScene
from enfilade.gpu.descriptors import Buffer, Resource, Texture, View
from enfilade.gpu.shaders import constants, wgsl
from enfilade.shading.rows import texture_of


def baked_light_code(scene: RenderScene) -> str:
    """`baked_irradiance`, which for a scene that has no baked light is its ambient light."""
    if scene.baked_light is None:
        return wgsl("shading/no_baked_light") + constants(HAS_BAKED_LIGHT=False)
    return wgsl("shading/baked_light") + baked_light_constants(scene)


def baked_light_constants(scene: RenderScene) -> str:
    assert scene.baked_light
    return constants(
        HAS_BAKED_LIGHT=True,
        BAKED_LAYERS=len(scene.baked_light().layer_weights),
        OCCLUDER_COUNT=len(scene.moving_balls),
        OCCLUDER_SLOTS=max(len(scene.moving_balls), 1),
    )


def baked_light_bindings(scene: RenderScene) -> dict[str, Resource]:
    if scene.baked_light is None:
        return {}
    light = scene.baked_light()
    bindings = {"baked_rows": texture_of(light.rows), "baked_grid": grid_buffer(light.grid)}
    if (image := light.lightmap) is not None:
        size, usage = (image.shape[1], image.shape[0], 1), "TEXTURE_BINDING|COPY_DST"
        bindings["lightmap"] = View(Texture("rgba16float", usage, size, data=(image,)))
    return bindings


def grid_buffer(grid: Grid) -> Resource:
    return Buffer.of(np.array([*grid.center, grid.cell, *grid.half_core, 0], np.float32), "UNIFORM")
