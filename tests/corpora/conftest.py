import pytest
from xopen import xopen

from whiteout.corpora import read_texts


@pytest.fixture
def save(tmp_path):
    """Writes a file into the corpus, compressed as its suffix says, and returns the corpus."""

    def write(name, content):
        path = tmp_path / "corpus" / name
        path.parent.mkdir(parents=True, exist_ok=True)
        with xopen(path, "wb", threads=0) as file:
            file.write(content.encode() if isinstance(content, str) else content)
        return tmp_path / "corpus"

    return write


@pytest.fixture
def read():
    """A corpus's texts, and the places of what is broken."""

    def texts_and_broken(path):
        broken = []
        return list(read_texts(path, broken.append)), broken

    return texts_and_broken


@pytest.fixture
def table_bytes():
    """Rows as a Parquet file, an Arrow file or an Arrow stream."""
    arrow, parquet = pytest.importorskip("pyarrow"), pytest.importorskip("pyarrow.parquet")

    def build(rows, container="parquet"):
        table, sink = arrow.Table.from_pylist(rows), arrow.BufferOutputStream()
        writers = {"parquet": parquet.ParquetWriter, "file": arrow.ipc.new_file, "stream": arrow.ipc.new_stream}
        with writers[container](sink, table.schema) as writer:
            writer.write_table(table)
        return sink.getvalue().to_pybytes()

    return build
