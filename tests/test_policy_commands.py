import json

import pytest
from agents_at_hand import agent
from safetensors import safe_open

from rirl import assets
from rirl.agents.deep.policy import TrainedPolicy
from rirl.agents.policies.files import named_policies, read_policy
from rirl.agents.robustness.directions import random_states


def test_evaluate_repeats_the_score_on_a_bundled_policys_card(rirl):
    found = rirl.json("evaluate", "pong-dqn", "--episodes", 2)
    assert found["scores"] == list(TrainedPolicy.load("pong-dqn").card.score.scores[:2])
    assert found["sem"] == pytest.approx(abs(found["scores"][0] - found["scores"][1]) / 2)


def test_bundled_policies_load_and_fit_their_budget():
    for name in named_policies():
        policy = TrainedPolicy.load(name)
        card = policy.card
        ending = "-plain" * (card.recipe.network == "plain") + "-repaired" * bool(card.repair)
        assert name == f"{card.game}-{'careful' if card.reward else card.recipe.method}{ending}"
        assert bool(policy.demonstrations) == (card.recipe.method == "iq")
    assert sum(file.stat().st_size for file in assets.FOLDER.rglob("*")) < 60e6


def test_training_on_a_policys_games_keeps_them_in_the_file(rirl, tmp_path):
    out = tmp_path / "pupil.safetensors"
    options = ["--demos", "pong-dqn", "--games", 1, "--updates", 20, "--episodes", 1, "--out", out]
    options += ["--minutes", 60]  # so that it validates on fewer games
    found = rirl.json("train", "iq", "ALE/Pong-v5", *options)
    policy = TrainedPolicy.load(str(out))
    assert (found["updates"], found["batch_size"]) == (20, 64)
    assert [shown.tape.play.score > 15 for shown in policy.demonstrations] == [True]
    assert policy.card.command == (
        "rirl train iq pong --demos pong-dqn --out pupil.safetensors "
        "--minutes 60 --updates 20 --games 1 --episodes 1"
    )
    before = out.read_bytes()
    assert "already exists" in rirl.refusal("train", "iq", "pong", *options)
    assert out.read_bytes() == before


def test_a_policy_keeps_the_reward_that_it_was_trained_on(rirl, tmp_path):
    out = tmp_path / "idler.safetensors"
    options = "--minutes", 60, "--steps", 64, "--episodes", 1
    trained = rirl.json("train", "dqn", "pong", "--task", "score=-1", *options, "--out", out)
    found = rirl.json("evaluate", out, "--episodes", 1)
    assert found["features"] == trained["features"] == {"score": found["mean"]}
    assert found["taught"] == trained["taught"] > 0 > found["mean"]


def test_unfit_demonstrations_are_named(rirl, tmp_path):
    (tmp_path / "short.csv").write_text("action\n" + "UP\n" * 120)
    session = rirl.json("import", tmp_path / "short.csv", "--game", "pong")["session"]
    for game, source, cause in [
        ("pong", session, "too few demonstrations: 2 s"),
        ("breakout", session, "are of pong, not of breakout"),
        ("breakout", "pong-dqn", "plays pong, not breakout"),
    ]:
        assert cause in rirl.refusal(
            "train", "iq", game, "--demos", source, "--out", tmp_path / "f"
        )
    assert "batch_size" in rirl.refusal(
        "train", "dqn", "pong", "--batch-size", 0, "--out", tmp_path / "f"
    )
    assert not (tmp_path / "f").exists()


@pytest.mark.parametrize("kept", [0, 100, 1_000_000])
def test_a_truncated_policy_is_named(rirl, tmp_path, kept):
    (tmp_path / "cut").write_bytes(read_policy("pong-dqn")[:kept])
    assert "cut short" in rirl.refusal("evaluate", tmp_path / "cut")


def test_each_direction_flips_the_action_where_it_was_found(rirl, tmp_path):
    assert rirl("directions", "breakout-dqn", "--count", 2, "--out", tmp_path / "d").returncode == 0
    with safe_open(tmp_path / "d", "pt") as file:
        directions, about = (
            file.get_tensor("directions").float(),
            json.loads(file.metadata()["rirl_directions"]),
        )
    policy = TrainedPolicy.load("breakout-dqn")
    assert about["source"]["score"]["mean"] == policy.card.score.mean
    for (_, state), direction, origin in zip(
        random_states(agent("breakout-dqn"), 2, 0), directions, about["origins"], strict=True
    ):
        moved = (state + 1.02 * origin["length"] * direction).clamp(0, 1)
        assert direction.norm() == pytest.approx(1, abs=1e-3)
        assert (
            policy.network(state[None]).argmax()
            == origin["action"]
            != policy.network(moved[None]).argmax()
        )
