"""Put one set's questions to LlamaIndex's default query engine, with Pincite's models and the same library.

python -m timing.peer DATA SET HALF COUNT INDEXES CHAT
"""

import json
import re
import sys
import time
from contextlib import redirect_stdout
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
from timing.questions import sample

EMBEDDER = load_embedder(Models().embedder)
# Without this, patterns would count a right answer in other words, or an honest decline, as wrong.
SYSTEM = (
    "Answer briefly. If the question can be answered with Yes or No, begin with that word. "
    'If the context does not hold the answer, say only "Not enough evidence."'
)
DECLINE = re.compile(
    r"not enough (evidence|information)|no (information|mention)|cannot be determined|empty response"
    r"|(context|information|document)[^.]{0,30} not (\w+ly )?(provide|contain|include|mention|specify|state)",
    re.I,
)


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
    before, after = ChatTemplate(vocabulary.chat_template, bos=bos, eos=eos).frame(SYSTEM, ())
    return LlamaCPP(
        model_path=str(path),
        temperature=0,
        completion_to_prompt=lambda prompt: before + prompt + after,
        model_kwargs={"n_threads": threads, "n_threads_batch": threads},
        verbose=False,
    )


def index_of(library: Path, folder: Path) -> VectorStoreIndex:
    if not folder.exists():
        index = VectorStoreIndex.from_documents(SimpleDirectoryReader(library, recursive=True).load_data())
        index.storage_context.persist(folder.with_name("unfinished"))
        folder.with_name("unfinished").rename(folder)
    return load_index_from_storage(StorageContext.from_defaults(persist_dir=str(folder)))


def meets(text: str, expect: Expectation) -> bool:
    """Generous, since prose has no `value`: any number in the text may be the one, at any scale and with any sign."""
    if expect.outcome not in (None, "answered"):
        return bool(DECLINE.search(text))
    return all(re.search(pattern, text, re.I | re.M) for pattern in expect.matches) and (
        expect.value is None
        or any(
            abs(float(number) * 1000**power - abs(expect.value)) <= expect.tolerance
            for number in numbers_in(text)
            for power in range(-2, 3)
        )
    )


def main(data: Path, name: str, half: str, count: int, indexes: Path, chat: str) -> None:
    Settings.llm, Settings.embed_model, results = same_model(chat), SameEmbedding(), {}
    EMBEDDER.embed(["warm"])
    with redirect_stdout(sys.stderr):  # It prints the files that it cannot read.
        engine = index_of(data / name / half, indexes / f"{name}-{half}").as_query_engine()
    for case in sample(data, name, half, count):
        started = time.perf_counter()
        text = str(engine.query(case.question))
        seconds = time.perf_counter() - started
        results[f"{name}/{case.id}"] = (seconds, not DECLINE.search(text), meets(text, case.expect))
        with (indexes / f"{half}-answers.jsonl").open("a") as kept:
            print(json.dumps({"id": case.id, "seconds": seconds, "text": text}), file=kept)
    print(json.dumps(results))


if __name__ == "__main__":
    main(Path(sys.argv[1]), sys.argv[2], sys.argv[3], int(sys.argv[4]), Path(sys.argv[5]), sys.argv[6])
