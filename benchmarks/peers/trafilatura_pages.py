"""trafilatura with metadata on a folder of saved pages: python trafilatura_pages.py FOLDER OUT"""

import sys
from pathlib import Path

import trafilatura

with Path(sys.argv[2]).open("w", encoding="utf-8") as out:
    for path in sorted(Path(sys.argv[1]).iterdir()):
        found = trafilatura.extract(path.read_bytes(), output_format="json", with_metadata=True, include_comments=False)
        out.write(f"{found or '{}'}\n")
