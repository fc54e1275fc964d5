import subprocess
import sys

import pytest

from pincite.store.index import Index, _filter


def test_partly_closed_documents_share_their_conditions_and_only_open_pages_are_found(tmp_path):
    allowed = {f"{number:016x}": [1, *range(3, 4 + number % 3)] for number in range(8000)}
    assert _filter(allowed).count(" OR ") == 4
    index, ids = Index(tmp_path), [f"{number:016x}" for number in (0, 1, 9000, 9001)]
    index.create_text()
    index.add_text([(document, page, "lease") for document in ids for page in range(1, 6)])
    found = index.score_text("lease", allowed | {ids[2]: None, ids[3]: []}, 100)
    pages = {document: sorted(page for each, page in found if each == document) for document in ids}
    assert list(pages.values()) == [[1, 3], [1, 3, 4], [1, 2, 3, 4, 5], []]


@pytest.mark.parametrize("limit", [1, 5, 40])
def test_among_many_documents_the_best_open_pages_are_found_behind_any_number_of_closed_ones(tmp_path, limit):
    index, ids = Index(tmp_path), [f"{number:016x}" for number in range(1000)]
    index.create_text()
    # The earlier a document, the better it scores. Only the last 20 of those with the word are open.
    texts = ["lease" + " word" * number if number < 420 else "other" for number in range(1000)]
    index.add_text([(document, page, text) for document, text in zip(ids, texts, strict=True) for page in (1, 2)])
    found = index.score_text("lease", {document: [2] for document in ids[400:]}, limit)
    assert list(found) == [(document, 2) for document in ids[400:420]][:limit]
    assert found == index.score_text("lease", {document: [2] for document in ids[400:420]}, limit)


def test_lancedbs_rest_client_is_loaded_only_for_a_program_that_wants_it(tmp_path):
    program = """if True:
        import pathlib, sys
        from pincite.store.index import Index
        index = Index(pathlib.Path(sys.argv[1]))
        index.create_text()
        index.add_text([("a1", 1, "lease")])
        assert index.score_text("lease", {"a1": None}, 1)
        assert "lance_namespace_urllib3_client.api" not in sys.modules
        from lance_namespace_urllib3_client import ApiClient
    """
    subprocess.run([sys.executable, "-c", program, tmp_path], check=True)
