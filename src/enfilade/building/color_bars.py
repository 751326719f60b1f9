"""Colour bars."""


class ColorBar:
    """To come."""
