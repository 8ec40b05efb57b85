"""Real key presses, through an X server and its keyboard layouts."""

import subprocess
from dataclasses import replace
from functools import partial
from string import ascii_lowercase, digits

import pygame
import pytest
from driving import xdotool

from rirl.agents.remote.casting import players_named
from rirl.agents.specs.tapes import JOYSTICK
from rirl.app.scenes import sessions
from rirl.app.scenes.lobby import teach
from rirl.app.scenes.menu import Item, Menu
from rirl.app.scenes.replay import PolicyShow
from rirl.app.scenes.study.pages import GLANCE
from rirl.app.scenes.study.scene import StudyScene
from rirl.app.scenes.watch.scene import watch
from rirl.app.ui.scene import Command, Scene
from rirl.human.studies.study import Study
from rirl.human.teach.settings import TeachSettings

KEYSYMS = {
    "↑": "Up", "↓": "Down", "←": "Left", "→": "Right", "Enter": "Return", "Esc": "Escape",
    "Del": "Delete", "Bksp": "BackSpace", "Space": "space", "Page Up": "Prior", "?": "question",
    "+": "plus", "-": "minus",
}  # fmt: skip
"""X's names for what the footer prints, where they differ."""
LETTER_KEYS = (38, 56, 54, 40, 26, 41, 42, 43, 31, 44, 45, 46, 58, 57, 32, 33, 24, 27, 39, 28, 30)
LETTER_KEYS += (55, 25, 53, 29, 52)
"""X's codes for the positions of A to Z on an American keyboard."""
QUESTIONS = """
name = "Keys"
consent = "May we?"
[[block]]
kind = "questions"
question = [{text = "Good?", scale = 5}, {text = "Fair?", scale = 5}, {text = "Why?"}]
"""


@pytest.fixture
def real(screen, driver):
    driver.until(pygame.key.get_focused)
    strike(driver, "Pause")  # the first press gives xdotool's keyboard a layout of its own
    return driver


def strike(driver, *keysyms):
    """Returns once the window has had them all: Scroll Lock follows them, and is waited for."""
    # SDL takes a release and a press less than 2 ms apart for the keyboard's own repeat.
    xdotool("key", "--delay", "8", *map(str, keysyms), "keydown", "Scroll_Lock")
    driver.until(lambda: "scrolllock" in driver.window.controls.held)
    xdotool("keyup", "Scroll_Lock")
    driver.until(lambda: "scrolllock" not in driver.window.controls.held)


def use_layout(driver, layout):
    subprocess.run(["setxkbmap", layout], check=True)
    strike(driver, "Pause")


class Probe(Scene):
    def __init__(self, keys):
        self.keys, self.ran = keys, []

    def commands(self):
        return [Command(x, x[0], partial(self.ran.append, x[0]), False) for x in self.keys]


def test_letters_digits_and_signs_work_on_every_layout(real):
    signs = [("?",), ("-",), ("+", "=")]
    for layout in ("us", "fr", "de", "ru", "gr", "es", "se"):
        use_layout(real, layout)
        real.window.open(probe := Probe([*zip(ascii_lowercase + digits), *signs]))
        letters = LETTER_KEYS if layout in ("ru", "gr") else ascii_lowercase
        strike(real, *letters, *digits, "question", "minus", "plus")
        assert "".join(probe.ran) == f"{ascii_lowercase}{digits}?-+", layout

    use_layout(real, "fr")
    real.window.open(probe := Probe([*zip(digits)]))
    strike(real, "ampersand", "minus")
    assert probe.ran == ["1", "6"]  # where no command wants the sign, digits need no Shift


def test_a_russian_layout_searches_in_both_scripts_and_keeps_its_stored_keys(real):
    use_layout(real, "ru")
    items = [Item(name, "", print, game="") for name in ("Pong", "Ёж", "Boxing")]
    real.window.open(menu := Menu(real.window, "", "", lambda: items, search="always"))
    strike(real, 33, 32)
    assert ([item.name for item in menu.items], menu.subtitle) == (["Pong"], "po…")
    strike(real, "BackSpace", "BackSpace", "Cyrillic_io", "Cyrillic_zhe")
    assert ([item.name for item in menu.items], menu.subtitle) == (["Ёж"], "ёж…")

    real.window.back()
    real.window.open(Scene())
    real.window.preferences.keys = {"up": "ц", "down": "ы", "fire": "pageup"}
    real.window.controls.forget_taps()
    strike(real, "Cyrillic_tse", "Prior")
    assert JOYSTICK[real.window.controls.joystick("seaquest", range(18))] == "UPFIRE"
    assert real.window.slow_motion().keys[0] == "z"


def test_every_key_in_every_footer_runs_its_command(real, monkeypatch, tmp_path):
    window, visited = real.window, []

    def check(*keys):
        """Go on by `keys`, and there press all that the footer prints, holding the screen still."""
        for key in keys:
            real.press(key)
        real.tick(2)
        ran, commands = [], window._commands()
        spies = [replace(x, run=partial(ran.append, x.label)) for x in commands]
        shown = [x for x in commands if x.in_footer and not x.shown]
        caps = [x.cap(pad=False) for x in shown]
        with monkeypatch.context() as patch:
            patch.setattr(window, "_update", lambda: None)
            patch.setattr(window, "_draw", lambda: None)
            patch.setattr(window, "_commands", lambda: spies)
            strike(real, *(KEYSYMS.get(x, x.lower() if len(x) == 1 else x) for x in caps))
        assert ran == [x.label for x in shown], real.scene.title
        visited.append(ran)

    def stage(name, *keys):
        real.press(*keys)
        real.until_stage(name)
        check()

    check()
    check("return")  # worlds
    check("return")  # the guide
    check("escape")  # roles
    real.press("escape", "escape", "down", "down")
    check("return")  # games
    check("return")  # ready to play
    check("p")
    real.until(lambda: real.scene.live.deck.length)
    check("p")
    real.press("return", "escape")
    window.open(sessions.sessions_menu(window))
    check()
    check("f")
    check("escape", "x")
    check("escape", "delete")
    check("escape", "return")  # a replay
    window.open(PolicyShow(window, "pong-iq"))
    check()
    window.back()

    teach(window, TeachSettings(world="garden", role="gardener", seed=3), ask_role=False)
    stage("Judging")
    stage("Walking", "home", "f")
    stage("Comparing", "down", "return")
    stage("Judging", "escape")
    stage("Summary", "return", "end")
    teach(window, TeachSettings(role="careful_parent", seed=3), ask_role=False)
    stage("Judging")
    stage("Picking", "b")
    stage("Demonstrating", "escape", "f")
    check("escape", "l")
    window.back()

    live = watch(window, players_named(["pong-iq"]), seed=3).live
    real.until(lambda: not real.scene.idle)
    check()
    strike(real, "2")
    assert live.attacks.attack.kind == "gaussian"
    check("space")
    check("return")  # a takeover
    check("escape", "n")
    real.press("return", "escape")
    sessions.replay(window, live.watching.log.path)
    check()

    window.quit()
    (tmp_path / "study.toml").write_text(QUESTIONS, encoding="utf-8")
    window.open(StudyScene(window, Study.read(tmp_path / "study.toml"), "P1", None))
    for keys in ((), ("y",), ("2", "Return"), ("3", "Return"), ("Return",)):
        strike(real, *keys, "Pause")
        real.tick(GLANCE)
        check()
    assert sum("Question before" in labels for labels in visited) == 2
    assert visited[-1] == ["Close", "Help"]
