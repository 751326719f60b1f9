"""Colour maps."""


def colormap() -> None:
    """To come."""
