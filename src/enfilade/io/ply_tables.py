"""Parsing the PLY container: a header that declares tables, then the tables, binary or as text.

PLY calls a table an *element*, and its columns *properties*. A property is one number or a list of
them for each row. A file goes in, and a NumPy array for each property comes out.
"""

import re
import struct
from array import array
from dataclasses import dataclass, field
from io import BytesIO
from typing import NamedTuple, TypeAlias

import numpy as np

from enfilade.arrays import Array
from enfilade.io.source import Source

# Each type has two names. Its type code is the same in NumPy and in `struct`.
_OLD_NAMES = ("char", "uchar", "short", "ushort", "int", "uint", "float", "double")
_NEW_NAMES = ("int8", "uint8", "int16", "uint16", "int32", "uint32", "float32", "float64")
_TYPES = dict(zip(_OLD_NAMES + _NEW_NAMES, "bBhHiIfd" * 2, strict=True))
_BYTE_ORDERS = {"ascii": "", "binary_little_endian": "<", "binary_big_endian": ">"}


class _Property(NamedTuple):
    name: str
    code: str
    count_code: str = ""  # a list has a count before its values


# Each property, with its values so far and the lengths of its lists.
_Columns: TypeAlias = "list[tuple[_Property, array[float], array[int]]]"


@dataclass
class Element:
    name: str
    rows: int
    properties: list[_Property] = field(default_factory=list)
    values: dict[str, Array] = field(default_factory=dict)  # a list's rows follow one another
    counts: dict[str, Array] = field(default_factory=dict)

    def columns(self, *spellings: str) -> Array | None:
        """The properties named in the first spelling that the file has, side by side."""
        for names in (spelling.split() for spelling in spellings):
            if all(name in self.values and name not in self.counts for name in names):
                with np.errstate(invalid="ignore"):
                    return np.stack([self.values[name] for name in names], axis=1).astype(float)
        return None


def read_tables(source: Source) -> tuple[dict[str, Element], list[str]]:
    """The file's elements by name, and its comments."""
    data = source.path.read_bytes()
    end = re.search(rb"(?im)(?<=[\r\n])[ \t]*end_header[ \t]*(\r\n|\n|\r)", data[: 1 << 20])
    header = data[: end.start() if end else 0].decode("utf-8-sig", "surrogateescape")
    if end is None or header.lower().split()[:1] != ["ply"]:
        raise source.error("header", "a PLY file begins with 'ply', and has an 'end_header' line.")
    byte_order, elements, comments = _parse_header(source, header)
    if byte_order:
        offset = end.end()
        for element in elements:
            offset = _read_binary(source, element, data, offset, byte_order)
    else:
        _read_text(source, elements, data[end.end() :], len(header.splitlines()) + 2)
    return {element.name: element for element in elements}, comments


def _parse_header(source: Source, header: str) -> tuple[str, list[Element], list[str]]:
    byte_order, comments = "", []
    elements: list[Element] = []
    for line, text in enumerate(header.splitlines(), start=1):
        try:
            match text.lower().split():
                case ["format", name, _]:
                    byte_order = _BYTE_ORDERS[name]
                case ["element", name, rows] if rows.isdecimal():
                    elements.append(Element(name, int(rows)))
                case ["property", "list", count, kind, name] if _TYPES[count] not in "fd":
                    elements[-1].properties.append(_Property(name, _TYPES[kind], _TYPES[count]))
                case ["property", kind, name]:
                    elements[-1].properties.append(_Property(name, _TYPES[kind]))
                case ["comment", _, *_]:
                    comments.append(text.split(None, 1)[1].strip())
                case ["format" | "element" | "property", *_]:
                    raise LookupError
        except (LookupError, ValueError):
            raise source.error(f"line {line}", f"cannot understand {text[:60]!r}.") from None
    return byte_order, [e for e in elements if e.rows and e.properties], comments


def _read_text(source: Source, elements: list[Element], body: bytes, first_line: int) -> None:
    rows = enumerate(BytesIO(body if b"\n" in body else body.replace(b"\r", b"\n")), first_line)
    lines = ((line, words) for line, text in rows if (words := text.split()))
    for element in elements:
        columns = [(prop, array("d"), array("q")) for prop in element.properties]
        has_lists, table = any(prop.count_code for prop in element.properties), array("d")
        for row in range(element.rows):
            line, words = next(lines, (0, []))
            if not words:
                raise _truncated(source, element, row)
            try:
                if has_lists or len(words) < len(columns):
                    _read_words(words, columns)
                else:  # which is several times faster, for a cloud of millions
                    table.extend(map(float, words[: len(columns)]))
            except (ValueError, IndexError, OverflowError):
                problem = (
                    f"these are not the numbers that the header declares for a {element.name}."
                )
                raise source.error(f"line {line}", problem) from None
        for index, (_, values, _) in enumerate(columns):
            values.extend(table[index :: len(columns)])
        _store(element, columns)


def _read_words(words: list[bytes], columns: _Columns) -> None:
    at = 0
    for prop, values, counts in columns:
        count = 1
        if prop.count_code:
            count = int(words[at])
            counts.append(count)
            at += 1
        if not 0 <= count <= len(words) - at:
            raise ValueError
        values.extend(map(float, words[at : at + count]))
        at += count


def _read_binary(source: Source, element: Element, data: bytes, offset: int, order: str) -> int:
    """Read an element, and return where the next begins."""
    # Nearly always every row is laid out like the first, and NumPy can read them all at once.
    _read_rows(source, element, data, offset, order, 1)
    layout: list[tuple[str, str, tuple[int, ...]]] = []
    for column, (name, code, count_code) in enumerate(element.properties):
        if count_code:
            layout.append((f"count{column}", order + count_code, ()))
        layout.append((f"values{column}", order + code, (len(element.values[name]),)))
    row = np.dtype(layout)
    end = offset + element.rows * row.itemsize
    if end <= len(data):
        table = np.frombuffer(data, row, element.rows, offset)
        if all((table[name] == table[name][0]).all() for name, _, shape in layout if not shape):
            for column, prop in enumerate(element.properties):
                element.values[prop.name] = table[f"values{column}"].ravel()
                if prop.count_code:
                    element.counts[prop.name] = table[f"count{column}"].astype(np.int64)
            return end
    elif not element.counts:
        raise _truncated(source, element, (len(data) - offset) // row.itemsize)
    return _read_rows(source, element, data, offset, order, element.rows)


def _read_rows(
    source: Source, element: Element, data: bytes, offset: int, order: str, rows: int
) -> int:
    columns = [(prop, array("d"), array("q")) for prop in element.properties]
    for row in range(rows):
        try:
            for (_, code, count_code), values, counts in columns:
                count = 1
                if count_code:
                    (count,) = struct.unpack_from(order + count_code, data, offset)
                    counts.append(count)
                    offset += struct.calcsize(count_code)
                values.extend(struct.unpack_from(f"{order}{count}{code}", data, offset))
                offset += count * struct.calcsize(code)
        except struct.error:
            raise _truncated(source, element, row) from None
    _store(element, columns)
    return offset


def _store(element: Element, columns: _Columns) -> None:
    for prop, values, counts in columns:
        element.values[prop.name] = np.frombuffer(values)
        if prop.count_code:
            element.counts[prop.name] = np.frombuffer(counts, np.int64)


def _truncated(source: Source, element: Element, row: int) -> Exception:
    problem = f"the file ends here, but its header promises {element.rows:,} of them."
    return source.error(f"{element.name} {row:,}", problem)
