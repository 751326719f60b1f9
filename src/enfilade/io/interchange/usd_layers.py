"""Opening a USD stage without letting it read whatever files it names.

A stage is *composed* of layers, which bring in others as sublayers, references and payloads. The
library would follow those anywhere on the disk. So each layer is first opened alone, and what
leads out of the model's folder is cut from the copy in memory.
"""

import os
from functools import cache
from pathlib import Path
from typing import Any

from pxr import Ar, Pcp, Sdf, Usd, UsdUtils

from enfilade.paths import real

_SUFFIXES = (".usd", ".usda", ".usdc", ".usdz")
_MAX_PRIMS = 1_000_000
_CYCLES = (Pcp.ErrorType_ArcCycle, Pcp.ErrorType_SublayerCycle)


def open_stage(path: Path, folder: Path, lacks: list[str]) -> tuple[Any, list[Path]]:
    """The stage, and the files of its layers."""
    layers = {str(path): _open_layer(str(path))}
    unchecked = list(layers.values())
    while unchecked:
        layer = unchecked.pop()
        _drop_value_clips(layer, lacks)
        for name in filter(None, layer.GetCompositionAssetDependencies()):
            found = Sdf.ComputeAssetPathRelativeToLayer(layer, name)
            is_layer = file_of(found).suffix.lower() in _SUFFIXES
            if "`" in name or not (is_layer and is_inside(found, folder)):  # ` begins a formula
                lacks.append(f"layer {name[:80]!r} is missing, or outside the model's folder")
                # The first call removes it only as a sublayer, if it is one.
                layer.UpdateCompositionAssetDependency(name, "")
                layer.UpdateCompositionAssetDependency(name, "")
            elif found not in layers:
                layers[found] = _open_layer(found)
                unchecked.append(layers[found])
    if _prim_count(layers, layers[str(path)]) > _MAX_PRIMS:
        raise ValueError(f"its references would make more than {_MAX_PRIMS:,} prims")
    stage = Usd.Stage.Open(layers[str(path)])
    if any(not (used.anonymous or used in layers.values()) for used in stage.GetUsedLayers()):
        raise ValueError("it uses a layer that is outside the model's folder")
    for error in stage.GetCompositionErrors():
        if error.errorType in _CYCLES:
            raise ValueError(f"its references form a cycle, at {error.rootSite.path}")
        lacks.append("some of its references lead nowhere")
    return stage, list(map(file_of, layers))


def _prim_count(layers: dict[str, Any], root: Any) -> int:
    """About how many the stage will have, without composing it: forty lines can make a trillion."""
    entered: set[tuple[Any, Any]] = set()

    @cache
    def count_at(layer: Any, path: Any) -> int:
        if layer is None or (layer, path) in entered:  # composition will report a cycle
            return 0
        entered.add((layer, path))
        below = sum(count_at(layer_named(layer, name), path) for name in layer.subLayerPaths)
        return below + (count_in(spec) if (spec := layer.GetPrimAtPath(path)) else 0)

    def count_in(spec: Any) -> int:
        total = sum(1 + count_at(spec.layer, child.path) for child in spec.nameChildren)
        if spec.path == Sdf.Path.absoluteRootPath:
            return total
        for arcs in (spec.referenceList, spec.payloadList):
            for arc in arcs.GetAddedOrExplicitItems():
                if target := layer_named(spec.layer, arc.assetPath):
                    total += count_at(target, arc.primPath or target.GetDefaultPrimAsPath())
        for variants in spec.variantSets:
            total += min((count_in(each.primSpec) for each in variants.variantList), default=0)
        return total

    def layer_named(user: Any, name: str) -> Any:
        return layers.get(Sdf.ComputeAssetPathRelativeToLayer(user, name)) if name else user

    return count_at(root, Sdf.Path.absoluteRootPath)


def file_of(identifier: str) -> Path:
    """The file that holds an asset. One in a package is written as "a.usdz[b.png]"."""
    return Path(Ar.SplitPackageRelativePathOuter(identifier)[0])


def is_inside(identifier: str, folder: Path) -> bool:
    file = file_of(identifier)
    return file.is_absolute() and real(file).is_relative_to(folder) and os.path.isfile(file)  # noqa: PTH113


def assets_named(path: Path) -> list[str]:
    """What one layer names, such as its textures. Nothing else is opened."""
    return [name for kind in UsdUtils.ExtractExternalReferences(str(path)) for name in kind]


def _open_layer(identifier: str) -> Any:
    if not (layer := Sdf.Layer.FindOrOpen(identifier)):
        raise ValueError(f"{Path(identifier).name} is not USD, or is damaged")
    return layer


def _drop_value_clips(layer: Any, lacks: list[str]) -> None:
    """They name further layers, by patterns, which are opened only when a value is asked for."""
    paths: list[Any] = []
    layer.Traverse(Sdf.Path.absoluteRootPath, paths.append)
    for path in (each for each in paths if each.IsPrimPath() or each.IsPrimVariantSelectionPath()):
        if (spec := layer.GetPrimAtPath(path)) and spec.HasInfo("clips"):
            spec.ClearInfo("clips")
            lacks.append("its value clips are not played")
