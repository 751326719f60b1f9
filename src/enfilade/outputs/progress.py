"""A progress bar that appears only when a job turns out to be long."""

import sys
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from typing import Any

_PATIENCE = 1.5  # seconds
Report = Callable[[float], None]  # is told the share of a job that is done


@contextmanager
def progress_bar(wanted: bool | None) -> Iterator[Report]:
    """Gives a function to call with the share that is done. None means: if anyone watches."""
    if wanted is None:
        wanted = "ipykernel" in sys.modules or _is_terminal(sys.stderr)
    if not wanted:
        yield lambda done: None
        return

    from rich.console import Console
    from rich.progress import Progress

    # The program's own streams are left alone: other threads may be printing to them.
    console = Console(stderr=True)
    bar = Progress(console=console, transient=True, redirect_stdout=False, redirect_stderr=False)
    task = bar.add_task("Preparing", total=None)
    timer = threading.Timer(_PATIENCE, _if_possible, [bar.start])
    timer.start()
    try:
        yield lambda done: bar.update(task, description="Rendering", total=1, completed=done)
    finally:
        timer.cancel()
        timer.join()
        if bar.live.is_started:
            _if_possible(bar.stop)


def _is_terminal(stream: Any) -> bool:
    with suppress(AttributeError, ValueError):  # it may be None, or closed
        return stream.isatty()
    return False


def _if_possible(write: Callable[[], None]) -> None:
    """A picture is not given up because there is nowhere to show its progress."""
    with suppress(OSError, ValueError):
        write()
