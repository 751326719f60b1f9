"""A quicker start for wgpu, whose calls name their C types to cffi as text.

cffi parses each new name with a whole C parser, after declaring hundreds of others to it. That
takes a second in all. Nearly every one is a pointer to a type that it knows, or an array of them.
"""

import re
from typing import Any

_POINTER_OR_ARRAY = re.compile(r"(\w+) ?(\*|\[\])")


def look_up_known_types() -> None:
    from cffi import model
    from wgpu.backends.wgpu_native._ffi import ffi

    parser: Any = ffi._parser
    parse = parser.parse_type

    def type_named(text: str) -> Any:
        match = _POINTER_OR_ARRAY.fullmatch(text)
        if not (known := match and parser._declarations.get(f"typedef {match[1]}")):
            return parse(text)
        return model.PointerType(known[0]) if "*" in text else model.ArrayType(known[0], None)

    parser.parse_type = type_named
