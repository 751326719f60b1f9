"""The commands' arguments: how Typer declares each, and how its text is parsed.

Each option is declared once. `RenderOptions` holds those that `render` and `film` share, and
`ModelOptions` those that all four verbs do, so one that is added there is on each.
"""

import os
import re
from collections.abc import Callable
from contextlib import AbstractContextManager, nullcontext
from fractions import Fraction
from functools import wraps
from inspect import Signature, signature
from pathlib import Path
from typing import Annotated, Any, Literal, NamedTuple

from typer import Argument, Option

import enfilade as ef
from enfilade import flat, museum
from enfilade.collection import opened
from enfilade.collection.staging import changed_options, staged
from enfilade.errors import suggest
from enfilade.files import unused_name
from enfilade.paths import real

SCENE_HELP = "A .py file that defines `scene`, a model file, a folder, or a built-in name."
SceneName = Annotated[str, Argument(metavar="SCENE", help=SCENE_HELP)]
_SET = Option("--set", metavar="NAME=VALUE", help="Set a slider; may be repeated.")
Settings = Annotated[list[str] | None, _SET]
_UP = Option(case_sensitive=False, help="A model file's upward axis.")
_ORBIT = Option("--orbit/--no-orbit", help="Circle the scene, or walk in it.")
Orbit = Annotated[bool | None, _ORBIT]
_RENDERERS = "whitted, path or live; in 2D, gather or scatter. By default the scene's own."
_DENOISE = "Filter out the path tracer's grain. On, unless --samples is given."
_VIEWS = "normal, depth, albedo or cost; in 2D, normal or distance."


def _option(help: str, *flags: str, metavar: str | None = None) -> Any:
    return Option(None, *flags, help=help, metavar=metavar)


class RenderOptions(NamedTuple):
    """The options that `render` and `film` share. None means that one was not given."""

    renderer: str | None = _option(_RENDERERS, metavar="NAME")
    size: Annotated[str, Option(metavar="WxH")] = "1280x720"
    samples: int | None = _option("For each pixel. Left out, each gets what it needs.")
    denoise: bool | None = _option(_DENOISE, "--denoise/--no-denoise")
    bounces: int | None = _option("Surfaces that light may touch: 8, or in 2D any.")
    time: Annotated[float, Option(help="In seconds; for a film, of its first frame.")] = 0.0
    seed: int | None = _option("Varies the noise.")
    show: str | None = _option(_VIEWS, metavar="VIEW")
    time_limit: float | None = _option("Path trace each picture for so many seconds.")
    transparent: bool = Option(False, "--transparent", help="Leave out the background.")
    portal_depth: int | None = _option("Portals seen through in a row.")
    shutter: str | None = _option("Motion blur over so long, as in 1/60.", metavar="SECONDS")
    tour: bool | None = _option("See a museum from its guided tour.", "--tour/--no-tour")
    sampling: str | None = _option("For gather: uniform, stratified or low-discrepancy.")
    positions: int | None = _option("For gather: points in a pixel.")
    directions: int | None = _option("For gather: rays from each.")
    scheduler: str | None = _option("Share the work over a Dask cluster.", metavar="ADDRESS")
    settings: Settings = None

    def keywords(self) -> dict[str, Any]:
        """Those that were given, as `ef.render` and `ef.film` take them."""
        fields = self._asdict() | {"transparent": self.transparent or None}  # off is not given
        given = {name: value for name, value in fields.items() if value is not None}
        for name in ("size", "scheduler", "settings"):  # these are passed in other ways
            given.pop(name, None)
        for name in given.keys() & {"renderer", "show", "sampling"}:
            given[name] = str(given[name]).lower()
        if self.shutter is not None:
            given["shutter"] = ratio_of(self.shutter, "--shutter")
        return given | {"values": values_of(self.settings)}

    def cluster(self) -> AbstractContextManager[Any]:
        """Gives a Dask client, or None to work on this machine."""
        return ef.connect(self.scheduler) if self.scheduler else nullcontext()


class ModelOptions(NamedTuple):
    """The studio's options, which every verb has."""

    up: Annotated[Literal["auto", "y", "z"], _UP] = "auto"
    animation: str | None = _option("A model's clip: its name or number, or none.", metavar="NAME")
    variant: str | None = _option("A model's materials: their name or number.", metavar="NAME")
    camera: str | None = _option("A camera in the model's file.", metavar="NAME")
    environment: str | None = _option("A panorama that lights a model.", metavar="FILE")
    floor: bool = Option(True, "--floor/--no-floor", help="Show a model's shadow.")
    turntable: float | None = _option("Turn a model once in so long.", metavar="SECONDS")
    exposure: float = Option(0.0, metavar="STOPS", help="Each doubles the light.")

    def keywords(self) -> dict[str, Any]:
        """Those that were given, as `ef.open_scene` takes them."""
        given = {name: value for name, value in self._asdict().items() if value is not None}
        if given.get("animation") == "none":
            given["animation"] = None
        return changed_options(given)

    def open(self, found: ef.Scene | flat.Scene | Path, idle_turn: float | None = None) -> Any:
        if isinstance(found, Path):
            return opened(found, self.keywords(), idle_turn=idle_turn)
        return staged(found, self.keywords())


def with_shared_options(command: Callable[..., None]) -> Callable[..., None]:
    """Show Typer, which reads signatures, the fields of a command's `options` and `model`."""
    parameters = signature(command).parameters
    groups: dict[str, Any] = {"options": RenderOptions, "model": ModelOptions}
    groups = {name: group for name, group in groups.items() if name in parameters}

    @wraps(command)
    def run(**given: Any) -> None:
        shared = {name: group(*map(given.pop, group._fields)) for name, group in groups.items()}
        command(**shared, **given)

    own = [parameter for name, parameter in parameters.items() if name not in groups]
    fields = [field for group in groups.values() for field in signature(group).parameters.values()]
    vars(run)["__signature__"] = Signature([*own, *fields])
    return run


def ratio_of(text: str, what: str) -> float:
    try:
        return float(Fraction(text) if "/" in text else text)
    except (ValueError, ArithmeticError):
        raise ef.SceneError(f"{what} must be a number or a fraction, got {text!r}.") from None


def built_in_spelling(name: str) -> str:
    """From "Hello_light" to "hello-light"."""
    return name.strip().lower().replace("_", "-")


def names_a_scene(word: str) -> bool:
    """Whether it is more likely to do that than to be a mistyped command or an option."""
    is_path = os.path.lexists(word) or bool(Path(word).suffix)
    return not word.startswith("-") and (is_path or built_in_spelling(word) in museum.names())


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


def values_of(settings: list[str] | None) -> dict[str, float | str]:
    """What is not a number may be one of a `Choice`'s labels."""
    values: dict[str, float | str] = {}
    for setting in settings or []:
        name, _, value = setting.rpartition("=")
        try:
            values[name.strip()] = float(value)
        except ValueError:
            values[name.strip()] = value
        if not name:
            raise ef.SceneError(f"--set takes a name and a number, as in lamp=5, got {setting!r}.")
    return values


def output_for(scene: str, output: Path | None, suffix: str) -> AbstractContextManager[Path]:
    """The file that was named; or else a free name like the scene's, which no other run takes."""
    if output:
        return nullcontext(output)
    path = real(scene)
    stem = path.name if path.is_dir() else path.stem
    return unused_name(Path(f"{stem.lstrip('.') or 'museum'}{suffix}"))
