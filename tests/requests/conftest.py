import io
import json

import openpyxl
import pytest

from whiteout.requests import SheetError, read_sheet


@pytest.fixture
def save(tmp_path):
    """Writes bytes, text or JSON data to a file, and returns its path."""

    def write(content, name="sheet.csv"):
        if not isinstance(content, str | bytes):
            content = json.dumps(content)
        path = tmp_path / name
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return path

    return write


@pytest.fixture
def workbook():
    """The bytes of an XLSX file with a worksheet for each list of rows."""

    def build(*worksheets, edit=lambda book: None):
        book = openpyxl.Workbook()
        for position, rows in enumerate(worksheets):
            worksheet = book.create_sheet() if position else book.active
            for row in rows:
                worksheet.append(row)
        edit(book)
        book.save(data := io.BytesIO())
        return data.getvalue()

    return build


@pytest.fixture
def facts(save):
    """What a sheet asks for, as (name, kind, value)."""

    def read(content, name="sheet.csv", **options):
        return [(r.name, r.kind, r.value) for r in read_sheet(save(content, name), **options).requests]

    return read


@pytest.fixture
def problems(save):
    """Why a sheet is refused."""

    def read(content, name="sheet.csv", **options):
        with pytest.raises(SheetError) as caught:
            read_sheet(save(content, name), **options)
        return caught.value.problems

    return read
