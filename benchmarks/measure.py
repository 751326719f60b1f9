"""What the benchmarks share: a stopwatch, and a result that is a ratio to a peer."""

import statistics
import time
from collections.abc import Callable
from dataclasses import dataclass


@dataclass(frozen=True)
class Result:
    work: str
    peer: str
    ours: float  # seconds
    theirs: float
    note: str = ""

    def __str__(self) -> str:
        return (
            f"{self.work}: {1000 * self.ours:,.1f} ms against {self.peer}'s "
            f"{1000 * self.theirs:,.1f} ms, {self.theirs / self.ours:.2f}× as fast. {self.note}"
        )


def median_seconds(work: Callable[[], object], repeats: int) -> float:
    """The median of some runs, after one that warms the caches."""
    work()
    times = []
    for _ in range(repeats):
        start = time.perf_counter()
        work()
        times.append(time.perf_counter() - start)
    return statistics.median(times)


def require_agreement(error: float, allowed: float) -> str:
    """A speed means nothing unless both drew the same picture."""
    if error > allowed:
        raise SystemExit(f"The pictures differ by {error:.2f}/255, more than {allowed}/255.")
    return f"The pictures differ by {error:.2f}/255."
