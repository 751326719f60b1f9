"""A skinned character of 50,000 triangles, at 640×360: `live` against pygfx.

Both load the same GLB file, play its clip, and give each frame as 8-bit pixels, through their
public calls. Both are timed with their own anti-aliasing, and with none.
"""

import itertools
import tempfile
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

import numpy as np
from character_file import write_character
from measure import Result, median_seconds, require_agreement
from numpy.typing import NDArray

import enfilade as ef

SIZE = (640, 360)
EYE, TARGET, SUN, FOV = (2, 1.3, 2.8), (0, 0.9, 0), (1, 2, 3), 34
STEP = 1 / 30
Frame = Callable[[], NDArray[np.uint8]]


def ours(file: Path, **options: Any) -> Frame:
    scene = ef.Scene(
        ef.load(file),
        ef.SunLight(np.negative(SUN), intensity=0.8, shadows=False),
        camera=ef.Camera(EYE, TARGET, FOV),
        ambient=0.2,
    )
    pictures = ef.frames(scene, itertools.count(0.4, STEP), SIZE, progress=False, **options)
    return lambda: next(pictures).pixels


def theirs(file: Path, smooth: bool) -> Frame:
    import pygfx as gfx
    from rendercanvas.offscreen import RenderCanvas

    canvas = RenderCanvas(size=SIZE, pixel_ratio=1)
    renderer = gfx.WgpuRenderer(
        canvas, pixel_ratio=1, **({} if smooth else {"ppaa": "none", "pixel_filter": "nearest"})
    )
    model, scene = gfx.load_gltf(file, quiet=True), gfx.Scene()
    sun = gfx.DirectionalLight(intensity=0.8 * np.pi)  # its lights are π times dimmer than ours
    sun.local.position = SUN
    ambient = gfx.AmbientLight(intensity=0.2 * np.pi)
    scene.add(gfx.Background.from_color("#000"), ambient, sun, model.scene)
    mean_side = np.tan(np.radians(FOV / 2)) * (1 + SIZE[0] / SIZE[1]) / 2  # as its fov is measured
    camera = gfx.PerspectiveCamera(2 * np.degrees(np.arctan(mean_side)), SIZE[0] / SIZE[1])
    camera.local.position = EYE
    camera.show_pos(TARGET)
    canvas.request_draw(lambda: renderer.render(scene, camera))
    mixer = gfx.AnimationMixer()
    mixer.clip_action(model.animations[0]).play()
    mixer.update(0.4 - STEP)

    def frame() -> NDArray[np.uint8]:
        mixer.update(STEP)
        return np.asarray(canvas.draw())

    return frame


def drawing(file: Path) -> Iterator[Result]:
    for smooth in (True, False):
        frames = ours(file, renderer="live", samples=None if smooth else 1), theirs(file, smooth)
        a, b = (frame()[..., :3].astype(float) for frame in frames)
        # The two smooth edges differently, so compare the means of 8×8 blocks where it is.
        blocks = [each.reshape(45, 8, 80, 8, 3).mean((1, 3)) for each in (a, b)]
        note = require_agreement(np.abs(blocks[0] - blocks[1])[blocks[1].any(axis=2)].mean(), 5)
        edges = "smooth" if smooth else "jagged"
        times = [median_seconds(frame, 60) for frame in frames]
        yield Result(f"An animated character, {edges} edges", "pygfx", *times, note)


def results() -> Iterator[Result]:
    with tempfile.TemporaryDirectory() as folder:
        file = write_character(Path(folder) / "character.glb")
        yield from drawing(file)
