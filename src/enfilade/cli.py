"""The `enfilade` command."""

import os
import re
import sys
import time
import warnings
from pathlib import Path
from typing import Annotated, Any, Literal

import typer

import enfilade as ef
from enfilade import flat, museum
from enfilade.errors import suggest

app = typer.Typer(
    help="Describe a scene once, in Python; walk it live, and ray trace it. "
    "With no command, walk the museum.",
    add_completion=False,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
    context_settings={"help_option_names": ["-h", "--help"]},
)

_SCENE_HELP = "A built-in name, a .py file that defines `scene`, or an OBJ, glTF, STL or PLY file."
SceneName = Annotated[str, typer.Argument(metavar="SCENE", help=_SCENE_HELP)]
Settings = Annotated[
    list[str] | None,
    typer.Option("--set", metavar="NAME=VALUE", help="Set a slider; may be repeated."),
]
Up = Annotated[
    Literal["auto", "y", "z"],
    typer.Option(case_sensitive=False, help="A model file's upward axis."),
]


@app.callback(invoke_without_command=True)
def by_itself(context: typer.Context) -> None:
    if context.invoked_subcommand is None:
        walk()


@app.command()
def walk(
    scene: SceneName = "museum",
    size: Annotated[str | None, typer.Option(metavar="WxH", help="The window's size.")] = None,
    orbit: Annotated[
        bool | None, typer.Option("--orbit/--no-orbit", help="Circle the scene, or walk in it.")
    ] = None,
    settings: Settings = None,
    up: Up = "auto",
) -> None:
    """Open a window on a scene. It reloads when the scene's file is saved."""
    found = _find(scene)
    options: dict[str, Any] = {"orbit": orbit, "values": _values(settings), "up": up}
    title = None if isinstance(found, Path) else scene
    ef.walk(found, _size(size) if size else None, title=title, **options)


@app.command()
def render(
    scene: SceneName,
    output: Annotated[
        Path | None,
        typer.Option(
            "--output",
            "-o",
            help="A .png, .jpg, .webp, .ppm or .exr file; or .svg, for a 2D scene's ray diagram.",
        ),
    ] = None,
    renderer: Annotated[
        str | None,
        typer.Option(
            metavar="NAME",
            help="whitted, path or live; in 2D, gather or scatter. By default the scene's own.",
        ),
    ] = None,
    size: Annotated[str, typer.Option(metavar="WxH")] = "1280x720",
    samples: Annotated[
        int | None, typer.Option(help="For each pixel. Left out, each gets what it needs.")
    ] = None,
    bounces: Annotated[
        int | None, typer.Option(help="Surfaces that light may touch: 8, or in 2D 32.")
    ] = None,
    seconds: Annotated[float, typer.Option("--time", help="In seconds.")] = 0.0,
    seed: Annotated[int, typer.Option(help="Varies the noise.")] = 0,
    show: Annotated[
        str | None,
        typer.Option(
            metavar="VIEW", help="normal, depth, albedo or cost; in 2D, normal or distance."
        ),
    ] = None,
    time_limit: Annotated[
        float | None, typer.Option(help="Path trace for so many seconds.")
    ] = None,
    transparent: Annotated[
        bool, typer.Option("--transparent", help="Path trace, with no background.")
    ] = False,
    portal_depth: Annotated[int | None, typer.Option(help="Portals seen through in a row.")] = None,
    sampling: Annotated[
        str | None, typer.Option(help="For gather: uniform, stratified or low-discrepancy.")
    ] = None,
    positions: Annotated[int | None, typer.Option(help="For gather: points in a pixel.")] = None,
    directions: Annotated[int | None, typer.Option(help="For gather: rays from each.")] = None,
    settings: Settings = None,
    up: Up = "auto",
    stats: Annotated[bool, typer.Option("--stats", help="Print rays and times.")] = False,
) -> None:
    """Make a picture of a scene."""
    start = time.perf_counter()
    found, pixels, values = _find(scene), _size(size), _values(settings)
    output = output or _unused(Path(scene).stem)
    is_diagram = output.suffix.lower() == ".svg"
    if not is_diagram:
        ef.Picture.check_path(output, transparent=transparent)
    subject = ef.open_scene(found, up) if isinstance(found, Path) else found
    if is_diagram:
        if not isinstance(subject, flat.Scene):
            raise ef.FileError(f"Cannot write {output}: only a 2D scene has a ray diagram.")
        rays, most = 9 if samples is None else samples, 32 if bounces is None else bounces
        flat.diagram(subject, output, pixels, rays=rays, bounces=most, time=seconds, values=values)
        print(f"Wrote {output}.")
        return
    loaded = time.perf_counter()
    interruption = None
    try:
        picture = ef.render(
            subject,
            pixels,
            renderer=renderer and renderer.lower(),
            samples=samples,
            bounces=bounces,
            time=seconds,
            seed=seed,
            values=values,
            show=show and show.lower(),
            portal_depth=portal_depth,
            time_limit=time_limit,
            transparent=transparent,
            sampling=sampling and sampling.lower(),
            positions=positions,
            directions=directions,
        )
    except ef.Interrupted as stop:
        picture, interruption = stop.picture, stop
    picture.save(output)
    taken = picture.stats.notes.get("samples")
    about = f"{pixels[0]}×{pixels[1]}" + (f", {taken} samples" if taken else "")
    print(f"Wrote {output} ({about}) in {time.perf_counter() - start:.1f} s.")
    if stats:
        print(
            ef.Stats(
                picture.stats.rays,
                {"load": loaded - start} | picture.stats.seconds,
                picture.stats.notes,
            )
        )
    if interruption:
        raise interruption


@app.command("list")
def list_scenes() -> None:
    """Name the built-in scenes."""
    for name in museum.names():
        print(f"{name:17} {museum.summary(name)}")


@app.command()
def doctor() -> None:
    """Show the graphics adapters, and check that the chosen one draws."""
    print(f"Enfilade {ef.__version__} on Python {sys.version.split()[0]} ({sys.platform})")
    for adapter in ef.adapters():
        print(
            f"Found   {adapter}: {'software' if adapter.is_software else 'GPU'}, {adapter.driver}"
        )
    chosen = ef.chosen_adapter()
    print(f"Chosen  {chosen} (ENFILADE_ADAPTER picks another by a part of its name)")
    card = ef.Scene(ef.Object(ef.Sphere(), ef.Unlit(0.5)), background=0)
    for renderer in ("live", "whitted"):
        grey = ef.render(card, (9, 9), renderer=renderer).linear[4, 4, 0]
        if abs(grey - 0.5) > 0.01:
            raise ef.DeviceError(f"{chosen} drew a grey of 0.5 as {grey:.3f} in `{renderer}`.")
    print("Tested  both renderers draw a grey ball correctly")
    if chosen.is_software:
        print("This adapter uses the processor. All works, but a GPU with its driver is faster.")


def _find(name: str) -> ef.Scene | flat.Scene | Path:
    """A built-in scene, or else the path of a file."""
    plain = name.strip().lower().replace("_", "-")
    if plain in museum.names():
        return museum.scene(plain)
    if not Path(name).suffix and not os.path.lexists(name):
        hint = suggest(plain, museum.names())
        raise ef.SceneError(f"{name!r} is neither a built-in scene nor a file. {hint}")
    return Path(name)


def _size(text: str) -> tuple[int, int]:
    match = re.fullmatch(r"\s*(\d{1,9})\s*[xX×,]\s*(\d{1,9})\s*", text)
    if match is None:
        raise ef.SceneError(f"--size must be a width and a height, as in 1280x720, got {text!r}.")
    return int(match[1]), int(match[2])


def _values(settings: list[str] | None) -> dict[str, float]:
    values = {}
    for setting in settings or []:
        name, _, value = setting.rpartition("=")
        try:
            values[name.strip()] = float(value)
        except ValueError:
            name = ""
        if not name:
            raise ef.SceneError(f"--set takes a name and a number, as in lamp=5, got {setting!r}.")
    return values


def _unused(stem: str) -> Path:
    """A name for a picture that was given none. A model's texture often has the obvious one."""
    path, number = Path(f"{stem}.png"), 1
    while os.path.lexists(path):
        number += 1
        path = Path(f"{stem}-{number}.png")
    return path


def main() -> None:
    for stream in (sys.stdout, sys.stderr):
        stream.reconfigure(errors="backslashreplace")  # type: ignore[union-attr]
    warnings.formatwarning = lambda message, *_, **__: f"Warning: {message}\n"
    warnings.simplefilter("always", ef.ModelWarning)
    try:
        app(prog_name="enfilade")
    except ef.EnfiladeError as error:
        sys.exit(f"Error: {error}")
    except MemoryError:
        sys.exit("Error: there is not enough memory. Try a smaller picture or model.")
