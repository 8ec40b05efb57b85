"""What the stages of the teaching screen share: the session, its tapes and the worker's plans."""

from collections.abc import Sequence

from rirl.agents.atari.deck import Deck
from rirl.agents.atari.emulator import shared_emulator
from rirl.agents.remote.client import Ticket
from rirl.agents.remote.messages import PlanJob, Planned
from rirl.agents.specs.worlds import Offer, Plan, Search, Vector
from rirl.app.scenes.teach.belief import BeliefPanel
from rirl.app.ui import theme, timeline, widgets
from rirl.app.ui.canvas import Canvas
from rirl.app.ui.layout import Box
from rirl.app.ui.playback import Playback
from rirl.app.ui.window import Window
from rirl.human.teaching import Teaching

SIDE_WIDTH = 436
BRIEF_HEIGHT = 72


class Desk:
    def __init__(self, window: Window, teaching: Teaching) -> None:
        self.window, self.teaching, self.lesson = window, teaching, teaching.lesson
        self.features = self.lesson.setup.world.features
        self.belief = BeliefPanel(self.lesson)
        self.deck: Deck | None = None
        """The one used last. Its snapshots spare the next a replay from the ROM load."""
        self._tickets: dict[PlanJob, Ticket] = {}

    def job(
        self, number: int, weights: Vector | None = None, search: Search | None = None
    ) -> PlanJob:
        setup, weights = self.lesson.setup, weights or self.lesson.belief.centre
        return PlanJob(setup.world.key, setup.seed, number, weights, search or Search())

    def order(self, jobs: Sequence[PlanJob]) -> None:
        """Have the worker do these jobs, in this order, and no others."""
        worker = self.window.worker
        for job in self._tickets.keys() - set(jobs):
            worker.cancel(self._tickets[job])
        self._tickets = {job: self._tickets.get(job) or worker.submit(job) for job in jobs}

    def offer(self, job: PlanJob) -> Offer | None:
        ticket = self._tickets.get(job)
        return ticket.result.offer if ticket and isinstance(ticket.result, Planned) else None

    @property
    def failure(self) -> str | None:
        return next((ticket.failure for ticket in self._tickets.values() if ticket.failure), None)

    def load(self, plan: Plan) -> Deck:
        assert plan.tape is not None
        emulator = shared_emulator(plan.tape.cartridge)
        if self.deck and self.deck.emulator is emulator:
            return self.deck.branch(plan.tape)
        return Deck.holding(plan.tape, emulator)

    def playback(self, plans: Sequence[Plan], first_frame: int) -> Playback:
        decks = [self.load(plan) for plan in plans]
        self.deck = decks[0]
        return Playback(self.window, decks, first_frame)

    def draw_brief(self, canvas: Canvas, box: Box, offer: Offer | None) -> None:
        setup = self.lesson.setup
        role = f"{setup.role.name}: {setup.role.brief}" if setup.role else "Be yourself."
        whose = "Your role" if setup.teacher == "person" else "The simulated teacher's role"
        canvas.panel(box)
        left, right = box.inset(theme.PADDING, 10).columns(2)
        widgets.labelled(canvas, left, "This task", offer.brief if offer else "…")
        widgets.labelled(canvas, right, whose, role)


def single_layout(area: Box) -> tuple[Box, Box, Box, Box]:
    """The brief, the picture, the timeline and the side panel."""
    main, side = area.cut_right(SIDE_WIDTH, gap=20)
    brief, rest = main.cut_top(BRIEF_HEIGHT)
    return brief, *rest.cut_bottom(timeline.HEIGHT), side
