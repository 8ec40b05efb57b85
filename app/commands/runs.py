"""Has a worker carry out a training run for the command line, and stores the policy."""

import shlex
from contextlib import closing, suppress
from pathlib import Path
from tempfile import TemporaryFile

import typer

from rirl.agents.atari.games import game_id
from rirl.agents.remote.client import Ticket, Worker
from rirl.agents.remote.messages import ForgetJob, Games, PlayJob, Trained, TrainJob
from rirl.agents.specs.demonstrations import check_demonstrations
from rirl.agents.specs.errors import RirlError
from rirl.agents.specs.files import refuse_existing, storing, whole
from rirl.agents.specs.policies import Demonstration, Method, Order, recipe_for
from rirl.agents.specs.policy_files import named_policies, read_card, read_policy
from rirl.agents.specs.ranges import validated
from rirl.app.commands.output import print_json, progress_bar
from rirl.app.commands.policies import check_game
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
NOT_IN_CARD = ("json", "keep_checkpoint", "device", "threads")


def carry_out(method: Method, length: int, out: Path, context: typer.Context) -> None:
    options = context.params
    game = game_id(options["game"])
    recipe = recipe_for(method, game, length, **{k: options.get(k) for k in RECIPE_OPTIONS})
    fields = {name: options[name] for name in ORDER_OPTIONS} | {
        "recipe": recipe,
        "length": length,
        "evaluation_games": options["episodes"],
        "command": remaking_command(context, game),
    }
    validated(Order, **fields)
    refuse_existing(out)
    with storing(out), TemporaryFile(dir=out.parent):
        pass  # find out now, and not after hours, whether the policy can be written
    with closing(Worker()) as worker:
        shown = [
            demonstration
            for source in options.get("demos", ())
            for demonstration in demonstrations(worker, source, game, options["games"], recipe.seed)
        ]
        if method != "dqn":
            check_demonstrations(shown, game)
        order = validated(Order, **fields, demonstrations=shown)
        trained = follow(worker, worker.submit(TrainJob(order)))
        with whole(out) as draft:
            draft.write_bytes(trained.file)
        if not options["keep_checkpoint"]:
            worker.finish(worker.submit(ForgetJob(order)))
    report(trained, out, json=options["json"])


def remaking_command(context: typer.Context, game: str) -> str:
    """The options that differ from their defaults. Folders are left out: they name the user."""
    words = ["rirl", "train", str(context.info_name), game]
    for option in context.command.params:
        value = context.params[str(option.name)]
        if option.name in ("game", *NOT_IN_CARD) or value == option.default:
            continue
        for each in value if isinstance(value, list | tuple) else [value]:
            words += [option.opts[0]] if each is True else [option.opts[0], Path(str(each)).name]
    return shlex.join(words)


def demonstrations(
    worker: Worker, source: str, game: str, games: int, seed: int
) -> tuple[Demonstration, ...]:
    path = Path(source)
    is_policy = not is_sqlite(path) if path.is_file() else source in named_policies()
    if not is_policy:
        return tuple(demonstrations_in(find_session(source)))
    file = read_policy(source)
    check_game(source, read_card(file, source).game, game)
    typer.echo(f"{source} is playing {games} games", err=True)
    played = worker.finish(worker.submit(PlayJob(file, games, seed)))
    assert isinstance(played, Games)
    return played.games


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


def report(trained: Trained, out: Path, *, json: bool) -> None:
    card, budget = trained.card, trained.card.budget
    if trained.diverged:
        typer.echo("Training diverged, and stopped. The best policy before that is kept.", err=True)
    if json:
        print_json(
            {
                "out": str(out),
                "steps": budget.steps,
                "updates": budget.updates,
                "batch_size": card.recipe.batch_size,
                "seconds": budget.seconds,
                "device": budget.device,
                "precision": budget.precision,
                "diverged": trained.diverged,
                "curve": card.curve,
                "score": card.score,
            }
        )
    else:
        spent = f"{budget.updates:,} updates in {budget.seconds:,.0f} s on {budget.device}"
        typer.echo(f"Wrote {out}: {card.score}; {spent}")
