"""What every command makes of its options, and what the seed decides."""

import numpy as np
import pytest
import typer
from agents_at_hand import agent

from rirl.agents.atari.starts import Purpose, starts
from rirl.agents.robustness.rollout import rollout
from rirl.agents.specs.attack_names import parse_strength
from rirl.agents.specs.attacks import NO_ATTACK, Attack
from rirl.agents.specs.errors import InputError
from rirl.agents.system import plugins
from rirl.app.api.audit import extra_attack, with_strength
from rirl.app.cli import cli


def parsed(words):
    """The options of a command, which is not run."""
    group = typer.main.get_command(cli)
    name, *rest = words.split()
    return group.commands[name].make_context(name, rest, group.make_context("rirl", [name, *rest]))


@pytest.mark.parametrize(
    ("words", "option"),
    [
        ("evaluate pong-iq --attack pgd --attack sticky", "--attack"),
        ("evaluate --seed=1 pong-iq --seed 2", "--seed"),
        ("train iq pong --updates 5 --steps 6", "--updates or --steps"),
        ("--worker one watch --worker other", "--worker"),
    ],
)
def test_an_option_given_twice_is_refused(words, option):
    with pytest.raises(InputError, match=f"^{option} is given twice"):
        cli(words.split(), standalone_mode=False)


def test_lists_and_flags_may_be_repeated():
    options = parsed("audit pong-iq --out a --also pgd --also fgsm --json --json").params
    assert list(options["also"]) == ["pgd", "fgsm"]


def test_a_strength_may_be_a_fraction():
    assert parsed("evaluate pong-iq --strength 1/255").params["strength"] == 1 / 255
    assert parsed("watch --strength 1e-2").params["strength"] == 0.01
    assert extra_attack(*with_strength("pgd=0.5/255"), None, None) == Attack("pgd", 0.5 / 255)
    for text in ("1/0", "1/", "1/2/3", "some"):
        with pytest.raises(InputError, match="is no strength"):
            parse_strength(text)


STOCHASTIC = """
import random
import numpy as np
import torch

class Drawing(torch.nn.Module):
    def forward(self, x):
        return {draw} + x[:, 0, 40, 9:15].square()

def make():
    return Drawing()
"""


@pytest.mark.parametrize(
    ("draw", "attack"),
    [
        ("torch.rand(len(x), 6)", NO_ATTACK),
        ("torch.tensor(np.random.rand(len(x), 6))", NO_ATTACK),
        ("torch.tensor([[random.random() for _ in range(6)] for _ in x])", NO_ATTACK),
        ("torch.rand(len(x), 6)", Attack("fgsm", 0.1)),
    ],
)
def test_the_seed_decides_a_stochastic_policys_draws_whoever_shares_its_batch(
    draw, attack, tmp_path
):
    (tmp_path / "own.py").write_text(STOCHASTIC.format(draw=draw))
    plugins.allow([name := f"py:{tmp_path / 'own.py'}:make"])

    def last_games_scores(begins):
        steps = rollout(agent(name, game="pong"), begins, attack)
        return np.array([next(steps).scores[-1] for _ in range(12)])

    first, other = (starts(Purpose.EVALUATION, seed, 2) for seed in (0, 1))
    together = last_games_scores(first)
    assert (together == last_games_scores(first[1:])).all()
    assert (together.argmax(1) != last_games_scores(other).argmax(1)).sum() > 6
    assert len(set(together.argmax(1))) > 2
