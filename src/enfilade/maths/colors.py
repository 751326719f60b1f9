"""Colour parsing: a CSS name or "#rrggbb" goes in, and linear RGB comes out.

People write colours in sRGB, whose values are not proportional to light. Light adds up only in
linear RGB, so every colour is decoded with the sRGB transfer function on its way in.
"""

import difflib
import re

import numpy as np
from PIL import ImageColor

from enfilade.arrays import Array
from enfilade.errors import SceneError


def linear_from_srgb(encoded: Array) -> Array:
    """Decode sRGB values from 0 to 1 (IEC 61966-2-1)."""
    return np.where(encoded <= 0.04045, encoded / 12.92, ((encoded + 0.055) / 1.055) ** 2.4)


def parse_color(text: str) -> Array:
    try:
        channels = ImageColor.getrgb(text.replace(" ", ""))
    except ValueError:
        nearest = difflib.get_close_matches(text.lower(), list(ImageColor.colormap), n=1)
        hint = f"Did you mean {nearest[0]!r}?" if nearest else 'Give "#rrggbb" or a CSS name.'
        if re.search(r"\.[a-zA-Z]{3,4}$", text):
            hint = f"For an image, write ef.Texture({text!r})."
        raise SceneError(f"{text!r} is not a colour. {hint}") from None
    if len(channels) == 4:
        raise SceneError(f"{text!r} has an alpha. Give that as a material's opacity.")
    return linear_from_srgb(np.array(channels) / 255)
