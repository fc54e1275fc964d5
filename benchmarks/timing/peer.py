"""Put mixed questions to LlamaIndex's default query engine, with Pincite's models and only the right filing.

python -m timing.peer DATA INDEXES CHAT QUESTIONS
"""

import json
import re
import sys
import time
from pathlib import Path

from llama_index.core import Settings, SimpleDirectoryReader, StorageContext, VectorStoreIndex, load_index_from_storage
from llama_index.core.embeddings import BaseEmbedding
from llama_index.llms.llama_cpp import LlamaCPP

from pincite.domain.numbers import numbers_in
from pincite.domain.settings import Models
from pincite.evaluation.cases import Expectation
from pincite.inference.installed import CHAT_WEIGHTS
from pincite.inference.llama.template import ChatTemplate
from pincite.inference.llama.vocabulary import Vocabulary
from pincite.inference.models import load_embedder, models_folder
from pincite.system import host
from timing.questions import mixed

EMBEDDER = load_embedder(Models().embedder)


class SameEmbedding(BaseEmbedding):
    def _get_text_embedding(self, text: str) -> list[float]:
        return EMBEDDER.embed([text])[0].tolist()

    def _get_query_embedding(self, query: str) -> list[float]:
        return self._get_text_embedding(query)

    async def _aget_query_embedding(self, query: str) -> list[float]:
        return self._get_text_embedding(query)


def same_model(chat: str) -> LlamaCPP:
    """With the same threads, and the same chat template, so that it spends no tokens on thinking."""
    path, threads = models_folder() / chat / CHAT_WEIGHTS, host.physical_cores()
    vocabulary = Vocabulary(path)
    bos, eos = (vocabulary.piece(token).decode() for token in (vocabulary.bos, vocabulary.eos))
    before, after = ChatTemplate(vocabulary.chat_template, bos=bos, eos=eos).frame("You are a helpful assistant.", ())
    return LlamaCPP(
        model_path=str(path),
        temperature=0,
        completion_to_prompt=lambda prompt: before + prompt + after,
        model_kwargs={"n_threads": threads, "n_threads_batch": threads},
        verbose=False,
    )


def index_of(filing: Path, indexes: Path) -> VectorStoreIndex:
    folder = indexes / filing.stem
    if not folder.exists():
        index = VectorStoreIndex.from_documents(SimpleDirectoryReader(input_files=[filing]).load_data())
        index.storage_context.persist(indexes / "unfinished")
        (indexes / "unfinished").rename(folder)
    return load_index_from_storage(StorageContext.from_defaults(persist_dir=str(folder)))


def meets(text: str, expect: Expectation) -> bool:
    """Generous, since prose has no `value`: any number in the text may be the one, at any scale and with any sign."""
    return all(re.search(pattern, text, re.I) for pattern in expect.matches) and (
        expect.value is None
        or any(
            abs(float(number) * 1000**power - abs(expect.value)) <= expect.tolerance
            for number in numbers_in(text)
            for power in range(-2, 3)
        )
    )


def main(data: Path, indexes: Path, chat: str, questions: int) -> None:
    Settings.llm, Settings.embed_model, results = same_model(chat), SameEmbedding(), {}
    EMBEDDER.embed(["warm"])
    for case, filing in mixed(data, questions):
        engine, started = index_of(filing, indexes).as_query_engine(), time.perf_counter()
        text = str(engine.query(case.question))
        results[case.id] = {
            "seconds": time.perf_counter() - started,
            "is_right": meets(text, case.expect),
            "text": text,
        }
    (indexes / "answers.json").write_text(json.dumps(results, indent=1))
    print(json.dumps(results))


if __name__ == "__main__":
    main(Path(sys.argv[1]), Path(sys.argv[2]), sys.argv[3], int(sys.argv[4]))
