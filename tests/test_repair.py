import numpy as np
import pytest
import torch
from agents_at_hand import DEVICES, agent, states_of
from msgspec.structs import replace

from rirl.agents.atari.deck import Deck, first_divergence
from rirl.agents.atari.emulator import Emulator
from rirl.agents.deep.policy import TrainedPolicy
from rirl.agents.policies import repairs
from rirl.agents.robustness.failures import simulated_corrections
from rirl.agents.specs.attacks import Attack
from rirl.agents.training.demonstrations import replay_of
from rirl.agents.training.hardening import Hardening


def test_the_simulated_corrector_plays_its_own_actions_for_the_effort_given():
    pupil, teacher = agent("pong-iq"), agent("pong-dqn")
    made = simulated_corrections(pupil, teacher, Attack("random", 0.3), 0, 600, lambda _: None)
    assert 596 < sum(shown.frames for shown in made) <= 600
    assert max(shown.frames for shown in made) <= 152
    assert first_divergence(made[0].tape, Deck(Emulator(made[0].tape.cartridge))) is None
    replay = replay_of(made, torch.device("cpu"), lambda _: None)
    segments = replay.segments(torch.arange(3, replay.written - 1)[:, None] + torch.arange(2))
    usable = segments.usable[:, 0].bool()
    greedy = teacher.scorer(replay.observations(segments.indices[usable, 0])).argmax(1)
    assert usable.sum() == 150
    assert greedy.tolist() == segments.actions[usable, 0].tolist()


@pytest.mark.parametrize("device", DEVICES)
def test_hardening_shifts_a_whole_segment_alike_and_stays_on_the_screen(device, monkeypatch):
    network = TrainedPolicy.load("pong-iq").network.to(device)
    pixels, shown = (255 * states_of("pong-iq")).round().byte().to(device), []
    hardening, score = Hardening(network, 3), network.from_centred
    monkeypatch.setattr(
        network, "from_centred", lambda levels: shown.append(levels) or score(levels)
    )
    drawn = hardening.sample(4, np.random.default_rng(0))
    hardening.scores(pixels, drawn)
    seen = (shown[-1] + network.mean_frame) / 255
    shifts = (seen - pixels / 255).unflatten(0, (4, 2)).flatten(2)
    assert 0 <= seen.min() <= seen.max() <= 1
    assert torch.allclose(shifts[:, 0], shifts[:, 1], atol=0.01)
    assert shifts[:, 0].norm(dim=1).tolist() == pytest.approx(
        drawn[:2].norm(dim=0).tolist(), rel=0.05, abs=1e-3
    )
    assert shifts.norm(dim=2).max() > 1


def rejected_share(draw):
    rng = np.random.default_rng(0)
    return np.mean([repairs.fell(*(x.tolist() for x in draw(rng))) for _ in range(1000)])


def test_the_gate_passes_an_equally_good_noisy_policy_and_stops_a_worse_one():
    scores = TrainedPolicy.load("breakout-iq").card.score.scores
    assert rejected_share(lambda rng: rng.choice(scores, (2, 30))) < 0.07
    assert rejected_share(lambda rng: rng.choice(scores, (2, 30)) // [[1], [4]]) > 0.97
    assert rejected_share(lambda rng: rng.normal([[20], [18]], 1, (2, 30)).round()) > 0.97


def test_the_gate_pairs_games_and_forgives_a_twentieth():
    before = [10, 100, 190]
    assert repairs.fell(before, [0, 90, 180])  # unpaired, this would be lost in the spread
    assert not repairs.fell(before, [6, 96, 186])
    # The changes have a standard error of 10/√3, and t is 2.92 at two degrees of freedom: 16.9.
    assert repairs.fell(before, [3, 83, 163])
    assert not repairs.fell(before, [4, 84, 164])
    assert (repairs.fell([-20], [-21]), repairs.fell([-20], [-22])) == (False, True)


def test_a_repair_that_lowers_the_clean_score_is_not_adopted(rirl, tmp_path):
    # The old policy keeps one short game to retrain on, and its card claims more than Pong gives.
    old = TrainedPolicy.load("pong-iq")
    card = replace(old.card, score=replace(old.card.score, mean=30.0, scores=(30,)))
    file, out = tmp_path / "old.safetensors", tmp_path / "new.safetensors"
    file.write_bytes(before := TrainedPolicy(card, old.network, old.demonstrations[:1]).to_bytes())
    options = ["--corrections", "pong-dqn", "--minutes", 0.1, "--updates", 10, "--episodes", 1]
    done = rirl("repair", file, *options, "--out", out)
    assert (done.returncode, out.exists()) == (1, False)
    assert "FELL from 30.0" in done.stderr

    found = rirl.json("repair", file, *options, "--out", out, "--keep-worse")
    new = TrainedPolicy.load(str(out))
    assert found["takeover_minutes"] == pytest.approx(0.1)
    assert len(new.demonstrations) == 1 + new.card.repair.corrections
    assert not torch.equal(new.network.hidden.weight, old.network.hidden.weight)
    assert not repairs.holds_up(new.card)
    assert "already exists" in rirl.refusal("repair", file, "--out", file)
    assert file.read_bytes() == before


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ("pong-dqn", "holds no demonstrations"),
        ("py:mine.py:make", "holds no demonstrations"),
        ("pong-iq --corrections breakout-dqn", "plays breakout, not pong"),
        ("pong-iq --hardening 0", "nothing to repair with"),
        ("pong-iq --hardening -1", "bad value for hardening"),
    ],
)
def test_what_cannot_be_repaired_is_named(rirl, tmp_path, options, cause):
    assert cause in rirl.refusal("repair", *options.split(), "--out", tmp_path / "new")
