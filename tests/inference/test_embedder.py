import os
import subprocess
import sys

import numpy as np
import pytest

from pincite.inference.models import load_embedder


@pytest.fixture
def embedder(real_models):
    return load_embedder("minilm-l6")


def test_like_meanings_are_close(embedder):
    question, clause, other = embedder.embed(["How can we end the contract?", "Termination of this agreement", "Cats"])
    assert question @ clause > question @ other + 0.3


def test_any_text_gets_a_unit_vector_in_its_place(embedder):
    texts = ["revenue " * 5000, "", "资本支出", "broken \ud800 text", "The lease runs for five years. " * 9, "cash"]
    vectors = embedder.embed(texts)
    assert (vectors.shape, vectors.dtype) == ((6, embedder.dimensions), np.float32)
    assert np.allclose(np.linalg.norm(vectors, axis=1), 1, atol=1e-5)
    for text, vector in zip(texts, vectors, strict=True):
        assert embedder.embed([text])[0] @ vector > 0.97
    assert embedder.embed([]).shape == (0, embedder.dimensions)


def test_text_beyond_the_tokenizers_own_limit_of_128_counts(embedder):
    first, second = (embedder.embed(["the " * 140 + ending * 50])[0] for ending in ("revenue ", "giraffe "))
    assert first @ second < 0.9


def test_embedding_leaves_no_telemetry(real_models, tmp_path):
    script = "from pincite.inference.models import load_embedder; load_embedder('minilm-l6').embed(['a'])"
    environment = {"HOME": str(tmp_path), "PATH": os.environ["PATH"], "PINCITE_MODELS": str(real_models)}
    subprocess.run([sys.executable, "-c", script], env=environment, cwd=tmp_path, check=True)
    assert list(tmp_path.iterdir()) == []
