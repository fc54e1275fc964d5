"""How often `search` puts the right document first, and an evidence page in its top five.

python benchmarks/search_quality.py CASES.jsonl    (over the library in PINCITE_HOME)
"""

import sys
import time
from pathlib import Path
from statistics import median

from pincite.evaluation.cases import globs, read_cases
from pincite.service.api import Pincite

pincite = Pincite()
cases = [case for case in read_cases(Path(sys.argv[1])) if case.evidence]
first = in_top_five = 0
seconds = []
for case in cases:
    started = time.perf_counter()
    hits = pincite.search(case.question, scope=globs(case.scope), limit=5)
    seconds.append(time.perf_counter() - started)
    evidence = {(place.document, place.page) for place in case.evidence}
    right_document = bool(hits) and any(hits[0].document == document for document, _ in evidence)
    right_page = any((hit.document, hit.page) in evidence for hit in hits)
    first, in_top_five = first + right_document, in_top_five + right_page
    if not (right_document and right_page):
        print(
            case.question[:100],
            sorted(evidence),
            [(hit.document, hit.page) for hit in hits],
            sep="\n    ",
            file=sys.stderr,
        )
print(f"right document first: {first}/{len(cases)} ({first / len(cases):.0%})")
print(f"evidence page in the top five: {in_top_five}/{len(cases)} ({in_top_five / len(cases):.0%})")
print(f"median search: {median(seconds) * 1000:.0f} ms")
