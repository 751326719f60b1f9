"""`film`: a scene in, a video or numbered frames out."""

import math
import os
import re
import warnings
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from fractions import Fraction
from functools import partial
from pathlib import Path
from typing import Unpack

from PIL import Image

from enfilade.arrays import Array
from enfilade.building.museum import Museum
from enfilade.errors import FileError, SceneError
from enfilade.io import video
from enfilade.io.files import check_writable, replacing
from enfilade.io.picture import Picture, read_pixels
from enfilade.outputs.crew import Crew
from enfilade.outputs.film.reel import Reel
from enfilade.outputs.options import DEFAULT_SIZE, SECONDS, AnyScene, Options
from enfilade.outputs.progress import progress_bar
from enfilade.outputs.shoots import Report, Shoot
from enfilade.scene import checks
from enfilade.scene.digest import digest
from enfilade.scene.nodes import Node

USUAL_SECONDS = 5.0
MOST_FRAMES = 1_000_000
_STILLS = (".png", ".exr")


@dataclass(frozen=True)
class Film:
    """What was written."""

    path: Path  # of the video, or of the first frame
    cover: Path | None
    frames: int
    resumed: int  # how many of them an earlier run had finished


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
    """Write an .mp4, .webm or .gif with a `cover` picture, or numbered .png or .exr frames.

    Frame i is at `time` + i / `fps`. It lasts `seconds`, or else the scene's duration, or else 5.
    A frame's number takes the place of #### in the name, or else ends it. See also `Options`.
    """
    path = checks.file_name(path, "A film's path")
    suffix, start, rate = path.suffix.lower(), SECONDS(time, "time"), _rate(fps, path)
    if suffix not in (known := (*video.CODECS, *_STILLS)):
        raise FileError(
            f"Cannot write {path}: a film's name must end in one of {', '.join(known)}."
        )
    is_video = suffix in video.CODECS
    if is_video and options.get("transparent"):
        raise FileError(f"Cannot write {path}: only .png and .exr frames can be transparent.")
    front = (
        path.with_name(f"{path.stem}-cover.jpg")
        if checks.flag(cover, "cover") and is_video
        else None
    )
    for each in filter(None, (path if is_video else _numbered(path, 0, 1), front)):
        check_writable(each)

    if options.get("tour") is None and isinstance(scene, Museum) and scene.camera is None:
        options["tour"] = len(scene.rooms) > 1
    wants_bar = checks.optional(checks.flag)(options.pop("progress", None), "progress")
    client, shoot = options.pop("client", None), Shoot(scene, size, options)
    crew = None if client is None else Crew(client, shoot)
    count = _count(checks.duration(seconds, "seconds") or shoot.duration or USUAL_SECONDS, rate)
    times = {number: start + float(number / rate) for number in range(count)}
    if is_video and suffix != ".gif" and (padded := video.even(shoot.size)) != shoot.size:
        warnings.warn(
            "A video's sides must be even, so it is padded to {}×{}.".format(*padded), stacklevel=2
        )

    with progress_bar(wants_bar) as report:
        write = partial(_write, path, front, count, shoot.size, rate)
        if is_video and shoot.renderer == "live" and not crew:
            write(picture.pixels for _, picture in _drawn(shoot, times, count, report))
            return Film(path, front, count, 0)

        reel = Reel(path, digest((shoot.digest, start, str(rate))), ".png" if is_video else suffix)
        due = {number: time for number, time in times.items() if not reel.has(number)}
        own = (
            (n, picture.encoded(reel.suffix)) for n, picture in _drawn(shoot, due, count, report)
        )
        for done, (number, data) in enumerate(crew.files(due, reel.suffix) if crew else own, 1):
            reel.keep(number, data)
            report((count - len(due) + done) / count)
        if is_video:
            write(read_pixels(reel.path(number), "srgb") for number in times)
        else:
            _deliver(reel, path, count)
    reel.discard()
    return Film(path if is_video else _numbered(path, 0, count), front, count, count - len(due))


def _rate(fps: float, path: Path) -> Fraction:
    most = 50 if path.suffix.lower() == ".gif" else 1000  # browsers slow a faster GIF down
    within = checks.Numbers(f"from 0.1 to {most}", low=0.1, high=most, fixed=True)
    return Fraction(within(fps, "fps")).limit_denominator(1001)


def _count(seconds: float, rate: Fraction) -> int:
    """The frames before the end: the one at it would repeat the first of a loop."""
    if (count := max(math.ceil(seconds * rate - 1e-3), 1)) > MOST_FRAMES:
        raise SceneError(f"A film can have {MOST_FRAMES:,} frames, got {count:,}.")
    return count


def _drawn(
    shoot: Shoot, due: dict[int, float], count: int, report: Report
) -> Iterator[tuple[int, Picture]]:
    def report_on(frame: int, share: float) -> None:
        report((frame + share) / count)

    for done, (number, time) in enumerate(due.items(), count - len(due)):
        yield number, shoot.picture(time, partial(report_on, done))


def _write(
    path: Path,
    front: Path | None,
    count: int,
    size: tuple[int, int],
    rate: Fraction,
    frames: Iterable[Array],
) -> None:
    """The cover is the middle frame."""
    middle: list[Array] = []

    def noting() -> Iterator[Array]:
        for number, pixels in enumerate(frames):
            middle.extend([pixels] * (number == count // 2))
            yield pixels

    video.write_video(path, noting(), size, rate)
    if front:
        with replacing(front) as draft:
            Image.fromarray(middle[0]).save(draft, "JPEG", quality=92)


def _numbered(path: Path, number: int, count: int) -> Path:
    marks = re.search(r"##+|%0?(\d?)d", path.stem)
    if marks is None:
        return path.with_stem(f"{path.stem}-{number:0{max(len(str(count - 1)), 4)}}")
    digits = len(marks[0]) if "#" in marks[0] else int(marks[1] or 1)
    return path.with_stem(
        f"{path.stem[: marks.start()]}{number:0{digits}}{path.stem[marks.end() :]}"
    )


def _deliver(reel: Reel, path: Path, count: int) -> None:
    with reel.writing():
        for number in range(count):
            reel.path(number).replace(_numbered(path, number, count))
    if (extra := _numbered(path, count, count)).exists():
        warnings.warn(f"{extra} and any after it are from an earlier, longer film.", stacklevel=3)
