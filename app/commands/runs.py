"""Has a worker carry out a training run for the command line, and stores the policy."""

import shlex
from contextlib import closing, suppress
from pathlib import Path
from typing import Any

import typer
from msgspec.structs import asdict, replace

from rirl.agents.atari.games import game_id
from rirl.agents.atari.starts import Purpose, starts
from rirl.agents.remote.casting import player_named
from rirl.agents.remote.client import Ticket, Worker
from rirl.agents.remote.messages import ForgetJob, Played, PlayJob, Trained, TrainJob
from rirl.agents.specs.demonstrations import check_demonstrations
from rirl.agents.specs.errors import RirlError
from rirl.agents.specs.files import check_writable, whole
from rirl.agents.specs.plugins import plugins_among
from rirl.agents.specs.policies import Demonstration, Method, Order, recipe_for
from rirl.agents.specs.policy_files import named_policies
from rirl.agents.specs.ranges import validated
from rirl.app.commands.output import print_json, progress_bar
from rirl.human.log import is_sqlite
from rirl.human.recording import demonstrations_in
from rirl.human.sessions import find_session

RECIPE_OPTIONS = (
    "seed",
    "network",
    "replay",
    "environments",
    "batch_size",
    "learning_rate",
    "validate_every",
)
ORDER_OPTIONS = ("stop_at", "device", "float32", "threads")
NOT_IN_CARD = (
    "runs",
    "workers",
    "cluster",
    "worker",
    "game",
    "policy",
    "json",
    "keep_checkpoint",
    "device",
    "threads",
)


def ordered(method: Method, length: int, context: typer.Context) -> Order:
    """As yet without its demonstrations."""
    options = context.params
    game = game_id(options["game"])
    recipe = recipe_for(method, game, length, **{k: options.get(k) for k in RECIPE_OPTIONS})
    fields = {name: options[name] for name in ORDER_OPTIONS} | {
        "recipe": recipe,
        "length": length,
        "evaluation_games": options["episodes"],
        "command": remaking_command(context, "train", str(context.info_name), game),
    }
    return validated(Order, **fields)


def train_one(order: Order, out: Path, context: typer.Context) -> None:
    options = context.params
    check_writable(out)
    with closing(Worker(plugins_among(options.get("demos", ())))) as worker:
        order = with_demonstrations(order, options, worker)
        trained = follow(worker, worker.submit(TrainJob(order)))
        store(worker, order, trained, out, keep_checkpoint=options["keep_checkpoint"])
    report(trained, out, json=options["json"])


def with_demonstrations(order: Order, options: dict[str, Any], worker: Worker) -> Order:
    recipe = order.recipe
    shown = tuple(
        demonstration
        for source in options.get("demos", ())
        for demonstration in demonstrations(
            worker, source, recipe.game, options["games"], recipe.seed
        )
    )
    if recipe.method != "dqn":
        check_demonstrations(shown, recipe.game)
    return replace(order, demonstrations=shown)


def store(
    worker: Worker, order: Order, trained: Trained, out: Path, *, keep_checkpoint: bool = False
) -> None:
    with whole(out) as draft:
        draft.write_bytes(trained.file)
    if not keep_checkpoint:
        worker.finish(worker.submit(ForgetJob(order)))


def names_a_policy(source: str) -> bool:
    """As opposed to a session."""
    path = Path(source)
    if path.is_file():
        return not is_sqlite(path)
    return source in named_policies() or source.startswith("py:")


def remaking_command(context: typer.Context, *beginning: str) -> str:
    """The options that differ from their defaults. Folders are left out: they name the user."""
    words = ["rirl", *beginning]
    for option in context.command.params:
        value = context.params[str(option.name)]
        if option.name in NOT_IN_CARD or value == option.default:
            continue
        for each in value if isinstance(value, list | tuple) else [value]:
            words += [option.opts[0]] if each is True else [option.opts[0], Path(str(each)).name]
    return shlex.join(words)


def demonstrations(
    worker: Worker, source: str, game: str, games: int, seed: int
) -> tuple[Demonstration, ...]:
    if not names_a_policy(source):
        return tuple(demonstrations_in(find_session(source)))
    player = player_named(source, game)
    typer.echo(f"{source} is playing {games} games", err=True)
    job = PlayJob(player, tuple(starts(Purpose.DEMONSTRATION, seed, games)))
    played = worker.finish(worker.submit(job))
    assert isinstance(played, Played)
    return tuple(game.shown for game in played.games)


def follow(worker: Worker, ticket: Ticket) -> Trained:
    printed = 0
    with progress_bar() as bar:
        task = bar.add_task("starting", total=None)

        def show() -> None:
            nonlocal printed
            if news := ticket.progress:
                bar.update(task, description=news.stage, completed=news.done, total=news.length)
                for done, score in news.curve[printed:]:
                    bar.console.print(
                        f"{done:>10,}: validation score {score:,.1f}", highlight=False
                    )
                printed = len(news.curve)

        try:
            trained = worker.finish(ticket, show)
        except KeyboardInterrupt:
            worker.cancel(ticket)
            with suppress(RirlError):
                worker.finish(ticket)
            typer.echo("Stopped. The same command goes on from here.", err=True)
            raise
    assert isinstance(trained, Trained)
    return trained


def report(trained: Trained, out: Path, *, json: bool, **extra: object) -> None:
    card, budget = trained.card, trained.card.budget
    if trained.diverged:
        typer.echo("Training diverged, and stopped. The best policy before that is kept.", err=True)
    if json:
        print_json(facts_of(trained, out) | extra)
    else:
        spent = f"{budget.updates:,} updates in {budget.seconds:,.0f} s on {budget.device}"
        typer.echo(f"Wrote {out}: {card.score}; {spent}")


def facts_of(trained: Trained, out: Path) -> dict[str, object]:
    card = trained.card
    about = {"out": str(out), "batch_size": card.recipe.batch_size, "diverged": trained.diverged}
    return about | asdict(card.budget) | {"curve": card.curve, "score": card.score}
