"""The commands `render` and `film`."""

import sys
from contextlib import nullcontext
from pathlib import Path
from time import perf_counter
from typing import Annotated, Any

from typer import Context, Option

import enfilade as ef
from enfilade import flat
from enfilade.cli import arguments as given
from enfilade.io.files import check_writable
from enfilade.scene.origins import origin_of

_STILL = "A .png, .jpg, .webp, .ppm or .exr file; or .svg, for a 2D scene's ray diagram."
_FILM = "An .mp4, .webm or .gif file; or .png or .exr, for numbered frames."


def render(
    context: Context,
    scene: given.SceneName,
    output: Annotated[Path | None, Option("--output", "-o", help=_STILL)] = None,
    renderer: given.Renderer = None,
    size: given.Size = "1280x720",
    samples: given.Samples = None,
    bounces: given.Bounces = None,
    time: given.Time = 0.0,
    seed: given.Seed = None,
    show: given.Show = None,
    time_limit: given.TimeLimit = None,
    transparent: given.Transparent = False,
    portal_depth: given.PortalDepth = None,
    shutter: given.Shutter = None,
    tour: given.Tour = None,
    sampling: given.Sampling = None,
    positions: given.Positions = None,
    directions: given.Directions = None,
    scheduler: given.Scheduler = None,
    settings: given.Settings = None,
    up: given.Up = "auto",
    stats: Annotated[bool, Option("--stats", help="Print rays and times.")] = False,
) -> None:
    """Make a picture of a scene."""
    start = perf_counter()
    found = given.find(scene)
    pixels = given.size_of(size)
    options = given.options_of(context)
    with given.output_for(scene, output, ".png") as path:
        is_diagram = path.suffix.lower() == ".svg"
        if not is_diagram:
            ef.Picture.check_path(path, transparent=transparent)
        subject = ef.open_scene(found, up) if isinstance(found, Path) else found
        if is_diagram:
            return _diagram(subject, path, pixels, time, options)
        ef.Picture.check_path(path, scene=subject)
        loaded = perf_counter()
        interruption = None
        try:
            with ef.connect(scheduler) if scheduler else nullcontext() as client:
                picture = ef.render(subject, pixels, time=time, client=client, **options)
        except ef.Interrupted as stop:
            picture, interruption = stop.picture, stop
        picture.save(path, exhibit=None if output else False)
    rays, seconds, notes = picture.stats.rays, picture.stats.seconds, picture.stats.notes
    about = f"{pixels[0]}×{pixels[1]}"
    if "samples" in notes:
        about += f", {notes['samples']} samples"
    print(f"Wrote {path} ({about}) in {perf_counter() - start:.1f} s.")
    if stats:
        print(ef.Stats(rays, {"load": loaded - start} | dict(seconds), notes))
    if interruption:
        raise interruption


def _diagram(
    scene: ef.Scene | flat.Scene,
    output: Path,
    size: tuple[int, int],
    time: float,
    options: dict[str, Any],
) -> None:
    if not isinstance(scene, flat.Scene):
        raise ef.FileError(f"Cannot write {output}: only a 2D scene has a ray diagram.")
    if unused := sorted(options.keys() - {"samples", "seed", "bounces", "values"}):
        raise ef.SceneError(f"A ray diagram takes no --{unused[0].replace('_', '-')}.")
    check_writable(output, origin_of(scene).files)
    flat.diagram(scene, output, size, rays=options.pop("samples", 9), time=time, **options)
    print(f"Wrote {output}.")


def film(
    context: Context,
    scene: given.SceneName,
    output: Annotated[Path | None, Option("--output", "-o", help=_FILM)] = None,
    seconds: Annotated[float | None, Option(help="By default the scene's duration, or 5.")] = None,
    fps: Annotated[str, Option(metavar="NUMBER", help="Frames a second.")] = "30",
    cover: Annotated[bool, Option(help="Also write the middle frame, as NAME-cover.jpg.")] = True,
    renderer: given.Renderer = None,
    size: given.Size = "1280x720",
    samples: given.Samples = None,
    bounces: given.Bounces = None,
    time: given.Time = 0.0,
    seed: given.Seed = None,
    show: given.Show = None,
    time_limit: given.TimeLimit = None,
    transparent: given.Transparent = False,
    portal_depth: given.PortalDepth = None,
    shutter: given.Shutter = None,
    tour: given.Tour = None,
    sampling: given.Sampling = None,
    positions: given.Positions = None,
    directions: given.Directions = None,
    scheduler: given.Scheduler = None,
    settings: given.Settings = None,
    up: given.Up = "auto",
) -> None:
    """Make a video of a scene. Run it again to resume a traced one."""
    start = perf_counter()
    found = given.find(scene)
    pixels = given.size_of(size)
    options = given.options_of(context)
    options.update(seconds=seconds, fps=given.ratio_of(fps, "--fps"), time=time, cover=cover)
    subject = ef.open_scene(found, up) if isinstance(found, Path) else found
    with given.output_for(scene, output, ".mp4") as path:
        try:
            with ef.connect(scheduler) if scheduler else nullcontext() as client:
                made = ef.film(subject, path, pixels, client=client, **options)
        except KeyboardInterrupt:
            if Path(f"{path}.unfinished").is_dir():
                print("Stopped. The same command will go on from here.", file=sys.stderr)
            raise
    frames = f"{made.frames:,} frames"
    if made.resumed:
        frames += f", {made.resumed:,} of them from before"
    names = " and ".join(str(path) for path in (made.path, made.cover) if path)
    print(f"Wrote {names} ({frames}) in {perf_counter() - start:.1f} s.")
