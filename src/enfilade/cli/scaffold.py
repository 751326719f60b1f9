"""The commands `new` and `copy`, which write out something that works, for the user to change.

`new` makes a starter museum, and `copy` writes the source of a built-in scene. Neither overwrites
anything.
"""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from importlib.resources import files
from importlib.resources.abc import Traversable
from pathlib import Path
from typing import Annotated

import numpy as np
from typer import Argument, Option

import enfilade as ef
from enfilade import museum, sdf
from enfilade.cli.arguments import built_in_spelling
from enfilade.files import replacing


def new(name: Annotated[Path, Argument(help="The folder to make.")]) -> None:
    """Start a museum: a folder with a model, a picture, a scene and a museum.toml."""
    with _creating(name) as draft:
        draft.mkdir()
        for file in ("museum.toml", "mobile.py"):
            (draft / file).write_bytes((files("enfilade.cli") / "starter" / file).read_bytes())
        ring = ef.Object(sdf.torus(0.4, 0.13), rotation=(90, 0, 0))
        ef.export(ring, draft / "ring.stl", detail=64)
        _sunset().save(draft / "sunset.png")
    print(f'Made {name}. Look at it with: enfilade walk "{name}"')


def copy(
    scene: Annotated[str, Argument(help="The name of a built-in scene.")],
    output: Annotated[Path | None, Option("--output", "-o", help="By default my_NAME.py.")] = None,
) -> None:
    """Copy out a built-in scene, to edit."""
    name = built_in_spelling(scene)
    museum.summary(name)  # raises if there is no such scene
    module = name.replace("-", "_")
    package = files(museum) / module
    if package.is_dir():
        target = output or Path(f"my_{module}")
        main = target / "scene.py"
        with _creating(target) as draft:
            _copy_package(package, draft)
    else:
        target = main = output or Path(f"my_{module}.py")
        with _creating(target) as draft:
            draft.write_bytes((files(museum) / f"{module}.py").read_bytes())
    print(f'Wrote {target}. Look at it with: enfilade walk "{main}"')


def _copy_package(package: Traversable, folder: Path) -> None:
    """Its files become neighbours that import each other."""
    folder.mkdir()
    prefix = f"from {museum.__name__}.{package.name}"
    for file in package.iterdir():
        if file.name.endswith(".py"):
            code = file.read_text("utf-8")
            code = code.replace(f"{prefix} import", "import").replace(f"{prefix}.", "from ")
            (folder / file.name.replace("__init__", "scene")).write_text(code, "utf-8")


@contextmanager
def _creating(target: Path) -> Iterator[Path]:
    """A file or a folder that appears whole, and replaces nothing."""
    if os.path.lexists(target):
        raise ef.FileError(f"{target} is there already. Choose another name.")
    with replacing(target) as draft:
        yield draft
        if os.path.lexists(target):
            raise ef.FileError(f"{target} was made by another run meanwhile. Choose another name.")


def _sunset() -> ef.Picture:
    """A fading sky, the sun's disc, and four ridges, each darker than the one behind."""
    y, x = np.mgrid[1:0:600j, 0:1.5:900j, 0:1][:2]
    light = (0.95, 0.38, 0.1) + y * np.array([-0.85, -0.28, 0.25])
    light += np.clip(40 - 400 * np.hypot(x - 1, y - 0.48), 0, 1) * (1, 0.6, 0.3)
    for n in range(4):
        ridge = 0.42 - 0.09 * n + 0.05 * np.sin(4 * x + 2 * n) + 0.015 * np.sin(13 * x + 5 * n)
        coverage = np.clip(600 * (ridge - y), 0, 1)  # the edge is one pixel soft
        light += coverage * (np.array([0.3, 0.08, 0.14]) / 2.2**n - light)
    return ef.Picture(light)
