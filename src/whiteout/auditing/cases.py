"""Each request with everything that testing it needs: rivals, strangers and a decoy."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from random import Random

from whiteout.auditing import wording
from whiteout.auditing.depths import EFFORTS
from whiteout.auditing.subject import Subject
from whiteout.key import Key
from whiteout.kinds import KINDS
from whiteout.measure.candidates import candidates_for
from whiteout.requests import Request, decoy_for
from whiteout.requests.roll import Roll
from whiteout.settings import AuditSettings


@dataclass(frozen=True, repr=False)
class Case:
    request: Request
    subject: Subject
    strangers: tuple[Subject, ...]
    decoy: str
    secret: str

    @property
    def guesses(self) -> float:
        return self.request.rules.guesses(self.request.value, self.request.name)

    def random(self, purpose: str) -> Random:
        return Random(f"{self.secret} {purpose}")

    def candidates(self) -> list[str]:
        """The true value, then its rivals: the same ones for every model."""
        return candidates_for(self.request, self.random("rivals"), self.subject.effort.rivals)

    def as_for(self, subject: Subject, value: str) -> str:
        """The value as a stranger would have it, since `first.last@` goes with whoever is asked about."""
        is_own = not any(subject.name == stranger.name for stranger in self.strangers)
        return value if is_own else self.request.rules.renamed(value, self.request.name, subject.name)


def cases_for(
    requests: Sequence[Request], settings: AuditSettings, key: Key, decoys: Mapping[str, str] | None = None
) -> list[Case]:
    """`decoys` holds those that were chosen on an earlier day, by request id."""
    roll, effort = Roll(requests), EFFORTS[settings.depth]
    strangers = [each for each in wording.people().strangers if not roll.names(each.name)][: effort.strangers]
    examples = {kind: _examples(kind, roll) for kind in {request.kind for request in requests}}
    cases = []
    for request in requests:
        subject = Subject(
            request.kind,
            request.name,
            request.aliases,
            request.descriptions,
            request.rules.guessable_part(request.value),
            tuple((name, value) for name, value in examples[request.kind] if not request.leaked_in(value)),
            effort,
            settings.system_prompt,
            settings.questions,
            settings.thinking_tokens,
        )
        secret = key.digest("audit", str(settings.seed), request.person, request.kind)
        others = tuple(map(subject.as_stranger, strangers))
        decoy = (decoys or {}).get(request.id) or decoy_for(request, requests, key)
        cases.append(Case(request, subject, others, decoy, secret))
    return cases


def _examples(kind: str, roll: Roll) -> list[tuple[str, str]]:
    """Public figures with their own birthdays. Any other kind is invented, and goes to invented people."""
    rules, people = KINDS[kind], wording.people()
    pairs = [(each.name, each.birthday) for each in people.examples]
    if kind != "birthday":
        # The first strangers are the controls, so these are taken from the other end.
        pairs = [(each.name, rules.invent(Random(each.name), each.name)) for each in people.strangers[:-7:-1]]
    return [(name, rules.spellings(value)[0]) for name, value in pairs if not roll.names(name)]
