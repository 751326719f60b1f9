"""Where things are over time, for choices that must hold in every frame: framing, shadow maps."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from enfilade.arrays import Array
from enfilade.maths.expression import Expr
from enfilade.maths.table import Table

# Spaced by the golden ratio, so that no period of a scene's motion hides between them.
SOON = [0.0, *(12 * (np.arange(1, 24) * 0.618034 % 1)).tolist()]
LATER = [20.0 * 1.618034**step for step in range(12)]  # up to an hour
_MOST_SAMPLES = 500_000


def sample(values: Sequence[Expr], moments: Sequence[dict[str, Any]]) -> Array:
    """(moments, values, size): vec4s or matrices at each moment, or at one if none changes."""
    table = Table.of(values)
    used = (
        moments[:: 1 + len(values) * len(moments) // _MOST_SAMPLES] if table.moving else moments[:1]
    )
    samples = np.array([table.evaluate(moment) for moment in used])
    return samples.reshape(len(used), len(values), values[0].size if values else 4)
