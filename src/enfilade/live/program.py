"""A space compiled for the rasteriser: plain data that a player replays without understanding."""

from dataclasses import dataclass

from enfilade.arrays import Array
from enfilade.extract.render_items import Frame
from enfilade.gpu.descriptors import Buffer, Bundle, Command, Draw
from enfilade.maths.table import Table
from enfilade.maths.tape import Tape
from enfilade.shading.inputs import Inputs

INTERACTIVE = "@interactive"  # the input by which a slow player asks for less care over patterns
CROP = "@crop"  # and the zoom and shift, in x and y, that pick the part of the picture being drawn


@dataclass(frozen=True, eq=False)
class Step:
    """A command that prepares for a view, and the inputs that it watches.

    It runs for the first view, and again whenever one of those changes: the shadows of a still
    scene are drawn once. With `watches=None` it runs for every view.
    """

    command: Command
    watches: frozenset[str] | None = None
    blended: tuple[Draw | None, ...] = ()  # how this pass draws each batch of `Blending`, if at all
    serves: tuple[int, ...] | None = None  # the clusters for which it is needed, if not for all
    can_wait: bool = False  # in a hurry, since what it last left behind will do


@dataclass(frozen=True, eq=False)
class HostTable:
    """A table that the player works out and writes to a buffer, when what it watches changes."""

    table: Table
    watches: frozenset[str]
    buffer: Buffer


@dataclass(frozen=True, eq=False)
class Blending:
    """See-through objects, which the player must draw from the farthest to the nearest."""

    balls: Table  # each one's centre, and the radius of a ball that fits inside it
    batches: Array  # the batch that each belongs to
    records: Array  # what the vertex shader is told about each
    buffer: Buffer  # where the sorted records go


@dataclass(frozen=True, eq=False)
class Bounds:
    """Where the clusters are, so that those out of sight can be left out."""

    boxes: Array  # (clusters, 2, 3), round their still things; vast if their place is not known
    poses: Table  # the matrix of each of their moving things
    mesh_boxes: Array  # its box, in mesh space
    owners: Array  # and its cluster
    grains: Array  # for each cluster, the width of a triangle; 0 if it has no coarser form


@dataclass(frozen=True, eq=False)
class Cluster:
    """Draws that are culled together. Each pair is as they are, and with fewer triangles."""

    solids: tuple[Bundle, Bundle]
    outlined: tuple[Bundle, Bundle]  # for their depth alone


@dataclass(frozen=True, eq=False)
class Program:
    inputs: Inputs
    host_table: HostTable | None
    steps: tuple[Step, ...]
    clusters: tuple[Cluster, ...]
    bounds: Bounds
    sky: tuple[Draw, ...]  # to draw after them, if the background is not all of one colour
    clear: tuple[float, ...]
    blended: tuple[Draw | None, ...]
    blending: Blending | None
    effect: Draw | None
    frame: Frame  # from the scene's space, in which poses are given, to render space
    anchor: Tape  # the point, near the visitor, on which the sun's nearer shadow maps centre
    is_animated: bool  # whether anything that is drawn depends on time
    pace: float  # metres a second at which to fly
    near: float  # the nearest that anything is drawn, in render space
    far: float  # and the farthest, for an orthographic camera
    rounding: float  # how far float32 may misplace the faces of its largest things
