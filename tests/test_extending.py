"""The recipes of docs/extending.md, followed as they are written."""

import json
import re
import sys
from importlib import import_module

import pytest
import torch
from agents_at_hand import agent
from conftest import ROOT
from safetensors.torch import save

from rirl.agents.atari.starts import Purpose, starts
from rirl.agents.policies.files import CARD_KEY, metadata_of, read_card, read_policy
from rirl.agents.policies.repairs import repair_recipe
from rirl.agents.remote.casting import attack_named, player_named
from rirl.agents.robustness.rollout import play_games
from rirl.agents.specs import attacks, methods
from rirl.agents.specs.attacks import NO_ATTACK, Attack
from rirl.agents.specs.errors import InputError
from rirl.agents.specs.players import PolicySpec
from rirl.agents.specs.policies import Recipe, TrainConfig, recipe_for
from rirl.agents.specs.tables import implementation
from rirl.agents.system.files import data_folder, whole
from rirl.agents.training import run, schedule
from rirl.app.scenes.home import policy_items
from rirl.app.scenes.watch.attack_choice import AttackChoice
from rirl.app.scenes.watch.attack_panel import AttackPanel
from rirl.app.scenes.watch.timeline import pane_headings
from rirl.human import events, exports
from rirl.human.store.log import read_log

HOMES = {"METHODS": methods, "NETWORKS": methods, "KINDS": attacks, "FORMATS": exports}
BEGIN = starts(Purpose.EVALUATION, 0, 1)


@pytest.fixture
def extended(tmp_path, monkeypatch):
    """rirl with the page's files in its packages, and the page's lines in its tables."""
    page, added = (ROOT / "docs" / "extending.md").read_text(encoding="utf-8"), []
    for place, code in re.findall(r"```py\n# (\S+)\n(.*?)```", page, re.DOTALL):
        if place in HOMES:
            ((name, line),) = eval(f"{{{code}}}", vars(HOMES[place])).items()
            monkeypatch.setitem(getattr(HOMES[place], place), name, line)
            continue
        (file := tmp_path / place).parent.mkdir(parents=True)
        file.write_text(code, encoding="utf-8")
        package = import_module(".".join(["rirl", *place.split("/")[:-1]]))
        monkeypatch.setattr(package, "__path__", [*package.__path__, str(file.parent)])
        added.append(f"{package.__name__}.{file.stem}")
    yield
    implementation.cache_clear()
    for name in added:
        sys.modules.pop(name, None)


def test_a_new_method_and_network_train_play_and_are_listed(extended, monkeypatch):
    monkeypatch.setattr(schedule, "VALIDATION_FRAMES", 400)
    (game,) = play_games(agent("pong-dqn"), BEGIN, max_frames=3900)
    recipe = recipe_for("smoothed", "pong", 5, network="pooled", validation_games=1)
    config = TrainConfig(
        recipe=recipe, length=5, demonstrations=(game.shown,), device="cpu", evaluation_games=1
    )
    trainer, shapes = implementation(methods.METHODS["smoothed"].trainer), []
    loss = trainer.loss
    monkeypatch.setattr(trainer, "loss", lambda *x: shapes.append(x[1].shape) or loss(*x))
    policy = run.TrainingRun(config).finish()
    assert shapes == [(16, 4, 6)] * 5
    with whole(data_folder("policies") / "toy.safetensors") as draft:
        draft.write_bytes(policy.to_bytes())

    toy, player = agent("toy"), player_named("toy")
    (played,) = play_games(toy, BEGIN)
    assert type(toy.scorer).__name__ == "PooledNetwork"
    assert ((played.tally.score,), played.tally.predicted) == (policy.card.score.scores, None)
    repair = repair_recipe(player, 10, 0)
    assert (repair.method, repair.network) == ("smoothed", "pooled")
    (item,) = (item for item in policy_items(None) if item.name == "toy")
    assert item.about.startswith("Cloned with label smoothing.")
    assert pane_headings([events.Seat("toy", "", player.method, "ale", True)]) == [
        "toy  ·  smoothed"
    ]


def test_a_new_attack_is_played_and_has_a_key_in_the_watch(extended):
    choice = AttackChoice(NO_ATTACK)
    (key,) = (x for x in AttackPanel(choice).commands() if x.label == "Glare")
    key.run()
    assert (key.keys, choice.attack) == (("0",), Attack("glare", 2 / 255))
    (game,) = play_games(agent("pong-iq"), BEGIN, attack_named("glare", None), 400)
    assert game.tally.peak == pytest.approx(2 / 255, rel=1e-4)
    assert game.tally.norm == pytest.approx(2 / 255 * (4 * 84 * 84) ** 0.5, rel=1e-3)


def test_the_last_key_steps_through_the_attacks_that_are_left_over(extended):
    choice = AttackChoice(Attack("py", 1, "mine.py:f"))
    assert [family.attack.kind for family in choice.families] == [
        *("none", "gaussian", "direction", "fgsm-l2", "pgd-l2", "worst", "random", "sticky"),
        *("brightness", "py"),
    ]
    choice.pick_family(9)
    assert choice.attack.kind == "glare"


def test_a_new_export_is_written(extended, freeway_session, tmp_path):
    out = exports.export([freeway_session], "counts", tmp_path / "out")
    assert out.read_text() == f"{freeway_session.stem} {len(list(read_log(freeway_session)))}\n"


def test_every_line_names_code_that_exists():
    paths = [method.trainer for method in methods.METHODS.values()]
    paths += [network.module for network in methods.NETWORKS.values()]
    paths += [kind.perturbation or kind.override for kind in attacks.KINDS.values() if kind.acts]
    assert all(callable(implementation(path)) for path in paths)


@pytest.mark.parametrize(
    ("attempt", "words"),
    [
        (lambda: recipe_for("toy", "pong", 1), "^unknown training method 'toy'; choose from bc"),
        (lambda: recipe_for("outside", "pong", 1), "^unknown training method"),
        (lambda: recipe_for("iq", "pong", 1, network="toy"), "^unknown network 'toy'; choose"),
        (lambda: Recipe(method="iq", game="pong", network="toy"), "^unknown network"),
        (lambda: PolicySpec("it", "pong", "ale", "toy"), "^unknown method 'toy'"),
        (lambda: play_games(agent("pong-iq"), BEGIN, Attack("toy", 1), 1), "^unknown attack 'toy'"),
    ],
)
def test_an_unknown_name_is_an_error(attempt, words):
    with pytest.raises(InputError, match=words):
        attempt()


@pytest.mark.parametrize(("field", "noun"), [("method", "training method"), ("network", "network")])
def test_an_unknown_name_in_a_stored_card_is_an_error(field, noun):
    card = json.loads(metadata_of(read_policy("pong-iq"))[CARD_KEY])
    card["recipe"][field] = "toy"
    file = save({"weights": torch.zeros(1)}, {CARD_KEY: json.dumps(card)})
    with pytest.raises(InputError, match=f"^it names an unknown {noun} 'toy'; choose from"):
        read_card(file, "it")
