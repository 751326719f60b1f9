"""Motion as expressions of time: keyframes, paths, joints, things that come and go, and cameras."""

from enfilade.animation.cameras import fly, orbit, tour
from enfilade.animation.keyframes import EASINGS, keyframes
from enfilade.animation.limbs import joint, knee, look_at
from enfilade.animation.spawning import Life, spawn
from enfilade.animation.splines import Spline

__all__ = [
    "EASINGS",
    "Life",
    "Spline",
    "fly",
    "joint",
    "keyframes",
    "knee",
    "look_at",
    "orbit",
    "spawn",
    "tour",
]
