"""What to tell someone whose text has letters that no font has."""

import re
import unicodedata

from enfilade.building.fonts import is_emoji, script_of

_MOST_FONTS = 3  # in one message
_CJK = "Noto Sans CJK", "fonts-noto-cjk"
_EMOJI = "Noto Color Emoji", "fonts-noto-color-emoji"
_ALMOST_ALL = "GNU Unifont", "fonts-unifont"
_CJK_SCRIPTS = ("Hani", "Hang", "Bopo")
# Noto's families are named for their scripts, as Unicode's letters are; these are the exceptions.
_FAMILIES = {
    **dict.fromkeys(("Latn", "Grek", "Cyrl"), "Noto Sans"),
    "Ahom": "Noto Serif Ahom",
    "Cans": "Noto Sans Canadian Aboriginal",
    "Dogr": "Noto Serif Dogra",
    "Egyp": "Noto Sans Egyptian Hieroglyphs",
    "Hluw": "Noto Sans Anatolian Hieroglyphs",
    "Hmnp": "Noto Serif Hmong Nyiakeng",
    "Merc": "Noto Sans Meroitic",
    "Mero": "Noto Sans Meroitic",
    "Nkoo": "Noto Sans NKo",
    "Tang": "Noto Serif Tangut",
    "Tibt": "Noto Serif Tibetan",
    "Yezi": "Noto Serif Yezidi",
}
_KIND_OF_LETTER = re.compile(
    r" (LETTER|CAPITAL|SMALL|SYLLAB|CHARACTER|CONSONANT|VOWEL|SIGN|SYMBOL|DIGIT|NUM|PUNCT|IDEOGRAM)"
)


def missing_letters_message(letters: str) -> str:
    """It names the first of the letters, and fonts for all of them."""
    first, *others = dict.fromkeys(letters)
    code = f"U+{ord(first):04X} {unicodedata.name(first, '')}".strip()
    more = f" or {len(others):,} more of the text's letters" if others else ""
    problem = f"No font on this machine has {first!r} ({code}){more}."
    fonts = [font for font in dict.fromkeys(map(_font_with, letters)) if font][:_MOST_FONTS]
    if not fonts:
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
    if script and script not in _CJK_SCRIPTS and name:
        words = _KIND_OF_LETTER.split(name)[0] if _KIND_OF_LETTER.search(name) else name.split()[0]
        return f"Noto Sans {words.title()}", "fonts-noto-core"
    if script in _CJK_SCRIPTS or (name and unicodedata.east_asian_width(letter) in "WFH"):
        return _CJK
    if name.startswith(("ARABIC", "DEVANAGARI")):  # punctuation that other scripts borrow
        return f"Noto Sans {name.split()[0].title()}", "fonts-noto-core"
    if name.startswith(("MUSICAL", "BYZANTINE MUSICAL")):
        return "Noto Music", "fonts-noto-core"
    return _ALMOST_ALL if name or script else None
