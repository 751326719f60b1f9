"""A small preprocessor and linker for WGSL, which has neither.

Names of files go in, with constants and generated code. Out comes one shader, with the layouts of
its bind groups read from its declarations. A line `// #import package/name` in a file brings in
another. Each part is marked, so that a compiler's error can be traced to its own file and line.
"""

import re
from functools import cache
from importlib.resources import files

from enfilade.gpu.descriptors import Json, Shader

COMMON = ("shading/common", "shading/noise", "maths/operations")  # what an expression may call
_MARK = "//# "  # starts each part, so that an error can be traced to its file and line
_IMPORT = re.compile(r"^// #import (\S+)$", re.M)
_BINDING = re.compile(r"^@group\((\d)\) @binding\((\d+)\) var(<.*?>)? (\w+): (\w+)(.*)", re.M)
_VERTEX, _FRAGMENT, _COMPUTE = 1, 2, 4  # WebGPU's flags for the stages that see a binding
_BUFFERS = {"<uniform>": "uniform", "<storage>": "read-only-storage"}
_DIMENSIONS = {"2d": "2d", "array": "2d-array", "cube": "cube"}


@cache
def wgsl(*names: str) -> str:
    """The text of some files, after those they import: "live/sky" is `live/wgsl/sky.wgsl`."""
    parts = []
    for name in names:
        path = name.replace("/", "/wgsl/") + ".wgsl"
        text = (files("enfilade") / path).read_text("utf-8")
        parts += [wgsl(*_IMPORT.findall(text)), f"{_MARK}{path}\n{text}"]
    return "".join(parts)


def constants(**values: bool | int | float) -> str:
    """WGSL constants. The compiler removes the branches that they rule out."""

    def literal(value: bool | int | float) -> str:
        if isinstance(value, bool):
            return str(value).lower()
        return f"{value}u" if isinstance(value, int) else f"{value:.9e}f"

    return generated(*(f"const {name} = {literal(value)};" for name, value in values.items()))


def generated(*lines: str) -> str:
    return "\n".join([f"{_MARK}generated code", *lines, ""])


def parts_of(code: str) -> list[str]:
    """The files and generated pieces that were joined."""
    return re.split(f"(?m)^(?={_MARK})", code)


def file_of(part: str) -> str:
    return part.partition("\n")[0].removeprefix(_MARK)


def shader(*parts: str) -> Shader:
    """The parts joined, with each file only once."""
    code = "".join(dict.fromkeys(parts_of("".join(parts))))
    stage = _COMPUTE if "@compute" in code else _VERTEX | _FRAGMENT
    found = sorted((int(m[0]), int(m[1]), m[2], m[3], m[4], m[5]) for m in _BINDING.findall(code))
    groups = range(found[-1][0] + 1 if found else 0)
    layouts: list[list[Json]] = [[] for _ in groups]
    names: list[list[str]] = [[] for _ in groups]
    for group, binding, space, name, kind, rest in found:
        visibility = stage & ~_VERTEX if "read_write" in space else stage  # which may not write
        entry = {"binding": binding, "visibility": visibility, **_entry(space, kind, rest)}
        layouts[group].append(entry)
        names[group].append(name)
    return Shader(code, layouts, names)


def _entry(space: str, kind: str, rest: str) -> Json:
    if space:
        return {"buffer": {"type": _BUFFERS.get(space, "storage")}}
    if kind.startswith("sampler"):
        return {"sampler": {"type": "filtering" if kind == "sampler" else "comparison"}}
    if "// unfilterable" in rest:  # WGSL has no way to say so but a comment
        sample_type = "unfilterable-float"
    elif "depth" in kind:
        sample_type = "depth"
    else:
        sample_type = "uint" if "<u32>" in rest else "float"
    dimension = _DIMENSIONS[kind.rpartition("_")[2]]
    return {"texture": {"sample_type": sample_type, "view_dimension": dimension}}


def locate(code: str, message: str) -> str:
    """A compiler's message, with lines of the joined code given as file and line."""
    lines = code.splitlines()

    def place(match: re.Match[str]) -> str:
        line = int(match[1])
        start = max(n for n in range(line) if lines[n].startswith(_MARK))
        return f"{lines[start].removeprefix(_MARK)}:{line - start - 1}:"

    return re.sub(r"\bwgsl:(\d+):", place, message)
