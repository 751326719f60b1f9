"""What an image pass is: a WGSL function that gives one pixel of an image from other images.

Images have names, and four numbers a pixel. "color" is the picture so far. The *guides* say what
the renderer saw: "direction" is that of the pixel's ray, in the space in which it ends, and
"depth" and "normal" are those of the first surface that it meets. A pass may also write an image of
any other name, for the passes after it to read.
"""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Protocol

from enfilade.gpu.shaders import COMMON, wgsl
from enfilade.maths.expression import Expr, Input, Scalar
from enfilade.scene.effects import PIXEL
from enfilade.shading.inputs import Inputs, function_with

_PIXEL_IN_WGSL = {
    PIXEL.color.data.name: "load_color(pixel.index).rgb",
    PIXEL.uv.data.name: "pixel.uv",
    PIXEL.size.data.name: "pixel.size",
    PIXEL.direction.data.name: "unit(load_direction(pixel.index).xyz)",
    PIXEL.depth.data.name: "load_depth(pixel.index).x",
    PIXEL.normal.data.name: "load_normal(pixel.index).xyz",
}


class Look(Protocol):
    """What a scene, in 2D or 3D, says of how its picture is to be processed."""

    @property
    def effect(self) -> Expr | None: ...
    @property
    def bloom(self) -> Scalar: ...
    @property
    def display(self) -> str: ...
    @property
    def settings(self) -> tuple[Input, ...]: ...


@dataclass(frozen=True, eq=False)
class ImagePass:
    """`code` defines `fn apply(pixel: Pixel) -> vec4f`; see `wgsl/pixel.wgsl`.

    It can call `load_NAME(index)` for each image that it `reads`, at up to `radius` pixels from its
    own along either axis. Each of the `expressions` becomes a WGSL function of a `Pixel`, and may
    depend on `PIXEL`, the time, sliders, and the symbols whose WGSL is in `names`.

    With a `side`, it writes a square of so many texels, whatever the picture's size, which later
    passes read by `sample_NAME(place)`. Such passes come first in their stage. One that reads the
    picture must be a weighted sum of the `color_rows()`, as it may get them a band at a time.
    """

    code: str
    expressions: Mapping[str, Expr] = field(default_factory=dict)
    reads: tuple[str, ...] = ("color",)
    writes: str = "color"
    radius: int = 0
    format: str = "rgba16float"  # of what it writes, where that is a texture
    side: int = 0
    names: Mapping[str, str] = field(default_factory=dict)

    @property
    def is_animated(self) -> bool:
        return any(each.name == "time" for e in self.expressions.values() for each in e.inputs)

    def source(self, inputs: Inputs) -> str:
        """All the WGSL that is the same in either schedule."""
        code = wgsl(*COMMON, "post/pixel") + inputs.declaration() + self.code
        names = inputs.wgsl_names() | _PIXEL_IN_WGSL | dict(self.names)
        return code + "".join(
            function_with(name, "pixel: Pixel", value, names)
            for name, value in self.expressions.items()
        )


def image_loader(template: str, name: str, number: int) -> str:
    """The WGSL that reads a pass's image of this `number`, from a template."""
    return wgsl(template).replace("IMAGE", name).replace("BINDING", str(8 + number))
