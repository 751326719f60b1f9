"""What a tracer is asked to do: the job that its shaders read, and the part of the picture.

A camera's pose goes in, and the fields of `Job` in `wgsl/job.wgsl` come out, in render space.
"""

from collections.abc import Callable
from typing import NamedTuple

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
    width, height = job["size"][0].tolist()
    right, up, forward = pose.axes()
    half = pose.tan_half_fov if pose.height is None else pose.height / 2 / frame.unit
    job["eye"] = frame.inward(pose.position - pose.setback * forward)
    job["right"], job["up"], job["forward"] = right * half * width / height, up * half, forward
    job["orthographic"] = pose.height is not None
    job["lens_radius"] = pose.aperture / 2 / frame.unit
    job["focus_distance"] = ((pose.focus or pose.distance) + pose.setback) / frame.unit
    # Several samples share a pixel, so each one's ray cone need cover only part of it.
    job["widths_per_pixel"] = widths = min(samples**0.5, 4)
    job["spread"] = 2 * half / height / widths
