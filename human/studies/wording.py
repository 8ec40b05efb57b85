"""Tells mended wording from a question that has moved, or that asks something else."""

import re
import unicodedata
from collections.abc import Sequence
from difflib import SequenceMatcher, get_close_matches


def folded(text: str) -> str:
    """Text as people mean it: case and the width of spaces do not count."""
    return " ".join(unicodedata.normalize("NFKC", text).casefold().split())


def is_typo(one: str, other: str) -> bool:
    """Whether they have the same numbers, and one letter is added, dropped, changed or moved."""
    if re.findall(r"-?\d+", one) != re.findall(r"-?\d+", other):
        return False
    one, other = (re.sub(r"\W", "", folded(text)) or text for text in (one, other))
    shared = sum(run.size for run in SequenceMatcher(None, one, other).get_matching_blocks())
    return max(len(one), len(other)) - shared <= 1


def same_question(one: Sequence[str], other: Sequence[str]) -> bool:
    """Each is a question's text, labels and choices."""
    return len(one) == len(other) and all(map(is_typo, one, other))


def moved_text(then: dict[str, str], now: dict[str, str]) -> str:
    """The first place whose text, even if mended, used to stand elsewhere. Empty if none."""
    changed = {key: (then[key], now[key]) for key in then if now.get(key, then[key]) != then[key]}
    olds, news = {old for old, _ in changed.values()}, {new for _, new in changed.values()}
    for key, (old, new) in changed.items():
        nearest = get_close_matches(new, olds - {""}, n=1, cutoff=0.8)
        if nearest not in ([], [old]) and (old in news or not is_typo(old, new)):
            return key
    return ""
