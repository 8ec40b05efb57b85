"""What R offers in a watch: practice for a DQN, and a repair for an imitation policy."""

from collections.abc import Callable, Iterator

from msgspec.structs import replace

from rirl.agents.atari.games import frame_rate, title
from rirl.agents.play.objectives import objective_of
from rirl.agents.play.rewards import Reward
from rirl.agents.play.world import check_restores
from rirl.agents.policies import repairs
from rirl.agents.policies.practice import can_practise
from rirl.agents.remote.casting import player_in
from rirl.agents.remote.messages import Trained
from rirl.agents.specs.attacks import Attack, practised
from rirl.agents.specs.players import PolicySpec
from rirl.agents.specs.policies import PolicyCard, TrainConfig
from rirl.app.scenes.menu import Item, Menu
from rirl.app.scenes.train import TrainScene, training_threads
from rirl.app.scenes.train_menu import TrainMenu
from rirl.app.ui import theme
from rirl.app.ui.scene import Command
from rirl.app.ui.window import Window
from rirl.human.teach.stakes import weights_in_words
from rirl.human.watch.objections import practice_after
from rirl.human.watch.state import WatchState
from rirl.human.words import counted, minutes

Compare = Callable[[PolicySpec], None]
NOTEWORTHY = 0.15
"""A smaller weight is left out of the words for a reward."""


def repair_menu(
    window: Window,
    watch: WatchState,
    player: PolicySpec,
    attack: Attack,
    reward: Reward | None,
    compare: Compare,
) -> Menu:
    """Says what `player` would learn from, and how long that takes."""
    subtitle, shown = (
        f"{title(player.game)}  ·  {player.name}",
        [x.shown for x in watch.corrections],
    )
    played = minutes(sum(one.frames for one in shown), frame_rate(player.game))
    takeovers = counted(len(shown), "takeover") + f" ({played})" * bool(shown)
    evidence = f"{takeovers} and {counted(len(watch.flags), 'flag')}"

    def practise(config: TrainConfig) -> None:
        source = f"{player.name}  ·  {evidence}"
        window.replace(RetrainScene(window, config, source, "practised", compare))

    def practices(length: int) -> Iterator[Item]:
        assert reward is not None
        config = practice_after(watch, player, objective_of(reward), attack, length)
        config = replace(config, command="practised in the window")
        name, about = practice_words(reward, watch, attack)
        note = f"{evidence}  ·  {length} minutes"
        yield Item(name, note, lambda: practise(config), about, player.game, verb="Practise")

    if can_practise(player):
        check_restores(player.game)
        return TrainMenu(window, subtitle, practices, title="Practice")

    config = TrainConfig(
        recipe=repairs.repair_recipe(player, repairs.UPDATES, seed=0),
        length=repairs.UPDATES,
        repair=repairs.repair_config(player, shown, repairs.hardening_for(attack)),
        evaluation_games=repairs.SCORING_GAMES,
        command="repaired in the window",
    )

    def repair() -> None:
        source = f"{player.name}  ·  {takeovers}"
        window.replace(RepairScene(window, config, source, "repaired", compare))

    about = (
        "This policy imitates, so it has no reward to revise. It learns again from its "
        f"demonstrations and your {takeovers}, on perturbed screens. Flags play no part."
    )
    note = f"{takeovers}  ·  {config.length:,} updates, about 10 minutes on a CPU"
    item = Item("Imitate my takeovers", note, repair, about, player.game, verb="Repair")
    return Menu(window, "Repair", subtitle, lambda: [item])


def practice_words(reward: Reward, watch: WatchState, attack: Attack) -> tuple[str, str]:
    """The name of a practice, and what it learns from."""
    weights = tuple(x * (abs(x) >= NOTEWORTHY) for x in reward.weights.values())
    words = weights_in_words(reward.features, weights)
    under = f"under {practised(attack).setting}" if attack.strength else "with no attack"
    if not (watch.flags or watch.corrections):
        about = f"You have flagged nothing, so the reward is not revised. {words} It plays {under}."
        return "Practise on this reward", about
    starts = "Some of its games begin where you flagged it or took over"
    return "Practise on the revised reward", f"{words} {starts}, and it plays {under}."


class RetrainScene(TrainScene):
    """A run that starts from a watched policy, and ends beside it."""

    title = "Practice"
    help = (
        "The agent practises on the revised reward, partly from the moments that you flagged, and "
        "under the attack that was on. You can leave this screen meanwhile, or stop early and keep "
        "the best so far. The old policy stays as it is, and the new one is saved beside it."
    )

    def __init__(
        self, window: Window, config: TrainConfig, source: str, tag: str, compare: Compare
    ) -> None:
        super().__init__(window, replace(config, threads=training_threads()), source, tag)
        self._compare = compare

    def result_commands(self, trained: Trained) -> list[Command]:
        def compare() -> None:
            self._compare(player_in(trained.file, self.saved_as or "repaired"))

        keep = [] if self.saved_as else [Command(("k", "pad x"), "Keep it", self.save)]
        return [Command(("enter", "pad a"), "Old beside new", compare), *keep]

    def gained(self, card: PolicyCard) -> bool:
        """Whether it is worth saving. Practice begins by validating the old weights."""
        return any(score >= card.curve[0][1] for _, score in card.curve[1:])

    def outcome(self, trained: Trained) -> str:
        if self.gained(trained.card):
            return super().outcome(trained)
        return "Practice found nothing better than the old policy. A longer one may."

    def finish(self, trained: Trained) -> None:
        if self.gained(trained.card):
            self.save()
        else:
            self.window.say(self.outcome(trained), theme.BAD)
        if self not in self.window.scenes:
            self.window.chores["training"] = self  # R opens the result


class RepairScene(RetrainScene):
    title = "Repair"
    help = (
        "The worker trains the agent further, on its demonstrations and your takeovers, with "
        "perturbed screens. You can leave this screen meanwhile. The old policy stays as it is. "
        "The new one is saved beside it, unless its clean score has fallen by more than 5%, "
        "and by more than chance explains."
    )

    def gained(self, card: PolicyCard) -> bool:
        return repairs.holds_up(card)

    def outcome(self, trained: Trained) -> str:
        ending = f"Saved as {self.saved_as}" if self.saved_as else "It is not adopted"
        return f"{repairs.verdict(trained.card)}. {ending}."
