"""Has a worker carry out a repair for the command line."""

from contextlib import closing
from pathlib import Path
from typing import Any

import typer

from rirl.agents.atari.games import frame_rate
from rirl.agents.policies import repairs
from rirl.agents.remote.casting import NoGameError, attack_named, player_named
from rirl.agents.remote.client import Worker
from rirl.agents.remote.messages import CorrectJob, Tapes, Trained, TrainJob
from rirl.agents.remote.pool import LocalPool
from rirl.agents.specs.errors import InputError
from rirl.agents.specs.players import PolicySpec
from rirl.agents.specs.policies import Demonstration, TrainConfig
from rirl.agents.specs.ranges import validated
from rirl.agents.system.files import check_writable
from rirl.agents.system.plugins import plugins_among
from rirl.app.batch.orders import names_a_policy, remaking_command
from rirl.app.batch.train import follow, report, store
from rirl.app.commands.output import print_json
from rirl.human.sessions.demonstrations import demonstrations_in
from rirl.human.store.folder import find_session
from rirl.human.words import counted


def carry_out(policy: str, out: Path, context: typer.Context) -> None:
    try:
        options, player = context.params, player_named(policy)
    except NoGameError:
        raise repairs.unrepairable(policy) from None
    sources = options["corrections"] or ()
    updates = repairs.UPDATES if options["updates"] is None else options["updates"]
    hardening = repairs.HARDENING if options["hardening"] is None else options["hardening"]
    fields = {name: options[name] for name in ("device", "float32", "threads")} | {
        "recipe": repairs.repair_recipe(player, updates, options["seed"]),
        "length": updates,
        "evaluation_games": options["episodes"],
        "command": remaking_command(context, "repair", Path(policy).name),
    }
    validated(TrainConfig, **fields)
    check_writable(out)
    with closing(Worker(plugins_among([*sources, options["attack"]]))) as worker:
        made = [x for source in sources for x in corrections(worker, player, source, options)]
        effort = repairs.effort_minutes(made)
        order = validated(
            TrainConfig, **fields, repair=repairs.repair_config(player, made, hardening)
        )
        typer.echo(f"Repairing with {counted(len(made), 'takeover')}, {effort:.1f} min", err=True)
        trained = follow(worker, TrainJob(order), Trained)
        card, adopted = trained.card, repairs.holds_up(trained.card) or options["keep_worse"]
        facts = {"adopted": adopted, "takeover_minutes": effort, "repair": card.repair}
        if adopted:
            store(worker, order, trained, out)
    typer.echo(f"{repairs.verdict(card)}.", err=True)
    if adopted:
        report(trained, out, json=options["json"], **facts)
        return
    typer.echo("It is not adopted. The same command with --keep-worse writes it.", err=True)
    if options["json"]:
        print_json({"out": None, "score": card.score, **facts})
    raise typer.Exit(1)


def corrections(
    worker: Worker, player: PolicySpec, source: str, options: dict[str, Any]
) -> tuple[Demonstration, ...]:
    if not names_a_policy(source):
        if found := demonstrations_in(find_session(source)):
            return tuple(found)
        raise InputError(f"{source} holds no takeovers; in `rirl watch`, press F and then Enter")
    corrector, strength = player_named(source, player.game), options["strength"]
    with closing(LocalPool(1)) as pool:
        attack = repairs.CORRECTOR_ATTACK
        if options["attack"] or strength is not None:
            attack = attack_named(options["attack"], strength, pool, player.game)
    typer.echo(f"{source} is the simulated corrector, under {attack}", err=True)
    frames = round(options["minutes"] * 60 * frame_rate(player.game))
    job = CorrectJob(player, attack, corrector, options["seed"], frames, options["device"])
    return follow(worker, job, Tapes).games
