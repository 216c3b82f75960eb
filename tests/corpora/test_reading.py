"""Every format gives its plain text, however it was saved, and whatever is broken is named and passed over."""

import gzip
import json
import sys
import tracemalloc
from email.message import EmailMessage

import pytest

from whiteout.corpora import read_texts
from whiteout.errors import InputError

FIRST, SECOND = "Zoë Example wrote the first note.", "The second note’s shorter."
LINES = "".join(json.dumps({"id": 7, "text": text}, ensure_ascii=False) + "\n" for text in (FIRST, SECOND))
ENVELOPE = b"From zoe@example.org Mon Jan  1 10:00:00 2024\n"


def mail(text, **options):
    message = EmailMessage()
    message["From"] = "Zoë Example <zoe@example.org>"
    message.set_content(text, **options)
    return message


@pytest.mark.parametrize("compression", ["", ".gz", ".bz2", ".xz", ".zst"])
def test_any_format_may_be_compressed(compression, save, read, table_bytes):
    save(f"a.jsonl{compression}", LINES)
    save(f"b.txt{compression}", FIRST)
    save(f"c.mbox{compression}", ENVELOPE + bytes(mail(SECOND)))
    corpus = save(f"d.parquet{compression}", table_bytes([{"text": FIRST}]))
    assert read(corpus) == ([FIRST, SECOND, FIRST, SECOND, FIRST], [])


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "cp1252"])
def test_text_as_windows_saves_it(encoding, save, read):
    assert read(save("a.txt", f"{FIRST} {SECOND}\r\n".encode(encoding))) == ([f"{FIRST} {SECOND}"], [])


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("a.jsonl", LINES.replace("\n", "\r\n\r\n").encode("utf-8-sig")),
        ("a.jsonl", LINES.encode("utf-16")),
        ("a.jsonl", LINES.replace("\n", ",\n")),
        ("a.json", LINES),
        ("a.txt", LINES),
        ("a.json", json.dumps([{"content": FIRST}, {"Body": SECOND}], indent=2)),
        ("a.json", json.dumps([FIRST, SECOND])),
        ("a.jsonl", json.dumps({"text": FIRST}, indent=2) + "\n" + json.dumps({"text": SECOND}, indent=2)),
    ],
)
def test_json_in_its_usual_forms(name, content, save, read):
    assert read(save(name, content)) == ([FIRST, SECOND], [])


@pytest.mark.parametrize(
    "record",
    [
        {
            "messages": [
                {"role": "user", "content": "Hi"},
                {"role": "bot", "content": [{"type": "text", "text": "Yes"}]},
            ]
        },
        {"id": "c1", "conversations": [{"from": "user", "value": "Hi"}, {"from": "bot", "value": "Yes"}]},
    ],
)
def test_a_chat_keeps_its_speakers(record, save, read):
    assert read(save("a.jsonl", json.dumps(record))) == (["user: Hi\n\nbot: Yes"], [])


def test_a_record_with_no_usual_field_is_read_whole(save, read):
    assert read(save("a.jsonl", '{"who": "Zoe", "bio": "A chemist."}'))[0] == ["who: Zoe\nbio: A chemist."]


def test_mail_in_every_container_and_encoding(save, read):
    both = mail(SECOND)
    both.add_alternative(f"<p>{SECOND}</p>", subtype="html")
    both.add_attachment(b"\0\1", maintype="image", subtype="png")
    save("a.eml", bytes(mail(FIRST, cte="base64")))
    save("box/cur/1700.host:2,S", bytes(mail(FIRST, charset="latin-1", cte="quoted-printable")))
    save("box/new/1701.host", bytes(both))
    save("box/dovecot.index", b"\0\0")
    save("inbox", ENVELOPE + bytes(mail("One\n\nFrom here on.")) + b"\n" + ENVELOPE + bytes(mail("Two")))
    corpus = save("z.eml", bytes(mail("<div>A&amp;B<br>C</div><blockquote><b>D</b> E</blockquote>", subtype="html")))
    assert read(corpus) == ([FIRST, FIRST, SECOND, "One\n\nFrom here on.", "Two", "A&B\nC\n> D E"], [])


@pytest.mark.parametrize("container", ["stream", "file"])
def test_a_saved_dataset_gives_its_rows_and_not_its_description(container, save, read, table_bytes):
    save("dataset_dict.json", '{"splits": ["train"]}')
    save("train/dataset_info.json", '{"description": "Notes"}')
    save("train/state.json", '{"_split": "train"}')
    rows = [{"text": FIRST, "input_ids": [1, 2]}, {"text": None, "input_ids": []}]
    assert read(save("train/data-00000-of-00001.arrow", table_bytes(rows, container))) == ([FIRST], [])


def test_a_hub_dataset_gives_its_rows_and_not_its_card(save, read, table_bytes):
    save("README.md", "---\nlicense: mit\n---")
    save(".gitattributes", "*.parquet filter=lfs")
    assert read(save("data/train-0.parquet", table_bytes([{"text": FIRST}]))) == ([FIRST], [])


def test_broken_records_are_named_and_the_rest_is_read(save, read):
    deep = b"[" * 5000 + b"]" * 5000
    save("a.jsonl", b'{"text": "cut\n{"text": "\xff"}\n' + deep + b"\n" + LINES.encode())
    save("b.json", '[{"text": "Kept"}, {"text": oops}, {"text": "Lost"}]')
    save("c.mbox", ENVELOPE + b"\nNo headers\n\n" + ENVELOPE + bytes(mail("Mail")))
    save("d.png", b"\x89PNG\0\0\0\r")
    corpus = save("e.parquet", "version https://git-lfs")
    (corpus / "f").symlink_to(corpus)
    texts, broken = read(corpus)
    assert texts == [FIRST, SECOND, "Kept", "Mail"]
    assert broken == ["a.jsonl:1", "a.jsonl:2", "a.jsonl:3", "b.json:2", "c.mbox:1", "d.png", "e.parquet", "f"]


def test_a_bad_byte_in_a_text_costs_only_its_line(save, read):
    sound = f"{FIRST}\n".encode() * 3000
    texts, broken = read(save("a.txt", sound + b"caf\xff\n" + sound))
    assert (sum(text.count(FIRST) for text in texts), broken) == (6000, ["a.txt:3001"])


def test_a_download_that_was_cut_short_is_read_up_to_the_cut(save, read):
    corpus = save("b.txt", "After")
    data = gzip.compress("".join(f'{{"text": "Note {n:0100}"}}\n' for n in range(12_000)).encode(), 1)
    (corpus / "a.jsonl.gz").write_bytes(data[:-500])
    texts, broken = read(corpus)
    assert len(texts) > 6000
    assert (texts[-1], broken) == ("After", [f"a.jsonl.gz:{len(texts)}"])


def test_a_record_over_the_limit_is_skipped(save, read, table_bytes, monkeypatch):
    for module in ("objects", "mail", "tables"):
        monkeypatch.setattr(f"whiteout.corpora.formats.{module}.MAX_RECORD_SIZE", 500)
    rows = [{"text": "long " * 300}, {"text": "Short"}]
    save("a.jsonl", "\n".join(map(json.dumps, rows)))
    save("b.mbox", b"".join(ENVELOPE + bytes(mail(row["text"])) for row in rows))
    assert read(save("c.parquet", table_bytes(rows))) == (["Short"] * 3, ["a.jsonl:1", "b.mbox:1", "c.parquet:1"])


@pytest.mark.parametrize("name", ["a.txt", "a.json"])
def test_memory_does_not_grow_with_the_file(name, save):
    corpus = save(name, json.dumps(["word " * 2000] * 3000) if name == "a.json" else "word " * 6_000_000)
    tracemalloc.start()
    words = sum(text.count("word") for text in read_texts(corpus, pytest.fail))
    _, peak = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    assert words == 6_000_000
    assert peak < 10_000_000


def test_a_missing_corpus_is_refused_at_once(tmp_path):
    with pytest.raises(InputError, match="no file or folder"):
        read_texts(tmp_path / "absent", pytest.fail)


def test_parquet_without_its_extra_gives_the_install_command(save, read, monkeypatch):
    monkeypatch.setitem(sys.modules, "pyarrow.parquet", None)
    with pytest.raises(InputError, match=r"pip install '\.\[parquet\]'"):
        read(save("a.parquet", b"PAR1"))
