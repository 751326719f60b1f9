"""A title from a file's name: snake case, slugs and camel case become words.

Accents, capitals and numbers stay as their author typed them.
"""

import re
import unicodedata

from enfilade.building.lettering import printable


def title_of(name: str) -> str:
    """From "old_town-2" to "Old town 2"; but "iPhone", "COVID-19" and "2024-05-01" are kept."""
    parts = printable(name).split("_")
    if " " not in name:  # then other things may stand for spaces
        parts = [re.sub(r"(?<=\w)-+(?=\w)|(?<=\w{3})(?=\w{3})", _as_space, part) for part in parts]
    first, *others = " ".join(parts).split() or ["Untitled"]
    is_symbol = "GREEK" in unicodedata.name(first[0], "") and first[1:].isascii()  # such as μm
    is_plain_word = first.isalpha() and first.islower() and not is_symbol and first[0] != "ß"
    return " ".join([first.title() if is_plain_word else first, *others])


def _as_space(match: re.Match[str]) -> str:
    """A hyphen in small letters parts two words, and so does the capital in "WaterBottle"."""
    before, after = match.string[: match.start()], match.string[match.end() :]
    if match[0]:
        is_slug = match.string[1:] == match.string[1:].lower()
        return " " if is_slug and (before[-1] + after[0]).islower() else match[0]
    is_camel = all(map(str.islower, before[-3:] + after[1:3])) and after[0].isupper()
    return " " if is_camel else ""
