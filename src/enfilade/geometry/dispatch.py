"""The WGSL that calls the right kind's function, written for just the kinds that a scene has.

WGSL has no virtual functions. So for each function of the interface in `wgsl/kind.wgsl` there is
one here that takes a kind's number first and branches on it, such as `intersect_shape`. A kind that
is not in the scene has no branch, and its file is not compiled.
"""

import re
from collections.abc import Collection, Sequence

from enfilade.geometry.kind import Kind
from enfilade.geometry.kinds import KINDS
from enfilade.gpu.shaders import constants, generated, wgsl


def instance_order(kinds: Sequence[Kind]) -> list[int]:
    """How to number instances of these kinds: each kind together, and the unbounded first."""
    return sorted(range(len(kinds)), key=lambda n: (kinds[n].is_bounded, KINDS.index(kinds[n])))


def instance_kinds(kinds: Sequence[Kind]) -> str:
    """`kind_of(instance)`, from the kinds of instances that are in that order."""
    lines = [
        f"kind = select(kind, {KINDS.index(kind)}u, instance >= {kinds.index(kind)}u);"
        for kind in dict.fromkeys(kinds)
    ]
    signature = "fn kind_of(instance: u32) -> u32 {"
    return generated(signature, "var kind = 0u;", *lines, "return kind; }")


def intersection(kinds: Collection[Kind]) -> str:
    blases = (f"geometry/{kind.name}_blas" for kind in KINDS if kind in kinds and kind.has_blas)
    signature = "intersect_{}(instance: u32, ray: Ray, hit: Hit) -> Hit"
    return _files(kinds) + wgsl(*blases) + _branching(signature, kinds)


def surfaces(kinds: Collection[Kind]) -> str:
    signature = "point_on_{}(instance: u32, near: NearPoint) -> ShapePoint"
    return _files(kinds) + _branching(signature, kinds)


def emitters(kinds: Collection[Kind]) -> str:
    sample = "sample_{}_emitter(shape: EmitterShape, viewer: vec3f, u: vec2f) -> ShapeSample"
    pdf = "{}_emitter_pdf(shape: EmitterShape, viewer: vec3f, sample: ShapeSample) -> f32"
    locate = "locate_{}_emitter(instance: u32, ray: Ray) -> f32"
    return (
        _files(kinds)
        + _branching(sample, kinds)
        + _branching(pdf, kinds)
        + _branching(locate, [kind for kind in kinds if kind.is_implicit], otherwise="ray.t_max")
        + constants(EMITTER_KIND_COUNT=len(kinds))
        + constants(EMITTERS_HAVE_FACES=any(kind.has_blas for kind in kinds))
    )


def faces(kinds: Collection[Kind]) -> str:
    """`corners_of_shape`, for emitters whose faces are in this space's own tables."""
    with_faces = [kind for kind in kinds if kind.has_blas]
    return _branching("corners_of_{}(face: u32) -> mat3x4f", with_faces)


def _files(kinds: Collection[Kind]) -> str:
    return wgsl("geometry/kind", *(f"geometry/{kind.name}" for kind in KINDS if kind in kinds))


def _branching(signature: str, kinds: Collection[Kind], otherwise: str | None = None) -> str:
    """One function for many kinds. With no `otherwise`, the last kind needs no test."""
    call = re.sub(r": \w+| -> \w+", "", signature)
    cases = [
        (f"if kind == {number}u", call.format(kind.name))
        for number, kind in enumerate(KINDS)
        if kind in kinds
    ]
    if otherwise or cases:
        cases.append(("", otherwise or cases.pop()[1]))
    return generated(
        f"fn {signature.format('shape').replace('(', '(kind: u32, ')} {{",
        f"var result: {signature.split()[-1]};",
        " else ".join(f"{test} {{ result = {value}; }}" for test, value in cases),
        "return result; }",
    )
