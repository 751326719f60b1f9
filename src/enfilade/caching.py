"""`functools.cached_property` as Python 3.12 has it: with no lock.

In 3.11 a property has one lock for all objects. A getter that waits for other threads, as a bake
does, then deadlocks if one of them reads the same property of another object. So would a child that
was forked while a thread held that lock.
"""

import functools
import sys
from collections.abc import Callable
from contextlib import nullcontext
from typing import TYPE_CHECKING, Any

__all__ = ["cached_property"]

if TYPE_CHECKING or sys.version_info >= (3, 12):
    from functools import cached_property  # noqa: TID251
else:

    class cached_property(functools.cached_property):  # noqa: N801, TID251
        def __init__(self, getter: Callable[[Any], Any]) -> None:
            super().__init__(getter)
            self.lock = nullcontext()
