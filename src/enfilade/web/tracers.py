"""The ray tracers, as a page holds them."""

from typing import Any

from enfilade.bake.lit_graph import LitGraph
from enfilade.live.compiler import Compiler
from enfilade.live.targets import RenderTargets
from enfilade.web.archive import Archive


class Tracers:
    def __init__(self, graph: LitGraph, targets: RenderTargets, archive: Archive) -> None:
        self._archive = archive

    def add(self, space: int, live: Compiler) -> None:
        """Each space is added in turn, after its program has been packed."""

    def described(self) -> Any:
        return None
