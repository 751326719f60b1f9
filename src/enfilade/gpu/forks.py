"""What a child may do with all that it inherits through `fork`.

The child gets a copy of its parent's memory, but only the thread that forked. A graphics driver
has threads of its own, so in the child it would wait for ever for them: it must be left alone.
A lock that another thread held would never be released, so a fork waits until ours are free.
"""

import ctypes
import os
import sys
import threading

from enfilade.errors import DeviceError

_CAN_FORK = sys.platform != "win32"
_loader: int | None = None  # the process that loaded the drivers


def fork_safe_lock() -> "threading.RLock":
    """A lock for a module to keep. Whoever holds one must not ask for another."""
    lock = threading.RLock()
    if _CAN_FORK:
        os.register_at_fork(
            before=lock.acquire, after_in_parent=lock.release, after_in_child=lock.release
        )
    return lock


def note_drivers_loaded() -> None:
    global _loader
    _loader = os.getpid()


def is_inherited() -> bool:
    """Whether the drivers in this process's memory were loaded by another process."""
    return _loader not in (None, os.getpid())


def check_not_inherited() -> None:
    if is_inherited():
        raise DeviceError(
            "This process was forked after a graphics driver was loaded, and drivers do not "
            'survive a fork. Start workers with multiprocessing.get_context("spawn"), '
            "or use the renderer `whitted` or `path`."
        )


def _abandon_drivers() -> None:
    """See that the child does not call them even as it exits."""
    if _loader is None:
        return
    import wgpu

    for kind in (wgpu.GPUObjectBase, wgpu.GPUAdapter, wgpu.GPUCanvasContext):
        kind.__del__ = lambda _: None
    if sys.platform == "linux":
        # Once Python has finished, C runs its exit handlers, and Mesa's waits for its threads.
        # They run last first, so this one ends the process before that, with the same status.
        libc = ctypes.CDLL(None)
        libc.on_exit(libc._exit, None)


if _CAN_FORK:
    os.register_at_fork(after_in_child=_abandon_drivers)
