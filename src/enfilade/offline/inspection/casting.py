"""`raycast`: arrays of rays go in, and what each of them hits comes out."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from enfilade.arrays import Array, finite_rows, unit
from enfilade.errors import SceneError
from enfilade.offline.inspection.legend import index_of
from enfilade.offline.inspection.naming import Names
from enfilade.offline.options import DEFAULT_SIZE, SECONDS, as_scene, checked_values
from enfilade.scene import checks
from enfilade.scene.nodes import Node
from enfilade.scene.scene import DEEPEST_PORTAL, Scene
from enfilade.spaces.portal_graph import PortalGraph


@dataclass(frozen=True, eq=False)
class Hits:
    """What `raycast` found: arrays with an entry for each ray.

    Beyond a portal, `position` and `normal` are in the coordinates of the `room` that was reached.
    """

    distance: Array  # in metres along the ray, or ∞ if it hit nothing
    position: Array  # NaN for a miss
    normal: Array  # the unit shading normal, on the ray's side; 0 for a miss
    object: Array  # of `Object`s, with None for a miss
    index: Array  # which copy of `Instances`, or which ball of `Points`; otherwise −1
    front: Array  # whether it met the outside of the surface
    uv: Array  # NaN for a miss
    room: Array  # the `Scene` that the object is in, or None
    portals: Array  # how many the ray went through

    @property
    def hit(self) -> Array:
        """Whether each ray hit anything."""
        return np.isfinite(self.distance)

    def __repr__(self) -> str:
        return f"<Hits: {self.hit.sum():,} of {self.hit.size:,} rays>"


def raycast(
    scene: Scene | Node,
    origins: ArrayLike,
    directions: ArrayLike,
    time: float = 0.0,
    *,
    values: Mapping[Any, Any] | None = None,
) -> Hits:
    """The first surface that each ray meets, through any portals. The rays are (n, 3) arrays.

    One origin or one direction will do for all, and a direction may have any length.
    """
    from enfilade.trace.ray_caster import RayCaster

    whole = as_scene(scene)
    if not isinstance(whole, Scene):
        raise SceneError("raycast is only for 3D scenes.")
    moment = checked_values(whole, values) | {"time": SECONDS(time, "time")}
    origins, directions, shape = _checked_rays(origins, directions)

    graph = PortalGraph(whole, DEFAULT_SIZE[0] / DEFAULT_SIZE[1], DEEPEST_PORTAL)
    caster = RayCaster(graph, graph.start, len(origins))
    caster.begin(moment, graph.own_camera(moment, graph.start))
    cast = caster.cast(origins, directions)

    is_hit, position = cast.instance >= 0, np.full((len(origins), 3), np.nan)
    objects, rooms = np.full((2, len(origins)), None, object)
    index = np.full(len(origins), -1)
    for space, world in caster.worlds().items():
        here, frame = is_hit & (cast.space == space), world.scene.frame
        position[here] = frame.origin + frame.unit * cast.position[here].astype(float)
        names, rooms[here] = Names(world), graph.scenes[space]
        for instance, rays in _by_instance(cast.instance, np.flatnonzero(here)):
            entry = names.entry(instance)
            objects[rays] = entry.object
            index[rays] = index_of(entry, instance, cast.face[rays])
    columns = (
        np.where(is_hit, cast.distance, np.inf),
        position,
        np.where(is_hit[:, None], cast.normal.astype(float), 0),
        objects,
        index,
        is_hit & cast.front,
        np.where(is_hit[:, None], cast.uv.astype(float), np.nan),
        rooms,
        cast.portals,
    )
    return Hits(*(column.reshape(*shape, *column.shape[1:]) for column in columns))


def _by_instance(instances: Array, rays: Array) -> Iterator[tuple[int, Array]]:
    """Each instance that some of the rays have hit, with those rays."""
    rays = rays[np.argsort(instances[rays], kind="stable")]
    distinct, firsts = np.unique(instances[rays], return_index=True)
    return zip(distinct.tolist(), np.split(rays, firsts)[1:], strict=True)


def _checked_rays(
    origins: ArrayLike, directions: ArrayLike
) -> tuple[Array, Array, tuple[int, ...]]:
    """As two (n, 3) arrays, with unit directions; and the shape in which they were given."""
    starts, vectors = _vectors(origins, "origins"), _vectors(directions, "directions")
    try:
        starts, vectors = np.broadcast_arrays(starts, vectors)
    except ValueError:
        raise SceneError(
            "raycast needs as many origins as directions, or one of either; "
            f"got {starts.shape} and {vectors.shape}."
        ) from None
    shape, starts, vectors = starts.shape[:-1], starts.reshape(-1, 3), vectors.reshape(-1, 3)
    if not (sizes := np.abs(vectors).max(axis=1, keepdims=True)).all():
        raise SceneError(f"raycast's directions cannot be zero, but number {sizes.argmin()} is.")
    return starts, unit(vectors / sizes), shape


def _vectors(given: ArrayLike, name: str) -> Array:
    """(..., 3), with two axes or more."""
    try:
        numbers = np.asarray(given)
    except (TypeError, ValueError, SceneError):
        numbers = np.asarray(None)
    if numbers.dtype.kind not in "iuf" or numbers.shape[-1:] != (3,):
        got = f"the shape {numbers.shape}" if numbers.dtype.kind in "iuf" else checks.shown(given)
        raise SceneError(f"raycast's {name} must be an (n, 3) array of numbers, got {got}.")
    if not (is_finite := finite_rows(rows := numbers.reshape(-1, 3))).all():
        first = int(is_finite.argmin())
        raise SceneError(
            f"raycast's {name} must be finite, but number {first} is {rows[first].tolist()}."
        )
    return np.atleast_2d(numbers).astype(float)
