"""A progress bar that appears only when a job turns out to be long.

A job reports the fraction of it that is done, and Rich draws that in a terminal or a notebook.
"""

import sys
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from typing import TextIO, cast

_DELAY = 1.5  # seconds
Report = Callable[[float], None]  # is told the fraction of a job that is done
_UNWRITABLE = suppress(AttributeError, OSError, ValueError)


class _Stderr:
    """It may be None, closed or broken, and that must not cost a program its picture."""

    def __init__(self) -> None:
        self._stream = sys.stderr
        self.encoding = getattr(sys.stderr, "encoding", None)

    def write(self, text: str) -> None:
        with _UNWRITABLE:
            self._stream.write(text)

    def flush(self) -> None:
        with _UNWRITABLE:
            self._stream.flush()

    def isatty(self) -> bool:
        with _UNWRITABLE:
            return self._stream.isatty()
        return False

    def fileno(self) -> int:
        """By this, Rich knows an old Windows console."""
        return self._stream.fileno()


@contextmanager
def progress_bar(wanted: bool | None) -> Iterator[Report]:
    """Gives a function to call with the fraction that is done. None means: if anyone watches."""
    if wanted is None:
        wanted = "ipykernel" in sys.modules or _Stderr().isatty()
    if not wanted:
        yield lambda done: None
        return

    from rich.console import Console
    from rich.progress import Progress

    # The program's own streams are left alone: other threads may be printing to them.
    console = Console(file=cast(TextIO, _Stderr()))
    bar = Progress(console=console, transient=True, redirect_stdout=False, redirect_stderr=False)
    task = bar.add_task("Preparing", total=None)
    timer = threading.Timer(_DELAY, bar.start)
    timer.start()
    try:
        yield lambda done: bar.update(task, description="Rendering", total=1, completed=done)
    finally:
        timer.cancel()
        timer.join()
        if bar.live.is_started:
            bar.stop()
