"""Axes."""


class Axes:
    """To come."""
