"""How the pixels to be traced are cut into tiles, each of which fills the wavefront once.

A processor's cores take neighbouring pixels, a queueful each, so that their rays stay in the cache.
A GPU needs long queues to keep it busy, but Windows resets one that works for two seconds on end.
So its tiles are sized by how long the last one took. They are interleaved, every n-th pixel, so
that each is a fair sample of the picture and its time predicts that of the next.
"""

from collections.abc import Callable, Iterator
from time import perf_counter

from enfilade.cpu.threads import THREADS, parallel_for
from enfilade.gpu.adapters import chosen_adapter

# Given the number of a thread and some of the pixels, it returns its longest wait in seconds.
TraceTile = Callable[[int, slice], float]

SECONDS = 0.4  # that a GPU should be waited for at most
_INTERACTIVE_SECONDS = 0.15  # between reports, while someone watches in a window
_FIRST_RAYS, _MIN_RAYS = 1 << 14, 1 << 10
_GROWTH = 32  # a tile is at most so many times the one that was timed


class CpuTiles:
    threads, slots = THREADS, 1 << 15

    def __init__(self, *, is_interactive: bool) -> None:
        # With several tiles for each thread between reports, few threads wait at the end.
        self._is_interactive = is_interactive
        self._rays_at_once = _MIN_RAYS if is_interactive else 8 * self.threads * self.slots

    def run(self, pixels: int, samples: int, max_rays: int, trace: TraceTile) -> Iterator[float]:
        """Trace all the pixels, and now and then yield the fraction of them that is done."""
        done = 0

        def work(thread: int, part: slice) -> None:
            trace(thread, slice(done + part.start, done + part.stop))

        while done < pixels:
            count, start = min(max(self._rays_at_once // samples, 1), pixels - done), perf_counter()
            parallel_for(count, max_rays // samples, self.threads, work)
            if self._is_interactive and done + count < pixels:  # the last may be cut short
                growth = 1.5 if perf_counter() - start < _INTERACTIVE_SECONDS else 0.75
                self._rays_at_once = max(int(growth * self._rays_at_once), _MIN_RAYS)
            done += count
            yield done / pixels


class GpuTiles:
    threads = 1

    def __init__(self) -> None:
        self.slots = 1 << (17 if chosen_adapter().is_software else 19)
        self._affordable_rays = _FIRST_RAYS

    def run(self, pixels: int, samples: int, max_rays: int, trace: TraceTile) -> Iterator[float]:
        waiting, done = [range(pixels)] if pixels else [], 0
        while waiting:
            tile = waiting.pop()
            rays = len(tile) * samples
            if rays > min(max_rays, self._affordable_rays) and len(tile) > 1:
                waiting += tile[1::2], tile[::2]
                continue
            seconds = trace(0, slice(tile.start, tile.stop, tile.step))
            growth = min(SECONDS / max(seconds, 1e-9), _GROWTH)
            self._affordable_rays = max(int(growth * rays), _MIN_RAYS)
            done += len(tile)
            yield done / pixels


Tiles = CpuTiles | GpuTiles


def tiles_for(*, is_on_cpu: bool, is_interactive: bool) -> Tiles:
    return CpuTiles(is_interactive=is_interactive) if is_on_cpu else GpuTiles()
