"""What a person has said of the features of a game. It is kept for the next time."""

from collections.abc import Iterable
from pathlib import Path
from typing import Literal

import msgspec
from msgspec import Struct
from msgspec.structs import replace

from rirl.agents.specs.errors import InputError
from rirl.agents.specs.worlds import Feature
from rirl.agents.system.decoding import decode_json
from rirl.agents.system.files import data_folder, read_text, whole

MAX_BYTES = 2**20


class Opinion(Struct, frozen=True, omit_defaults=True):
    """What a person has said of one feature of a game."""

    name: str = ""
    stance: Literal["", "like", "dislike", "drop"] = ""


Opinions = dict[str, Opinion]
"""By the feature's key."""


def opinions_path(game: str) -> Path:
    return data_folder("features") / f"{game}.json"


def read_opinions(game: str) -> Opinions:
    if not (path := opinions_path(game)).exists():
        return {}
    try:
        return decode_json(read_text(path, MAX_BYTES), Opinions)
    except msgspec.DecodeError as error:
        raise InputError(f"{path} is damaged; mend it, or remove it: {error}") from error


def save_opinions(game: str, opinions: Opinions) -> None:
    said = {key: opinion for key, opinion in opinions.items() if opinion != Opinion()}
    with whole(opinions_path(game), replace=True) as draft:
        draft.write_bytes(msgspec.json.format(msgspec.json.encode(said)))


def as_told(features: Iterable[Feature], opinions: Opinions) -> list[Feature]:
    """Under the person's names, and without those that they dropped."""
    return [
        replace(feature, name=opinion.name or feature.name)
        for feature in features
        if (opinion := opinions.get(feature.key, Opinion())).stance != "drop"
    ]
