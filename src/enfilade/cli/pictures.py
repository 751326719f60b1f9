"""The commands `render` and `film`: a scene's name and options go in, and a file comes out.

Each checks its arguments and its output's name first, so that a mistake does not cost a render.
"""

import sys
from pathlib import Path
from time import perf_counter
from typing import Annotated, Any

from typer import Option

import enfilade as ef
from enfilade import flat
from enfilade.cli import arguments
from enfilade.offline.film import in_whole_frames

_FILM = "An .mp4, .webm or .gif file; or .png, .exr or .pfm, for numbered frames."
_STILL = (
    "A .png, .jpg, .webp, .ppm, .exr or .pfm file; or .svg or .pdf, for a 2D scene's ray diagram."
)
_TURN = 6.0  # seconds


@arguments.with_shared_options
def render(
    options: arguments.RenderOptions,
    model: arguments.ModelOptions,
    scene: arguments.SceneName,
    output: Annotated[Path | None, Option("--output", "-o", help=_STILL)] = None,
    stats: Annotated[bool, Option("--stats", help="Print rays and times.")] = False,
    diagram: Annotated[bool, Option("--diagram", help="Make the .png a ray diagram.")] = False,
) -> None:
    """Make a picture of a scene."""
    start = perf_counter()
    found = arguments.find(scene)
    keywords = options.keywords()
    with arguments.output_for(scene, output, ".png") as path:
        if diagram or path.suffix.lower() in (".svg", ".pdf"):
            return _diagram(model.open(found), path, options.size, keywords)
        size = arguments.size_of(options.size)
        ef.Picture.check_path(path, transparent=options.transparent)
        subject = model.open(found)
        if path.exists():  # only then can it be one of the scene's own files
            ef.Picture.check_path(path, scene=subject)
        loaded = perf_counter()
        interruption = None
        try:
            with options.cluster() as client:
                picture = ef.render(subject, size, client=client, **keywords)
        except ef.Interrupted as stop:
            picture, interruption = stop.picture, stop
        picture.save(path, exhibit=None if output else False)
    rays, seconds, notes = picture.stats.rays, picture.stats.seconds, picture.stats.notes
    about = f"{size[0]}×{size[1]}"
    if "samples" in notes:
        about += f", {notes['samples']} samples"
    print(f"Wrote {path} ({about}) in {perf_counter() - start:.1f} s.")
    if stats:
        print(ef.Stats(rays, {"load": loaded - start} | dict(seconds), notes))
    if interruption:
        raise interruption


def _diagram(
    scene: ef.Scene | flat.Scene, output: Path, size: str, keywords: dict[str, Any]
) -> None:
    """`size` is in pixels, or names a sheet of paper."""
    if not isinstance(scene, flat.Scene):
        raise ef.FileError(f"Cannot write {output}: only a 2D scene has a ray diagram.")
    if unused := sorted(keywords.keys() - {"samples", "seed", "bounces", "values", "time"}):
        raise ef.SceneError(f"A ray diagram takes no --{unused[0].replace('_', '-')}.")
    page = size if size[:1].isalpha() else arguments.size_of(size)
    flat.diagram(scene, output, page, rays=keywords.pop("samples", None), **keywords)
    print(f"Wrote {output}.")


@arguments.with_shared_options
def film(
    options: arguments.RenderOptions,
    model: arguments.ModelOptions,
    scene: arguments.SceneName,
    output: Annotated[Path | None, Option("--output", "-o", help=_FILM)] = None,
    seconds: Annotated[float | None, Option(help="By default the scene's duration, or 5.")] = None,
    fps: Annotated[str, Option(metavar="NUMBER", help="Frames a second.")] = "30",
    cover: Annotated[bool, Option(help="Also write the middle frame, as NAME-cover.jpg.")] = True,
) -> None:
    """Make a video of a scene; a still model turns once. Run it again to resume a traced one."""
    start = perf_counter()
    found = arguments.find(scene)
    size, keywords = arguments.size_of(options.size), options.keywords()
    rate = arguments.ratio_of(fps, "--fps")
    keywords.update(seconds=seconds, fps=rate, cover=cover)
    subject = model.open(
        found, idle_turn=in_whole_frames(_TURN if seconds is None else seconds, rate)
    )
    with arguments.output_for(scene, output, ".webm" if options.transparent else ".mp4") as path:
        try:
            with options.cluster() as client:
                made = ef.film(subject, path, size, client=client, **keywords)
        except KeyboardInterrupt:
            if Path(f"{path}.unfinished").is_dir():
                print("Stopped. The same command will go on from here.", file=sys.stderr)
            raise
    frames = f"{made.frames:,} frames"
    if made.resumed:
        frames += f", {made.resumed:,} of them from before"
    names = " and ".join(str(path) for path in (made.path, made.cover) if path)
    print(f"Wrote {names} ({frames}) in {perf_counter() - start:.1f} s.")
