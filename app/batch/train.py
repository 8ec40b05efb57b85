"""Has a worker carry out a training run for the command line, and stores the policy."""

from contextlib import closing, suppress
from pathlib import Path
from typing import TypeVar

import typer
from msgspec.structs import asdict

from rirl.agents.remote.client import Worker
from rirl.agents.remote.messages import ForgetJob, Job, Trained, TrainJob
from rirl.agents.specs.errors import RirlError
from rirl.agents.specs.policies import TrainConfig
from rirl.agents.system.files import check_writable, whole
from rirl.app.batch.orders import (
    with_demonstrations,
)
from rirl.app.commands.output import print_json, progress_bar
from rirl.human.words import counted

R = TypeVar("R")


def train_one(order: TrainConfig, out: Path, context: typer.Context) -> None:
    options = context.params
    check_writable(out)
    order = with_demonstrations(order, options)
    with closing(Worker()) as worker:
        trained = follow(worker, TrainJob(order), Trained)
        store(worker, order, trained, out, keep_checkpoint=options["keep_checkpoint"])
    report(trained, out, json=options["json"])


def store(
    worker: Worker,
    order: TrainConfig,
    trained: Trained,
    out: Path,
    *,
    keep_checkpoint: bool = False,
) -> None:
    with whole(out) as draft:
        draft.write_bytes(trained.file)
    if not keep_checkpoint:
        worker.finish(worker.submit(ForgetJob(order)))


def follow(worker: Worker, job: Job, kind: type[R]) -> R:
    """Wait for the result, with its progress and validation scores on screen."""
    ticket, printed = worker.submit(job), 0
    with progress_bar() as bar:
        task = bar.add_task("starting", total=None)

        def show() -> None:
            nonlocal printed
            if news := ticket.progress:
                bar.update(task, description=news.stage, completed=news.done, total=news.length)
                for done, score in news.curve[printed:]:
                    words = f"{done:>10,}: validation score {score:,.1f}"
                    bar.console.print(words, highlight=False)
                printed = len(news.curve)

        try:
            result = worker.finish(ticket, show)
        except KeyboardInterrupt:
            worker.cancel(ticket)
            with suppress(RirlError):
                worker.finish(ticket)
            if isinstance(job, TrainJob):
                typer.echo("Stopped. The same command goes on from here.", err=True)
            raise
    assert isinstance(result, kind)
    return result


def report(trained: Trained, out: Path, *, json: bool, **extra: object) -> None:
    card, budget = trained.card, trained.card.budget
    if trained.diverged:
        typer.echo("Training diverged, and stopped. The best policy before that is kept.", err=True)
    if json:
        print_json(facts_of(trained, out) | extra)
    else:
        spent = f"{counted(budget.updates, 'update')} in {budget.seconds:,.0f} s on {budget.device}"
        typer.echo(f"Wrote {out}: {card.score}; {spent}")


def facts_of(trained: Trained, out: Path) -> dict[str, object]:
    card = trained.card
    about = {"out": str(out), "batch_size": card.recipe.batch_size, "diverged": trained.diverged}
    return about | asdict(card.budget) | {"curve": card.curve, "score": card.score}
