"""Text in any script: shaping, direction, line breaks, fonts, and letters that no font has."""

import pickle
import re
import subprocess
import sys
import unicodedata
import warnings
from itertools import pairwise
from pathlib import Path

import bidi
import numpy as np
import pygame
import pytest
from hypothesis import given
from hypothesis import strategies as st
from PIL import Image, ImageDraw, ImageFont, features
from pytest import approx
from scipy import ndimage

import enfilade as ef
from enfilade.building import fonts
from enfilade.building.glyphs import Glyphs, Placed
from enfilade.building.lettering import legible, printable
from enfilade.building.typesetting import Paragraph
from enfilade.errors import ModelWarning
from enfilade.interface.controller import SliderReading
from enfilade.maths.tape import record
from enfilade.scene.digest import digest
from enfilade.window.overlay import Contents, Overlay
from enfilade.window.text import TextRenderer
from tests.support.needs import require

NOTO = Path("/usr/share/fonts/truetype/noto")
CJK = Path("/usr/share/fonts/opentype/noto")
ALEF, BET, GIMEL, DALET = "\u05d0\u05d1\u05d2\u05d3"


@pytest.fixture
def install(monkeypatch):
    """Makes the system's fonts those in some folders, and no others."""

    def only(*folders):
        monkeypatch.setattr(fonts, "font_folders", lambda: folders)
        fonts.forget_system_fonts()

    yield only
    fonts.forget_system_fonts()


@pytest.fixture
def no_fonts(install):
    install()


@pytest.fixture
def noto(install):
    files = (
        NOTO / "NotoSansThai-Bold.ttf",
        NOTO / "NotoColorEmoji.ttf",
        CJK / "NotoSansCJK-Bold.ttc",
    )
    what = "Debian's fonts-noto-core, fonts-noto-color-emoji and fonts-noto-cjk"
    require(all(file.exists() for file in files), what)
    install(NOTO, CJK)


def one_line(text, face="Regular"):
    paragraph = Paragraph(text, face)
    return paragraph.line(0, len(paragraph.text))


def lines_of(text, ems):
    paragraph = Paragraph(text, "Regular")
    return [paragraph.text[start:end].strip(" ") for start, end in paragraph.wrapped(ems)]


def families(text, face="Regular"):
    return {glyph.font.family for glyph in one_line(text, face).glyphs}


def as_seen(text, alphabet):
    """The letters of some alphabet that its glyphs stand for, from left to right."""
    glyphs = sorted(one_line(text).glyphs, key=lambda glyph: glyph.x)
    return "".join(
        next(c for c in alphabet if glyph.font.shaper.get_nominal_glyph(ord(c)) == glyph.id)
        for glyph in glyphs
    )


def ink_of(node):
    """Of a sign, or of a placard without a stand."""
    steps = record([node.nodes[0].material.color]).steps
    textures = (step.data.texture for step in steps if step.op == "sample")
    return next(textures).pixels[..., :2].max(axis=-1)


def seen(node, renderer="whitted"):
    camera = ef.Camera((0, 0, 1), (0, 0, 0), np.degrees(2 * np.arctan(0.2)))
    scene = ef.Scene(node, camera=camera, background=0, display="raw")
    return ef.render(scene, (128, 32), renderer=renderer, samples=1).linear


@pytest.mark.parametrize(
    ("text", "file"),
    [
        ("مَرْحَبًا بالعالم لا إله", NOTO / "NotoSansArabic-Regular.ttf"),
        ("می\u200cخواهم", NOTO / "NotoSansArabic-Regular.ttf"),  # noqa: RUF001
        ("שָׁלוֹם עוֹלָם", NOTO / "NotoSansHebrew-Regular.ttf"),
        ("क्षत्रिय किताब कर्म क्\u200dष", NOTO / "NotoSansDevanagari-Regular.ttf"),
        ("কোর্ট বাংলা", NOTO / "NotoSansBengali-Regular.ttf"),
        ("கொடு தமிழ்", NOTO / "NotoSansTamil-Regular.ttf"),
        ("ที่นี่น้ำ", NOTO / "NotoSansThai-Regular.ttf"),
        ("骨と直のコーヒー", CJK / "NotoSansCJK-Regular.ttc"),
        ("AVATAR office Việt", fonts.font_file("Regular")),
    ],
    ids=["arabic", "persian", "hebrew", "hindi", "bengali", "tamil", "thai", "japanese", "latin"],
)
def test_a_line_is_the_one_that_pillow_sets_with_raqm(noto, text, file):
    require(features.check("raqm"), "FriBiDi, for Pillow's Raqm")
    size, sheet = 200, (2600, 420)
    theirs = Image.new("L", sheet)
    font = ImageFont.truetype(file, size, layout_engine=ImageFont.Layout.RAQM)
    ImageDraw.Draw(theirs).text((40, 280), text, 255, font, anchor="ls")
    ours = Glyphs.of([Placed(one_line(text), size, 40, 280)]).coverage(sheet)
    a, b = (np.asarray(picture) > 127 for picture in (ours, theirs))
    assert a.sum() == approx(b.sum(), rel=0.06)
    for one, other in ((a, b), (b, a)):  # hinting moves an edge a little
        assert not (one & ~ndimage.binary_dilation(other, iterations=4)).any()


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("ab AB cd", "abBAcd"),
        ("AB 12.5% CD", "DC12.5%BA"),
        ("AB (ab) C!", "!C(ab)BA"),
        ("AB [CD]", "[DC]BA"),
        ("a(b) AB", "a(b)BA"),
        ("AB a(b)", "a(b)BA"),  # brackets are paired
        ("\u200fab!", "!ab"),
        ("\u2068AB\u2069 12 a", "BA12a"),
        ("\u202eabc\u202c d", "cbad"),
    ],
)
def test_mixed_directions_come_in_the_order_of_the_bidirectional_algorithm(
    no_fonts, text, expected
):
    hebrew = str.maketrans("ABCD", ALEF + BET + GIMEL + DALET)
    expected = expected.translate(hebrew)
    assert as_seen(text.translate(hebrew), expected) == expected


@given(st.text(f"ab{ALEF}{BET}12 .,-+%∀é𝔸", min_size=1, max_size=20))
def test_runs_are_ordered_as_the_library_orders_letters(text):
    assert as_seen(text, text) == bidi.get_display(printable(text)).replace(" ", "")


def test_a_paragraph_from_right_to_left_is_aligned_right_and_read_from_the_top(no_fonts):
    assert lines_of(f"{ALEF * 4} {BET * 4}", 3) == [ALEF * 4, BET * 4]
    hebrew, latin = (ink_of(ef.Placard(title, stand=False)) for title in (ALEF * 3, "Abc"))
    margin = latin.any(axis=0).argmax()
    assert hebrew.any(axis=0)[::-1].argmax() == approx(margin, abs=10)
    assert not hebrew[:, :600].any() and not latin[:, 600:].any()


def test_lines_break_where_each_script_allows(noto):
    assert lines_of("北京上海。「广州」深圳", 4.1) == ["北京上", "海。「广", "州」深圳"]
    assert lines_of("ภาษาไทยง่ายมาก", 2.9) == ["ภาษา", "ไทย", "ง่าย", "มาก"]
    assert lines_of("서울 박물관", 4.2) == ["서울", "박물관"]
    assert lines_of("a 10\xa0km", 2.9) == ["a", "10\xa0km"]
    assert lines_of("a Jean-Paul", 4.2) == ["a", "Jean-Paul"]


@pytest.mark.parametrize("cluster", ["कि", "x\u0302\u0323", "👩\u200d🔬", "🇯🇵", "ที่"])
def test_a_long_word_is_never_broken_inside_a_cluster(noto, cluster):
    cluster = printable(cluster)
    lines = lines_of(cluster * 30, 3.3)
    assert len(lines) > 3 and "".join(lines) == cluster * 30
    assert not any(line.replace(cluster, "") for line in lines)


@pytest.mark.parametrize("text", ["བསྒྲུབས", "ကြွေ", "ที่ปู่", "لِلَّٰهِ", "a" + "\u0302" * 8])
def test_tall_letters_touch_neither_the_edge_nor_the_next_line(noto, text):
    sign = ink_of(ef.Sign(text))
    assert sign.any() and not sign[:8].any() and not sign[-8:].any()
    one, three = (ink_of(ef.Placard("\n".join([text] * count), stand=False)) for count in (1, 3))
    assert three.sum(dtype=int) == approx(3 * one.sum(dtype=int), rel=0.001)
    bands = [ndimage.label(ink.any(axis=1))[1] for ink in (one, three)]
    assert bands[1] == 3 * bands[0]


def test_fallback_is_sans_serif_near_in_weight_and_right_for_the_language(noto):
    for face, weight in (("Regular", 400), ("It", 400), ("Semibold", 700)):
        (font,) = {glyph.font for glyph in one_line("कमल नगर।", face).glyphs}
        assert font.family == "Noto Sans Devanagari"
        assert font.shaper.get_style_value(fonts.hb.StyleTag.WEIGHT) == weight
    for text, region in (("广东", "SC"), ("臺灣", "TC"), ("東京の", "JP"), ("서울 大", "KR")):
        assert families(text) == {f"Noto Sans CJK {region}"}


def test_a_rare_letter_changes_the_font_of_its_whole_word_and_no_more(no_fonts):
    glyphs = one_line("so \u01a3k so").glyphs
    ours, other = "Source Sans Pro", "DejaVu Sans"
    assert [glyph.font.family for glyph in glyphs] == [ours] * 2 + [other] * 2 + [ours] * 2
    assert families("Фото: Αθήνα", "It") == {ours}


def test_mathematical_signs_need_no_font_of_the_system(no_fonts):
    signs = "∇∀∂∫≤→ℝ⨂∰𝔤𝒪⟨⊢"  # noqa: RUF001
    assert len({ink_of(ef.Sign(sign)).tobytes() for sign in signs}) == len(signs)


def test_the_systems_fonts_are_not_listed_for_latin_greek_cyrillic_or_mathematics(
    no_fonts, monkeypatch
):
    monkeypatch.setattr(fonts, "font_folders", lambda: pytest.fail("the fonts were listed"))
    assert ink_of(ef.Placard("Café", "Σφαίρα, шар: ∇f ≤ 1", credit="Иван", stand=False)).any()


def test_an_emoji_has_its_own_colours(noto, renderer):
    picture = seen(ef.Sign("🟥", ink=1, paper="blue"), renderer)
    red, green, blue = picture[15, 64]
    assert red > 0.7 and max(green, blue) < 0.15
    assert picture[15, 10] == approx((0, 0, 1), abs=0.01)
    assert len(one_line("👩\u200d🔬🇯🇵👍🏽").glyphs) == 3


def test_printable_keeps_what_shaping_needs():
    assert printable(" e\u0301\r\n\tb\x00\x1b\udce9c ") == "é bc"
    kept = "a\u200c\u200d\u200e\u200f\u2067\u2069\xa0\u202f\ufe0f\U0001fae8z"
    assert printable(kept) == kept


def test_decomposed_names_are_drawn_as_composed_ones(noto):
    name = "Việt 한글 がぎ й"
    assert (ink_of(ef.Sign(unicodedata.normalize("NFD", name))) == ink_of(ef.Sign(name))).all()


def test_a_missing_letter_is_an_error_that_names_it_and_a_font(no_fonts):
    expected = r"'北' \(U\+5317 CJK UNIFIED IDEOGRAPH-5317\).*Noto Sans CJK.*fonts-noto-cjk"
    for make in (ef.Sign, ef.Placard, lambda text: ef.Placard("Title", credit=text)):
        with pytest.raises(ef.SceneError, match=expected):
            make("In 北京")
    with pytest.raises(ef.SceneError, match=r"Noto Color Emoji.*fonts-noto-color-emoji"):
        ef.Sign("🦊")
    with pytest.raises(ef.SceneError, match=r"U\+F0000.*not a standard letter"):
        ef.Sign("\U000f0000")


@pytest.mark.parametrize("letter", "कকகకക।กកကཀሀᏣᠠܐހᨠꦏ𓀀𐤀𒀀ꯀ𞤀ᱚ𝄞")
def test_the_font_that_is_named_has_the_letter(noto, install, letter):
    install()
    with pytest.raises(ef.SceneError, match="fonts-noto-core") as error:
        ef.Sign(letter)
    family = re.search(r"Install (.*) \(", str(error.value))[1]
    font = ImageFont.truetype(NOTO / f"{family.replace(' ', '')}-Regular.ttf", 40)
    assert bytes(font.getmask(letter)) != bytes(font.getmask("\U000f0000"))


def test_a_font_is_found_once_it_is_installed_among_broken_ones(noto, install, tmp_path):
    good = (NOTO / "NotoSansThai-Regular.ttf").read_bytes()
    for name, data in (("empty.ttf", b""), ("text.otf", b"no font"), ("cut.ttc", good[:300])):
        (tmp_path / name).write_bytes(data)
    (tmp_path / "gone.ttf").symlink_to(tmp_path / "nowhere")
    for name in "ab":
        (tmp_path / name).symlink_to(tmp_path)
    install(tmp_path, tmp_path / "absent")
    with pytest.raises(ef.SceneError, match="Noto Sans Thai"):
        ef.Sign("ไทย")
    (tmp_path / "ไทย.TTF").write_bytes(good)
    assert ink_of(ef.Sign("ไทย")).any()


def test_legible_spells_out_missing_letters_and_keeps_the_original(no_fonts):
    assert legible("Café\n\n∇ 1") == "Café\n\n∇ 1"
    with pytest.warns(ModelWarning, match="U.5317.*Noto Sans CJK") as warned:
        words = legible("北京 2019\n\n上海广州 b")
    assert len(warned) == 1
    assert words == "[U+5317 U+4EAC] 2019\n\n[U+4E0A U+6D77 …] b"
    assert ef.Sign(words).text == ef.Placard("Title", words).text == "北京 2019\n\n上海广州 b"
    with pytest.warns(ModelWarning):
        assert legible("北 " * 1000) == "? " * 999 + "?"


@given(st.text(st.characters(exclude_categories=()) | st.sampled_from("\u200d\u0301\u202b क्北ب\n")))
def test_any_text_can_be_made_legible_and_set(text):
    with warnings.catch_warnings(action="ignore", category=ModelWarning):
        words = legible(text)
    paragraph = Paragraph(words, "Regular")
    spans = list(paragraph.wrapped(4))
    assert all(before[1] == after[0] for before, after in pairwise(spans))
    assert "".join(paragraph.text[start:end] for start, end in spans) == paragraph.text
    assert all(glyph.id for span in spans for glyph in paragraph.line(*span).glyphs)
    assert ink_of(ef.Placard(words[:80], words, credit=words, stand=False)).shape[1] == 1200


def test_a_door_to_a_room_whose_name_no_font_has_is_only_a_warning(no_fonts):
    with pytest.warns(ModelWarning, match="Noto Sans CJK"):
        museum = ef.Museum(ef.Room(name="Hall"), ef.Room(name="北京"))
    assert ink_of(museum.doors[0][0].sign).any()


def test_a_worker_without_fonts_draws_the_same_signs_and_doors(noto, install):
    camera = ef.Camera((0, 3.3, -2.5), (0, 3.3, -5))

    def museum(name):
        sign = ef.Sign("कमल 🦊", position=(0, 3.1, -3.6), scale=0.4)
        return ef.Museum(ef.Room(sign, name="Hall", camera=camera), ef.Room(name=name))

    def picture(scene):
        return ef.render(scene, (64, 48), renderer="live", samples=1).pixels

    packed = pickle.dumps(museum("北京"))
    here, other = picture(museum("北京")), picture(museum("上海"))
    install()
    assert (picture(pickle.loads(packed)) == here).all() and (here != other).any()
    assert b"fonts" not in packed and b"Noto" not in packed


def test_a_signs_digest_follows_its_glyphs_and_is_the_same_in_another_process():
    code = "import enfilade as ef; from enfilade.scene.digest import digest; "
    code += "print(digest(ef.Sign('\\u2207 \\u05d0\\u05d1')))"
    there = subprocess.check_output([sys.executable, "-c", code], text=True).strip()
    assert there == digest(ef.Sign(f"∇ {ALEF}{BET}")) != digest(ef.Sign(f"∇ {BET}{ALEF}"))


def test_placards_share_their_glyphs_and_keep_no_pixels(noto):
    placards = [ef.Placard(f"北京 {n}", file=f"北京-{n}.jpg", stand=False) for n in range(100)]
    assert ink_of(placards[0]).size > 200_000
    assert len(pickle.dumps(placards)) < 100 * 3000


@pytest.fixture
def writer():
    pygame.font.init()
    return TextRenderer()


def test_the_window_joins_arabic_and_keeps_the_start_of_a_long_name(noto, writer):
    def alpha(words, *width):
        return pygame.surfarray.array_alpha(writer.write(words, 30, (9, 9, 9), *width, wraps=False))

    assert ndimage.label(alpha("سلمى") > 100)[1] == 1
    assert ndimage.label(alpha("\u200c".join("سلمى")) > 100)[1] == 4
    assert (alpha("سلمى نور", 40) == alpha("سلمى نور")[-40:]).all()
    assert (alpha("北京上海", 40) == alpha("北京上海")[:40]).all()


def test_the_window_outlives_letters_that_no_font_has(no_fonts, writer):
    def overlay(name):
        sliders = (SliderReading(name, (), 0.5, 0, 1, True),)
        contents = Contents((660, 400), status=(name,), sliders=sliders, message=f"{name}\udce9")
        return Overlay().draw(contents)

    with pytest.warns(ModelWarning, match="Noto Sans CJK"):
        assert (overlay("亮度") != overlay("速度")).any()
