"""What a pygfx user would write for a model on a floor, with a shadow, as a 1280×720 PNG.

Its arguments are the model, the picture, and the camera's position, target and field of view.
"""

import sys

import numpy as np
import pygfx as gfx
from PIL import Image
from rendercanvas.offscreen import RenderCanvas

model_file, picture_file, *numbers = sys.argv[1:]
position, target, (fov,) = np.split(np.array(numbers, float), (3, 6))

(model,) = gfx.load_mesh(model_file)
model.material = gfx.MeshPhongMaterial(color="#e7ad81")
low, high = model.get_bounding_box()
size = (high - low).max()
floor = gfx.Mesh(gfx.plane_geometry(20 * size, 20 * size), gfx.MeshPhongMaterial(color="#b5b8bf"))
floor.local.position, floor.local.euler_x = (0, low[1], 0), -np.pi / 2
sun = gfx.DirectionalLight(intensity=3)
sun.local.position = size * np.array([-1, 3, 2])
sun.shadow.camera.width = sun.shadow.camera.height = 4 * size
sun.cast_shadow = model.cast_shadow = model.receive_shadow = floor.receive_shadow = True
scene = gfx.Scene()
scene.add(gfx.Background.from_color("#738090"), gfx.AmbientLight(intensity=0.6), sun, model, floor)

mean_side = np.tan(np.radians(fov / 2)) * (1 + 16 / 9) / 2  # which its field of view is for
camera = gfx.PerspectiveCamera(2 * np.degrees(np.arctan(mean_side)), 16 / 9)
camera.local.position = position
camera.show_pos(target)
canvas = RenderCanvas(size=(1280, 720))
renderer = gfx.WgpuRenderer(canvas)
canvas.request_draw(lambda: renderer.render(scene, camera))
Image.fromarray(np.asarray(canvas.draw())).save(picture_file)
