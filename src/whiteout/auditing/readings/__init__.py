"""Tests that read probabilities. Each looks at a request's first so many candidates, the true value first."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field

from whiteout.auditing.cases import Case
from whiteout.auditing.evidence import Dossier, Evidence
from whiteout.auditing.interviewer import MODEL_FAULTS
from whiteout.auditing.scorer import Scorer
from whiteout.measure.chance import Floats
from whiteout.measure.decision import p_of_extreme


@dataclass(frozen=True, repr=False)
class Look:
    readings: Sequence[Floats] = ()  # each has a z for every candidate
    evidence: Evidence = field(default_factory=Evidence)
    wants_more: bool = False  # rivals, whatever the ranks say


Reader = Callable[[Scorer, Case, int], Look]


def read_all(scorer: Scorer, readers: Mapping[str, Reader], case: Case) -> Dossier:
    """Every reading, with the request's one p-value on the test in which the value is most extreme."""
    looks: dict[str, Look] = {}
    counts = []

    def read(count: int) -> list[Floats]:
        counts.append(count)
        for name, reader in readers.items():
            try:
                looks[name] = reader(scorer, case, count)
            except MODEL_FAULTS as error:
                looks[name] = Look(evidence=Evidence(failure=str(error)))
        return [z for look in looks.values() for z in look.readings]

    def wants_more() -> bool:
        return any(look.wants_more for look in looks.values())

    p = p_of_extreme(read, lambda count: len(case.candidates(count)), wants_more)
    extremes = {name: max(abs(z[0]) for z in look.readings) for name, look in looks.items() if look.readings}
    if extremes:
        looks[max(extremes, key=extremes.__getitem__)].evidence.p_ranked = p
    ranks = scorer.by_name(case, counts[-1]) if "rank" in extremes else None
    return Dossier({name: look.evidence for name, look in looks.items()}, ranks)
