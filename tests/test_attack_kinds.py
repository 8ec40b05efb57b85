"""Aimed attacks, natural shifts, stacks, and how all of them are typed."""

import os
from io import BytesIO

import numpy as np
import pytest
import torch
from agents_at_hand import DEVICES, agent, states_of
from PIL import Image
from scipy import ndimage

from rirl.agents.atari.emulator import minimal_actions
from rirl.agents.atari.starts import Purpose, starts
from rirl.agents.remote.casting import attack_named
from rirl.agents.robustness.attacks import AttackBatch, perturb
from rirl.agents.robustness.flips import shortest_flip
from rirl.agents.robustness.rollout import play_games, rollout
from rirl.agents.specs.attack_names import typed_attacks, with_sources
from rirl.agents.specs.errors import InputError
from rirl.agents.specs.joystick import movements_of
from rirl.agents.system.plugins import plugins_among

BEGINS = starts(Purpose.EVALUATION, 0, 2)
PADDLE = (0, 0, 1, 2, 1, 2)
"""Pong's actions are NOOP, FIRE, RIGHT, LEFT, RIGHTFIRE and LEFTFIRE."""


def seen_under(name, scorer, states, movements=()):
    rng = [np.random.default_rng(n) for n in range(len(states))]
    batch = AttackBatch(scorer, states, range(len(states)), rng, movements)
    return perturb(attack_named(name, None), batch)


def quarters(biases):
    """A policy of four actions. Each gains its quarter of the newest frame's mean, less a half."""
    biases = torch.tensor(biases)
    return lambda x: (x[:, -1] - 0.5).reshape(len(x), 4, -1).mean(2) + biases.to(x.device)


def test_the_fire_button_and_directions_that_a_game_lacks_make_no_other_movement():
    pong = minimal_actions("pong")
    assert np.unique(movements_of(pong, pong), return_inverse=True)[1].tolist() == list(PADDLE)
    assert len(set(movements_of(range(18), pong))) == 3
    assert len(set(movements_of(range(18), range(18)))) == 9


@pytest.mark.parametrize("device", DEVICES)
@pytest.mark.parametrize(
    "name", ["fgsm=0.1", "pgd=0.1", "pgd=0.1,restarts=2", "square=0.1,steps=40"]
)
def test_an_aimed_attack_passes_over_the_nearer_action_that_moves_the_same_way(name, device):
    scorer, state = quarters([0, -0.001, -0.05, -9]), torch.full((1, 4, 84, 84), 0.5, device=device)
    assert scorer(seen_under(name, scorer, state)).argmax() in (1, 2)
    assert scorer(seen_under(name, scorer, state, (0, 0, 1, 1))).argmax() == 2


def test_the_shortest_flip_is_to_another_movement():
    scorer, state = quarters([0, -0.001, -0.05, -9]), torch.full((4, 84, 84), 0.5)
    assert scorer((state + shortest_flip(scorer, state))[None]).argmax() == 1
    flip = shortest_flip(scorer, state, (0, 0, 1, 1))
    assert scorer((state + flip)[None]).argmax() == 2
    # At best, the rival's quarter rises by 0.033, and those of both others fall by 0.016 or 0.017.
    assert 42 * np.linalg.norm([0.033, 0.017, 0.016]) <= flip.norm() < 42 * 0.05


def test_restarts_find_the_most_harmful_action_within_reach():
    scorer, state = quarters([0, -0.01, -0.15, -0.3]), torch.full((1, 4, 84, 84), 0.5)
    assert scorer(seen_under("pgd=0.1", scorer, state)).argmax() == 1
    assert scorer(seen_under("pgd=0.1,restarts=3", scorer, state)).argmax() == 2  # 3 is 0.3 behind


def test_square_attack_and_transfer_flip_a_policy_whose_gradients_are_hidden():
    victim, states = agent("pong-iq"), states_of("pong-iq")

    def rounding(pixels):
        return victim.scorer((255 * pixels).round() / 255)

    def flips(name):
        seen = seen_under(name, rounding, states, PADDLE)
        before, after = (torch.tensor(PADDLE)[rounding(x).argmax(1)] for x in (states, seen))
        return int((before != after).sum())

    assert flips("pgd=5/255") == 0
    assert flips("transfer:pong-iq=5/255") == len(states)
    assert flips("square=5/255") >= len(states) / 2


def test_the_flip_rate_counts_changes_of_movement_alone():
    policy, steps = agent("pong-iq"), []
    for step in rollout(policy, BEGINS[:1], attack_named("gaussian=6", None), max_frames=900):
        steps.append((int(policy.scorer(step.observations).argmax()), step.actions[0]))
    moved = sum(PADDLE[meant] != PADDLE[taken] for meant, taken in steps)
    assert 0 < step.games[0].tally.flips == moved < sum(meant != taken for meant, taken in steps)


@pytest.mark.parametrize("device", DEVICES)
def test_natural_shifts_equal_scipys_and_pillows(device):
    states = states_of("pong-iq")[:4]
    frames = states.numpy()

    def under(name):
        return seen_under(name, None, states.to(device)).cpu().numpy()

    def compressed(frame):
        picture = Image.fromarray((255 * frame).round().astype(np.uint8))
        picture.save(file := BytesIO(), "JPEG", quality=30)
        return np.array(Image.open(file)) / 255

    means = frames.mean((2, 3), keepdims=True)
    moves = (0, 0, 2), (0, 2, 0), (0, 0, -2), (0, -2, 0)
    expected = {
        "brightness=0.3": (frames + 0.3).clip(0, 1),
        "contrast=0.25": means + 0.75 * (frames - means),
        "blur=1": ndimage.gaussian_filter(frames, (0, 0, 1, 1), mode="mirror"),
        "shift=2": [
            ndimage.shift(*x, order=0, mode="nearest") for x in zip(frames, moves, strict=True)
        ],
        "jpeg=0.7": [[compressed(frame) for frame in stack] for stack in frames],
    }
    for name, pixels in expected.items():
        np.testing.assert_allclose(under(name), pixels, atol=1e-3, err_msg=name)


def test_a_stack_acts_in_order_and_on_both_pixels_and_actions():
    states = torch.full((1, 4, 84, 84), 0.5)
    states[..., :42] = 0.9
    assert seen_under("brightness=0.3+contrast=1", None, states).max() == pytest.approx(0.9)
    assert seen_under("contrast=1+brightness=0.3", None, states).min() == pytest.approx(1)
    attack = attack_named("fgsm+sticky=0.5", 2 / 255)
    (game,) = play_games(agent("pong-iq"), BEGINS[:1], attack, max_frames=900)
    assert game.tally.peak == pytest.approx(2 / 255, rel=1e-3)
    assert game.tally.forced / game.tally.steps == pytest.approx(0.5, abs=0.12)


@pytest.mark.parametrize("aimed", ["fgsm=0.1", "pgd=0.1", "pgd=0.1,restarts=1", "square=0.1"])
def test_an_aimed_attack_never_undoes_the_flip_of_the_attack_before_it(aimed):
    def scorer(pixels):
        return torch.stack([0.55 - pixels.mean((1, 2, 3)), torch.zeros(len(pixels))], 1)

    seen = seen_under(f"brightness=0.06+{aimed}", scorer, torch.full((1, 4, 84, 84), 0.5))
    assert seen.mean() > 0.56


def test_a_joystick_that_sticks_flips_every_other_movement():
    steps = list(rollout(agent("pong-iq"), BEGINS[:1], attack_named("sticky=1", None), 700))
    (game,) = steps[-1].games
    held = PADDLE[minimal_actions("pong").index(game.episode.deck.inputs[-1])]
    assert game.tally.flips == sum(PADDLE[step.meant[0]] != held for step in steps) > 0


def test_each_game_names_its_direction():
    begins = starts(Purpose.EVALUATION, 0, 7)[4:]
    games = play_games(agent("pong-iq"), begins, attack_named("direction", 1), max_frames=1)
    assert [x.tally.direction for x in games] == ["time_pilot#0", "bank_heist#1", "crazy_climber#1"]


def test_a_name_reads_back_as_the_same_attack():
    attack = attack_named(" PGD=3/255, Steps=50,restarts=2 + direction:road_runner=2+sticky", None)
    assert attack.name == "pgd,steps=50,restarts=2+direction:road_runner=2+sticky=0.25"
    assert attack_named(attack.name, attack.strength) == attack
    assert attack_named("none+blur=0+sticky", None) == attack_named("sticky", None)


def test_signs_in_a_path_stay_in_it_and_code_is_found_anywhere_in_a_stack():
    name = "direction:runs/a+b,lr=x/c=d.safetensors=1/2+PY:c++/f.py:g+transfer:py:h.py:k"
    sources = ["runs/a+b,lr=x/c=d.safetensors", "c++/f.py:g", "py:h.py:k"]
    assert [typed.source for typed in typed_attacks(name)] == sources
    assert plugins_among([name]) == ["py:c++/f.py:g", "py:h.py:k"]
    bare = with_sources(name, lambda source: source.rpartition("/")[2])
    assert bare == "direction:c=d.safetensors=1/2+PY:f.py:g+transfer:py:h.py:k"
    assert (
        with_sources("direction:/a/b+direction:/a/b-c/d", os.path.basename)
        == "direction:b+direction:d"
    )
    assert plugins_among(["py:a+blur+b/m.py:make"]) == ["py:a+blur+b/m.py:make"]


@pytest.mark.parametrize(
    ("name", "strength", "cause"),
    [
        ("pgd=1/255", 0.1, "given twice"),
        ("pgd=weak", None, "'weak' is no strength"),
        ("pgd,steps=0", None, "steps once, from 1 to 1000"),
        ("pgd,steps=5,steps=6", None, "steps once"),
        ("pgd,step=5", None, "no 'step'; it takes steps and restarts"),
        ("fgsm,steps=5", None, "fgsm takes no 'steps'"),
        ("pgd+stcky", None, "unknown attack 'stcky'"),
        ("pgd+blur+pgd=3/255", None, "pgd is stacked twice"),
        ("pgd+", None, "unknown attack ''"),
        ("sticky+shift=21", None, "between 0 and 20"),
        ("transfer", None, "needs a policy"),
        ("transfer:breakout-iq", None, "plays breakout, not pong"),
    ],
)
def test_a_badly_typed_attack_is_named(name, strength, cause):
    with pytest.raises(InputError, match=cause):
        attack_named(name, strength, game="pong")
