"""The way into a teaching session: the guide, the world and the role."""

from dataclasses import replace
from functools import partial

from rirl.agents.atari.games import known_games, title
from rirl.agents.catalog import WORLDS, find_world, is_visible
from rirl.agents.specs.errors import InputError
from rirl.agents.specs.worlds import Role, World
from rirl.app.scenes.guide import Guide
from rirl.app.scenes.menu import Item, Menu
from rirl.app.scenes.teach.scene import TeachScene
from rirl.app.ui.window import Window
from rirl.human.sessions.demonstrations import personalised
from rirl.human.teach.settings import TeachSettings
from rirl.human.teach.stakes import weights_in_words
from rirl.human.teach.writer import TeachWriter


def choose_world(window: Window, settings: TeachSettings) -> None:
    def item(key: str) -> Item:
        begin = partial(teach, window, replace(settings, world=key), ask_role=True)
        try:
            world = find_world(key)
        except InputError as error:
            return Item(title(key), "Cannot be taught", begin, f"{error}.", key)
        measured = ", ".join(feature.name.lower() for feature in world.features)
        return Item(world.title, world.blurb, begin, f"The agent weighs: {measured}.", key)

    keys = [key for key, source in WORLDS.items() if is_visible(source.world)]
    keys += [game for game in known_games() if game not in WORLDS]
    window.open(Menu(window, "Choose a world", "", lambda: map(item, keys), search="always"))


def teach(window: Window, settings: TeachSettings, *, ask_role: bool) -> None:
    """Begin a session, after the guide for a newcomer and the choice of a role."""
    setup = (settings := personalised(settings)).setup()
    world = setup.world
    if not is_visible(world):
        raise InputError(f"{world.key} has nothing to look at; try `rirl simulate {world.key}`")
    if not settings.simulated and not window.preferences.guide_seen:
        window.open(
            Guide(window, partial(teach, window, settings, ask_role=ask_role), world, setup.role)
        )
    elif ask_role:
        roles = partial(role_items, window, settings)
        window.open(Menu(window, "Choose a role", world.title, roles))
    else:
        window.open(TeachScene(window, TeachWriter.begin(settings)))


def role_items(window: Window, settings: TeachSettings) -> list[Item]:
    def begin(role: str | None) -> None:
        window.replace(TeachScene(window, TeachWriter.begin(replace(settings, role=role))))

    world = settings.describe_world()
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
    words = weights_in_words(world.features, role.weights)
    return f"{words} Each task's own rewards and penalties add to these."
