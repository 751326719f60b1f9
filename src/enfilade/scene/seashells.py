"""Peter Gagliardi's super seashells: a superellipse swept along a superelliptic coil.

The radii, angles and exponents of the coil and of its cross-section go in, each of which may change
along the tube. Out comes a parametric `Surface`, with u round the tube and v along it.
"""

import math
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any, ClassVar, TypeAlias

from enfilade import maths
from enfilade.maths.expression import Expr, Scalar, Vector, lift
from enfilade.scene import checks
from enfilade.scene.surfaces import Surface

Varying: TypeAlias = Scalar | tuple[Scalar, Scalar]


def _preset(
    radius: Varying, angle: float, height: Varying, tube: Varying, **more: Any
) -> dict[str, Any]:
    return dict(coil_radius=radius, coil_angle=angle, height=height, tube_radius=tube, **more)


_TALL, _TAPER = (-1, 1), (0.3, 0)
_PRESETS = {
    "square ring": _preset(0.7, 414, 0, 0.4, coil_exponent=10, tube_exponent=8),
    "helix": _preset(0.8, 900, _TALL, 0.3, tube_exponent=(1, 2)),
    "logarithmic spiral": _preset(0.1, 1620, 0, (0, 0.3), growth=2.5),
    "Archimedean spiral": _preset((1, 0), 1260, 0, (0.2, 0)),
    "cone shell": _preset((0.5, 0), 1800, (-1, 2), (0.4, 0)),
    "star coil": _preset((1, 0), 1440, _TALL, _TAPER, coil_exponent=0.8, tube_exponent=3),
    "hourglass": _preset((1, -1), 1800, _TALL, 0.1),
    "tornado": _preset(0.1, 2880, (-1, 2), (0, 0.1), growth=3),
    "square shell": _preset((1, 0), 1260, _TALL, _TAPER, tube_exponent=10),
    "twisted star": _preset(1, 720, _TALL, 0.4, twist=(0, 1440), tube_exponent=0.8),
    "bulging strand": _preset((2, -1), 1440, _TALL, (0.3, 0.1), growth=(4, 0.1)),
    "lopsided shell": _preset(
        (1, 0),
        1440,
        _TALL,
        _TAPER,
        coil_exponent=3,
        coil_exponent_z=1,
        tube_exponent=(3, 0.1),
        tube_exponent_y=(0.1, 3),
    ),
    "star to square": _preset((0.4, 1), 1440, _TALL, _TAPER, coil_exponent=(0.8, 3)),
    "diamond cone": _preset((0.8, 0), 1440, (0, 1.25), _TAPER, tube_exponent=1),
    "twisted horn": _preset(1, 360, _TALL, _TAPER, twist=(0, 720), tube_exponent=1),
    "twisted ring": _preset(1, 378, 0, 0.3, twist=(0, 360), tube_exponent=1),
}


@dataclass(frozen=True, eq=False, init=False)
class Seashell(Surface):
    """A tube that coils round y. Each parameter is one value, or its (start, end) along the tube.

    A lone `coil_angle` is how far it winds from 0, in degrees. `twist` turns the cross-section.
    `growth` multiplies the coil's radius by exp(growth × v). An exponent of 2 is a circle, 1 a
    diamond, less a star, and 10 nearly a square; the `_z` and `_y` ones default to their twins.
    """

    PRESETS: ClassVar[Mapping[str, Mapping[str, Any]]] = _PRESETS

    def __init__(
        self,
        *,
        coil_radius: Varying = (0.5, 0.0),
        coil_angle: Varying = 1800.0,
        height: Varying = (-1.0, 1.0),
        tube_radius: Varying = (0.4, 0.0),
        twist: Varying = 0.0,
        growth: Varying = 0.0,
        coil_exponent: Varying = 2.0,
        coil_exponent_z: Varying | None = None,
        tube_exponent: Varying = 2.0,
        tube_exponent_y: Varying | None = None,
        steps: int | tuple[int, int] | None = None,
    ) -> None:
        def ends(value: Any, name: str, low: float = -math.inf) -> Expr:
            number = "a number above 0" if low == 0 else "a number"
            check = checks.Numbers(f"{number}, or its (start, end)", (1, 2), low, open_ended=True)
            return maths.vec2(check(value, f"Seashell {name}"))

        wound = ends(coil_angle, "coil_angle") * ((0, 1) if lift(coil_angle).size == 1 else 1)
        turned, rising = ends(twist, "twist"), ends(growth, "growth")
        radii, tubes = ends(coil_radius, "coil_radius"), ends(tube_radius, "tube_radius")
        heights = ends(height, "height")
        # The exponents: p and q of the coil, along x and z; m and n of the tube's cross-section.
        p, m = ends(coil_exponent, "coil_exponent", 0), ends(tube_exponent, "tube_exponent", 0)
        q = p if coil_exponent_z is None else ends(coil_exponent_z, "coil_exponent_z", 0)
        n = m if tube_exponent_y is None else ends(tube_exponent_y, "tube_exponent_y", 0)

        def point(u: Expr, v: Expr) -> Vector:
            radius, rise, tube = (maths.mix(pair.x, pair.y, v) for pair in (radii, heights, tubes))
            coil, turn = (maths.radians(maths.mix(pair.x, pair.y, v)) for pair in (wound, turned))
            # u runs clockwise, so that the outside of the tube is its front.
            section = tube * _superellipse(-maths.tau * u, _geometric(m, v), _geometric(n, v))
            outward, upward = maths.rotate(section, turn)
            distance = radius * maths.exp(_geometric(rising, v) * v) + outward
            x, z = distance * _superellipse(coil, _geometric(p, v), _geometric(q, v))
            return x, rise + upward, -z

        super().__init__(point, steps=steps or _steps_for(wound, turned))

    @staticmethod
    def preset(name: str, **changes: Any) -> "Seashell":
        """One of the 16 `PRESETS`, with any parameters changed."""
        checks.one_of(*_PRESETS)(name, "A Seashell's preset")
        return Seashell(**_PRESETS[name] | changes)


def _geometric(ends: Expr, v: Expr) -> Expr:
    """From start to end in equal ratios; in equal steps if they are not both positive."""
    if ends.is_constant and ends.data[0] == ends.data[1]:
        return ends.x
    start, end = maths.log(maths.max(ends, 1e-30))
    in_ratios = maths.exp(maths.mix(start, end, v))
    return maths.where(maths.min(*ends) > 0, in_ratios, maths.mix(ends.x, ends.y, v))


def _superellipse(angle: Expr, exponent_x: Expr, exponent_y: Expr) -> Expr:
    circle = maths.vec2(maths.cos(angle), maths.sin(angle))
    power = 2 / maths.vec2(exponent_x, exponent_y)
    if power.is_constant and (power.data == 1).all():
        return circle
    # A small power would blow up the rounding error in cos 90°.
    return maths.where(abs(circle) < 2e-5, 0, maths.sign(circle) * abs(circle) ** power)


def _steps_for(wound: Expr, turned: Expr) -> tuple[int, int]:
    """Enough steps, with the creases at each quarter turn on lines of the grid."""
    if not (wound.is_constant and turned.is_constant):
        return 48, 288
    coil, twist = (abs(pair.data[1] - pair.data[0]) for pair in (wound, turned))
    # A step for every 6° of coil, divided further until it twists by no more than about 4°.
    divisions = max(math.ceil(1.5 * twist / max(coil, 6)), 1)
    along = round(coil / 6) * divisions
    return 48, min(max(along, 96), 4000)
