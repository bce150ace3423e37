"""Packed files whose bytes are the same whenever they are made."""

import gzip
import json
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
