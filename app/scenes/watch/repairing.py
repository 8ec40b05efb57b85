"""Repairs a policy in the worker, while the window stays live."""

from collections.abc import Callable, Sequence

from rirl.agents.atari.games import frame_rate
from rirl.agents.policies import repairs
from rirl.agents.remote.casting import player_in
from rirl.agents.remote.messages import Trained
from rirl.agents.specs.players import PolicySpec
from rirl.agents.specs.policies import Demonstration, TrainConfig
from rirl.app.scenes.train import TrainScene, training_threads
from rirl.app.ui import theme
from rirl.app.ui.scene import Command
from rirl.app.ui.window import Window
from rirl.human.words import counted, minutes


class RepairScene(TrainScene):
    title = "Repair"
    help = (
        "The worker trains the agent further, on its demonstrations and your takeovers, with "
        "perturbed screens. You can leave this screen meanwhile. The old policy stays as it is. "
        "The new one is saved beside it, unless its clean score has fallen by more than 5%, "
        "and by more than chance explains."
    )

    def __init__(
        self,
        window: Window,
        player: PolicySpec,
        corrections: Sequence[Demonstration],
        hardening: float,
        compare: Callable[[PolicySpec], None],
    ) -> None:
        config = TrainConfig(
            recipe=repairs.repair_recipe(player, repairs.UPDATES, seed=0),
            length=repairs.UPDATES,
            repair=repairs.repair_config(player, corrections, hardening),
            threads=training_threads(),
            evaluation_games=repairs.SCORING_GAMES,
            command="repaired in the window",
        )
        played = minutes(sum(shown.frames for shown in corrections), frame_rate(player.game))
        effort = f"{counted(len(corrections), 'takeover')}, {played}"
        super().__init__(window, config, f"{player.name}  ·  {effort}", "repaired")
        self._compare = compare

    def result_commands(self, trained: Trained) -> list[Command]:
        def compare() -> None:
            self._compare(player_in(trained.file, self.saved_as or "repaired"))

        keep = [] if self.saved_as else [Command(("k", "pad x"), "Keep it", self.save)]
        return [Command(("enter", "pad a"), "Old beside new", compare), *keep]

    def finish(self, trained: Trained) -> None:
        if repairs.holds_up(trained.card):
            self.save()
        else:
            self.window.say(self.outcome(trained), theme.BAD)
        if self not in self.window.scenes:
            self.window.chores["training"] = self  # R opens the result

    def outcome(self, trained: Trained) -> str:
        ending = f"Saved as {self.saved_as}" if self.saved_as else "It is not adopted"
        return f"{repairs.verdict(trained.card)}. {ending}."
