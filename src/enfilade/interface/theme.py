"""The colours of what is drawn over the picture, as 8-bit sRGB with an optional alpha.

The window's overlay uses them as they are, and a page gets them as CSS variables.
"""

Color = tuple[int, ...]

TEXT = (240, 242, 246)
DIM = (176, 183, 196)
ACCENT = (255, 200, 110)
BACKDROP = (18, 21, 28, 205)
BY_NAME = {"text": TEXT, "dim": DIM, "accent": ACCENT, "backdrop": BACKDROP}
