"""Process isolation for native decoders, which bad bytes can make crash, hang or fill the memory.

A function and its inputs go in, and its results come out. It runs in a child process with limits on
time and memory, so the worst that a file can do is to end that child. The child runs this file, and
imports nothing but the function's own module.
"""

import os
import pickle
import subprocess
import sys
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from io import BytesIO
from pathlib import Path
from types import ModuleType
from typing import Any

_PATIENCE = 10  # seconds on the clock for each of the processor's, since the machine may be busy


def isolated_map(
    function: Callable[[Any], Any], inputs: Sequence[Any], *, seconds: float, memory: int
) -> Iterator[Any]:
    """The function's result for each input, or a ValueError in the place of the first that fails.

    All the calls together may take so many `seconds` of the processor, and `memory` bytes.
    """
    job = pickle.dumps((sys.path, seconds, memory)) + pickle.dumps((function, inputs))
    try:
        output = subprocess.run(
            [sys.executable, "-P", __file__],
            input=job,
            capture_output=True,
            timeout=_PATIENCE * seconds,
            env=os.environ | {"OPENBLAS_NUM_THREADS": "1"},  # each thread would reserve memory
        ).stdout
    except subprocess.TimeoutExpired as error:
        output = error.stdout or b""
    results = BytesIO(output)
    for _ in inputs:
        try:
            result, problem = pickle.load(results)
        except (EOFError, pickle.UnpicklingError):
            result, problem = None, "the decoder crashed, or ran out of time or memory"
        if problem:
            raise ValueError(problem)
        yield result


def _serve() -> None:
    """The child's side."""
    sys.path[:], seconds, memory = pickle.load(sys.stdin.buffer)
    results = os.fdopen(os.dup(1), "wb")
    os.dup2(2, 1)  # what a library prints must not get among the results
    # Our package without its `__init__`, which would take a second to import all of Enfilade.
    package = sys.modules["enfilade"] = ModuleType("enfilade")
    package.__path__ = [str(Path(__file__).parents[1])]
    function, inputs = pickle.load(sys.stdin.buffer)
    _limit(seconds, memory)
    reply: tuple[Any, str | None]
    for each in inputs:
        try:
            reply = function(each), None
        except MemoryError:
            reply = None, "it needs too much memory"
        except Exception as error:
            reply = None, str(error)[:400] or type(error).__name__
        pickle.dump(reply, results, pickle.HIGHEST_PROTOCOL)
        results.flush()


def _limit(seconds: float, memory: int) -> None:
    if sys.platform != "win32":  # there, only the parent's clock is a limit
        import resource

        limits = {
            resource.RLIMIT_CORE: 0,
            resource.RLIMIT_CPU: int(seconds + sum(os.times()[:2])) + 1,
            resource.RLIMIT_DATA: memory,
        }
        for kind, most in limits.items():
            with suppress(ValueError, OSError):  # a lower limit is already in force
                resource.setrlimit(kind, (most, most))


if __name__ == "__main__":
    _serve()
    os._exit(0)  # some libraries crash in their finalisers
