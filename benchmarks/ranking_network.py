"""A peer for rewards from play: small networks trained as T-REX is, on rirl's own comparisons.

Each gives a reward for every step from the RAM and the bytes that changed in it. A play's steps are
added up, and the Bradley-Terry loss wants the player's stretch above each rival's.
"""

import time
from copy import deepcopy

import numpy as np
import torch
from torch import nn

from rirl.agents.atari.rules import CONTEXT
from rirl.agents.atari.starts import FRAME_SKIP

BATCH, CHECK_EVERY, PATIENCE = 16, 25, 6


def steps_of(trace):
    ram = trace["ram"][CONTEXT - 1 :: FRAME_SKIP]
    return torch.tensor(np.hstack([ram[1:] / 255, ram[1:] != ram[:-1]]), dtype=torch.float32)


def loss_of(network, plays):
    """`plays` is (comparisons, 1 + rivals, steps, 256)."""
    totals = network(plays).sum(dim=(2, 3))
    return nn.functional.softplus(totals[:, 1:] - totals[:, :1]).mean()


def trained(plays, fold, deadline):
    """It stops when the loss on a fifth of the play, held out in one piece, no longer falls."""
    kept_back = torch.arange(len(plays)) * 5 // len(plays) == fold % 5
    train, check = plays[~kept_back], plays[kept_back]
    layers = nn.Linear(256, 64), nn.LeakyReLU(), nn.Linear(64, 64), nn.LeakyReLU(), nn.Linear(64, 1)
    network = nn.Sequential(*layers)
    optimiser = torch.optim.AdamW(network.parameters(), 1e-3, weight_decay=0.01)
    best, lowest, waited = network, np.inf, 0
    while waited < PATIENCE and time.process_time() < deadline:
        for _ in range(CHECK_EVERY):
            optimiser.zero_grad()
            loss_of(network, train[torch.randint(len(train), (BATCH,))]).backward()
            optimiser.step()
        with torch.no_grad():
            loss, waited = float(loss_of(network, check)), waited + 1
        if loss < lowest:
            best, lowest, waited = deepcopy(network), loss, 0
    return best


def trained_networks(comparisons, seconds):
    """Trains as many as the time allows. Returns their summed reward, as a function of a trace."""
    torch.manual_seed(0)
    deadline, longest = time.process_time() + seconds, max(len(x.own) for x in comparisons)
    whole = [(x.own, *x.rivals) for x in comparisons if len(x.own) == longest]
    plays = torch.stack([torch.stack([steps_of(trace) for trace in each]) for each in whole])
    networks = []
    while time.process_time() < deadline:
        networks.append(trained(plays, len(networks), deadline))

    @torch.no_grad()
    def worth(trace):
        return sum(float(network(steps_of(trace)).sum()) for network in networks)

    return worth
