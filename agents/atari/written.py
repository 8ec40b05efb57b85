"""The games that have hand-written features. A new one is a file, and a line here."""

from rirl.agents.atari.freeway import FREEWAY
from rirl.agents.atari.ms_pacman import MS_PACMAN
from rirl.agents.atari.seaquest import SEAQUEST

WRITTEN = {rules.world.key: rules for rules in (FREEWAY, SEAQUEST, MS_PACMAN)}
