"""A label from a file's name. Accents, capitals and numbers stay as their author typed them."""

import re

from enfilade.building.lettering import printable


def title_of(name: str) -> str:
    """From "old_town-2" to "Old town 2"; but "iPhone", "COVID-19" and "2024-05-01" are kept."""
    text = printable(name)
    if " " not in text:  # then other things may stand for spaces
        text = re.sub(r"(?<=\w)-+(?=\w)|(?<=\w{3})(?=\w{3})", _as_space, text)
    first, *others = text.replace("_", " ").split() or ["Untitled"]
    is_plain_word = first.isalpha() and first.islower() and (len(first) > 1 or first.isascii())
    return " ".join([first.title() if is_plain_word else first, *others])


def _as_space(place: re.Match[str]) -> str:
    """A hyphen beside a small letter parts two words, and so does the capital in "WaterBottle"."""
    before, after = place.string[: place.start()], place.string[place.end() :]
    if place[0]:
        ends = before[-1] + after[0]
        return " " if ends.islower() else place[0]
    is_camel = all(map(str.islower, before[-3:] + after[1:3])) and after[0].isupper()
    return " " if is_camel else ""
