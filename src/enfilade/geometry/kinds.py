"""The one list of the kinds of geometry. A kind's place in it is its number in the shaders."""

from collections.abc import Iterator
from dataclasses import replace

from enfilade.geometry.copies import items_of_copies
from enfilade.geometry.disk import DiskKind
from enfilade.geometry.facets import with_facets
from enfilade.geometry.field import FieldKind
from enfilade.geometry.items import RenderItem
from enfilade.geometry.kind import FirstView, Kind
from enfilade.geometry.mesh import MeshKind
from enfilade.geometry.plane import PlaneKind
from enfilade.geometry.primitives import PointsKind, TubesKind
from enfilade.geometry.sphere import SphereKind
from enfilade.geometry.torus import TorusKind
from enfilade.maths.expression import Expr
from enfilade.scene.instances import Copies
from enfilade.scene.mesh import Shape
from enfilade.scene.nodes import Object

KINDS: list[Kind] = [PlaneKind(), SphereKind(), FieldKind(), MeshKind(), DiskKind(), TorusKind()]
KINDS += [PointsKind(), TubesKind()]
_BY_SHAPE: dict[type, Kind] = {kind.shape: kind for kind in KINDS}


def kind_of(shape: Shape) -> Kind:
    """The kind of the shape's class, or else of its nearest base class."""
    return next(_BY_SHAPE[base] for base in type(shape).__mro__ if base in _BY_SHAPE)


def items_of(thing: Object, render_from_local: Expr, view: FirstView) -> Iterator[RenderItem]:
    """The instances that an object is drawn as."""
    if isinstance(thing.shape, Copies):  # which are of the original's kind
        return items_of_copies(thing, render_from_local, view, items_of)
    drawn = with_facets(thing, kind_of(thing.shape))
    items = kind_of(drawn.shape).items(drawn, render_from_local, view)
    return items if drawn is thing else (replace(item, source=thing) for item in items)
