"""The start of the `enfilade` command: what must come before the package is imported."""

import atexit
import gc
import sys


def main() -> None:
    # Python's collector would go over NumPy's, Numba's and wgpu's objects again and again.
    gc.set_threshold(100_000)
    atexit.register(gc.freeze)
    try:
        from enfilade import cli

        cli.main()
    except KeyboardInterrupt:
        sys.exit(130)
