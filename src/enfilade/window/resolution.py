"""Dynamic resolution: fewer pixels while things move, on a machine that is too slow for them all.

The times of recent frames go in. What comes out is the largest scale at which the next frame is
expected to meet its budget.
"""

_SCALES = (1.0, 0.85, 0.7, 0.6, 0.5, 0.42, 0.35)
_STEERING_BUDGET, _ANIMATION_BUDGET = 1 / 18, 1 / 8  # seconds a frame
_FIXED_SHARE = 0.25  # of a whole frame's time goes to planning views and to vertices, at any size


Size = tuple[int, int]


class Resolution:
    def __init__(self) -> None:
        self._full_size_time = 0.0  # the seconds that a frame would take at full size
        self._scale = 1.0

    def scale(self, *, is_steered: bool, is_animated: bool) -> float:
        """The fraction of the window's width and height to draw, which is 1 at rest."""
        if not (is_steered or is_animated):
            return 1.0
        budget = _STEERING_BUDGET if is_steered else _ANIMATION_BUDGET
        # Hysteresis: it takes time to spare to step up, or the size would flicker between steps.
        slack = {scale: 0.75 if scale > self._scale else 1.1 for scale in _SCALES}
        fitting = (s for s in _SCALES if self._full_size_time * _cost(s) <= budget * slack[s])
        self._scale = next(fitting, _SCALES[-1])
        return self._scale

    def record(self, scale: float, seconds: float) -> None:
        """Keep a moving average."""
        self._full_size_time += 0.4 * (seconds / _cost(scale) - self._full_size_time)


def _cost(scale: float) -> float:
    """Of a frame, against one of the full size."""
    return _FIXED_SHARE + (1 - _FIXED_SHARE) * scale**2
