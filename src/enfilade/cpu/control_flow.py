"""The last layer of the IR builder: WGSL's branches, loops and calls, as labels and jumps.

The translator gives each statement's parts as functions, which write their code when called.
"""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Literal, TypeAlias

from enfilade.cpu.ir_builder import Value
from enfilade.cpu.memory import Memory
from enfilade.cpu.wgsl_types import U32

Leaving: TypeAlias = Literal["break", "continue", "return"]
Write: TypeAlias = Callable[[], object]


class Builder(Memory):
    """Code that runs one thread at a time."""

    width = 1  # threads

    def __init__(self) -> None:
        super().__init__()
        self._exits: list[tuple[Leaving, str]] = []

    def thread_id(self) -> Value:
        return Value(U32, "%id")

    @contextmanager
    def block(self, left_by: Leaving) -> Iterator[None]:
        """What is written inside can go straight to its end, by `leave`."""
        end = self.fresh()
        self._exits.append((left_by, end))
        yield
        self._exits.pop()
        self.jump(end, then=end)

    def leave(self, how: Leaving) -> None:
        self.jump([end for left_by, end in self._exits if left_by == how][-1])

    def branch(self, condition: Value, then: Write, otherwise: Write = lambda: None) -> None:
        other, after = self.fresh(), self.fresh()
        self.branch_unless(condition, other)
        then()
        self.jump(after, then=other)
        otherwise()
        self.jump(after, then=after)

    def loop(self, test: Callable[[], Value], body: Write, step: Write) -> None:
        with self.block("break"):
            again = self.fresh()
            self.jump(again, then=again)
            self.branch(test(), lambda: None, lambda: self.leave("break"))
            with self.block("continue"):
                body()
            step()
            self.jump(again)
