"""`rirl`, `rirl teach` and `rirl simulate`."""

from typing import Annotated

import typer

from rirl.app.commands.output import Json
from rirl.app.commands.pools import Cluster, RunsOption, WorkerLink, Workers

WorldName = Annotated[
    str,
    typer.Argument(
        metavar="WORLD",
        help="freeway, seaquest, ms_pacman, grid, garden, search, or a map file.",
    ),
]
Tasks = Annotated[int | None, typer.Option(help="How many, up to 10,000. [default: 20]")]
TaskSeedOption = Annotated[
    int | None, typer.Option(help="Decides the tasks. Drawn at random if not given.")
]
LearnerName = Annotated[
    str | None,
    typer.Option(help="default, ellipsoid (Algorithm 1), trajectories (Algorithm 2) or none."),
]
Epsilon = Annotated[float | None, typer.Option(help="The loss beyond which a plan is a mistake.")]
Noise = Annotated[float, typer.Option(help="How often a simulated teacher errs, up to 0.5.")]
Ask = Annotated[bool, typer.Option("--ask", help="Let the agent choose what each task pays.")]
BatchOption = Annotated[
    int | None, typer.Option(help="Algorithm 2's corrections a cut. [default: 3]")
]
StartFrom = Annotated[
    str | None, typer.Option(metavar="REWARD", help="A reward file or a session to build on.")
]


def home(
    context: typer.Context,
    version: Annotated[bool, typer.Option("--version", help="Print the version.")] = False,
    worker: WorkerLink = None,
) -> None:
    if version:
        from importlib import metadata

        typer.echo(f"rirl {metadata.version('rirl')}")
        raise typer.Exit
    if context.invoked_subcommand is None:
        from rirl.app.commands.windows import run_window

        run_window()


def teach(
    world: WorldName = "freeway",
    tasks: Tasks = None,
    role: Annotated[
        str | None, typer.Option(help="A role, or yourself. Asked if not given.")
    ] = None,
    seed: TaskSeedOption = None,
    learner: LearnerName = None,
    epsilon: Epsilon = None,
    simulated: Annotated[
        bool, typer.Option("--simulated", help="Let a simulated teacher drive.")
    ] = False,
    noise: Noise = 0.0,
    ask: Ask = False,
    batch: BatchOption = None,
    start_from: StartFrom = None,
    resume: Annotated[
        str | None, typer.Option(metavar="SESSION", help="Go on with a session, or `last`.")
    ] = None,
    worker: WorkerLink = None,
) -> None:
    """Teach an agent in the window."""
    from rirl.app.commands.windows import run_window
    from rirl.app.scenes import lobby, sessions
    from rirl.human.store.folder import find_session
    from rirl.human.teach.settings import TeachSettings

    if resume is not None:
        path = find_session(resume)
        run_window(lambda window: sessions.resume(window, path))
        return
    settings = TeachSettings(
        world=world,
        tasks=tasks,
        seed=seed,
        learner=learner,
        epsilon=epsilon,
        role=None if role == "yourself" else role,
        simulated=simulated,
        noise=noise,
        asks=ask,
        batch=batch,
        start_from=start_from,
    )
    settings.setup()  # bad settings are named before any window opens
    run_window(lambda window: lobby.teach(window, settings, ask_role=role is None))


def simulate(
    world: WorldName,
    tasks: Tasks = None,
    seed: Annotated[int, typer.Option(help="Decides the tasks and the hidden weights.")] = 0,
    learner: LearnerName = None,
    noise: Noise = 0.0,
    ask: Ask = False,
    batch: BatchOption = None,
    start_from: StartFrom = None,
    role: Annotated[str | None, typer.Option(help="A role, in place of random weights.")] = None,
    epsilon: Epsilon = None,
    runs: RunsOption = 1,
    workers: Workers = None,
    cluster: Cluster = None,
    json: Json = False,
) -> None:
    """Let a simulated person teach, with no window. It is logged. WORLD may also be bandit."""
    from rirl.app.batch.simulate import simulate_one, simulate_several
    from rirl.human.teach.settings import TeachSettings

    settings = TeachSettings(
        world=world,
        tasks=tasks,
        seed=seed,
        learner=learner,
        epsilon=epsilon,
        role=role,
        simulated=True,
        noise=noise,
        asks=ask,
        batch=batch,
        start_from=start_from,
    )
    if runs == 1 and cluster is None:
        simulate_one(settings, workers, json=json)
    else:
        simulate_several(settings, runs, workers, cluster, json=json)
