"""The CPU seconds that datatrove's extraction step takes for a JSON list of pages on standard input."""

import json
import sys
import time

from datatrove.pipeline.extractors import Trafilatura

pages, step = json.load(sys.stdin), Trafilatura()
step.extract(pages[0])
started = time.process_time()
for page in pages:
    step.extract(page)
print(time.process_time() - started)
