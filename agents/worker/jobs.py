"""What the worker does for each kind of job. torch takes seconds to load, so it loads on demand."""

from rirl.agents.atari.starts import MAX_GAME_FRAMES, Purpose, starts
from rirl.agents.catalog import find_world
from rirl.agents.remote import messages
from rirl.agents.specs.policies import Report


def run_job(job: messages.Job, report: Report) -> messages.Result:
    match job:
        case messages.PlanJob(world, seed, number, weights, search):
            return messages.Planned(find_world(world).offer(seed, number, weights, search))
        case messages.PlayJob():
            return play(job, report)
        case messages.TrainJob(order):
            from rirl.agents.training.run import Run

            run = Run(order, report)
            policy = run.finish()
            return messages.Trained(policy.card, policy.to_bytes(), run.diverged)


def play(job: messages.PlayJob, report: Report) -> messages.Games:
    import torch

    from rirl.agents.deep.devices import pick_device
    from rirl.agents.deep.policy import Policy
    from rirl.agents.robustness.rollout import play_games

    torch.set_num_threads(1)  # the emulator sets the pace, and the window needs a core
    policy = Policy.from_bytes(job.policy, "the policy")
    games = play_games(
        policy.network.to(pick_device()),
        policy.card.game,
        starts(Purpose.DEMONSTRATION, job.seed, job.games),
        job.max_frames or MAX_GAME_FRAMES,
        watch=lambda _: report(None),
    )
    return messages.Games(tuple(games))
