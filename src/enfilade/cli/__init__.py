"""The `enfilade` command, built with Typer: one function for each subcommand.

Each parses its arguments and calls the public API. An `EnfiladeError` is shown as one line, with no
traceback.
"""

import sys
import tempfile
import warnings
import webbrowser
from io import TextIOWrapper
from pathlib import Path
from typing import Annotated, Any

import typer
from typer.core import TyperGroup

import enfilade as ef
from enfilade import museum
from enfilade.cli import arguments, inspecting, pictures, scaffold
from enfilade.cli.arguments import SCENE_HELP, ModelOptions, Orbit, SceneName, Settings, values_of


class _Commands(TyperGroup):
    """`walk` may be left out: before a scene's name, or altogether."""

    def parse_args(self, ctx: Any, args: list[str]) -> list[str]:
        is_implied = not args or (args[0] not in self.commands and arguments.names_a_scene(args[0]))
        return super().parse_args(ctx, ["walk", *args] if is_implied else args)


app = typer.Typer(
    cls=_Commands,
    help="Describe a scene once, in Python; walk it, trace it and film it. "
    "With no command, walk the scene that is named, or else the museum.",
    add_completion=False,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
    context_settings={"help_option_names": ["-h", "--help"]},
)


@app.command()
@arguments.with_shared_options
def walk(
    model: ModelOptions,
    scene: Annotated[str | None, typer.Argument(metavar="[SCENE]", help=SCENE_HELP)] = None,
    size: Annotated[str | None, typer.Option(metavar="WxH", help="The window's size.")] = None,
    orbit: Orbit = None,
    browser: Annotated[bool, typer.Option("--browser", help="Open it as a web page.")] = False,
    settings: Settings = None,
) -> None:
    """Open a window on a scene, or on the museum. It reloads when the scene's file is saved."""
    found = arguments.find(scene)
    options: dict[str, Any] = {"orbit": orbit, "values": values_of(settings)} | model.keywords()
    title = None if isinstance(found, Path) else scene or "museum"
    if browser:
        page = Path(tempfile.mkdtemp(prefix="enfilade-"), "scene.html")
        # This page stays on the machine, in a folder that only its owner can read.
        ef.publish(found, page, title=title, allow=[Path.cwd().anchor], **options)
        print(f"Opening {page.as_uri()}", flush=True)
        webbrowser.open(page.as_uri())
        return
    try:
        ef.walk(found, arguments.size_of(size) if size else None, title=title, **options)
    except ef.NoDisplayError:
        print("There is no display for a window, so here is a web page in its place.", flush=True)
        _publish(found, scene or "museum", None, **options)


app.command()(pictures.render)
app.command()(pictures.film)


@app.command()
@arguments.with_shared_options
def publish(
    model: ModelOptions,
    scene: SceneName,
    output: Annotated[Path | None, typer.Option("--output", "-o", help="An .html file.")] = None,
    title: Annotated[str | None, typer.Option(help="By default the scene's name.")] = None,
    orbit: Orbit = None,
    settings: Settings = None,
    allow: Annotated[
        list[Path] | None,
        typer.Option(metavar="PATH", help="A folder or file elsewhere that the page may hold."),
    ] = None,
) -> None:
    """Write a web page in which anyone can walk the scene."""
    found = arguments.find(scene)
    if not (title or isinstance(found, Path) or getattr(found, "name", "")):
        title = scene
    options = {"title": title, "orbit": orbit, "values": values_of(settings)} | model.keywords()
    _publish(found, scene, output, allow=allow or [], **options)


def _publish(scene: Any, name: str, output: Path | None, **options: Any) -> None:
    with arguments.output_for(name, output, ".html") as path:
        ef.publish(scene, path, **options)
    print(f"Wrote {path} ({path.expanduser().stat().st_size / 1e6:.1f} MB).")


app.command()(inspecting.compare)
app.command()(inspecting.explain)
app.command()(scaffold.new)
app.command()(scaffold.copy)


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
        kind = "software" if adapter.is_software else "GPU"
        print(f"Found   {adapter}: {kind}, {adapter.driver}")
    card = ef.Scene(ef.Object(ef.Sphere(), ef.Unlit(0.5)), background=0)
    for renderer in ("whitted", "live"):
        if renderer == "live":  # which is all that fails without a driver
            chosen = ef.chosen_adapter()
            print(f"Chosen  {chosen} (ENFILADE_ADAPTER picks another by a part of its name)")
        grey = ef.render(card, (9, 9), renderer=renderer).linear[4, 4, 0]
        if abs(grey - 0.5) > 0.01:
            raise ef.DeviceError(f"`{renderer}` drew a grey of 0.5 as {grey:.3f}.")
        print(f"Tested  `{renderer}` draws a grey ball correctly")
    if chosen.is_software:
        print("This adapter uses the processor. All works, but a GPU with its driver is faster.")


def main() -> None:
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, TextIOWrapper) and not stream.closed:  # there may be no console
            stream.reconfigure(errors="backslashreplace")
    warnings.formatwarning = lambda message, *_, **__: f"Warning: {message}\n"
    warnings.simplefilter("always", ef.ModelWarning)
    try:
        app(prog_name="enfilade")
    except ef.EnfiladeError as error:
        sys.exit(f"Error: {error}")
    except MemoryError:
        sys.exit("Error: there is not enough memory. Try a smaller picture or model.")
