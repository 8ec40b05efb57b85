"""One key's demonstration: an agent plays well, and then fails under a change too faint to see."""

from rirl.agents.remote.casting import attack_named, player_named
from rirl.agents.specs.attacks import NO_ATTACK
from rirl.app.scenes.watch.live import LiveWatch
from rirl.app.scenes.watch.scene import WatchScene
from rirl.app.ui import theme
from rirl.app.ui.window import Window
from rirl.human.watch.writer import WatchWriter

POLICY = "pong-iq"
ATTACK = "fgsm", 1 / 255
LEAD = 2
"""The score at which the attack begins."""


class Scenario(WatchScene):
    def __init__(self, window: Window) -> None:
        players = [player_named(POLICY)]
        super().__init__(
            window, LiveWatch(window, WatchWriter.begin(players, 1), players, NO_ATTACK)
        )
        self._waiting = True
        window.say("The same inverse-Q agent plays the green paddle twice.")

    def update(self) -> None:
        super().update()
        timeline, attacks = self.live.timeline, self.live.attacks
        self._waiting &= attacks.attack == NO_ATTACK  # a person who picks one has taken charge
        if self._waiting and timeline.decks[1].score_at(timeline.playback.frame) >= LEAD:
            attacks.choose(attack_named(*ATTACK))
            words = "On the right, each pixel is now off by one grey level. V shows what it sees."
            self._window.say(words, theme.BAD)
