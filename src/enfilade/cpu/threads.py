"""Sharing a long row of work among the processor's cores."""

import os
import threading
from collections.abc import Callable
from concurrent.futures import FIRST_EXCEPTION, ThreadPoolExecutor, wait

# Between its passes a thread runs Python, so more than this many would mostly wait for each other.
MOST_THREADS = 16
_CORES = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count()
THREADS = min(_CORES or 1, MOST_THREADS)
_LEAST = 256  # items that are worth a thread


class Team:
    def __init__(self, threads: int) -> None:
        self._threads, self._pool = threads, ThreadPoolExecutor(threads)

    def share_out(self, count: int, most: int, work: Callable[[int, slice], None]) -> None:
        """Call `work(thread, part)` for parts of up to `most` items. Whoever is free takes one."""
        size = min(most, max(-(-count // self._threads), _LEAST))
        starts, stopped = iter(range(0, count, size)), threading.Event()

        def serve(thread: int) -> None:
            while not stopped.is_set() and (start := next(starts, None)) is not None:
                work(thread, slice(start, min(start + size, count)))

        if (needed := min(self._threads, -(-count // size))) < 2:
            return serve(0)
        helpers = [self._pool.submit(serve, thread) for thread in range(needed)]
        try:
            wait(helpers, return_when=FIRST_EXCEPTION)
        finally:  # after an error or Ctrl-C they only finish the parts in hand
            stopped.set()
            wait(helpers)
        for helper in helpers:
            helper.result()
