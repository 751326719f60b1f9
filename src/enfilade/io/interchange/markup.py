"""Parsing XML from a stranger, with Expat: a file goes in, and a tree of elements comes out.

Entities are refused, since a few of them can expand to gigabytes or name another file. Tags lose
their namespaces' prefixes, which the formats that are read here do not need to tell them apart.
"""

from collections.abc import Callable, Mapping
from typing import IO, Any
from xml.etree.ElementTree import Element, TreeBuilder
from xml.parsers import expat

_MAX_ELEMENTS, _MAX_DEPTH = 1_000_000, 200

Handler = Callable[[dict[str, str]], None]


def parse_xml(file: IO[bytes], handlers: Mapping[str, Handler] = {}) -> Element:
    """The root element. Raises a ValueError that names the line.

    An element with a handler is given to that as its attributes, and is left out of the tree. So
    millions of vertices can go straight into arrays.
    """
    parser, tree = expat.ParserCreate(), TreeBuilder()
    count = depth = 0

    def start(tag: str, attributes: dict[str, str]) -> None:
        nonlocal count, depth
        tag = tag.rpartition(":")[2]
        depth += 1
        if depth > _MAX_DEPTH:
            raise ValueError(f"elements can be nested {_MAX_DEPTH} deep")
        if tag in handlers:
            return handlers[tag](attributes)
        count += 1
        if count > _MAX_ELEMENTS:
            raise ValueError(f"there can be {_MAX_ELEMENTS:,} elements")
        tree.start(tag, attributes)

    def end(tag: str) -> None:
        nonlocal depth
        depth -= 1
        if (tag := tag.rpartition(":")[2]) not in handlers:
            tree.end(tag)

    def refuse(*_: Any) -> None:
        raise ValueError("it declares an XML entity, which a model may not")

    parser.buffer_text = True
    parser.StartElementHandler, parser.EndElementHandler = start, end
    parser.CharacterDataHandler, parser.EntityDeclHandler = tree.data, refuse
    try:
        while chunk := file.read(1 << 24):  # Expat scans an unfinished token again for each chunk
            parser.Parse(chunk)
        parser.Parse(b"", True)
    except expat.ExpatError as error:
        problem = f"this is not valid XML ({expat.ErrorString(error.code)})"
    except KeyError as error:
        problem = f"{error} is missing"
    except (ValueError, LookupError, OverflowError) as error:
        problem = str(error)[:100]
    else:
        return tree.close()
    raise ValueError(f"line {parser.CurrentLineNumber}: {problem}")
