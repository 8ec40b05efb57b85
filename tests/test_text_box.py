"""The text box of notes and typed answers."""

import pygame
import pytest

from rirl.app.scenes.note import NoteScene
from rirl.app.ui import theme
from rirl.app.ui.window import REPEAT_AFTER, REPEAT_EVERY

CTRL, SHIFT = pygame.KMOD_LCTRL, pygame.KMOD_LSHIFT


class Note:
    def __init__(self, driver, text=""):
        self.driver, self.saved = driver, [text]
        driver.window.open(NoteScene(driver.window, driver.scene, text, self.saved.append))
        driver.tick()

    def type(self, text):
        self.driver.post(pygame.TEXTINPUT, text=text)
        self.driver.tick()

    def press(self, key, mod=0, scancode=0):
        for kind in (pygame.KEYDOWN, pygame.KEYUP):
            self.driver.post(kind, key=key, mod=mod, scancode=scancode, unicode="")
        self.driver.tick()

    def point(self, text_before):
        """On the first line, after Latin text."""
        box = self.driver.scene.targets(self.driver.area)[0].box.inset(theme.PADDING)
        return box.x + self.driver.window.canvas.width_of(text_before, theme.LARGE), box.y + 10

    def done(self):
        self.press(pygame.K_RETURN)
        assert not isinstance(self.driver.scene, NoteScene)
        return self.saved[-1]


def test_keys_move_the_cursor_and_select(driver):
    note = Note(driver, "one two")
    note.press(pygame.K_LEFT)
    for _ in range(2):
        note.press(pygame.K_LEFT, SHIFT)
    note.type("g")
    note.press(pygame.K_HOME)
    note.press(pygame.K_DELETE)
    assert note.done() == "ne go"


def test_left_goes_onward_in_hebrew(driver):
    note = Note(driver, "אג")
    note.press(pygame.K_HOME)
    note.press(pygame.K_LEFT)
    note.type("ב")
    assert note.done() == "אבג"


def test_up_goes_to_the_line_above(driver):
    note = Note(driver, "口" * 20 + "a" * 50)  # too long a word for the first line
    for _ in range(50):
        note.press(pygame.K_LEFT)
    note.press(pygame.K_UP, SHIFT)
    note.press(pygame.K_BACKSPACE)
    assert note.done() == "a" * 50


def test_the_mouse_places_the_cursor_and_selects(driver):
    note = Note(driver, "one two three")
    scale = driver.window.canvas.scale
    start, end = ([scale * x for x in note.point(text)] for text in ("one ", "one two"))
    driver.post(pygame.MOUSEBUTTONDOWN, pos=start, button=pygame.BUTTON_LEFT)
    driver.post(pygame.MOUSEMOTION, pos=end)
    driver.post(pygame.MOUSEBUTTONUP, pos=end, button=pygame.BUTTON_LEFT)
    note.type("2")
    driver.click(note.point("on"))
    note.type("c")
    assert note.done() == "once 2 three"


def test_cut_and_paste_also_on_a_cyrillic_layout(driver):
    note = Note(driver, "да")
    note.press(ord("ф"), CTRL, pygame.KSCAN_A)
    note.press(pygame.K_x, CTRL)
    note.press(pygame.K_v, CTRL)
    note.press(ord("м"), CTRL, pygame.KSCAN_V)
    assert note.done() == "дада"


def test_a_long_paste_keeps_what_fits_as_one_paragraph(driver):
    note = Note(driver, "end")
    pygame.scrap.put_text("a\r\nb\t" + "c" * 10_000)
    note.press(pygame.K_HOME)
    note.press(pygame.K_v, CTRL)
    assert note.done() == "a b " + "c" * 493 + "end"


@pytest.mark.parametrize(
    "text", ["pygame-gui.OK", "<b>a</b> &amp; %{x} <br>", "李 🙂 ก مرحبا\u200c"]
)
def test_text_stays_as_it_was_typed(driver, text):
    note = Note(driver, text)
    note.type(text)
    assert note.done() == text * 2


def test_typing_is_saved_while_the_box_is_open_and_no_other_key_repeats(driver):
    note = Note(driver)
    note.type("m")
    assert note.saved == ["", "m"]
    assert pygame.key.get_repeat() == (0, 0)


def test_a_held_backspace_goes_on_erasing_until_it_is_let_go(driver, monkeypatch):
    note, held = Note(driver, "abcdef"), {pygame.K_BACKSPACE: True}
    monkeypatch.setattr(pygame.key, "get_pressed", lambda: held)
    driver.hold("backspace")
    driver.tick(REPEAT_AFTER + 2 * REPEAT_EVERY)
    held[pygame.K_BACKSPACE] = False
    driver.tick(2 * REPEAT_EVERY)
    assert note.done() == "abc"
