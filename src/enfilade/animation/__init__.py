"""Motion as expressions of time: keyframes, splines, joints, particles and cameras.

Nothing is simulated or kept from one frame to the next. Each function returns a closed-form
expression of the time, or nodes that hold one, so any frame can be drawn alone.
"""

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
