"""The start of the `enfilade` command: what must come before the package is imported."""

import atexit
import gc
import sys


def main() -> None:
    # A scene is a great many small objects that live long. Python would look them over for cycles
    # again and again as they are made, and once more on leaving.
    gc.set_threshold(50_000)
    atexit.register(gc.freeze)
    try:
        from enfilade import cli

        cli.main()
    except KeyboardInterrupt:
        sys.exit(130)
