"""WGSL's built-in functions that need LLVM's help. The others are written in `wgsl/standard.wgsl`.

Each takes the IR builder and its arguments' values, and returns the value of its result.
"""

from collections.abc import Callable
from functools import partial
from typing import Any, NamedTuple

import numpy as np

from enfilade.cpu.ir_builder import Value, number
from enfilade.cpu.memory import Aggregate, Memory, Place, columns_of, matrix
from enfilade.cpu.wgsl_types import ArrayType, Vector
from enfilade.maths.colors import linear_from_srgb

# A texel of each format is so many 32-bit words.
WORDS = {"rgba32uint": 4, "rgba16float": 2, "rgba8unorm": 1, "rgba8unorm-srgb": 1}
_VEC4F = Vector("f32", 4)


class Pointer(NamedTuple):
    place: Place


class Image(NamedTuple):
    """A texture. Its rows and layers lie end to end."""

    texels: Place
    format: str
    width: int
    height: Value


def _lane_by_lane(**names: str) -> Callable[..., Value]:
    """LLVM's function of this name for each type of number."""

    def call(code: Memory, *given: Value) -> Value:
        values = code.unified(*given)
        kind = values[0].kind
        if kind.scalar not in names:
            raise NotImplementedError(f"this function of an {kind.scalar}")
        return code.intrinsic(names[kind.scalar], kind, *values)

    return call


def _first_leading_bit(code: Memory, value: Value) -> Value:
    if value.kind.scalar != "u32":
        raise NotImplementedError("`firstLeadingBit` of a number with a sign")
    zeros = code.intrinsic("ctlz", value.kind, value, number(False, "bool"))
    return code.binary("-", number(31, "int"), zeros)


def _abs(code: Memory, given: Value) -> Value:
    (value,) = code.unified(given)
    if value.kind.scalar == "i32":
        return code.intrinsic("abs", value.kind, value, number(False, "bool"))
    return code.intrinsic("fabs", value.kind, value) if value.kind.scalar == "f32" else value


def _sign(code: Memory, value: Value) -> Value:
    below, zero, above = (number(n, value.kind.scalar) for n in (-1, 0, 1))
    positive = code.select(zero, above, code.binary(">", value, zero))
    return code.select(positive, below, code.binary("<", value, zero))


def _transpose(code: Memory, given: Aggregate) -> Aggregate:
    rows = zip(*map(code.lanes, columns_of(given)), strict=True)
    return matrix([code.vector_of(row) for row in rows])


def _atomic_add(code: Memory, pointer: Pointer, value: Value) -> Any:
    return code.atomic(pointer.place, partial(code.binary, "+"), value)


def _atomic_exchange(code: Memory, pointer: Pointer, value: Value) -> Any:
    return code.atomic(pointer.place, lambda _, new: new, value)


def _texture_load(code: Memory, image: Image, at: Value, *layer_and_level: Value) -> Any:
    x, y = code.lanes(at)
    for layer in layer_and_level[:-1]:
        y = code.binary("+", y, code.binary("*", layer, image.height))
    index = code.binary("+", code.binary("*", y, number(image.width, "int")), x)
    words: Any = code.load(code.element(image.texels, index))
    if image.format == "rgba32uint":
        return words
    bits = 8 * WORDS[image.format]  # in a channel
    words = code.swizzled(words, (0, 0, 1, 1)) if words.kind.count > 1 else words
    shifts = code.vector_of([number(bits * channel % 32, "u32") for channel in range(4)])
    levels = code.binary("&", code.binary(">>", words, shifts), number(2**bits - 1, "u32"))
    if image.format == "rgba16float":
        # By hand, since some processors lack the type. It holds light, which has no sign.
        shifted = code.binary("<<", levels, number(13, "int"))
        return code.binary("*", code.bitcast(shifted, "f32"), number(2.0**112, "f32"))
    fractions = code.binary("/", code.converted(levels, "f32"), number(255, "f32"))
    if image.format == "rgba8unorm":
        return fractions
    code.declarations[_SRGB_TABLE] = None
    table = Place(ArrayType(Vector("f32"), 256), "@srgb", is_constant=True)
    colors = [code.load(code.element(table, level)) for level in code.lanes(levels)[:3]]
    return code.construct(_VEC4F, [*colors, code.lanes(fractions)[3]])


_SRGB_TABLE = "@srgb = private constant [256 x float] [{}]".format(
    ", ".join(str(number(light, "f32")) for light in linear_from_srgb(np.arange(256) / 255))
)

_SAME_NAMES = "floor ceil trunc sqrt tan asin acos exp exp2 log log2 pow"
FUNCTIONS: dict[str, Callable[..., Any]] = {
    **{name: _lane_by_lane(f32=name) for name in _SAME_NAMES.split()},
    "abs": _abs,
    "sign": _sign,
    "round": _lane_by_lane(f32="roundeven"),
    "min": _lane_by_lane(f32="minnum", u32="umin", i32="smin"),
    "max": _lane_by_lane(f32="maxnum", u32="umax", i32="smax"),
    "reverseBits": _lane_by_lane(u32="bitreverse"),
    "countOneBits": _lane_by_lane(u32="ctpop", i32="ctpop"),
    "firstLeadingBit": _first_leading_bit,
    "select": lambda code, *given: code.select(*given),
    "dot": lambda code, a, b: code.dot(a, b),
    "all": lambda code, truths: code.total("&", code.lanes(truths)),
    "any": lambda code, truths: code.total("|", code.lanes(truths)),
    "transpose": _transpose,
    "atomicAdd": _atomic_add,
    "atomicExchange": _atomic_exchange,
    "atomicStore": _atomic_exchange,
    "arrayLength": lambda code, pointer: pointer.place.length,
    "textureLoad": _texture_load,
    "textureDimensions": lambda code, image: code.construct(
        Vector("u32", 2), [number(image.width, "u32"), image.height]
    ),
}
