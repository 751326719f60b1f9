"""Baking a space's bounced light on a thread, while the window goes on drawing.

Until its bake is done a space has a guess at its light; or, after a slider has changed it, the
light that it had before.
"""

import threading
import time
from collections.abc import Iterable
from concurrent.futures import CancelledError, Future
from typing import Any

from enfilade.bake.lit_graph import Lighting, LitGraph
from enfilade.maths.tape import Values

_SETTLED = 0.3  # seconds for which the sliders must have been left alone


class BackgroundBaker:
    def __init__(self, graph: LitGraph) -> None:
        self._graph = graph
        self._job: tuple[int, dict[str, Any], Future[Lighting]] | None = None
        self._settings: dict[str, Any] = {}
        self._changed_at = 0.0
        self._failed: set[int] = set()

    def stop(self) -> None:
        if self._job:
            self._job[2].cancel()
        self._job = None

    def poll(self, spaces: Iterable[int], values: Values) -> int | None:
        """Work on the first of the spaces that needs it. Returns one whose light is new."""
        lightings = self._graph.lightings
        settings = {name: value for name, value in values.items() if name != "time"}
        if settings != self._settings:
            self._settings, self._changed_at = settings, time.perf_counter()
        known = (n for n in spaces if n in lightings and n not in self._failed)
        due = next((n for n in known if not lightings[n].suits(settings)), None)

        if self._job:
            space, baked_at, future = self._job
            if future.done():
                self._job = None
                self._failed.update([space] if future.exception() else [])
                lightings[space] = future.result()
                return space
            is_outdated = any(settings[n] != baked_at[n] for n in lightings[space].fixed)
            if is_outdated or due not in (space, None):
                self.stop()
        elif due is not None and time.perf_counter() > self._changed_at + _SETTLED:
            self._job = due, settings, Future()
            # A daemon, so that closing the window never waits for it.
            threading.Thread(target=self._bake, args=self._job, daemon=True).start()
        return None

    def _bake(self, space: int, values: Values, future: Future[Lighting]) -> None:
        def check() -> None:
            if future.cancelled():
                raise CancelledError

        try:
            lighting = self._graph.bake(space, values).lighting(check)
        except Exception as error:
            if future.set_running_or_notify_cancel():
                future.set_exception(error)
        else:
            if future.set_running_or_notify_cancel():
                future.set_result(lighting)
