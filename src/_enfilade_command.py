"""The start of the `enfilade` command: what must come before the package is imported."""

import atexit
import gc
import sys


def main() -> None:
    atexit.register(gc.freeze)  # or leaving would take a last look at all of Numba's objects
    try:
        from enfilade import cli

        cli.main()
    except KeyboardInterrupt:
        sys.exit(130)
