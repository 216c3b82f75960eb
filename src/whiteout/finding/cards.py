"""Whose a value is when it stands in a signature, a contact card or a row, and in no sentence."""

import re
from typing import NamedTuple

from whiteout.finding.names import Mention
from whiteout.finding.passage import BLANK, Line, Passage, is_closing
from whiteout.finding.spotting import Spot
from whiteout.finding.words import FIRST_PERSON, LINKS, OTHER_PERSONS, OTHERS, THIRD_PERSON

_SIGNATURE, _CARD, _UNSIGNED, _FAX = 0.9, 0.8, 0.7, 0.4
_MAX_LINES = 12
_CELL = 200  # characters; it keeps a very long line from being read again for each of its values
_CELL_EDGE = re.compile(rf"[|•·\t,;{BLANK}]| [-–—/] |  ")
_LOWER_CASE_WORD = re.compile(r"(?<![^ ])[a-z]+(?= |[,.!?]|\Z)")
_OPENS_IN_LOWER_CASE = re.compile(r"[a-z]+ (?![a-z]+:)")
_WORD = re.compile(r"[^\W\d_]+(?:[-'’][^\W\d_]+)?")
_NAME_LABEL = re.compile(
    r"[\W\d]*(?:(?:(?:full|first|given|display|customer|contact)[ _]?)?name|fn|contact|who)\W+", re.I
)
_PERSONS = FIRST_PERSON | THIRD_PERSON | OTHER_PERSONS


class Claim(NamedTuple):
    name: str | None  # None if the value is plainly somebody else's
    score: float = 0.0
    block: int | None = None  # where the card starts; values on one card are one person's


NOBODY = Claim(None)


def by_card(passage: Passage, spot: Spot) -> Claim | None:
    """None if the value is in a sentence."""
    number, text = passage.line_number(spot.start), passage.text
    line = passage.lines[number]
    label = label_of(passage, spot)
    unknown = [word for word in label if word.islower() and word not in LINKS and word not in OTHERS]
    is_field = text[line.start : spot.start].rstrip().endswith(":") and len(label) <= 3
    if is_prose(text, line) or (unknown and not is_field) or not _PERSONS.isdisjoint(map(str.lower, label)):
        return None
    if continues_a_sentence(passage, number):
        return None
    remark = re.match(r" ?\(([^)]{1,30})\)", text[spot.end : line.end])
    words = {word.lower() for word in label + _WORD.findall(remark[1] if remark else "")}
    claim = NOBODY if words & OTHERS else _holder(passage, spot, number)
    return claim._replace(score=min(claim.score, _FAX)) if claim and words & {"fax", "f"} else claim


def label_of(passage: Passage, spot: Spot) -> list[str]:
    """The words before a value in its own cell, after any name."""
    start = max(passage.lines[passage.line_number(spot.start)].start, spot.start - _CELL)
    start = max([start, *(mention.end for mention in passage.mentions_between(start, spot.start))])
    return _WORD.findall(_CELL_EDGE.split(passage.text[start : spot.start].rstrip())[-1])


def is_prose(text: str, line: Line) -> bool:
    words = _LOWER_CASE_WORD.findall(text[line.start : min(line.end, line.start + 2 * _CELL)])
    return len(words) >= 4 or (len(words) >= 2 and text[line.end - 1] in ".!?")


def continues_a_sentence(passage: Passage, number: int) -> bool:
    """Whether the line above was wrapped, or announces this one."""
    above = passage.lines[number - 1]
    if not number or above.voice is not passage.lines[number].voice or above.is_header or above.start == above.end:
        return False
    content = passage.text[above.start : above.end]
    if content[-1] == ":":
        return " " in content
    is_open = content[-1] not in ".!?" and len(content) > 45 and is_prose(passage.text, above)
    goes_on = len(content) > 45 and _OPENS_IN_LOWER_CASE.match(passage.text, passage.lines[number].start)
    return is_open or bool(goes_on) or content.rpartition(" ")[2] in ("at", "on", "is", "to")


def _holder(passage: Passage, spot: Spot, number: int) -> Claim | None:
    voice = passage.lines[number].voice
    top, is_signature = _top_of_card(passage, number)
    named = [each for each in passage.mentions_between(top, spot.start)[-_MAX_LINES:] if _heads_a_cell(passage, each)]
    if not named:
        if below := _name_field_below(passage, number):
            return Claim(below.name, _CARD, below.start)
        return Claim(voice.name, _UNSIGNED, top) if is_signature and voice.name else None
    holder = named.pop()
    # Under a name, capitalised words are more often a job or an employer than a second person.
    while named and not _is_known(passage, holder) and BLANK not in passage.text[named[-1].end : holder.start]:
        holder = named.pop()
    return Claim(holder.name, _SIGNATURE if holder.name == voice.name else _CARD, holder.start)


def _top_of_card(passage: Passage, number: int) -> tuple[int, bool]:
    """Where the run of short lines starts, and whether a closing such as "Regards," is above it."""
    lines, text = passage.lines, passage.text
    top, gaps = lines[number].start, 0
    for line in reversed(lines[max(number - _MAX_LINES, 0) : number]):
        content = text[line.start : line.end]
        if line.voice is not lines[number].voice or line.is_header or is_prose(text, line):
            break
        if is_closing(content) and not passage.mentions_between(line.start, line.end):
            return top, True
        if not content:
            gaps += 1
            is_named = any(_is_known(passage, each) for each in passage.mentions_between(top, lines[number].end))
            if gaps > 1 or is_named or _name_field_below(passage, number):
                break
        elif gaps and (BLANK in content or content.endswith(",")):  # another card, or a greeting
            break
        top = line.start
    return top, False


def _heads_a_cell(passage: Passage, mention: Mention) -> bool:
    """Not as in "Assistant to Ada Example", "Dear Ada" or "City: Santa Rosa"."""
    before = _before(passage, mention)
    words = {word.lower() for word in _WORD.findall(before)}
    is_labelled = before.rstrip().endswith(":") and not words.isdisjoint(OTHERS - {"company", "team", "department"})
    return words <= {"dr", "mr", "ms", "mrs", "prof"} or is_labelled or bool(_NAME_LABEL.fullmatch(before))


def _is_known(passage: Passage, mention: Mention) -> bool:
    return mention.is_sure or mention.name in passage.addresses or ":" in _before(passage, mention)


def _before(passage: Passage, mention: Mention) -> str:
    line = passage.lines[passage.line_number(mention.start)]
    return _CELL_EDGE.split(passage.text[max(line.start, mention.start - _CELL) : mention.start])[-1]


def _name_field_below(passage: Passage, number: int) -> Mention | None:
    """The fields of a record come in any order."""
    for line in passage.lines[number + 1 : number + _MAX_LINES]:
        if line.start == line.end:
            break
        for mention in passage.mentions_between(line.start, line.end)[:1]:
            if _NAME_LABEL.fullmatch(passage.text, line.start, mention.start):
                return mention
    return None
