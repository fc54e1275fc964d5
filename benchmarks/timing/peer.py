"""Time LlamaIndex's default query engine on figure questions, with Pincite's models and only the right filing.

python -m timing.peer DATA INDEXES CHAT QUESTIONS SECONDS
"""

import json
import sys
import time
from pathlib import Path

import llama_cpp
from llama_index.core import Settings, SimpleDirectoryReader, StorageContext, VectorStoreIndex, load_index_from_storage
from llama_index.core.embeddings import BaseEmbedding
from llama_index.llms.llama_cpp import LlamaCPP

from pincite.domain.errors import CancelledError
from pincite.domain.settings import Models
from pincite.inference.installed import CHAT_WEIGHTS
from pincite.inference.llama.template import ChatTemplate
from pincite.inference.llama.vocabulary import Vocabulary
from pincite.inference.llama.worker import Worker
from pincite.inference.models import load_embedder, models_folder
from pincite.system import host
from timing.questions import sample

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


def timed(index: VectorStoreIndex, question: str, worker: Worker, limit: float) -> float:
    """The seconds that the answer took, or `limit` if it was cut off."""
    engine, started = index.as_query_engine(), time.perf_counter()
    try:
        worker.run(lambda: engine.query(question), lambda: time.perf_counter() - started > limit)
    except CancelledError:
        Settings.llm._model.reset()
    return min(limit, time.perf_counter() - started)


def main(data: Path, indexes: Path, chat: str, questions: int, limit: float) -> None:
    Settings.llm, Settings.embed_model, worker = same_model(chat), SameEmbedding(), Worker()
    llama_cpp.llama_set_abort_callback(Settings.llm._model.ctx, worker.abort_callback, worker.abort_data)
    EMBEDDER.embed(["warm"])
    seconds = {
        case.id: timed(index_of(data / case.evidence[0].document, indexes), case.question, worker, limit)
        for case in sample(data / "cases.jsonl", "figure", questions)
    }
    print(json.dumps({"seconds": seconds, "cut_off": sum(taken == limit for taken in seconds.values())}))


if __name__ == "__main__":
    main(Path(sys.argv[1]), Path(sys.argv[2]), sys.argv[3], int(sys.argv[4]), float(sys.argv[5]))
