"""Counts pairs over a corpus. Its size follows the number of distinct pairs, and not the corpus's."""

from collections import Counter, defaultdict
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from functools import cached_property, lru_cache
from typing import NamedTuple

from whiteout.corpora import Block, Broken, Record
from whiteout.corpora.records import place_of
from whiteout.finding.folding import folded
from whiteout.finding.names import Names, as_said
from whiteout.finding.pairing import pairs_in, passages_of
from whiteout.finding.readings import identity, readings
from whiteout.kinds import Hints
from whiteout.kinds.text import CACHE_SIZE, fold
from whiteout.requests import Subject
from whiteout.requests.request import comparable

PLACES_KEPT = 3
_CREDIBLE = 0.5
_HOLDERS_KEPT = 12


class Sighting(NamedTuple):
    person: str
    kind: str
    identity: str
    addresses: frozenset[str]


@dataclass
class Evidence:
    name: str
    value: str = field(repr=False)
    count: int = 0
    score: float = 0.0
    places: list[str] = field(default_factory=list, repr=False)
    is_ambiguous: bool = True  # only ever seen as a date that can be read in two ways

    def add(self, other: "Evidence") -> None:
        self.value = max(self.value, other.value, key=len)
        self.count += other.count
        self.score = max(self.score, other.score)
        self.places = list(dict.fromkeys(self.places + other.places))[:PLACES_KEPT]
        self.is_ambiguous &= other.is_ambiguous


@dataclass
class Tally:
    records: int = 0
    pairs: dict[Sighting, Evidence] = field(default_factory=dict, repr=False)
    # For each kind and value, how often it went to whom, on the sheet or not.
    holders: dict[tuple[str, str], Counter[str]] = field(default_factory=lambda: defaultdict(Counter), repr=False)
    incomplete: Counter[str] = field(default_factory=Counter)  # by kind

    def count(self, sighting: Sighting, evidence: Evidence) -> None:
        self.pairs.setdefault(sighting, Evidence(evidence.name, evidence.value)).add(evidence)

    def merge(self, other: "Tally") -> None:
        self.records += other.records
        self.incomplete += other.incomplete
        for sighting, evidence in other.pairs.items():
            self.count(sighting, evidence)
            self.holders.setdefault((sighting.kind, sighting.identity), Counter())
        for value, counts in other.holders.items():
            if (known := self.holders.get(value)) is not None:
                known.update({who: n for who, n in counts.items() if who in known or len(known) < _HOLDERS_KEPT})


@dataclass
class Counting:
    """The work of one process. With no subjects, everyone counts."""

    subjects: Sequence[Subject] | None
    hints: Hints

    @cached_property
    def _names(self) -> Names | None:
        return None if self.subjects is None else Names(self.subjects)

    @cached_property
    def _hints(self) -> dict[str, Hints]:
        people = (subject.person for subject in self.subjects or ())
        region, order = self.hints.region, self.hints.date_order
        return {comparable(each.name): Hints(each.region or each.country or region, order) for each in people}

    def __call__(self, blocks: list[Block], on_broken: Callable[[Broken], None]) -> Tally:
        tally = Tally()
        for block in blocks:
            for record in block.records(on_broken):
                tally.records += 1
                self._count(record, tally)
        return tally

    def _count(self, record: Record, tally: Tally) -> None:
        text, number, counted_to = record.whole, record.number, 0
        seen = set()
        for offset, passage in passages_of(text, self._names):
            for spot, name, score, addresses in pairs_in(passage):
                if name is None:
                    continue
                if record.is_running_text:
                    number += text.count("\n", counted_to, offset + spot.start)
                    counted_to = offset + spot.start
                person = _key(name, self.subjects is not None)
                is_wanted = self.subjects is None or person in self._hints
                values = readings(spot.kind, passage.written(spot), self._hints.get(person, self.hints))
                if is_wanted and not values and score >= _CREDIBLE:
                    tally.incomplete[spot.kind] += 1
                for value in values:
                    sighting = Sighting(person, spot.kind, identity(spot.kind, value), addresses)
                    is_new = (fact := (*sighting[:3], number)) not in seen
                    seen.add(fact)
                    if score >= _CREDIBLE:
                        tally.holders[spot.kind, sighting.identity][person] += 1
                    if is_wanted:
                        places = [place_of(record.file, number)]
                        tally.count(sighting, Evidence(name, value, int(is_new), score, places, len(values) > 1))


@lru_cache(CACHE_SIZE)
def _key(name: str, is_as_on_the_sheet: bool) -> str:
    """Without a sheet to go by, "Zoë B. Example" and "Zoe Example" are taken for one person."""
    if is_as_on_the_sheet:
        return comparable(name)
    return " ".join(word for word in fold(as_said(name)).split() if len(folded(word).strip()) > 1)
