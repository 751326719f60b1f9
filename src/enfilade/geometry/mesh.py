"""Triangle meshes: the kind of every shape that has no other, such as a `Box` or a `Surface`."""

from enfilade.geometry.kind import Kind
from enfilade.scene.mesh import Shape


class MeshKind(Kind):
    shape, name = Shape, "mesh"
    has_blas = True
