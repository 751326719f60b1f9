"""Argument validation, which catches a mistake at the line that makes it.

A check takes a value and what to call it in a message. It raises a `SceneError`, or returns the
value in its canonical form: a float, a tuple of floats, or an expression.
"""

import inspect
import math
import os
import reprlib
from collections.abc import Callable, Iterable
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from types import UnionType
from typing import Any

import numpy as np

from enfilade.errors import SceneError, suggest
from enfilade.maths.expression import Expr, lift
from enfilade.maths.functions import vec3

Check = Callable[[Any, str], Any]


def store(owner: object, **given: tuple[Any, Check]) -> None:
    """Give each named field of a frozen dataclass a value, as its check returns it."""
    for name, (value, check) in given.items():
        object.__setattr__(owner, name, check(value, f"{type(owner).__name__} {name}"))


def validate(owner: object, **checks: Check) -> None:
    """The same for fields that have their values already."""
    store(owner, **{name: (getattr(owner, name), check) for name, check in checks.items()})


def shown(value: Any) -> str:
    """A value as a message quotes it: on one short line."""
    if isinstance(value, type):
        return f"the class {value.__name__} (call it: {value.__name__}())"
    if isinstance(value, Expr):
        return repr(stored(value))
    if hasattr(value, "__dataclass_fields__"):
        name = type(value).__name__
        return f"{'an' if name[0] in 'AEIOU' else 'a'} {name}"
    return " ".join(reprlib.repr(value).split())


def stored(expression: Expr) -> float | tuple[float, ...] | Expr:
    """The canonical form: plain numbers if it is constant, or else the expression."""
    if not expression.is_constant:
        return expression
    return float(expression) if expression.size == 1 else tuple(expression.data.tolist())


@dataclass(frozen=True)
class Numbers:
    """A check for a number or a vector. Limits are checked where the value is constant."""

    wanted: str
    sizes: tuple[int, ...] = (1,)
    low: float = -math.inf
    high: float = math.inf
    open_ended: bool = False  # the limits themselves are not allowed
    on_surface: bool = False  # it may depend on the point being shaded
    fixed: bool = False  # it may not be an expression

    def __call__(self, value: Any, what: str) -> Any:
        try:
            expression = None if isinstance(value, str) else lift(value)
        except SceneError:
            expression = None
        if expression is None or not self._accepts(expression):
            raise SceneError(f"{what} must be {self.wanted}, got {shown(value)}.")
        if not self.on_surface and any(name.startswith("s.") for name, *_ in expression.inputs):
            raise SceneError(
                f"{what} cannot use a texture or a point of a surface; a material can."
            )
        return stored(expression)

    def _accepts(self, expression: Expr) -> bool:
        if expression.size not in self.sizes:
            return False
        if not expression.is_constant:
            return not self.fixed
        least, most = min(expression.data), max(expression.data)
        if self.open_ended:
            return self.low < least and most < self.high
        return self.low <= least and most <= self.high


def positive(wanted: str, sizes: tuple[int, ...] = (1,), *, fixed: bool = False) -> Numbers:
    return Numbers(wanted, sizes, low=0, open_ended=True, fixed=fixed)


point = Numbers("three finite numbers (x, y, z)", sizes=(3,))
angles = Numbers("three angles in degrees, about x, y and z", sizes=(3,))
length = positive("a positive number of metres")
not_negative = Numbers("a number, 0 or more", low=0)
fraction = Numbers("a number from 0 to 1", low=0, high=1)


def direction(value: Any, what: str) -> Any:
    checked = point(value, what)
    if isinstance(checked, tuple) and not any(checked):
        raise SceneError(f"{what} cannot be (0, 0, 0), which points nowhere.")
    return checked


def scale(value: Any, what: str) -> Any:
    checked = Numbers("a number, or three for x, y and z", sizes=(1, 3))(value, what)
    if not isinstance(checked, Expr) and not np.all(vec3(checked).data):
        raise SceneError(f"{what} cannot be zero, got {shown(value)}.")
    return checked


def flag(value: Any, what: str) -> bool:
    if not isinstance(value, bool | np.bool_):
        raise SceneError(f"{what} must be True or False, got {shown(value)}.")
    return bool(value)


def whole(low: int, high: int) -> Check:
    """A check for an integer in a range."""

    def check(value: Any, what: str) -> int:
        if not isinstance(value, int | np.integer) or not low <= value <= high:
            raise SceneError(
                f"{what} must be a whole number from {low} to {high:,}, got {shown(value)}."
            )
        return int(value)

    return check


def one_of(*choices: str) -> Check:
    def check(value: Any, what: str) -> str:
        if not isinstance(value, str) or value not in choices:
            raise SceneError(f"{what} cannot be {shown(value)}. {suggest(value, choices)}")
        return value

    return check


def instance(kind: type | UnionType, example: str) -> Check:
    def check(value: Any, what: str) -> Any:
        if not isinstance(value, kind):
            raise SceneError(f"{what} must be {example}, got {shown(value)}.")
        return value

    return check


def function_of(argument: str) -> Check:
    def check(value: Any, what: str) -> Any:
        try:
            with suppress(ValueError):  # a built-in function may have no signature
                inspect.signature(value).bind(argument)
        except TypeError:
            raise SceneError(f"{what} must be a function of one argument: {argument}.") from None
        return value

    return check


def optional(check: Check) -> Check:
    return lambda value, what: None if value is None else check(value, what)


def several(check: Check) -> Check:
    """For a list of things, or one alone. They are stored as a tuple."""

    def each(value: Any, what: str) -> tuple[Any, ...]:
        is_many = isinstance(value, Iterable) and not isinstance(value, str | Expr)
        return tuple(check(entry, what) for entry in (value if is_many else [value]))

    return each


def file_name(value: Any, what: str) -> Path:
    if not isinstance(value, str | os.PathLike) or "\0" in str(value):
        raise SceneError(f"{what} must be the name of a file, got {shown(value)}.")
    return Path(value).expanduser()


def picture_size(size: Any, largest: int = 16384) -> tuple[int, int]:
    if not isinstance(size, tuple | list) or len(size) != 2:
        raise SceneError(f"size must be (width, height) in pixels, got {shown(size)}.")
    side = whole(1, largest)
    return side(size[0], "The picture's width"), side(size[1], "The picture's height")


duration = optional(positive("a plain positive number of seconds", fixed=True))
text = instance(str, "text")
