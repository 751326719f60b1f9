"""The `enfilade` command."""

import sys
import tempfile
import warnings
import webbrowser
from pathlib import Path
from typing import Annotated, Any

import typer

import enfilade as ef
from enfilade import museum
from enfilade.cli import beginnings, pictures
from enfilade.cli.arguments import (
    Orbit,
    SceneName,
    Settings,
    Up,
    find,
    size_of,
    stem_of,
    unused,
    values_of,
)

app = typer.Typer(
    help="Describe a scene once, in Python; walk it, trace it and film it. "
    "With no command, walk the museum.",
    add_completion=False,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
    context_settings={"help_option_names": ["-h", "--help"]},
)


@app.callback(invoke_without_command=True)
def by_itself(context: typer.Context) -> None:
    if context.invoked_subcommand is None:
        walk()


@app.command()
def walk(
    scene: SceneName = "museum",
    size: Annotated[str | None, typer.Option(metavar="WxH", help="The window's size.")] = None,
    orbit: Orbit = None,
    browser: Annotated[bool, typer.Option("--browser", help="Open it as a web page.")] = False,
    settings: Settings = None,
    up: Up = "auto",
) -> None:
    """Open a window on a scene. It reloads when the scene's file is saved."""
    found = find(scene)
    options: dict[str, Any] = {"orbit": orbit, "values": values_of(settings), "up": up}
    title = None if isinstance(found, Path) else scene
    if browser:
        page = Path(tempfile.mkdtemp(prefix="enfilade-"), "scene.html")
        ef.publish(found, page, title=title, **options)
        print(f"Opening {page.as_uri()}", flush=True)
        webbrowser.open(page.as_uri())
        return
    try:
        ef.walk(found, size_of(size) if size else None, title=title, **options)
    except ef.NoDisplayError:
        print("There is no display for a window, so here is a web page in its place.", flush=True)
        publish(scene, orbit=orbit, settings=settings, up=up)


app.command()(pictures.render)
app.command()(pictures.film)


@app.command()
def publish(
    scene: SceneName,
    output: Annotated[Path | None, typer.Option("--output", "-o", help="An .html file.")] = None,
    title: Annotated[str | None, typer.Option(help="By default the scene's name.")] = None,
    orbit: Orbit = None,
    settings: Settings = None,
    up: Up = "auto",
) -> None:
    """Write a web page in which anyone can walk the scene."""
    output = output or unused(stem_of(scene), ".html")
    ef.publish(find(scene), output, title=title, orbit=orbit, values=values_of(settings), up=up)
    print(f"Wrote {output} ({output.stat().st_size / 1e6:.1f} MB).")


app.command()(beginnings.new)
app.command()(beginnings.copy)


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
