"""Times a chat model with each of the engine's options changed in turn. Use an idle machine."""

import argparse
import time
from pathlib import Path
from statistics import median

from pincite.inference.installed import CHAT_WEIGHTS
from pincite.inference.llama.engine import Engine, EngineOptions
from pincite.inference.llama.vocabulary import Vocabulary
from pincite.inference.llama.worker import Worker
from pincite.inference.models import models_folder
from pincite.system import host

PREFIX_TOKENS, PROMPT_TOKENS, REPLY_TOKENS = 400, 256, 16
TRIALS = ({}, {"repack": False}, {"bfloat_memory": True}, {"flash_attention": True}, {"batch_tokens": 128})
TEXT = (Path(__file__).parents[1] / "LICENSE").read_text()


def tokens_a_second(engine: Engine, tokens: list[int]) -> float:
    started = time.perf_counter()
    engine.read(tokens)
    return len(tokens) / (time.perf_counter() - started)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("name", nargs="?", default="smollm3-3b")
    path = models_folder() / parser.parse_args().name / CHAT_WEIGHTS
    tokens = Vocabulary(path).tokenize_text(TEXT)
    for trial in TRIALS:
        options = EngineOptions(4096, host.physical_cores(), **trial)
        started = time.perf_counter()
        engine = Engine(path, options, Worker())
        loading = time.perf_counter() - started
        prefix = tokens_a_second(engine, tokens[:PREFIX_TOKENS])
        prompt = tokens_a_second(engine, tokens[PREFIX_TOKENS:][:PROMPT_TOKENS])
        reply = median(tokens_a_second(engine, [token]) for token in tokens[len(engine.tokens) :][:REPLY_TOKENS])
        print(
            f"{trial or 'repacked'}: loads in {loading:.1f} s; "
            f"tokens a second: prefix {prefix:.1f}, prompt {prompt:.1f}, reply {reply:.1f}",
            flush=True,
        )
        del engine


if __name__ == "__main__":
    main()
