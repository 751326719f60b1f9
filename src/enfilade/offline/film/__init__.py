"""`film`: a scene in, a video or numbered frames out.

Each frame is the still for its time. Frames are streamed to the encoder, so memory does not grow
with the film's length. Slow ones first go to a checkpoint on disk, from which a run can be resumed.
"""

import math
import os
import warnings
from collections.abc import Iterable, Iterator
from contextlib import nullcontext
from dataclasses import dataclass
from fractions import Fraction
from functools import partial
from pathlib import Path
from typing import Unpack

import numpy as np

from enfilade.arrays import Array
from enfilade.building.museum import Museum
from enfilade.errors import FileError, SceneError
from enfilade.files import check_writable, claiming, write_file, writing
from enfilade.io import video
from enfilade.io.marks import mark, mark_of
from enfilade.io.picture import Picture, encoded
from enfilade.offline.cluster import ClusterJob
from enfilade.offline.film.checkpoint import Checkpoint
from enfilade.offline.film.names import check_frames, cover_of, numbered
from enfilade.offline.job import RenderJob
from enfilade.offline.options import DEFAULT_SIZE, SECONDS, AnyScene, Options, check_names
from enfilade.offline.progress import Report, progress_bar
from enfilade.scene import checks
from enfilade.scene.digest import digest
from enfilade.scene.image_files import read_image
from enfilade.scene.nodes import Node
from enfilade.scene.origins import origin_of

DEFAULT_SECONDS = 5.0
MAX_FRAMES = 1_000_000
_STILLS = (".png", ".exr", ".pfm")


@dataclass(frozen=True)
class Film:
    """What `film` wrote: its files, its count of frames, and how many of them were resumed."""

    path: Path  # of the video, or of the first frame
    cover: Path | None
    frames: int
    resumed: int  # frames that an earlier run had finished


def film(
    scene: AnyScene | Node,
    path: str | os.PathLike[str],
    size: tuple[int, int] = DEFAULT_SIZE,
    *,
    seconds: float | None = None,
    fps: float = 30,
    time: float = 0.0,
    cover: bool = True,
    **options: Unpack[Options],
) -> Film:
    """Write an .mp4, .webm or .gif with a `cover` picture, or numbered .png, .exr or .pfm frames.

    Frame i is at `time` + i / `fps`. It lasts `seconds`, or else the scene's duration, or else 5.
    A frame's number takes the place of #### in the name, or else ends it. See also `Options`.
    """
    check_names(options, "scene", "path", "size", "seconds", "fps", "time", "cover")
    path = checks.file_name(path, "A film's path")
    start = SECONDS(time, "time")
    suffix = path.suffix.lower()
    rate = _frame_rate(fps, suffix)
    if suffix not in (*video.CODECS, *_STILLS):
        known = ", ".join((*video.CODECS, *_STILLS))
        raise FileError(f"Cannot write {path}: a film's name must end in one of {known}.")
    is_video = suffix in video.CODECS
    has_alpha = bool(options.get("transparent"))
    if has_alpha and suffix not in (".webm", ".png", ".exr"):
        raise FileError(f"Cannot write {path}: only .webm, .png and .exr can be transparent.")
    has_cover = checks.flag(cover, "cover") and is_video
    check_writable(path if is_video else numbered(path, 0, 1))

    if options.get("tour") is None and isinstance(scene, Museum) and scene.camera is None:
        options["tour"] = len(scene.rooms) > 1
    wants_bar = checks.optional(checks.flag)(options.pop("progress", None), "progress")
    client = options.pop("client", None)
    job = RenderJob(scene, size, options)
    cluster = None if client is None else ClusterJob(client, job)
    seconds = checks.duration(seconds, "seconds") or job.duration or DEFAULT_SECONDS
    count = _frame_count(seconds, rate)
    times = {number: start + float(number / rate) for number in range(count)}
    if is_video and suffix != ".gif" and (padded := video.even(job.size)) != job.size:
        notice = f"A video's sides must be even, so it is padded to {padded[0]}×{padded[1]}."
        warnings.warn(notice, stacklevel=3)

    inputs = origin_of(job.scene).files
    first = path if is_video else numbered(path, 0, count)
    check_writable(first, inputs)
    with (
        claiming(first),
        cover_of(path, inputs) if has_cover else nullcontext() as cover_path,
        progress_bar(wants_bar) as report,
    ):
        if not is_video:
            check_frames(path, count, inputs)

        def write(frames: Iterable[Array]) -> None:
            cover_pixels: list[Array] = []
            frames = _keeping(frames, count // 2, cover_pixels)
            video.write_video(path, frames, job.size, rate, has_alpha)
            if cover_path:  # it is the middle frame
                write_file(
                    cover_path, encoded(_on_white(cover_pixels[0]), ".jpg", mark("cover", path))
                )

        if is_video and job.renderer == "live" and not cluster:
            pictures = _rendered(job, times.items(), times, report)
            write(picture.stored_pixels() for _, picture in pictures)
            return Film(path, cover_path, count, 0)

        # Slower frames are kept on disk as they finish, so that the film can be resumed.
        key, kept_as = digest((job.digest, start, str(rate))), ".png" if is_video else suffix
        checkpoint = Checkpoint(path, key, kept_as)
        resumed: list[int] = []
        missing = _missing(job, times, checkpoint, resumed)
        as_frame = mark("frame", first)
        if cluster:
            files = cluster.files(missing, kept_as, as_frame)
        else:
            rendered = _rendered(job, missing, times, report)
            files = ((number, picture.encoded(kept_as, as_frame)) for number, picture in rendered)
        for done, (number, data) in enumerate(files, 1):
            checkpoint.keep(number, data)
            report((len(resumed) + done) / count)
        if is_video:
            write(read_image(checkpoint.path(n)).srgb[..., : 3 + has_alpha] for n in times)
        else:
            check_frames(path, count, inputs)  # again, since hours may have passed
            _move_frames(checkpoint, path, count)
        checkpoint.discard()
    return Film(first, cover_path, count, len(resumed))


def in_whole_frames(seconds: float, fps: float) -> float:
    """How long a film of some `seconds` really lasts, and so the period at which it would loop."""
    rate = _frame_rate(fps)
    return float(_frame_count(checks.duration(seconds, "seconds"), rate) / rate)


def _frame_rate(fps: float, suffix: str = "") -> Fraction:
    most = 50 if suffix == ".gif" else 1000  # browsers slow a faster GIF down
    within = checks.Numbers(f"from 0.1 to {most}", low=0.1, high=most, fixed=True)
    return Fraction(within(fps, "fps")).limit_denominator(1001)  # as in NTSC's 30000/1001


def _frame_count(seconds: float, rate: Fraction) -> int:
    """The frames before the end: the one at it would repeat the first of a loop."""
    if (count := max(math.ceil(seconds * rate - 1e-3), 1)) > MAX_FRAMES:
        raise SceneError(f"A film can have {MAX_FRAMES:,} frames, got {count:,}.")
    return count


def _missing(
    job: RenderJob, times: dict[int, float], checkpoint: Checkpoint, resumed: list[int]
) -> Iterator[tuple[int, float]]:
    """The frames that the checkpoint lacks, one by one, so that a simulation does not run ahead."""
    for number, time in times.items():
        if job.series:
            frames = tuple(frame for each in job.frames_at(time) for frame in each.values())
            checkpoint.expect(number, digest(frames))
        if checkpoint.has(number):
            resumed.append(number)
        else:
            yield number, time


def _rendered(
    job: RenderJob, missing: Iterable[tuple[int, float]], times: dict[int, float], report: Report
) -> Iterator[tuple[int, Picture]]:
    def report_on(frame: int, fraction: float) -> None:
        report((frame + fraction) / len(times))

    for number, time in missing:
        yield number, job.picture(time, partial(report_on, number), times.get(number + 1))


def _keeping(frames: Iterable[Array], wanted: int, kept: list[Array]) -> Iterator[Array]:
    """The same frames. The one of a certain number is also put in a list as it passes."""
    for number, pixels in enumerate(frames):
        if number == wanted:
            kept.append(pixels)
        yield pixels


def _on_white(pixels: Array) -> Array:
    if pixels.shape[2] == 3:
        return pixels
    return (255.5 - (255 - pixels[..., :3]) * (pixels[..., 3:] / 255)).astype(np.uint8)


def _move_frames(checkpoint: Checkpoint, path: Path, count: int) -> None:
    for number in range(count):
        with writing(frame := numbered(path, number, count)):
            checkpoint.path(number).replace(frame)
    if mark_of(extra := numbered(path, count, count)):
        warnings.warn(f"{extra} and any after it are from an earlier, longer film.", stacklevel=4)
