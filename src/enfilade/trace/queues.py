"""The queues that carry rays from one pass to the next."""

from enfilade.gpu.descriptors import Buffer, Copy, Resource
from enfilade.shading.rows import WIDTH, height_for, rows_texture


class Column:
    """Rows that one pass writes to a buffer, and later ones read from a copy in a texture.

    The copy is quicker to read on a software adapter, and frees the buffer for the next wave.
    """

    def __init__(self, capacity: int, rows_each: int) -> None:
        self._rows_each = rows_each
        self.view = rows_texture(capacity * rows_each)
        self.buffer = Buffer("STORAGE|COPY_SRC", 16 * WIDTH * height_for(capacity * rows_each))

    def publish(self, count: int) -> Copy:
        return Copy(self.buffer, self.view.texture, height_for(count * self._rows_each))


class Queue:
    """Rays, what they carry, and what they hit."""

    def __init__(self, capacity: int, cargo_rows: int, wanted: int) -> None:
        self.wanted = wanted
        self.rays, self.hits = Column(capacity, 2), Column(capacity, 1)
        self.cargo = Column(capacity, cargo_rows)
        self.header = Buffer("UNIFORM", 16)
        self.bindings: dict[str, Resource] = {
            "queue": self.header,
            "rays": self.rays.view,
            "cargo": self.cargo.view,
            "hits": self.hits.view,
            "rays_out": self.rays.buffer,
            "cargo_out": self.cargo.buffer,
            "hits_out": self.hits.buffer,
        }
