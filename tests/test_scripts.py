"""Text in scripts other than Latin: its fonts, order, shapes and line breaks."""

import bidi
import pygame
import pytest
from fontTools.ttLib import TTFont
from typer.testing import CliRunner

from rirl.agents.specs.errors import InputError
from rirl.app.cli import cli
from rirl.app.scenes.study.legibility import check_legible
from rirl.app.scenes.study.pages import MEASURE, lines_of
from rirl.app.ui import fonts, theme
from rirl.app.ui.canvas import Canvas, forget_fonts
from rirl.app.ui.layout import Box
from rirl.app.ui.typesetting import TextLine
from rirl.human.studies.study import Study

FACE = theme.BODY.face
JAPANESE = "この研究では、ゲームの「記録」を保存します。"
ARABIC = "تستغرق الدراسة 25 دقيقة في لعبة Space Invaders فقط. "
HEBREW = "המחקר נמשך 25 דקות (בערך) עם Space Invaders בלבד. "
SAMPLES = [
    JAPANESE,
    ARABIC,
    HEBREW,
    "我们会保存记录。",
    "연구에 동의합니다. ",
    "किताब ",
    "WM",
    "il ",
]


@pytest.fixture(autouse=True)
def _fonts():
    pygame.font.init()
    yield
    forget_fonts()


def ink(surface):
    return pygame.mask.from_surface(surface, 40)


def blank(scale=1):
    return Canvas(pygame.Surface((1280 * scale, 800 * scale), pygame.SRCALPHA))


@pytest.mark.parametrize("face", [FACE, theme.BOLD])
def test_each_character_is_drawn_by_a_font_that_has_it(face):
    text = "".join(SAMPLES).replace(" ", "") + "ქართული→Ёλ"
    chosen = [face for face, _ in fonts.typefaces(text, face)]
    tables = {x: TTFont(fonts.font_file(x), lazy=True).getBestCmap() for x in set(chosen)}
    assert [c for c, x in zip(text, chosen, strict=True) if ord(c) not in tables[x]] == []


@pytest.mark.parametrize(("text", "face"), [("直す", "JP"), ("直接", "SC"), ("直 한", "KR")])
def test_han_characters_take_the_forms_of_their_language(text, face):
    assert fonts.typefaces(text, FACE)[0][0] == f"NotoSans{face}-Regular"


def left_to_right(line):
    middles = [sum(edges) for edges in line.edges(40)]
    return "".join(line.text[n] for n in sorted(range(len(middles)), key=middles.__getitem__))


@pytest.mark.parametrize(
    "text", [HEBREW, "ab אבג 12 דה cd", "אב ab (cd) גד", "語 אב 3.5% גד!", "דף ورد 12-34 ab"]
)
def test_characters_stand_in_the_order_of_the_bidirectional_algorithm(text):
    alike = str.maketrans(")", "(")  # brackets are mirrored only as they are drawn
    assert left_to_right(TextLine.of(text, FACE)).translate(alike) == bidi.get_display(
        text
    ).translate(alike)


def test_a_wrapped_line_keeps_its_paragraphs_direction():
    _, second = TextLine.of("אבגדהוזחטי ab גד 12", FACE).wrap(20, 115)
    assert second.rtl
    assert left_to_right(second) == "12 דג ab"


def test_right_to_left_letters_and_brackets_are_drawn_reversed():
    drawn = ink(TextLine.of("(ול)", FACE).render(60, theme.TEXT))
    shapes = sorted(drawn.get_bounding_rects(), key=lambda rect: rect.x)
    opening, lamed, vav, _ = shapes
    assert lamed.height > vav.height
    assert drawn.get_at((opening.x + 1, opening.centery))  # it bulges to the left


@pytest.mark.parametrize(("text", "pieces"), [("سلم", 1), ("س\u200cل", 2), ("कि", 1)])
def test_letters_join(text, pieces):
    image = TextLine.of(text, FACE).render(60, theme.TEXT)
    assert len(ink(image).connected_components()) == pieces


def test_a_devanagari_conjunct_is_one_letter():
    assert TextLine.of("क्ष", FACE).width(60) < 0.7 * TextLine.of("कष", FACE).width(60)


@pytest.mark.parametrize("draw", [Canvas.text, Canvas.paragraph, Canvas.fitted])
@pytest.mark.parametrize(("text", "right"), [(HEBREW, True), (ARABIC, True), (JAPANESE, False)])
def test_text_starts_at_its_own_side(draw, text, right):
    draw(canvas := blank(), text.strip(), Box(100, 100, 1000, 60), theme.BODY)
    drawn = canvas.surface.get_bounding_rect()
    assert (drawn.right - 1100 if right else drawn.left - 100) == pytest.approx(0, abs=4)


@pytest.mark.parametrize("sample", SAMPLES)
def test_pages_hold_every_character_and_stay_on_the_sheet(sample):
    text = (sample * 400)[:400]
    lines = lines_of(text)
    assert "".join(line.text for line in lines).replace(" ", "") == text.replace(" ", "")
    assert all(0.8 * MEASURE < line.width(19) <= MEASURE for line in lines[:-1])
    assert not any(line.text[0] in "、。」ー" or line.text[-1] == "「" for line in lines)
    for scale in (0.625, 0.71, 0.76, 0.9, 1.35, 2.7):
        assert max(line.width(round(19 * scale)) for line in lines) / scale < 850


def test_a_line_break_in_the_file_puts_no_space_into_japanese():
    lines = lines_of("研究\nです\n\none\ntwo\n- three")
    assert [line.text for line in lines] == ["研究です", "", "one two", "- three"]


@pytest.mark.parametrize(("count", "box"), [(200, Box(9, 99, 804, 96)), (80, Box(9, 99, 752, 42))])
def test_the_longest_question_and_choice_show_whole(count, box):
    (canvas := blank()).fitted("口" * count, box, theme.LARGE)
    assert len(ink(canvas.surface).connected_components()) == count
    assert pygame.Rect(box.x, box.y, box.width, box.height).contains(
        canvas.surface.get_bounding_rect()
    )


STUDY = """name = "s"
consent = "{consent}"
debrief = "{debrief}"
[[block]]
kind = "instructions"
title = "{title}"
text = "{text}"
[[block]]
kind = "questions"
question = [
    {{text = "{asked}", choices = ["a", "{choice}"]}},
    {{text = "b", scale = 3, low = "{low}"}},
]
"""
PLACES = {
    "consent": "consent",
    "debrief": "debrief",
    "title": "block 1, title",
    "text": "block 1, text",
    "asked": "block 2, question 1, text",
    "choice": "block 2, question 1, choice 2",
    "low": "block 2, question 2, low",
}


def study_file(folder, **texts):
    fine = dict.fromkeys(PLACES, "同意 موافق\u200f מסכים 동의 सहमत")
    (folder / "s.toml").write_text(STUDY.format(**fine | texts), encoding="utf-8")
    return folder / "s.toml"


@pytest.mark.parametrize("key", PLACES)
def test_the_check_names_a_character_that_no_font_has(tmp_path, key):
    check_legible(Study.read(study_file(tmp_path)))
    with pytest.raises(InputError) as raised:
        check_legible(Study.read(study_file(tmp_path, **{key: "ok\\nab ก"})))
    assert str(raised.value) == (
        f"s.toml: {PLACES[key]}, line 2, character 4: "
        "the window has no font for 'ก' (U+0E01 THAI CHARACTER KO KAI)"
    )


@pytest.mark.parametrize("options", [[], ["--participant", "P1"]])
def test_the_command_refuses_such_a_study(tmp_path, options):

    file = study_file(tmp_path, consent="🙂")
    result = CliRunner().invoke(cli, ["study", str(file), *options])
    assert "U+1F642" in str(result.exception)


@pytest.mark.parametrize("before", ["", "a", "語", "ب", "א"])
def test_spaces_and_direction_marks_show_no_box(before):
    def drawn(text):
        return len(ink(TextLine.of(text, FACE).render(30, theme.TEXT)).connected_components())

    for mark in "\t\xa0\xad\u061c\u2009\u200b\u200f\u202b\u202f\u2060\u2067\u3000\ufe0f\ufeff":
        assert drawn(before + mark) == drawn(before), ascii(mark)
