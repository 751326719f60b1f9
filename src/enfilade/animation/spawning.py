"""A stateless particle system: things that are born at random and soon gone.

Nothing is really made or destroyed. A fixed pool of *slots* takes the births in turn, and a slot
whose particle is not alive is scaled to nothing. A particle's random numbers are hashes of its
birth's number, so any moment can be worked out by itself.
"""

import math
from collections.abc import Callable
from dataclasses import dataclass

from enfilade import maths
from enfilade.errors import SceneError
from enfilade.maths.expression import Expr
from enfilade.maths.values import time
from enfilade.scene import checks
from enfilade.scene.nodes import Group, Node, Object, leaves

MAX_SLOTS = 10_000
_POSITIVE = checks.positive("a plain positive number", fixed=True)


@dataclass(frozen=True, eq=False)
class Life:
    """One thing, from its birth."""

    number: Expr  # which birth it is
    born: Expr  # at what time
    age: Expr  # in seconds
    share: Expr  # the fraction of its lifetime that has passed
    seed: int

    def random(self, which: int = 0, low: float = 0.0, high: float = 1.0) -> Expr:
        """A number that is its own for life. Each `which`, from 0 up, gives another."""
        return low + (high - low) * maths.random((self.number, which, self.seed))


def spawn(
    make: Callable[[Life], Node],
    rate: float,
    lifetime: float,
    *,
    seed: int = 0,
    period: float | None = None,
) -> Group:
    """About `rate` things a second, each `make(life)` for `lifetime` seconds, since long ago.

    With a `period`, the same births come again after so many seconds.
    """
    rate, lifetime = _POSITIVE(rate, "spawn's rate"), _POSITIVE(lifetime, "spawn's lifetime")
    seed = checks.whole(0, 2**24)(seed, "spawn's seed")
    if not callable(make):
        raise SceneError(f"spawn takes a function of a Life, got {checks.shown(make)}.")
    births = 0
    if period is not None:
        births = max(round(rate * _POSITIVE(period, "spawn's period")), 1)
        rate = births / period
    if (slots := math.ceil(rate * lifetime) + 1) > MAX_SLOTS:
        raise SceneError(f"spawn's rate × lifetime can be {MAX_SLOTS - 1:,}, got {slots - 1:,}.")

    particles = []
    for slot in range(slots):
        count = slot + slots * maths.floor((time * rate - slot) / slots)
        # The half keeps a GPU's rounding from deciding between two whole numbers.
        number = maths.floor((count + 0.5) % births) if births else count
        born = (count + maths.random((number, -1, seed))) / rate
        age = maths.clamp(time - born, 0, lifetime)
        particle = make(Life(number, born, age, age / lifetime, seed))
        checks.instance(Node, "an Object or a Group")(particle, "What spawn's function returns")
        if not all(isinstance(leaf, Object) for leaf, _ in leaves([particle])):
            raise SceneError("A lamp cannot be spawned. Use an Emissive object.")
        particles.append(Group(particle, scale=(time >= born) & (time < born + lifetime)))
    return Group(particles)
