"""Reading FBX, COLLADA, USD and 3MF, and converting trimesh's scenes.

Each format has a module whose `describe` turns a file into the plain data of `description`, and
`assembly` builds a model from that. The libraries that parse files run in a child process, where
bad bytes can do no harm. They are given no textures to fetch: those are opened as any model's are.
"""

from __future__ import annotations

import importlib
import importlib.util
import sys
from collections.abc import Callable
from contextlib import nullcontext
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:  # the child imports this module too, and needs none of these
    from enfilade.io.interchange.description import ModelData
    from enfilade.io.source import Source
    from enfilade.scene.model import Model

# ufbx reads more, but has no build for newer Pythons.
_FBX_READER = ("ufbx", "fbx") if sys.version_info < (3, 14) else ("assimp_py", "fbx_assimp")
# A library's allowance: a fixed part, and a part for each byte of the file.
_SECONDS, _SECONDS_A_BYTE = 10, 2e-6
_MEMORY, _MEMORY_A_BYTE = 1 << 30, 100


def read_fbx(source: Source) -> Model:
    library, reader = _FBX_READER
    _require(source, library, extra="fbx")
    return _read_in_child(source, reader, source.path)


def read_collada(source: Source) -> Model:
    return _read_in_child(source, "collada", source.path)


def read_usd(source: Source) -> Model:
    from enfilade.io.interchange.archives import unpack_usdz

    _require(source, "pxr", extra="usd")
    with source.path.open("rb") as file:
        is_package = file.read(2) == b"PK"
    with TemporaryDirectory() if is_package else nullcontext() as folder:
        if folder is None:
            return _read_in_child(source, "usd", source.path, None)
        return _read_in_child(source, "usd", unpack_usdz(source, Path(folder)), Path(folder))


def named_by_usd(path: Path) -> list[str]:
    """The files that a layer names; or none, if it is damaged or the library is not installed."""
    try:
        return _in_child(path, "usd_layers", "assets_named", path)
    except ValueError:
        return []


def read_3mf(source: Source) -> Model:
    from enfilade.io.interchange.three_mf import describe

    return _assembled(source, partial(describe, source))


def is_trimesh(value: object) -> bool:
    trimesh = sys.modules.get("trimesh")  # whoever has one has imported it
    return trimesh is not None and isinstance(value, trimesh.parent.Geometry)


def read_trimesh(geometry: object, source: Source) -> Model:
    from enfilade.io.interchange.trimesh_scenes import describe

    return _assembled(source, partial(describe, geometry, source))


def _require(source: Source, module: str, extra: str) -> None:
    if importlib.util.find_spec(module) is None:
        problem = f'reading {extra.upper()} needs an extra: pip install "enfilade[{extra}]".'
        raise source.error("", problem)


def _read_in_child(source: Source, module: str, *arguments: Path | None) -> Model:
    return _assembled(source, partial(_in_child, source.path, module, "describe", *arguments))


def _in_child(file: Path, *job: object) -> Any:
    """The result of a job: a module of this package, one of its functions, and the arguments."""
    from enfilade.io.isolation import isolated_map

    size = file.stat().st_size
    seconds, memory = _SECONDS + _SECONDS_A_BYTE * size, _MEMORY + _MEMORY_A_BYTE * size
    return next(isolated_map(_run, [job], seconds=seconds, memory=memory))


def _run(job: tuple[Any, ...]) -> Any:
    """The child's side. Only it imports the library."""
    module, function, *arguments = job
    return getattr(importlib.import_module(f"{__name__}.{module}"), function)(*arguments)


def _assembled(source: Source, describe: Callable[[], ModelData]) -> Model:
    from enfilade.io.interchange.assembly import assemble

    try:
        return assemble(describe(), source)
    except ValueError as error:
        raise source.error("", f"{str(error).rstrip('.')}.") from None
