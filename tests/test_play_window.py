import imageio_ffmpeg
import pygame
import pytest
from msgspec.structs import replace

from rirl.agents.policies.files import named_policies, read_card, read_policy
from rirl.agents.policies.practice import timed_config
from rirl.agents.specs.tapes import JOYSTICK
from rirl.app.scenes import train_menu
from rirl.app.scenes.play import PlayScene
from rirl.app.ui.canvas import Canvas
from rirl.app.ui.display import Metronome
from rirl.app.ui.live import COUNTDOWN
from rirl.app.ui.preferences import Preferences
from rirl.human.exports import export
from rirl.human.record.importing import import_actions
from rirl.human.record.writer import RecordWriter
from rirl.human.sessions.kinds import read_session
from rirl.human.sessions.rewards import load_reward
from rirl.human.sessions.verify import verify
from rirl.human.store.folder import session_paths
from rirl.human.store.state import read_state
from rirl.human.teach.state import TeachState


def play(driver, game):
    driver.window.open(PlayScene(driver.window, RecordWriter.begin(game)))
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


def test_a_direction_is_held_until_all_that_hold_it_let_go(driver):
    deck = play(driver, "freeway")

    def after(kind, **fields):
        driver.post(kind, **fields)
        driver.tick()
        return JOYSTICK[deck.inputs[-1]]

    up, stick = {"button": pygame.CONTROLLER_BUTTON_DPAD_UP}, {"axis": pygame.CONTROLLER_AXIS_LEFTY}
    assert after(pygame.CONTROLLERBUTTONDOWN, instance_id=0, **up) == "UP"
    for value in (300, -30_000, -200):
        assert after(pygame.CONTROLLERAXISMOTION, instance_id=0, value=value, **stick) == "UP"
    assert after(pygame.CONTROLLERBUTTONDOWN, instance_id=1, **up) == "UP"
    assert after(pygame.CONTROLLERBUTTONUP, instance_id=0, **up) == "UP"
    assert after(pygame.KEYDOWN, key=pygame.K_UP) == "UP"
    assert after(pygame.CONTROLLERBUTTONUP, instance_id=1, **up) == "UP"
    assert after(pygame.KEYUP, key=pygame.K_UP) == "NOOP"
    assert after(pygame.CONTROLLERAXISMOTION, instance_id=0, value=30_000, **stick) == "DOWN"
    assert after(pygame.CONTROLLERAXISMOTION, instance_id=1, value=100, **stick) == "DOWN"
    assert after(pygame.CONTROLLERAXISMOTION, instance_id=0, value=100, **stick) == "NOOP"

    driver.window.preferences.keys = {"up": "8"}
    assert after(pygame.KEYDOWN, key=pygame.K_8) == after(pygame.KEYDOWN, key=pygame.K_KP8) == "UP"
    assert after(pygame.KEYUP, key=pygame.K_8) == "UP"
    assert after(pygame.KEYUP, key=pygame.K_KP8) == "NOOP"


def test_a_pal_game_takes_a_second_for_fifty_frames(driver, tmp_path, monkeypatch):
    deck, heard = play(driver, "air_raid"), []
    monkeypatch.setattr(driver.window.speaker, "_waiting", heard)
    monkeypatch.setattr("rirl.app.ui.speaker.CHUNK_FRAMES", 1000)
    driver.tick(60)
    assert deck.length == 50
    assert sum(map(len, heard)) / pygame.mixer.get_init()[0] == pytest.approx(1, abs=0.001)
    driver.press("p", "return", "escape")
    choose(driver, "Sessions")
    choose(driver, "Air Raid")
    playback = driver.scene.playback
    driver.until(lambda: playback.frame == 10)
    driver.tick(30)
    assert playback.clock() == "0.7 s of 1.0 s"

    play(driver, "pong")
    driver.tick(30)
    driver.press("p", "return", "escape")
    pong, air_raid = session_paths()
    for sessions, frames, seconds in ([air_raid], 51, 1.02), ([air_raid, pong], 61 + 31, 1.53):
        export(sessions, "video", film := tmp_path / f"{frames}.mp4")
        assert imageio_ffmpeg.count_frames_and_secs(film) == pytest.approx(
            (frames, seconds), abs=0.04
        )


def test_a_slow_computer_is_told_on_screen_but_one_stall_is_not(driver, monkeypatch):
    def warnings_after(frames):
        written = []
        times = iter(frames)
        with monkeypatch.context() as patch:
            patch.setattr(Metronome, "wait", lambda _: next(times))
            with pytest.raises(StopIteration):
                driver.window.run()
            patch.setattr(Canvas, "text", lambda _, text, *more: written.append(text))
            driver.tick()
        return [text for text in written if "slow" in text]

    assert warnings_after([1 / 60, 3, 1 / 60]) == []
    assert warnings_after([1 / 45] * 60) == ["Computer too slow: 75% speed"]
    assert warnings_after([1 / 60] * 60) == []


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
    small = {"UPDATES": 10, "TIMED_CHOICES": {"validation_games": 1}, "TIMED_SCORING_GAMES": 1}
    for name, value in small.items():
        monkeypatch.setattr(train_menu, name, value)
    (tmp_path / "log.csv").write_text("action\n" + "NOOP\n" * 2000)
    import_actions(tmp_path / "log.csv", "pong")
    choose(driver, "Sessions")
    driver.tick()
    driver.press("t", "return")
    driver.until(lambda: driver.notice)
    assert "every weight of this reward is 0" in driver.notice
    driver.press("t", "down")
    assert "far too little" in driver.scene.selected.about
    driver.press("return")
    assert "too few demonstrations" in driver.notice
    import_actions(tmp_path / "log.csv", "pong")
    driver.press("escape", "t", "down", "return")
    driver.until_trained()
    assert driver.scene.saved_as in named_policies()
    driver.press("return")
    driver.until(lambda: hasattr(driver.scene, "playback"))
    assert driver.scene.deck.tape().play.score < 0


def test_training_from_a_lesson_shows_the_agent_and_keeps_its_best(
    driver, freeway_session, monkeypatch
):
    def brief(*given):
        config = timed_config(*given, warm_up=64, environments=2, batch_size=8)
        return replace(
            config, recipe=replace(config.recipe, validation_games=1), evaluation_games=1
        )

    monkeypatch.setattr(train_menu, "timed_config", brief)
    (train,) = train_menu.lesson_commands(driver.window, read_state(freeway_session, TeachState))
    train.run()
    driver.tick()
    driver.press("down", "return")
    scene = driver.scene
    driver.until(lambda: (news := scene.ticket.progress) and news.loss and scene.live.film.picture)
    driver.press("c")
    driver.until_trained()
    reward = read_card(read_policy(scene.saved_as), "it").reward
    assert reward.weights == load_reward(freeway_session).weights
    assert reward.task == {"progress": 0.6}
