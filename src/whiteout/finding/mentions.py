"""Everyone whom a passage names. People off the sheet count too, or their values would go to those on it."""

import re
from collections import defaultdict
from collections.abc import Iterator

from whiteout.finding.names import Mention, Names, as_said
from whiteout.finding.words import BESIDE_A_NAME, NO_NAME, PARTICLES, SUFFIXES

_CAPITAL = "[{}]".format("".join(filter(str.isupper, map(chr, range(0x530)))))
_WORD = rf"{_CAPITAL}(?:[^\W\d_]|-(?={_CAPITAL})|(?<=[OD])['’](?={_CAPITAL}))*"
_RUN = re.compile(rf"{_WORD}(?:(?:(?<=\b{_CAPITAL})\.)? (?:(?:{'|'.join(sorted(PARTICLES))}) ){{0,2}}{_WORD})*")
_SURNAME_FIRST = re.compile(rf"(?:\"|(?<=[:;] ))({_WORD}, {_WORD}(?: {_CAPITAL}\.?)?)(?=\"? ?[<\[])")
_BEFORE_A_THING = ("the ", "The ", " in ", " at ", " near ")
_MAX_WORDS = 4


def mentions_in(text: str, names: Names | None) -> list[Mention]:
    """In the text's order, and not overlapping. The values in the text must have been blanked."""
    listed = sorted(names.mentions(text), key=lambda each: each.start - each.end) if names else []
    listed += [Mention(*found.span(1), as_said(found[1]), True) for found in _SURNAME_FIRST.finditer(text)]
    runs = list(_RUN.finditer(text))
    mentions = _without_overlaps([*listed, *(each for run in runs for each in _full_names(run))], len(text))
    return sorted(_without_overlaps([*mentions, *_short_names(runs, mentions)], len(text)))


def _full_names(run: re.Match[str]) -> Iterator[Mention]:
    if " " not in run[0] or run.string.endswith(_BEFORE_A_THING, 0, run.start()):
        return
    words = [(word, word[0].lower()) for word in re.finditer(r"[^ .]+", run[0])]
    if any(lower in NO_NAME for _, lower in words):
        return
    while words and (words[0][1] in BESIDE_A_NAME or len(words[0][1]) == 1):
        del words[0]
    while words and (words[-1][1] in BESIDE_A_NAME or words[-1][1] in SUFFIXES or len(words[-1][1]) == 1):
        del words[-1]
    if 2 <= len(words) <= _MAX_WORDS:
        start, end = words[0][0].start(), words[-1][0].end()
        name = run[0][start:end]
        if name.isupper() or not any(word[0].isupper() and len(lower) > 1 for word, lower in words):
            yield Mention(run.start() + start, run.start() + end, name.title() if name.isupper() else name)


def _short_names(runs: list[re.Match[str]], mentions: list[Mention]) -> Iterator[Mention]:
    """A first name or a surname alone, where only one person in the passage has it."""
    bearers: dict[str, set[str]] = defaultdict(set)
    for mention in mentions:
        for written in (mention.name, runs[0].string[mention.start : mention.end] if runs else ""):
            words = as_said(written).split()
            for word in words[:1] + words[-1:]:
                bearers[word.lower()].add(mention.name)
    for run in runs:
        before, _, word = run[0].rpartition(" ")
        is_alone = not before or before.lower() in BESIDE_A_NAME
        if is_alone and len(named := bearers.get(word.lower(), ())) == 1:
            yield Mention(run.end() - len(word), run.end(), min(named), is_sure=True)


def _without_overlaps(by_precedence: list[Mention], length: int) -> list[Mention]:
    taken, kept = bytearray(length), []
    for mention in by_precedence:
        if taken.find(1, mention.start, mention.end) < 0:
            taken[mention.start : mention.end] = b"\1" * (mention.end - mention.start)
            kept.append(mention)
    return kept
