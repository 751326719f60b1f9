"""Rooms and museums, built from the parts of `scene`; and the suite of spaces that is drawn."""
