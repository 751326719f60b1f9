"""Remake the manual's pictures, and the stills in the museum; or only those that are named."""

import contextlib
import re
import subprocess
import sys
import tempfile
from pathlib import Path

from PIL import Image

import enfilade as ef
from enfilade import museum

DOCS = Path(__file__).resolve().parent
PAGES = [DOCS.parent / "README.md", *sorted(DOCS.glob("*.md"))]
WIDTH = 800
OPTIONS = {
    "path": {"size": (640, 360), "samples": 512},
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


def main(wanted: set[str]) -> None:
    if not wanted or "stills" in wanted:
        make_stills()
    texts = (page.read_text("utf-8") for page in PAGES)
    shown = {name for text in texts for name in re.findall(r"pictures/([\w-]+)", text)}
    shown &= wanted or shown
    with tempfile.TemporaryDirectory() as folder, contextlib.chdir(folder):
        for code in (code for page in PAGES for code in snippets(page)):
            if shown & set(re.findall(r"([\w-]+)\.png", code)):
                exec(code, {"__name__": "__main__"})
        for name in sorted(shown):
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
