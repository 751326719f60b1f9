"""A progress bar that appears only when a job turns out to be long."""

import sys
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager

_PATIENCE = 1.5  # seconds
Report = Callable[[float], None]  # is told the share of a job that is done


@contextmanager
def progress_bar(wanted: bool | None) -> Iterator[Report]:
    """Gives a function to call with the share that is done. None means: if anyone watches."""
    if wanted is None:
        wanted = "ipykernel" in sys.modules or (sys.stderr is not None and sys.stderr.isatty())
    if not wanted:
        yield lambda done: None
        return

    from rich.console import Console
    from rich.progress import Progress

    bar = Progress(console=Console(stderr=True), transient=True)
    task = bar.add_task("Preparing", total=None)
    timer = threading.Timer(_PATIENCE, bar.start)
    timer.start()
    try:
        yield lambda done: bar.update(task, description="Rendering", total=1, completed=done)
    finally:
        timer.cancel()
        timer.join()
        if bar.live.is_started:
            bar.stop()
