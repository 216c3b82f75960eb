"""Which format a file is in. Its opening decides where it can, since mail files seldom have a suffix."""

import re
from pathlib import Path

from whiteout.corpora.decoding import UNICODE, encoding_of
from whiteout.corpora.formats.base import Format
from whiteout.corpora.formats.mail import ENVELOPE, Mbox, OneMessage
from whiteout.corpora.formats.objects import JsonDocument, JsonLines
from whiteout.corpora.formats.tables import Table
from whiteout.corpora.formats.text import Text
from whiteout.corpora.records import Unreadable

__all__ = ["Format", "format_of"]

_COMPRESSED = (".gz", ".bz2", ".xz", ".zst", ".zstd")
_TABLES = {b"PAR1": Table("parquet"), b"ARROW1": Table("arrow file"), b"\xff\xff\xff\xff": Table("arrow stream")}
_MAIL_HEADERS = re.compile(rb"(?:[\w-]+:.*\n(?:[ \t].*\n)*){0,200}?(?i:message-id|received|mime-version|return-path):")
_JSON_OPENING = re.compile(r'\s*(?:\[\s*)?\{\s*"')
_WHOLE_LINE = re.compile(r"\{.*\}[ \t]*[\r\n]")


def format_of(path: Path, opening: bytes) -> Format:
    suffix = (path.with_suffix("") if path.suffix.lower() in _COMPRESSED else path).suffix.lower()
    if table := next((table for magic, table in _TABLES.items() if opening.startswith(magic)), None):
        return table
    if suffix in (".parquet", ".arrow"):
        raise Unreadable("not Parquet or Arrow, despite its name")
    if suffix in (".mbox", ".mbx") or ENVELOPE.match(opening, 0, 500):
        return Mbox()
    if suffix == ".eml" or (path.parent.name in ("cur", "new") and path.parent.with_name("cur").is_dir()):
        return OneMessage()
    # A text file may be many mails pasted together, and the parser would take all but the first for its body.
    if suffix != ".txt" and _MAIL_HEADERS.match(opening):
        return OneMessage()
    is_json = suffix in (".json", ".jsonl", ".ndjson")
    encoding = encoding_of(opening, UNICODE) if is_json else encoding_of(opening)
    text = opening.decode(encoding, "replace")
    if not is_json and ("\0" in text or opening.startswith(b"%PDF")):
        raise Unreadable("not text, JSON, Parquet, Arrow or mail")
    return _json_format(text.lstrip(), suffix, encoding) if is_json or _JSON_OPENING.match(text) else Text(encoding)


def _json_format(opening: str, suffix: str, encoding: str) -> Format:
    # Whatever its first line is, since that may be the broken one.
    if suffix != ".json" and re.search(r"\n\{.*\}[ \t\r]*\n(?!\s*\])", opening):
        return JsonLines(encoding)
    if opening.startswith("[") and not re.match(r"\[.*\][ \t]*[\r\n]+\s*\[", opening):
        return JsonDocument(encoding, is_list=True)
    is_indented = re.match(r"\{[ \t]*[\r\n]", opening)
    is_wrapped = suffix == ".json" and "\n" in opening and not _WHOLE_LINE.search(opening)
    return JsonDocument(encoding, is_list=False) if is_indented or is_wrapped else JsonLines(encoding)
