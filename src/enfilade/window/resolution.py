"""Fewer pixels while things move, on a machine that is too slow for all of them."""

_SCALES = (1.0, 0.85, 0.7, 0.6, 0.5, 0.42, 0.35)
_WALKING, _WATCHING = 1 / 18, 1 / 8  # seconds that a frame may take


class Resolution:
    def __init__(self) -> None:
        self._whole_frame = 0.0  # the seconds that a frame would take at full size
        self._scale = 1.0

    def scale(self, *, is_steered: bool, is_animated: bool) -> float:
        """The share of the window's width and height to draw. A picture at rest gets them all."""
        if not (is_steered or is_animated):
            return 1.0
        allowed = _WALKING if is_steered else _WATCHING
        # It takes some slack to step up, or the size would flicker between two steps.
        slack = {scale: 0.75 if scale > self._scale else 1.1 for scale in _SCALES}
        fitting = (s for s in _SCALES if self._whole_frame * s**2 <= allowed * slack[s])
        self._scale = next(fitting, _SCALES[-1])
        return self._scale

    def record(self, scale: float, seconds: float) -> None:
        """Keep a running mean, taking a frame's time to be in proportion to its pixels."""
        self._whole_frame += 0.4 * (seconds / scale**2 - self._whole_frame)
