"""The jobs in which policies play."""

from collections.abc import Callable
from functools import partial

import torch

from rirl.agents.deep.agent import load_agent
from rirl.agents.deep.devices import pick_device
from rirl.agents.policies.files import read_card
from rirl.agents.remote import messages
from rirl.agents.robustness.directions import directions_file
from rirl.agents.robustness.failures import failures, simulated_corrections
from rirl.agents.robustness.live import live_steps
from rirl.agents.robustness.rollout import play_games
from rirl.agents.specs.policies import Progress
from rirl.agents.specs.steps import LiveStep
from rirl.agents.system.processes import keep_freed_memory

PlayingJob = (
    messages.PlayJob | messages.WatchJob | messages.FailuresJob | messages.CorrectJob
    | messages.DirectionsJob
)  # fmt: skip


def run_playing_job(
    job: PlayingJob, report: Callable[[Progress | LiveStep | None], None]
) -> messages.Result:
    torch.set_num_threads(1)  # the emulator sets the pace, and other workers need their cores
    keep_freed_memory()
    device, watch = pick_device(getattr(job, "device", "auto")), partial(report, None)
    if isinstance(job, messages.WatchJob):
        for step in live_steps(job.panes, job.start, job.until, device):
            report(step)
        return messages.Watched(device.type)
    player, agent = job.player, load_agent(job.player, device)
    match job:
        case messages.PlayJob(_, starts, attack, max_frames, _, objective, recorded):
            games = play_games(
                agent, starts, attack, max_frames, lambda _: watch(), objective, recorded=recorded
            )
            return messages.GamesPlayed(tuple(games))
        case messages.FailuresJob(_, attack, starts, most):
            return messages.Failures(tuple(failures(agent, attack, starts, most, watch)))
        case messages.CorrectJob(_, attack, corrector, seed, frames):
            expert = load_agent(corrector, device)
            made = simulated_corrections(agent, expert, attack, seed, frames, report)
            return messages.Tapes(tuple(made))
        case messages.DirectionsJob(_, count, seed):
            card = read_card(player.files[0].content, player.name) if player.has_card else None
            return messages.Directions(directions_file(agent, card, count, seed, watch))
