"""What a repair gains, and which part of it does.

    .venv/bin/python benchmarks/repair.py GAME FOLDER --kappa K [--hardening H]

Repairs GAME-iq in each way that FOLDER lacks, with the same updates, and then attacks them all.
The corrector is simulated, by GAME-dqn. K is the κ at which the unrepaired drop reaches 0.8.
"""

import argparse
from contextlib import closing
from pathlib import Path

import torch
from matplotlib.figure import Figure

from rirl.agents.atari.starts import Purpose, starts
from rirl.agents.deep.agent import load_agent
from rirl.agents.policies import repairs
from rirl.agents.remote.casting import attack_named, player_named
from rirl.agents.remote.messages import PlayJob
from rirl.agents.remote.pool import LocalPool
from rirl.agents.robustness import metrics
from rirl.agents.robustness.failures import simulated_corrections
from rirl.agents.robustness.journal import Journal
from rirl.agents.robustness.rollout import play_games
from rirl.agents.specs.attacks import Attack
from rirl.agents.specs.policies import Demonstration, RepairConfig, TrainConfig
from rirl.agents.specs.tapes import Tape
from rirl.agents.training.run import TrainingRun

MINUTE = 3600
ARMS = {"demonstrations": (5, 0), "corrections": (5, 0), "hardening": (0, 1), "both": (5, 1)}
"""Minutes of effort, and whether it is hardened."""
FEWER_GAMES = {"random, δ = 0.1": 2, "worst, δ = 0.03": 2, "PGD, κ = 0.1": 8}
"""These attacks play so many times fewer games."""
MORE_EFFORTS = {"both-25": (25, 1)}


def first_minutes(games, minutes):
    left, kept = minutes * MINUTE, []
    for shown in games:
        if left > 0:
            play = shown.tape.play.until(shown.first_frame + min(left, shown.frames))
            kept.append(Demonstration(Tape(shown.tape.cartridge, play), shown.first_frame))
        left -= shown.frames
    return tuple(kept)


def effort(game, arm, minutes):
    pupil, teacher = (
        load_agent(player_named(f"{game}-{x}"), torch.device("cpu")) for x in ("iq", "dqn")
    )
    if arm == "demonstrations":
        return [x.shown for x in play_games(teacher, starts(Purpose.DEMONSTRATION, 1, 8))]
    return simulated_corrections(
        pupil, teacher, repairs.CORRECTOR_ATTACK, 0, minutes * MINUTE, lambda _: None
    )


def order(game, games, minutes, hardening):
    old = player_named(f"{game}-iq")
    repair = RepairConfig(old.files[0], first_minutes(games, minutes), hardening)
    recipe = repairs.repair_recipe(old, repairs.UPDATES, 0)
    return TrainConfig(recipe=recipe, length=repairs.UPDATES, repair=repair)


def plot(drops, out):
    figure = Figure(figsize=(6, 3.2), layout="constrained")
    axes = figure.subplots()
    arms = {"hardening": 0, "both": 5, "both-25": 25}
    for test in ("directions", "random, δ = 0.1"):
        found = [drops[arm][test] for arm in arms]
        axes.errorbar(
            range(len(arms)),
            [x.value for x in found],
            [x.sem for x in found],
            fmt="o-",
            label=test,
            capsize=3,
        )
    axes.set_xticks(range(len(arms)), map(str, arms.values()))
    axes.set(xlabel="minutes of simulated takeover, with hardening", ylabel="performance drop")
    axes.spines[["top", "right"]].set_visible(False)
    axes.legend(frameon=False)
    figure.savefig(out, dpi=110)


def main():
    parser = argparse.ArgumentParser()
    parser.add_argument("game")
    parser.add_argument("folder", type=Path)
    parser.add_argument("--kappa", type=float, required=True)
    parser.add_argument("--hardening", type=float, default=repairs.HARDENING)
    parser.add_argument("--workers", type=int)
    parser.add_argument("--episodes", type=int, default=40)
    options = parser.parse_args()
    game, folder = options.game, options.folder
    arms = ARMS | (MORE_EFFORTS if game == "pong" else {})
    players = {"unrepaired": player_named(f"{game}-iq")}
    for arm, (minutes, hardened) in arms.items():
        if not (file := folder / f"{game}-{arm}.safetensors").exists():
            games = effort(game, arm, minutes) if minutes else []
            file.write_bytes(
                TrainingRun(order(game, games, minutes, hardened * options.hardening))
                .finish()
                .to_bytes()
            )
        players[arm] = player_named(str(file))
    tests = {
        "clean": Attack(),
        "floor": Attack("worst", 1),
        "directions": attack_named("direction", options.kappa),
        "random, δ = 0.1": Attack("random", 0.1),
        "worst, δ = 0.03": Attack("worst", 0.03),
        "PGD, κ = 0.1": Attack("pgd-l2", 0.1),
    }
    begins, drops = tuple(starts(Purpose.EVALUATION, 1, options.episodes)), {}
    with closing(LocalPool(options.workers)) as pool:
        journal = Journal("repair benchmark", pool, lambda *_: None)
        for arm, player in players.items():
            chosen = list(tests)[: 4 if arm in MORE_EFFORTS else None]
            counts = [len(begins) // FEWER_GAMES.get(test, 1) for test in chosen]
            jobs = [
                PlayJob(player, begins[:n], tests[x]) for x, n in zip(chosen, counts, strict=True)
            ]
            runs = dict(zip(chosen, journal.evaluate(jobs), strict=True))
            ends = runs.pop("clean"), runs.pop("floor")
            drops[arm] = {
                test: metrics.drop(*(end.scores[: len(run.scores)] for end in ends), run.scores)
                for test, run in runs.items()
            }
            print(f"{arm}: {ends[0].score};", *(f"{x} {y};" for x, y in drops[arm].items()))
            for test, run in (("clean", ends[0]), ("random", runs["random, δ = 0.1"])):
                predicted, length = (
                    metrics.pearson(x, run.scores) for x in (run.predicted, run.frames)
                )
                print(f"    Pearson, {test}: {predicted}; of length {length}", flush=True)
    if game == "pong":
        plot(drops, folder / "repair-effort.png")


if __name__ == "__main__":
    main()
