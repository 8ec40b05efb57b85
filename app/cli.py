"""The `rirl` command. Each command imports what it needs when it runs, so `--help` is quick."""

import gc
import os
import sys
from io import TextIOWrapper

import typer

from rirl.agents.specs.errors import RirlError
from rirl.app.commands import (
    audit,
    doctor,
    logs,
    policies,
    recording,
    repair,
    reproduce,
    study,
    teaching,
    training,
    watch,
    worker,
)
from rirl.app.commands.repeats import StrictGroup

cli = typer.Typer(
    cls=StrictGroup,
    help="Teach an Atari agent what you value. With no command, opens the window.",
    add_completion=False,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
    context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 100},
)
cli.callback(invoke_without_command=True)(teaching.home)
for command in (
    teaching.teach,
    teaching.simulate,
    recording.play,
    recording.import_,
    policies.evaluate,
    policies.policies,
    policies.directions,
    policies.recover,
    watch.watch,
    audit.audit,
    repair.repair,
    study.study,
    logs.sessions,
    logs.verify,
    logs.export,
    logs.reanalyse,
    logs.reward,
    reproduce.reproduce,
    worker.worker,
    doctor.doctor,
):
    cli.command(command.__name__.rstrip("_"))(command)
cli.add_typer(training.train, name="train")


def main() -> None:
    gc.set_threshold(5000)  # imports make many objects and no garbage, so start-up is quicker
    os.environ.setdefault("PYGAME_HIDE_SUPPORT_PROMPT", "1")
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, TextIOWrapper):
            stream.reconfigure(encoding="utf-8", errors="replace")  # Windows' pipes have no κ
    try:
        sys.exit(cli(standalone_mode=False))
    except RirlError as error:
        cause = str(error)
    except OSError as error:  # such as a name that is too long for a file
        cause = f"{error.filename or ''}: {error.strerror or error}".removeprefix(": ")
    except typer.Abort:
        cause = "stopped; nothing was changed"
    except typer.TyperException as error:
        cause = error.format_message()
    print(f"rirl: {' '.join(cause.splitlines())}", file=sys.stderr)
    sys.exit(2)


if __name__ == "__main__":
    main()
