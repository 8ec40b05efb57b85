import numpy as np
from scripted_play import keeper, recording, tape_of

from rirl.agents.play.clips import BEFORE
from rirl.agents.play.opinions import read_opinions
from rirl.app.scenes.play import PlayScene
from rirl.app.scenes.reward import view
from rirl.human.record.writer import RecordWriter
from rirl.human.sessions.kinds import read_session
from rirl.human.sessions.verify import verify
from rirl.human.store.folder import session_paths


def test_from_a_kept_game_to_a_reward_an_agent_and_a_lesson(driver):
    recorded, driver.window.preferences.guide_seen = recording(keeper, 90), True
    driver.window.open(PlayScene(driver.window, RecordWriter.resume(recorded)))
    driver.tick()
    driver.press("w")
    scene, inquiry = driver.scene, driver.scene.inquiry
    driver.until(lambda: inquiry.reward and inquiry.clips(scene.feature))
    assert view.in_words(inquiry.reward) == "You seem to go for points."
    for clip in inquiry.clips(scene.feature):  # the scoreboard changes at the tick, not before
        first, before, after = (clip.picture(x)[2:22] for x in (0, BEFORE - 4, BEFORE + 8))
        assert np.array_equal(first, before)
        assert not np.array_equal(before, after)

    driver.press("down", "l")
    driver.until(lambda: inquiry.reward.matters("firing"))
    assert inquiry.reward.weights["firing"] > 0
    driver.press("delete")
    driver.until(lambda: "firing" not in inquiry.reward.weights)
    assert read_opinions("pong")["firing"].stance == "drop"

    driver.press("return")
    beside = driver.scene
    driver.until(lambda: beside.playback.frame > 200)
    driver.press("f")
    driver.until_stage("Judging")
    (path,) = set(session_paths()) - {recorded}
    lesson = read_session(path)
    shown = lesson.attempt.offer.proposal.play.inputs
    assert shown[:200] == beside.game.deck.inputs[:200] != tape_of(keeper, 90).play.inputs[:200]
    assert lesson.belief.centre[0] > 0.4
    driver.press("return")
    driver.until(lambda: read_session(path).rounds)
    assert verify(path).ok


def test_any_game_is_found_by_typing_its_name(driver):
    driver.press("return")
    driver.press(*"boxi")
    driver.until(lambda: driver.scene.items)
    assert [item.name for item in driver.scene.items] == ["Boxing"]
