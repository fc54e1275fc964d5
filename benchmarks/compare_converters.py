"""Checks Pincite's safetensors-to-GGUF conversion against llama.cpp's own converter.

Run it whenever preparation/convert.py or the catalogue's chat models change. docs/models.md has the commands.
"""

import argparse
import subprocess
import sys
import tempfile
from pathlib import Path

import gguf
import numpy as np

from pincite.inference.catalogue import read_catalogue
from pincite.inference.llama.engine import Engine, EngineOptions
from pincite.inference.llama.vocabulary import Vocabulary
from pincite.inference.llama.worker import Worker
from pincite.inference.preparation.convert import convert
from pincite.inference.preparation.progress import ignore_progress
from pincite.system import host

SHORT_TEXT = "<|im_start|>user\nCapital expenditure was $(1,577) million; 资本支出 🦙 naïve\t<think>  ok<|im_end|>\n"
LONG_TEXT = SHORT_TEXT + (Path(__file__).parents[1] / "LICENSE").read_text()
# These describe the model to people; llama.cpp computes nothing from them.
DESCRIPTIVE_KEYS = ("GGUF.", "general.")


def differing_keys(ours: gguf.GGUFReader, theirs: gguf.GGUFReader) -> list[str]:
    def value(reader: gguf.GGUFReader, key: str) -> object:
        return reader.fields[key].contents() if key in reader.fields else None

    keys = [key for key in sorted(ours.fields | theirs.fields) if not key.startswith(DESCRIPTIVE_KEYS)]
    return [key for key in keys if value(ours, key) != value(theirs, key)]


def differing_tensors(ours: gguf.GGUFReader, theirs: gguf.GGUFReader) -> list[str]:
    first, second = ({tensor.name: tensor for tensor in reader.tensors} for reader in (ours, theirs))
    return sorted(first.keys() ^ second.keys()) + [
        name
        for name in first.keys() & second.keys()
        if first[name].tensor_type != second[name].tensor_type
        or not np.array_equal(first[name].data, second[name].data)
    ]


def tokens_and_logits(path: Path) -> tuple[list[int], np.ndarray]:
    vocabulary = Vocabulary(path)
    engine = Engine(path, EngineOptions(512, host.physical_cores()), Worker())
    engine.read(vocabulary.tokenize_template(SHORT_TEXT))
    return vocabulary.tokenize_template(LONG_TEXT), engine.logits()


def compare(ours: Path, theirs: Path) -> bool:
    readers = gguf.GGUFReader(ours), gguf.GGUFReader(theirs)
    keys, tensors = differing_keys(*readers), differing_tensors(*readers)
    (our_tokens, our_logits), (their_tokens, their_logits) = tokens_and_logits(ours), tokens_and_logits(theirs)
    gap = float(np.abs(our_logits - their_logits).max())
    print(f"metadata that differs: {keys or 'none'}")
    print(f"tensors that differ, of {len(readers[1].tensors)}: {tensors or 'none'}")
    print(f"{len(their_tokens)} tokens: {'the same' if our_tokens == their_tokens else 'DIFFERENT'}")
    print(f"largest difference in {len(their_logits)} logits: {gap}")
    # Metadata may differ where one side spells out a default. The tokens and logits show whether it matters.
    return not tensors and our_tokens == their_tokens and gap == 0


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("name", choices=[name for name, entry in read_catalogue().items() if entry.kind == "chat"])
    parser.add_argument("checkpoint", type=Path, help="a folder with the publisher's files")
    parser.add_argument("--python", required=True, help="a Python that has torch and transformers")
    parser.add_argument("--converter", required=True, help="llama.cpp's convert_hf_to_gguf.py")
    args = parser.parse_args()
    entry = read_catalogue()[args.name]
    with tempfile.TemporaryDirectory() as scratch:
        ours, theirs, pinned = Path(scratch, "ours.gguf"), Path(scratch, "theirs.gguf"), Path(scratch, "pinned")
        # Our converter sees only the files that `models fetch` would give it.
        pinned.mkdir()
        for file in entry.files:
            (pinned / file.path).symlink_to((args.checkpoint / file.path).resolve())
        convert(pinned, ours, name=args.name, pre_tokenizer=entry.pre_tokenizer, progress=ignore_progress)
        command = [args.python, args.converter, args.checkpoint, "--outtype", "bf16", "--outfile", theirs]
        reference = subprocess.run(command, capture_output=True, text=True)
        if reference.returncode:
            sys.exit(reference.stderr)
        return 0 if compare(ours, theirs) else 1


if __name__ == "__main__":
    sys.exit(main())
