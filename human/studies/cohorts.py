"""Sorts a study's participants by the design that they met, and names what clashes."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from pathlib import Path

from rirl.agents.specs.errors import StorageError
from rirl.human import events
from rirl.human.store.folder import owner_of
from rirl.human.store.log import LockedError, read_log
from rirl.human.studies.materials import Materials
from rirl.human.studies.wording import folded


@dataclass
class Cohort:
    """The participants who met one design."""

    members: dict[Path, events.Enrolled] = field(default_factory=dict)
    variants: list[tuple[Materials, str]] = field(default_factory=list)
    """Each wording of it, and who met that first."""

    def change_in(self, materials: Materials) -> tuple[str, str] | None:
        """What differs, and from whose."""
        changes = ((materials.change_since(earlier), who) for earlier, who in self.variants)
        return next((change for change in changes if change[0]), None)

    def add(self, path: Path, setup: events.Enrolled, materials: Materials) -> None:
        self.members[path] = setup
        if all(materials != known for known, _ in self.variants):
            self.variants.append((materials, setup.participant))


def enrolments(paths: Iterable[Path]) -> dict[Path, events.Enrolled]:
    """The participants among `paths`, earliest first. A damaged one must not hold up the others."""
    found = []
    for path in paths:
        try:
            first = next(read_log(path))
            if isinstance(setup := first.event, events.Enrolled):
                Materials.met_by(path, setup)
                found.append((first.time, path, setup))
        except LockedError:
            raise
        except StorageError:
            continue
    return {path: setup for _, path, setup in sorted(found, key=lambda row: row[:2])}


def cohorts_of(enrolled: dict[Path, events.Enrolled]) -> list[Cohort]:
    """Of one study. There are several if computers with different files were merged."""
    cohorts: list[Cohort] = []
    for path, setup in enrolled.items():
        materials = Materials.met_by(path, setup)
        if (cohort := next((x for x in cohorts if not x.change_in(materials)), None)) is None:
            cohorts.append(cohort := Cohort())
        cohort.add(path, setup, materials)
    return cohorts


def participant_of(session: Path) -> Path:
    return owner[0] if (owner := owner_of(session)) else session


def bare_id(participant: str) -> str:
    return folded(participant).replace(" ", "")


class Designs:
    """The designs that some sessions were run under, numbered from 1 within each study."""

    def __init__(self, sessions: Iterable[Path]) -> None:
        studies: dict[tuple[str, bool], dict[Path, events.Enrolled]] = defaultdict(dict)
        for path, setup in enrolments(dict.fromkeys(map(participant_of, sessions))).items():
            studies[folded(setup.study), setup.simulated][path] = setup
        self._studies = [cohorts_of(enrolled) for enrolled in studies.values()]
        self._places = {
            path: (number, len(cohorts))
            for cohorts in self._studies
            for number, cohort in enumerate(cohorts, 1)
            for path in cohort.members
        }

    def number(self, session: Path) -> int | None:
        """None outside a study."""
        return self._places.get(participant_of(session), (None, 0))[0]

    def label(self, session: Path) -> str:
        """Empty unless its study has several."""
        number, count = self._places.get(participant_of(session), (0, 0))
        return f"design {number}" * (count > 1)

    def clashes(self) -> list[str]:
        """One sentence for each."""
        return [clash for cohorts in self._studies for clash in clashes_in(cohorts)]


def clashes_in(cohorts: list[Cohort]) -> Iterator[str]:
    people = [setup for cohort in cohorts for setup in cohort.members.values()]
    study = f"In {people[0].study}"
    for number, cohort in enumerate(cohorts[1:], 2):
        changed, who = cohorts[0].change_in(cohort.variants[0][0]) or ("", "")
        names = ", ".join(setup.participant for setup in cohort.members.values())
        yield (
            f"{study}, design {number} ({names}) is not pooled with design 1: "
            f"{changed} differs from what {who} met."
        )
    slots: dict[int, list[str]] = defaultdict(list)
    spellings: dict[str, list[str]] = defaultdict(list)
    for setup in people:
        slots[setup.slot].append(setup.participant)
        spellings[bare_id(setup.participant)].append(setup.participant)
    shared = [f"{' and '.join(x)} share slot {n + 1}" for n, x in sorted(slots.items()) if x[1:]]
    if shared:
        yield f"{study}, {'; '.join(shared)}. Any conditions may be out of balance."
    for alike in (x for x in spellings.values() if x[1:]):
        yield f"{study}, {' and '.join(alike)} may be one person."
