"""The home screen, and the ways from it into teaching."""

from dataclasses import replace
from functools import partial
from pathlib import Path

from rirl.agents.catalog import find_world
from rirl.agents.specs.errors import InputError
from rirl.agents.specs.worlds import Role, World
from rirl.app.scenes.exporting import export_session
from rirl.app.scenes.guide import Guide
from rirl.app.scenes.menu import Item, Menu
from rirl.app.scenes.teach.scene import TeachScene
from rirl.app.ui.scene import Command
from rirl.app.ui.window import Window
from rirl.human.sessions import Listing, describe, session_paths
from rirl.human.teaching import Settings, Teaching

LISTED_SESSIONS = 40


def home(window: Window) -> Menu:
    return Menu(window, "rirl", "Teach an Atari agent what you value", partial(home_items, window))


def home_items(window: Window) -> list[Item]:
    items = [
        Item(
            "Teach an agent",
            "Judge its plans in Freeway, and correct its mistakes",
            partial(teach, window, Settings(), ask_role=True),
            "The agent plans for a task. You accept the plan or show a better one, and it works "
            "out what you value. Twenty tasks take about five minutes.",
        ),
        Item(
            "Watch a simulated teacher",
            "The same lesson, hands off: good for a lecture",
            partial(teach, window, Settings(simulated=True, tasks=12), ask_role=True),
            "A simulated teacher plays a role, flags mistakes and demonstrates, while the "
            "agent's belief closes in on the role's true weights.",
        ),
        Item(
            "Sessions",
            "Go on with one, look at it again or export it",
            lambda: window.open(Menu(window, "Sessions", "", partial(session_items, window))),
            "Every session is saved as it happens, and can be resumed where it stopped.",
        ),
        Item("How teaching works", "Four short pages", lambda: window.open(Guide(window))),
    ]
    newest = [describe(path) for path in session_paths()[:1]]
    return [
        replace(session_item(window, listing), name=f"Continue {listing.world.title()}")
        for listing in newest
        if listing.unfinished
    ] + items


def teach(window: Window, settings: Settings, *, ask_role: bool) -> None:
    """Begin a session, after the guide for a newcomer and the choice of a role."""
    world = settings.setup().world
    if not world.roles:
        raise InputError(f"{world.key} has nothing to look at; try `rirl simulate {world.key}`")
    if not settings.simulated and not window.preferences.guide_seen:
        window.open(Guide(window, partial(teach, window, settings, ask_role=ask_role)))
    elif ask_role:
        window.open(
            Menu(window, "Choose a role", world.title, partial(role_items, window, settings))
        )
    else:
        window.open(TeachScene(window, Teaching.begin(settings)))


def role_items(window: Window, settings: Settings) -> list[Item]:
    def begin(role: str | None) -> None:
        window.replace(TeachScene(window, Teaching.begin(replace(settings, role=role))))

    world = find_world(settings.world).world
    items = [
        Item(
            role.name,
            role.brief.capitalize(),
            partial(begin, role.key),
            tastes(world, role),
            world.key,
        )
        for role in world.roles
    ]
    if settings.simulated:
        last = ("Stranger", "Random hidden weights.", "A teacher whose tastes are drawn at random.")
    else:
        last = ("Yourself", "No role.", "Judge as you like. The agent shows what it made of you.")
    return [*items, Item(last[0], last[1], partial(begin, None), last[2], world.key)]


def tastes(world: World, role: Role) -> str:
    """A role's weights in words, strongest first."""
    ranked = sorted(zip(role.weights, world.features, strict=True), key=lambda pair: -abs(pair[0]))
    sentences = [
        f"{'Likes' if weight > 0 else 'Dislikes'} {feature.name.lower()}"
        + (" a lot." if abs(weight) > 0.75 else " a little." if abs(weight) < 0.35 else ".")
        for weight, feature in ranked
        if weight
    ]
    return " ".join([*sentences, "Minds nothing else, beyond what each task pays."])


def session_items(window: Window) -> list[Item]:
    return [session_item(window, describe(path)) for path in session_paths()[:LISTED_SESSIONS]]


def session_item(window: Window, listing: Listing) -> Item:
    path = Path(listing.path)
    export = Command(("e", "pad y"), "Export the log", partial(export_session, window, path))
    return Item(
        f"{listing.world.title()} {listing.kind}".strip(),
        f"{listing.started[:16].replace('T', ' ')}  ·  {listing.summary}",
        partial(resume, window, path),
        listing.summary if listing.kind == "damaged" else f"Session {listing.session}",
        "" if listing.world == "bandit" else listing.world,
        (export,),
    )


def resume(window: Window, path: Path) -> None:
    teaching = Teaching.resume(path)
    if not teaching.lesson.setup.world.roles:
        teaching.log.close()
        raise InputError(f"{path.stem} has nothing to look at, but it can be exported")
    window.open(TeachScene(window, teaching))
