"""A space compiled for the rasteriser: its render graph, flattened to lists of tasks.

It is plain data, which Python and the page both run without knowing a material or a lamp. Most
commands are complete. A `ViewPass` has placeholders among its draws, for what depends on the view:
which clusters are in its frustum, the order of its blended objects, and where its portals are.
"""

from collections.abc import Callable
from dataclasses import dataclass
from typing import TypeAlias

from enfilade.arrays import Array
from enfilade.gpu.descriptors import (
    Buffer,
    Bundle,
    Command,
    Draw,
    Reference,
    RenderPass,
    Slice,
    Texture,
)
from enfilade.maths.table import Table
from enfilade.maths.tape import Tape, Values
from enfilade.scene.data import Data
from enfilade.shading.inputs import Inputs
from enfilade.spaces.projection import RenderSpace

INTERACTIVE = "@interactive"  # the input by which a slow player asks for less care over patterns
CROP = "@crop"  # and the zoom and shift, in x and y, that pick the part of the picture being drawn
SNAPSHOTS = "@snapshots"  # and a number that changes with the portals that probes show
ROOT, CHILD, REFLECTED = 0, 1, 2  # a view is the camera's, or through a portal, or in a mirror


@dataclass(frozen=True, eq=False)
class ClusterDraws:
    """Stands for one of a cluster's bundles, or for nothing if the cluster is culled."""

    cluster: int
    draws: tuple[Bundle, Bundle]  # the coarse and the fine level of detail


@dataclass(frozen=True, eq=False)
class BlendedDraws:
    """Stands for the blended objects, from back to front."""

    draws: tuple[Draw | None, ...]  # for each batch of `Blending`; None leaves it out


@dataclass(frozen=True, eq=False)
class PortalDraw:
    """Stands for a draw of the portal that the view is seen through, or else of those in it."""

    draw: Draw
    is_entry: bool


ViewDraw: TypeAlias = Draw | Bundle | Reference | ClusterDraws | BlendedDraws | PortalDraw


@dataclass(frozen=True, eq=False)
class ViewPass:
    """A render pass to complete for each view. A stencil `Reference` counts from the view's own."""

    attachments: RenderPass  # with no draws
    draws: tuple[ViewDraw, ...]
    margin: float | None = None  # scissor it to the view and so much more; None is no scissor


@dataclass(frozen=True, eq=False)
class Upload:
    """The command to evaluate a table on the host, and write it to a buffer."""

    table: Table
    buffer: Buffer


@dataclass(frozen=True, eq=False)
class Playback:
    """The command to write the frame that some `Series` are at. What it does not fill is zero."""

    target: Slice | Texture
    data: Data
    rows_at: Callable[[Values], Array]  # (n, columns) of 4-byte numbers


@dataclass(frozen=True, eq=False)
class Blending:
    """The command to sort blended objects from back to front, and write their instance records."""

    balls: Table  # each one's centre, and the radius of a ball that fits inside it
    batches: Array  # the batch that each belongs to
    records: Array  # what the vertex shader is told about each
    buffer: Buffer  # where the sorted records go
    are_apart: bool  # then the balls are round the objects, and none is inside another


@dataclass(frozen=True, eq=False)
class PeeledPasses:
    """Stands for the passes of depth peeling, or for nothing if all their things are culled."""

    clusters: tuple[int, ...] | None  # as for a `Task`
    passes: tuple[Command | ViewPass, ...]
    interactive: tuple[Command | ViewPass, ...]  # with fewer layers


GraphCommand: TypeAlias = Command | ViewPass | Upload | Playback | Blending | PeeledPasses


@dataclass(frozen=True, eq=False)
class Task:
    """Commands that run together, if they are both stale and needed."""

    number: int  # its place in the order of all the program's tasks
    commands: tuple[GraphCommand, ...]
    inputs: tuple[str, ...] | None = None  # it is stale when one has changed; None is always
    clusters: tuple[int, ...] | None = None  # it is needed when one is in view; None is always
    can_wait: bool = False  # whether what it last drew will do for a while
    mirror: int | None = None  # the flat mirror whose picture it draws


@dataclass(frozen=True, eq=False)
class Schedule:
    """The tasks of a view, before and after the views through its portals."""

    before: tuple[Task, ...]
    after: tuple[Task, ...]


@dataclass(frozen=True, eq=False)
class Bounds:
    """Bounding boxes for culling: one round a cluster's still things, and one for each mover."""

    boxes: Table  # the matrix that takes the cube from −1 to 1 to each
    owners: list[int]  # the cluster of each
    widths: list[float]  # of each cluster's triangles; 0 if it has only one level of detail


@dataclass(frozen=True, eq=False)
class Mirrors:
    """The flat mirrors of a space that has portals: see `mirror_views.py`."""

    slabs: Table  # three rows for each
    keeping: tuple[RenderPass, ...]  # for each of a frame's reflections, copies the picture aside
    showing: tuple[tuple[ViewPass, ...], ...]  # and for each mirror, copies that to its own picture


@dataclass(frozen=True, eq=False)
class Impostors:
    """The portals in one probe: see `snapshots.py`."""

    center: Tape
    rectangles: Buffer
    keeping: tuple[RenderPass, ...]  # for each layer, copies a snapshot into it


@dataclass(frozen=True, eq=False)
class Program:
    inputs: Inputs
    schedules: list[list[Schedule]]  # by the kind of view, and whether it has children
    bounds: Bounds
    portal_vertices: Buffer
    mirrors: Mirrors
    impostors: tuple[Impostors, ...]
    clearing: RenderPass  # of the render targets, before a view that is drawn aside
    resolving: tuple[RenderPass, ...]  # and what leaves that view in the picture
    space: RenderSpace
    anchor: Tape  # the point, near the visitor, on which the sun's nearer shadow maps centre
    is_animated: bool  # whether anything that is drawn depends on time
    follows_visitor: bool  # or on where the visitor is
    has_series: bool  # whose frames are at hand only for the present time
    pace: float  # metres a second at which to fly
