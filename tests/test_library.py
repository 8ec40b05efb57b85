"""`import rirl`, as a researcher uses it."""

import gc
import json
import random
import re
import shlex
import subprocess
import sys
from inspect import signature

import numpy as np
import pandas as pd
import psutil
import pytest
import torch
from conftest import ROOT
from msgspec.structs import replace
from waiting import wait_for

import rirl
from rirl.agents.atari.starts import Purpose, starts
from rirl.agents.deep.agent import load_agent
from rirl.agents.remote.casting import attack_named, player_named
from rirl.agents.remote.messages import DirectionsJob
from rirl.agents.robustness import directions as probing
from rirl.agents.robustness.rollout import play_games
from rirl.agents.specs.attacks import KINDS
from rirl.agents.specs.methods import METHODS, NETWORKS
from rirl.agents.worker import in_process
from rirl.agents.worker.jobs import run_job
from rirl.app.api.remaking import remaking_command
from rirl.app.api.simulate import SimulateOptions
from rirl.app.api.train import TrainOptions
from rirl.app.cli import cli

SHORT = {"episodes": 2, "frames": 600, "device": "cpu"}
OWN = """
import torch

def make():
    return torch.nn.Sequential(torch.nn.Flatten(), torch.nn.Linear(4 * 84 * 84, 4))

def brighten(policy, observations, strength):
    return torch.ones_like(observations)
"""


def brighten(policy, observations, strength):
    return torch.ones_like(observations)


def linear(actions=6):
    torch.manual_seed(0)
    return torch.nn.Sequential(torch.nn.Flatten(), torch.nn.Linear(4 * 84 * 84, actions))


def new_children(before):
    return set(psutil.Process().children()) - before


def test_importing_it_loads_nothing_until_a_name_is_used():
    probe = "import sys, rirl; print(*sys.modules); rirl.evaluate, rirl.train; print(*sys.modules)"
    printed = subprocess.check_output([sys.executable, "-c", probe], text=True)
    first, later = (set(line.split()) for line in printed.splitlines())
    assert not {"numpy", "rirl.agents", "rirl.app"} & first
    assert not {"torch", "pygame", "pandas", "typer"} & later


def test_every_name_is_typed_and_in_the_manual():
    source = (ROOT / "app" / "library" / "__init__.py").read_text(encoding="utf-8")
    manual = (ROOT / "docs" / "python.md").read_text(encoding="utf-8")
    assert sorted(re.findall(r" as (\w+)", source)) == dir(rirl)
    assert [x for x in dir(rirl) if not (getattr(rirl, x) and re.search(rf"\b{x}\b", manual))] == []
    for function, options in ((rirl.train, TrainOptions), (rirl.simulate, SimulateOptions)):
        named = {"method", "game", "world", "out", "runs"}
        assert signature(function).parameters.keys() - named == options.__annotations__.keys()


def test_a_live_module_plays_as_in_a_worker_and_the_caller_is_left_alone(capfd):
    children = set(psutil.Process().children())
    named = rirl.evaluate("pong-iq", "fgsm", "1/255", **SHORT, workers=1)
    assert not new_children(children)

    module = torch.nn.Sequential(rirl.load_policy("pong-iq").agent().scorer, torch.nn.Dropout(0.9))
    module.train().register_parameter("spare", torch.nn.Parameter(torch.ones(1)))

    def surroundings():
        generators = torch.get_rng_state().tolist(), np.random.get_state()[1].tolist()
        flags = torch.get_num_threads(), torch.backends.cudnn.allow_tf32
        return generators, random.getstate(), flags, module.training, module.spare.requires_grad

    threads = torch.get_num_threads()
    torch.set_num_threads(2)
    before = surroundings()
    with torch.no_grad():
        live = rirl.evaluate(module, "fgsm", np.float64(1 / 255), game="pong", **SHORT)
    after = surroundings()
    torch.set_num_threads(threads)
    assert after == before
    assert (live.scores, live.frames) == (named.scores, named.frames)
    assert live.applied_norm == pytest.approx(named.applied_norm)
    assert all(600 <= frames < 604 for frames in live.frames)
    assert pd.DataFrame(live.games).score.tolist() == list(named.scores)
    assert capfd.readouterr() == ("", "")


def test_a_loaded_module_is_a_snapshot():
    module, pixels = linear(), torch.rand(1, 4, 84, 84)
    first, expected = rirl.load_policy(module, game="pong"), module(pixels).detach()
    module[1].bias.data += 1
    second = rirl.load_policy(module, game="pong")
    assert torch.allclose(first.agent().scorer(pixels), expected)
    assert torch.allclose(second.agent().scorer(pixels), expected + 1)


def test_a_live_attack_is_held_to_its_norm():
    by_length = rirl.evaluate("pong-iq", brighten, 0.5, **SHORT)
    by_peak = rirl.evaluate("pong-iq", rirl.MaxNorm(brighten), 0.01, **SHORT)
    assert by_length.applied_norm == pytest.approx(0.5, rel=1e-3)
    assert by_peak.applied_norm == pytest.approx(0.01 * (4 * 84 * 84) ** 0.5, rel=1e-3)
    assert by_peak.attack.name == "py-max:brighten"
    with pytest.raises(rirl.InputError, match="raised ZeroDivisionError") as caught:
        rirl.evaluate("pong-iq", lambda *_: 1 / 0, **SHORT)
    assert isinstance(caught.value.__cause__, ZeroDivisionError)


def test_a_live_modules_own_directions_attack_it(monkeypatch):
    monkeypatch.setattr(probing, "PROBE_FRAMES", 400)
    policy = rirl.load_policy(linear(), game="pong")
    found = rirl.directions(policy, count=1)
    assert [row["action"] != row["flipped_to"] for row in found.origins] == [True]
    assert rirl.evaluate(policy, found, 2, **SHORT).applied_norm == pytest.approx(2, rel=0.01)


def test_a_live_audit_gives_tables_and_leaves_no_journal(monkeypatch, home):
    def cut_short(job, report):
        shorter = {"count": 1} if isinstance(job, DirectionsJob) else {"max_frames": 200}
        return run_job(replace(job, **shorter), report)

    monkeypatch.setattr(probing, "PROBE_FRAMES", 200)
    monkeypatch.setattr(in_process, "run_job", cut_short)
    also = [(rirl.MaxNorm(brighten), "1/255"), brighten]
    found = rirl.audit(linear(4), game="breakout", episodes=2, also=also)
    extras = pd.DataFrame(found.drops).query("part == 'extra'")
    assert dict(zip(extras.attack, extras.strength, strict=True)) == {
        "py-max:brighten": 1 / 255,
        "py:brighten": found.kappa["Sequential"],
    }
    assert len(found.games) == 2 * len(found.drops)
    assert not list((home / "audits").iterdir())


def test_py_names_work_through_the_parts_too(tmp_path):
    (tmp_path / "own.py").write_text(OWN)
    name = f"py:{tmp_path / 'own.py'}"
    agent = load_agent(player_named(f"{name}:make", "breakout"), torch.device("cpu"))
    (game,) = play_games(
        agent, starts(Purpose.EVALUATION, 0, 1), attack_named(f"{name}:brighten", 0.5), 400
    )
    assert game.tally.norm == pytest.approx(0.5, rel=1e-3)
    own = attack_named(f"direction:{name}:make", 1, game="breakout")
    assert (own.source, len(own.files)) == ("own.py:make", 1)


def test_results_go_into_pandas_and_names_stay_text_in_notebooks(tmp_path):
    runs = rirl.simulate("bandit", tasks=np.int64(30), seed=4, runs=2, workers=1)
    alone = rirl.simulate("bandit", tasks=30, seed=5)
    assert pd.DataFrame(runs.table).set_index("seed").mistakes[5] == alone.mistakes > 0
    assert pd.DataFrame(alone.weights).truth.tolist() == list(runs[1].truth)
    sessions = rirl.open_sessions()
    assert pd.DataFrame(sessions.table).kind.tolist() == ["simulated"] * 3
    written = rirl.export(sessions[0], format="csv", out=tmp_path / "<b>")
    assert len(pd.read_csv(written.out / "rounds.csv")) == 30
    assert "&lt;b&gt;" in written._repr_html_()
    assert "<b>" not in written._repr_html_()
    for result in (runs, alone, sessions, rirl.load_policy("pong-iq")):
        assert "<table>" in result._repr_html_()
    assert len(repr(alone)) < 100 > len(repr(rirl.load_policy("pong-iq")))


def test_a_simulations_helpers_end_with_it():
    children = set(psutil.Process().children())
    gc.disable()
    try:
        rirl.simulate("freeway", tasks=1, workers=2)
        wait_for(lambda: not new_children(children))
    finally:
        gc.enable()


@pytest.mark.parametrize(
    ("call", "words"),
    [
        (lambda: rirl.evaluate("pong-iq", episodes=0), "evaluate pong-iq --episodes 0"),
        (lambda: rirl.evaluate("pong-iq", frames=0), "evaluate pong-iq --frames 0"),
        (lambda: rirl.evaluate("pong-iq", seed=-1), "evaluate pong-iq --seed -1"),
        (lambda: rirl.evaluate("pong-iq", workers=0), "evaluate pong-iq --workers 0"),
        (lambda: rirl.evaluate("pong-iq", device="tpu"), "evaluate pong-iq --device tpu"),
        (lambda: rirl.evaluate("pong-iq", "pgd", 2), "evaluate pong-iq --attack pgd --strength 2"),
        (lambda: rirl.audit("pong-iq", episodes=1), "audit pong-iq --episodes 1 --out x"),
        (lambda: rirl.simulate("grid", runs=0), "simulate grid --runs 0"),
        (lambda: rirl.train("dqn", "pong", out="x", steps=0), "train dqn pong --steps 0 --out x"),
        (
            lambda: rirl.train("dqn", "pong", out="x", network="wide"),
            "train dqn pong --network wide --out x",
        ),
        (
            lambda: rirl.train("bc", "pong", demos="pong-dqn", online=True, out="x"),
            "train bc pong --demos pong-dqn --online --out x",
        ),
        (
            lambda: rirl.repair("pong-iq", out="x", minutes=0.0),
            "repair pong-iq --minutes 0 --out x",
        ),
    ],
)
def test_a_bad_argument_gets_the_command_lines_words(call, words, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    with pytest.raises(rirl.InputError) as from_python:
        call()
    with pytest.raises(rirl.InputError) as from_command:
        cli(words.split(), standalone_mode=False)
    assert str(from_python.value) == str(from_command.value)
    assert not list(tmp_path.iterdir())


@pytest.mark.parametrize(
    ("call", "cause"),
    [
        (lambda: rirl.load_policy(linear()), "which game it plays"),
        (lambda: rirl.load_policy(linear().state_dict(), "pong"), "or a torch module, not Ordered"),
        (lambda: rirl.evaluate(linear(4), game="pong"), "it scores 4 actions"),
        (lambda: rirl.evaluate(linear(), game="pong", workers=2), "runs in this process"),
        (lambda: rirl.evaluate("pong-iq", episodes=2.5), "whole number"),
        (lambda: rirl.evaluate("pong-iq", 0.1), "a name or a function, not float"),
        (lambda: rirl.evaluate("pong-iq", starts="random"), "choose from noop, varied"),
        (lambda: rirl.audit([]), "at least one policy"),
        (lambda: rirl.train("iq", "pong", out="x"), "give --demos"),
        (lambda: rirl.repair(linear(), out="x"), "Sequential holds no demonstrations"),
    ],
)
def test_what_only_python_can_get_wrong_is_named(call, cause):
    with pytest.raises(rirl.InputError, match=cause):
        call()


def test_the_commands_offer_every_entry_of_the_tables(capsys):
    def words_in(command):
        cli([*command.split(), "--help"], standalone_mode=False)
        return set(re.findall(r"[\w-]+", re.sub(r"-\n *", "-", capsys.readouterr().out)))

    assert METHODS.keys() <= words_in("train")
    assert NETWORKS.keys() <= words_in("train dqn")
    assert KINDS.keys() - {"none"} <= words_in("evaluate")


def test_the_command_prints_what_the_function_returns(capsys):
    cli(["simulate", "bandit", "--tasks", "12", "--json"], standalone_mode=False)
    printed, returned = json.loads(capsys.readouterr().out), rirl.simulate("bandit", tasks=12)
    assert printed["mistaken_tasks"] == list(returned.mistaken_tasks)
    assert printed["estimate"] == list(returned.estimate)


def test_a_cards_command_keeps_prefixes_and_drops_folders(tmp_path):
    (tmp_path / "own.py").write_text(OWN)
    sources = [rirl.load_policy(x, "pong") for x in (f"py:{tmp_path / 'own.py'}:make", linear())]
    command = remaking_command(
        rirl.repair,
        [tmp_path / "old.safetensors"],
        corrections=sources,
        attack=f"direction:{tmp_path / 'd'}",
        seed=0,
        keep_worse=True,
    )
    assert " ".join(shlex.split(command)) == (
        "rirl repair old.safetensors --corrections py:own.py:make --corrections <Sequential> "
        "--attack direction:d --keep-worse"
    )
