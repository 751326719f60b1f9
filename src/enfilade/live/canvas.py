"""The textures that a frame is drawn to. The programs of all a portal graph's spaces share them."""

from dataclasses import dataclass, replace

from enfilade.gpu.descriptors import Texture, View
from enfilade.scene.image_files import LARGEST_TEXTURE

LIGHT_FORMAT = "rgba16float"
DEPTH_FORMAT = "depth24plus-stencil8"
SHADOW_FORMAT = "depth32float"
DRAWN_AND_READ = "RENDER_ATTACHMENT|TEXTURE_BINDING"


@dataclass(frozen=True, eq=False)
class Attachments:
    multisampled: View | None
    depth: View

    @staticmethod
    def of(samples: int, side: int | None = None) -> "Attachments":
        """A square of some `side`, or else as large as the picture."""
        size = (side, side, 1) if side else None
        color, depth = (
            View(Texture(format, "RENDER_ATTACHMENT", size, samples=samples))
            for format in (LIGHT_FORMAT, DEPTH_FORMAT)
        )
        return Attachments(color if samples > 1 else None, depth)


@dataclass(frozen=True, eq=False)
class Canvas:
    samples: int  # 4 for multisampled edges, or 1 for the centre of each pixel
    is_low_quality: bool  # whether maps that are drawn for every frame are kept small
    picture: View  # the linear light that a frame leaves behind
    main: Attachments
    for_mirrors: Attachments
    outline_depths: View
    scrap: View  # for an effect to read, and for what is drawn only to have shaders compiled
    largest_map: int = LARGEST_TEXTURE  # texels a side, of textures and of shadow maps

    @staticmethod
    def of(samples: int, *, is_low_quality: bool = False) -> "Canvas":
        picture = View(Texture(LIGHT_FORMAT, f"{DRAWN_AND_READ}|COPY_SRC|COPY_DST", None))
        depths = View(Texture(SHADOW_FORMAT, DRAWN_AND_READ, None))
        main, for_mirrors = Attachments.of(samples), Attachments.of(samples)
        scrap = View(replace(picture.texture))  # a second texture of the same kind
        return Canvas(samples, is_low_quality, picture, main, for_mirrors, depths, scrap)
