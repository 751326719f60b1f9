"""Ticks: a range goes in, and round numbers within it come out, each with its text.

They are multiples of 1, 2 or 5 times a power of ten (Paul Heckbert's "nice numbers", 1990).
"""

import math
from decimal import Decimal
from typing import NamedTuple

_SUPERSCRIPTS = str.maketrans("0123456789-", "⁰¹²³⁴⁵⁶⁷⁸⁹⁻")
_SLACK = 1e-6  # of a step: an end that rounding has moved off a tick still gets it


class Tick(NamedTuple):
    share: float  # of the way from the range's first end to its last
    text: str
    is_even: bool  # whether it is kept when there is room for only every other one


def ticks(first: float, last: float, most: int) -> list[Tick]:
    """As many as there can be without passing `most`, and at least two, in order of `share`."""
    low, high = sorted((first, last))
    power = math.floor(math.log10(high - low))
    steps = [Decimal(n).scaleb(p) for p in range(power + 1, power - 3, -1) for n in (5, 2, 1)]
    multiples = [
        range(math.ceil(low / float(step) - _SLACK), math.floor(high / float(step) + _SLACK) + 1)
        for step in steps
    ]
    enough = [pair for pair in zip(steps, multiples, strict=True) if len(pair[1]) >= 2]
    step, chosen = ([pair for pair in enough if len(pair[1]) <= most] or enough[:1])[-1]
    texts = _texts([n * step for n in chosen], step)
    shares = (min(max((float(n * step) - first) / (last - first), 0), 1) for n in chosen)
    return sorted(map(Tick, shares, texts, (n % 2 == 0 for n in chosen)))


def _texts(values: list[Decimal], step: Decimal) -> list[str]:
    """All with as many decimals as the step has, and with a power of ten if that is shorter."""
    power, last_digit = max(map(abs, values)).adjusted(), step.adjusted()
    if last_digit < 5 and power > -4:
        power = 0
    suffix = f"×10{str(power).translate(_SUPERSCRIPTS)}" if power else ""
    decimals = max(power - last_digit, 0)
    texts = (f"{value.scaleb(-power):.{decimals}f}{suffix}" if value else "0" for value in values)
    return [text.replace("-", "−") for text in texts]
