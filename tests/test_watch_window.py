"""The live watch, with a real worker."""

import os

import pygame
import pytest
from agents_at_hand import agent
from driving import KILL

from rirl.agents.atari.starts import Purpose, starts
from rirl.agents.deep.agent import Agent
from rirl.agents.deep.policy import TrainedPolicy
from rirl.agents.policies import repairs
from rirl.agents.policies.files import named_policies, read_card
from rirl.agents.remote.casting import attack_named, players_named
from rirl.agents.robustness.rollout import play_games
from rirl.agents.specs.attacks import NO_ATTACK
from rirl.agents.specs.errors import InputError
from rirl.agents.specs.tapes import RIGHT
from rirl.app.scenes.watch.replay import WatchReplay
from rirl.app.scenes.watch.scene import watch
from rirl.human.exports import export
from rirl.human.sessions.kinds import read_session
from rirl.human.sessions.verify import verify


def begin(driver, *names, attack=NO_ATTACK):
    live = watch(driver.window, players_named(names), attack, seed=3).live
    play(driver, live, 8)
    return live


def play(driver, live, frames):
    playback = live.timeline.playback
    goal = playback.frame + frames
    driver.until(lambda: playback.frame >= goal)


def test_live_play_is_the_batch_loops_also_when_the_worker_dies(driver):
    attack = attack_named("gaussian", 6)
    live = begin(driver, "pong-iq", attack=attack)
    play(driver, live, 100)
    os.kill(driver.window.worker.process.pid, KILL)
    play(driver, live, 250)
    tapes = [track.tape for track in live.timeline.tracks]
    for tape, under in zip(tapes, (NO_ATTACK, attack), strict=True):
        (game,) = play_games(agent("pong-iq"), [live.timeline.start], under, tape.play.end)
        assert game.shown.tape == tape
    assert tapes[0] != tapes[1]


def test_a_change_counts_from_the_next_step_and_all_of_it_replays(driver, tmp_path):
    live = begin(driver, "pong-dqn", "pong-iq")
    driver.press("3", "3")
    play(driver, live, 40)
    changed = live.timeline.playback.frame
    driver.press("=")
    play(driver, live, 100)
    driver.press("backspace", "6")  # records over the last second
    recut = live.timeline.playback.frame
    driver.press("space")
    play(driver, live, 20)
    for track in live.timeline.tracks:
        after = [
            str(x) for x, m in zip(track.attacks, track.moments, strict=True) if m.frame >= changed
        ]
        assert after[0] == "direction:crazy_climber, κ = 1.5 (2.3 grey levels)"
        assert track.attacks[track.index_at(recut + 5)].kind == "worst"
    shown = live.timeline.tracks[1].moments[8]
    sight = live._observations.of(1, shown)
    driver.press("escape")

    path = live.watching.log.path
    for logged, track in zip(read_session(path).tracks, live.timeline.tracks, strict=True):
        assert (logged.tape, logged.moments, logged.attacks) == (
            track.tape,
            track.moments,
            track.attacks,
        )
    assert verify(path).ok
    driver.window.open(replay := WatchReplay(driver.window, path))
    replay.timeline.playback.seek(shown.frame + 1)
    driver.until(lambda: replay._observations.of(1, shown))
    again = replay._observations.of(1, shown)
    assert (again.moment, again.seen, again.change) == (shown, sight.seen, sight.change)
    assert len(set(sight.change)) > 50
    export([path], "csv", tmp_path / "tables")
    assert "pong-iq" in (tmp_path / "tables" / "steps.csv").read_text(encoding="utf-8")


def test_a_kept_attack_stays_on_under_the_next_and_the_log_names_both(driver):
    live = begin(driver, "pong-iq")
    driver.press("8", "s", "9", "9", "=")
    play(driver, live, 20)
    assert live.timeline.tracks[1].attacks[-1].name == "sticky+contrast=0.5"
    assert live.timeline.tracks[1].moments[-1].norm > 0
    assert live.attacks.find(live.timeline.tracks[1].attacks[-1]) == live.attacks.attack
    driver.press("8", "s", "2")
    assert live.attacks.attack.name == "gaussian"
    driver.press("s", "1")
    assert live.attacks.attack == NO_ATTACK


def test_flag_note_take_over_and_repair(driver, monkeypatch, tmp_path):
    old, file = TrainedPolicy.load("pong-iq"), tmp_path / "pong-iq.safetensors"
    before = TrainedPolicy(old.card, old.network, old.demonstrations[:1]).to_bytes()
    file.write_bytes(before)  # with one game to replay for the repair, and not twenty
    monkeypatch.setattr(repairs, "UPDATES", 10)
    monkeypatch.setattr(repairs, "SCORING_GAMES", 1)
    live = begin(driver, str(file), attack=attack_named("worst", 0.5))
    play(driver, live, 150)
    flagged = live.timeline.playback.frame
    driver.press("f", "n")
    driver.post(pygame.TEXTINPUT, text="Замер <here>!")
    driver.press("backspace", "return")
    first = live.timeline.playback.frame
    assert first <= flagged - 120 or first == live.timeline.playback.first

    driver.press("return")
    driver.tick(130)
    driver.press("backspace")  # a retry leaves nothing behind
    driver.hold("up")
    driver.until(lambda: live.timeline.decks[1].length == first + 30)
    driver.hold("up", down=False)
    driver.press("return")
    play(driver, live, 20)
    (made,) = live.viewing.corrections
    assert (made.shown.first_frame, made.attack.kind) == (first, "worst")
    assert made.shown.tape.play.inputs[first:] == bytes([RIGHT]) * 30
    assert [(flag.frame, flag.note) for flag in live.viewing.flags] == [(flagged, "Замер <here>")]
    assert live.timeline.tracks[1].moments[-1].frame > first + 30

    driver.press("r")
    driver.until(lambda: driver.scene.title == "Repair")
    driver.press("return")
    driver.until_trained()
    card = read_card(named_policies()[driver.scene.saved_as].read_bytes(), "it")
    assert card.repair.corrections == 1
    assert file.read_bytes() == before
    driver.press("return")
    compared = driver.scene.live
    assert [player.name[:13] for player in compared.players] == ["pong-iq", "pong-repaired"]
    opening = compared.viewing.games[0].opening
    assert opening.inputs == live.viewing.flags[0].tape.play.inputs[: opening.end]
    play(driver, compared, 8)
    driver.window.quit()
    assert verify(live.watching.log.path).ok


def test_a_suggested_moment_does_lead_to_a_failure(driver):
    live = begin(driver, "pong-iq", attack=attack_named("random", 0.5))
    driver.press("q")
    driver.until(lambda: len(live.viewing.games) == 2)
    first = live.timeline.playback.frame
    driver.press("space")
    play(driver, live, repairs.lead_frames("pong"))
    score_at = live.timeline.decks[1].score_at
    assert score_at(live.timeline.playback.frame) < score_at(first)

    driver.press("f", "escape")
    driver.window.open(replay := WatchReplay(driver.window, live.watching.log.path))
    assert replay.subtitle.endswith("game 1 of 2")
    assert replay.timeline.tracks[1].tape != live.timeline.tracks[1].tape
    driver.press("down")
    assert [x.tape for x in replay.timeline.tracks] == [x.tape for x in live.timeline.tracks]


def test_one_key_shows_an_agent_winning_and_then_failing(driver):
    driver.press("f")
    live = driver.scene.live
    driver.until(lambda: live.attacks.attack.strength)
    assert live.timeline.decks[1].score_at(live.timeline.playback.frame) == 2
    driver.until(lambda: live.timeline.decks[1].score_at(live.timeline.playback.frame) <= -1)
    assert live.timeline.decks[0].score_at(live.timeline.playback.frame) >= 2
    assert max(moment.norm for moment in live.timeline.tracks[1].moments) <= 1


@pytest.mark.parametrize(
    ("names", "cause"),
    [("pong-iq breakout-iq", "different games"), ("pong-iq pong-iq pong-iq", "at most two")],
)
def test_policies_that_cannot_be_watched_together_are_named(rirl, names, cause):
    assert cause in rirl.refusal("watch", *names.split())


def test_a_discarded_takeover_restores_the_game_and_a_second_try_replaces_the_first(driver):
    live = begin(driver, "pong-iq", attack=attack_named("random", 0.5))
    play(driver, live, 150)
    driver.press("f")
    first, tapes = live.timeline.playback.frame, [track.tape for track in live.timeline.tracks]

    def take_over(key, ending):
        live.timeline.playback.seek(first)
        driver.press("return")
        driver.hold(key)
        driver.tick(140)
        driver.hold(key, down=False)
        driver.press(ending)

    take_over("up", "escape")
    assert (
        [track.tape for track in live.timeline.tracks]
        == [x.tape() for x in live.timeline.decks]
        == tapes
    )
    take_over("down", "return")
    take_over("up", "return")
    (made,) = live.viewing.corrections
    assert set(made.shown.tape.play.inputs[first:]) == {RIGHT}


def test_scores_that_are_not_finite_end_in_a_message():
    fine = agent("pong-iq")
    broken = Agent(lambda pixels: fine.scorer(pixels) / 0 * 0, "pong", fine.device)
    with pytest.raises(InputError, match="not finite"):
        play_games(broken, starts(Purpose.EVALUATION, 0, 1))
