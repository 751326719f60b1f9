"""Text itemisation: a paragraph goes in, and runs of one direction, script and font come out.

A shaper can work only on such a run. Directions are found by the Unicode Bidirectional Algorithm,
scripts from Unicode's script property, and fonts by fallback for each grapheme cluster.
"""

import re
import unicodedata
from collections.abc import Iterator, Sequence
from functools import lru_cache
from itertools import accumulate, groupby
from typing import NamedTuple

import bidi
from icu4py.breakers import CharacterBreaker

from enfilade.building.fonts import (
    BUNDLED_SCRIPTS,
    Font,
    FontQuery,
    bundled_fonts,
    candidates,
    font_for,
    is_emoji,
    script_of,
)

_RIGHT_TO_LEFT = {"R", "AL", "AN", "RLE", "RLO", "RLI"}  # Unicode's bidirectional classes
_KANA = re.compile("[\u3041-\u30fa\uff66-\uff9d]")
_CHARACTER_SETS = {"zh-hans": "gb2312", "zh-hant": "big5", "ja": "shift_jis"}


class Run(NamedTuple):
    start: int
    end: int
    font: Font | None  # None if no font has its letters
    script: str
    language: str
    level: int  # its bidi embedding level; an odd one runs from right to left


def clusters_of(text: str) -> list[str]:
    """Its grapheme clusters: what a reader takes for letters, each with its accents."""
    return list(CharacterBreaker(text, "und"))


def is_plain(text: str, face: str = "Regular") -> bool:
    """Whether it all runs from left to right in Source Sans Pro, and in one script."""
    return text.isascii() or all(_is_plain(letter, face) for letter in set(text))


@lru_cache(maxsize=4096)
def _is_plain(letter: str, face: str) -> bool:
    has_glyph = bool(bundled_fonts(face)[0].shaper.get_nominal_glyph(ord(letter)))
    is_visible = unicodedata.category(letter) != "Cf"
    return has_glyph and is_visible and script_of(letter) in ("", "Latn") and not is_emoji(letter)


def itemized(text: str, face: str) -> tuple[list[Run], int]:
    """The runs in the order in which they are read, and the paragraph's own level."""
    if is_plain(text, face):
        return [Run(0, len(text), bundled_fonts(face)[0], "Latn", "", 0)], 0
    language = _language(text)
    levels, base = _levels(text)
    styles: list[tuple[Font | None, str, str]] = []
    for script, clusters in _script_runs(clusters_of(text)):
        query = FontQuery(face, script, language if script in ("Hani", "Hang", "") else "")
        styles += ((font, script, query.language) for font in _fonts(clusters, query))
    runs, start = [], 0
    for (style, level), letters in groupby(zip(styles, levels, strict=True)):
        end = start + len(list(letters))
        runs.append(Run(start, end, *style, level))
        start = end
    return runs, base


def _levels(text: str) -> tuple[list[int], int]:
    """Each letter's level by the Unicode Bidirectional Algorithm, and the paragraph's."""
    if _RIGHT_TO_LEFT.isdisjoint(map(unicodedata.bidirectional, text)):
        return [0] * len(text), 0
    # The library gives levels only in a report: one for each byte of UTF-8, then the paragraph's.
    report = str(bidi.get_display(text, debug=True)).rpartition("levels: [")[2]
    *levels, base = map(int, re.findall(r"Level\(\s*(\d+)", report))
    offsets = accumulate((len(letter.encode()) for letter in text[:-1]), initial=0)
    return [levels[offset] for offset in offsets], base


def _language(text: str) -> str:
    """A guess at the one whose forms of Chinese characters are meant."""
    scripts = [script_of(letter) for letter in text]
    if _KANA.search(text):
        return "ja"
    if "Hang" in scripts:
        return "ko"
    han = "".join(letter for letter, script in zip(text, scripts, strict=True) if script == "Hani")
    # The national character set that lacks the fewest of them.
    return max(_CHARACTER_SETS, key=lambda name: len(han.encode(_CHARACTER_SETS[name], "ignore")))


def _script_runs(clusters: Sequence[str]) -> Iterator[tuple[str, list[str]]]:
    """Spaces, digits and signs go with the script before them.

    Each word in a script of Source Sans Pro's is a run, so that a rare letter changes the font of
    its word and of no more.
    """
    scripts = [next(filter(None, map(script_of, cluster)), "") for cluster in clusters]
    script = next(filter(None, scripts), "")
    run: list[str] = []
    for cluster, own in zip(clusters, scripts, strict=True):
        if run and own and (own != script or (own in BUNDLED_SCRIPTS and run[-1].isspace())):
            yield script, run
            script, run = own, []
        run.append(cluster)
    yield script, run


def _fonts(clusters: Sequence[str], query: FontQuery) -> Iterator[Font | None]:
    """One for each code point of a run: if possible the same font for all its letters."""
    letters = {cluster for cluster in clusters if any(map(script_of, cluster))}
    best = {cluster: font_for(cluster, query) for cluster in letters}
    drawable = sorted(cluster for cluster in letters if best[cluster])
    whole = (font for font in candidates(query) if all(map(font.draws, drawable)))
    main = next(whole, None) if drawable else None

    def chosen(cluster: str) -> Font | None:
        if cluster in letters:
            return best[cluster] and (main or best[cluster])
        # Digits and punctuation are ours in any script. A space is as wide as the script has it.
        is_ours = any(font.draws(cluster) for font in bundled_fonts(query.face))
        follows_script = not is_ours or (cluster.isspace() and query.script not in BUNDLED_SCRIPTS)
        if main and follows_script and not is_emoji(cluster) and main.draws(cluster):
            return main
        return font_for(cluster, query._replace(script=""))

    fonts = {cluster: chosen(cluster) for cluster in set(clusters)}
    for cluster in clusters:
        if fonts[cluster] or len(cluster) == 1:
            yield from [fonts[cluster]] * len(cluster)
        else:  # no one font has both the letter and its accents
            yield from (font_for(letter, query) for letter in cluster)


def in_visual_order(runs: Sequence[Run]) -> list[Run]:
    """From left to right, by rule L2 of the Bidirectional Algorithm."""
    ordered = list(runs)
    for level in range(max((run.level for run in runs), default=0), 0, -1):
        groups = groupby(ordered, lambda run: run.level >= level)  # noqa: B023
        ordered = [run for is_deep, group in groups for run in list(group)[:: -1 if is_deep else 1]]
    return ordered
