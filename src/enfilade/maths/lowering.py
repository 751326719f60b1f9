"""Instruction selection: one step of a tape goes in, and the WGSL expression for it comes out.

An operation has up to three forms. The *guarded* one is defined for all arguments. The *exact* one
is slower, and corrects a GPU's rounding where a discontinuity such as `floor` would magnify it. The
*unguarded* one is a peephole optimisation, for arguments that are known to be safe.
"""

from collections.abc import Iterable, Sequence
from typing import TYPE_CHECKING, Any

import numpy as np

from enfilade.maths.edge_cases import INFINITY
from enfilade.maths.operations import LARGEST_FLOAT32, OPERATIONS, WGSL_TYPES

if TYPE_CHECKING:
    from enfilade.maths.tape import Step

# The discontinuous operations, after which an error in an argument's last digit can show.
ROUNDING_OPS = frozenset({"floor", "ceil", "round", "fract", "mod", "equal", "random", "loop"})
DISCONTINUOUS = ROUNDING_OPS | {"less", "at_most", "sign"}
# A formula that counts on a whole result, such as floor(x / 3 + 1), rounds it within a few steps.
# Looking farther back would make all of a ray's march exact, and slow, for one floor at its end.
STEPS_BACK, STEPS_BACK_INTO_LOOPS = 8, 4


def literal(numbers: Any) -> str:
    """Browsers refuse a literal beyond the largest float32, even that number rounded up."""
    singles = np.clip(numbers, -LARGEST_FLOAT32, LARGEST_FLOAT32).astype(np.float32)
    digits = (f"{n:.9g}".replace("3.40282347e+38", "3.4028234e+38") for n in singles)
    return f"{WGSL_TYPES[len(numbers)]}({', '.join(digits)})"


def backward_slice(
    steps: "Sequence[Step]", ops: frozenset[str], within: int, ends: Iterable[int] = ()
) -> set[int]:
    """A backward slice: the steps that feed some operations, or the `ends`, `within` so many."""
    depth_left = dict.fromkeys(ends, within)  # how much farther back to look from each
    for index in reversed(range(len(steps))):
        if depth := within if steps[index].op in ops else depth_left.get(index, 0):
            for arg in steps[index].args:
                depth_left[arg] = max(depth_left.get(arg, 0), depth - 1)
    return set(depth_left)


def lowered(step: "Step", steps: "Sequence[Step]", names: Sequence[str], is_exact: bool) -> str:
    """WGSL for one of the steps, whose arguments have these names."""
    operation, wgsl_type = OPERATIONS[step.op], WGSL_TYPES[step.size]
    template = (is_exact and operation.exact) or _unguarded(step, steps) or operation.wgsl
    pairs = [(steps[arg], name) for arg, name in zip(step.args, names, strict=True)]
    if operation.size is None:
        if "maths_" in template and step.size > 1:  # our own functions take one number at a time
            lanes = (
                template.format(*(f"{n}.{axis}" if a.size > 1 else n for a, n in pairs), type="f32")
                for axis in "xyzw"[: step.size]
            )
            return f"{wgsl_type}({', '.join(lanes)})"
        # WGSL will not spread a number over a vector.
        names = [name if arg.size == step.size else f"{wgsl_type}({name})" for arg, name in pairs]
    return template.format(*names, all=", ".join(names), type=wgsl_type)


def _unguarded(step: "Step", steps: "Sequence[Step]") -> str | None:
    """The form without guards, if the arguments are known not to need them."""
    last = steps[step.args[-1]]
    terms = [steps[arg] for arg in last.args] if last.op == "add" else [last]
    if step.op == "sqrt" and all(map(_is_square, terms)):
        return "sqrt({0})"
    if step.op == "divide" and _is_never_zero(last, steps):
        return "{0} / {1}"
    if step.op == "pow" and last.op == "constant" and all(y > 0 and y % 1 for y in last.data):
        return "select(pow(abs({0}), {1}), {type}(), {0} == {type}())"
    return None


def _is_never_zero(step: "Step", steps: "Sequence[Step]") -> bool:
    """Whether it is a constant but 0; or max(x, c) or c + sqrt(x), with a positive constant c."""
    if step.op == "constant":
        return min(map(abs, step.data)) > 1 / INFINITY
    args = [steps[arg] for arg in step.args]
    has_positive = any(arg.op == "constant" and min(arg.data) >= 1 / INFINITY for arg in args)
    has_root = any(arg.op == "sqrt" for arg in args)
    return has_positive and (step.op == "max" or (step.op == "add" and has_root))


def _is_square(step: "Step") -> bool:
    return step.op in ("dot", "multiply") and step.args[0] == step.args[1]
