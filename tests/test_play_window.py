import pytest

from rirl.agents.specs.policy_files import named_policies
from rirl.agents.specs.tapes import JOYSTICK
from rirl.app.scenes import train
from rirl.app.scenes.play import PlayScene
from rirl.app.ui.live import COUNTDOWN
from rirl.app.ui.preferences import Preferences
from rirl.human.importing import import_actions
from rirl.human.recording import Recording
from rirl.human.sessions import read_session, session_paths
from rirl.human.verify import verify


def play(driver, game):
    driver.window.open(PlayScene(driver.window, Recording.begin(game)))
    driver.tick()
    go_on(driver)
    return driver.scene.live.deck


def go_on(driver):
    driver.until(lambda: driver.scene.review.caught_up)
    driver.press("p")
    driver.tick(COUNTDOWN - 1)


def choose(driver, name):
    driver.until(lambda: any(name in item.name for item in driver.scene.items))
    while name not in driver.scene.selected.name:
        driver.press("down")
    driver.press("return")


@pytest.mark.parametrize(
    ("game", "keys", "action"),
    [
        ("seaquest", ["up", "left", "space"], "UPLEFTFIRE"),
        ("seaquest", ["left", "right"], "RIGHT"),
        ("pong", ["up"], "RIGHT"),
        ("breakout", ["up", "left"], "LEFT"),
    ],
)
def test_keys_become_the_joystick(driver, game, keys, action):
    deck = play(driver, game)
    for key in keys:
        driver.hold(key)
    driver.tick()
    assert [JOYSTICK[a] for a in deck.inputs] == [action]


def test_rewind_keep_discard_and_replay(driver):
    deck = play(driver, "pong")
    driver.tick(300)
    driver.press("backspace")
    go_on(driver)
    driver.hold("up")
    driver.tick(30)
    driver.press("p")
    assert deck.tape().play.runs == ((0, 180), (3, 30))
    driver.press("return")
    driver.hold("up", down=False)
    go_on(driver)
    driver.tick(10)
    driver.press("p", "delete", "delete", "escape")

    (path,) = session_paths()
    assert read_session(path).tapes == [deck.tape()]
    assert verify(path).ok
    choose(driver, "Sessions")
    choose(driver, "Pong")
    driver.until(lambda: not driver.scene.playback.playing)
    assert driver.scene.playback.frame == 210


def test_a_game_left_open_can_be_continued(driver):
    play(driver, "qbert")
    driver.tick(100)
    driver.press("escape", "escape")
    choose(driver, "Continue")
    go_on(driver)
    driver.tick(20)
    driver.press("p", "escape")
    assert [tape.play.end for tape in read_session(session_paths()[0]).tapes] == [120]
    assert verify(session_paths()[0]).ok


def test_remapped_keys_steer_and_are_remembered(driver):
    deck = play(driver, "seaquest")
    driver.press("p", "k", "w", "w", "s", "a", "d", "j")
    assert Preferences.load().keys == {
        "up": "w",
        "down": "s",
        "left": "a",
        "right": "d",
        "fire": "j",
    }
    go_on(driver)
    driver.press("s")
    assert (JOYSTICK[deck.inputs[-1]], driver.window.speed) == ("DOWN", 1)


def test_train_on_my_games_and_watch_the_result(driver, tmp_path, monkeypatch):
    monkeypatch.setattr(train, "UPDATES", 10)
    (tmp_path / "log.csv").write_text("action\n" + "NOOP\n" * 2000)
    import_actions(tmp_path / "log.csv", "pong")
    choose(driver, "Sessions")
    driver.tick()
    driver.press("t")
    assert "too few demonstrations" in driver.notice
    import_actions(tmp_path / "log.csv", "pong")
    driver.press("t")
    driver.until(lambda: driver.scene.saved_as, seconds=120)
    assert driver.scene.saved_as in named_policies()
    driver.press("return")
    driver.until(lambda: hasattr(driver.scene, "playback"))
    assert driver.scene.deck.tape().play.score < 0
