"""A raymarcher as a material: a flat pane through which a field is seen, with true parallax.

A field goes in, and an `Unlit` material comes out. For each pixel of the pane its expression
continues the view ray by sphere tracing, and shades the hit with sunlight, ambient occlusion and
fog. It is a whole renderer in a page, written with `maths`.
"""

from collections.abc import Callable
from typing import Any

from enfilade import maths
from enfilade.maths import matrices
from enfilade.maths.expression import Expr, Scalar, Vector, lift, with_inputs
from enfilade.scene import checks
from enfilade.scene.color import Color
from enfilade.scene.color import color as _color
from enfilade.scene.materials import SURFACE, Diffuse, SurfacePoint, Unlit
from enfilade.sdf import probing
from enfilade.sdf.fields import Field
from enfilade.sdf.paint import mixed_parameters
from enfilade.sdf.stretching import affordable

_HIT_TOLERANCE = 0.0012  # a ray hits once it is this close, as a fraction of how far it has come


def vista(
    field: Field,
    color: Color | Callable[[SurfacePoint], Color] = 0.8,
    *,
    position: Vector = (0.0, 0.0, 0.0),
    rotation: Vector = (0.0, 0.0, 0.0),
    scale: Scalar = 1.0,
    fog: Color = (0.75, 0.8, 0.88),
    visibility: Scalar = 30.0,
    sun: Vector = (0.5, -0.8, -0.4),
    steps: int = 96,
) -> Unlit:
    """A material through which one sees a field, with true parallax, as through a window.

    The field is placed behind the pane by `position`, `rotation` and `scale`, in the scene's space.
    `color` is for the parts that are not painted. Its function sees the point in the field's own
    space. The world has its own daylight, from `sun`, and fades into `fog` at `visibility` metres.
    """
    checks.instance(Field, "a field")(field, "What a vista shows").check_placeable()
    part, size = field.whole, lift(checks.length(scale, "The vista's scale"))
    lipschitz, formula = probing.lipschitz_bound(part), affordable(part.distance)
    far = checks.length(visibility, "visibility") / size
    axes = matrices.rotated_axes(checks.angles(rotation, "The vista's rotation"))

    def to_local(vector: Expr) -> Expr:
        return maths.vec3(*(maths.dot(vector, axis) for axis in axes))

    def distance(point: Expr) -> Expr:
        return with_inputs(formula, {"@p": point}) / lipschitz

    # Sphere tracing (John Hart, 1996): nothing is nearer than the distance, so step that far.
    origin = to_local(SURFACE.position - checks.point(position, "The vista's position")) / size
    direction = to_local(-SURFACE.view)

    def advance(t: Expr, _: Expr) -> tuple[Expr, Expr]:
        step = distance(origin + t * direction)
        return t + maths.max(step, 0), step

    def is_done(t: Expr, step: Expr) -> Expr:
        return (step < _HIT_TOLERANCE * (t + 0.5)) | (t > far)

    max_steps = checks.whole(1, 10_000)(steps, "steps")
    t, _ = maths.loop(advance, (0.0, 1e9), max_steps, until=is_done)
    point = origin + t * direction
    normal = _normal(distance, point, _HIT_TOLERANCE * (t + 0.5))
    # Where the pane cuts through something solid, show the cut.
    normal = maths.where(t > 0, normal, to_local(SURFACE.normal))

    # Evaluate the field's colour at the hit.
    hit = {"s.position": point, "s.local": point, "s.normal": normal, "s.view": -direction}
    _, parameters = mixed_parameters(part.paint, Diffuse(color))
    albedo = with_inputs(parameters["color"], hit | {"@p": point})
    to_sun = -maths.normalize(to_local(lift(checks.direction(sun, "The vista's sun"))))
    # Ambient occlusion: in a crevice, a short step off the surface does not get that far from
    # everything.
    clearance = distance(point + 0.08 * normal) * lipschitz
    unoccluded = maths.where(t > 0, maths.clamp(0.25 + clearance / 0.1), 1)
    haze = maths.vec3(_color(fog, "The vista's fog"))
    sky = maths.mix(haze, 1, 0.5) * (0.42 + 0.2 * maths.dot(normal, to_local(lift((0, 1, 0)))))
    sunlight = 0.75 * maths.max(maths.dot(normal, to_sun), 0)
    specular = 0.35 * maths.max(maths.dot(maths.reflect(direction, normal), to_sun), 0) ** 32
    lit = (albedo * (sky + sunlight) + specular) * unoccluded
    # The fog begins gently, and is whole where the march gives up.
    fog_amount = 1 - (1 - maths.clamp(t / far) ** 1.5) ** 2
    return Unlit(maths.mix(lit, haze, fog_amount))


def _normal(distance: Callable[[Expr], Expr], point: Expr, step: Expr) -> Expr:
    """The gradient of the distance, from its values at the corners of a tetrahedron."""

    def add_corner(total: Expr, n: Expr) -> tuple[Any, ...]:
        # In turn (1, −1, −1), (−1, 1, −1), (−1, −1, 1) and (1, 1, 1).
        corner = maths.where((n == (0, 1, 2)) | (n == 3), 1, -1)
        return total + corner * distance(point + step * corner), n + 1

    return maths.normalize(maths.loop(add_corner, (maths.vec3(0), 0.0), 4)[0])
