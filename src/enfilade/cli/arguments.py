"""What the commands' arguments look like, and what they mean."""

import os
import re
from contextlib import AbstractContextManager, nullcontext
from fractions import Fraction
from pathlib import Path
from typing import Annotated, Any, Literal

import typer
from typer import Option

import enfilade as ef
from enfilade import flat, museum
from enfilade.errors import suggest
from enfilade.io.files import unused_name

SCENE_HELP = "A .py file that defines `scene`, a model file, a folder, or a built-in name."
SceneName = Annotated[str, typer.Argument(metavar="SCENE", help=SCENE_HELP)]
Settings = Annotated[
    list[str] | None,
    Option("--set", metavar="NAME=VALUE", help="Set a slider; may be repeated."),
]
Up = Annotated[
    Literal["auto", "y", "z"],
    Option(case_sensitive=False, help="A model file's upward axis."),
]

Renderer = Annotated[
    str | None,
    Option(
        metavar="NAME",
        help="whitted, path or live; in 2D, gather or scatter. By default the scene's own.",
    ),
]
Orbit = Annotated[
    bool | None, Option("--orbit/--no-orbit", help="Circle the scene, or walk in it.")
]
Size = Annotated[str, Option(metavar="WxH")]
Samples = Annotated[int | None, Option(help="For each pixel. Left out, each gets what it needs.")]
Bounces = Annotated[int | None, Option(help="Surfaces that light may touch: 8, or in 2D any.")]
Time = Annotated[float, Option(help="In seconds; for a film, of its first frame.")]
Seed = Annotated[int | None, Option(help="Varies the noise.")]
Show = Annotated[
    str | None,
    Option(metavar="VIEW", help="normal, depth, albedo or cost; in 2D, normal or distance."),
]
TimeLimit = Annotated[float | None, Option(help="Path trace each picture for so many seconds.")]
Transparent = Annotated[bool, Option("--transparent", help="Path trace, with no background.")]
PortalDepth = Annotated[int | None, Option(help="Portals seen through in a row.")]
Shutter = Annotated[
    str | None, Option(metavar="SECONDS", help="Motion blur over so long, as in 1/60.")
]
Tour = Annotated[bool | None, Option("--tour/--no-tour", help="See a museum from its guided tour.")]
Sampling = Annotated[str | None, Option(help="For gather: uniform, stratified or low-discrepancy.")]
Positions = Annotated[int | None, Option(help="For gather: points in a pixel.")]
Directions = Annotated[int | None, Option(help="For gather: rays from each.")]
Scheduler = Annotated[
    str | None, Option(metavar="ADDRESS", help="Share the work over a Dask cluster.")
]

_WORDS = ("renderer", "show", "sampling")  # options that may be typed in any case
_OTHERS = (
    "samples",
    "bounces",
    "seed",
    "time_limit",
    "portal_depth",
    "tour",
    "positions",
    "directions",
)


def options_of(context: typer.Context) -> dict[str, Any]:
    """Those that were given of the options that `render` and `film` share."""
    given = context.params
    options = {name: given[name] for name in _OTHERS}
    options |= {name: given[name].lower() for name in _WORDS if given[name] is not None}
    options["transparent"] = given["transparent"] or None  # a flag that is off was not given
    options["values"] = values_of(given["settings"])
    if given["shutter"] is not None:
        options["shutter"] = ratio_of(given["shutter"], "--shutter")
    return {name: value for name, value in options.items() if value is not None}


def ratio_of(text: str, what: str) -> float:
    try:
        return float(Fraction(text) if "/" in text else text)
    except (ValueError, ArithmeticError):
        raise ef.SceneError(f"{what} must be a number or a fraction, got {text!r}.") from None


def built_in_spelling(name: str) -> str:
    """From "Hello_light" to "hello-light"."""
    return name.strip().lower().replace("_", "-")


def find(name: str | None) -> ef.Scene | flat.Scene | Path:
    """The path of a file or a folder; or, if there is none of this name, a built-in scene."""
    if name is None:
        return museum.scene("museum")
    plain = built_in_spelling(name)
    if os.path.lexists(name):
        return Path(name)
    if plain in museum.names():
        # Windows and macOS would find "Gallery" for "gallery", and so do we.
        alike = (path for path in Path().glob("*") if path.name.lower() == name.strip().lower())
        return min(alike, default=None) or museum.scene(plain)
    if not Path(name).suffix and not os.path.lexists(Path(name).expanduser()):
        hint = suggest(plain, museum.names())
        raise ef.SceneError(f"{name!r} is neither a built-in scene nor a file. {hint}")
    return Path(name)


def size_of(text: str) -> tuple[int, int]:
    match = re.fullmatch(r"\s*(\d{1,9})\s*[xX×,]\s*(\d{1,9})\s*", text)
    if match is None:
        raise ef.SceneError(f"--size must be a width and a height, as in 1280x720, got {text!r}.")
    return int(match[1]), int(match[2])


def values_of(settings: list[str] | None) -> dict[str, float]:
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


def output_for(scene: str, output: Path | None, suffix: str) -> AbstractContextManager[Path]:
    """The file that was named; or else a free name like the scene's, which no other run takes."""
    if output:
        return nullcontext(output)
    whole = Path(os.path.realpath(scene))
    stem = whole.name if whole.is_dir() else whole.stem
    return unused_name(Path(f"{stem.lstrip('.') or 'museum'}{suffix}"))
