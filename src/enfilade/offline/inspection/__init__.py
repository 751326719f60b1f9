"""Asking the tracers about single rays."""


class Hits:
    """To come."""


class RayTree:
    """To come."""


def raycast() -> None:
    """To come."""


def explain() -> None:
    """To come."""
