"""Remake the museum's stills and light, and the manual's pictures; or only those that are named."""

import contextlib
import re
import subprocess
import sys
import tempfile
from pathlib import Path

import numpy as np
from PIL import Image

import enfilade as ef
from enfilade import museum
from enfilade.bake import shipped
from enfilade.bake.lit_graph import LitGraph

DOCS = Path(__file__).resolve().parent
PAGES = [DOCS.parent / "README.md", *sorted(DOCS.glob("*.md"))]
WIDTH = 800
OPTIONS = {
    "path": {"size": (WIDTH, 450), "samples": 96, "denoise": True},
    "gather": {"size": (WIDTH, 450), "samples": 128},
    "scatter": {"size": (WIDTH, 450), "samples": 128},
}
STILLS = {
    "direct": {"renderer": "path", "samples": 64, "bounces": 1},
    "whitted": {"renderer": "whitted"},
    "path": {"renderer": "path", "samples": 2048},
}


def snippets(page: Path) -> list[str]:
    return re.findall(r"```python\n(.*?)```", page.read_text("utf-8"), re.S)


def make_stills() -> None:
    for name, options in STILLS.items():
        picture = ef.render(museum.scene("cornell"), (400, 400), **options)
        path = Path(museum.__file__).with_name("stills") / f"{name}.webp"
        Image.fromarray(picture.pixels).save(path, quality=85)


def make_light() -> None:
    """Of the rooms whose light is out of date. Delete a room's file to have it baked anew."""
    graph = LitGraph(museum.scene("museum"), 16 / 9, {})
    for space, room in enumerate(graph.scenes):
        if room.is_bounced and not (bake := graph.bake(space, {})).shipped_lighting():
            path = Path(str(shipped.file_of(museum.__name__, room.name)))
            path.write_bytes(shipped.packed(bake.baked(), bake.signature))


def make_walk() -> None:
    """Down the enfilade, with a fade at its end."""
    scene, seconds, fps = museum.scene("museum"), 10, 12
    assert isinstance(scene, ef.Museum)
    z = 2.7 - 36.3 * ef.maths.smoothstep(0, seconds - 0.5, ef.time)
    camera = ef.Camera(
        (0, 1.65, z), (2.4 * ef.maths.sin(np.pi * ef.time / seconds) ** 2, 2.1, z - 9), fov=58
    )
    walk = scene._changed(camera=camera)
    times = np.arange(seconds * fps) / fps
    fades = np.minimum(seconds - times, 0.5) / 0.5
    frames = [
        Image.fromarray((frame.pixels * fade).astype(np.uint8))
        for frame, fade in zip(
            ef.frames(walk, times, (720, 405), renderer="live"), fades, strict=True
        )
    ]
    path = DOCS / "pictures/walk.webp"
    frames[0].save(
        path, save_all=True, append_images=frames[1:], duration=1000 // fps, quality=68, kmax=1
    )


def main(wanted: set[str]) -> None:
    if not wanted or "stills" in wanted:
        make_stills()
    if not wanted or "light" in wanted:
        make_light()
    texts = (page.read_text("utf-8") for page in PAGES)
    shown = {name for text in texts for name in re.findall(r"pictures/([\w-]+)", text)}
    shown &= wanted or shown
    with tempfile.TemporaryDirectory() as folder, contextlib.chdir(folder):
        for code in (code for page in PAGES for code in snippets(page)):
            if shown & set(re.findall(r"([\w-]+)\.png", code)):
                exec(code, {"__name__": "__main__"})
        for name in sorted(shown):
            if name == "walk":
                make_walk()
                continue
            if name == "folder":
                subprocess.run([sys.executable, "-m", "enfilade", "new", "mine"], check=True)
                ef.render(ef.open_scene("mine")).save("folder.png")
            if name in museum.names():
                scene = museum.scene(name)
                ef.render(scene, **OPTIONS.get(scene.renderer, {})).save(f"{name}.png")
            with Image.open(f"{name}.png") as image:
                image.thumbnail((WIDTH, WIDTH), Image.Resampling.LANCZOS)
                image.save(DOCS / "pictures" / f"{name}.webp", quality=88)


if __name__ == "__main__":
    main(set(sys.argv[1:]))
