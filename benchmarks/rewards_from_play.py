"""How well five minutes of play give the game's reward, and how the planner plays that reward.

.venv/bin/python benchmarks/rewards_from_play.py [--person PONG.csv] [--workers N]
"""

import argparse
import time
from statistics import median

import numpy as np
import torch
from msgspec import Struct
from players import cached, each, planner, played
from ranking_network import trained_networks
from twelve_games import (
    BUNDLED,
    CHOSEN_ON,
    CPU,
    compared,
    held_out,
    other_play,
    persons_pong,
    shown,
)

from rirl.agents.atari.emulator import Emulator
from rirl.agents.atari.games import frame_rate, title
from rirl.agents.atari.rules import CONTEXT
from rirl.agents.atari.starts import Purpose, Start
from rirl.agents.atari.traces import traced
from rirl.agents.deep.agent import load_agent
from rirl.agents.deep.network import observe
from rirl.agents.deep.pipeline import PixelEnv
from rirl.agents.play.evidence import evidence_in
from rirl.agents.play.inference import infer
from rirl.agents.play.policy import reader_for
from rirl.agents.play.rewards import Reward
from rirl.agents.remote.casting import player_named
from rirl.agents.specs.policies import Demonstration

WINDOW_SECONDS, PLANNED_SECONDS = 10, 90
NETWORK_SECONDS = 30
"""Over ten times what rirl takes to find the tallies and weights in the same comparisons."""
PERSON = "person"
options = argparse.Namespace(person=None)


class Inferred(Struct):
    hidden: Reward
    visible: Reward
    seconds: float
    """Of the processor, for the comparisons and one fit."""


def game_of(row):
    return "pong" if row == PERSON else row


def recordings(row):
    return persons_pong(options.person) if row == PERSON else tuple(shown(row))


@cached(Inferred)
def inferred(row):
    (made, seconds), game = compared(recordings(row)), game_of(row)
    visible = infer(game, evidence_in(game, made, hide_score=False), (), {})
    began, unfired = time.process_time(), [type(x)(**vars(x) | {"other_fire": None}) for x in made]
    hidden = infer(game, evidence_in(game, unfired, hide_score=True), (), {}, tallies_only=True)
    return Inferred(hidden, visible, seconds + time.process_time() - began)


def spans(game, one):
    length, first = WINDOW_SECONDS * frame_rate(game), max(one.first_frame, CONTEXT)
    return [(at, at + length) for at in range(first, one.tape.play.end - length + 1, length)]


def windows(game):
    """Of the other play, each behind its `CONTEXT`."""
    found = []
    for one in other_play(game):
        (emulator := Emulator(one.tape.cartridge)).restart()
        trace = traced(emulator, one.tape.play.inputs)
        found += [trace[first - CONTEXT : last] for first, last in spans(game, one)]
    return found


def pearson(predicted, traces):
    """0 for a reward that is the same in every window."""
    scores = [trace["reward"][CONTEXT:].sum() for trace in traces]
    return float(np.corrcoef(predicted, scores)[0, 1]) if np.ptp(predicted) else 0.0


@cached(tuple[float, float, int])
def correlations(row):
    """With the score hidden, with it as a feature, and the number of windows."""
    traces, found = windows(game_of(row)), []
    for reader, weights in map(reader_for, (inferred(row).hidden, inferred(row).visible)):
        found.append(pearson([reader.plan_features(x) @ weights for x in traces], traces))
    return *found, len(traces)


@cached(float)
@torch.no_grad()
def inverse_q_correlation(game):
    """Of Q(s, a) - γV(s') from the bundled inverse-Q agent, along the other play."""
    agent, predicted = load_agent(player_named(f"{game}-iq"), CPU), []
    for one in other_play(game):
        inputs, emulator = one.tape.play.inputs, Emulator(one.tape.cartridge)
        env, by_frame = PixelEnv(emulator, inputs[: one.first_frame]), np.zeros(len(inputs))
        while (frame := env.deck.length) < len(inputs) and not env.over:
            scores = agent.scorer(observe([env.frames], CPU))[0]
            fresh = env.life_lost or frame == one.first_frame
            action = emulator.actions.index(inputs[frame])
            by_frame[frame] = scores[action] - (not fresh) * agent.discount * scores.logsumexp(0)
            env.step(action)
        predicted += [by_frame[first:last].sum() for first, last in spans(game, one)]
    return pearson(predicted, windows(game))


@cached(float)
def network_correlation(row):
    traces = windows(game_of(row))
    worth = trained_networks(compared(recordings(row))[0], NETWORK_SECONDS)
    return pearson([worth(trace) for trace in traces], traces)


@cached(tuple[Demonstration, float])
def planned(game):
    """From the start of the first game shown, and how many times faster than real time."""
    reader, weights = reader_for(inferred(game).visible)
    player, began = planner(game, reader.features, weights), time.process_time()
    one = played(game, Start(Purpose.DEMONSTRATION, 0, 0), PLANNED_SECONDS, player)
    return one, one.frames / frame_rate(game) / (time.process_time() - began)


def measured(row):
    hidden, visible, count = correlations(row)
    cells = {"Windows": count, "Score hidden": hidden, "Score shown": visible}
    cells["Inverse-Q"] = inverse_q_correlation(row) if row in BUNDLED else None
    cells["Network"] = network_correlation(row)
    if row != PERSON:
        first = shown(row)[0].tape.play.until(PLANNED_SECONDS * frame_rate(row))
        (one, pace) = planned(row)
        cells |= {"Shown": first.score, "Planner": one.tape.play.score, "Times real time": pace}
    return cells | {"Seconds": inferred(row).seconds}


def text(cell):
    return "" if cell is None else f"{cell:.2f}" if isinstance(cell, float) else f"{cell:,}"


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--person", help="a log of a person's game of Pong, as for `rirl import`")
    parser.add_argument("--workers", type=int)
    parser.parse_args(namespace=options)
    groups = {"chosen on": CHOSEN_ON, "held out": held_out()}
    groups["all"] = (*CHOSEN_ON, *groups["held out"])
    rows = each(measured, [*groups["all"], *[PERSON] * bool(options.person)], options.workers)
    print("| Game |", *(f"{name} |" for name in rows["pong"]))
    for row, cells in rows.items():
        name = "A person's Pong" if row == PERSON else title(row)
        print(f"| {name} |", *(f"{text(cells.get(key))} |" for key in rows["pong"]))
    for name, games in groups.items():
        keys = ["Score hidden", "Score shown", "Network"]
        medians = [f"{key} {median(rows[x][key] for x in games):.2f}" for key in keys]
        reached = sum(rows[x]["Planner"] >= rows[x]["Shown"] for x in games)
        print(f"{name}: {', '.join(medians)}; the planner reaches {reached} of {len(games)}")


if __name__ == "__main__":
    main()
