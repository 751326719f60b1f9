"""The message for missing glyphs: letters that no font has go in, and what to install comes out.

It names a font family for each script, usually one of Noto's, and that family's Debian package.
"""

import re
import unicodedata
from collections import Counter
from functools import lru_cache

from enfilade.building.fonts import is_emoji, script_of

_MAX_FONTS = 3  # in one message
_CJK = "Noto Sans CJK", "fonts-noto-cjk"
_EMOJI = "Noto Color Emoji", "fonts-noto-color-emoji"
_SIGNS = "Noto Sans Symbols", "fonts-noto-core"
_CJK_SCRIPTS = ("Hani", "Hang", "Bopo")
# Noto's families are named for their scripts, as Unicode's letters are; these are the exceptions.
_FAMILIES = {
    **dict.fromkeys(("Latn", "Grek", "Cyrl"), "Noto Sans"),
    "Ahom": "Noto Serif Ahom",
    "Cans": "Noto Sans Canadian Aboriginal",
    "Dogr": "Noto Serif Dogra",
    "Egyp": "Noto Sans Egyptian Hieroglyphs",
    "Geor": "Noto Sans Georgian",
    "Hluw": "Noto Sans Anatolian Hieroglyphs",
    "Hmnp": "Noto Serif Hmong Nyiakeng",
    "Merc": "Noto Sans Meroitic",
    "Mero": "Noto Sans Meroitic",
    "Nkoo": "Noto Sans NKo",
    "Phag": "Noto Sans PhagsPa",
    "Sgnw": "Noto Sans SignWriting",
    "Tang": "Noto Serif Tangut",
    "Tibt": "Noto Serif Tibetan",
    "Yezi": "Noto Serif Yezidi",
}
_KIND_OF_LETTER = re.compile(" (LETTER|CAPITAL|SMALL|SYLLAB|CHARACTER|CONSONANT|VOWEL|SIGN|IDEO)")


def missing_letters_message(letters: str) -> str:
    """It names the first of the letters, and fonts for all of them."""
    first, *others = dict.fromkeys(letters)
    code = f"U+{ord(first):04X} {unicodedata.name(first, '')}".strip()
    more = f" or {len(others):,} more of the text's letters" if others else ""
    problem = f"No font on this machine has {first!r} ({code}){more}."
    fonts = [font for font in dict.fromkeys(map(_font_with, letters)) if font][:_MAX_FONTS]
    if not fonts:
        if script := script_of(first):
            return f"{problem} Install the newest Noto font for its script, {script}."
        return f"{problem} It is not a standard letter: install the font that it was made for."
    families = " and ".join(family for family, _ in fonts)
    packages = " ".join(dict.fromkeys(package for _, package in fonts))
    return f"{problem} Install {families} (on Debian or Ubuntu: apt install {packages})."


def _font_with(letter: str) -> tuple[str, str] | None:
    """A family, and its Debian package."""
    script, name = script_of(letter), unicodedata.name(letter, "")
    if is_emoji(letter):
        return _EMOJI
    if script == "Hani" and letter > "\uffff":  # rare characters, most of which Noto leaves out
        return "Hanazono Mincho", "fonts-hanazono"
    if script in _FAMILIES:
        return _FAMILIES[script], "fonts-noto-core"
    if script and name and script not in _CJK_SCRIPTS:
        return f"Noto Sans {_name_of(script, ord(letter) >> 8)}", "fonts-noto-core"
    if script in _CJK_SCRIPTS or (name and unicodedata.east_asian_width(letter) in "WFH"):
        return _CJK
    if name.startswith(("ARABIC", "DEVANAGARI")):  # punctuation that other scripts borrow
        return f"Noto Sans {name.split()[0].title()}", "fonts-noto-core"
    if name.startswith(("MUSICAL", "BYZANTINE MUSICAL")):
        return "Noto Music", "fonts-noto-core"
    return _SIGNS if name else None


@lru_cache(maxsize=64)
def _name_of(script: str, page: int) -> str:
    """How most of the names of its letters begin, among some 256 code points."""
    letters = (chr(code) for code in range(page << 8, (page + 1) << 8))
    names = (unicodedata.name(letter, "") for letter in letters if script_of(letter) == script)
    starts = (_KIND_OF_LETTER.split(name) for name in names if name)
    counts = Counter(parts[0] if parts[1:] else parts[0].split()[0] for parts in starts)
    return counts.most_common(1)[0][0].title()
