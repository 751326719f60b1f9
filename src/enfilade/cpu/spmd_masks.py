"""Branches and loops for a gang, whose threads may disagree about which way to go.

As on a GPU, the gang then goes both ways in turn, and a *mask* says which of its threads are
active. Code for which none is active is jumped over. A uniform condition needs no mask.
"""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass

from enfilade.cpu.control_flow import Leaving, Write
from enfilade.cpu.ir_builder import Value, number
from enfilade.cpu.memory import Place
from enfilade.cpu.spmd_values import GangArithmetic, from_plain
from enfilade.cpu.threads import GANG
from enfilade.cpu.wgsl_types import BOOL, Vector

_TRUE = number(True, "bool")
_WORTH_A_JUMP = 60  # lines of IR. Fewer take less time than a mispredicted branch.


@dataclass
class Scope:
    """One side of a branch, or a block that can be left."""

    end: str
    left_by: Leaving | None = None
    condition: Value = _TRUE
    remaining: Place | None = None  # the threads that have not left it
    departures: int = 0  # statements so far that leave it


class GangControlFlow(GangArithmetic):
    def __init__(self) -> None:
        super().__init__()
        self._scopes = [Scope("finish")]

    @property
    def depth(self) -> int:
        return len(self._scopes)

    @property
    def scope(self) -> Scope:
        return self._scopes[-1]

    def follows_directly(self, earlier: Scope) -> bool:
        """Whether every active thread has come from there, and not by way of a loop's end."""
        for scope in reversed(self._scopes):
            if scope is earlier or scope.left_by == "break":
                return scope is earlier
        return False

    def mask(self, depth: int = 0) -> Value:
        """Which threads are active, supposing that all were at some `depth` of nesting."""
        masks = []
        for scope in self._scopes[depth:]:
            if scope.condition.is_varying:
                masks.append(scope.condition)
            # In a loop, threads may have left by a statement that is yet to be written.
            elif scope.remaining and (scope.departures or scope.left_by == "break"):
                bits = from_plain(self.plain.load(scope.remaining))  # type: ignore[arg-type]
                masks.append(self.as_bool(bits))
        return self.total("&", masks) if masks else _TRUE

    def as_bits(self, truth: Value) -> Value:
        """All ones or all zeros, which is how a processor's comparisons give a mask."""
        return self.select(number(0, "i32"), number(-1, "i32"), truth)

    def as_bool(self, bits: Value) -> Value:
        return self.binary("<", bits, number(0, "i32"))

    @contextmanager
    def block(self, left_by: Leaving) -> Iterator[None]:
        remaining = self.plain.variable(Vector("i32", GANG))
        self.plain.store(remaining, self.spread(number(-1, "i32")))
        with self._skipping_rest(), self._scope(Scope(self.fresh(), left_by, remaining=remaining)):
            yield

    def leave(self, how: Leaving) -> None:
        target = [n for n, scope in enumerate(self._scopes) if scope.left_by == how][-1]
        staying = self.spread(self.as_bits(self.binary("^", self.mask(target), _TRUE)))
        for scope in self._scopes[target:]:
            if scope.remaining:
                before = self.plain.load(scope.remaining)
                self.plain.store(scope.remaining, self.plain.operate("&", before, staying))
                scope.departures += 1

    def branch(self, condition: Value, then: Write, otherwise: Write = lambda: None) -> None:
        if condition.kind != BOOL:
            raise NotImplementedError("a condition that is not one bool")
        with self._skipping_rest():
            for test, write in (condition, then), (self.binary("^", condition, _TRUE), otherwise):
                with self._scope(Scope(self.fresh(), condition=test)) as scope:
                    if not test.is_varying:
                        self.plain.branch_unless(test, scope.end)
                    first = len(self.lines)
                    if test.is_varying:
                        self._skip_if_idle()
                    second = len(self.lines)
                    write()
                    if len(self.lines) - second < _WORTH_A_JUMP:
                        del self.lines[first:second]

    def loop(self, test: Callable[[], Value], body: Write, step: Write) -> None:
        with self.block("break"):
            again, scope = self.fresh(), self.scope
            self.jump(again, then=again)
            if (condition := test()).is_varying:
                self.branch(condition, lambda: None, lambda: self.leave("break"))
            else:
                self.plain.branch_unless(condition, scope.end)
            with self.block("continue"):
                body()
            step()
            self.jump(again)

    @contextmanager
    def _scope(self, scope: Scope) -> Iterator[Scope]:
        self._scopes.append(scope)
        yield scope
        self._scopes.pop()
        self.jump(scope.end, then=scope.end)

    @contextmanager
    def _skipping_rest(self) -> Iterator[None]:
        """If what is written inside lets threads leave, none may be left for what follows."""
        before = sum(scope.departures for scope in self._scopes)
        yield
        if sum(scope.departures for scope in self._scopes) > before:
            self._skip_if_idle()

    def _skip_if_idle(self) -> None:
        plain, bits = self.plain, self.spread(self.as_bits(self.mask()))
        least = plain.intrinsic("vector.reduce.smin", Vector("i32"), bits)
        plain.branch_unless(self.as_bool(least), self.scope.end)
