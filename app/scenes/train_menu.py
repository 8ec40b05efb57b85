"""What T offers: an agent trained on the reward that a person's games or lesson imply."""

from collections.abc import Callable, Iterator, Sequence
from functools import partial

from msgspec.structs import replace

from rirl.agents.atari.games import frame_rate, known_games, title
from rirl.agents.catalog import family_of
from rirl.agents.play.objectives import check_trainable, objective_of, with_task
from rirl.agents.play.rewards import Reward
from rirl.agents.policies.demonstrations import check_demonstrations, shortage
from rirl.agents.policies.practice import MINUTES, TIMED_CHOICES, TIMED_SCORING_GAMES, timed_config
from rirl.agents.specs.errors import InputError, RirlError
from rirl.agents.specs.objectives import Objective
from rirl.agents.specs.policies import Demonstration, TrainConfig, recipe_for
from rirl.agents.specs.worlds import Errand
from rirl.app.scenes.menu import Item, Menu
from rirl.app.scenes.reward.inquiry import Inquiry
from rirl.app.scenes.reward.view import draw_waiting
from rirl.app.scenes.train import TrainScene, open_training, training_threads
from rirl.app.ui.canvas import Canvas
from rirl.app.ui.layout import Box
from rirl.app.ui.scene import Command, Scene
from rirl.app.ui.window import Window
from rirl.human.sessions.demonstrations import recorded_games
from rirl.human.teach.rewards import learned_in
from rirl.human.teach.state import TeachState
from rirl.human.words import counted, minutes

UPDATES = 10_000
VALIDATE_EVERY = 1_000
DURATIONS = (MINUTES, 15, 30, 60, 2, 5)
COMMAND = "trained in the window"


def train_command(window: Window, game: str, before: Callable[[], None] = lambda: None) -> Command:
    def begin() -> None:
        before()
        open_training(window, lambda: recordings_menu(window, game))

    return Command(("t", "pad y"), "Train on my games", begin, expert=True)


def lesson_commands(window: Window, lesson: TeachState) -> list[Command]:
    """None in a world that has no pixels, or whose features need a user's own code."""
    world = lesson.setup.world
    if world.plugin or not family_of(world).emulated:
        return []
    begin = partial(open_training, window, lambda: lesson_menu(window, lesson))
    return [Command(("t",), "Train", begin, expert=True)]


class TrainMenu(Menu):
    def __init__(
        self,
        window: Window,
        subtitle: str,
        items: Callable[[int], Iterator[Item]],
        title: str = "Train",
    ) -> None:
        """`items` are for a run of so many minutes."""
        self._turns = 0
        longer = Command(("tab", "pad x"), "Another length", self._turn)

        def listed() -> Iterator[Item]:
            return items(DURATIONS[self._turns % len(DURATIONS)])

        super().__init__(window, title, subtitle, listed, shortcuts=[longer])

    def _turn(self) -> None:
        self._turns += 1
        self.uncover()


def effort(games: Sequence[Demonstration]) -> str:
    played = minutes(sum(one.frames for one in games), frame_rate(games[0].tape.cartridge.game))
    return f"{counted(len(games), 'game')} of yours, {played}"


def recordings_menu(window: Window, game: str) -> Menu:
    if not (games := tuple(recorded_games(game))):
        raise InputError(f"there is no kept game of {title(game)} to train on")
    warning = shortage(games, game)

    def items(length: int) -> Iterator[Item]:
        if known_games()[game].restores:
            yield Item(
                "Practise what I am after",
                f"DQN on the reward that your play implies  ·  {length} minutes",
                lambda: window.replace(AwaitReward(window, games, length)),
                "rirl works out what you were after, as W does. An agent then practises for that "
                f"reward for {length} minutes, starting from your play and your positions.",
                game,
                verb="Train",
            )
        yield Item(
            "Imitate my moves",
            f"Inverse Q  ·  {'far too little play' if warning else f'{UPDATES:,} updates'}",
            lambda: window.replace(imitate(window, games)),
            warning or "Inverse soft-Q learning copies your moves. It never plays as it learns.",
            game,
            verb="Train anyway" if warning else "Train",
        )

    return TrainMenu(window, f"{title(game)}  ·  {effort(games)}", items)


def lesson_menu(window: Window, lesson: TeachState) -> Menu:
    world, taught = lesson.setup.world, objective_of(learned_in(lesson))
    source = f"taught in {counted(len(lesson.rounds), 'task')}"

    def begin(errand: Errand | None, length: int) -> None:
        weights = zip(world.features, errand.reward, strict=True) if errand else ()
        objective = with_task(taught, world.key, {x.key: weight for x, weight in weights if weight})
        window.replace(practise(window, world.key, objective, length, (), source))

    def items(length: int) -> Iterator[Item]:
        for errand in (None, *world.errands):
            yield Item(
                errand.brief if errand else "What I taught, alone",
                f"DQN on the taught reward{' plus this task' * bool(errand)}  ·  {length} minutes",
                partial(begin, errand, length),
                f"An agent that sees only the screen practises for {length} minutes. The game's "
                "score plays no part, unless these rewards hold it.",
                world.key,
                verb="Train",
            )

    return TrainMenu(window, f"{world.title}  ·  {source}", items)


def practise(
    window: Window,
    game: str,
    objective: Objective,
    length: float,
    games: Sequence[Demonstration],
    source: str,
) -> TrainScene:
    check_trainable(objective, game)
    config = timed_config(game, objective, length, games)
    config = replace(config, threads=training_threads(), command=COMMAND)
    return TrainScene(window, config, f"DQN  ·  {source}", "mine" if games else "taught")


def imitate(window: Window, games: tuple[Demonstration, ...]) -> TrainScene:
    game = games[0].tape.cartridge.game
    check_demonstrations(games, game, "iq")
    choices = TIMED_CHOICES | {"validate_every": VALIDATE_EVERY}
    config = TrainConfig(
        recipe=recipe_for("iq", game, UPDATES, vanilla=False, **choices),
        length=UPDATES,
        demonstrations=games,
        threads=training_threads(),
        evaluation_games=TIMED_SCORING_GAMES,
        command=COMMAND,
    )
    return TrainScene(window, config, f"inverse Q  ·  {effort(games)}", "mine")


class AwaitReward(Scene):
    """Waits for the reward that some games imply, and then trains on it."""

    title = "Train"
    help = "Training begins as soon as rirl has worked out what you were after in your games."

    def __init__(self, window: Window, games: tuple[Demonstration, ...], length: float) -> None:
        self._window, self._inquiry, self._length = window, Inquiry(window.worker, games), length

    def commands(self) -> list[Command]:
        return [Command(("escape", "pad b"), "Back", self._window.back)]

    def update(self) -> None:
        try:
            self._inquiry.update()
            if reward := self._inquiry.reward:
                self._train_on(reward)
        except RirlError:
            self._window.back()
            raise

    def close(self) -> None:
        self._inquiry.close()

    def draw(self, canvas: Canvas, area: Box) -> None:
        draw_waiting(canvas, area, self._inquiry.ticket)

    def _train_on(self, reward: Reward) -> None:
        reward.check_playable()
        window, game, games = self._window, self._inquiry.game, self._inquiry.games
        objective = objective_of(reward)
        window.replace(practise(window, game, objective, self._length, games, effort(games)))
