"""Time Enfilade and its peers on the same work, in one run. See docs/performance.md."""

import argparse
import os
import platform
import shutil
from pathlib import Path

import arrays
import bunny
import character
import commands
import cubes
import fields
import flat_light
import million
import paths
import publishing
import scaling
import start
import steady
import tour
import window

import enfilade as ef

NAMES = "million bunny fields paths flat cubes arrays character commands tour window publishing"
NAMES += " start scaling steady"
BUNNY = Path(__file__).parents[2] / "shared/models/bunny/stanford-bunny.obj"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--only", choices=NAMES.split(), action="append", help="run just this one")
    parser.add_argument("--bunny", type=Path, default=BUNNY, help="the Stanford bunny's OBJ file")
    arguments = parser.parse_args()
    chosen = arguments.only or NAMES.split()
    if {"bunny", "fields"} & set(chosen) and not shutil.which("povray"):
        parser.error("the bunny and the fields need POV-Ray (apt install povray)")
    if {"bunny", "paths", "commands"} & set(chosen) and not arguments.bunny.is_file():
        parser.error("the bunny needs --bunny FILE")
    if "window" in chosen and not (shutil.which("Xvfb") and shutil.which("xdotool")):
        parser.error("the window needs a virtual screen (apt install xvfb xdotool)")
    if "start" in chosen and not start.CHROMIUM:
        parser.error("the page's start needs Chromium (apt install chromium)")

    if "million" in chosen:  # first, since a child's peak memory starts from its parent's
        print(million.report(), flush=True)
    if "arrays" in chosen:
        print(arrays.million_points(), flush=True)
    print(f"On {ef.chosen_adapter()}, {os.cpu_count()} {platform.machine()} cores:", flush=True)
    groups = {
        "bunny": bunny.results(arguments.bunny),
        "fields": fields.results(),
        "paths": paths.results(arguments.bunny),
        "flat": flat_light.results(),
        "cubes": cubes.results(),
        "arrays": arrays.results(),
        "character": character.results(),
        "commands": commands.results(arguments.bunny),
        "tour": tour.results(),
        "window": window.results(),
        "publishing": publishing.results(),
        "start": start.results(),
        "scaling": scaling.results(),
        "steady": steady.results(),
    }
    for name, results in groups.items():
        for result in results if name in chosen else ():
            print(result, flush=True)


if __name__ == "__main__":
    main()
