"""A scene's baked light for shaders: the code and the bindings of `wgsl/baked_light.wgsl`."""

import numpy as np

from enfilade.extract.baked_light import Grid
from enfilade.extract.render_scene import RenderScene
from enfilade.gpu.descriptors import Buffer, Resource
from enfilade.gpu.shaders import constants, wgsl
from enfilade.shading.rows import texture_of


def baked_light_code(scene: RenderScene) -> str:
    """`baked_irradiance`, which for a scene that has no baked light is its ambient light."""
    if scene.baked_light is None:
        return wgsl("shading/no_baked_light") + constants(HAS_BAKED_LIGHT=False)
    layers = len(scene.baked_light().layer_weights)
    return wgsl("shading/baked_light") + constants(HAS_BAKED_LIGHT=True, BAKED_LAYERS=layers)


def baked_light_bindings(scene: RenderScene) -> dict[str, Resource]:
    if scene.baked_light is None:
        return {}
    light = scene.baked_light()
    return {"baked_rows": texture_of(light.rows), "baked_grid": grid_buffer(light.grid)}


def grid_buffer(grid: Grid) -> Buffer:
    return Buffer.of(np.array([*grid.center, grid.cell, *grid.half_core, 0], np.float32), "UNIFORM")
