"""Tree shaking for WGSL: a shader goes in, and out come the declarations that it really uses.

Most of a shader's text is comments, and library functions that it never calls. Without those a page
is smaller and compiles sooner, and more of its rooms' shaders turn out to be the same one.
"""

import re
from functools import lru_cache
from typing import NamedTuple

from enfilade.gpu.dead_branches import without_dead_branches
from enfilade.gpu.shaders import parts_of

_COMMENT_OR_INDENT = re.compile(r"//.*|^[ \t]+", re.M)
_LINE_ENDS = re.compile(r"\s*\n")
_PUNCTUATION = re.compile(r"[{};]")
_NAME = re.compile(r"(?:@\w+(?:\([^)]*\))?\s+)*(?:fn|struct|const|alias|var(?:<.*?>)?)\s+(\w+)")
_ENTRY_POINT = re.compile(r"@(vertex|fragment|compute)\b")


class _Declaration(NamedTuple):
    text: str
    name: str | None  # None if it is needed whether or not anything names it
    words: frozenset[str]


def used_declarations(code: str) -> list[str]:
    """Joined, they are a shader that does the same."""
    if "/*" in code:  # such comments nest, and only a user's own WGSL has them
        return parts_of(code)
    found = [each for part in parts_of(without_dead_branches(code)) for each in _declarations(part)]
    by_name = {each.name: each for each in found}
    waiting = [each for each in found if each.name is None]
    used: set[str | None] = {None}
    while waiting:
        new = (waiting.pop().words - used) & by_name.keys()
        used |= new
        waiting += (by_name[name] for name in new)
    return [each.text for each in found if each.name in used]


@lru_cache(maxsize=1024)
def _declarations(code: str) -> list[_Declaration]:
    """Each ends at a semicolon or a closing brace that is outside all braces."""
    code = _LINE_ENDS.sub("\n", _COMMENT_OR_INDENT.sub("", code))
    texts, start, depth = [], 0, 0
    for mark in _PUNCTUATION.finditer(code):
        depth += {"{": 1, "}": -1, ";": 0}[mark[0]]
        if depth == 0:
            texts.append(code[start : mark.end()].lstrip())
            start = mark.end()
    return [_declaration(text) for text in (*texts, code[start:].strip()) if text]


def _declaration(text: str) -> _Declaration:
    named = None if _ENTRY_POINT.search(text) else _NAME.match(text)
    words = frozenset(re.findall(r"\w+", text))
    return _Declaration(text + "\n", named[1] if named else None, words)
