"""Dead code elimination on WGSL's text, ahead of the driver's own.

Shaders rule features out with constants, as in `if HAS_SHEEN { … }`. Mesa inlines every call before
it looks at those, so each would pay in compile time for all the features that it lacks. A shader
goes in, and comes out with those branches emptied. Its lines keep their numbers.
"""

import re

_FALSE = re.compile(r"^const (\w+) = false;$", re.M)
_PREDICATE = re.compile(r"^fn (\w+)\(.*\) -> bool {\n    return (.*);\n}", re.M)
# An indented `if` that has no `else`, up to the brace that is as far in as it is.
_BRANCH = re.compile(r"^( +)if (.*) {$(?=(\n(?:\1 .*\n|\n)*)\1}$)", re.M)
_BRACKETS = re.compile(r"\([^()]*\)")


def without_dead_branches(code: str) -> str:
    false = set(_FALSE.findall(code))
    false |= {name for name, result in _PREDICATE.findall(code) if _is_false(result, false)}
    kept, end = [], 0
    for branch in _BRANCH.finditer(code):
        if branch.start() >= end and _is_false(branch[2], false):
            kept += [code[end : branch.end()], "\n" * branch[3].count("\n")]
            end = branch.end(3)
    return "".join([*kept, code[end:]])


def _is_false(condition: str, false: set[str]) -> bool:
    """Whether each of its alternatives has a factor that is a false constant or predicate."""
    while (shorter := _BRACKETS.sub("", condition)) != condition:
        condition = shorter
    alternatives = (each.split(" && ") for each in condition.split(" || "))
    return all(not false.isdisjoint(factors) for factors in alternatives)
