"""`python -m enfilade` runs the `enfilade` command."""

from _enfilade_command import main

main()
