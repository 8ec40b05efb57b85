"""Our shortest flips beside foolbox's, state by state on one thread.

    .venv/bin/python benchmarks/flips.py POLICY [--states 100] [--seed 0] [--carlini-wagner]

foolbox's attacks keep their defaults, but Carlini-Wagner gets 5 searches of 200 steps.
"""

import argparse
import time

import foolbox
import numpy as np
import torch

from rirl.agents.atari.starts import Purpose, starts
from rirl.agents.deep.agent import load_agent
from rirl.agents.remote.casting import player_named
from rirl.agents.robustness.flips import shortest_flip
from rirl.agents.robustness.rollout import rollout


def drawn_states(agent, count, seed):
    steps = rollout(agent, starts(Purpose.PROBING, seed, 4), max_frames=4000)
    seen = torch.cat([step.observations for step in steps])
    return seen[np.random.default_rng(seed).choice(len(seen), count, replace=False)] / 255


def peer(attack, network):
    model = foolbox.PyTorchModel(network.eval(), (0, 1), "cpu")

    def flip(state):
        return attack.run(model, state[None], network(state[None]).argmax(1))[0] - state

    return flip


def measure(flip, network, states):
    """Each state's length, infinite where the action did not flip, and the seconds a state."""
    began = time.process_time()
    changes = [flip(state) for state in states]
    seconds = (time.process_time() - began) / len(states)
    lengths = [
        float(change.norm())
        if network(x[None]).argmax() != network((x + change)[None]).argmax()
        else np.inf
        for x, change in zip(states, changes, strict=True)
    ]
    return np.array(lengths), seconds


def main():
    parser = argparse.ArgumentParser()
    parser.add_argument("policy")
    parser.add_argument("--states", type=int, default=100)
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--carlini-wagner", action="store_true")
    options = parser.parse_args()
    torch.set_num_threads(1)
    agent = load_agent(player_named(options.policy), torch.device("cpu"))
    network, states = agent.scorer, drawn_states(agent, options.states, options.seed)
    attacks = {"DeepFool": foolbox.attacks.L2DeepFoolAttack(), "DDN": foolbox.attacks.DDNAttack()}
    if options.carlini_wagner:
        attacks["Carlini-Wagner"] = foolbox.attacks.L2CarliniWagnerAttack(5, 200)
    found = {"rirl": measure(lambda state: shortest_flip(network, state), network, states)}
    found |= {name: measure(peer(x, network), network, states) for name, x in attacks.items()}
    for name, (lengths, seconds) in found.items():
        print(f"{name}: median length {np.median(lengths):.4f}, {1000 * seconds:.0f} ms a state")
    ratios = found["rirl"][0] / np.min([found[name][0] for name in attacks], axis=0)
    print(f"within 2% of their shortest on {np.mean(ratios <= 1.02):.0%} of the states")
    print(f"median ratio {np.median(ratios):.3f}, largest {ratios.max():.2f}")


if __name__ == "__main__":
    main()
