"""The chain of image passes, in order: the one list that stills, the window and the page follow.

A stage is a function from a scene to the passes that it needs, which are none if the scene does
not use the feature. Its scope says which scene it is asked about, and which pictures get it.
"""

from collections.abc import Callable, Sequence
from enum import Enum, auto

from enfilade.post.bloom import bloom
from enfilade.post.display import display_transform, exposure, fxaa
from enfilade.post.effect import screen_effect
from enfilade.post.passes import ImagePass, Look


class Scope(Enum):
    # Linear light, only where a space is seen, by that space's own scene. The rasteriser draws
    # these as part of each view, and so before any others.
    SPACE = auto()
    # Linear light, over the whole picture. What they leave is `Picture.linear`.
    PICTURE = auto()
    # From linear light to a screen's levels. A still gets the same curve from `Picture.pixels`.
    DISPLAY = auto()
    # Displayed frames that were drawn with one sample a pixel.
    ALIASED = auto()


CHAIN: list[tuple[Scope, Callable[[Look], Sequence[ImagePass]]]] = [
    (Scope.SPACE, screen_effect),
    (Scope.PICTURE, exposure),
    (Scope.PICTURE, bloom),
    (Scope.DISPLAY, display_transform),
    (Scope.ALIASED, fxaa),
]


def passes_for(scene: Look, *scopes: Scope) -> list[ImagePass]:
    """The passes that a scene needs within some scopes, in the chain's order."""
    return [each for scope, stage in CHAIN if scope in scopes for each in stage(scene)]
