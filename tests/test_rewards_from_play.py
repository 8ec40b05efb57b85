"""From a recording to a reward, and from that to a planner, a lesson and a Gymnasium wrapper."""

import json
from dataclasses import replace
from pathlib import Path

import gymnasium
import numpy as np
import pytest
from scripted_play import THEIR_POINTS, fidget, keeper, recording, sleeper, tape_of

import rirl as library
from rirl.agents.atari.deck import Deck
from rirl.agents.atari.emulator import Emulator, cartridge
from rirl.agents.atari.environment import AtariEnv
from rirl.agents.atari.games import known_games
from rirl.agents.atari.rules import CONTEXT
from rirl.agents.play import features
from rirl.agents.play.comparisons import compare
from rirl.agents.play.evidence import evidence_in
from rirl.agents.play.features import FeatureReader
from rirl.agents.play.inference import infer
from rirl.agents.play.opinions import Opinion, save_opinions
from rirl.agents.play.planner import RollingPlanner
from rirl.agents.play.rewards import Reward
from rirl.agents.play.world import play_world
from rirl.agents.specs.errors import InputError
from rirl.agents.specs.policies import Demonstration
from rirl.agents.specs.tapes import JOYSTICK
from rirl.app.api.reward import starting_from
from rirl.human.rewards import LearnedReward
from rirl.human.sessions.demonstrations import personalised
from rirl.human.sessions.kinds import read_session
from rirl.human.sessions.rewards import load_reward
from rirl.human.sessions.verify import verify
from rirl.human.store.folder import session_paths
from rirl.human.teach.settings import TeachSettings
from rirl.human.teach.writer import TeachWriter

OLD_REWARD = Path(__file__).parent / "fixtures" / "format-1-reward.json"


@pytest.fixture(scope="module")
def comparisons():
    return compare([Demonstration(tape_of(keeper, 90))], lambda _: None, firing=True)


@pytest.fixture(scope="module")
def evidence(comparisons):
    return evidence_in("pong", comparisons, hide_score=False)


@pytest.fixture
def reward_file(evidence, tmp_path):
    infer("pong", evidence, (), {}).save(tmp_path / "keeper.json")
    return tmp_path / "keeper.json"


def test_a_rival_is_the_players_own_inputs_from_the_same_state(comparisons):
    tape = tape_of(keeper, 90)
    emulator, first = Emulator(tape.cartridge), CONTEXT + 5 * 120
    assert comparisons[5].own["action"][CONTEXT:].tobytes() == tape.play.inputs[first:][:240]
    for trace in (comparisons[5].own, *comparisons[5].rivals):
        inputs = trace["action"][CONTEXT:].tobytes()
        assert inputs in tape.play.inputs
        emulator.restart()
        for action in tape.play.inputs[:first] + inputs:
            emulator.act(action)
        assert (emulator.ram() == trace["ram"][-1]).all()


def test_with_the_score_hidden_it_finds_the_opponents_points(rirl):
    found = rirl.json("reward", recording(keeper, 90), "--hide-score")
    assert all(key.startswith("tally_") for key in found["weights"])
    assert found["intervals"][f"tally_{THEIR_POINTS}"][1] < 0


def test_no_sign_is_assumed(evidence):
    winner = infer("pong", evidence, (), {})
    turned = replace(evidence, gains=-evidence.gains, fire_gains=-evidence.fire_gains)
    loser = infer("pong", turned, (), {})
    assert winner.intervals["score"][0] > 0
    assert not winner.matters("joystick")
    assert loser.weights == pytest.approx({key: -x for key, x in winner.weights.items()}, abs=1e-6)


def test_a_person_overrules_and_drops(evidence):
    said = {"joystick": Opinion(stance="dislike"), "firing": Opinion(stance="drop")}
    told = infer("pong", evidence, (), said)
    assert told.intervals["joystick"][1] < 0 < told.intervals["score"][0]
    assert "firing" not in told.weights


@pytest.mark.parametrize(
    ("player", "seconds", "cause"),
    [(keeper, 12, "too short"), (sleeper, 36, "idle"), (fidget, 60, "no better than chance")],
)
def test_play_that_tells_nothing_says_so_and_stays_unsure(player, seconds, cause):
    reward = library.infer_reward(recording(player, seconds), workers=1)
    assert cause in reward.warning
    assert all(low < -0.8 and high > 0.8 for low, high in reward.intervals.values())
    assert reward.features == play_world("pong").features
    with pytest.raises(InputError, match=cause):
        library.load_policy(reward)


def test_different_games_are_refused_together(rirl):
    paths = recording(sleeper, 2), recording(sleeper, 2, "boxing")
    assert "a reward is for one game" in rirl.refusal("reward", *paths)


def test_a_game_that_does_not_restore_says_why():
    game = next(game for game, traits in known_games().items() if not traits.restores)
    with pytest.raises(InputError, match="after a snapshot is restored"):
        library.simulate(game)
    with pytest.raises(InputError, match="after a snapshot is restored"):
        library.infer_reward(recording(sleeper, 2, game), workers=1)


@pytest.mark.parametrize(
    ("edit", "cause"),
    [
        (lambda x: x["weights"].pop("score"), "one weight for each"),
        (lambda x: x["features"][0].update(scale=0), "scale"),
        (lambda x: x["features"][0].update(signal={"kind": "tally", "address": 128}), "address"),
        (lambda x: x["features"][0].update(signal={"kind": "written"}), "needs code"),
        (lambda x: x.update(world="pang"), "pang"),
        (lambda x: x.update(weights={}, features=[]), "no weights"),
    ],
)
def test_a_damaged_reward_file_is_named(reward_file, edit, cause):
    edit(document := json.loads(reward_file.read_bytes()))
    reward_file.write_text(json.dumps(document))
    with pytest.raises(InputError, match=cause):
        library.load_policy(reward_file)


def test_a_reward_file_is_a_policy_that_plays_as_it_says(reward_file):
    def score():
        return library.evaluate(reward_file, episodes=1, frames=600, starts="noop", workers=1).mean

    winning, document = score(), json.loads(reward_file.read_bytes())
    document["weights"]["score"] *= -1
    reward_file.write_text(json.dumps(document))
    assert score() <= -3 < 0 <= winning
    with pytest.raises(InputError, match="no pixels"):
        library.evaluate(reward_file, attack="pgd", episodes=1, workers=1)
    with pytest.raises(InputError, match="no pixels"):
        library.directions(reward_file)
    assert "score" not in library.infer_reward(reward_file).intervals  # it was edited out of it


def test_a_planner_that_dislikes_firing_holds_its_fire_but_still_serves():
    reader = FeatureReader("breakout", [features.SCORE, features.LIVES, features.FIRING])
    planner = RollingPlanner(reader, np.array([0.1, -0.5, -1]), np.random.default_rng(0), 10)
    planner.play(deck := Deck(Emulator(cartridge("breakout"))), 720)
    assert 0 < deck.inputs.count(JOYSTICK.index("FIRE")) <= 12
    assert deck.tape().play.score > 0 or deck.emulator.lives < 5


def test_a_reward_of_format_1_opens_as_a_policy_and_starts_a_lesson():
    stored = json.loads(OLD_REWARD.read_bytes())
    assert stored["format"] == 1
    assert library.infer_reward(OLD_REWARD).weights == stored["weights"]
    assert library.load_policy(OLD_REWARD).game == "freeway"
    writer = TeachWriter.begin(TeachSettings(world="freeway", start_from=load_reward(OLD_REWARD)))
    writer.log.close()
    assert writer.state.setup.start.centre == pytest.approx(list(stored["weights"].values()))


@pytest.mark.parametrize("make", [AtariEnv, lambda _: gymnasium.make("PongNoFrameskip-v4")])
def test_the_wrapper_pays_each_weight_for_each_unit(reward_file, make):
    reward = Reward.parse(reward_file.read_bytes(), "")
    prices = {x.key: reward.weights[x.key] / x.scale for x in reward.features}
    env, paid, score = LearnedReward(make("pong"), reward_file), 0.0, 0.0
    env.reset(seed=0)
    env.step(fire := JOYSTICK.index("FIRE"))
    for _ in range(300):
        _, gain, _, _, info = env.step(fire)
        paid, score = paid + gain, score + info["game_reward"]
    seconds = 300 * env.unwrapped._frameskip / 60
    assert score < 0
    assert paid == pytest.approx(prices["score"] * score + prices["firing"] * seconds)


def test_a_lesson_builds_on_the_recording_and_starts_along_it(reward_file, tmp_path):
    recorded = recording(keeper, 90)
    options = {"tasks": 2, "role": "spoilsport", "start_from": reward_file, "workers": 1}
    result = library.simulate("pong", **options)
    (path,) = set(session_paths()) - {recorded}
    assert result.corrections
    assert result.estimate[0] < Reward.parse(reward_file.read_bytes(), "").weights["score"]
    for done in read_session(path).rounds:
        offer = done.attempt.offer
        lead = offer.proposal.play.inputs[: offer.first_frame]
        assert len(lead) >= 60
        assert tape_of(keeper, 90).play.inputs.startswith(lead)
        points = sum(x for frame, x in offer.proposal.play.rewards if frame >= offer.first_frame)
        scale = read_session(path).setup.world.features[0].scale
        assert offer.proposal.features[0] == pytest.approx(points / scale)
    assert verify(path).ok
    library.export(path, format="html", out=tmp_path / "lesson.html")
    assert "Joystick changes" in (tmp_path / "lesson.html").read_text(encoding="utf-8")
    assert np.allclose(list(library.infer_reward(path).weights.values()), result.estimate)


def test_lessons_that_are_pooled_keep_the_start_that_they_share(reward_file):
    def lesson(start):
        writer = TeachWriter.begin(TeachSettings(world="pong", start_from=start))
        writer.log.close()
        return writer.log.path

    start = load_reward(reward_file)
    both = library.infer_reward(lesson(start), lesson(start))
    assert both.weights == pytest.approx(library.infer_reward(lesson(start)).weights)
    assert both.weights["score"] > 0.5
    assert "left out" in library.infer_reward(lesson(start), lesson(None)).warning
    with pytest.raises(InputError, match="finished reward"):
        library.infer_reward(reward_file, lesson(None))


def test_starts_come_from_the_recording_named_or_else_from_the_usual_mode():
    tape = tape_of(keeper, 70, "pong", 1)
    named, settings = recording(keeper, 70, "pong", 1), TeachSettings(world="pong")
    assert personalised(settings).recording is None
    recording(keeper, 90)
    assert personalised(settings).recording.cartridge.mode is None
    assert personalised(starting_from(settings, named, progress=False)).recording == tape


def test_a_tallys_name_is_kept_for_lessons_in_its_game():
    key = next(x for x in library.simulate("boxing", tasks=1, workers=1).features if "tally" in x)
    save_opinions("boxing", {key: Opinion(name="=Jabs <b>")})
    assert "=Jabs <b>" in library.simulate("boxing", tasks=1, workers=1).feature_names
