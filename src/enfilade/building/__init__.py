"""Rooms, museums and lettering, built from the parts of `scene`."""
