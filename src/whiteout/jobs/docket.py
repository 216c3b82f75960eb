"""All that one run has to deal with: the sheet's requests, and then the ledger's earlier ones."""

from collections.abc import Collection, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import astuple, dataclass, field, replace
from pathlib import Path

from whiteout.auditing.auditor import Auditor
from whiteout.auditing.verdicts import needs_an_edit
from whiteout.errors import InputError
from whiteout.key import Key
from whiteout.launch import is_first
from whiteout.ledger import Entry, Ledger, open_ledger
from whiteout.ledger.opening import Mode
from whiteout.methods.base import Target
from whiteout.requests import Request, decoy_for
from whiteout.requests.ids import claim, fact_of, merged
from whiteout.results import PASSING, Examination, Report
from whiteout.settings import AuditSettings, ProtectSettings


@dataclass(frozen=True, repr=False)
class Docket:
    requests: list[Request]
    decoys: dict[str, str]  # by id, as are the earlier entries
    earlier: dict[str, Entry] = field(default_factory=dict)
    ledger: Ledger | None = None

    @property
    def targets(self) -> list[Target]:
        return [Target(each, self.decoys[each.id], withhold=each.answer == "withhold") for each in self.requests]

    @property
    def unhandled(self) -> list[Request]:
        return [each for each in self.requests if not (each.id in self.earlier and self.earlier[each.id].was_handled)]

    def to_edit(self, examinations: Sequence[Examination]) -> list[Target]:
        """The new requests, and the earlier ones that came back."""
        new, pairs = {each.id for each in self.unhandled}, zip(self.targets, examinations, strict=True)
        targets = [replace(target, detected=needs_an_edit(examination)) for target, examination in pairs]
        return [target for target in targets if target.detected or target.request.id in new]

    def disturbed(self, report: Report, edited: Collection[str]) -> list[Target]:
        """The earlier requests that came back with the edit for those whose ids are given."""
        failing = {row.id for row in report.requests if row.verdict not in PASSING and needs_an_edit(row.after)}
        back = failing - set(edited) if edited else set()
        return [replace(target, detected=True) for target in self.targets if target.request.id in back]

    def auditor(self, settings: AuditSettings, key: Key) -> Auditor:
        detected = [id_ for id_, entry in self.earlier.items() if entry.was_detected]
        return Auditor(self.requests, settings, key, self.decoys, dict.fromkeys(detected, "detected"))

    def digest(self, key: Key) -> str:
        return key.digest("docket", *(repr((astuple(each), self.decoys[each.id])) for each in self.requests))

    def record(self, report: Report) -> None:
        if self.ledger:
            self.ledger.record(report, self.requests, self.decoys)


@contextmanager
def docket_of(
    sheet: Sequence[Request], settings: AuditSettings, key: Key, path: Path | None = None, mode: Mode = "write"
) -> Iterator[Docket]:
    """With the path of a ledger, that stays open for the block."""
    if path and mode == "create" and not (is_first() or path.exists()):
        path = None  # the first rank is making it
    if path is None:
        yield _docket(sheet, [], settings, key)
        return
    with open_ledger(path, key, mode if is_first() else "read") as ledger:
        yield replace(_docket(sheet, ledger.entries(), settings, key), ledger=ledger)


def _docket(sheet: Sequence[Request], entries: Sequence[Entry], settings: AuditSettings, key: Key) -> Docket:
    left = {fact_of(entry.request): entry for entry in entries}
    owners = {entry.request.id: entry.request.person for entry in entries}
    taken, requests = set(owners), []
    for request in sheet:
        if entry := left.pop(fact_of(request), None):
            again = _with_answer(request, settings, entry.request)
            requests.append(merged(replace(entry.request, answer=again.answer), again))
        elif owners.get(request.id, request.person) != request.person:
            raise InputError(f"The ledger already has the id {request.id}, for somebody else. Give a new one.")
        else:
            requests.append(replace(_with_answer(request, settings), id=claim(request.id, taken)))
    requests += [entry.request for entry in left.values()]
    if not requests:
        raise InputError("The ledger holds no request to check.")
    earlier = {entry.request.id: entry for entry in entries}
    decoys = {each.id: _kept(earlier.get(each.id), sheet) or decoy_for(each, requests, key) for each in requests}
    return Docket(requests, decoys, earlier)


def _with_answer(request: Request, settings: AuditSettings, earlier: Request | None = None) -> Request:
    """Settled once, so that a repair in a later week withholds what was withheld."""
    if not isinstance(settings, ProtectSettings):
        return replace(request, answer=request.answer or (earlier.answer if earlier else None))
    default = earlier.answer if earlier and "answer" not in settings.model_fields_set else settings.answer
    return replace(request, answer=request.answer or default)


def _kept(entry: Entry | None, sheet: Sequence[Request]) -> str | None:
    """An earlier decoy stays, unless it turns out to be a true value. Strangers may share a birthday."""
    if entry is None:
        return None
    request, written = entry.request, entry.request.rules.spellings(entry.decoy)[0]
    alike = (each for each in sheet if each.kind == request.kind)
    is_true = any(each.leaked_in(written) for each in alike if each.kind != "birthday" or each.person == request.person)
    return None if is_true else entry.decoy
