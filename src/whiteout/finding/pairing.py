"""Pairs each value in a text with a person, looking closely only where the sheet's people are named."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from whiteout.finding.cards import NOBODY, Claim, by_card
from whiteout.finding.folding import folded
from whiteout.finding.names import Names, as_said
from whiteout.finding.passage import Passage
from whiteout.finding.readings import is_impersonal
from whiteout.finding.sentences import by_sentence
from whiteout.finding.spotting import Spot, spots_in

_ON_THE_SHEET, _ADDRESSED, _SPELLED = 0.99, 0.95, 0.7
_WHOLE = 5_000  # a record up to this size is one passage
_BEFORE, _AFTER, _AFTER_A_HEADER = 200, 450, 5_000
_LONGEST = 50_000  # keeps the cost of a passage in proportion to its length
_LONE_RETURN = re.compile(r"\r(?!\n)")
_SOME_VALUE = re.compile(r"[0-9@]|at[\])]| dot ")
_AUTHOR_LINE = re.compile(r"[> \t*]*(?:from|author|sender|user|human):|.*wrote:", re.IGNORECASE)


class Pair(NamedTuple):
    spot: Spot
    name: str | None
    score: float
    addresses: frozenset[str] = frozenset()  # the email addresses that the person has here


def passages_of(text: str, names: Names | None, *, every_date: bool = False) -> Iterator[tuple[int, Passage]]:
    """Each with its offset in the text."""
    for start, end in _around_hits(text, names) if names else [(0, len(text))]:
        while start < end:
            cut = end if end - start <= _LONGEST else _break_before(text, start + _LONGEST)
            part = _LONE_RETURN.sub("\n", text[start:cut])
            if _SOME_VALUE.search(part) and (spots := spots_in(part, every_date=every_date)):
                yield start, Passage(part, spots, names)
            start = cut


def pairs_in(passage: Passage) -> list[Pair]:
    claims = {spot: _claim(passage, spot) for spot in passage.spots}
    on_card: dict[int | None, set[str]] = {}
    for spot, claim in claims.items():
        if spot.kind == "email" and claim.block is not None:
            on_card.setdefault(claim.block, set()).add(passage.written(spot).lower())
    return [
        Pair(
            spot, claim.name, claim.score, frozenset(_addresses(passage, spot, claim) | on_card.get(claim.block, set()))
        )
        for spot, claim in claims.items()
    ]


def _around_hits(text: str, names: Names) -> Iterator[tuple[int, int]]:
    start = end = 0
    for hit in sorted(names.hits(text)):
        line = text.rfind("\n", max(hit - _BEFORE, 0), hit) + 1 or max(hit - _BEFORE, 0)
        # A mail's signature and its "my number is" may come long after its sender's name.
        is_author = bool(_AUTHOR_LINE.match(text, line, hit + 100))
        if len(text) <= (_LONGEST if is_author else _WHOLE):
            yield start, len(text)
            return
        reach = _AFTER_A_HEADER if is_author else _AFTER
        if hit - _BEFORE > end:
            if end:
                yield start, end
            start = max(_break_before(text, hit - _BEFORE), end)
        end = max(end, _break_after(text, hit + reach))
    if end:
        yield start, end


def _break_before(text: str, at: int) -> int:
    """A place where a cut splits no value: between lines if there is one near, or else between sentences."""
    places = ((text.rfind(mark, max(at - 200, 0), max(at, 0)), mark) for mark in ("\n\n", "\n", ". "))
    return next((place + len(mark) for place, mark in places if place >= 0), max(at, 0))


def _break_after(text: str, at: int) -> int:
    places = (text.find(mark, at, at + 200) for mark in ("\n\n", "\n", ". "))
    return next((place + 1 for place in places if place >= 0), min(at, len(text)))


def _claim(passage: Passage, spot: Spot) -> Claim:
    if spot.kind != "email":
        return _by_context(passage, spot)
    address = passage.written(spot).lower()
    listed = passage.names.by_email.get(address) if passage.names else None
    if not listed and is_impersonal(address):
        return NOBODY
    claim = Claim(passage.addressed[spot], _ADDRESSED) if spot in passage.addressed else _by_context(passage, spot)
    if listed:
        return Claim(listed, _ON_THE_SHEET, claim.block if claim.name == listed else None)
    spelled = None if claim.score >= _ADDRESSED else _spelled_by(passage, spot)
    return Claim(spelled, _SPELLED) if spelled and (spelled != claim.name or claim.score < _SPELLED) else claim


def _by_context(passage: Passage, spot: Spot) -> Claim:
    line = passage.lines[passage.line_number(spot.start)]
    if line.is_header:
        is_senders = line.voice.address == passage.written(spot).lower()
        return Claim(line.voice.name, _SPELLED) if is_senders else NOBODY
    return by_card(passage, spot) or by_sentence(passage, spot)


def _spelled_by(passage: Passage, spot: Spot) -> str | None:
    local = passage.written(spot).partition("@")[0]
    near = passage.mentions_between(spot.start - _AFTER, spot.end + _BEFORE)
    words = set(folded(local).split())
    for name in dict.fromkeys(mention.name for mention in near):
        parts = folded(as_said(name)).split()
        if len(parts) > 1 and ({parts[0], parts[-1]} <= words or parts[0] + parts[-1] in words):
            return name
    return passage.names.spelled_by(local) if passage.names else None


def _addresses(passage: Passage, spot: Spot, claim: Claim) -> set[str]:
    voice = passage.lines[passage.line_number(spot.start)].voice
    if spot in passage.addressed or claim.score == _ON_THE_SHEET:
        return {passage.written(spot).lower()}
    if voice.address and voice.name == claim.name:
        return {voice.address}
    known = passage.addresses.get(claim.name or "", set())
    return known if len(known) == 1 else set()
