"""What both tracers need to begin: the camera as a job, and how many rays go at once."""

from typing import NamedTuple

from enfilade.arrays import Array
from enfilade.cpu.threads import THREADS
from enfilade.extract.render_items import Frame
from enfilade.gpu.adapters import chosen_adapter
from enfilade.scene.camera import Pose


class Portion(NamedTuple):
    """The share of a picture's work that is to be done."""

    rows: range | None = None  # if not all
    instant: int = 0  # which of an exposure's instants, each of which gets other samples
    instants: int = 1


WHOLE = Portion()


def aim(job: Array, pose: Pose, frame: Frame, samples: int) -> None:
    width, height = int(job["width"][0]), int(job["height"][0])
    right, up, forward = pose.axes()
    half = pose.tan_half_fov if pose.height is None else pose.height / 2 / frame.unit
    start = pose.position - pose.setback * forward
    job["eye"] = (*frame.inward(start), pose.aperture / 2 / frame.unit)
    job["forward"] = (*forward, ((pose.focus or pose.distance) + pose.setback) / frame.unit)
    job["right"][:, :3], job["up"][:, :3] = right * half * width / height, up * half
    job["orthographic"] = pose.height is not None
    # Several samples share a pixel, so each need blur a texture over only part of it.
    job["widths_per_pixel"] = widths = min(samples**0.5, 4)
    job["spread"] = 2 * half / height / widths


def capacity(on_cpu: bool) -> tuple[int, int]:
    """How many threads trace at once, and how many rays each of them has in flight.

    A GPU needs long queues to keep it busy. A core is quickest with those that its cache can hold.
    """
    if on_cpu:
        return THREADS, 1 << 15
    return 1, 1 << (17 if chosen_adapter().is_software else 19)
