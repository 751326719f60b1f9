"""What a tracer is asked to do: the job that its shaders read, and the part of the picture.

A camera's pose goes in, and the fields of `Job` in `wgsl/job.wgsl` come out, in render space.
"""

from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

import numpy as np

from enfilade.arrays import Array
from enfilade.geometry.items import Frame
from enfilade.scene.camera import Pose
from enfilade.trace.layout import JOB


class Portion(NamedTuple):
    """The part of a picture's work that is to be done."""

    rows: range | None = None  # if not all
    instant: int = 0  # which of an exposure's instants, each of which gets other samples
    instants: int = 1


WHOLE = Portion()
Progress = Callable[[float], None]  # is told the fraction that is done


def new_job(size: tuple[int, int], bounces: int, seed: int) -> Array:
    job = np.zeros(1, JOB)
    job["size"], job["bounces"], job["seed"], job["two"] = size, bounces, seed, 2
    return job


def set_camera(job: Array, pose: Pose, frame: Frame, samples: int) -> None:
    for name, value in camera_fields(pose, frame, job["size"][0].tolist(), samples).items():
        job[name] = value


def camera_fields(pose: Pose, frame: Frame, size: Sequence[int], samples: int) -> dict[str, Any]:
    """This is portable Python, which a page runs too."""
    (width, height), (right, up, forward) = size, pose.axes()
    half = pose.tan_half_fov if pose.height is None else pose.height / 2 / frame.unit
    # Several samples share a pixel, so each one's ray cone need cover only part of it.
    widths = min(samples**0.5, 4)
    return {
        "eye": (pose.position - pose.setback * forward - frame.origin) / frame.unit,
        "right": right * half * width / height,
        "up": up * half,
        "forward": forward,
        "orthographic": int(pose.height is not None),
        "lens_radius": pose.aperture / 2 / frame.unit,
        "focus_distance": ((pose.focus or pose.distance) + pose.setback) / frame.unit,
        "widths_per_pixel": widths,
        "spread": 2 * half / height / widths,
    }
