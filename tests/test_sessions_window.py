"""Whatever lies in the sessions folder, the window stays open."""

import sqlite3
from contextlib import closing

import pytest

from rirl.agents.atari.deck import Deck
from rirl.agents.atari.emulator import shared_emulator
from rirl.agents.remote.casting import players_named
from rirl.agents.specs.tapes import UP
from rirl.app.scenes.preview import SETTLE_FRAMES
from rirl.app.scenes.sessions import sessions_menu
from rirl.human.record.writer import RecordWriter
from rirl.human.store.folder import session_paths
from rirl.human.store.recorder import Recorder
from rirl.human.teach.settings import TeachSettings
from rirl.human.teach.simulated import simulate
from rirl.human.teach.writer import TeachWriter
from rirl.human.watch.writer import WatchWriter


def simulated(world, *, finished):
    teaching = TeachWriter.begin(TeachSettings(world=world, tasks=2, seed=1, simulated=True))
    with closing(teaching.log):
        (list if finished else next)(simulate(teaching))
    return teaching.log.path


def rewrite(path, old, new):
    with closing(sqlite3.connect(path)) as database, database:
        query = "UPDATE events SET body = replace(body, ?1, ?2) WHERE instr(body, ?1)"
        assert database.execute(query, (old, new)).rowcount


def try_all(driver):
    """Look at the newest session at home and in the list, and go on with it and replay it."""
    window, said = driver.window, []
    window.scenes[0].uncover()
    driver.tick(SETTLE_FRAMES + 1)
    window.open(menu := sessions_menu(window))
    driver.until(lambda: menu.selected)
    driver.tick(SETTLE_FRAMES + 1)
    for key in ("return", "r", "p"):
        window.notice = None
        driver.press(key)
        driver.tick(2)
        said.append(driver.notice)
        while driver.scene is not menu:
            window.back()
        driver.until(lambda: menu.selected)
    window.back()
    return " ".join(said)


@pytest.mark.parametrize("finished", [False, True])
def test_a_bandit_session_is_listed_but_not_offered_to_go_on_with(driver, finished):
    simulated("bandit", finished=finished)
    assert "nothing to look at" in try_all(driver)
    driver.until(lambda: driver.scene.items)
    assert driver.scene.items[0].name == "Teach an agent"


@pytest.mark.parametrize(
    ("old", "new", "cause"),
    [('"freeway"', '"moon_base"', "unknown game"), ('"ale":"', '"ale":"9', "needs ale-py 9")],
)
def test_play_that_cannot_be_made_again_is_named(driver, freeway_session, old, new, cause):
    with closing(recording := RecordWriter.begin("freeway")):
        deck = Deck(shared_emulator(recording.state.setup.cartridge))
        recorder = Recorder(deck, recording.play)
        recorder.press(UP)
        recorder.flush()
    rewrite(session_paths()[0], old, new)
    assert cause in try_all(driver)
    (lesson := session_paths()[0].with_stem("lesson")).write_bytes(freeway_session.read_bytes())
    rewrite(lesson, old, new)
    assert cause in try_all(driver)


def test_sessions_of_an_unknown_world_or_with_nothing_in_them_do_no_harm(driver, home):
    rewrite(simulated("grid", finished=False), '"key":"grid"', '"key":"maze"')
    assert "no Atari play" in try_all(driver)
    WatchWriter.begin(players_named(["pong-iq"]), 1).log.close()
    assert "no game to replay" in try_all(driver)
    (home / "sessions" / "torn.sqlite").write_bytes(b"SQLite format 3\0" + bytes(99))
    assert "damaged" in try_all(driver)
