"""Remake the manual's pictures: the built-in scenes, and those that its snippets save."""

import contextlib
import re
import tempfile
from pathlib import Path

from PIL import Image

import enfilade as ef
from enfilade import museum

DOCS = Path(__file__).resolve().parent
PAGES = [DOCS.parent / "README.md", *sorted(DOCS.glob("*.md"))]
WIDTH = 800


def snippets(page: Path) -> list[str]:
    return re.findall(r"```python\n(.*?)```", page.read_text("utf-8"), re.S)


def main() -> None:
    shown = {
        name for page in PAGES for name in re.findall(r"pictures/([\w-]+)", page.read_text("utf-8"))
    }
    with tempfile.TemporaryDirectory() as folder, contextlib.chdir(folder):
        for code in (code for page in PAGES for code in snippets(page)):
            if shown & set(re.findall(r"([\w-]+)\.png", code)):
                exec(code, {})
        for name in sorted(shown):
            if name in museum.names():
                ef.render(museum.scene(name)).save(f"{name}.png")
            with Image.open(f"{name}.png") as image:
                image.thumbnail((WIDTH, WIDTH), Image.Resampling.LANCZOS)
                image.save(DOCS / "pictures" / f"{name}.webp", quality=88)


if __name__ == "__main__":
    main()
