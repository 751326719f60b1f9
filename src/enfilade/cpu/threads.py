"""A parallel for loop: a range of work is cut into parts, and each free core takes the next.

Compiled shaders release Python's global lock, so plain threads do run side by side.
"""

import os
import threading
from collections.abc import Callable

# Between its passes a thread runs Python, so more than this many would mostly wait for each other.
MAX_THREADS = 16
_CORES = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count()
THREADS = min(_CORES or 1, MAX_THREADS)
GANG = 4  # threads of a vectorised shader that run at once: 128 bits, which every processor has
_MIN_PART = 256  # items that are worth a thread


def parallel_for(count: int, most: int, threads: int, work: Callable[[int, slice], None]) -> None:
    """Call `work(thread, part)` for parts of up to `most` items. Whoever is free takes the next."""
    size = min(most, max(-(-count // threads), _MIN_PART))
    starts, stopped = iter(range(0, count, size)), threading.Event()

    errors: list[BaseException] = []

    def serve(thread: int) -> None:
        try:
            while not stopped.is_set() and (start := next(starts, None)) is not None:
                work(thread, slice(start, min(start + size, count)))
        except BaseException as error:
            errors.append(error)
        finally:  # after an error or Ctrl-C, too, the others only finish the parts in hand
            stopped.set()

    # Plain threads, since an executor refuses work once the program's main thread has ended.
    busy = min(threads, -(-count // size))
    helpers = [threading.Thread(target=serve, args=[n]) for n in range(1, busy)]
    for helper in helpers:
        helper.start()
    serve(0)
    for helper in helpers:
        helper.join()
    if errors:
        raise errors[0]
