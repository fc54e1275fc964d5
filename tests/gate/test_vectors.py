import zlib

import lancedb
import numpy as np

from pincite.gate.tools import Tools
from pincite.inference.embedder import RememberingEmbedder
from pincite.service.api import Pincite
from pincite.service.workspace import Workspace
from pincite.system import host

SHARED = "Either party may end this agreement by written notice."


class Counting:
    """Unrelated vectors for unlike texts, except that a text about a giraffe is one about a camelopard."""

    fingerprint, dimensions = "counting", 256

    def __init__(self):
        self.texts = []

    def embed(self, texts):
        self.texts += texts
        meanings = ["giraffe" if "giraffe" in text or "camelopard" in text else text for text in texts]
        vectors = np.array([np.random.default_rng(zlib.crc32(m.encode())).normal(size=256) for m in meanings], "f")
        return vectors / np.linalg.norm(vectors, axis=1, keepdims=True)


def test_a_recent_text_is_not_embedded_again_and_keeps_its_place():
    counting = Counting()
    remembering = RememberingEmbedder(counting, texts_kept=2)
    for texts in (["a", "b", "a"], ["c", "a"], ["a", "b", "d", "e"]):
        assert np.array_equal(remembering.embed(texts), Counting().embed(texts))
    assert counting.texts == ["a", "b", "c", "b", "d", "e"]


def test_adding_embeds_shared_text_once_and_leaves_the_vectors_compact_and_indexed(tmp_path):
    folder, counting = tmp_path / "papers", Counting()
    folder.mkdir()
    pincite = Pincite(Workspace(tmp_path / "home", embedder=lambda: counting))
    for name in "abc":
        (folder / f"{name}.txt").write_text(SHARED + "\n" * ord(name))
    pincite.add([folder])
    assert counting.texts == []
    pincite.rebuild_index()
    assert len(counting.texts) == 1
    (folder / "zoo.txt").write_text("The keeper feeds the camelopard at noon.")
    pincite.add([folder])

    (path,) = (tmp_path / "home/index").glob("vectors-*.lance")
    table = lancedb.connect(path.parent).open_table(path.stem)
    assert table.count_rows() == 4
    assert table.stats()["fragment_stats"]["num_fragments"] <= 2
    assert [table.index_stats(index.name).num_unindexed_rows for index in table.list_indices()] == [0]
    assert [hit.document for hit in pincite.search("giraffe")] == ["papers/zoo.txt"]

    pincite.remove(["papers/zoo.txt"], confirm=bool, purge=True)
    assert pincite.search("giraffe") == []
    pincite.remove(["papers"], confirm=bool)
    (tmp_path / "home/settings.toml").write_text("[adding]\nvectors = true\n")
    pincite = Pincite(Workspace(tmp_path / "home", embedder=lambda: counting))
    pincite.add([folder], purged_too=True)
    assert [hit.document for hit in pincite.search("giraffe")] == ["papers/zoo.txt"]


def test_a_near_vector_does_not_outrank_a_better_match_of_all_the_words(tmp_path):
    folder = tmp_path / "papers"
    folder.mkdir()
    (folder / "words.txt").write_text("The okapi enclosure is cleaned daily.")
    (folder / "vector.txt").write_text("The enclosure by the gate holds one okapi and a camelopard.")

    class Asked(Counting):
        def embed(self, texts):
            return super().embed(["giraffe" if len(text) < 20 else text for text in texts])

    pincite = Pincite(Workspace(tmp_path / "home", embedder=Asked))
    pincite.add([folder])
    pincite.rebuild_index()
    with pincite.workspace.gate.task(host.current_account(), "search") as task:
        before_the_finder = Tools(task).search("okapi enclosure", by_meaning=False)
    assert [hit.document for hit in before_the_finder] == ["papers/words.txt", "papers/vector.txt"]
    assert [hit.document for hit in pincite.search("tall animal")] == ["papers/vector.txt"]
