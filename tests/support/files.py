"""Packed files whose bytes are the same whenever they are made."""

import gzip
import json
from html import escape
from io import BytesIO
from zipfile import ZIP_DEFLATED, ZipFile, ZipInfo


def as_bytes(content):
    """Text as UTF-8, and anything else but bytes as JSON."""
    if isinstance(content, bytes):
        return content
    return (content if isinstance(content, str) else json.dumps(content)).encode()


def write(path, content):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(as_bytes(content))
    return path


def gzipped(content):
    return gzip.compress(as_bytes(content), mtime=0)


def zipped(members):
    with ZipFile(file := BytesIO(), "w") as archive:
        for name, content in members.items():
            archive.writestr(ZipInfo(name), as_bytes(content), ZIP_DEFLATED)
    return file.getvalue()


def columnar(table, **options):
    """Parquet, from an Arrow table or a dict of columns."""
    import pyarrow as pa
    from pyarrow import parquet

    parquet.write_table(pa.table(table), file := BytesIO(), **options)
    return file.getvalue()


def ods(rows):
    """One sheet, with the empty cells and rows that LibreOffice repeats to the edge of it."""

    def cell(value):
        if isinstance(value, int):
            return f'<table:table-cell office:value-type="float" office:value="{value}"/>'
        paragraphs = "".join(f"<text:p>{escape(line)}</text:p>" for line in value.split("\n"))
        return f'<table:table-cell office:value-type="string">{paragraphs}</table:table-cell>'

    rest = '<table:table-cell table:number-columns-repeated="1000"/>'
    body = "".join(f"<table:table-row>{''.join(map(cell, row))}{rest}</table:table-row>" for row in rows)
    body += f'<table:table-row table:number-rows-repeated="1000000">{rest}</table:table-row>'
    spaces = (f'xmlns:{n}="urn:oasis:names:tc:opendocument:xmlns:{n}:1.0"' for n in ("office", "table", "text"))
    content = (
        f"<office:document-content {' '.join(spaces)}><office:body><office:spreadsheet>"
        f'<table:table table:name="Sheet1">{body}</table:table></office:spreadsheet></office:body>'
        "</office:document-content>"
    )
    kind = "application/vnd.oasis.opendocument.spreadsheet"
    return zipped({"mimetype": kind, "META-INF/manifest.xml": "<manifest/>", "content.xml": content})


def edited(packed, old, new):
    """A zip, such as a workbook, with some bytes replaced in its members."""
    with ZipFile(BytesIO(packed)) as archive:
        return zipped({name: archive.read(name).replace(old, new) for name in archive.namelist()})


def xlsx(*sheets):
    """Each sheet is a list of rows."""
    from openpyxl import Workbook

    book = Workbook(write_only=True)
    for rows in sheets:
        sheet = book.create_sheet()
        for row in rows:
            sheet.append(row)
    book.save(file := BytesIO())
    with ZipFile(file) as saved:
        return zipped({name: saved.read(name) for name in saved.namelist() if name != "docProps/core.xml"})
