"""What the worker does for each kind of job."""

from collections.abc import Callable
from threading import Event

from rirl.agents.catalog import find_world
from rirl.agents.remote import messages
from rirl.agents.specs.policies import Progress


def run_job(
    job: messages.Job, report: Callable[[Progress], None], stop: Event
) -> messages.Result | None:
    """Return None if `stop` was set before the job was done."""
    match job:
        case messages.PlanJob(world, seed, number, weights, search):
            return messages.Planned(find_world(world).offer(seed, number, weights, search))
        case messages.TrainJob(order):
            from rirl.agents.training.run import train  # torch takes seconds to load

            outcome = train(order, report, stop)
            return outcome and messages.Trained(outcome.card, outcome.file, outcome.diverged)
