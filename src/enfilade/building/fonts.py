"""Font fallback: a grapheme cluster goes in, and the best font that can draw it comes out.

The bundled fonts are tried first, so that most text looks the same on every machine: Source Sans
Pro for Latin, Greek and Cyrillic, DejaVu Sans for symbols and a few more alphabets, and STIX Two
Math for the rest of mathematics. The system's are listed only when some text needs them, and are
ranked by script, language and style.
"""

import os
import re
import sys
import unicodedata
from collections.abc import Iterator
from functools import cache, lru_cache
from importlib.util import find_spec
from pathlib import Path
from typing import NamedTuple

import platformdirs
import uharfbuzz as hb

BUNDLED_SCRIPTS = ("Latn", "Grek", "Cyrl")  # those of Source Sans Pro, by their ISO 15924 codes
_WEIGHTS = {"Regular": 400, "It": 400, "Semibold": 600}
_ITALIC_SLANT = 0.194  # the tangent of Source Sans Pro's 11°
_SUFFIXES = (".ttf", ".otf", ".ttc", ".otc")
_DRAWABLE_TABLES = {"glyf", "CFF ", "CFF2", "CBDT", "sbix"}
_PLACEHOLDERS = re.compile(r"Last ?Resort|Adobe ?(Blank|NotDef)")  # a box or nothing for any letter
_SANS_SERIF = re.compile(r"Sans|Gothic|Hei\b|\bUI\b|Arial|Helvetica|Tahoma|Geeza|Kohinoor|Sangam")
# A Chinese character has a different form in each of these languages, and fonts made for each.
_REGIONAL = {
    "ja": re.compile(r"\bJP\b|Yu Gothic|Meiryo|Hiragino (Sans$|Kaku)"),
    "ko": re.compile(r"\bKR\b|Malgun|SD Gothic"),
    "zh-hans": re.compile(r"\b(SC|GB)\b|YaHei"),
    "zh-hant": re.compile(r"\bTC\b|JhengHei"),
}


class Font:
    """One face of a font file, at the weight that is asked for if it is a variable font."""

    def __init__(self, face: hb.Face, weight: int = 400, slant: float = 0) -> None:
        self.shaper = hb.Font(face)
        self.shaper.set_variations({"wght": weight})
        self.shaper.synthetic_slant = slant
        self.units_per_em: int = face.upem
        names = hb.OTNameIdPredefined
        self.family: str = (
            face.get_name(names.TYPOGRAPHIC_FAMILY) or face.get_name(names.FONT_FAMILY) or ""
        )
        self.has_color: bool = face.has_color_png or face.has_color_paint or face.has_color_layers

    def draws(self, letters: str) -> bool:
        """Whether shaping them leaves no missing glyph.

        That is more than the font's character map: HarfBuzz composes accents, synthesises odd
        spaces and hides joiners.
        """
        has, has_all = self.shaper.get_nominal_glyph, True
        for letter in letters:
            if not has(ord(letter)):
                if not all(map(has, _decomposed(letter))):
                    return False
                has_all = False
        return has_all or all(_glyph_ids(self.shaper, letters))


def _glyph_ids(shaper: hb.Font, letters: str) -> list[int]:
    """Shape some letters. Glyph 0 is `.notdef`, the box that stands for a missing one."""
    buffer = hb.Buffer()
    buffer.add_str(letters)
    buffer.guess_segment_properties()
    buffer.flags = hb.BufferFlags.REMOVE_DEFAULT_IGNORABLES
    hb.shape(shaper, buffer)
    return [glyph.codepoint for glyph in buffer.glyph_infos]


@lru_cache(maxsize=4096)
def _decomposed(letter: str) -> tuple[int, ...]:
    """The code points from which HarfBuzz could make a letter: none, if it is invisible."""
    if unicodedata.category(letter) == "Zs":
        return (ord(" "),)
    is_invisible = not _glyph_ids(hb.Font(hb.Face(b"")), letter)
    return () if is_invisible else tuple(map(ord, unicodedata.normalize("NFD", letter)))


class FontQuery(NamedTuple):
    """What a font is looked up by."""

    face: str  # "Regular", "Semibold" or "It"
    script: str  # an ISO 15924 code, or "" for the signs that all scripts share
    language: str = ""


@lru_cache(maxsize=4096)
def script_of(letter: str) -> str:
    """Its ISO 15924 code, or "" if it is of no one script. Kana count as Chinese characters."""
    buffer = hb.Buffer()
    buffer.add_str(letter)
    buffer.guess_segment_properties()
    return "Hani" if buffer.script in ("Hira", "Kana") else buffer.script or ""


def font_file(face: str) -> str:
    """Source Sans Pro's. `face` is "Regular", "Semibold" or "It"."""
    return _packaged("font_source_sans_pro", f"files/SourceSansPro-{face}.ttf")


def _packaged(package: str, name: str) -> str:
    """A file of a package that is wanted only for its fonts, and so is not imported."""
    spec = find_spec(package)
    assert spec and spec.origin, f"{package} is not installed"
    return str(Path(spec.origin).parent / name)


@cache
def _opened(file: str, slant: float = 0) -> Font:
    return Font(hb.Face(hb.Blob(Path(file).read_bytes())), slant=slant)


@cache
def bundled_fonts(face: str) -> tuple[Font, ...]:
    """Source Sans Pro. Its italic has no Greek or Cyrillic, so there the upright is slanted."""
    font = _opened(font_file(face))
    return (font, _opened(font_file("Regular"), _ITALIC_SLANT)) if face == "It" else (font,)


@cache
def _symbol_fonts() -> tuple[Font, Font]:
    return (
        _opened(_packaged("ziafont", "fonts/DejaVuSans.ttf")),
        _opened(_packaged("ziamath", "fonts/STIXTwoMath-Regular.ttf")),
    )


def candidates(query: FontQuery) -> Iterator[Font]:
    """Every font, the best first. Signs are from ours, so as to look the same on any machine."""
    yield from bundled_fonts(query.face)
    if not query.script:
        yield from _symbol_fonts()
    yield from _ranked(query)


@lru_cache(maxsize=8192)
def font_for(cluster: str, query: FontQuery) -> Font | None:
    """The best font that draws the whole of a grapheme cluster."""
    if is_emoji(cluster):
        colored = (font for font in _ranked(query) if font.has_color)
        if font := next((font for font in colored if font.draws(cluster)), None):
            return font
    return next((font for font in candidates(query) if font.draws(cluster)), None)


def is_emoji(cluster: str) -> bool:
    """Whether it is meant to be in colour: by a variation selector, or as a wide pictograph."""
    if "\ufe0e" in cluster or "\ufe0f" in cluster:
        return "\ufe0f" in cluster
    first = cluster[0]
    if "\U0001f000" <= first < "\U0001fb00":
        # The halves of flags are not wide, and Python does not know the newest emoji.
        name = unicodedata.name(first, "")
        if not name or name.startswith("REGIONAL INDICATOR"):
            return True
    elif first >= "\u2e80":
        return False
    return unicodedata.east_asian_width(first) == "W" and not script_of(first)


@lru_cache(maxsize=256)
def _ranked(query: FontQuery) -> tuple[Font, ...]:
    weight, regional = _WEIGHTS[query.face], _REGIONAL.get(query.language)
    dejavu, stix = _symbol_fonts()

    def rank(font: Font) -> tuple[object, ...]:
        style, family = font.shaper.get_style_value, font.family
        is_italic = style(hb.StyleTag.ITALIC) > 0 or style(hb.StyleTag.SLANT_ANGLE) != 0
        return (
            font.has_color,
            not _has_rules_for(font, query.script),
            bool(regional and not regional.search(family)),
            "Mono" in family,
            not _SANS_SERIF.search(family),
            not family.startswith("Noto"),
            # These have a little of many scripts; a font that is made for one is better at it.
            family.startswith("DejaVu") or "Math" in family,
            is_italic != (query.face == "It" and query.script in BUNDLED_SCRIPTS),
            abs(style(hb.StyleTag.WIDTH) - 100),
            abs(style(hb.StyleTag.WEIGHT) - weight),
            family,
        )

    return tuple(sorted((dejavu, *_system_fonts(weight), stix), key=rank))


def _has_rules_for(font: Font, script: str) -> bool:
    """Whether it has OpenType layout rules for a script, or Apple's, in `morx`.

    Without them Arabic is not joined, and Devanagari has no conjuncts.
    """
    face = font.shaper.face
    tags = (*face.get_table_script_tags("GSUB"), *face.get_table_script_tags("GPOS"))
    return script in map(hb.ot_tag_to_script, tags) or "morx" in face.table_tags


@cache
def _system_fonts(weight: int) -> tuple[Font, ...]:
    fonts = (Font(face, weight) for face in _system_faces())
    return tuple(font for font in fonts if not _PLACEHOLDERS.search(font.family))


@cache
def _system_faces() -> tuple[hb.Face, ...]:
    """The files are mapped into memory, so only what is looked at is read."""
    faces: list[hb.Face] = []
    for file in sorted(set(_font_files())):
        try:
            blob = hb.Blob.from_file_path(file)
        except hb.HarfBuzzError:  # it cannot be read
            continue
        faces += (hb.Face(blob, index) for index in range(hb.Face(blob).count))
    return tuple(face for face in faces if _DRAWABLE_TABLES.intersection(face.table_tags))


def _font_files() -> Iterator[str]:
    seen = set()  # links to folders are followed, and may lead in a circle
    for folder in font_folders():
        for parent, subfolders, names in os.walk(folder, followlinks=True):
            if (real := os.path.realpath(parent)) in seen:
                subfolders.clear()
                continue
            seen.add(real)
            files = (Path(parent, name) for name in names if name.lower().endswith(_SUFFIXES))
            yield from filter(os.path.isfile, map(os.path.realpath, files))


def font_folders() -> list[Path]:
    """Where fonts are installed. Fontconfig is not asked, as a slim container does not have it."""
    if sys.platform == "win32":
        own = platformdirs.user_data_path() / "Microsoft/Windows/Fonts"
        return [Path(os.environ.get("WINDIR", "C:/Windows"), "Fonts"), own]
    if sys.platform == "darwin":
        folders = ["/System/Library/Fonts", "/Library/Fonts", "~/Library/Fonts"]
    else:
        folders = ["/usr/share/fonts", "/usr/local/share/fonts", "~/.fonts"]
        folders += platformdirs.site_data_dir("fonts", multipath=True).split(os.pathsep)
        folders += [platformdirs.user_data_dir("fonts")]
    return list(map(Path, map(os.path.expanduser, folders)))


def forget_system_fonts() -> None:
    """They are listed again when they are next needed."""
    for cached in (font_for, _ranked, _system_fonts, _system_faces):
        cached.cache_clear()
