"""All the examples, each with the lines that the product would weigh for it."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from pathlib import Path

from pincite.answering.evidence.pool import Pool
from pincite.answering.propose.formula_sources import likely_sources, shares_of
from pincite.answering.score.figure_words import Lexicon, keys_of, sought_terms
from pincite.domain.library import Document
from pincite.retrieval.glossary import Glossary
from training.figures.composed import bulletins, templated, variants
from training.figures.examples import FOLDS, Example
from training.figures.public import earlier_turns, public_examples, records, reports
from training.figures.shelf import Shelf
from training.figures.written import QUESTIONS, written_examples

_FOLDERS = ("finance/filings", "wording/ifrs", "accounts/practice")
_ROUNDS = 6
_LEAST_WEIGHT = 0.08


def all_examples(data: Path, shelf: Shelf, glossary: Glossary) -> list[Example]:
    pdfs = {path.stem: path for folder in _FOLDERS for path in (data / folder).glob("*.pdf")}
    files = [(path, path.name.split(".")[0]) for path in sorted(QUESTIONS.glob("*.figures.txt"))]
    documents = {name: shelf.add(name, shelf.read(pdfs[name])) for _, name in files if name in pdfs}
    parties: dict[str, list[Document]] = defaultdict(list)
    for name, document in documents.items():
        parties[name.split("_")[0]].append(document)
    tables = reports(records(data, "table_questions"), shelf, by_company=False)
    examples = []
    for path, name in files:
        group, document = name.split("_")[0], documents.get(name) or tables[name][0]
        examples += written_examples(path, document, parties.get(group, [document]), group, shelf)
    examples += templated(parties, [document for document, _ in tables.values()], shelf, glossary)
    examples += bulletins(shelf)
    examples += public_examples(tables, shelf)
    examples += public_examples(reports(records(data, "programs"), shelf, by_company=True), shelf)
    # Dealt out by size, so that each fold has as many of the written questions.
    sizes = Counter(example.group for example in examples if example.source == "written")
    groups = sorted({example.group for example in examples}, key=lambda group: (-sizes[group], group))
    folds = {group: at % (2 * FOLDS) for at, group in enumerate(groups)}
    for example in examples:
        example.fold, example.is_held_out = folds[example.group] % FOLDS, folds[example.group] == 0
    is_ours = [example.source not in ("tables", "programs", "threads") for example in examples]
    return [*examples, *variants([e for at, e in enumerate(examples) if is_ours[at] or at % 3 == 0], parties)]


def pool_of(example: Example, shelf: Shelf, lexicon: Lexicon, glossary: Glossary) -> Pool:
    asked, earlier = example.asked(), earlier_turns(example)
    cited = [operand.line.document.name for turn in earlier[:1] for operand in turn.operands]
    sources = {d: fit for party in example.parties for d, fit in likely_sources(asked, party, cited).items()}
    sought = sought_terms(asked, lexicon, glossary)
    pool = Pool(asked, sources, sought, shelf.search(sought, shares_of(sources)), earlier, shelf.lines_of)
    pool.add_entries(glossary)
    for line in [line for line in pool.lines if example.without and _has(line.operands, example.without)]:
        del pool.lines[line]
        pool.named.pop(line, None)
    return pool


def _has(operands: Iterable[object], figures: frozenset[float]) -> bool:
    return any(abs(float(operand.figure.number)) in figures for operand in operands)  # type: ignore[attr-defined]


def learn_lexicon(examples: Sequence[Example]) -> dict[str, list[tuple[str, float]]]:
    """Each term of a label is put down to one of the question's words, as in IBM's first model of translation."""
    pairs = []
    for example in examples:
        if example.gold and example.source in ("written", "wordings") and len(words := example.asked().words) < 16:
            lines = [(o, o.line.terms if o.line.name else o.terms) for o in example.gold.operands[:3]]
            label = {
                term for o, own in lines for term in own | (o.terms if o.line.name else own) if re.match("[a-z]", term)
            }
            if len(words) > 1 or not example.earlier:
                pairs.append((["", *keys_of(words)], label - set(words), example.group))
    seen = Counter(key for keys, _, _ in pairs for key in set(keys))
    companies = Counter(key for key, _ in {(key, group) for keys, _, group in pairs for key in keys})
    pairs = [([key for key in keys if companies[key] > (" " in key)], label, group) for keys, label, group in pairs]
    weights: dict[tuple[str, str], float] = defaultdict(lambda: 1.0)
    for _ in range(_ROUNDS):
        counts: dict[tuple[str, str], float] = defaultdict(float)
        for keys, label, _ in pairs:
            for term in label:
                whole = sum(weights[key, term] for key in keys)
                for key in keys:
                    counts[key, term] += weights[key, term] / whole
        weights = {(key, term): count / (seen[key] + 0.8) for (key, term), count in counts.items()}
    lexicon = defaultdict(list)
    for (key, term), weight in sorted(weights.items()):
        if key and weight >= _LEAST_WEIGHT:
            lexicon[key].append((term, round(min(1.0, 1.5 * weight), 3)))
    return dict(lexicon)
