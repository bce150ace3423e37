"""Input past each limit, given to a command that has little memory and little processor time."""

import json
import resource
import struct
import subprocess
import zlib

import pyarrow as pa
import pytest

from tests.support.files import columnar, edited, gzipped, write, xlsx, zipped
from tests.support.pages import article, figure, prose, rss
from tests.support.site import Reply
from tests.support.workspaces import command, configure, kept

MEGABYTE = 1_000_000


def capped(workspace, *arguments):
    def limit():
        resource.setrlimit(resource.RLIMIT_DATA, (1200 * MEGABYTE,) * 2)
        resource.setrlimit(resource.RLIMIT_CPU, (40, 40))

    done = subprocess.run(command(workspace, *arguments), preexec_fn=limit, capture_output=True, text=True, check=False)
    assert done.returncode in (0, 1) and "Traceback" not in done.stderr, done.stderr
    return done


def bomb(megabytes, opening=b""):
    return gzipped(opening) + gzipped(b" " * 10 * MEGABYTE) * (megabytes // 10)


def png_that_claims(side):
    def chunk(kind, data):
        return struct.pack(">I", len(data)) + kind + data + struct.pack(">I", zlib.crc32(kind + data))

    header = chunk(b"IHDR", struct.pack(">IIBBBBB", side, side, 8, 2, 0, 0, 0))
    return b"\x89PNG\r\n\x1a\n" + header + chunk(b"IDAT", zlib.compress(bytes(MEGABYTE))) + chunk(b"IEND", b"")


def test_a_hostile_site_costs_only_its_own_pages(workspace, site):
    deflater = zlib.compressobj(wbits=31)
    one_stream = b"".join(deflater.compress(b" " * 10 * MEGABYTE) for _ in range(30)) + deflater.flush()
    entities = "".join(f'<!ENTITY e{n + 1} "{f"&e{n};" * 10}">' for n in range(12))
    site["/laughs.xml"] = (
        f'<?xml version="1.0"?><!DOCTYPE a [<!ENTITY e0 "ha">{entities}]><urlset><url><loc>&e12;</loc></url></urlset>'
    )
    site["/map.xml.gz"] = Reply(bomb(3000, b"<urlset>"), type="application/gzip")
    site["/huge.png"] = Reply(png_that_claims(12_000), type="image/png")
    site["/huger.png"] = Reply(png_that_claims(100_000), type="image/png")
    pages = {
        "/bomb": Reply(one_stream, headers={"Content-Encoding": "gzip"}),
        "/long": "a " * 6 * MEGABYTE,
        "/deep": article(1, body="<div>" * 300_000),
        "/deep-json": article(2, head=f'<script type="application/ld+json">{"[" * 300_000}</script>'),
        "/wide": article(3, body="<p>a</p>" * 100_000),
        "/pictures": article(4, body=figure("/huge.png") + figure("/huger.png")),
        "/plain": article(5),
    }
    site.pages |= pages
    site["/feed"] = rss(*map(site.url, pages))
    configure(
        workspace,
        {"feeds": [site.url("/feed")], "sitemaps": [site.url("/map.xml.gz"), site.url("/laughs.xml")]},
        settings="workers = 1",
    )
    assert json.loads(capped(workspace, "crawl", "--json").stdout)["outlet"]["not_fetched"]["too_large"] >= 2
    assert capped(workspace, "curate").returncode == 0
    assert {row["url"] for row in kept(workspace)} >= set(map(site.url, ("/deep-json", "/pictures", "/plain")))
    assert "pixels" in str(workspace.status().failures)


def repeated(length, times, in_one_row=False):
    """Parquet that holds one text once, and names it many times."""
    texts = pa.DictionaryArray.from_arrays(pa.repeat(0, times), ["a" * length])
    column = pa.ListArray.from_arrays([0, times, *[times] * 999], texts) if in_one_row else texts
    return columnar({"text": column}, compression="zstd", store_schema=False)


def far_corner():
    return edited(xlsx([["text"], ["one"], ["stray"]]), b'<row r="3"><c r="A3"', b'<row r="1048576"><c r="XFD1048576"')


@pytest.mark.parametrize(
    ("name", "content", "cause"),
    [
        ("line.csv.gz", lambda: bomb(3000, b"text,label\nx"), "10 million|10,000,000"),
        ("line.jsonl.gz", lambda: bomb(3000, b'{"text": "x'), "10 million|10,000,000|unpack"),
        ("deep.json", lambda: "[" * MEGABYTE, "JSON"),
        ("book.xlsx", lambda: zipped({"xl/sharedStrings.xml": bytes(210 * MEGABYTE)}), "unpack"),
        ("corner.xlsx", far_corner, "far outside the table"),
        ("zips.zip", lambda: zipped({f"{n}.zip": zipped({"a.csv": bytes(70 * MEGABYTE)}) for n in range(3)}), "unpack"),
        ("row.parquet", lambda: repeated(11 * MEGABYTE, 300), "row 1: longer than the limit"),
        ("rows.parquet", lambda: repeated(MEGABYTE, 3000), "1,000 times its size"),
        ("list.parquet", lambda: repeated(MEGABYTE, 3000, in_one_row=True), "row 1: longer than the limit"),
        ("many.parquet", lambda: repeated(1, 15_000_000), "1,000 times its size"),
    ],
)
def test_a_file_past_a_limit_is_refused_with_its_cause(workspace, tmp_path, name, content, cause):
    configure(workspace, settings="[imports]\nmax_unpacked_gb = 0.2")
    path = write(tmp_path / name, content())
    done = capped(workspace, "import", path, "--source", "table")
    assert done.returncode == 1 and any(one in done.stderr for one in cause.split("|")), done.stderr
    assert workspace.status().total.items == 0


def test_awkward_texts_below_the_limit_are_curated_and_released(workspace, tmp_path):
    awkward = [
        "1 " * 200_000,
        "a@" * 200_000,
        "क" + "ि" * 200_000,
        "<b " * 200_000,
        "a." * 200_000,
        "www." * 100_000,
        "(at)" * 100_000,
    ]
    rows = ({"text": f"{prose(n, 30)} {text}", "label": "fake", "language": "en"} for n, text in enumerate(awkward))
    (table := tmp_path / "awkward.jsonl").write_text("\n".join(map(json.dumps, rows)))
    assert capped(workspace, "import", table, "--source", "table").returncode == 0
    assert capped(workspace, "release", "1").returncode == 0
    assert workspace.status().failures == []
