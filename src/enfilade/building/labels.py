"""Lettering that faces the eye."""


class Label:
    """To come."""
