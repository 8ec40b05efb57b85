"""The home screen, and the ways from it into teaching, playing and watching."""

from collections.abc import Iterator
from dataclasses import replace
from functools import partial
from pathlib import Path

from rirl.agents.atari.games import known_games, title
from rirl.agents.specs.policy_files import listed_cards
from rirl.app.scenes.guide import Guide
from rirl.app.scenes.lobby import choose_world
from rirl.app.scenes.menu import Item, Menu
from rirl.app.scenes.play import PlayScene
from rirl.app.scenes.replay import PolicyShow
from rirl.app.scenes.sessions import resume, session_item, sessions_menu
from rirl.app.ui.window import Window
from rirl.human.recording import Recording
from rirl.human.sessions import describe, session_paths
from rirl.human.settings import Settings

FAVOURITES = ("pong", "breakout", "seaquest", "beam_rider", "freeway", "ms_pacman")
METHODS = {
    "dqn": "Trained on the game's reward, by dueling double DQN.",
    "iq": "Learned from demonstrations alone, by inverse soft-Q learning.",
    "iq-online": "Learned from demonstrations and its own play, by inverse soft-Q learning.",
    "bc": "Cloned from demonstrations.",
}


def home(window: Window) -> Menu:
    return Menu(window, "rirl", "Teach an Atari agent what you value", partial(home_items, window))


def home_items(window: Window) -> list[Item]:
    items = [
        Item(
            "Teach an agent",
            "Judge its plans, and correct its mistakes",
            partial(choose_world, window, Settings()),
            "The agent plans for a task. You accept the plan or show a better one, and it works "
            "out what you value.",
        ),
        Item(
            "Watch a simulated teacher",
            "The same lesson, hands off: good for a lecture",
            partial(choose_world, window, Settings(simulated=True)),
            "A simulated teacher plays a role, flags mistakes and demonstrates, while the "
            "agent's belief closes in on the role's true weights.",
            "garden",
        ),
        Item(
            "Record demonstrations",
            "Play any Atari game, and train an agent on your play",
            lambda: window.open(
                Menu(window, "Play", "Choose a game", partial(game_items, window), searchable=True)
            ),
            "Play at full speed or slowly, rewind your mistakes and keep the good games. "
            "One key then trains an inverse-Q agent on them.",
            "seaquest",
        ),
        Item(
            "Watch a trained agent",
            "The bundled agents, and your own",
            lambda: window.open(Menu(window, "Agents", "", partial(policy_items, window))),
            "Agents trained on the game's reward, and agents that learned from their play.",
            "pong",
        ),
        Item(
            "Sessions",
            "Go on with one, replay it or export it",
            lambda: window.open(sessions_menu(window)),
            "Every session is saved as it happens, and can be resumed where it stopped.",
        ),
        Item("How teaching works", "Four short pages", lambda: window.open(Guide(window))),
    ]
    for last in map(describe, session_paths()[:1]):
        if last.unfinished:
            go_on = partial(resume, window, Path(last.path))
            name = f"Continue {title(last.world)}"
            items.insert(0, replace(session_item(window, last), name=name, run=go_on, commands=()))
    return items


def game_items(window: Window) -> list[Item]:
    def begin(game: str) -> None:
        window.replace(PlayScene(window, Recording.begin(game)))

    games = sorted(known_games(), key=lambda game: (game not in FAVOURITES, game))
    return [
        Item(title(game), f"rirl play {game}", partial(begin, game), "", game) for game in games
    ]


def policy_items(window: Window) -> Iterator[Item]:
    def watch(name: str) -> None:
        window.open(PolicyShow(window, name))

    for name, card in listed_cards():
        if card is None:
            yield Item(name, "damaged", partial(watch, name), game="")
            continue
        about = f"{METHODS[card.recipe.method]} It scores {card.score}."
        yield Item(
            name, f"{title(card.game)}  ·  {card.score}", partial(watch, name), about, card.game
        )
