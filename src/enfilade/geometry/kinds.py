"""The one list of the kinds of geometry. A kind's place in it is its number in the shaders."""

from enfilade.geometry.copies import CopiesKind
from enfilade.geometry.disk import DiskKind
from enfilade.geometry.field import FieldKind
from enfilade.geometry.kind import Kind
from enfilade.geometry.mesh import MeshKind
from enfilade.geometry.plane import PlaneKind
from enfilade.geometry.primitives import PointsKind, TubesKind
from enfilade.geometry.sphere import SphereKind
from enfilade.geometry.torus import TorusKind
from enfilade.scene.mesh import Shape

KINDS: list[Kind] = [PlaneKind(), SphereKind(), FieldKind(), MeshKind(), DiskKind(), TorusKind()]
KINDS += [PointsKind(), TubesKind()]


def kind_of(shape: Shape) -> Kind:
    """The kind of the shape's class, or else of its nearest base class."""
    return next(_BY_SHAPE[base] for base in type(shape).__mro__ if base in _BY_SHAPE)


# Copies have no shaders, and so no number: their items are of the original's kind.
_BY_SHAPE: dict[type, Kind] = {kind.shape: kind for kind in (*KINDS, CopiesKind(kind_of))}
