"""GPU work as plain data, in WebGPU's own terms.

A descriptor stands for one GPU object, which `runner.Runner` makes when it is first needed.
"""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import Any, TypeAlias

from enfilade.arrays import Array

Json: TypeAlias = dict[str, Any]
WORKGROUP = 64  # threads, in every compute shader


@dataclass(frozen=True, eq=False)
class Buffer:
    usage: str  # WebGPU's flags, as in "STORAGE|COPY_SRC"
    size: int
    data: Array | None = field(default=None, repr=False)

    @staticmethod
    def of(data: Array, usage: str) -> Buffer:
        return Buffer(usage, max(data.nbytes, 16), data)


@dataclass(frozen=True, eq=False)
class Slice:
    buffer: Buffer
    offset: int
    size: int


@dataclass(frozen=True, eq=False)
class Texture:
    format: str
    usage: str
    # Width, height and layers. None is the picture's size, or the least multiple that has the mips.
    size: tuple[int, int, int] | None
    mips: int = 1
    samples: int = 1
    data: Iterable[Array] = field(default=(), repr=False)  # one array for each mip level


@dataclass(frozen=True, eq=False)
class View:
    texture: Texture
    dimension: str = "2d"
    layer: int | None = None  # None is all of them
    mip: int | None = None


@dataclass(frozen=True, eq=False)
class Sampler:
    options: Json


Resource: TypeAlias = Buffer | Slice | View | Sampler
Bindings: TypeAlias = dict[str, Resource]  # by their names in a shader


@dataclass(frozen=True, eq=False)
class BindGroup:
    layout: list[Json]
    resources: tuple[Resource, ...]  # one for each entry of the layout


@dataclass(frozen=True, eq=False)
class Shader:
    code: str = field(repr=False)
    layouts: list[list[Json]]  # of each bind group
    names: list[list[str]]  # what the code calls each entry

    def bind(self, group: int = 0, /, **resources: Resource) -> BindGroup:
        """A bind group from resources named as in the code. Those that it lacks are ignored."""
        return BindGroup(self.layouts[group], tuple(resources[n] for n in self.names[group]))

    def bind_all(self, **resources: Resource) -> tuple[BindGroup, ...]:
        return tuple(self.bind(group, **resources) for group in range(len(self.layouts)))


@dataclass(frozen=True, eq=False)
class ComputePipeline:
    shader: Shader  # its entry point is `main`
    is_vectorised: bool = False  # on the processor: whether its threads run in gangs; see `cpu/`


@dataclass(frozen=True, eq=False)
class RenderPipeline:
    shader: Shader  # its entry points are `vertex` and, if it has one, `fragment`
    targets: list[Json]
    buffers: list[Json] = field(default_factory=list)
    depth_stencil: Json | None = None
    samples: int = 1
    is_slow: bool = False  # whether each fragment may loop for long, as when it marches a ray
    primitive: Json = field(default_factory=dict)


@dataclass(frozen=True, eq=False)
class Draw:
    pipeline: RenderPipeline
    groups: tuple[BindGroup, ...]
    count: int = 3  # of indices, or else of vertices
    first: int = 0
    instances: int = 1
    first_instance: int = 0
    vertices: tuple[Buffer, ...] = ()
    indices: Buffer | None = None


@dataclass(frozen=True, eq=False)
class Bundle:
    """Draws that are recorded once, and then replayed at no cost to Python."""

    draws: tuple[Draw, ...]


@dataclass(frozen=True, eq=False)
class Reference:
    """The value with which the draws after it compare the stencil. At first it is 0."""

    value: int


@dataclass(frozen=True, eq=False)
class RenderPass:
    """Clears its targets, then draws. A multisampled colour is averaged into `resolve`."""

    draws: tuple[Draw | Bundle | Reference, ...]
    color: View | None = None
    resolve: View | None = None
    depth: View | None = None
    clear: tuple[float, ...] | None = (0.0, 0.0, 0.0, 0.0)  # None keeps what they hold
    scissor: tuple[int, ...] | None = None  # left, top, width and height


@dataclass(frozen=True, eq=False)
class Dispatch:
    pipeline: ComputePipeline
    groups: tuple[BindGroup, ...]
    workgroups: int | Buffer  # how many; if it is indirect, a buffer that begins with that

    @staticmethod
    def of(
        code: Shader, threads: int, is_vectorised: bool = False, /, **resources: Resource
    ) -> Dispatch:
        pipeline = ComputePipeline(code, is_vectorised)
        return Dispatch(pipeline, (code.bind(**resources),), -(-threads // WORKGROUP))


@dataclass(frozen=True, eq=False)
class Copy:
    """The start of a buffer into the first rows of a texture with 16 bytes a texel."""

    buffer: Buffer
    texture: Texture
    rows: int


Command: TypeAlias = RenderPass | Dispatch | Copy
