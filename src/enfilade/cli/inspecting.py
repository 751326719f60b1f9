"""The commands `compare` and `explain`: where two pictures differ, and how ours came about."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Exit, Option

import enfilade as ef
from enfilade.cli import arguments
from enfilade.files import is_among
from enfilade.paths import real

_DISPLAY = "How .pfm, .exr and .hdr files are seen: srgb, raw, neutral or filmic."
_TOLERANCE = "Exit with 1 if any pixel is off by more than so many of the 255 levels."


def compare(
    first: Annotated[Path, Argument(metavar="A", help="A picture file.")],
    second: Annotated[Path, Argument(metavar="B", help="Another, of the same size.")],
    output: Annotated[
        Path | None, Option("--output", "-o", help="A picture of where they differ.")
    ] = None,
    display: Annotated[str, Option(metavar="NAME", help=_DISPLAY)] = "srgb",
    tolerance: Annotated[int | None, Option(metavar="LEVELS", min=0, help=_TOLERANCE)] = None,
) -> None:
    """Measure how two pictures differ, and find the pixel at which they differ most."""
    if output:
        ef.Picture.check_path(output)
        if is_among(output, [real(first), real(second)]):
            raise ef.FileError(f"Cannot write {output}: it is being compared, and would be lost.")
    result = ef.compare(first, second, display=display.lower())
    print(result)
    if result.worst_linear is not None:
        print(f"Their linear values differ by at most {result.worst_linear:.4g}.")
    if result.worst or result.worst_linear:
        print("They differ most at pixel ({}, {}), from the top left.".format(*result.worst_at))
    if output:
        result.difference.save(output)
        print(f"Wrote {output}.")
    if tolerance is not None and result.worst > tolerance:
        raise Exit(1)


@arguments.with_shared_options
def explain(
    options: arguments.RenderOptions,
    model: arguments.ModelOptions,
    scene: arguments.SceneName,
    x: Annotated[int, Argument(metavar="X", help="The pixel's column, from 0 at the left.")],
    y: Annotated[int, Argument(metavar="Y", help="Its row, from 0 at the top.")],
    lines: Annotated[int, Option(help="Fold the faintest rays, to fit so many.")] = 60,
) -> None:
    """List the rays that `render` traces for one pixel, and the light that each brings."""
    size, keywords = arguments.size_of(options.size), options.keywords()
    if options.scheduler:
        raise ef.SceneError("One pixel is explained on this machine. Leave out --scheduler.")
    print(ef.explain(model.open(arguments.find(scene)), (x, y), size, **keywords).table(lines))
