"""`python -m enfilade` runs the `enfilade` command."""

from enfilade.cli import main

main()
